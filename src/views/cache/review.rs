//! A random sample of a set's questions and variations, and the share of them that the user finds correct.

use super::labelling::{Labelling, Row};
use super::pair;
use crate::app::action::Action;
use crate::app::loader::cache::Reviewed;
use crate::app::session::Verdicts;
use crate::app::theme::{self, tokens};
use crate::engine::cache::review::Tally;
use crate::views::widgets::page::export;
use crate::views::widgets::table::Headings;
use crate::views::widgets::{
    bar, heading_of, line, list, muted, paint_icon, paint_line, percent, screen, title, verdict,
};
use egui::{Align, Ui};

pub const HEADINGS: Headings = &[("query", "Query"), ("query_kind", "Kind"), ("original", ""), ("answer", "")];

pub fn ui(ui: &mut Ui, sample: &mut Labelling, review: &Reviewed, verdicts: &Verdicts, actions: &mut Vec<Action>) {
    sample.show(&review.table, 0);
    screen::strip(ui, "shares", |ui| {
        let mut figure = None;
        let shares = |ui: &mut Ui| {
            review.tallies.iter().for_each(|tally| share(ui, tally));
            figure = (!review.figure.bars.is_empty()).then(|| export(ui, "review-shares", &review.figure)).flatten();
        };
        bar(ui, shares, |ui| {
            actions.extend(sample.list.table.tools(ui, "sample").map(|it| Action::ExportTable("review", it.into())));
        });
        actions.extend(figure);
    });
    let extra = |ui: &Ui, at: usize, place, below| {
        let row = Row(&review.table, at);
        let (symbol, color) = verdict::look(ui, row.verdict(verdicts));
        paint_icon(ui, place, symbol, 17.0, color);
        paint_line(ui, below, Align::Min, line(row.text("answer"), theme::regular(12.0), tokens(ui).muted));
        format!("{}: {}", row.verdict(verdicts).map_or("unlabelled", Into::into), row.text("answer"))
    };
    sample.list.ui(ui, &review.table, &extra, |ui, at| {
        let row = Row(&review.table, at);
        let (query, original) = (row.text("query"), row.text("original"));
        let meaning = if original.is_empty() { "Correct: clear, and answered." } else { "Correct: it asks the same." };
        list::verdict_bar(ui, row.verdict(verdicts), true, meaning, actions);
        pair::sheet(ui, at, |ui| {
            ui.columns(1 + usize::from(!original.is_empty()), |sides| {
                pair::query(&mut sides[0], row.text("query_kind"), query, original);
                sides[1..].iter_mut().for_each(|ui| pair::query(ui, "Its question", original, query));
            });
            pair::passage(ui, "Answer", row.text("answer"), "None is known.");
            pair::passage(ui, "Source", row.text("source"), "None is known.");
        });
    });
}

fn share(ui: &mut Ui, tally: &Tally) {
    let (decided, open) = (tally.correct + tally.incorrect, tally.undecided + tally.unlabelled);
    if decided + open == 0 {
        return;
    }
    ui.add_space(8.0);
    ui.label(title(heading_of(&format!("{}s", tally.kind))));
    let text = tally.estimate().map_or(format!("{open} drawn at random"), |it| {
        let [value, low, high] = [it.value, it.low, it.high].map(percent);
        format!("{value} of {decided} correct [{low}, {high}]")
    });
    ui.label(muted(ui, text)).on_hover_text("By your verdicts, with the 95% Wilson interval");
}
