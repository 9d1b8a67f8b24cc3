//! The package's README.

use super::Step;
use super::inputs::Inputs;
use crate::engine::store::iso_time;

const TEXT: &str = include_str!("../../../assets/package/README.md");

pub fn text(steps: &[Step], inputs: &Inputs) -> String {
    let mut text = TEXT.replace("@VERSION@", env!("CARGO_PKG_VERSION"));
    for Step { run, doubt, .. } in steps {
        let repeats = doubt.map_or("Yes".into(), |doubt| format!("Not for certain: {doubt}"));
        text += &format!(
            "| {} | {} | {} | {} | {repeats} |\n",
            run.id,
            run.kind,
            &iso_time(run.started)[..10],
            run.version
        );
    }
    if !inputs.outside.is_empty() {
        text += "\n## Not in the package\n\nThe script names these paths. Put the same things there, or edit it.\n\n";
        text.extend(inputs.outside.iter().map(|path| format!("    {}\n", path.replace(char::is_control, "?"))));
    }
    text
}
