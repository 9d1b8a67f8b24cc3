//! Whether one generator matches more examples than another.

use crate::app::action::Action;
use crate::app::loader::{Browse, Results};
use crate::app::theme::{self, tokens};
use crate::engine::assertion::evaluation::{Comparison, Evaluation};
use crate::engine::report::grouped;
use crate::engine::report::scale::Scale;
use crate::engine::stats::Estimate;
use crate::views::widgets::button::Button;
use crate::views::widgets::page::heading;
use crate::views::widgets::{self, bar, fact, line, muted, paint_line};
use egui::{Align, Align2, Role, Sense, Ui, WidgetInfo, pos2, vec2};
use lucide_icons::Icon;

#[derive(Default)]
pub struct Comparing {
    /// The two with the most exact matches, unless others were chosen.
    pub names: Option<[String; 2]>,
    /// The card is brought into view when it is next drawn with these two.
    pub reveal: bool,
}

impl Comparing {
    fn places(&self, evaluation: &Evaluation) -> Option<[usize; 2]> {
        let place = |name: &String| evaluation.generators.iter().position(|it| it.name() == name);
        let [a, b] = self.names.as_ref()?;
        Some([place(a)?, place(b)?])
    }

    pub fn ui(&mut self, ui: &mut Ui, results: &Results, actions: &mut Vec<Action>) {
        let (all, chosen) = (&results.evaluation.generators, self.places(&results.evaluation));
        let mut names: Vec<_> = all.iter().map(|it| it.name()).enumerate().collect();
        names.sort_by(|a, b| all[b.0].scores.exact_match.value.total_cmp(&all[a.0].scores.exact_match.value));
        let pair = chosen.unwrap_or([names[0].0, names[1].0]);
        let comparison = Comparison::of(&all[pair[0]], &all[pair[1]]);
        let pickers = |ui: &mut Ui| {
            heading("Compare")(ui);
            for (side, name) in ["First generator", "Second generator"].into_iter().enumerate() {
                if side == 1 {
                    ui.label(muted(ui, "with"));
                }
                if let Some(new) = widgets::picker(ui, name, pair[side], &names) {
                    // Choosing the other side's generator swaps the two.
                    let mut changed = pair.map(|old| if old == new { pair[side] } else { old });
                    changed[side] = new;
                    self.names = Some(changed.map(|at| all[at].name().into()));
                    ui.request_repaint();
                }
            }
        };
        bar(ui, pickers, |ui| {
            if ui.add(Button::icon_only(Icon::Download, "Export the comparisons of all pairs")).clicked() {
                actions.push(Action::ExportTable("comparisons", results.comparisons.clone()));
            }
        });
        ui.label(comparison.sentence());
        ui.spacing_mut().item_spacing = vec2(32.0, 7.0);
        ui.columns_const(|[left, right]| {
            if let Some(estimate) = comparison.paired.difference() {
                difference(left, &comparison, estimate);
            }
            counts(right, &comparison, actions);
            // The four counts come first, and have their buttons.
            comparison.details().iter().skip(4).for_each(|(name, value)| fact(right, name, value));
        });
        if chosen.is_some() && std::mem::take(&mut self.reveal) {
            ui.scroll_to_rect(ui.min_rect().expand(24.0), None);
        }
    }
}

fn counts(ui: &mut Ui, comparison: &Comparison, actions: &mut Vec<Action>) {
    let paired = comparison.paired;
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing = vec2(6.0, 6.0);
        for (name, count, a, b) in [
            ("Both", paired.both, true, true),
            ("Only the first", paired.only_a, true, false),
            ("Only the second", paired.only_b, false, true),
            ("Neither", paired.neither, false, false),
        ] {
            if ui.add_enabled(count > 0, Button::new(&format!("{name}  {}", grouped(count)))).clicked() {
                actions.push(Action::Browse(Browse::Answers(comparison.selection(a, b))));
            }
        }
    });
    ui.add_space(2.0);
}

/// The difference on its interval, about a line at no difference.
fn difference(ui: &mut Ui, comparison: &Comparison, estimate: Estimate) {
    let (tokens, small) = (tokens(ui), theme::regular(11.5));
    let [value, low, high] = [estimate.value, estimate.low, estimate.high].map(|it| 100.0 * it);
    let reach = Scale::around([0.0, 1.05 * low.abs().max(high.abs())].into_iter()).high;
    let scale = Scale::between(-reach, reach);
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), 124.0), Sense::hover());
    let label = format!("{value:+.1} [{low:+.1}, {high:+.1}]");
    response.widget_info(|| WidgetInfo::labeled(Role::Figure, true, format!("Difference in points: {label}")));
    let (plot, painter) = (rect.shrink2(vec2(16.0, 0.0)).with_max_y(rect.bottom() - 38.0), ui.painter());
    let (x, y) = (|value| plot.left() + plot.width() * scale.place(value) as f32, plot.center().y + 18.0);
    for tick in scale.ticks() {
        let ink = if tick == 0.0 { tokens.faint } else { tokens.border.gamma_multiply(0.6) };
        painter.vline(x(tick), plot.top() + 20.0..=plot.bottom(), (1.0, ink));
        painter.text(
            pos2(x(tick), plot.bottom() + 4.0),
            Align2::CENTER_TOP,
            scale.label(tick),
            small.clone(),
            tokens.muted,
        );
    }
    let title = "Difference in exact match, in points, with its 95% interval";
    painter.text(rect.center_bottom(), Align2::CENTER_BOTTOM, title, small.clone(), tokens.faint);
    let (left, right) = plot.with_max_y(plot.top() + 16.0).split_left_right_at_fraction(0.5);
    paint_line(ui, left, Align::Min, line(&format!("← {} is better", comparison.b), small.clone(), tokens.faint));
    paint_line(ui, right, Align::Max, line(&format!("{} is better →", comparison.a), small, tokens.faint));
    painter.hline(x(low)..=x(high), y, (2.0, tokens.accent));
    for end in [low, high] {
        painter.vline(x(end), y - 5.0..=y + 5.0, (1.5, tokens.accent));
    }
    painter.circle_filled(pos2(x(value), y), 5.5, tokens.accent);
    let galley = painter.layout_no_wrap(label, theme::strong(12.0), tokens.text);
    let place = Align2::CENTER_BOTTOM.anchor_size(pos2(x(value), y - 11.0), galley.size());
    let place =
        place.translate(vec2((rect.left() - place.left()).max(0.0) + (rect.right() - place.right()).min(0.0), 0.0));
    painter.rect_filled(place.expand(2.0), 3, tokens.panel);
    painter.galley(place.min, galley, tokens.text);
}
