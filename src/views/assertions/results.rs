//! How well each generator does on the test split.

use super::comparison::Comparing;
use crate::app::action::{Action, Open};
use crate::app::loader::{Browse, Loaded, Results};
use crate::app::theme::tokens;
use crate::app::work::Work;
use crate::engine::assertion::evaluation::Selection;
use crate::engine::assertion::evaluation::breakdown::Part;
use crate::engine::assertion::generator::Generator;
use crate::engine::progress::Progress;
use crate::engine::report::count;
use crate::engine::store::runs::{Run, Status};
use crate::views::widgets::button::Button;
use crate::views::widgets::page::{area, export, heading, page};
use crate::views::widgets::table::{Headings, TableView};
use crate::views::widgets::{self, bar, caption, card, icon, muted, segments, series, title, upset};
use egui::Ui;
use lucide_icons::Icon;

pub(super) const OPENS: &str = "Click to open the examples";

/// Each table's name on screen, its name as a file, its columns, and a note on them.
#[rustfmt::skip]
const TABLES: [(&str, &str, Headings, &str); 4] = [
    ("Scores", "scores", &[
        ("generator", "Generator"), ("exact_match", "Exact match %"), ("exact_match_at_k", "At k %"), ("k", "k"),
        ("exact_match_novel", "Novel %"), ("bleu4", "BLEU-4"), ("rouge_l", "ROUGE-L"),
    ], "With 95% bootstrap intervals. At k counts any of the k candidates; Novel leaves out the near-duplicates."),
    ("Equivalence", "scores", &[
        ("generator", "Generator"), ("answered", "Answered"), ("exact_match", "Exact match %"),
        ("equivalent", "Equivalent by rule"), ("labelled_correct", "Labelled correct"), ("undecided", "To label"),
        ("acceptable", "Acceptable %"),
    ], "Acceptable is exact, equivalent by rule, or correct by your verdict."),
    ("Short and long", "short-and-long", &[
        ("generator", "Generator"), ("short_n", "Short"), ("short_exact_match", "Exact %"),
        ("short_mean_tokens", "Mean tokens"), ("long_n", "Long"), ("long_exact_match", "Exact %"),
        ("long_mean_tokens", "Mean tokens"), ("median_tokens", "Median tokens"),
    ], "A short assertion has under 15 tokens. The means and the median are of those matched exactly."),
    ("Methods", "scores", &[
        ("generator", "Generator"), ("description", "What it is"), ("seconds", "Seconds"),
    ], "The time is that of answering, without any training."),
];

/// Each breakdown's name on screen, and as a file.
const BREAKDOWNS: [(&str, &str); 3] =
    [("By type", "by-type"), ("By length", "by-length"), ("Edit distance of the misses", "edit-distances")];

pub struct Scores {
    pub comparing: Comparing,
    table: usize,
    tables: [TableView; 4],
    breakdown: usize,
}

impl Default for Scores {
    fn default() -> Self {
        let tables = TABLES.map(|(_, _, headings, _)| TableView::showing(headings).linked());
        Self { comparing: Comparing::default(), table: 0, tables, breakdown: 0 }
    }
}

pub(super) fn open(selection: Selection) -> Action {
    Action::Browse(Browse::Answers(selection))
}

impl Scores {
    pub fn ui(&mut self, ui: &mut Ui, loaded: &Loaded, runs: &[Run], progress: &Progress, actions: &mut Vec<Action>) {
        if loaded.generators.is_empty() {
            let purpose = "A generator writes an assertion for each test example: by retrieval, which needs no \
                           download, by a model, or from a file that another tool wrote.";
            return widgets::empty(ui, Icon::ChartColumn, "No generator yet", purpose, |ui| {
                let add = ui.add(Button::new("Add the first…").icon(Icon::Plus).key("A").primary());
                actions.extend(add.clicked().then_some(Action::Open(Open::AddGenerator)));
            });
        }
        let results = loaded.results.as_deref().filter(|it| !it.evaluation.generators.is_empty());
        if results.is_none() && loaded.finished().next().is_some() {
            return super::waiting(ui, "Scoring the generators…", progress);
        }
        page(ui, |ui| {
            let is_scored = |it: &Generator| results.is_some_and(|all| all.evaluation.generator(&it.name).is_some());
            for generator in loaded.generators.iter().filter(|it| !is_scored(it)) {
                unfinished(ui, generator, runs.iter().find(|run| run.id == generator.run), actions);
            }
            let Some(results) = results else { return };
            card(ui, |ui| self.tables(ui, results, actions));
            card(ui, |ui| self.breakdown(ui, results, actions));
            if results.evaluation.generators.len() > 1 {
                card(ui, |ui| self.comparing.ui(ui, results, actions));
                card(ui, |ui| overlap(ui, results, actions));
            }
        });
    }

