use super::Terminal;
use super::scope::{ScopeFlags, warn_of_unfinished};
use super::terminal::aligned;
use crate::engine::assertion::evaluation::{Evaluation, Scored, Selection};
use crate::engine::report::table::{Column, Table, Type::*, row};
use crate::engine::report::{count, grouped};
use crate::engine::stats::{self, Estimate};
use crate::engine::store::Workspace;
use anyhow::Result;

#[rustfmt::skip]
const SHOWN: &[Column] = &[
    ("generator", Text), ("answered", Integer), ("exact %", Real), ("", Text), ("k", Integer), ("at k %", Real),
    ("novel %", Real), ("by rule", Integer), ("by label", Integer), ("BLEU-4", Real), ("", Text), ("ROUGE-L", Real),
    ("", Text), ("seconds", Real),
];

#[derive(clap::Args)]
pub struct Report {
    /// Use this labeller's verdicts alone [default: the majority's]
    #[arg(long, value_name = "NAME", value_parser = super::label::labeller)]
    by: Option<String>,
    #[command(flatten)]
    scope: ScopeFlags,
}

impl Report {
    pub fn run(self, workspace: &Workspace, terminal: Terminal) -> Result<()> {
        let scope = self.scope.scope();
        warn_of_unfinished(workspace, &scope, terminal)?;
        let evaluation =
            terminal.with_progress(|progress| scope.evaluation(workspace, self.by.as_deref(), progress))?;
        let (dataset, n) = (&evaluation.dataset, evaluation.cases.len());
        dataset.facts.warnings.iter().for_each(|warning| terminal.warn(warning));
        let near_duplicates = evaluation.cases.iter().filter(|it| it.is_near_duplicate()).count();
        let object = serde_json::json!({
            "dataset": dataset.name, "hash": dataset.hash, "n": n, "near_duplicates": near_duplicates,
            "seed": scope.seed, "generators": evaluation.scores_table().to_json(),
        });
        let described = |it: &Scored| format!("{}: {}", it.name(), it.generator.facts.description);
        let paragraphs = [
            format!("{}: {}", dataset.name, count(n, "test example")),
            aligned(&shown(&evaluation), SHOWN.len()),
            format!(
                "Brackets hold 95% bootstrap intervals. Novel is exact match on the {} with no near-duplicate in an \
                 earlier split.\n\
                 By rule and by label count the misses that are equivalent to the developer's assertion.",
                count(n - near_duplicates, "example")
            ),
            evaluation.generators.iter().map(described).collect::<Vec<_>>().join("\n"),
        ];
        terminal.print(&object, &paragraphs.join("\n\n"))
    }
}

fn shown(evaluation: &Evaluation) -> Table {
    let estimate = |it: Estimate, scale: f64| {
        row![format!("{:.1}", scale * it.value), format!("[{:.1}, {:.1}]", scale * it.low, scale * it.high)]
    };
    let row = |it: &Scored| {
        let count = |column| evaluation.count(&Selection::of_cell(it.name(), column));
        let percent = |column, whole| stats::share(count(column), count(whole)).map(|it| format!("{:.1}", 100.0 * it));
        [
            row![it.name(), grouped(count("answered"))],
            estimate(it.scores.exact_match, 100.0),
            row![it.k(), percent("exact_match_at_k", "n"), percent("exact_match_novel", "n_novel")],
            row![grouped(count("equivalent")), grouped(count("labelled_correct"))],
            estimate(it.scores.bleu4, 1.0),
            estimate(it.scores.rouge_l, 1.0),
            row![format!("{:.1}", it.generator.facts.seconds)],
        ]
        .concat()
    };
    Table { columns: SHOWN, rows: evaluation.generators.iter().map(row).collect() }
}
