//! Small parts that the screens and dialogs share.

pub mod button;
pub mod chart;
pub mod code;
pub mod diff;
pub mod grid;
pub mod heatmap;
pub mod list;
mod menu;
pub mod output;
pub mod page;
pub mod path_field;
mod plot;
pub mod rows;
pub mod scatter;
pub mod screen;
pub mod series;
pub mod steps;
pub mod table;
pub mod upset;
pub mod verdict;

pub use menu::{menu, picker};

use crate::app::theme::{self, RADIUS, tokens};
use egui::text::{LayoutJob, TextWrapping};
use egui::{
    Align, Align2, Color32, DragValue, FontId, Frame, Layout, Margin, Rect, Response, RichText, Role, TextEdit, Ui,
    UiBuilder,
};
use lucide_icons::Icon;

pub fn icon(icon: Icon, size: f32, color: Color32) -> RichText {
    RichText::new(char::from(icon)).font(theme::icons(size)).color(color)
}

pub fn paint_icon(ui: &Ui, centre: egui::Pos2, icon: Icon, size: f32, color: Color32) {
    ui.painter().text(centre, Align2::CENTER_CENTER, char::from(icon), theme::icons(size), color);
}

pub fn muted(ui: &Ui, text: impl Into<String>) -> RichText {
    RichText::new(text).color(tokens(ui).muted)
}

pub fn caption(ui: &Ui, text: impl Into<String>) -> RichText {
    RichText::new(text).font(theme::regular(12.0)).color(tokens(ui).faint)
}

pub fn title(text: impl Into<String>) -> RichText {
    RichText::new(text).font(theme::strong(13.0))
}

pub fn percent(fraction: f64) -> String {
    format!("{:.1}%", 100.0 * fraction)
}

/// Three significant digits, for a number whose size is not known beforehand.
pub fn significant(value: f64) -> String {
    match value.abs() {
        0.0 => "0".into(),
        size @ 1e-4..1e7 => format!("{value:.*}", (2.0 - size.log10().floor()).max(0.0) as usize),
        _ => format!("{value:.2e}"),
    }
}

/// `40 s`, `12 min`, `2.5 h`.
pub fn duration(seconds: f64) -> String {
    match seconds {
        ..90.0 => format!("{} s", seconds.ceil()),
        ..6000.0 => format!("{:.0} min", seconds / 60.0),
        _ => format!("{:.1} h", seconds / 3600.0),
    }
}

/// A short bar that is filled to `fraction`.
pub fn meter(ui: &mut Ui, fraction: f32, color: Color32) {
    let (track, _) = ui.allocate_exact_size(egui::vec2(110.0, 5.0), egui::Sense::hover());
    ui.painter().rect_filled(track, 3, tokens(ui).hover);
    ui.painter().rect_filled(track.with_max_x(track.left() + track.width() * fraction), 3, color);
}

/// One line of text in `rect`, cut short with an ellipsis. Tells whether it was cut.
pub fn paint_line(ui: &Ui, rect: Rect, align: Align, mut job: LayoutJob) -> bool {
    job.wrap = TextWrapping::truncate_at_width(rect.width().max(0.0));
    job.break_on_newline = false;
    let galley = ui.painter().layout_job(job);
    let (place, elided) = (Align2([align, Align::Center]).align_size_within_rect(galley.size(), rect), galley.elided);
    ui.painter().galley(place.min, galley, tokens(ui).text);
    elided
}

pub fn line(text: &str, font: FontId, color: Color32) -> LayoutJob {
    // No cell is wide enough for more, and laying out a huge text would slow the frame.
    LayoutJob::simple_singleline(text[..text.floor_char_boundary(400)].into(), font, color)
}

pub fn card_frame(ui: &Ui) -> Frame {
    let tokens = tokens(ui);
    Frame::new().fill(tokens.panel).stroke((1.0, tokens.border)).corner_radius(RADIUS + 2).inner_margin(14)
}

pub fn card<R>(ui: &mut Ui, contents: impl FnOnce(&mut Ui) -> R) -> R {
    let filled = |ui: &mut Ui| {
        ui.take_available_width();
        ui.vertical(contents).inner
    };
    card_frame(ui).show(ui, filled).inner
}

/// Names a panel that can be resized, so that a window of another size starts from its default share.
pub fn divider(ui: &Ui, name: &'static str) -> (&'static str, [i32; 2]) {
    let size = ui.content_rect().size();
    (name, [size.x as i32, size.y as i32])
}

