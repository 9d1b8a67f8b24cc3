//! The models on this machine, those that can be downloaded, and an endpoint.

use super::widgets::button::Button;
use super::widgets::page::page;
use super::widgets::path_field::{PathField, Pick};
use super::widgets::{
    self, bar, caption, card, heading_of, line, muted, number, paint_line, segments, text_field, title,
};
use crate::app::action::Action;
use crate::app::jobs::Job;
use crate::app::theme::{self, tokens};
use crate::app::work::{Machine, Work};
use crate::engine::model::catalogue::{self, Role};
use crate::engine::model::{DeviceChoice, ENDPOINT_PREFIX, Endpoint, ModelChoice, Precision};
use crate::engine::report::size;
use egui::{Align, DragValue, Layout, TextFormat, Ui, vec2};
use lucide_icons::Icon;

pub struct Models {
    /// What the endpoint said that it serves.
    pub served: Option<Vec<String>>,
    endpoint: Endpoint,
    remote_name: String,
    hub_id: String,
    folder: PathField,
}

/// A model of the catalogue, of the cache, or of both.
struct Listed<'a> {
    id: &'a str,
    entry: Option<&'a catalogue::Entry>,
}

fn used(chosen: &ModelChoice, model: String) -> Action {
    Action::UseModel(ModelChoice { model, ..chosen.clone() }.into())
}

impl Models {
    pub fn new(chosen: &ModelChoice) -> Self {
        let remote_name = chosen.model.strip_prefix(ENDPOINT_PREFIX).unwrap_or_default().into();
        Self {
            served: None,
            endpoint: chosen.endpoint.clone(),
            remote_name,
            hub_id: String::new(),
            folder: PathField::default(),
        }
    }

    pub fn ui(
        &mut self,
        ui: &mut Ui,
        chosen: &ModelChoice,
        machine: &Machine,
        jobs: &[Job],
        actions: &mut Vec<Action>,
    ) {
        page(ui, |ui| {
            card(ui, |ui| in_use(ui, chosen, actions));
            card(ui, |ui| list(ui, chosen, machine, jobs, actions));
            ui.columns_const(|[left, right]| {
                card(left, |ui| self.endpoint(ui, chosen, actions));
                card(right, |ui| self.others(ui, chosen, actions));
            });
        });
    }

    fn others(&mut self, ui: &mut Ui, chosen: &ModelChoice, actions: &mut Vec<Action>) {
        ui.spacing_mut().item_spacing = vec2(8.0, 8.0);
        ui.label(title("Another model from the hub"));
        ui.label(caption(ui, "Of the T5, Llama or Qwen2 family. You see its size before anything is downloaded."));
        ui.horizontal(|ui| {
            let field = text_field(&mut self.hub_id, "owner/name").desired_width(ui.available_width() - 108.0);
            ui.add(field).accessible_name("Hub id");
            if ui.add_enabled(!self.hub_id.trim().is_empty(), Button::new("Look up").icon(Icon::Search)).clicked() {
                actions.push(Action::Start(Work::Size(self.hub_id.trim().into(), None)));
            }
        });
        ui.add_space(10.0);
        ui.label(title("A model of your own"));
        self.folder.ui(ui, "Model folder", "A folder, or a .gguf file", Pick::Folder);
        let path = self.folder.path();
        if ui.add_enabled(path.is_some(), Button::new("Use this model")).clicked() {
            actions.extend(path.map(|path| used(chosen, path.to_string_lossy().into())));
        }
    }

