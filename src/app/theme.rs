//! The design tokens, and the egui style that follows from them.

use egui::epaint::text::VariationCoords;
use egui::{Color32, CornerRadius, FontData, FontFamily, FontId, FontTweak, Margin, Shadow, Stroke, TextStyle, Theme};
use std::sync::Arc;

/// Colours, named for their purpose. Those of the verdicts differ in every common kind of colour
/// blindness, and each verdict also has an icon of its own.
pub struct Tokens {
    pub background: Color32,
    pub panel: Color32,
    pub control: Color32,
    pub hover: Color32,
    pub border: Color32,
    pub text: Color32,
    pub muted: Color32,
    pub faint: Color32,
    pub accent: Color32,
    pub accent_fill: Color32,
    pub on_accent: Color32,
    pub selected: Color32,
    pub correct: Color32,
    pub incorrect: Color32,
    pub unsure: Color32,
    pub keyword: Color32,
    pub type_name: Color32,
    pub call: Color32,
    pub string: Color32,
    pub number: Color32,
    pub assertion_mark: Color32,
    pub focal_mark: Color32,
    /// A heatmap's scale, from nothing to the most.
    pub heat: [[u8; 3]; 5],
}

const fn rgb(hex: u32) -> Color32 {
    Color32::from_rgb((hex >> 16) as u8, (hex >> 8) as u8, hex as u8)
}

const DARK: Tokens = Tokens {
    background: rgb(0x0F1114),
    panel: rgb(0x16191E),
    control: rgb(0x20242B),
    hover: rgb(0x292E37),
    border: rgb(0x2A2F38),
    text: rgb(0xE4E7EC),
    muted: rgb(0xA0A8B5),
    faint: rgb(0x868F9C),
    accent: rgb(0x8CA6FF),
    accent_fill: rgb(0x4565DE),
    on_accent: rgb(0xFFFFFF),
    selected: rgb(0x212A44),
    correct: rgb(0x45C7AE),
    incorrect: rgb(0xF5855C),
    unsure: rgb(0xE9CB63),
    keyword: rgb(0xC7A0F5),
    type_name: rgb(0x72CBD9),
    call: rgb(0x9DB8FF),
    string: rgb(0xA5D18C),
    number: rgb(0xF0B27D),
    assertion_mark: rgb(0x1D2744),
    focal_mark: rgb(0x57431A),
    heat: [[22, 25, 30], [32, 52, 112], [58, 110, 208], [112, 196, 236], [240, 252, 255]],
};

const LIGHT: Tokens = Tokens {
    background: rgb(0xF4F5F7),
    panel: rgb(0xFFFFFF),
    control: rgb(0xF1F2F5),
    hover: rgb(0xE6E8ED),
    border: rgb(0xDCDFE5),
    text: rgb(0x1A1E26),
    muted: rgb(0x515968),
    faint: rgb(0x646D7C),
    accent: rgb(0x3554CF),
    accent_fill: rgb(0x3F5FD9),
    on_accent: rgb(0xFFFFFF),
    selected: rgb(0xE5EBFD),
    correct: rgb(0x007A66),
    incorrect: rgb(0xBC4510),
    unsure: rgb(0x876700),
    keyword: rgb(0x8039C2),
    type_name: rgb(0x0A7285),
    call: rgb(0x2D4FC4),
    string: rgb(0x387520),
    number: rgb(0xA85410),
    assertion_mark: rgb(0xE6ECFE),
    focal_mark: rgb(0xFFE39B),
    heat: crate::engine::report::heatmap::PAPER_COLOURS,
};

pub const RADIUS: u8 = 6;
pub const CONTROL_HEIGHT: f32 = 28.0;

pub fn tokens(ui: &egui::Ui) -> &'static Tokens {
    if ui.visuals().dark_mode { &DARK } else { &LIGHT }
}

pub fn regular(size: f32) -> FontId {
    FontId::proportional(size)
}

pub fn strong(size: f32) -> FontId {
    FontId::new(size, FontFamily::Name("strong".into()))
}

pub fn mono(size: f32) -> FontId {
    FontId::monospace(size)
}

pub fn icons(size: f32) -> FontId {
    FontId::new(size, FontFamily::Name("icons".into()))
}

pub fn install(ctx: &egui::Context) {
    ctx.set_fonts(fonts());
    ctx.style_mut_of(Theme::Dark, |style| apply(&DARK, style));
    ctx.style_mut_of(Theme::Light, |style| apply(&LIGHT, style));
}