/// A row whose `right` part is laid out first, from the right; `left` gets the rest.
pub fn bar(ui: &mut Ui, left: impl FnOnce(&mut Ui), right: impl FnOnce(&mut Ui)) {
    egui::Sides::new().height(theme::CONTROL_HEIGHT).shrink_left().truncate().show(ui, left, right);
}

pub fn text_field<'t>(text: &'t mut String, hint: &str) -> TextEdit<'t> {
    TextEdit::singleline(text).hint_text(hint.to_owned()).margin(Margin::symmetric(8, 6)).desired_width(f32::INFINITY)
}

pub fn search_field(ui: &mut Ui, text: &mut String, name: &str, width: f32) -> Response {
    let field = text_field(text, name).prefix(icon(Icon::Search, 14.0, tokens(ui).faint));
    ui.add(field.desired_width(width)).accessible_name(name)
}

/// A number, with what it counts after it.
pub fn number(ui: &mut Ui, value: DragValue, name: &str) {
    let field = ui.add(value).accessible_name(name);
    if field.gained_focus() {
        field.scroll_to_me(None);
    }
    ui.label(muted(ui, name));
    ui.add_space(6.0);
}

/// A fraction, typed as a whole percentage.
pub fn percentage(ui: &mut Ui, fraction: &mut f64, name: &str) {
    let mut percent = (100.0 * *fraction).round() as u8;
    number(ui, DragValue::new(&mut percent).range(0..=100).suffix("%").update_while_editing(false), name);
    *fraction = f64::from(percent) / 100.0;
}

/// A count that is unset at nought, and then reads as `unset`.
pub fn optional_number(ui: &mut Ui, value: &mut Option<usize>, unset: &str, name: &str) {
    let mut count = value.unwrap_or(0);
    let spell = |count: f64, _| if count == 0.0 { unset.into() } else { count.to_string() };
    let read = |text: &str| if ["", unset].contains(&text.trim()) { Some(0.0) } else { text.trim().parse().ok() };
    number(ui, DragValue::new(&mut count).custom_formatter(spell).custom_parser(read), name);
    *value = Some(count).filter(|&count| count > 0);
}

/// The small heading of a part.
pub fn tag(ui: &Ui, name: &str) -> RichText {
    RichText::new(name.to_uppercase()).font(theme::strong(10.5)).extra_letter_spacing(0.6).color(tokens(ui).faint)
}

/// A field with its name before it.
pub fn form_row<R>(ui: &mut Ui, name: &str, field: impl FnOnce(&mut Ui) -> R) -> R {
    let contents = |ui: &mut Ui| {
        let (rect, _) = ui.allocate_exact_size(egui::vec2(78.0, theme::CONTROL_HEIGHT), egui::Sense::hover());
        paint_line(ui, rect, Align::Min, line(name, theme::regular(13.0), tokens(ui).muted));
        let mut group = UiBuilder::new().layout(Layout::top_down(Align::Min));
        // The name is only painted, so this is how a screen reader learns what a choice is about.
        if !name.is_empty() {
            group = group.accessibility_role(Role::Group).accessibility_label(name);
        }
        ui.scope_builder(group, |ui| {
            ui.spacing_mut().item_spacing.y = 4.0;
            field(ui)
        })
        .inner
    };
    ui.horizontal_top(contents).inner
}

/// The row of a form that opens and shuts its rarer settings. Gives whether they are open.
pub fn fold(ui: &mut Ui, open: &mut bool) -> bool {
    let arrow = if *open { Icon::ChevronDown } else { Icon::ChevronRight };
    let button = form_row(ui, "", |ui| ui.add(button::Button::new("Advanced").icon(arrow).quiet()));
    *open ^= button.clicked();
    // At the foot of a form that scrolls, nothing would seem to happen.
    if button.clicked() && *open {
        button.scroll_to_me_animation(Some(Align::Min), egui::style::ScrollAnimation::none());
    }
    *open
}

/// A name, and its value at the other end of the line.
pub fn fact(ui: &mut Ui, name: &str, value: &str) {
    egui::Sides::new().height(16.0).spacing(24.0).shrink_right().truncate().show(
        ui,
        |ui| ui.label(caption(ui, name).size(13.0)),
        |ui| ui.add(egui::Label::new(value).selectable(true)),
    );
}

/// A key, drawn as a key cap.
pub fn key_cap(ui: &mut Ui, key: &str) {
    let tokens = tokens(ui);
    let galley = ui.painter().layout_no_wrap(key.into(), theme::regular(11.5), tokens.muted);
    let (rect, _) = ui.allocate_exact_size(egui::vec2((galley.size().x + 12.0).max(20.0), 20.0), egui::Sense::hover());
    ui.painter().rect(rect, 4, tokens.control, (1.0, tokens.border), egui::StrokeKind::Inside);
    ui.painter().galley(rect.center() - galley.size() / 2.0, galley, tokens.muted);
}

