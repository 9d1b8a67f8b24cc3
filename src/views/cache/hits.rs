//! The queries of a replay, each beside the entry that it matched.

use super::labelling::{Labelling, Row};
use super::pair;
use super::slider::{self, Slider};
use crate::app::action::{Action, CacheAction};
use crate::app::loader::cache::{Listed, Loaded, Wish};
use crate::app::session::Verdicts;
use crate::app::theme::{self, tokens};
use crate::engine::cache::judge::{Counts, Outcome};
use crate::engine::progress::Progress;
use crate::engine::report::grouped;
use crate::engine::report::table::Cell;
use crate::engine::store::labels::Verdict;
use crate::views::widgets::button::Button;
use crate::views::widgets::table::Headings;
use crate::views::widgets::{self, bar, heading_of, icon, line, list, muted, paint_icon, paint_line, screen, title};
use egui::{Align, Color32, RichText, Ui};
use lucide_icons::Icon;

pub const HEADINGS: Headings =
    &[("query", "Query"), ("score", "Score"), ("matched", ""), ("query_kind", ""), ("group", "")];

/// An outcome's icon and colour, and its name for several.
pub fn look(ui: &Ui, outcome: Outcome) -> (Icon, Color32, &'static str) {
    let tokens = tokens(ui);
    match outcome {
        Outcome::CorrectHit => (Icon::Check, tokens.correct, "Correct hits"),
        Outcome::IncorrectHit => (Icon::X, tokens.incorrect, "Incorrect hits"),
        Outcome::UnjudgedHit => (Icon::CircleDashed, tokens.faint, "Unjudged hits"),
        Outcome::CorrectMiss => (Icon::Minus, tokens.muted, "Correct misses"),
        Outcome::IncorrectMiss => (Icon::SearchX, tokens.unsure, "Incorrect misses"),
        Outcome::UnjudgedMiss => (Icon::Minus, tokens.faint, "Unjudged misses"),
    }
}

/// Those that a set can have, hits first.
pub fn outcomes(loaded: &Loaded) -> Vec<Outcome> {
    use Outcome::*;
    let (grouped, ungrouped) =
        loaded.set.as_ref().map_or((true, true), |it| (it.facts.groups > 0, it.facts.ungrouped > 0));
    let all = [
        (CorrectHit, true),
        (IncorrectHit, true),
        (UnjudgedHit, ungrouped),
        (CorrectMiss, grouped),
        (IncorrectMiss, grouped),
        (UnjudgedMiss, ungrouped),
    ];
    all.into_iter().filter(|it| it.1).map(|it| it.0).collect()
}

/// The user's verdict if there is one, which has a ring, and else the outcome.
fn mark(ui: &Ui, outcome: Outcome, verdict: Option<Verdict>) -> (Icon, Color32) {
    let (symbol, color, _) = look(ui, outcome);
    if verdict.is_some() { widgets::verdict::look(ui, verdict) } else { (symbol, color) }
}

pub fn ui(
    ui: &mut Ui,
    hits: &mut Labelling,
    (wish, loaded): (&Wish, &Loaded),
    verdicts: &Verdicts,
    sweeping: Option<&Progress>,
    actions: &mut Vec<Action>,
) -> Option<()> {
    let (counts, listing) = (loaded.at_threshold.as_ref()?.counts, loaded.listing.as_ref()?);
    hits.show(&listing.table, listing.listed.1);
    slider::strip(ui, Slider::of(wish, loaded), (loaded.replay.as_ref()?, counts), sweeping, actions);
    screen::strip(ui, "selection", |ui| {
        let mut chosen = None;
        bar(
            ui,
            |ui| chosen = filters(ui, &wish.listed.0, loaded, counts),
            |ui| {
                actions
                    .extend(hits.list.table.tools(ui, "hits").map(|table| Action::ExportTable("hits", table.into())));
            },
        );
        actions.extend(chosen.map(|listed| CacheAction::List(listed).into()));
    });
    let extra = |ui: &Ui, at: usize, place, below| {
        let (row, outcome) = (Row(&listing.table, at), listing.outcomes[at]);
        let (symbol, color) = mark(ui, outcome, row.verdict(verdicts));
        paint_icon(ui, place, symbol, 17.0, color);
        paint_line(ui, below, Align::Min, line(row.text("matched"), theme::regular(12.0), tokens(ui).muted));
        format!("{outcome}: {}", row.text("matched"))
    };
    hits.list.ui(ui, &listing.table, &extra, |ui, at| {
        let row = Row(&listing.table, at);
        let meaning = if row.key().is_some() { "Correct: the cached answer fits." } else { "A miss takes no verdict." };
        list::verdict_bar(ui, row.verdict(verdicts), row.key().is_some(), meaning, actions);
        pair::sheet(ui, at, |ui| details(ui, row, listing.outcomes[at], row.verdict(verdicts)));
    });
    Some(())
}

