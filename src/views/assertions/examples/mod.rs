//! A list of examples, and beside it the one under the cursor.

mod answer;
mod filters;
mod pair;
mod trial;

use crate::app::action::{Action, Motion, Open};
use crate::app::loader::{Browse, Listing, Loaded};
use crate::app::session::{Judgement, Verdicts};
use crate::app::theme::{self, tokens};
use crate::engine::assertion::dataset::{Example, Split};
use crate::engine::assertion::evaluation::{Attempt, Outcome};
use crate::engine::assertion::text;
use crate::engine::assertion::verify::stored::Site;
use crate::engine::progress::Progress;
use crate::engine::store::labels::{Kind, Verdict};
use crate::views::widgets::button::Button;
use crate::views::widgets::list::List;
use crate::views::widgets::table::Headings;
use crate::views::widgets::{self, code, diff, paint_icon, paint_line};
use egui::{Align, Frame, TextFormat, Ui};
use lucide_icons::Icon;

#[rustfmt::skip]
const ANSWERS: Headings = &[
    ("number", "No."), ("repository", "Repository"), ("assert_type", "Type"), ("tokens", "Tokens"),
    ("distance", "Edits"), ("expected", ""), ("predicted", ""),
];
/// For a generator whose answers have been run.
#[rustfmt::skip]
const TRIED: Headings = &[
    ("number", "No."), ("execution", "Run"), ("mutants", "Mutants"), ("killed", "Killed"),
    ("killed_by_developer", "Developer"), ("repository", ""), ("assert_type", ""), ("expected", ""), ("predicted", ""),
    ("execution_detail", ""),
];
const EXAMPLES: Headings =
    &[("number", "No."), ("class", "Class"), ("repository", "Repository"), ("assert_type", "Type"), ("assertion", "")];
#[rustfmt::skip]
const NEAR_DUPLICATES: Headings = &[
    ("number", "No."), ("split", "Split"), ("repository", "Repository"), ("same_assertion", "Same"),
    ("similarity", "Similar %"), ("assertion", ""),
];

pub struct Examples {
    /// As in the loader's wish.
    pub browse: (Browse, u32),
    list: List,
    panes: [pair::Pane; 2],
}

impl Default for Examples {
    fn default() -> Self {
        Self { browse: Default::default(), list: List::showing(ANSWERS), panes: Default::default() }
    }
}

/// A generator's answer to a listed example.
#[derive(Clone, Copy)]
struct Answered<'a> {
    number: usize,
    example: &'a Example,
    attempt: &'a Attempt,
    site: Option<&'a Site>,
}

impl<'a> Answered<'a> {
    fn of(loaded: &'a Loaded, listing: &Listing, row: usize) -> Option<Self> {
        let (evaluation, &(_, number)) = (loaded.evaluation.as_ref()?, listing.places.get(row)?);
        let attempt = &evaluation.generator(listing.generator.as_ref()?)?.attempts[number - 1];
        let case = &evaluation.cases[number - 1];
        Some(Self { number, example: &case.example, attempt, site: case.site.as_ref() })
    }

    /// An exact match and a missing answer leave nothing to judge.
    fn takes_verdict(self) -> bool {
        !matches!(self.attempt.outcome(None), Outcome::Exact | Outcome::Unanswered)
    }

    /// No rule decides it, so a person has to.
    fn needs_verdict(self) -> bool {
        self.attempt.outcome(None) == Outcome::Undecided
    }
}

impl Examples {
    pub fn open(&mut self, browse: Browse) {
        let headings = match browse {
            Browse::Answers(_) => ANSWERS,
            Browse::NearDuplicates => NEAR_DUPLICATES,
            Browse::Split(_) | Browse::Chosen(..) => EXAMPLES,
        };
        (self.browse, self.list) = ((browse, self.browse.1 + 1), List::showing(headings));
    }

    /// Applies the selection again.
    pub fn refresh(&mut self) {
        self.browse.1 += 1;
        self.list.rewind();
    }

