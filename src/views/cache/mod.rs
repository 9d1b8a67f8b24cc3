//! A set of queries, what a semantic cache does with them, and the threshold that is safe.

mod calibration;
mod hits;
mod labelling;
mod pair;
mod queries;
mod replays;
mod review;
mod slider;
mod threshold;

use super::widgets::button::Button;
use super::widgets::{self, picker, screen};
use crate::app::action::{Action, CacheAction, CacheForm, CacheTab, Motion, Open, Swept};
use crate::app::loader::Loader;
use crate::app::loader::cache::{Listed, Loaded, Wish};
use crate::app::session::{Judgement, Verdicts};
use crate::engine::cache::set::QuerySet;
use crate::engine::progress::Progress;
use crate::engine::store::labels::{Kind, Verdict};
use egui::Ui;
use labelling::Labelling;
use lucide_icons::Icon;
use slider::Slider;

const TABS: [(CacheTab, &str, &str); 5] = [
    (CacheTab::Queries, "Queries", "Q"),
    (CacheTab::Review, "Review", "V"),
    (CacheTab::Replays, "Replays", "R"),
    (CacheTab::Hits, "Hits", "H"),
    (CacheTab::Threshold, "Threshold", "T"),
];
const OPENS: &str = "Click to open the queries";

pub struct Cache {
    pub wish: Wish,
    /// The replay whose sweep was last begun unasked. One that the user cancels is not begun again.
    begun: Option<i64>,
    queries: queries::Queries,
    review: Labelling,
    replays: replays::Replays,
    hits: Labelling,
}

impl Default for Cache {
    fn default() -> Self {
        Self {
            wish: Wish { limit: 0.05, ..Wish::default() },
            begun: None,
            queries: Default::default(),
            review: Labelling::new(Kind::Query, review::HEADINGS),
            replays: Default::default(),
            hits: Labelling::new(Kind::Hit, hits::HEADINGS),
        }
    }
}

impl Cache {
    pub fn choose(&mut self, set: Option<String>, replay: Option<String>, tab: CacheTab) {
        let old = std::mem::take(self);
        let same = (&set, &replay) == (&old.wish.set, &old.wish.replay);
        let (swept, listed) = (old.wish.swept.filter(|_| same), (Listed::Hits, old.wish.listed.1 + 1));
        self.wish = Wish { set, replay, tab, swept, listed, level: None, ..old.wish };
    }

    pub fn take_in(&mut self, loaded: &Loaded, swept: Swept) {
        if loaded.replay.as_ref().is_some_and(|replay| replay.id == swept.replay) {
            self.wish.swept = Some(swept);
        }
    }

    pub fn set_level(&mut self, level: usize) {
        self.wish.level = Some(level);
        // Queries that were picked at one threshold have nothing in common at another.
        let listed = Some(self.wish.listed.0.clone()).filter(|it| !matches!(it, Listed::Chosen(..)));
        self.relist(listed.unwrap_or_default());
    }

    pub fn step(&mut self, loaded: &Loaded, steps: isize) {
        if let Some(slider) = Slider::of(&self.wish, loaded) {
            self.set_level(slider.level.saturating_add_signed(steps).min(slider.thresholds.len() - 1));
        }
    }

    pub fn open(&mut self, listed: Listed) {
        (self.wish.tab, self.hits) = (CacheTab::Hits, Labelling::new(Kind::Hit, hits::HEADINGS));
        self.relist(listed);
    }

    /// Applies the selection again.
    pub fn refresh(&mut self) {
        self.relist(self.wish.listed.0.clone());
    }

    fn relist(&mut self, listed: Listed) {
        self.wish.listed = (listed, self.wish.listed.1 + 1);
    }

    /// The list on screen, if the tab has one.
    pub fn list(&self) -> Option<&Labelling> {
        match self.wish.tab {
            CacheTab::Review => Some(&self.review),
            CacheTab::Hits => Some(&self.hits),
            _ => None,
        }
    }

    fn list_mut(&mut self) -> &mut Labelling {
        if self.wish.tab == CacheTab::Review { &mut self.review } else { &mut self.hits }
    }

    pub fn judgement(&self, verdict: Option<Verdict>) -> Option<Judgement> {
        self.list()?.judgement(verdict)
    }

    pub fn move_cursor(&mut self, motion: Motion) {
        self.list_mut().list.move_cursor(motion);
    }

    pub fn next_unlabelled(&mut self, verdicts: &Verdicts) -> bool {
        self.list_mut().seek(|key| !verdicts.contains_key(key))
    }

    pub fn revisit(&mut self, key: &str) {
        self.list_mut().seek(|other| other == key);
    }