    fn tables(&mut self, ui: &mut Ui, results: &Results, actions: &mut Vec<Action>) {
        let (shown, (_, file, _, note)) = (self.table, TABLES[self.table]);
        let table = if file == "scores" { &results.scores } else { &results.short_and_long };
        let tabs: Vec<_> = (0..).zip(TABLES).map(|(at, table)| (at, table.0)).collect();
        bar(
            ui,
            |ui| segments(ui, &mut self.table, &tabs),
            |ui| {
                actions
                    .extend(self.tables[shown].tools(ui, "generators").map(|it| Action::ExportTable(file, it.into())))
            },
        );
        ui.spacing_mut().item_spacing.y = 8.0;
        if let Some((row, column)) = self.tables[shown].fitted(ui, table, None) {
            actions.push(open(Selection::of_cell(results.evaluation.generators[row].name(), column)));
        }
        ui.label(caption(ui, format!("{}. {note}", count(results.evaluation.cases.len(), "test example"))));
    }

    fn breakdown(&mut self, ui: &mut Ui, results: &Results, actions: &mut Vec<Action>) {
        let ((breakdown, chart), file) = (&results.breakdowns[self.breakdown], BREAKDOWNS[self.breakdown].1);
        let tabs: Vec<_> = (0..).zip(BREAKDOWNS).map(|(at, (name, _))| (at, name)).collect();
        bar(
            ui,
            |ui| segments(ui, &mut self.breakdown, &tabs),
            |ui| {
                actions.extend(export(ui, file, chart));
                ui.label(caption(ui, "With 95% Wilson intervals"));
            },
        );
        if let Some((series, point)) = area(ui, 260.0, |ui| series::ui(ui, chart, OPENS)) {
            let category = chart.series[series].points[point].x as usize;
            let Part { count, selection, .. } = breakdown.generators[series].1[category].clone();
            // A bar of no height has no matches to show, so it shows the misses.
            actions.push(open(Selection { outcome: selection.outcome.filter(|_| count > 0), ..selection }));
        }
    }
}

fn overlap(ui: &mut Ui, results: &Results, actions: &mut Vec<Action>) {
    let plot = &results.overlap;
    bar(ui, heading(&plot.title), |ui| {
        actions.extend(export(ui, "overlap", plot));
        let (drawn, all) = (plot.intersections.len(), plot.data.rows.len());
        if drawn < all {
            ui.label(caption(ui, format!("The {drawn} largest of {}", count(all, "group"))));
        }
    });
    if plot.intersections.is_empty() {
        ui.label(muted(ui, "No generator matches any example exactly."));
    } else if let Some(chosen) = upset::ui(ui, plot, OPENS) {
        let members = plot.sets.iter().enumerate().map(|(at, set)| (&*set.name, chosen.sets.contains(&at)));
        actions.push(open(Selection::overlap(members)));
    }
}

fn unfinished(ui: &mut Ui, generator: &Generator, run: Option<&Run>, actions: &mut Vec<Action>) {
    let stopped = run.filter(|run| !generator.done && !matches!(run.status, Status::Running | Status::Done));
    let state = match stopped {
        Some(run) if run.error.is_empty() => "stopped before it had answered every example.".into(),
        Some(run) => format!("failed: {}", run.error),
        None if generator.done => "is being scored.".into(),
        None => "is answering.".into(),
    };
    let name = |ui: &mut Ui| {
        ui.label(match stopped {
            Some(_) => icon(Icon::CircleAlert, 15.0, tokens(ui).unsure),
            None => icon(Icon::Clock, 15.0, tokens(ui).accent),
        });
        ui.label(title(&generator.name));
        ui.label(muted(ui, state));
    };
    widgets::card_frame(ui).inner_margin(egui::Margin::symmetric(14, 4)).show(ui, |ui| {
        ui.spacing_mut().item_spacing.x = 6.0;
        bar(ui, name, |ui| {
            if stopped.is_some() && ui.add(Button::new("Resume").icon(Icon::Play)).clicked() {
                actions.push(Action::Start(Work::Resume(generator.run)));
            }
        });
    });
}
