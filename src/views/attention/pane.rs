//! One prediction's attention: its tokens, the heatmap, the tinted source, and each section's share.

use crate::app::theme::{self, RADIUS, tokens};
use crate::engine::assertion::attention::{Pick, Study, readable};
use crate::engine::assertion::input::Section;
use crate::engine::report::heatmap;
use crate::views::widgets::heatmap::{Cells, HeatmapView};
use crate::views::widgets::{self, caption, code, heading_of, line, paint_line};
use egui::text::LayoutJob;
use egui::{Align, Color32, Frame, Margin, Panel, Rect, Role, ScrollArea, Sense, TextFormat, Ui, WidgetInfo, vec2};
use std::sync::Arc;
use strum::VariantArray;

/// What the heatmaps show: the layer and head, whether with the prompt's own tokens, and on dark or light.
type Look = (Pick, bool, bool);

pub struct Pane {
    pub study: Arc<Study>,
    /// The output token that the source is tinted for; the mean of all unless one is chosen.
    pub step: Option<usize>,
    map: Option<(Look, Arc<[f32]>, HeatmapView)>,
    heads: Option<(Look, Vec<Cells>)>,
    source: Option<Tinted>,
}

/// The sections tinted for one output token, and the weights behind them.
struct Tinted {
    made_for: (Look, Option<usize>),
    row: Vec<f32>,
    jobs: [LayoutJob; 3],
}

impl Pane {
    pub fn new(study: Arc<Study>) -> Self {
        Self { study, step: None, map: None, heads: None, source: None }
    }

    /// `narrow` puts the shares under the source, not beside it.
    pub fn ui(&mut self, ui: &mut Ui, pick: Pick, prompt: bool, narrow: bool) {
        let (study, look) = (self.study.clone(), (pick, prompt, ui.visuals().dark_mode));
        if self.map.as_ref().is_none_or(|(old, ..)| *old != look) {
            let mut view = HeatmapView::new(ui, study.heatmap(pick, &study.columns(pick, prompt, None)));
            view.camera = self.map.take().map_or(view.camera, |(.., old)| old.camera);
            self.map = Some((look, study.matrix(pick), view));
        }
        let Some((_, matrix, view)) = &mut self.map else { return };
        if self.source.as_ref().is_none_or(|old| old.made_for != (look, self.step)) {
            let row = study.row(matrix, self.step);
            let jobs =
                [Section::Prefix, Section::Focal, Section::Summary].map(|section| tinted(ui, &study, &row, section));
            self.source = Some(Tinted { made_for: (look, self.step), row, jobs });
        }
        let Some(Tinted { row, jobs, .. }) = &self.source else { return };

        let mut clicked = None;
        Panel::top("output").resizable(false).show_separator_line(false).frame(Frame::new().inner_margin(12)).show(
            ui,
            |ui| {
                clicked = output(ui, &study, self.step);
            },
        );
        let (height, fill) = (ui.available_height(), Frame::new().fill(tokens(ui).panel));
        let lower =
            Panel::bottom(widgets::divider(ui, "source")).resizable(true).default_size(height * 0.42).frame(fill);
        lower.size_range(120.0..=(height - 180.0).max(120.0)).show(ui, |ui| {
            ui.take_available_space();
            let side = if narrow {
                Panel::bottom("shares").exact_size(106.0)
            } else {
                Panel::right("shares").exact_size(380.0)
            };
            side.resizable(false)
                .frame(Frame::new().inner_margin(Margin::symmetric(14, 8)))
                .show(ui, |ui| shares(ui, &study, row, narrow));
            ScrollArea::vertical().auto_shrink(false).min_scrolled_height(0.0).show(ui, |ui| {
                Frame::new().inner_margin(14).show(ui, |ui| source(ui, &study, jobs));
            });
        });
        if let Some(step) = view.ui(ui, self.step).or(clicked) {
            self.step = Some(step).filter(|&step| self.step != Some(step));
            ui.request_repaint();
        }
    }

