use super::Terminal;
use super::terminal::aligned;
use crate::engine::export::SearchScope;
use crate::engine::report::count;
use crate::engine::report::table::{Column, Table, Type::*, row};
use crate::engine::search::results::comparison::{Comparison, Contest, VERDICTS};
use crate::engine::store::Workspace;
use anyhow::{Result, bail};

#[rustfmt::skip]
const SHOWN: &[Column] = &[
    ("subject", Text), ("seeds", Integer), ("A %", Real), ("B %", Real), ("A − B", Real), ("p", Real), ("A12", Real),
    ("A is", Text),
];

#[derive(clap::Args)]
pub struct Compare {
    /// A configuration, by its name or the start of it [default: the newest that shares a subject with another]
    a: Option<String>,
    /// The one to compare it with [default: the newest that shares a subject with it]
    b: Option<String>,
}

impl Compare {
    pub fn run(self, workspace: &Workspace, terminal: Terminal) -> Result<()> {
        let scope = SearchScope { configurations: self.a.into_iter().chain(self.b).collect(), ..Default::default() };
        let study = scope.study(workspace, None)?;
        let Some(comparison) = study.comparisons().next() else {
            let name = &study.configurations[0].name;
            bail!("no other configuration has searched a subject of {name:?}; search one with another preset or budget")
        };
        let (caveat, [a, b]) = (comparison.caveat(), &comparison.names);
        let [Some(mean_a), Some(mean_b)] = comparison.means() else { bail!(caveat.unwrap_or_default()) };
        caveat.iter().for_each(|caveat| terminal.warn(caveat));
        let [better, worse, neither] = VERDICTS.map(|verdict| comparison.with(verdict).count());
        let object = serde_json::json!({
            "a": a, "b": b, "mean_a": mean_a, "mean_b": mean_b, "better": better, "worse": worse, "neither": neither,
            "warning": caveat, "subjects": comparison.table().to_json(),
        });
        let paragraphs = [
            format!("A: {a}, a mean of {:.1}%\nB: {b}, a mean of {:.1}%", 100.0 * mean_a, 100.0 * mean_b),
            aligned(&shown(&comparison), SHOWN.len()),
            format!(
                "A is significantly better on {}, worse on {worse}, and neither on {neither}.\n\
                 Figures are the median branch coverage of the exported files; p is Mann-Whitney's, two-sided.",
                count(better, "subject")
            ),
        ];
        terminal.print(&object, &paragraphs.join("\n\n"))
    }
}

fn shown(comparison: &Comparison) -> Table {
    let row = |it: &Contest| {
        let ([a, b], seeds) = (it.medians.map(|share| 100.0 * share), format!("{}, {}", it.seeds[0], it.seeds[1]));
        let (a, b, difference) = (format!("{a:.1}"), format!("{b:.1}"), format!("{:+.1}", a - b));
        row![&it.subject, seeds, a, b, difference, it.test.mann_whitney(), it.test.a12(), <&str>::from(it.verdict())]
    };
    Table { columns: SHOWN, rows: comparison.contests.iter().map(row).collect() }
}
