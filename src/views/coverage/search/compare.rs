//! Two configurations of search over their seeds and subjects, with the curves of their peers.

use super::clock_choice;
use crate::app::action::{Action, CoverageAction, JavaForm, Open};
use crate::app::loader::coverage::{Chosen, Compared, Wish};
use crate::engine::report::count;
use crate::engine::search::results::comparison::{Comparison, VERDICTS};
use crate::views::widgets::button::Button;
use crate::views::widgets::page::{area, export, heading, page, tile};
use crate::views::widgets::table::{Headings, TableView};
use crate::views::widgets::{self, bar, caption, card, menu, muted, percent, picker, scatter, screen, steps};
use egui::Ui;
use lucide_icons::Icon;

const CHART_HEIGHT: f32 = 300.0;

#[rustfmt::skip]
const HEADINGS: Headings = &[
    ("subject", "Subject"), ("seeds_a", "Seeds of A"), ("seeds_b", "Seeds of B"), ("median_a", "A %"),
    ("median_b", "B %"), ("difference", "A − B %"), ("p", "p"), ("a12", "A12"), ("verdict", "A is"),
];

pub struct Compare {
    table: TableView,
}

impl Default for Compare {
    fn default() -> Self {
        Self { table: TableView::showing(HEADINGS).significant() }
    }
}

impl Compare {
    pub fn ui(&mut self, ui: &mut Ui, compared: &Compared, wish: &mut Wish, actions: &mut Vec<Action>) {
        screen::strip(ui, "pair", |ui| _ = ui.horizontal(|ui| pair(ui, compared, &mut wish.pair)));
        let mut opened = None;
        page(ui, |ui| {
            match &compared.pair {
                Some((comparison, ..)) => tiles(ui, comparison),
                None => alone(ui, actions),
            }
            let pair = compared.pair.as_ref().filter(|it| !it.0.contests.is_empty());
            ui.columns(1 + usize::from(pair.is_some()), |sides| {
                card(&mut sides[0], |ui| curves(ui, compared, wish, actions));
                let Some((comparison, plot, _)) = pair else { return };
                card(&mut sides[1], |ui| {
                    bar(ui, heading(&plot.title), |ui| actions.extend(export(ui, "search-scatter", plot)));
                    let point = area(ui, CHART_HEIGHT, |ui| scatter::ui(ui, plot, "Click to open a search of A"));
                    opened = point.and_then(|(series, at)| comparison.with(VERDICTS[series]).nth(at));
                    note(ui, "A point for each subject. A is ahead above the diagonal.");
                });
            });
            if let Some((comparison, _, table)) = pair {
                card(ui, |ui| {
                    bar(ui, heading("By subject"), |ui| {
                        let table = self.table.tools(ui, "subjects");
                        actions.extend(table.map(|it| Action::ExportTable("search-comparison", it.into())));
                    });
                    let clicked = self.table.fitted(ui, table, None);
                    opened = opened.or(clicked.map(|(row, _)| &comparison.contests[row]));
                    let meaning = "The median branch coverage of the exported files. p is Mann-Whitney's, two-sided, and \
                                   counts under 0.05. A12 is the chance that a search of A beats one of B.";
                    ui.label(caption(ui, meaning));
                });
            }
            card(ui, |ui| similarities(ui, compared, actions));
        });
        let search = opened.map(|contest| compared.study.configurations[0].subjects[&contest.subject][0].id);
        actions.extend(search.map(|id| CoverageAction::ShowSearch(Chosen::Search(id)).into()));
    }
}

/// One line, so that cards side by side end together.
fn note(ui: &mut Ui, text: &str) {
    ui.add(egui::Label::new(caption(ui, text)).truncate());
}

