//! What an installed program adds to a shell and a desktop.

use super::{Cli, Terminal};
use anyhow::Result;
use clap::CommandFactory;
use serde_json::json;

#[derive(clap::Args)]
pub struct Completions {
    #[arg(ignore_case = true)]
    shell: clap_complete::Shell,
}

impl Completions {
    pub fn run(self, terminal: Terminal) -> Result<()> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "testloom", &mut script);
        let script = String::from_utf8(script)?;
        match terminal.json {
            true => terminal.print(&json!({ "shell": self.shell.to_string(), "script": script }), ""),
            false => Ok(std::io::Write::write_all(&mut std::io::stdout(), script.as_bytes())?),
        }
    }
}

#[cfg(all(feature = "gui", target_os = "linux"))]
pub use desktop::DesktopEntry;

#[cfg(all(feature = "gui", target_os = "linux"))]
mod desktop {
    use super::{Result, Terminal, json};
    use crate::engine::Error;
    use crate::engine::report::write_with_folders;
    use anyhow::Context;

    #[derive(clap::Args)]
    pub struct DesktopEntry {
        /// Take it out again
        #[arg(long)]
        remove: bool,
    }

    /// As the Desktop Entry Specification has it: quoted as an argument, and then escaped as any value is.
    fn quoted(path: &str) -> String {
        let escaped = |c: char| match c {
            '"' | '`' | '$' => format!(r"\\{c}"),
            '\\' => r"\\\\".into(),
            '%' => "%%".into(),
            '\n' => r"\n".into(),
            c => c.into(),
        };
        format!("\"{}\"", path.chars().map(escaped).collect::<String>())
    }

    impl DesktopEntry {
        pub fn run(self, terminal: Terminal) -> Result<()> {
            let data = directories::BaseDirs::new().context("there is no home folder")?.data_dir().to_owned();
            // A desktop's path often lacks the folder that Cargo installs to.
            let exec = format!("Exec={}", quoted(&std::env::current_exe()?.to_string_lossy()));
            let entry = include_str!("../../assets/testloom.desktop").replace("Exec=testloom", &exec);
            let files = [
                (data.join("applications/testloom.desktop"), &*entry),
                (data.join("icons/hicolor/scalable/apps/testloom.svg"), include_str!("../../assets/icon.svg")),
            ];
            for (path, text) in &files {
                if !self.remove {
                    write_with_folders(path, |out| Ok(out.write_all(text.as_bytes())?))?;
                } else if path.exists() {
                    std::fs::remove_file(path).map_err(Error::at(path))?;
                }
            }
            let names = files.map(|(path, _)| path.to_string_lossy().into_owned());
            let text = format!("{} {}.", if self.remove { "Removed" } else { "Wrote" }, names.join(" and "));
            terminal.print(&json!({ "files": names }), &text)
        }
    }
}
