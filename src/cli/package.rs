use super::Terminal;
use crate::engine::package;
use crate::engine::store::Workspace;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Package {
    /// A new or empty folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Do not copy the projects and files that the runs read; the script then names them where they are
    #[arg(long)]
    no_inputs: bool,
}

impl Package {
    pub fn run(self, workspace: &Workspace, terminal: Terminal) -> anyhow::Result<()> {
        let package = package::Package { folder: self.folder, inputs: !self.no_inputs };
        let packed = terminal.with_progress(|progress| package.write(workspace, progress))?;
        packed.warnings.iter().for_each(|warning| terminal.warn(warning));
        terminal.print(&serde_json::to_value(&packed)?, &packed.message())
    }
}
