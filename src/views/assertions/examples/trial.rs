//! How an answer's candidates ran, and which mutants each kills.

use crate::app::theme::{self, tokens};
use crate::engine::assertion::evaluation::execution::Tried;
use crate::engine::assertion::verify::stored::Site;
use crate::engine::report::count;
use crate::views::widgets::{self, code, heading_of, icon, line, muted, output, paint_icon, paint_line};
use egui::{Align, Color32, Label, Rect, Role, Sense, Ui, WidgetInfo, vec2};
use lucide_icons::Icon;

/// Where the assertions above these lines begin.
const INDENT: f32 = 166.0;
/// The matrix has room for so many candidates.
const COLUMNS: usize = 5;
const DETAIL_ROWS: usize = 4;

/// The line under the developer's assertion.
pub fn developer(ui: &mut Ui, site: &Site) {
    let whole = if site.isolated { "" } else { " · the test is run whole" };
    let words = format!("Passed{}{whole}", strength(site, &site.killed_by_developer));
    standing(ui, (Icon::Check, tokens(ui).correct), &words, "");
}

/// The lines under a candidate.
pub fn candidate(ui: &mut Ui, site: &Site, tried: &Tried) {
    let (trial, killed) = (&tried.trial, strength(site, &tried.trial.killed));
    let (look, words) = match (tried.passes(), tried.vacuous) {
        (true, true) => ((Icon::CircleDashed, tokens(ui).unsure), format!("Passed, but is vacuous{killed}")),
        (true, false) if tried.repeats => {
            (output::look(ui, trial.outcome), format!("Passed, and repeats an earlier assertion{killed}"))
        }
        (true, false) => (output::look(ui, trial.outcome), format!("Passed{killed}")),
        (false, _) => (output::look(ui, trial.outcome), heading_of(trial.outcome.into())),
    };
    standing(ui, look, &words, &trial.detail);
}

pub fn obstacle(ui: &mut Ui, why: &str) {
    widgets::warning(ui, &format!("This example cannot be run: {}", &why[..why.floor_char_boundary(400)]));
}

fn strength(site: &Site, killed: &[usize]) -> String {
    match site.mutants.len() {
        0 => String::new(),
        all => format!(" · kills {} of {}", killed.len(), count(all, "mutant")),
    }
}

fn standing(ui: &mut Ui, (symbol, color): (Icon, Color32), words: &str, detail: &str) {
    ui.horizontal_top(|ui| {
        ui.add_space(INDENT);
        ui.label(icon(symbol, 13.0, color));
        ui.vertical(|ui| {
            ui.spacing_mut().item_spacing.y = 2.0;
            ui.label(muted(ui, words).size(12.0));
            if !detail.is_empty() {
                let shown = &detail[..detail.floor_char_boundary(2000)];
                let mut job = code::unligated(shown, theme::mono(11.0), tokens(ui).faint);
                job.wrap.max_rows = DETAIL_ROWS;
                ui.add(Label::new(job).wrap().selectable(true));
            }
        });
    });
    ui.add_space(2.0);
}

/// A row for each mutant, and a column for no assertion, for the developer's and for each candidate that passes.
pub fn mutants(ui: &mut Ui, site: &Site, tried: &[Tried]) {
    let passing = (1..).zip(tried).filter(|(_, it)| it.passes()).take(COLUMNS);
    let mut columns =
        vec![("No assertion".to_owned(), &site.killed_without), ("Developer".to_owned(), &site.killed_by_developer)];
    columns.extend(passing.map(|(rank, it)| (format!("No. {rank}"), &it.trial.killed)));
    let (tokens, font) = (tokens(ui), theme::regular(12.0));
    let row = |ui: &mut Ui| {
        let (mut rest, response) = ui.allocate_exact_size(vec2(ui.available_width(), 18.0), Sense::hover());
        let cell = |(name, _): &(String, _)| {
            let cell;
            (rest, cell) = rest.split_left_right_at_x(rest.right() - 6.0 * name.len() as f32 - 14.0);
            cell
        };
        let cells: Vec<Rect> = columns.iter().rev().map(cell).collect();
        (rest, cells.into_iter().rev().zip(&columns), response)
    };
    let (rest, cells, _) = row(ui);
    paint_line(ui, rest, Align::Min, line("A tick marks a mutant that is killed.", font.clone(), tokens.faint));
    for (cell, (name, _)) in cells {
        paint_line(ui, cell, Align::Center, line(name, font.clone(), tokens.faint));
    }
    for (number, mutant) in &site.mutants {
        let ((rest, cells, response), mut killers) = (row(ui), Vec::new());
        ui.painter().hline(response.rect.x_range(), rest.top() - 2.0, (1.0, tokens.border.gamma_multiply(0.45)));
        for (cell, (name, killed)) in cells {
            let is_killed = killed.contains(number);
            let (symbol, color) = if is_killed { (Icon::Check, tokens.correct) } else { (Icon::Minus, tokens.faint) };
            paint_icon(ui, cell.center(), symbol, 13.0, color);
            killers.extend(is_killed.then_some(&**name));
        }
        let name = format!("Line {}: {}", mutant.line, mutant.description);
        let killers = if killers.is_empty() { "none".into() } else { killers.join(", ") };
        response.widget_info(|| WidgetInfo::labeled(Role::ListItem, true, format!("{name}; killed by {killers}")));
        if paint_line(ui, rest, Align::Min, line(&name, font.clone(), tokens.muted)) {
            response.on_hover_text(name);
        }
    }
}