/// Choosing the other side's configuration swaps the two.
fn pair(ui: &mut Ui, compared: &Compared, wished: &mut Vec<String>) {
    let shown: Vec<_> = compared.study.configurations.iter().take(2).map(|it| it.name.as_str()).collect();
    let options: Vec<_> = compared.names.iter().map(|name| (name.as_str(), name)).collect();
    for (side, name) in ["A", "B"].into_iter().enumerate().take(options.len()) {
        ui.label(muted(ui, name));
        let current = shown.get(side).copied().unwrap_or_default();
        let Some(picked) = picker(ui, name, current, &options).filter(|&it| it != current) else { continue };
        let other = shown.get(1 - side).map(|&other| if other == picked { current } else { other });
        let pair = if side == 0 { [Some(picked), other] } else { [other, Some(picked)] };
        *wished = pair.into_iter().flatten().filter(|it| !it.is_empty()).map(String::from).collect();
    }
}

fn tiles(ui: &mut Ui, comparison: &Comparison) {
    if let [Some(a), Some(b)] = comparison.means() {
        let names = [(Icon::TrendingUp, "A is better"), (Icon::TrendingDown, "A is worse"), (Icon::Equal, "Neither")];
        let whole = count(comparison.contests.len(), "subject");
        ui.columns(4, |columns| {
            let means = format!("A {}, B {}", percent(a), percent(b));
            tile(
                &mut columns[0],
                (Icon::GitBranch, "Mean of A − B"),
                &format!("{:+.1}", 100.0 * (a - b)),
                &means,
                |_| {},
            );
            for ((ui, name), verdict) in columns[1..].iter_mut().zip(names).zip(VERDICTS) {
                tile(ui, name, &comparison.with(verdict).count().to_string(), &format!("of {whole}"), |_| {});
            }
        });
    }
    comparison.caveat().iter().for_each(|caveat| widgets::warning(ui, caveat));
}

fn alone(ui: &mut Ui, actions: &mut Vec<Action>) {
    card(ui, |ui| {
        let advice =
            "To compare, search the same subjects with another preset, model or budget, and four seeds or more.";
        bar(
            ui,
            |ui| _ = ui.label(muted(ui, advice)),
            |ui| {
                let again = ui.add(Button::new("Search again…").primary());
                actions.extend(again.clicked().then_some(Action::Open(Open::Java(JavaForm::Search))));
            },
        );
    });
}

fn curves(ui: &mut Ui, compared: &Compared, wish: &mut Wish, actions: &mut Vec<Action>) {
    let (chart, subjects) = (&compared.curves, compared.study.subjects());
    bar(ui, heading(&chart.title), |ui| {
        actions.extend(export(ui, "search-curves", chart));
        clock_choice(ui, &mut wish.clock);
    });
    let mut subject = subjects.iter().copied().find(|&it| Some(it) == wish.subject.as_deref());
    area(ui, CHART_HEIGHT - 13.0, |ui| match chart.series.is_empty() {
        true => _ = ui.centered_and_justified(|ui| ui.label(muted(ui, "They share no subject with branches."))),
        false => _ = steps::ui(ui, chart, None, &|_| String::new()),
    });
    let choice = |ui: &mut Ui| {
        let simple = |it: &&str| it.rsplit('.').next().unwrap_or_default().into();
        menu(ui, ("Subject", "The mean of all"), &mut subject, &subjects, simple);
    };
    bar(ui, |ui| note(ui, "The median and the quartiles of the seeds, averaged over the subjects."), choice);
    wish.subject = subject.map(String::from);
}

fn similarities(ui: &mut Ui, compared: &Compared, actions: &mut Vec<Action>) {
    let chart = &compared.similarities;
    if chart.series.is_empty() {
        bar(ui, heading(&chart.title), |_| {});
        ui.label(muted(ui, "This needs a search with a model's hints, in a project that has tests of its own."));
        return;
    }
    bar(ui, heading(&chart.title), |ui| actions.extend(export(ui, "search-similarity", chart)));
    area(ui, 0.8 * CHART_HEIGHT, |ui| steps::ui(ui, chart, None, &|_| String::new()));
    let of = if let [only] = &chart.series[..] { format!("The hints of {}. ", only.name) } else { String::new() };
    note(ui, &format!("{of}A curve that rises early means that the model did not copy the project's tests."));
}