/// The counts, each of which lists its queries.
fn filters(ui: &mut Ui, listed: &Listed, loaded: &Loaded, counts: Counts) -> Option<Listed> {
    ui.spacing_mut().item_spacing.x = 2.0;
    let condition = match listed {
        Listed::Chosen(name, _) => Some(name.clone()),
        Listed::Only(outcome, Some(kind)) => {
            Some(format!("{} of the kind “{kind}”", outcome.map_or("Queries", |it| look(ui, it).2)))
        }
        _ => None,
    };
    let mut chosen = condition.filter(|condition| screen::dropped(ui, condition)).map(|_| Listed::Hits);
    let each = outcomes(loaded).into_iter().map(|it| (look(ui, it).2, counts.of(it), Listed::Only(Some(it), None)));
    for (name, count, option) in [("Hits", counts.hits(), Listed::Hits)].into_iter().chain(each).collect::<Vec<_>>() {
        let name = format!("{name}  {}", grouped(count));
        chosen = chosen.or(ui.add(Button::new(&name).quiet().selected(*listed == option)).clicked().then_some(option));
    }
    chosen
}

fn reason(outcome: Outcome, verdict: Option<Verdict>) -> &'static str {
    match (outcome, verdict) {
        (_, Some(Verdict::Correct | Verdict::Incorrect)) => "by your verdict",
        (Outcome::CorrectHit, _) => "both are in one group",
        (Outcome::IncorrectHit, _) => "they are in different groups",
        (Outcome::UnjudgedHit, Some(_)) => "a calibration counts an unsure hit as incorrect",
        (Outcome::UnjudgedHit, None) => "no group decides it, so it awaits a verdict",
        (Outcome::CorrectMiss, _) => "nothing of its group was cached",
        (Outcome::IncorrectMiss, _) => "the cache held a query of its group",
        (Outcome::UnjudgedMiss, _) => "it has no group",
    }
}

fn details(ui: &mut Ui, row: Row, outcome: Outcome, verdict: Option<Verdict>) {
    let standing = |ui: &mut Ui| {
        let (symbol, color) = mark(ui, outcome, verdict);
        ui.spacing_mut().item_spacing.x = 8.0;
        ui.label(icon(symbol, 17.0, color));
        ui.label(title(heading_of(outcome.into())).size(15.0));
        ui.label(muted(ui, reason(outcome, verdict)));
    };
    bar(ui, standing, |ui| {
        if let Cell::Real(score) = row.cell("score") {
            ui.label(RichText::new(format!("{score:.3}")).font(theme::strong(20.0)));
            ui.label(muted(ui, "Score"));
        }
    });
    if *row.cell("cut") == Cell::Boolean(true) {
        widgets::warning(ui, "One of these texts, or both, was cut at the encoder's limit. The score ignores its end.");
    }
    ui.add_space(4.0);
    let (query, matched) = (row.text("query"), row.text("matched"));
    ui.columns_const(|[left, right]| {
        pair::query(left, &format!("Query {}", row.cell("number")), query, matched);
        if matched.is_empty() {
            return pair::passage(right, "", "", "It matched no entry.");
        }
        let name = if row.key().is_some() { "Matched entry" } else { "Nearest entry" };
        pair::query(right, &format!("{name}, query {}", row.cell("matched_number")), matched, query);
    });
    for (names, columns) in [
        (["Its own answer", "The cached answer"], ["answer", "matched_answer"]),
        (["Its group", "The entry's group"], ["group", "matched_group"]),
        (["Its kind", ""], ["query_kind", ""]),
    ] {
        if columns.iter().any(|column| !row.text(column).is_empty()) {
            ui.columns(2, |sides| {
                for ((ui, name), column) in sides.iter_mut().zip(names).zip(columns).filter(|it| !it.1.is_empty()) {
                    pair::passage(ui, name, row.text(column), "None is known.");
                }
            });
        }
    }
}
