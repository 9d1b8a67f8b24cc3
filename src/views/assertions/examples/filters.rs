//! Choosing which examples are listed.

use crate::app::action::Action;
use crate::app::loader::{Browse, Loaded};
use crate::engine::assertion::dataset::Split;
use crate::engine::assertion::evaluation::{AssertType, Outcome, Selection};
use crate::engine::report::count;
use crate::views::widgets::screen::dropped;
use crate::views::widgets::table::TableView;
use crate::views::widgets::{self, bar, heading_of, menu, muted, picker};
use egui::Ui;
use strum::VariantArray;

pub fn ui(ui: &mut Ui, browse: &Browse, loaded: &Loaded, table: &mut TableView, actions: &mut Vec<Action>) {
    let (mut changed, listed) = (None, table.order().len());
    ui.spacing_mut().item_spacing.x = 6.0;
    let conditions = |ui: &mut Ui| {
        let mut sources = vec![(Browse::default(), "Answers".to_owned())];
        sources.extend(Split::VARIANTS.iter().map(|&it| (Browse::Split(it), heading_of(&format!("{it} split")))));
        sources.push((Browse::NearDuplicates, "Near-duplicates".into()));
        let source = match browse {
            Browse::Answers(_) => Browse::default(),
            Browse::Chosen(_, split, _) => Browse::Split(*split),
            other => other.clone(),
        };
        let names: Vec<_> = sources.iter().map(|(source, name)| (source, name)).collect();
        changed = picker(ui, "List", &source, &names).cloned();
        match browse {
            Browse::Answers(selection) => {
                changed = changed.take().or(answers(ui, selection, loaded).map(Browse::Answers))
            }
            Browse::Chosen(name, ..) if dropped(ui, name) => changed = Some(source),
            _ => {}
        }
    };
    bar(ui, conditions, |ui| {
        actions.extend(table.tools(ui, "examples").map(|table| Action::ExportTable("examples", table.into())));
        ui.label(muted(ui, count(listed, "example")).size(12.0));
    });
    actions.extend(changed.map(Action::Browse));
}

/// Gives the selection, if the user changed it.
fn answers(ui: &mut Ui, old: &Selection, loaded: &Loaded) -> Option<Selection> {
    let names: Vec<_> = loaded.finished().map(|name| (name, name)).collect();
    let (shown, mut new) = (Browse::generator(old).unwrap_or(names.first()?.0), old.clone());
    new.generator = picker(ui, "Generator", shown, &names).map(Into::into).or(new.generator);
    let known = Outcome::VARIANTS.iter().take_while(|&&it| it != Outcome::Run || loaded.is_verified()).count();
    menu(ui, ("Outcome", "Any"), &mut new.outcome, &Outcome::VARIANTS[..known], |it| {
        widgets::heading_of(it.describe())
    });
    menu(ui, ("Type", "Any"), &mut new.assert_type, AssertType::VARIANTS, AssertType::to_string);
    // The other conditions come from a click on a chart, and have no menu.
    let rest = Selection { generator: None, outcome: None, assert_type: None, ..old.clone() };
    if rest != Selection::default() && dropped(ui, &rest.describe()) {
        new = Selection {
            generator: Some(shown.into()),
            outcome: old.outcome,
            assert_type: old.assert_type,
            ..Selection::default()
        };
    }
    (new != *old).then_some(new)
}
