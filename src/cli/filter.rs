use super::{Terminal, choice};
use crate::engine::mining::stored;
use crate::engine::report::listed;
use crate::engine::review::filter::{Filter, View};
use crate::engine::review::{Review, Standing};
use crate::engine::store::Workspace;
use crate::engine::store::runs::Status;
use anyhow::Result;

/// The flags that choose triples, shared by every command that reads them.
#[derive(clap::Args)]
#[command(next_help_heading = "Choosing triples")]
pub struct Choice {
    /// The mining run [default: the newest that finished]
    #[arg(long, value_name = "N")]
    pub run: Option<i64>,
    /// Use this labeller's verdicts and corrections alone [default: the majority's]
    #[arg(long, value_name = "NAME", value_parser = super::label::labeller)]
    by: Option<String>,
    /// Words that must all be in the test, assertion, focal method or summary
    #[arg(long, value_name = "WORDS", allow_hyphen_values = true)]
    search: Option<String>,
    /// Only this project
    #[arg(long, value_name = "NAME")]
    project: Option<String>,
    /// Only links made by this rule
    #[arg(long)]
    rule: Option<String>,
    /// Only this type of assertion, such as assertEquals
    #[arg(long, value_name = "TYPE")]
    assert_type: Option<String>,
    /// Only triples that were mined with, or without, a summary
    #[arg(long, value_name = "BOOL")]
    has_summary: Option<bool>,
    /// Only triples with this verdict
    #[arg(long, value_parser = choice::<Standing>(), ignore_case = true)]
    verdict: Option<Standing>,
    /// Only this sample, in the order of its draw
    #[arg(long, value_name = "NAME")]
    sample: Option<String>,
    /// Only triples on which labellers differ
    #[arg(long)]
    disagreements: bool,
    /// Only triples whose focal overload is uncertain
    #[arg(long)]
    ambiguous: bool,
}

impl Choice {
    pub fn view(self) -> View {
        #[rustfmt::skip]
        let Self {
            run: _, by, search, project, rule, assert_type, has_summary, verdict, sample, disagreements, ambiguous,
        } = self;
        let search = search.unwrap_or_default();
        let filter =
            Filter { search, project, rule, assert_type, has_summary, verdict, sample, disagreements, ambiguous };
        View { filter, labeller: by, ..View::default() }
    }
}

/// Warns when the rows to be read are not those of a finished mining run.
pub fn warn_if_incomplete(workspace: &Workspace, run: Option<i64>, terminal: Terminal) -> Result<()> {
    match stored::choose_run(workspace, run)?.map(|id| workspace.run(id)).transpose()? {
        None => terminal.warn(&format!("nothing has been mined into {} yet", workspace.path().display())),
        Some(run) if run.status == Status::Done => {
            if let Some(shard) = run.outcome["shard"].as_str() {
                terminal
                    .warn(&format!("run {} is only shard {shard}, so rows are missing; `merge` joins shards", run.id));
            }
        }
        Some(run) => terminal.warn(&format!("run {} is not finished ({}), so rows are missing", run.id, run.status)),
    }
    Ok(())
}

/// Explains an empty result that a mistyped name would cause.
pub fn warn_of_unknown_names(review: &Review, filter: &Filter, terminal: Terminal) {
    let given = [("project", &filter.project), ("rule", &filter.rule), ("assertion type", &filter.assert_type)];
    for ((what, name), known) in given.into_iter().zip(review.choices()) {
        if let Some(name) = name.as_ref().filter(|name| !known.iter().any(|it| it.eq_ignore_ascii_case(name)))
            && !known.is_empty()
        {
            terminal.warn(&format!("this run has no {what} {name:?}; it has {}", listed(&known)));
        }
    }
}
