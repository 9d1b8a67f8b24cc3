use super::button::Button;
use super::{caption, search_field};
use egui::{Popup, PopupCloseBehavior, Response, Ui};

/// A longer menu gets a field to narrow it, and shows no more than the limit.
const SHORT_MENU: usize = 32;
const MENU_LIMIT: usize = 200;

/// Chooses one of `options`, or what `unset` names.
pub fn menu<T: Clone + PartialEq>(
    ui: &mut Ui,
    (name, unset): (&str, &str),
    value: &mut Option<T>,
    options: &[T],
    show: impl Fn(&T) -> String,
) {
    let label = value.as_ref().map_or(name.into(), |value| format!("{name}: {}", show(value)));
    let button = ui.add(Button::new(&label).quiet().menu().selected(value.is_some()));
    let named = std::iter::once((None, unset.into())).chain(options.iter().map(|it| (Some(it), show(it))));
    if let Some(chosen) = popup(&button, value.as_ref(), options.len(), named) {
        *value = chosen.cloned();
    }
}

/// Shows `current` by its name among `options`, and gives another if that is chosen.
pub fn picker<T: Copy + PartialEq>(ui: &mut Ui, name: &str, current: T, options: &[(T, impl AsRef<str>)]) -> Option<T> {
    let shown = options.iter().find(|option| option.0 == current).map_or("", |option| option.1.as_ref());
    let button = ui.add(Button::new(shown).menu()).accessible_name(format!("{name}: {shown}"));
    popup(&button, current, options.len(), options.iter().map(|(option, name)| (*option, name.as_ref().into())))
}

fn popup<T: PartialEq>(
    button: &Response,
    current: T,
    count: usize,
    named: impl Iterator<Item = (T, String)>,
) -> Option<T> {
    let mut chosen = None;
    Popup::menu(button).gap(4.0).close_behavior(PopupCloseBehavior::CloseOnClickOutside).show(|ui| {
        ui.set_min_width(170.0);
        ui.spacing_mut().item_spacing.y = 1.0;
        ui.spacing_mut().button_padding.x = 10.0;
        let mut narrowing: String = ui.data(|data| data.get_temp(button.id)).unwrap_or_default();
        if count > SHORT_MENU {
            search_field(ui, &mut narrowing, "Narrow the list", 240.0);
            ui.add_space(4.0);
            ui.data_mut(|data| data.insert_temp(button.id, narrowing.clone()));
        }
        let narrowing = narrowing.to_lowercase();
        let mut found = named.filter(|(_, name)| count <= SHORT_MENU || name.to_lowercase().contains(&narrowing));
        egui::ScrollArea::vertical().max_height(360.0).show(ui, |ui| {
            for (option, name) in found.by_ref().take(MENU_LIMIT) {
                if ui.selectable_label(current == option, name).clicked() {
                    chosen = Some(option);
                    button.surrender_focus();
                    ui.close();
                }
            }
            if found.next().is_some() {
                ui.label(caption(ui, "Type to find the others."));
            }
        });
    });
    chosen
}