    fn endpoint(&mut self, ui: &mut Ui, chosen: &ModelChoice, actions: &mut Vec<Action>) {
        ui.spacing_mut().item_spacing = vec2(8.0, 8.0);
        ui.label(title("An endpoint"));
        ui.label(caption(
            ui,
            "Any OpenAI-compatible server. Your triples are sent to it when you ask for a suggestion.",
        ));
        let endpoint = &mut self.endpoint;
        for (name, text, hint) in [
            ("Address", &mut endpoint.url, "http://localhost:8080/v1"),
            ("Key from", &mut endpoint.key_variable, "The name of an environment variable"),
            ("Model", &mut self.remote_name, "As the server names it"),
        ] {
            widgets::form_row(ui, name, |ui| ui.add(text_field(text, hint)).accessible_name(name));
        }
        widgets::form_row(ui, "Limits", |ui| {
            ui.horizontal_wrapped(|ui| {
                number(ui, DragValue::new(&mut endpoint.concurrency).range(1..=256), "requests at once");
                number(ui, DragValue::new(&mut endpoint.timeout_seconds).range(1..=3600), "seconds to answer");
            })
        });
        widgets::form_row(ui, "Prices", |ui| {
            let mut cap = endpoint.spending_cap.unwrap_or(0.0);
            let money = |value| DragValue::new(value).range(0.0..=1e6).speed(0.01).min_decimals(2);
            ui.horizontal_wrapped(|ui| {
                number(ui, money(&mut endpoint.input_price), "in, and");
                number(ui, money(&mut endpoint.output_price), "out, for a million tokens");
            });
            ui.horizontal_wrapped(|ui| number(ui, money(&mut cap), "at most for a run; 0 sets no cap"));
            endpoint.spending_cap = Some(cap).filter(|&cap| cap > 0.0);
        });
        ui.horizontal(|ui| {
            let (has_address, name) = (!endpoint.url.trim().is_empty(), self.remote_name.trim());
            if ui.add_enabled(has_address, Button::new("List its models").icon(Icon::Plug)).clicked() {
                actions.push(Action::Start(Work::Connect(endpoint.clone())));
            }
            if ui.add_enabled(has_address && !name.is_empty(), Button::new("Use this endpoint")).clicked() {
                actions.push(used(
                    &ModelChoice { endpoint: endpoint.clone(), ..chosen.clone() },
                    format!("{ENDPOINT_PREFIX}{name}"),
                ));
            }
        });
        if let Some(served) = &self.served {
            ui.horizontal_wrapped(|ui| {
                ui.label(caption(ui, format!("It serves {}", crate::engine::report::count(served.len(), "model"))));
                for name in served.iter().take(60) {
                    if ui.add(Button::new(name).quiet().selected(*name == self.remote_name)).clicked() {
                        name.clone_into(&mut self.remote_name);
                    }
                }
            });
        }
    }
}

fn in_use(ui: &mut Ui, chosen: &ModelChoice, actions: &mut Vec<Action>) {
    let mut changed = chosen.clone();
    let name = |ui: &mut Ui| {
        ui.label(widgets::icon(Icon::Sparkles, 15.0, tokens(ui).accent));
        ui.label(muted(ui, "Suggestions come from"));
        ui.label(title(if chosen.model.is_empty() { "no model yet" } else { &chosen.model }));
    };
    bar(ui, name, |ui| {
        let precisions =
            [(Precision::Auto, "Auto"), (Precision::F32, "f32"), (Precision::Bf16, "bf16"), (Precision::Int8, "int8")];
        segments(ui, &mut changed.precision, &precisions);
        ui.label(caption(ui, "Precision"));
        if cfg!(any(feature = "cuda", feature = "metal")) {
            segments(ui, &mut changed.device, &[(DeviceChoice::Auto, "GPU if any"), (DeviceChoice::Cpu, "CPU")]);
            ui.label(caption(ui, "Device"));
        }
    });
    actions.extend((changed != *chosen).then(|| Action::UseModel(changed.into())));
}