    fn listing<'l>(&self, loaded: &'l Loaded) -> Option<&'l Listing> {
        loaded.listing.as_deref().filter(|listing| listing.browse == self.browse)
    }

    /// The example that the loader has to read. Those with answers are in memory already.
    pub fn place(&self, loaded: &Loaded) -> Option<(Split, usize)> {
        self.listing(loaded).filter(|listing| listing.generator.is_none())?.places.get(self.list.row()?).copied()
    }

    fn answered<'l>(&self, loaded: &'l Loaded, row: usize) -> Option<Answered<'l>> {
        Answered::of(loaded, self.listing(loaded)?, row)
    }

    pub fn shows_an_answer(&self, loaded: &Loaded) -> bool {
        self.list.row().and_then(|row| self.answered(loaded, row)).is_some()
    }

    /// This verdict on the answer on screen, if that takes one.
    pub fn judgement(&self, loaded: &Loaded, verdict: Option<Verdict>) -> Option<Judgement> {
        let Answered { number, example, attempt, .. } =
            self.answered(loaded, self.list.row()?).filter(|it| it.takes_verdict())?;
        let place = (example.key.clone(), format!("example {number}"));
        Some(Judgement { place, item: (Kind::Prediction, attempt.key.clone()), verdict })
    }

    /// Of the listed answers that no rule decides, how many have the user's verdict, and how many there are.
    pub fn labelled(&self, loaded: &Loaded, verdicts: &Verdicts) -> Option<(usize, usize)> {
        let open = self
            .list
            .table
            .order()
            .iter()
            .filter_map(|&row| self.answered(loaded, row))
            .filter(|it| it.needs_verdict());
        let counts =
            open.fold((0, 0), |(done, all), it| (done + usize::from(verdicts.contains_key(&it.attempt.key)), all + 1));
        Some(counts).filter(|(_, all)| *all > 0)
    }

    pub fn move_cursor(&mut self, motion: Motion) {
        self.list.move_cursor(motion);
    }

    /// Goes to the next answer that fits, and tells whether there was one.
    fn seek(&mut self, loaded: &Loaded, fits: impl Fn(Answered) -> bool) -> bool {
        let Some(listing) = self.listing(loaded) else { return false };
        self.list.seek(|row| Answered::of(loaded, listing, row).is_some_and(&fits))
    }

    pub fn next_unlabelled(&mut self, loaded: &Loaded, verdicts: &Verdicts) -> bool {
        self.seek(loaded, |it| it.needs_verdict() && !verdicts.contains_key(&it.attempt.key))
    }

    pub fn revisit(&mut self, loaded: &Loaded, example: &str) {
        self.seek(loaded, |it| it.example.key == example);
    }

    pub fn ui(
        &mut self,
        ui: &mut Ui,
        loaded: &Loaded,
        verdicts: &Verdicts,
        progress: &Progress,
        actions: &mut Vec<Action>,
    ) {
        let listing = self.listing(loaded);
        widgets::screen::strip(ui, "selection", |ui| {
            filters::ui(ui, &self.browse.0, loaded, &mut self.list.table, actions);
        });
        let Some(listing) = listing else { return super::waiting(ui, "Reading the examples…", progress) };
        if matches!(self.browse.0, Browse::Answers(_)) && listing.generator.is_none() {
            let purpose =
                "Once a generator has answered, you read its answers here and label those that no rule decides.";
            return widgets::empty(ui, Icon::ListChecks, "No answers yet", purpose, |ui| {
                let add = ui.add(Button::new("Add a generator…").icon(Icon::Plus).key("A").primary());
                actions.extend(add.clicked().then_some(Action::Open(Open::AddGenerator)));
            });
        }
        if let Some((name, evaluation)) = listing.generator.as_ref().zip(loaded.evaluation.as_ref()) {
            self.list.table.set_headings(if evaluation.verified().any(|it| it.name() == name) {
                TRIED
            } else {
                ANSWERS
            });
        }
        let assertion = listing.table.column("assertion");
        let extra = |ui: &Ui, row: usize, place, below| {
            let plain = TextFormat::simple(theme::mono(11.0), tokens(ui).muted);
            if let Some(Answered { example, attempt, .. }) = Answered::of(loaded, listing, row) {
                let (symbol, color, name) = answer::look(ui, attempt, verdicts);
                paint_icon(ui, place, symbol, 17.0, color);
                let line =
                    diff::marked(start(attempt.answer.best()), start(&example.assertion), plain, tokens(ui).accent);
                paint_line(ui, below, Align::Min, line);
                return format!("{name}: {}", attempt.answer.best());
            }
            let text =
                assertion.map_or(String::new(), |at| text::on_one_line(&listing.table.rows[row][at].to_string()));
            paint_icon(ui, place, Icon::FlaskConical, 15.0, tokens(ui).faint);
            paint_line(ui, below, Align::Min, code::unligated(start(&text), plain.font_id, plain.color));
            text
        };
        self.list.ui(ui, &listing.table, &extra, |ui, row| match (Answered::of(loaded, listing, row), &loaded.pair) {
            (Some(answered), _) => answer::ui(ui, &mut self.panes[0], answered, (loaded, listing), verdicts, actions),
            (None, Some(pair)) => {
                if let Some(why) = obstacle(loaded, pair.place) {
                    Frame::new().inner_margin(10).show(ui, |ui| trial::obstacle(ui, why));
                }
                pair::ui(ui, &mut self.panes, pair, self.browse.0 == Browse::NearDuplicates);
            }
            (None, None) => {}
        });
    }
}

/// Why an example cannot be run.
fn obstacle(loaded: &Loaded, (split, number): (Split, usize)) -> Option<&str> {
    let case = loaded.evaluation.as_ref().filter(|_| split == Split::Test)?.cases.get(number - 1)?;
    case.site.as_ref()?.obstacle.as_deref()
}

/// No row is wide enough for more.
fn start(text: &str) -> &str {
    &text[..text.floor_char_boundary(300)]
}
