//! An example's texts, alone or beside those of its near-duplicate.

use crate::app::loader::Pair;
use crate::engine::assertion::dataset::{Example, Split};
use crate::engine::assertion::text;
use crate::engine::java::Span;
use crate::engine::mining::triple::PLACEHOLDER;
use crate::views::widgets::code::{CodeView, Excerpt};
use crate::views::widgets::{self, caption, heading_of, muted, tag};
use egui::{Frame, Label, Margin, Panel, Ui};

#[derive(Default)]
pub struct Pane {
    /// The example on show, and its test and focal method.
    shown: Option<(Example, [Excerpt; 2])>,
    test: CodeView,
    focal: CodeView,
}

pub fn ui(ui: &mut Ui, [first, second]: &mut [Pane; 2], pair: &Pair, side_by_side: bool) {
    let Some((other, nearest)) = pair.nearest.as_ref().zip(pair.example.nearest).filter(|_| side_by_side) else {
        return first.ui(ui, pair.place, &pair.example);
    };
    ui.spacing_mut().item_spacing.x = 0.0;
    let whole = ui.available_rect_before_wrap();
    ui.columns_const(|[left, right]| {
        left.push_id("left", |ui| first.ui(ui, pair.place, &pair.example));
        right.push_id("right", |ui| second.ui(ui, (nearest.split, nearest.number), other));
    });
    ui.painter().vline(whole.center().x, whole.y_range(), ui.visuals().window_stroke);
}

/// The prefix with its assertion put back, and the focal method.
fn excerpts(example: &Example) -> [Excerpt; 2] {
    let excerpt = |source: String, assertion| Excerpt {
        span: Span::new(0, source.len() as u32),
        source: source.into(),
        assertion,
        calls: Vec::new(),
    };
    let (prefix, assertion) = (text::dedented(&example.prefix), text::on_one_line(&example.assertion));
    let whole = format!("{prefix}\n");
    let (before, after) = prefix.split_once(PLACEHOLDER).unwrap_or((&whole, ""));
    let test = format!("{before}{assertion}{after}");
    let assertion = Span::new(before.len() as u32, (before.len() + assertion.len()) as u32);
    [excerpt(test, Some(assertion)), excerpt(text::dedented(&example.focal), None)]
}

fn header(ui: &mut Ui, name: &str, about: &str) {
    Frame::new().inner_margin(Margin { left: 14, right: 8, top: 2, bottom: 0 }).show(ui, |ui| {
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 8.0;
            ui.label(tag(ui, name));
            ui.add(Label::new(caption(ui, about)).truncate());
        });
    });
}

impl Pane {
    /// Fills the available space.
    pub fn ui(&mut self, ui: &mut Ui, (split, number): (Split, usize), example: &Example) {
        self.shown.take_if(|(shown, _)| shown != example);
        let (_, [test, focal]) = self.shown.get_or_insert_with(|| (example.clone(), excerpts(example)));
        ui.spacing_mut().item_spacing.y = 0.0;
        let height = ui.available_height();
        let lower = Panel::bottom(ui.scope_id().with(widgets::divider(ui, "focal"))).resizable(true).frame(Frame::NONE);
        lower.default_size(height / 2.0).size_range(90.0..=(height - 120.0).max(90.0)).show(ui, |ui| {
            ui.take_available_space();
            header(ui, "Focal", &example.class);
            Frame::new().inner_margin(Margin { left: 14, right: 14, top: 0, bottom: 6 }).show(ui, |ui| {
                let summary = if example.summary.is_empty() { "It has no summary." } else { &example.summary };
                let mut job = egui::text::LayoutJob::default();
                muted(ui, summary).append_to(&mut job, ui.style(), Default::default(), egui::Align::Center);
                job.wrap.max_rows = 2;
                ui.add(Label::new(job).wrap());
            });
            self.focal.ui(ui, "focal", focal);
        });
        let nearest = example.nearest.map_or(String::new(), |it| {
            format!(" · {} like {} {}", widgets::percent(it.similarity), it.split, it.number)
        });
        header(ui, &format!("{} {number}", heading_of(split.into())), &format!("{}{nearest}", example.repository));
        self.test.ui(ui, "test", test);
    }
}
