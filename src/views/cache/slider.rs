//! The slider that picks one of a sweep's thresholds.

use crate::app::action::{Action, CacheAction};
use crate::app::loader::cache::{Loaded, Wish};
use crate::app::theme::{self, tokens};
use crate::engine::cache::judge::Counts;
use crate::engine::cache::replay::Replay;
use crate::engine::progress::Progress;
use crate::views::widgets::button::Button;
use crate::views::widgets::{self, bar, caption, key_cap, line, muted, paint_line, percent, screen};
use egui::{Align, Sense, Ui, vec2};
use lucide_icons::Icon;

#[derive(Clone, Copy)]
pub struct Slider<'a> {
    pub thresholds: &'a [f64],
    pub level: usize,
    /// That of the replay's own threshold.
    own: usize,
}

impl<'a> Slider<'a> {
    /// There is one once the replay on screen has been swept.
    pub fn of(wish: &'a Wish, loaded: &Loaded) -> Option<Self> {
        let replay = loaded.replay.as_ref()?;
        let thresholds = &wish.swept.as_ref().filter(|it| it.replay == replay.id)?.sweep.thresholds;
        let own = replay.facts.simulated.as_ref()?.threshold;
        let own = thresholds.iter().position(|&it| it == own)?;
        Some(Self { thresholds, level: wish.level.unwrap_or(own), own })
    }

    pub fn threshold(self) -> f64 {
        self.thresholds[self.level]
    }

    /// Gives the level that the user moved it to.
    fn ui(self, ui: &mut Ui) -> Option<usize> {
        let mut level = self.level;
        ui.spacing_mut().slider_width = 320.0;
        ui.visuals_mut().selection.bg_fill = tokens(ui).accent_fill;
        ui.visuals_mut().widgets.inactive.bg_fill = tokens(ui).hover;
        let slider = egui::Slider::new(&mut level, 0..=self.thresholds.len() - 1).show_value(false).trailing_fill(true);
        ui.add(slider.smart_aim(false)).accessible_name(format!("Threshold {}", self.threshold()));
        ["[", "]"].into_iter().for_each(|key| key_cap(ui, key));
        let back = format!("Back to {}", self.thresholds[self.own]);
        if self.level != self.own && ui.add(Button::icon_only(Icon::RotateCcw, &back)).clicked() {
            level = self.own;
        }
        (level != self.level).then_some(level)
    }
}

/// The threshold, its slider or what stands in for that, and the two rates.
pub fn strip(
    ui: &mut Ui,
    slider: Option<Slider>,
    (replay, counts): (&Replay, Counts),
    sweeping: Option<&Progress>,
    actions: &mut Vec<Action>,
) {
    let left = |ui: &mut Ui| {
        ui.add_space(8.0);
        let Some(simulated) = &replay.facts.simulated else {
            ui.label(muted(ui, "A real cache tells no scores, so its threshold cannot be moved here."));
            return;
        };
        ui.label(muted(ui, "Threshold"));
        let (threshold, (rect, _)) = (
            slider.map_or(simulated.threshold, Slider::threshold),
            ui.allocate_exact_size(vec2(50.0, 20.0), Sense::hover()),
        );
        paint_line(ui, rect, Align::Min, line(&threshold.to_string(), theme::strong(16.0), tokens(ui).text));
        match (slider, sweeping) {
            (Some(slider), _) => actions.extend(slider.ui(ui).map(|level| CacheAction::Level(level).into())),
            (None, Some(progress)) => {
                widgets::meter(ui, progress.fraction() as f32, tokens(ui).accent);
                ui.label(caption(ui, "Trying every threshold…"));
            }
            (None, None) => {
                let sweep = ui.add(Button::new("Try every threshold").icon(Icon::SlidersHorizontal));
                actions.extend(sweep.clicked().then_some(CacheAction::Sweep.into()));
            }
        }
    };
    let rates =
        [(counts.hit_rate(), "of the queries hit"), (counts.wrong_hit_rate(), "of the judged hits are incorrect")];
    let rates: Vec<_> =
        rates.into_iter().filter_map(|(rate, what)| Some(format!("{} {what}", percent(rate?)))).collect();
    screen::strip(ui, "slider", |ui| bar(ui, left, |ui| _ = ui.label(muted(ui, rates.join("  ·  ")))));
}