    /// Every head as a small heatmap, each on its own scale. Gives the one that was clicked.
    pub fn heads(&mut self, ui: &mut Ui, prompt: bool) -> Option<Pick> {
        let (study, tokens) = (&self.study, tokens(ui));
        let (layers, heads, look) =
            (study.attention.layers, study.attention.heads, (Pick::default(), prompt, ui.visuals().dark_mode));
        let pick = |at: usize| Pick { layer: Some(at / heads), head: Some(at % heads) };
        let (_, cells) = match &mut self.heads {
            Some(made) if made.0 == look => made,
            other => other.insert((look, Vec::new())),
        };
        // A few in each frame, so that the window stays responsive while they are made.
        let columns = study.columns(Pick::default(), prompt, None);
        for at in (cells.len()..layers * heads).take(12) {
            cells.push(thumbnail(ui, &study.matrix(pick(at)), study.sections.len(), &columns));
            ui.request_repaint();
        }

        let mut clicked = None;
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            let width = (ui.available_width() - 84.0) / heads as f32;
            let size = vec2(width, (width * 0.55).clamp(44.0, 110.0));
            let (_, area) = ui.allocate_space(vec2(ui.available_width(), 48.0 + size.y * layers as f32));
            let label = |rect, align, text: String| {
                paint_line(ui, rect, align, line(&text, theme::regular(11.5), tokens.faint))
            };
            for (at, cells) in cells.iter().enumerate() {
                let (layer, head) = (at / heads, at % heads);
                let rect =
                    Rect::from_min_size(area.min + vec2(72.0, 34.0) + vec2(head as f32, layer as f32) * size, size)
                        .shrink(3.0);
                if !ui.is_rect_visible(rect.expand(30.0)) {
                    continue;
                }
                if layer == 0 {
                    label(
                        rect.with_max_y(rect.top()).translate(vec2(0.0, -13.0)),
                        Align::Center,
                        format!("Head {}", head + 1),
                    );
                }
                if head == 0 {
                    label(
                        rect.with_min_x(area.left()).with_max_x(rect.left() - 8.0),
                        Align::Max,
                        format!("Layer {}", layer + 1),
                    );
                }
                let (response, name) =
                    (ui.interact(rect, ui.scope_id().with(at), Sense::click()), heading_of(&pick(at).describe()));
                response.widget_info(|| WidgetInfo::labeled(Role::Button, true, &name));
                cells.paint(ui, rect, rect);
                let color = if response.hovered() || response.has_focus() { tokens.accent } else { tokens.border };
                ui.painter().rect_stroke(rect, 0, (1.0, color), egui::StrokeKind::Outside);
                clicked = clicked.or(response.on_hover_text(name).clicked().then_some(pick(at)));
            }
        });
        clicked
    }
}

/// Each pixel has the highest of the weights that it covers, so that no peak is lost.
fn thumbnail(ui: &Ui, matrix: &[f32], stride: usize, columns: &[usize]) -> Cells {
    let rows = matrix.len() / stride;
    let (width, height) = (columns.len().min(96), rows.min(48));
    let mut values = vec![0.0_f32; width * height];
    for (step, row) in matrix.chunks(stride).enumerate() {
        for (place, &at) in columns.iter().enumerate() {
            let value = &mut values[step * height / rows * width + place * width / columns.len()];
            *value = value.max(row[at]);
        }
    }
    Cells::new(ui, &values, width, values.iter().copied().fold(f32::MIN_POSITIVE, f32::max))
}

/// The prediction, token by token. Gives the one that was clicked.
fn output(ui: &mut Ui, study: &Study, chosen: Option<usize>) -> Option<usize> {
    let (tokens, suggestion, mut clicked) = (tokens(ui), &study.suggestion, None);
    let chips = |ui: &mut Ui| {
        ui.spacing_mut().item_spacing = vec2(2.0, 3.0);
        ui.label(widgets::tag(ui, if suggestion.with_summary { "With the summary" } else { "Without the summary" }));
        ui.add_space(8.0);
        // An empty label would send the chips back to the start of the row.
        if !suggestion.input.reply_start.is_empty() {
            let given = egui::RichText::new(&suggestion.input.reply_start).font(theme::mono(12.5)).color(tokens.faint);
            ui.label(given).on_hover_text("The model was started on this word");
        }
        for (step, token) in study.attention.output.iter().enumerate() {
            let galley = ui.painter().layout_job(code::unligated(&readable(token), theme::mono(12.5), tokens.text));
            let (rect, response) = ui.allocate_exact_size(vec2(galley.size().x + 8.0, 24.0), Sense::CLICK);
            if !ui.is_rect_visible(rect) {
                continue;
            }
            response.widget_info(|| {
                WidgetInfo::selected(Role::Button, true, chosen == Some(step), format!("Token {}", step + 1))
            });
            let border = if chosen == Some(step) { tokens.unsure } else { Color32::TRANSPARENT };
            ui.painter().rect(
                rect,
                4,
                if response.hovered() { tokens.selected } else { tokens.hover },
                (1.5, border),
                egui::StrokeKind::Inside,
            );
            ui.painter().galley(rect.center() - galley.size() / 2.0, galley, tokens.text);
            clicked = clicked.or(response.clicked().then_some(step));
        }
    };
    ScrollArea::vertical().max_height(60.0).min_scrolled_height(60.0).show(ui, |ui| ui.horizontal_wrapped(chips));
    clicked
}

