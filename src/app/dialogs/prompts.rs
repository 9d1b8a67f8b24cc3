//! Editing a study's prompt templates, in place of a form's fields.

use crate::app::theme;
use crate::engine::model::templates::{Task, Templates};
use crate::views::widgets::button::Button;
use crate::views::widgets::{bar, caption, code, heading_of, segments};
use egui::{ScrollArea, TextBuffer, TextEdit, Ui};
use lucide_icons::Icon;

/// On a click, gives the template to begin with.
pub fn button<T: Task>(ui: &mut Ui, prompts: &Templates<T>, usual: &Templates<T>) -> Option<T> {
    let name = if prompts == usual { "Edit the prompts" } else { "Edit your prompts" };
    ui.add(Button::new(name).icon(Icon::Pencil)).clicked().then_some(T::VARIANTS[0])
}

/// Gives the template to edit next, until the user is done.
pub fn edit<T: Task>(ui: &mut Ui, mut task: T, prompts: &mut Templates<T>, usual: &Templates<T>) -> Option<T> {
    let tasks: Vec<_> = T::VARIANTS.iter().map(|&it| (it, heading_of(&it.to_string()))).collect();
    segments(ui, &mut task, &tasks);
    let (template, mut done) = (prompts.0.entry(task).or_default(), false);
    ScrollArea::vertical().id_salt(task.to_string()).max_height(ui.available_height() - 60.0).show(ui, |ui| {
        let mut layout = |ui: &Ui, text: &dyn TextBuffer, width: f32| {
            let mut job = code::unligated(text.as_str(), theme::mono(12.0), theme::tokens(ui).text);
            (job.wrap.max_width, job.keep_trailing_whitespace) = (width, true);
            ui.painter().layout_job(job)
        };
        let field =
            TextEdit::multiline(template).font(theme::mono(12.0)).layouter(&mut layout).margin(8).desired_rows(18);
        ui.add(field.desired_width(f32::INFINITY)).accessible_name(format!("The {task} prompt"));
    });
    let note = |ui: &mut Ui| _ = ui.label(caption(ui, "Edited prompts are saved in a folder beside the workspace."));
    bar(ui, note, |ui| {
        done = ui.add(Button::new("Done").primary()).clicked();
        if ui.add(Button::new("Restore this one")).clicked() {
            *template = usual.template(task).into();
        }
    });
    (!done).then_some(task)
}
