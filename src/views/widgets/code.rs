//! Java or Python source, coloured, wrapped and marked. Only the visible rows are laid out, so a test of
//! thousands of lines costs no more than a short one.

use crate::app::theme::{self, Tokens, tokens};
use crate::engine::java::Span;
use crate::engine::java::lexer::{self, TokenKind};
use crate::engine::python;
use crate::engine::search::record::Language;
use egui::text::{ByteIndex, LayoutJob, LayoutSection};
use egui::{Align2, Color32, FontId, Label, Rect, Role, ScrollArea, Sense, TextFormat, Ui, WidgetInfo, pos2};
use lucide_icons::Icon;
use std::sync::Arc;

const FONT_SIZE: f32 = 12.0;
const ROW_HEIGHT: f32 = 19.0;
const TAB: usize = 4;

/// A part of a source file, with what to mark in it.
#[derive(Clone)]
pub struct Excerpt {
    pub source: Arc<str>,
    pub span: Span,
    /// What follows the assertion is dimmed, since it is no part of the triple.
    pub assertion: Option<Span>,
    pub calls: Vec<Span>,
}

impl Excerpt {
    pub fn whole(source: &Arc<str>) -> Self {
        Self { source: source.clone(), span: Span::new(0, source.len() as u32), assertion: None, calls: Vec::new() }
    }
}

impl PartialEq for Excerpt {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.source, &other.source)
            && (self.span, self.assertion, &self.calls) == (other.span, other.assertion, &other.calls)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Ink {
    Plain,
    Symbol,
    Comment,
    Keyword,
    Type,
    Call,
    Text,
    Number,
}

impl Ink {
    fn of(token: &lexer::Token, rest: &str, language: Language) -> Self {
        let is_keyword = if language == Language::Python { python::is_keyword } else { lexer::is_keyword };
        match token.kind {
            TokenKind::Space => Ink::Plain,
            TokenKind::Symbol => Ink::Symbol,
            TokenKind::Comment => Ink::Comment,
            TokenKind::Number => Ink::Number,
            TokenKind::Text => Ink::Text,
            TokenKind::Word if is_keyword(token.text) => Ink::Keyword,
            TokenKind::Word if !token.text.contains(char::is_lowercase) => Ink::Plain,
            TokenKind::Word if token.text.starts_with(char::is_uppercase) => Ink::Type,
            TokenKind::Word if rest.starts_with('(') => Ink::Call,
            TokenKind::Word => Ink::Plain,
        }
    }

    fn color(self, tokens: &Tokens) -> Color32 {
        match self {
            Ink::Plain => tokens.text,
            Ink::Symbol => tokens.muted,
            Ink::Comment => tokens.faint,
            Ink::Keyword => tokens.keyword,
            Ink::Type => tokens.type_name,
            Ink::Call => tokens.call,
            Ink::Text => tokens.string,
            Ink::Number => tokens.number,
        }
    }
}

#[derive(Debug, Default)]
struct Row {
    /// `None` where a long line goes on.
    number: Option<usize>,
    indent: usize,
    pieces: Vec<(Span, Ink)>,
}

fn width_of(text: &str) -> usize {
    text.chars().map(|c| if c == '\t' { TAB } else { 1 }).sum()
}

/// Takes from a full row what belongs with `next`: all that follows its last space or opening
/// bracket, or starts at its last dot, if that fits in `room`. Gives the pieces and their width.
fn carry(row: &mut Row, source: &str, next: &str, room: usize) -> (Vec<(Span, Ink)>, usize) {
    let text = |at: usize| row.pieces.get(at).map_or(next, |(span, _)| span.of(source));
    let breaks =
        |at: &usize| text(at - 1).ends_with(' ') || (text(at - 1) == "(" && text(*at) != ")") || text(*at) == ".";
    let from = (1..=row.pieces.len()).rfind(breaks).unwrap_or(row.pieces.len());
    let width = (from..row.pieces.len()).map(|at| width_of(text(at))).sum::<usize>();
    if width + width_of(next) <= room { (row.pieces.split_off(from), width) } else { (Vec::new(), 0) }
}