fn tinted(ui: &Ui, study: &Study, row: &[f32], section: Section) -> LayoutJob {
    let (tokens, input) = (tokens(ui), &study.suggestion.input);
    let within = input.sections[section as usize].clone();
    let weights = || study.attention.input.iter().zip(row).zip(&study.sections);
    let peak =
        weights().filter(|(_, it)| it.is_some()).map(|((_, weight), _)| *weight).fold(f32::MIN_POSITIVE, f32::max);
    let plain = TextFormat {
        line_height: Some(19.0),
        valign: Align::Center,
        ..TextFormat::simple(theme::mono(12.0), tokens.text)
    };
    let (mut job, mut done) = (LayoutJob::default(), within.start);
    for ((token, weight), _) in weights().filter(|(_, it)| **it == Some(section)) {
        let Some(span) = &token.span else { continue };
        // Several tokens may share the bytes of one character.
        let end = input.text.ceil_char_boundary(span.end.clamp(done, within.end));
        let start =
            end - input.text[input.text.floor_char_boundary(span.start.clamp(done, end))..end].trim_start().len();
        let [red, green, blue] = heatmap::colour(&tokens.heat, *weight, peak);
        let background = Color32::from_rgb(red, green, blue);
        let color = if background.intensity() > 0.55 { Color32::from_gray(20) } else { Color32::from_gray(240) };
        code::append(&mut job, &input.text[done..start], &plain);
        code::append(
            &mut job,
            &input.text[start..end],
            &TextFormat { background, color, expand_bg: 0.0, ..plain.clone() },
        );
        done = end;
    }
    code::append(&mut job, &input.text[done.min(within.end)..within.end], &plain);
    job
}

fn source(ui: &mut Ui, study: &Study, jobs: &[LayoutJob; 3]) {
    ui.spacing_mut().item_spacing.y = 4.0;
    for ((section, job), cut) in
        Section::VARIANTS.iter().zip(jobs).zip(study.suggestion.input.cut).filter(|((_, job), _)| !job.is_empty())
    {
        let remark = if cut > 0 {
            format!(" · {} cut, at the dots", crate::engine::report::count(cut, "character"))
        } else {
            String::new()
        };
        let tag = widgets::tag(ui, &format!("{}{remark}", <&str>::from(section)));
        ui.label(if cut > 0 { tag.color(tokens(ui).unsure) } else { tag });
        ui.add(egui::Label::new(job.clone()).wrap().selectable(true));
        ui.add_space(8.0);
    }
}

fn shares(ui: &mut Ui, study: &Study, row: &[f32], narrow: bool) {
    let (tokens, shares) = (tokens(ui), study.shares(row));
    ui.spacing_mut().item_spacing.y = 0.0;
    let place = |ui: &mut Ui, name: String| {
        let (rect, response) =
            ui.allocate_exact_size(vec2(ui.available_width(), if narrow { 22.0 } else { 28.0 }), Sense::hover());
        response.widget_info(|| WidgetInfo::labeled(Role::Row, true, &name));
        let (label, rest) = rect.split_left_right_at_x(rect.left() + 124.0);
        let (raw, per_token) = rest.split_left_right_at_fraction(0.5);
        [label, raw, per_token]
    };
    for (rect, name) in
        place(ui, "Share of the attention".into()).into_iter().zip(["Share of attention", "Raw", "Per token"])
    {
        paint_line(ui, rect, Align::Min, line(name, theme::strong(11.5), tokens.faint));
    }
    for (section, share) in Section::VARIANTS.iter().zip(shares) {
        let name = heading_of(section.into());
        let [label, raw, per_token] =
            place(ui, format!("{name}: {} tokens, {:.3}, {:.3}", share.tokens, share.raw, share.per_token));
        let mut job = line(&name, theme::regular(12.5), tokens.text);
        job.append(&share.tokens.to_string(), 6.0, TextFormat::simple(theme::regular(12.5), tokens.faint));
        paint_line(ui, label, Align::Min, job);
        for (rect, value) in [(raw, share.raw), (per_token, share.per_token)] {
            let track =
                Rect::from_x_y_ranges(rect.left()..=rect.right() - 54.0, rect.center().y - 3.5..=rect.center().y + 3.5);
            ui.painter().rect_filled(track, RADIUS, tokens.hover);
            ui.painter().rect_filled(
                track.with_max_x(track.left() + track.width() * value as f32),
                RADIUS,
                tokens.accent,
            );
            let number = line(&format!("{:.1}%", 100.0 * value), theme::regular(12.0), tokens.muted);
            paint_line(ui, rect.with_min_x(track.right() + 6.0), Align::Min, number);
        }
    }
    if !narrow {
        ui.add_space(8.0);
        let rest = 1.0 - shares.iter().map(|share| share.raw).sum::<f64>();
        let note = format!(
            "The other {:.0}% goes to the prompt's own words and to earlier output. Per token divides by each \
             section's length, the number beside its name, so that a long one has no advantage.",
            100.0 * rest.max(0.0)
        );
        ui.label(caption(ui, note));
    }
}
