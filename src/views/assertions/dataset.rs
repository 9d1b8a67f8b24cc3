//! What a dataset holds, and what was left out of it.

use crate::app::action::Action;
use crate::app::loader::{Browse, Profile};
use crate::app::theme::{self, tokens};
use crate::engine::assertion::dataset::lengths::Measure;
use crate::engine::assertion::dataset::{Dataset, NEAR_DUPLICATE, Split};
use crate::engine::progress::Progress;
use crate::engine::report::grouped;
use crate::views::widgets::button::Button;
use crate::views::widgets::page::{area, export, heading, page, tile};
use crate::views::widgets::table::{Headings, TableView};
use crate::views::widgets::{self, bar, card, code, fact, heading_of, segments, series};
use egui::{Label, Ui};
use lucide_icons::Icon;
use strum::VariantArray;

const CHART_HEIGHT: f32 = 270.0;

#[rustfmt::skip]
const LENGTHS: Headings = &[
    ("split", "Split"), ("examples", "Examples"),
    ("source_min", "Source min"), ("source_mean", "mean"), ("source_max", "max"),
    ("summary_min", "Summary min"), ("summary_mean", "mean"), ("summary_max", "max"),
    ("assertion_min", "Assertion min"), ("assertion_mean", "mean"), ("assertion_max", "max"),
];

pub struct Facts {
    lengths: TableView,
    measure: Measure,
}

impl Default for Facts {
    fn default() -> Self {
        Self { lengths: TableView::showing(LENGTHS), measure: Measure::default() }
    }
}

impl Facts {
    pub fn ui(
        &mut self,
        ui: &mut Ui,
        dataset: &Dataset,
        profile: Option<&Profile>,
        progress: &Progress,
        actions: &mut Vec<Action>,
    ) {
        page(ui, |ui| {
            tiles(ui, dataset, actions);
            dataset.facts.warnings.iter().for_each(|warning| widgets::warning(ui, warning));
            ui.columns_const(|[left, right]| {
                card(left, |ui| record(ui, dataset));
                card(right, |ui| match profile {
                    Some(profile) => self.histogram(ui, profile, actions),
                    None => area(ui, CHART_HEIGHT + 40.0, |ui| super::waiting(ui, "Measuring the examples…", progress)),
                });
            });
            if let Some(profile) = profile {
                card(ui, |ui| self.lengths(ui, profile, actions));
            }
        });
    }

    fn histogram(&mut self, ui: &mut Ui, profile: &Profile, actions: &mut Vec<Action>) {
        let (histogram, chart) = &profile.histograms[self.measure as usize];
        bar(ui, heading("Lengths"), |ui| {
            actions.extend(export(ui, "length-histogram", chart));
            let measures: Vec<_> = Measure::VARIANTS.iter().map(|&it| (it, heading_of(it.into()))).collect();
            segments(ui, &mut self.measure, &measures);
        });
        if let Some((series, point)) = area(ui, CHART_HEIGHT, |ui| series::ui(ui, chart, "Click to open the examples"))
        {
            let (split, bin) = (Split::VARIANTS[series], histogram.bins[chart.series[series].points[point].x as usize]);
            let (name, numbers) = (
                format!("{} of length {bin}", histogram.measure),
                profile.lengths.numbers(histogram.measure, split, bin),
            );
            actions.push(Action::Browse(Browse::Chosen(name, split, numbers)));
        }
    }

    fn lengths(&mut self, ui: &mut Ui, profile: &Profile, actions: &mut Vec<Action>) {
        let name = |ui: &mut Ui| {
            heading("Lengths by split")(ui);
            ui.label(widgets::caption(
                ui,
                "Code in Java tokens, summaries in words. The source is the prefix and the focal method.",
            ));
        };
        bar(ui, name, |ui| {
            actions.extend(self.lengths.tools(ui, "lengths").map(|table| Action::ExportTable("lengths", table.into())));
        });
        let clicked = self.lengths.fitted(ui, &profile.table, None);
        let split = clicked.and_then(|(row, _)| Split::VARIANTS.get(row));
        actions.extend(split.map(|&split| Action::Browse(Browse::Split(split))));
    }
}

fn tiles(ui: &mut Ui, dataset: &Dataset, actions: &mut Vec<Action>) {
    let facts = &dataset.facts;
    let split = |split: Split, symbol| {
        let remark = match facts.repositories[split as usize] {
            0 => "examples".into(),
            1 => "examples from 1 repository".into(),
            many => format!("examples from {} repositories", grouped(many)),
        };
        (symbol, heading_of(split.into()), dataset.size(split), remark, Browse::Split(split))
    };
    let [_, validation, test] = facts.near_duplicates;
    let crossing = format!("{} in validation and {} in test", grouped(validation), grouped(test));
    let all = [
        split(Split::Train, Icon::Dumbbell),
        split(Split::Validation, Icon::Target),
        split(Split::Test, Icon::FlaskConical),
        (Icon::Copy, "Near-duplicates".into(), validation + test, crossing, Browse::NearDuplicates),
    ];
    ui.columns(all.len(), |columns| {
        for (ui, (symbol, name, number, remark, browse)) in columns.iter_mut().zip(all) {
            tile(ui, (symbol, &name), &grouped(number), &remark, |ui| {
                let open = ui.add_enabled(
                    number > 0,
                    Button::icon_only(Icon::ArrowRight, &format!("Browse {}", name.to_lowercase())),
                );
                actions.extend(open.clicked().then_some(Action::Browse(browse)));
            });
        }
    });
}

fn record(ui: &mut Ui, dataset: &Dataset) {
    let facts = &dataset.facts;
    bar(ui, heading("How it was made"), |ui| {
        widgets::copy(ui, "Copy the hash", &dataset.hash);
        ui.add(Label::new(code::unligated(
            &dataset.hash[..dataset.hash.floor_char_boundary(16)],
            theme::mono(11.5),
            tokens(ui).muted,
        )))
        .on_hover_text(format!("The hash of its examples: {}", dataset.hash));
    });
    ui.set_min_height(CHART_HEIGHT);
    ui.spacing_mut().item_spacing.y = 7.0;
    fact(ui, "Origin", &format!("{}, frozen in run {}", facts.origin, dataset.run));
    fact(ui, "Split", &facts.split_by.map_or("as it came".into(), |unit| format!("by {unit}")));
    let all = facts.examples.iter().sum();
    fact(ui, "With a summary", &format!("{} of {}", grouped(facts.with_summary), grouped(all)));
    fact(ui, "Near-duplicates", &format!("Jaccard {NEAR_DUPLICATE} or more with an earlier split"));
    ui.add_space(8.0);
    ui.label(widgets::tag(ui, "Left out"));
    facts.dropped.iter().for_each(|(reason, count)| fact(ui, &heading_of(reason), &grouped(*count)));
    if facts.dropped.is_empty() {
        ui.label(widgets::muted(ui, "Nothing."));
    }
}