fn list(ui: &mut Ui, chosen: &ModelChoice, machine: &Machine, jobs: &[Job], actions: &mut Vec<Action>) {
    ui.spacing_mut().item_spacing = vec2(6.0, 0.0);
    bar(
        ui,
        |ui| _ = ui.label(title("Models")),
        |ui| {
            let total = size(machine.models.iter().map(|it| it.bytes).sum());
            ui.label(caption(ui, format!("{total} on disk"))).on_hover_text(machine.folder.to_string_lossy());
        },
    );
    let known = catalogue::entries();
    let others = machine.models.iter().filter(|it| known.iter().all(|entry| entry.id != it.id));
    let listed = known.iter().map(|entry| Listed { id: &entry.id, entry: Some(entry) });
    let mut listed: Vec<_> = listed.chain(others.map(|it| Listed { id: &it.id, entry: None })).collect();
    // Those that need no fine-tuning come first.
    listed
        .sort_by_key(|it| it.entry.map_or((true, usize::MAX), |entry| (entry.role != Role::Code, entry.role as usize)));
    for group in listed.chunk_by(|a, b| a.entry.map(|it| it.role) == b.entry.map(|it| it.role)) {
        ui.add_space(10.0);
        ui.label(widgets::tag(
            ui,
            &group[0].entry.map_or("Also in the cache".into(), |it| heading_of(&it.role.to_string())),
        ));
        ui.add_space(2.0);
        group.iter().for_each(|model| row(ui, model, chosen, machine, jobs, actions));
    }
}

fn row(ui: &mut Ui, model: &Listed, chosen: &ModelChoice, machine: &Machine, jobs: &[Job], actions: &mut Vec<Action>) {
    let (tokens, id) = (tokens(ui), model.id);
    let cached = machine.models.iter().find(|it| it.id == id);
    let (_, rect) = ui.allocate_space(vec2(ui.available_width(), 46.0));
    ui.painter().hline(rect.x_range(), rect.top(), (1.0, tokens.border.gamma_multiply(0.5)));
    let (words, buttons) = rect.split_left_right_at_x(rect.right() - 260.0);
    let (upper, lower) = words.shrink2(vec2(0.0, 6.0)).split_top_bottom_at_fraction(0.5);
    let mut name = line(id, theme::regular(13.0), tokens.text);
    if model.entry.is_some_and(|entry| entry.default) {
        name.append("recommended", 8.0, TextFormat::simple(theme::regular(11.5), tokens.accent));
    }
    paint_line(ui, if model.entry.is_some() { upper } else { words }, Align::Min, name);
    if let Some(entry) = model.entry {
        paint_line(
            ui,
            lower,
            Align::Min,
            line(&format!("{} · {}", entry.about, entry.licence), theme::regular(12.0), tokens.faint),
        );
    }

    let ui = &mut ui
        .new_child(egui::UiBuilder::new().id_salt(id).max_rect(buttons).layout(Layout::right_to_left(Align::Center)));
    if let Some(job) = jobs.iter().find(|job| matches!(&job.work, Work::Download(other, _) if other == id)) {
        ui.add(
            egui::ProgressBar::new(job.progress.fraction() as f32)
                .desired_width(140.0)
                .desired_height(6.0)
                .fill(tokens.accent),
        );
        return;
    }
    if let Some(cached) = cached
        && ui.add(Button::icon_only(Icon::Trash2, &format!("Remove {id}"))).clicked()
    {
        actions.push(Action::OfferRemoval(cached.bytes, id.into()));
    }
    if !cached.is_some_and(|it| it.complete) {
        let whole = model.entry.map(|entry| format!("Download {}", size(entry.bytes)));
        let name = if cached.is_some() { "Resume…".into() } else { whole.unwrap_or_default() };
        if ui.add(Button::new(&name).icon(Icon::Download)).accessible_name(format!("Download {id}")).clicked() {
            actions.push(Action::Start(if cached.is_some() {
                Work::Size(id.into(), None)
            } else {
                Work::Download(id.into(), None)
            }));
        }
    } else if model.entry.is_none_or(|entry| entry.role.writes()) {
        let in_use = chosen.model == id;
        if ui
            .add(Button::new(if in_use { "In use" } else { "Use" }).selected(in_use))
            .accessible_name(format!("Use {id}"))
            .clicked()
        {
            actions.push(used(chosen, id.into()));
        }
    }
    if let Some(cached) = cached {
        ui.add_space(6.0);
        ui.label(caption(ui, format!("{} on disk", size(cached.bytes))));
    }
}
