//! Which examples are behind a cell or a bar.

use super::{AssertType, Attempt, Evaluation};
use crate::engine::review::Standing;
use crate::engine::stats::Bin;
use strum::{Display, EnumString, IntoStaticStr, VariantArray};

/// An answer has exactly one of the first six. The others group them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum Outcome {
    Exact,
    /// By rule, unless it is labelled incorrect.
    Equivalent,
    LabelledCorrect,
    LabelledIncorrect,
    /// Left for a person to label.
    Undecided,
    Unanswered,
    Answered,
    /// Not exact.
    Missed,
    ExactAtK,
    /// Exact, equivalent or labelled correct.
    Acceptable,
    /// Its example can be run, and all its candidates have been. Only such an answer has any of the rest.
    Run,
    /// Or there is no answer.
    DoesNotCompile,
    Compiles,
    /// Or it times out or crashes.
    Fails,
    Passes,
    Vacuous,
    Sound,
    Kills,
    Repeats,
    KillsUnrepeated,
    RunAndExact,
    RerankedExact,
    RerankedSound,
}

impl Outcome {
    pub fn describe(self) -> &'static str {
        match self {
            Outcome::Exact => "exact match",
            Outcome::Equivalent => "equivalent by rule",
            Outcome::LabelledCorrect => "labelled correct",
            Outcome::LabelledIncorrect => "labelled incorrect",
            Outcome::Undecided => "not yet judged",
            Outcome::Unanswered => "no answer",
            Outcome::Answered => "answered",
            Outcome::Missed => "no exact match",
            Outcome::ExactAtK => "exact match among the candidates",
            Outcome::Acceptable => "exact, equivalent or labelled correct",
            Outcome::Run => "run in its test",
            Outcome::DoesNotCompile => "does not compile",
            Outcome::Compiles => "compiles",
            Outcome::Fails => "compiles, and does not pass",
            Outcome::Passes => "passes",
            Outcome::Vacuous => "passes, but is vacuous",
            Outcome::Sound => "passes, and is not vacuous",
            Outcome::Kills => "kills a mutant",
            Outcome::Repeats => "passes, and is a repeat",
            Outcome::KillsUnrepeated => "kills a mutant, and is no repeat",
            Outcome::RunAndExact => "run, and an exact match",
            Outcome::RerankedExact => "exact match after re-ranking",
            Outcome::RerankedSound => "passes after re-ranking",
        }
    }
}

/// Conditions that must all hold. The default is every example. Generators go by their names, so a
/// selection outlives the evaluation that it came from.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Selection {
    /// Whose `outcome` and `distance` are meant. Without it, they must hold for some generator.
    pub generator: Option<String>,
    pub outcome: Option<Outcome>,
    pub distance: Option<Bin>,
    pub assert_type: Option<AssertType>,
    /// Of the developer's assertion.
    pub length: Option<Bin>,
    pub near_duplicate: Option<bool>,
    /// The generators that match exactly.
    pub right: Vec<String>,
    /// The generators that do not.
    pub wrong: Vec<String>,
}

impl Selection {
    pub fn of(generator: &str, outcome: Outcome) -> Self {
        Self { generator: Some(generator.into()), outcome: Some(outcome), ..Self::default() }
    }

    /// The examples that every generator marked `true` matches exactly, and none marked `false`.
    pub fn overlap<'a>(generators: impl IntoIterator<Item = (&'a str, bool)>) -> Self {
        let mut selection = Self::default();
        for (name, is_right) in generators {
            if is_right { &mut selection.right } else { &mut selection.wrong }.push(name.into());
        }
        selection
    }

    pub fn describe(&self) -> String {
        let listed = |what, names: &[String]| (!names.is_empty()).then(|| format!("{what} by {}", names.join(", ")));
        let parts = [
            self.generator.clone(),
            self.outcome.map(|it| it.describe().into()),
            self.distance.map(|it| format!("edit distance {it}")),
            self.assert_type.map(|it| format!("type {it}")),
            self.length.map(|it| format!("{it} tokens")),
            self.near_duplicate.map(|it| if it { "near-duplicates" } else { "no near-duplicates" }.into()),
            listed("matched", &self.right),
            listed("missed", &self.wrong),
        ];
        let parts: Vec<_> = parts.into_iter().flatten().collect();
        if parts.is_empty() { "all test examples".into() } else { parts.join(" · ") }
    }
}

impl Attempt {
    /// One of the first six outcomes, given how its labels stand.
    pub fn outcome(&self, standing: impl Into<Standing>) -> Outcome {
        match standing.into() {
            _ if self.is_exact() => Outcome::Exact,
            _ if self.answer.best().trim().is_empty() => Outcome::Unanswered,
            Standing::Incorrect => Outcome::LabelledIncorrect,
            _ if self.equivalent => Outcome::Equivalent,
            Standing::Correct => Outcome::LabelledCorrect,
            _ => Outcome::Undecided,
        }
    }
}

impl Evaluation {
    pub fn outcome(&self, attempt: &Attempt) -> Outcome {
        attempt.outcome(self.judgement(attempt).standing)
    }

    fn has_outcome(&self, attempt: &Attempt, wanted: Outcome) -> bool {
        use Outcome::*;
        match wanted {
            Exact => attempt.is_exact(),
            Missed => !attempt.is_exact(),
            ExactAtK => attempt.rank.is_some(),
            Answered => self.outcome(attempt) != Unanswered,
            Acceptable => matches!(self.outcome(attempt), Exact | Equivalent | LabelledCorrect),
            Equivalent | LabelledCorrect | LabelledIncorrect | Undecided | Unanswered => {
                self.outcome(attempt) == wanted
            }
            _ => attempt.ran_as(wanted),
        }
    }

    /// The places in `cases` of the examples that it describes. A generator that is not here matches none.
    pub fn select(&self, selection: &Selection) -> Vec<usize> {
        let Selection { generator, outcome, distance, assert_type, length, near_duplicate, right, wrong } = selection;
        let named = |names: &[String]| names.iter().map(|name| self.generator(name)).collect::<Option<Vec<_>>>();
        let (Some(right), Some(wrong), Some(own)) = (named(right), named(wrong), named(generator.as_slice())) else {
            return Vec::new();
        };
        let asked = if own.is_empty() { self.generators.iter().collect() } else { own };
        let fits = |attempt: &Attempt| {
            distance.is_none_or(|bin| bin.contains(attempt.distance))
                && outcome.is_none_or(|it| self.has_outcome(attempt, it))
        };
        let holds = |&at: &usize| {
            let case = &self.cases[at];
            assert_type.is_none_or(|it| it == case.assert_type)
                && length.is_none_or(|bin| bin.contains(case.length))
                && near_duplicate.is_none_or(|it| it == case.is_near_duplicate())
                && right.iter().all(|it| it.attempts[at].is_exact())
                && wrong.iter().all(|it| !it.attempts[at].is_exact())
                && ((outcome.is_none() && distance.is_none()) || asked.iter().any(|it| fits(&it.attempts[at])))
        };
        (0..self.cases.len()).filter(holds).collect()
    }

    pub fn count(&self, selection: &Selection) -> usize {
        self.select(selection).len()
    }
}
