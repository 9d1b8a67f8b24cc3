//! Draws a figure of the engine.

use super::plot;
use crate::app::theme::{self, tokens};
use crate::engine::report::figure::{Bar, Figure};
use egui::{Align2, RichText, Ui};
use egui_plot::{AxisHints, BarChart, GridMark, Line, PlotPoint, Points, Text};

const THICKNESS: f64 = 0.62;

/// Gives the bar that was clicked. Ctrl with the wheel zooms, and a double click resets.
pub fn bars<'f>(ui: &mut Ui, figure: &'f Figure, height: f32, opens: &str) -> Option<&'f Bar> {
    let tokens = tokens(ui);
    // The first bar is at 0, and the others below it.
    let bar_at = |y: f64| figure.bars.get((-y).round() as usize).filter(|_| y < 0.5);
    let (end, step) = figure.axis();
    let small = theme::regular(11.5);
    let category = move |mark: GridMark, _: &_| bar_at(mark.value).map_or(String::new(), |bar| bar.label.clone());
    let value = move |mark: GridMark, _: &_| match mark.value {
        value if value < 0.0 || value > end * 1.0001 || (!figure.fractions && value.fract() != 0.0) => String::new(),
        value => figure.format_value(value).replace(".0%", "%"),
    };
    let marks = |_| (0..figure.bars.len()).map(|at| GridMark { value: -(at as f64), step_size: 100.0 }).collect();
    let ticks = move |input: egui_plot::GridInput| {
        let (low, high) = input.bounds;
        let step = step / 2_f64.powf((end / (high - low)).log2().round().max(0.0));
        let steps = (low / step).ceil() as i64..=(high / step).floor() as i64;
        steps.take(200).map(|at| GridMark { value: at as f64 * step, step_size: step }).collect()
    };
    let rows = figure.bars.len().max(3) as f64;
    let spare = (rows - figure.bars.len() as f64) / 2.0;

    let frame = plot::new(ui, figure.title, [-0.005 * end, end * 1.15, 0.5 - rows + spare, 0.5 + spare])
        .height(height)
        .custom_x_axes(vec![
            plot::axis(ui, AxisHints::new_x(), figure.value_title).formatter(value).label_spacing(10.0..=20.0),
        ])
        .custom_y_axes(vec![plot::axis(ui, AxisHints::new_y(), figure.category_title).formatter(category)])
        .x_grid_spacer(ticks)
        .y_grid_spacer(marks)
        .show_grid([true, false]);
    let shown = frame.show(ui, |plot| {
        let pointer = plot.pointer_coordinate().filter(|_| plot.response().hovered());
        let hovered = pointer.and_then(|point| bar_at(point.y));
        for (at, bar) in figure.bars.iter().enumerate() {
            let y = -(at as f64);
            let lit = hovered.is_some_and(|other| other.label == bar.label);
            let fill = if lit { tokens.accent } else { tokens.accent_fill.lerp_to_gamma(tokens.panel, 0.12) };
            if let Some((low, high)) = bar.interval {
                let cap = |x| vec![[x, y - 0.1], [x, y + 0.1]];
                for points in [vec![[low, y], [high, y]], cap(low), cap(high)] {
                    plot.line(Line::new("", points).color(tokens.muted).width(1.3).allow_hover(false));
                }
                let color = if lit { tokens.text } else { tokens.accent };
                plot.points(Points::new("", [bar.value, y]).radius(5.0).color(color).allow_hover(false));
            } else {
                let shape = egui_plot::Bar::new(y, bar.value).width(THICKNESS).fill(fill).stroke((0.0, fill));
                plot.bar_chart(BarChart::new("", vec![shape]).horizontal().allow_hover(false));
            }
            let label = RichText::new(format!("   {}", figure.format_value(bar.value))).font(small.clone());
            let place = PlotPoint::new(bar.interval.map_or(bar.value, |(_, high)| high), y);
            plot.text(Text::new("", place, label.color(tokens.muted)).anchor(Align2::LEFT_CENTER).allow_hover(false));
        }
        hovered
    });

    let keyed = plot::keyed(ui, &shown.response, figure.title, figure.bars.len());
    let bar = shown.inner.or(keyed.map(|at| &figure.bars[at]))?;
    let range = |(low, high)| format!(" ({} to {})", figure.format_value(low), figure.format_value(high));
    let interval = bar.interval.map_or(String::new(), range);
    let hint = format!("{}: {}{interval}\n{opens}", bar.label, figure.format_value(bar.value));
    plot::offer(shown.response, hint).then_some(bar)
}