/// An error, in the place where it arose.
pub fn error(ui: &mut Ui, message: &str) {
    banner(ui, Icon::CircleAlert, tokens(ui).incorrect, message);
}

pub fn warning(ui: &mut Ui, message: &str) {
    banner(ui, Icon::TriangleAlert, tokens(ui).unsure, message);
}

/// What follows a line that ends in a colon is another program's output, such as a build's.
fn banner(ui: &mut Ui, symbol: Icon, color: Color32, message: &str) {
    let (message, printed) = message.split_once(":\n").unwrap_or((message, ""));
    Frame::new().fill(color.gamma_multiply(0.12)).corner_radius(RADIUS).inner_margin(10).show(ui, |ui| {
        ui.take_available_width();
        ui.with_layout(Layout::left_to_right(Align::Min), |ui| {
            ui.label(icon(symbol, 16.0, color));
            ui.add(egui::Label::new(sentence(message)).wrap().selectable(true));
        });
        if !printed.is_empty() {
            output::ui(ui, printed, 0.28 * ui.content_rect().height());
        }
    });
}

/// The engine's messages follow `error:` on the command line; here they stand alone, without the system's
/// number for an error.
pub fn sentence(message: &str) -> String {
    let numbered = message.rsplit_once(" (os error ");
    let is_last = |(_, code): &(&str, &str)| code.strip_suffix(')').is_some_and(|code| code.parse::<i32>().is_ok());
    let message = numbered.filter(is_last).map_or(message, |(words, _)| words);
    let is_word = message.split(' ').next().is_some_and(|first| first.bytes().all(|b| b.is_ascii_alphabetic()));
    let text = if is_word { capitalised(message) } else { message.into() };
    if text.ends_with(['.', '…']) { text } else { text + "." }
}

/// `assert_type` as `Assert type`.
pub fn heading_of(name: &str) -> String {
    capitalised(&name.replace(['_', '-'], " "))
}

fn capitalised(text: &str) -> String {
    let mut chars = text.chars();
    chars.next().into_iter().flat_map(char::to_uppercase).chain(chars).collect()
}

/// What an empty place is for, in its middle, with `actions` below.
pub fn empty(ui: &mut Ui, symbol: Icon, heading: &str, text: &str, actions: impl FnOnce(&mut Ui)) {
    ui.vertical_centered(|ui| {
        ui.add_space(((ui.available_height() - 150.0) * 0.45).max(0.0));
        ui.set_max_width(ui.available_width().min(440.0));
        ui.label(icon(symbol, 28.0, tokens(ui).faint));
        ui.label(RichText::new(heading).font(theme::strong(15.0)));
        ui.label(muted(ui, text));
        ui.add_space(6.0);
        actions(ui);
    });
}

/// The button that puts `text` on the clipboard.
pub fn copy(ui: &mut Ui, name: &str, text: &str) {
    if ui.add(button::Button::icon_only(Icon::Copy, name)).clicked() {
        ui.copy_text(text.into());
    }
}

/// How something stands, with its icon, at the right end of a [`bar`].
pub fn state(ui: &mut Ui, (symbol, color): (Icon, Color32), words: &str) {
    ui.colored_label(color, words);
    ui.label(icon(symbol, 15.0, color));
}

/// A command to copy.
pub fn command_box(ui: &mut Ui, command: &str) {
    let tokens = tokens(ui);
    Frame::new().fill(tokens.background).corner_radius(RADIUS).inner_margin(8).show(ui, |ui| {
        ui.with_layout(Layout::right_to_left(Align::Min), |ui| {
            copy(ui, "Copy the command", command);
            ui.with_layout(Layout::top_down(Align::Min), |ui| {
                ui.add_space(6.0);
                let job = code::unligated(command, theme::mono(11.5), tokens.muted);
                ui.add(egui::Label::new(job).wrap().selectable(true));
            });
        });
    });
}

/// One of a few values, all in view.
pub fn segments<T: PartialEq + Copy>(ui: &mut Ui, value: &mut T, options: &[(T, impl AsRef<str>)]) {
    let reversed = ui.layout().prefer_right_to_left();
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        for at in 0..options.len() {
            let (option, name) = &options[if reversed { options.len() - 1 - at } else { at }];
            if ui.add(button::Button::new(name.as_ref()).quiet().selected(value == option)).clicked() {
                *value = *option;
            }
        }
    });
}