    pub fn ui(
        &mut self,
        ui: &mut Ui,
        loader: &Loader<Wish>,
        verdicts: &Verdicts,
        (working, sweeping): (bool, Option<Progress>),
        actions: &mut Vec<Action>,
    ) {
        let loaded = &loader.loaded;
        loaded.set.iter().for_each(|set| self.head(ui, set, loaded, actions));
        if let Some(failure) = &loader.failure {
            return screen::unreadable(ui, failure, actions);
        }
        let Some(set) = &loaded.set else {
            return loaded.sets.iter().for_each(|_| welcome(ui, working, actions));
        };
        if !loader.is_busy() {
            self.settle(set, loaded, actions);
        }
        let (wish, sweeping) = (&mut self.wish, sweeping.as_ref());
        ui.push_id((set.id, wish.tab as usize), |ui| {
            let drawn = match wish.tab {
                CacheTab::Queries => loaded.contents.as_ref().map(|it| self.queries.ui(ui, set, it, actions)),
                CacheTab::Review => {
                    loaded.review.as_ref().map(|it| review::ui(ui, &mut self.review, it, verdicts, actions))
                }
                _ if loaded.replay.is_none() => Some(()).inspect(|()| unreplayed(ui, actions)),
                CacheTab::Replays => self.replays.ui(ui, loaded, Slider::of(wish, loaded), actions),
                CacheTab::Hits => hits::ui(ui, &mut self.hits, (wish, loaded), verdicts, sweeping, actions),
                CacheTab::Threshold => threshold::ui(ui, wish, loaded, sweeping, actions),
            };
            if drawn.is_none() {
                screen::waiting(ui, "Reading the queries…", &loader.progress);
            }
        });
    }

    /// Holds on to what is shown, since a set or a replay that another program adds must not take the screen from
    /// the user, and begins the sweep once a tab needs it.
    fn settle(&mut self, set: &QuerySet, loaded: &Loaded, actions: &mut Vec<Action>) {
        if self.wish != loaded.basis.0 {
            return;
        }
        (self.wish.set, self.wish.replay) = (Some(set.name.clone()), loaded.replay.as_ref().map(|it| it.name.clone()));
        let Some(replay) = &loaded.replay else { return };
        // A cross-encoder may have to score new pairs, which is too slow to begin for a mere look at the hits.
        let wanted = replay.facts.simulated.as_ref().is_some_and(|it| match self.wish.tab {
            CacheTab::Hits => it.scorer.is_none(),
            tab => tab == CacheTab::Threshold,
        });
        if wanted && self.wish.swept.is_none() && self.begun.replace(replay.id) != Some(replay.id) {
            actions.push(CacheAction::Sweep.into());
        }
    }

    fn head(&self, ui: &mut Ui, set: &QuerySet, loaded: &Loaded, actions: &mut Vec<Action>) {
        let tab = self.wish.tab;
        let tools: &[_] = match tab {
            CacheTab::Queries => &[
                ("Add negatives…", Icon::Split, Open::Cache(CacheForm::Negatives)),
                ("Import…", Icon::Upload, Open::Cache(CacheForm::Import)),
                ("Generate…", Icon::Sparkles, Open::Cache(CacheForm::Generate)),
            ],
            CacheTab::Replays => &[
                ("Add a replay…", Icon::Play, Open::Cache(CacheForm::Replay)),
                ("Real cache…", Icon::Server, Open::Cache(CacheForm::Server)),
            ],
            _ => &[],
        };
        screen::head(ui, tools, actions, |ui, actions| {
            let sets: Vec<_> = loaded.sets.iter().flatten().map(|it| (&*it.name, &it.name)).collect();
            let picked = picker(ui, "Query set", &*set.name, &sets);
            actions.extend(picked.map(|name| CacheAction::Choose(Some(name.into()), None, tab).into()));
            actions.extend(screen::tabs(ui, tab, &TABS).map(|tab| CacheAction::Show(tab).into()));
            if let Some(replay) =
                loaded.replay.as_ref().filter(|_| !matches!(tab, CacheTab::Queries | CacheTab::Review))
            {
                ui.add_space(10.0);
                let replays: Vec<_> = loaded.replays.iter().map(|it| (&*it.name, &it.name)).collect();
                let picked = picker(ui, "Replay", &*replay.name, &replays);
                actions.extend(
                    picked.map(|name| CacheAction::Choose(Some(set.name.clone()), Some(name.into()), tab).into()),
                );
            }
        });
    }
}

fn offer(ui: &mut Ui, button: Button, form: CacheForm, actions: &mut Vec<Action>) {
    actions.extend(ui.add(button).clicked().then_some(Action::Open(Open::Cache(form))));
}

fn welcome(ui: &mut Ui, working: bool, actions: &mut Vec<Action>) {
    let purpose = "A semantic cache answers a query with what it stored for a similar one. Here you replay queries \
                   through such a cache, see where it answers wrongly, and find the threshold that is safe.";
    widgets::empty(ui, Icon::DatabaseZap, "No queries yet", purpose, |ui| {
        let sample = ui.add_enabled(!working, Button::new("Replay the sample queries").icon(Icon::Sparkles).primary());
        actions.extend(sample.clicked().then_some(CacheAction::TrySample.into()));
        offer(ui, Button::new("Import a query log…").icon(Icon::Upload).quiet(), CacheForm::Import, actions);
        offer(ui, Button::new("Generate from documents…").icon(Icon::FileText).quiet(), CacheForm::Generate, actions);
    });
}

fn unreplayed(ui: &mut Ui, actions: &mut Vec<Action>) {
    let purpose = "A replay sends the queries, in order, to a cache that starts empty, and counts its right and wrong \
                   hits and misses.";
    widgets::empty(ui, Icon::Play, "No replay yet", purpose, |ui| {
        offer(ui, Button::new("Add the first…").icon(Icon::Plus).key("A").primary(), CacheForm::Replay, actions);
    });
}
