use super::{Terminal, choice};
use crate::engine::ability::state::Mode;
use crate::engine::assertion::dataset::Split;
use crate::engine::assertion::evaluation::{AssertType, Outcome, Selection};
use crate::engine::assertion::generator::Generator;
use crate::engine::export::{AbilityScope, CacheScope, Scope, SearchScope};
use crate::engine::search::results::Clock;
use crate::engine::stats::Bin;
use crate::engine::store::Workspace;
use anyhow::Result;

/// The flags that choose a dataset and its generators.
#[derive(clap::Args)]
#[command(next_help_heading = "Choosing from a dataset")]
pub struct ScopeFlags {
    /// The dataset [default: the newest]
    #[arg(long, value_name = "NAME")]
    dataset: Option<String>,
    /// Only these generators, in this order [default: all that are done]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    generators: Vec<String>,
    /// The seed of the bootstrap intervals
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

impl ScopeFlags {
    pub fn scope(self) -> Scope {
        let Self { dataset, generators, seed } = self;
        Scope { dataset, generators, seed, ..Scope::default() }
    }
}

/// The flags that choose a query set and a replay of it.
#[derive(clap::Args)]
#[command(next_help_heading = "Choosing from a cache study")]
pub struct CacheFlags {
    /// The query set [default: the one used last]
    #[arg(long, value_name = "NAME")]
    set: Option<String>,
    /// The replay [default: the set's newest]
    #[arg(long, value_name = "NAME")]
    replay: Option<String>,
    /// Replay its strategy at this threshold, in place of its own
    #[arg(long, value_name = "T", allow_negative_numbers = true)]
    threshold: Option<f64>,
    /// For the spread, replay in so many other orders, drawn by --seed [default: up to 20]
    #[arg(long, value_name = "N")]
    orders: Option<usize>,
    /// Only the hits that calibrating to this limit on incorrect hits wants labelled, in that order
    #[arg(long, value_name = "E")]
    queue: Option<f64>,
}

impl CacheFlags {
    pub fn within(self, scope: Scope) -> Scope {
        let Self { set, replay, threshold, orders, queue } = self;
        Scope { cache: CacheScope { set, replay, threshold, orders, queue }, ..scope }
    }
}

/// The flags that choose experiments.
#[derive(clap::Args)]
#[command(next_help_heading = "Choosing from an ability study")]
pub struct AbilityFlags {
    /// The experiments to pool, by their runs [default: the newest]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    experiments: Vec<i64>,
    /// Where state coverage starts from [default: oracle, or test with the paper's preset]
    #[arg(long, value_parser = choice::<Mode>(), ignore_case = true)]
    state: Option<Mode>,
}

impl AbilityFlags {
    pub fn scope(self) -> AbilityScope {
        AbilityScope { experiments: self.experiments, state: self.state }
    }

    pub fn within(self, scope: Scope) -> Scope {
        Scope { ability: self.scope(), ..scope }
    }
}

/// The flags that choose searches.
#[derive(clap::Args)]
#[command(next_help_heading = "Choosing from searches for tests")]
pub struct SearchFlags {
    /// One search, by its number in `export searches` [default: all, or for a figure the newest]
    #[arg(long, value_name = "N")]
    search_id: Option<i64>,
    /// These configurations, by their names or the start of them; the first is compared with the others
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    configurations: Vec<String>,
    /// Only the searches of this subject
    #[arg(long, value_name = "NAME")]
    subject: Option<String>,
    /// What coverage is plotted against [default: seconds]
    #[arg(long, value_parser = choice::<Clock>(), ignore_case = true)]
    clock: Option<Clock>,
}

impl SearchFlags {
    pub fn within(self, scope: Scope) -> Scope {
        let Self { search_id, configurations, subject, clock } = self;
        Scope { search: SearchScope { search: search_id, configurations, subject, clock }, ..scope }
    }
}

/// The flags that choose among a dataset's examples or answers.
#[derive(clap::Args)]
pub struct RowFlags {
    /// Only the examples of this split
    #[arg(long, value_parser = choice::<Split>(), ignore_case = true)]
    split: Option<Split>,
    /// Only answers with this outcome
    #[arg(long, value_parser = choice::<Outcome>(), ignore_case = true)]
    outcome: Option<Outcome>,
    /// Only answers so many edits from the developer's assertion, as 1, 1-3 or 11+
    #[arg(long, value_name = "RANGE")]
    distance: Option<Bin>,
    /// Only answers to assertions of this type
    #[arg(long = "type", id = "type", value_name = "TYPE", value_parser = choice::<AssertType>(), ignore_case = true)]
    assert_type: Option<AssertType>,
    /// Only answers to assertions of so many tokens
    #[arg(long, value_name = "RANGE")]
    length: Option<Bin>,
    /// Only answers to examples that have, or lack, a near-duplicate in an earlier split
    #[arg(long, value_name = "BOOL")]
    near_duplicate: Option<bool>,
    /// Only answers to examples that all these generators match exactly
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    matched_by: Vec<String>,
    /// Only answers to examples that all these generators miss
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    missed_by: Vec<String>,
}

impl RowFlags {
    pub fn within(self, scope: Scope) -> Scope {
        let Self { split, outcome, distance, assert_type, length, near_duplicate, matched_by, missed_by } = self;
        let (right, wrong) = (matched_by, missed_by);
        let selection =
            Selection { generator: None, outcome, distance, assert_type, length, near_duplicate, right, wrong };
        Scope { split, selection, ..scope }
    }
}

/// Warns of generators that are left out because they have not answered every example.
pub fn warn_of_unfinished(workspace: &Workspace, scope: &Scope, terminal: Terminal) -> Result<()> {
    for it in Generator::all(workspace, &scope.dataset(workspace)?)? {
        if !it.done && scope.generators.is_empty() {
            terminal.warn(&format!("{} is left out until its run, {}, is finished", it.name, it.run));
        }
    }
    Ok(())
}
