//! The models of an experiment, each with its price.

use crate::app::dialogs::model_field::ModelField;
use crate::app::dialogs::{given, row};
use crate::app::work::Work;
use crate::engine::ability::experiment::{Contender, MOST_MODELS};
use crate::views::widgets::button::Button;
use crate::views::widgets::{caption, text_field};
use egui::Ui;
use lucide_icons::Icon;

pub struct Contenders {
    /// What a new row starts as.
    blank: ModelField,
    rows: Vec<(ModelField, String)>,
}

impl Contenders {
    pub fn like(blank: ModelField, all: &[Contender]) -> Self {
        let price = |it: &Contender| it.price.map(|price| price.to_string()).unwrap_or_default();
        Self { rows: all.iter().map(|it| (blank.clone().restored(&it.model), price(it))).collect(), blank }
    }

    pub fn add(&mut self, model: &str) {
        let mut field = self.blank.clone();
        field.choose(model);
        self.rows.push((field, String::new()));
    }

    pub fn ui(&mut self, ui: &mut Ui) {
        let (count, mut removed) = (self.rows.len(), None);
        for (at, (model, price)) in self.rows.iter_mut().enumerate() {
            let name = format!("Model {}", at + 1);
            model.beside(ui, &name, |ui| {
                let remove = ui.add_enabled(count > 1, Button::icon_only(Icon::X, &format!("Remove model {}", at + 1)));
                removed = removed.or(remove.clicked().then_some(at));
                ui.add(text_field(price, "Price in/out").desired_width(104.0))
                    .accessible_name(format!("{name}'s price"));
            });
        }
        removed.into_iter().for_each(|at| _ = self.rows.remove(at));
        row(ui, "", |ui| {
            ui.horizontal(|ui| {
                if ui.add_enabled(count < MOST_MODELS, Button::new("Add a model").icon(Icon::Plus)).clicked() {
                    let mut field = self.blank.clone();
                    field.choose_other_than(|model| self.rows.iter().any(|row| row.0.choice().model == model));
                    self.rows.push((field, String::new()));
                }
                ui.label(caption(ui, "Prices are for a million tokens, as 0.15/0.6. Without any, cost is time."));
            })
        });
    }

    /// Or what they still need.
    pub fn chosen(&self) -> Result<Vec<Contender>, &'static str> {
        let contender = |(field, price): &(ModelField, String)| -> Result<_, &'static str> {
            let model =
                Some(field.choice()).filter(|it| !it.model.is_empty()).ok_or("name each model, or remove it")?;
            Ok(Contender { model, price: given(price).map(|price| price.parse()).transpose()? })
        };
        let mut all = self.rows.iter().map(contender).collect::<Result<Vec<_>, _>>()?;
        // The command takes a price for every model or for none.
        if all.iter().any(|it| it.price.is_some()) {
            all.iter_mut().for_each(|it| _ = it.price.get_or_insert_default());
        }
        Ok(all)
    }

    /// The same work, after the offer to download each model that is not here.
    pub fn fetching(&self, work: Work) -> Option<Work> {
        self.rows.iter().try_rfold(work, |work, (model, _)| model.fetching(work))
    }
}
