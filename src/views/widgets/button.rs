use super::paint_icon;
use crate::app::theme::{self, CONTROL_HEIGHT, RADIUS, tokens};
use egui::{Color32, Response, Role, Sense, StrokeKind, Ui, WidgetInfo, pos2, vec2};
use lucide_icons::Icon;

/// A button with any of: an icon, a name, the key that presses it, and the arrow of a menu.
#[derive(Default)]
pub struct Button<'a> {
    name: &'a str,
    icon: Option<Icon>,
    key: &'a str,
    look: Look,
    selected: Option<bool>,
    tint: Option<Color32>,
    icon_only: bool,
    menu: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Look {
    #[default]
    Framed,
    Quiet,
    Primary,
}

impl<'a> Button<'a> {
    pub fn new(name: &'a str) -> Self {
        Self { name, ..Self::default() }
    }

    /// The name is shown on hover.
    pub fn icon_only(icon: Icon, name: &'a str) -> Self {
        Self { icon_only: true, ..Self::new(name).icon(icon).quiet() }
    }

    pub fn icon(self, icon: Icon) -> Self {
        Self { icon: Some(icon), ..self }
    }

    pub fn key(self, key: &'a str) -> Self {
        Self { key, ..self }
    }

    pub fn quiet(self) -> Self {
        Self { look: Look::Quiet, ..self }
    }

    pub fn primary(self) -> Self {
        Self { look: Look::Primary, ..self }
    }

    pub fn selected(self, selected: bool) -> Self {
        Self { selected: Some(selected), ..self }
    }

    /// The colour of the icon, and of the whole button when it is selected.
    pub fn tint(self, tint: Color32) -> Self {
        Self { tint: Some(tint), ..self }
    }

    pub fn menu(self) -> Self {
        Self { menu: true, ..self }
    }
}

impl egui::Widget for Button<'_> {
    fn ui(self, ui: &mut Ui) -> Response {
        const PADDING: f32 = 10.0;
        const ICON: f32 = 15.0;
        const GAP: f32 = 6.0;
        let tokens = tokens(ui);
        let layout = |text: &str, font| {
            let mut job = super::line(text, font, Color32::PLACEHOLDER);
            job.wrap = egui::text::TextWrapping::truncate_at_width(260.0);
            (!self.icon_only && !text.is_empty()).then(|| ui.painter().layout_job(job))
        };
        let (name, key) = (layout(self.name, theme::regular(13.0)), layout(self.key, theme::regular(11.5)));
        let texts = [&name, &key].map(|galley| galley.as_ref().map(|galley| galley.size().x));
        let parts = [self.icon.map(|_| ICON), texts[0], texts[1], self.menu.then_some(10.0)];
        let width = parts.iter().flatten().map(|width| width + GAP).sum::<f32>() - GAP;
        let size = vec2(if self.icon_only { CONTROL_HEIGHT } else { width + 2.0 * PADDING }, CONTROL_HEIGHT);
        let (rect, response) = ui.allocate_exact_size(size, Sense::click());
        response.widget_info(|| WidgetInfo {
            selected: self.selected,
            ..WidgetInfo::labeled(Role::Button, ui.is_enabled(), self.name)
        });

        let (tint, hovered, none) = (self.tint.unwrap_or(tokens.accent), response.hovered(), Color32::TRANSPARENT);
        let (fill, border, ink) = match self.look {
            // Faded, its white name could not be read on a light ground.
            Look::Primary if !ui.is_enabled() => (tokens.control, tokens.border, tokens.text),
            Look::Primary if hovered => (tokens.accent_fill.lerp_to_gamma(tokens.accent, 0.3), none, tokens.on_accent),
            Look::Primary => (tokens.accent_fill, none, tokens.on_accent),
            Look::Quiet if self.selected == Some(true) && self.tint.is_none() => (tokens.selected, none, tokens.accent),
            _ if self.selected == Some(true) => (tint.gamma_multiply(0.16), tint.gamma_multiply(0.7), tint),
            Look::Quiet if hovered => (tokens.hover, none, tokens.text),
            Look::Quiet => (none, none, tokens.muted),
            Look::Framed => (if hovered { tokens.hover } else { tokens.control }, tokens.border, tokens.text),
        };
        ui.painter().rect(rect, RADIUS, fill, (1.0, border), StrokeKind::Inside);
        if response.gained_focus() {
            response.scroll_to_me(None);
        }
        if response.has_focus() {
            ui.painter().rect_stroke(rect, RADIUS, (1.5, tokens.accent), StrokeKind::Outside);
        }
        let (mut x, y) = (rect.center().x - width / 2.0, rect.center().y);
        if let Some(icon) = self.icon {
            paint_icon(ui, pos2(x + ICON / 2.0, y), icon, ICON, self.tint.unwrap_or(ink));
            x += ICON + GAP;
        }
        for (galley, color) in [(name, ink), (key, ink.gamma_multiply(0.7))] {
            if let Some(galley) = galley {
                let size = galley.size();
                ui.painter().galley(pos2(x, y - size.y / 2.0), galley, color);
                x += size.x + GAP;
            }
        }
        if self.menu {
            paint_icon(ui, pos2(x + 6.0, y), Icon::ChevronDown, 13.0, ink.gamma_multiply(0.7));
        }
        if self.icon_only { response.on_hover_text(format!("{}  {}", self.name, self.key).trim()) } else { response }
    }
}