/// Breaks `span` into rows of at most `columns` characters, less the indentation of its first line.
fn wrap(source: &str, span: Span, columns: usize, language: Language) -> Vec<Row> {
    let (before, text) = (&source[..span.start as usize], span.of(source));
    let first_line = before.rsplit('\n').next().unwrap_or_default();
    let outdent = width_of(&first_line[..first_line.len() - first_line.trim_start().len()]);
    let mut number = before.bytes().filter(|&byte| byte == b'\n').count() + 1;
    let (mut rows, mut row) = (Vec::new(), Row { number: Some(number), ..Row::default() });
    let (mut column, mut hanging) = (0, TAB);
    let tokens = if language == Language::Python { python::coloured(text) } else { lexer::tokens(text).collect() };
    for token in tokens {
        let ink = Ink::of(&token, &text[token.span.end as usize..], language);
        let mut at = span.start + token.span.start;
        for (part, line) in token.text.split('\n').enumerate() {
            let mut rest = line;
            if part > 0 {
                rest = line.trim_start_matches([' ', '\t']);
                at += 1 + (line.len() - rest.len()) as u32;
                number += 1;
                column = width_of(&line[..line.len() - rest.len()]).saturating_sub(outdent).min(columns / 2);
                hanging = (column + TAB).min(columns / 2);
                rows.push(std::mem::replace(
                    &mut row,
                    Row { number: Some(number), indent: column, pieces: Vec::new() },
                ));
            }
            for mut word in rest.split_inclusive(' ') {
                while !word.is_empty() {
                    // A word longer than any row is cut.
                    let room = columns - hanging;
                    let piece = &word[..word.char_indices().nth(room).map_or(word.len(), |(end, _)| end)];
                    if column + width_of(piece.trim_end()) > columns && !piece.trim().is_empty() {
                        let (pieces, width) = carry(&mut row, source, piece, room);
                        rows.push(std::mem::replace(&mut row, Row { number: None, indent: hanging, pieces }));
                        column = hanging + width;
                    }
                    row.pieces.push((Span::new(at, at + piece.len() as u32), ink));
                    (at, column, word) = (at + piece.len() as u32, column + width_of(piece), &word[piece.len()..]);
                }
            }
        }
    }
    rows.push(row);
    rows
}

/// Adds text in which each symbol is shaped alone, or the font would join `!=` into one sign.
pub fn append(job: &mut LayoutJob, text: &str, format: &TextFormat) {
    for part in text.split_inclusive(|c: char| c.is_ascii_punctuation()) {
        let start = ByteIndex(job.text.len());
        job.text += part;
        job.sections.push(LayoutSection::new(start..ByteIndex(job.text.len()), format.clone()));
    }
}

pub fn unligated(text: &str, font: FontId, color: Color32) -> LayoutJob {
    let mut job = LayoutJob::default();
    append(&mut job, text, &TextFormat::simple(font, color));
    job
}

/// What is known of a line: an icon beside its number, a tint, and words for whoever points at it.
pub struct Mark {
    pub icon: Icon,
    pub color: Color32,
    pub words: String,
    pub stands_out: bool,
}

/// Gives the mark of the line with a number.
pub type Marks<'a> = &'a dyn Fn(&Ui, usize) -> Option<Mark>;

impl Mark {
    /// The rows in which a long line goes on get only the tint.
    fn paint(self, ui: &Ui, rect: Rect, gutter: f32, number: Option<usize>) {
        ui.painter().rect_filled(rect, 0, self.color.gamma_multiply(if self.stands_out { 0.17 } else { 0.06 }));
        let Some(number) = number else { return };
        super::paint_icon(ui, pos2(rect.left() + gutter - 14.0, rect.center().y), self.icon, 12.0, self.color);
        let response = ui.interact(rect.with_max_x(rect.left() + gutter), ui.scope_id().with(number), Sense::hover());
        response.widget_info(|| WidgetInfo::labeled(Role::Mark, true, &self.words));
        response.on_hover_text(self.words);
    }
}