fn fonts() -> egui::FontDefinitions {
    let inter = || FontData::from_static(damascene_fonts_inter::INTER_VARIABLE);
    let semibold = FontTweak { coords: VariationCoords::new([(b"wght", 600.0)]), ..FontTweak::default() };
    // Hinting would squash round icons.
    let unhinted = FontTweak { hinting: Some(false), y_offset_factor: 0.04, ..FontTweak::default() };
    let faces = [
        ("regular", regular(0.0), inter()),
        ("strong", strong(0.0), inter().tweak(semibold)),
        ("mono", mono(0.0), FontData::from_static(damascene_fonts_jetbrains_mono::JETBRAINS_MONO_VARIABLE)),
        ("icons", icons(0.0), FontData::from_static(lucide_icons::LUCIDE_FONT_BYTES).tweak(unhinted)),
    ];
    let mut fonts = egui::FontDefinitions::empty();
    for (name, font, data) in faces {
        fonts.font_data.insert(name.into(), Arc::new(data));
        fonts.families.insert(font.family, vec![name.into(), "regular".into()]);
    }
    fonts
}

fn apply(tokens: &Tokens, style: &mut egui::Style) {
    style.text_styles = [
        (TextStyle::Small, regular(11.5)),
        (TextStyle::Body, regular(13.0)),
        (TextStyle::Button, regular(13.0)),
        (TextStyle::Heading, strong(17.0)),
        (TextStyle::Monospace, mono(12.0)),
    ]
    .into();
    style.interaction.selectable_labels = false;
    style.interaction.tooltip_delay = 0.35;

    let spacing = &mut style.spacing;
    spacing.item_spacing = egui::vec2(8.0, 8.0);
    spacing.button_padding = egui::vec2(10.0, 4.0);
    spacing.interact_size = egui::vec2(CONTROL_HEIGHT, CONTROL_HEIGHT);
    spacing.menu_margin = Margin::same(6);
    spacing.tooltip_width = 420.0;
    spacing.icon_width = 16.0;
    spacing.icon_spacing = 6.0;
    spacing.scroll.fade.strength = 0.0;
    spacing.scroll.bar_width = 8.0;
    // A jump past the end of what was shown before would bounce, and coast away from its target.
    spacing.scroll.kinetic.rubber_band = false;
    spacing.scroll.floating_width = 4.0;
    spacing.scroll.dormant_handle_opacity = 0.25;

    let visuals = &mut style.visuals;
    let line = Stroke::new(1.0, tokens.border);
    let shadow = Color32::from_black_alpha(if visuals.dark_mode { 110 } else { 36 });
    visuals.panel_fill = tokens.background;
    visuals.window_fill = tokens.panel;
    visuals.window_stroke = line;
    visuals.extreme_bg_color = tokens.background;
    visuals.text_edit_bg_color = Some(tokens.background);
    visuals.weak_text_color = Some(tokens.faint);
    visuals.hyperlink_color = tokens.accent;
    visuals.selection.bg_fill = tokens.accent_fill.gamma_multiply(0.3);
    visuals.selection.stroke = Stroke::new(1.0, tokens.accent);
    visuals.menu_corner_radius = CornerRadius::same(RADIUS + 2);
    visuals.popup_shadow = Shadow { offset: [0, 6], blur: 24, spread: 0, color: shadow };
    visuals.text_cursor.stroke = Stroke::new(1.5, tokens.accent);
    // A blinking cursor would keep an idle window drawing.
    visuals.text_cursor.blink = false;

    // An empty check box is nothing but its outline.
    let outline = Stroke::new(1.0, tokens.border.lerp_to_gamma(tokens.faint, 0.25));
    let widgets = &mut visuals.widgets;
    for (state, fill, stroke) in [
        (&mut widgets.noninteractive, tokens.panel, line),
        (&mut widgets.inactive, tokens.control, outline),
        (&mut widgets.hovered, tokens.hover, outline),
        (&mut widgets.active, tokens.hover, Stroke::new(1.0, tokens.accent)),
        (&mut widgets.open, tokens.hover, line),
    ] {
        (state.bg_fill, state.weak_bg_fill, state.bg_stroke) = (fill, fill, stroke);
        state.fg_stroke = Stroke::new(1.3, tokens.text);
        state.corner_radius = CornerRadius::same(RADIUS);
        state.expansion = 0.0;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// As WCAG defines it.
    fn contrast(a: Color32, b: Color32) -> f32 {
        let [a, b] = [a, b].map(egui::Rgba::from).map(|it| 0.2126 * it.r() + 0.7152 * it.g() + 0.0722 * it.b() + 0.05);
        a.max(b) / a.min(b)
    }

    #[test]
    fn text_stands_out_from_its_ground_in_both_themes() {
        for it in [DARK, LIGHT] {
            for ink in [it.text, it.muted, it.faint, it.accent, it.correct, it.incorrect, it.unsure] {
                for ground in [it.background, it.panel, it.control] {
                    assert!(contrast(ink, ground) >= 4.5, "{ink:?} on {ground:?}");
                }
            }
        }
    }
}
