//! The package's script, for any POSIX shell.

use super::inputs::{Inputs, RERUN};
use super::outputs::Output;
use super::{Step, WORKSPACE};
use crate::engine::Result;
use crate::engine::run::{flag, shell_words};
use crate::engine::store::Workspace;
use std::collections::BTreeSet;

pub const NAME: &str = "reproduce.sh";

const HEAD: &str = include_str!("../../../assets/package/head.sh");
const FOOT: &str = include_str!("../../../assets/package/foot.sh");

fn line(indent: &str, program: &str, arguments: impl IntoIterator<Item = String>) -> String {
    format!("{indent}{program} {}\n", shell_words(arguments))
}

pub fn text(workspace: &Workspace, steps: &[Step], inputs: &Inputs, outputs: &[Output]) -> Result<String> {
    let mut text = HEAD.replace("@VERSION@", env!("CARGO_PKG_VERSION"));
    let files = outputs.iter().flat_map(|it| it.tables.iter().chain(&it.figures));
    let folders: BTreeSet<_> = files.filter_map(|file| Some(format!("{RERUN}/{}", file.rsplit_once('/')?.0))).collect();
    text.extend(folders.union(&inputs.folders).map(|folder| line("", "mkdir -p", [folder.clone()])));

    text += &format!("\nif [ \"$mode\" = --from-data ]; then\n    t merge {WORKSPACE}\nelse\n");
    let (log, mut merged) = (workspace.label_log(0)?, 0);
    let mut labels_to = |last: i64| {
        let arguments =
            ["merge", WORKSPACE, "--labels-only"].map(String::from).into_iter().chain(flag("last-label", Some(last)));
        let line = if last > merged { line("    ", "t", arguments) } else { String::new() };
        merged = merged.max(last);
        line
    };
    for Step { run, request, is_uncertain, .. } in steps {
        // These read verdicts or corrections, and must see those that there were then.
        if request.mined().is_some() {
            let by_time = || log.iter().take_while(|(_, label)| label.time <= run.started).last().map_or(0, |it| it.0);
            text += &labels_to(run.labels.unwrap_or_else(by_time));
        }
        text += &line(
            "    ",
            &if *is_uncertain { format!("uncertain {}", run.id) } else { "t".into() },
            request.arguments(),
        );
    }
    text += &labels_to(workspace.last_label()?);
    text += "fi\n\n";

    // What a doubtful run gives the next time may leave a table or a figure with nothing to show.
    text.extend(outputs.iter().map(|output| line("", "try", output.arguments.clone())));
    text += "\n";
    for output in outputs {
        let check = if output.is_exact { "must_match" } else { "may_differ" };
        text.extend(output.tables.iter().map(|table| line("", check, [table.clone()])));
    }
    Ok(text + FOOT)
}