#[derive(Default)]
pub struct CodeView {
    pub language: Language,
    /// It shows text that is not all code, so it colours nothing.
    plain: bool,
    /// The keys that turn pages scroll it.
    paged: bool,
    wrapped: Option<(Excerpt, usize)>,
    rows: Vec<Row>,
    /// In the last frame. Less room must not hide the assertion.
    height: f32,
    /// The line that it was last scrolled to.
    current: Option<usize>,
}

impl CodeView {
    pub fn paged() -> Self {
        Self { paged: true, ..Self::default() }
    }

    pub fn plain() -> Self {
        Self { plain: true, ..Self::default() }
    }

    /// Fills the available space. A new excerpt is scrolled to its assertion.
    pub fn ui(&mut self, ui: &mut Ui, name: &str, excerpt: &Excerpt) {
        self.show(ui, name, excerpt, None, None);
    }

    /// The same with marks on its lines. A new `current` line is scrolled to.
    pub fn marked(&mut self, ui: &mut Ui, name: &str, excerpt: &Excerpt, current: Option<usize>, marks: Marks) {
        self.show(ui, name, excerpt, current, Some(marks));
    }

    fn show(&mut self, ui: &mut Ui, name: &str, excerpt: &Excerpt, current: Option<usize>, marks: Option<Marks>) {
        let tokens = tokens(ui);
        let font = theme::mono(FONT_SIZE);
        let letter = ui.fonts_mut(|fonts| fonts.glyph_width(&font, 'm'));
        let numbers = 5.0 * letter + 4.0;
        let gutter = numbers + if marks.is_some() { 28.0 } else { 14.0 };
        let columns = (((ui.available_width() - gutter - 14.0) / letter) as usize).max(16);
        let in_assertion = |row: &Row| {
            excerpt.assertion.is_some_and(|assertion| row.pieces.iter().any(|(span, _)| assertion.contains(*span)))
        };

        let mut area = ScrollArea::vertical().id_salt(name).auto_shrink(false).min_scrolled_height(0.0);
        let is_new = self.wrapped.as_ref().is_none_or(|(old, width)| old != excerpt || *width != columns);
        if is_new {
            self.rows = wrap(&excerpt.source, excerpt.span, columns, self.language);
            if self.plain {
                self.rows.iter_mut().flat_map(|row| &mut row.pieces).for_each(|piece| piece.1 = Ink::Plain);
            }
            (self.wrapped, self.current) = (Some((excerpt.clone(), columns)), None);
        }
        let has_shrunk = ui.available_height() < std::mem::replace(&mut self.height, ui.available_height());
        if is_new || (has_shrunk && excerpt.assertion.is_some()) {
            let row_top = |row: Option<usize>| row.unwrap_or(0) as f32 * ROW_HEIGHT;
            let (first, last) = (self.rows.iter().position(in_assertion), self.rows.iter().rposition(in_assertion));
            let spare = ui.available_height() % ROW_HEIGHT;
            let offset = (row_top(last) + 3.0 * ROW_HEIGHT + spare - ui.available_height()).min(row_top(first));
            area = area.vertical_scroll_offset(offset.max(0.0));
        }
        if std::mem::replace(&mut self.current, current) != current
            && let Some(row) = current.and_then(|line| self.rows.iter().position(|row| row.number == Some(line)))
        {
            area = area.vertical_scroll_offset((row as f32 * ROW_HEIGHT - ui.available_height() / 3.0).max(0.0));
        }
        ui.spacing_mut().item_spacing = egui::Vec2::ZERO;
        area.show_rows(ui, ROW_HEIGHT, self.rows.len(), |ui, visible| {
            if self.paged {
                super::page::scroll_by_keys(ui);
            }
            let corner = ui.cursor().min;
            let mut line = self.rows.iter().take(visible.start).rev().find_map(|row| row.number);
            for (at, row) in self.rows[visible].iter().enumerate() {
                line = row.number.or(line);
                let y = corner.y + at as f32 * ROW_HEIGHT;
                let rect = Rect::from_x_y_ranges(ui.max_rect().x_range(), y..=y + ROW_HEIGHT);
                let marked = in_assertion(row) || line == current;
                match marks.zip(line).and_then(|(marks, line)| marks(ui, line)) {
                    Some(mark) => mark.paint(ui, rect, gutter, row.number),
                    None if marked => _ = ui.painter().rect_filled(rect, 0, tokens.assertion_mark),
                    None => {}
                }
                if marked {
                    ui.painter().rect_filled(rect.with_max_x(rect.left() + 2.0), 0, tokens.accent);
                }
                if let Some(number) = row.number {
                    let color = if marked { tokens.accent } else { tokens.faint.gamma_multiply(0.75) };
                    let place = pos2(rect.left() + numbers, rect.center().y);
                    ui.painter().text(place, Align2::RIGHT_CENTER, number, theme::mono(11.0), color);
                }
                let galley = ui.painter().layout_job(job(row, excerpt, &font, tokens));
                let place = Align2::LEFT_CENTER.anchor_size(pos2(rect.left() + gutter, rect.center().y), galley.size());
                ui.place(place, Label::new(galley).selectable(true));
            }
        });
    }
}

fn job(row: &Row, excerpt: &Excerpt, font: &FontId, tokens: &Tokens) -> LayoutJob {
    let mut job = LayoutJob::default();
    job.append(&" ".repeat(row.indent), 0.0, TextFormat::simple(font.clone(), tokens.text));
    for &(span, ink) in &row.pieces {
        let mut format = TextFormat::simple(font.clone(), ink.color(tokens));
        if excerpt.assertion.is_some_and(|assertion| span.start > assertion.end) {
            format.color = format.color.gamma_multiply(0.5);
        } else if excerpt.calls.iter().any(|call| call.contains(span)) {
            (format.background, format.color) = (tokens.focal_mark, tokens.text);
        }
        append(&mut job, span.of(&excerpt.source).trim_end_matches('\r'), &format);
    }
    job
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    fn texts(source: &str, span: Span, columns: usize) -> Vec<String> {
        let text =
            |row: &Row| " ".repeat(row.indent) + &row.pieces.iter().map(|it| it.0.of(source)).collect::<String>();
        wrap(source, span, columns, Language::Java).iter().map(text).collect()
    }

    #[test]
    fn a_method_loses_its_indentation_and_long_lines_hang() {
        let source = "class A {\n\tvoid f() {\n\t\tcall(first, second);\n\t}\n}";
        let span = Span::new(11, source.len() as u32 - 2);
        assert_eq!(texts(source, span, 18), ["void f() {", "    call(first, ", "        second);", "}"]);
        let numbers: Vec<_> = wrap(source, span, 18, Language::Java).iter().map(|row| row.number).collect();
        assert_eq!(numbers, [Some(2), Some(3), None, Some(4)]);
    }

    proptest! {
        #![proptest_config(crate::engine::testing::seeded())]

        #[test]
        fn wrapping_keeps_every_character_within_the_width(source in "[a-cé \n\"/*(.]{0,200}", columns in 16..40_usize) {
            let rows = texts(&source, Span::new(0, source.len() as u32), columns);
            prop_assert!(rows.iter().all(|row| row.trim_end().chars().count() <= columns));
            let solid = |text: &str| text.split_whitespace().collect::<String>();
            prop_assert_eq!(solid(&rows.concat()), solid(&source));
        }
    }
}
