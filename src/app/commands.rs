//! The named actions. The shortcuts, the palette and the list of keys all come from this one table.

use super::action::{
    AbilityAction, AbilityForm, AbilityTab, Action, CacheAction, CacheForm, CacheTab, CoverageAction, CoverageTab,
    Field, JavaForm, Motion, Open, Screen, Tab,
};
use super::settings::Appearance;
use crate::engine::review::filter::Filter;
use crate::engine::search::record::Language;
use crate::engine::store::labels::Verdict;
use egui::{Event, Key, KeyboardShortcut, Modifiers};
use lucide_icons::Icon;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Group {
    /// These need a triple, a generator's answer, a query or a hit under the cursor.
    Judge,
    /// These need a triple under the cursor.
    Label,
    /// These need a triple under the cursor, on any screen that shows it.
    Model,
    /// These need a dataset on screen.
    Study,
    /// These need a query set on screen.
    Cache,
    /// These need the Coverage screen.
    Coverage,
    /// These need the Ability screen.
    Ability,
    /// These need it too, and leave the arrows and Enter to a control that has the focus.
    Grid,
    /// These need a list: of triples, examples, queries, runs or output tokens.
    Move,
    /// These need an open workspace.
    Work,
    Window,
}

#[derive(Clone)]
pub struct Command {
    pub group: Group,
    pub name: String,
    pub icon: Icon,
    pub keys: Vec<KeyboardShortcut>,
    pub action: Action,
}

#[rustfmt::skip]
pub fn all() -> Vec<Command> {
    use Group::*;
    let plain = |key| KeyboardShortcut::new(Modifiers::NONE, key);
    let ctrl = |key| KeyboardShortcut::new(Modifiers::COMMAND, key);
    let ctrl_shift = |key| KeyboardShortcut::new(Modifiers::COMMAND | Modifiers::SHIFT, key);
    let disagreements = Filter { disagreements: true, ..Filter::default() };
    let (tab, form) = (|tab| Action::Cache(CacheAction::Show(tab)), |form| Action::Open(Open::Cache(form)));
    let (covering, java) = (|tab| Action::Coverage(CoverageAction::Show(tab)), |form| Action::Open(Open::Java(form)));
    let (able, asking) = (|tab| Action::Ability(AbilityAction::Show(tab)), |form| Action::Open(Open::Ability(form)));
    let table = [
        (Judge, "Mark correct", Icon::CircleCheck, vec![plain(Key::Num1)], Action::Judge(Verdict::Correct)),
        (Judge, "Mark incorrect", Icon::CircleX, vec![plain(Key::Num2)], Action::Judge(Verdict::Incorrect)),
        (Judge, "Mark unsure", Icon::CircleQuestionMark, vec![plain(Key::Num3)], Action::Judge(Verdict::Unsure)),
        (Judge, "Withdraw the verdict", Icon::Circle, vec![plain(Key::Num0)], Action::Withdraw),
        (Judge, "Next without a verdict", Icon::CircleDashed, vec![plain(Key::U)], Action::NextUnlabelled),
        (Label, "Pick the focal method", Icon::Crosshair, vec![plain(Key::F)], Action::Open(Open::Candidates)),
        (Label, "Edit the summary", Icon::Pencil, vec![plain(Key::S)], Action::Focus(Field::Summary)),
        (Label, "Write a note", Icon::StickyNote, vec![plain(Key::N)], Action::Focus(Field::Note)),
        (Label, "Show suggestions or focal method", Icon::ArrowLeftRight, vec![plain(Key::T)], Action::ToggleSuggestions),
        (Model, "Suggest an assertion", Icon::Sparkles, vec![plain(Key::G)], Action::Suggest(None)),
        (Model, "Suggest, choosing how", Icon::Settings2, vec![ctrl(Key::G)], Action::Open(Open::Suggest)),
        (Study, "Show the dataset", Icon::Database, vec![plain(Key::D)], Action::ShowTab(Tab::Dataset)),
        (Study, "Show the training", Icon::ChartSpline, vec![plain(Key::T)], Action::ShowTab(Tab::Training)),
        (Study, "Show the results", Icon::ChartColumn, vec![plain(Key::R)], Action::ShowTab(Tab::Results)),
        (Study, "Show the verification", Icon::ShieldCheck, vec![plain(Key::V)], Action::ShowTab(Tab::Verification)),
        (Study, "Show the examples", Icon::ListChecks, vec![plain(Key::E)], Action::ShowTab(Tab::Examples)),
        (Study, "Add a generator", Icon::Plus, vec![plain(Key::A)], Action::Open(Open::AddGenerator)),
        (Study, "Run the answers", Icon::Play, vec![], java(JavaForm::Verify)),
        (Study, "Fine-tune a model", Icon::Dumbbell, vec![], Action::Open(Open::Train)),
        (Study, "Run the summary ablation", Icon::GitCompareArrows, vec![], Action::Open(Open::Ablate)),
        (Study, "Export the dataset", Icon::Download, vec![], Action::Open(Open::ExportDataset)),
        (Cache, "Show the queries", Icon::MessagesSquare, vec![plain(Key::Q)], tab(CacheTab::Queries)),
        (Cache, "Review the queries", Icon::ListChecks, vec![plain(Key::V)], tab(CacheTab::Review)),
        (Cache, "Show the replays", Icon::ChartColumn, vec![plain(Key::R)], tab(CacheTab::Replays)),
        (Cache, "Show the hits", Icon::Target, vec![plain(Key::H)], tab(CacheTab::Hits)),
        (Cache, "Calibrate the threshold", Icon::SlidersHorizontal, vec![plain(Key::T)], tab(CacheTab::Threshold)),
        (Cache, "Lower the threshold", Icon::Minus, vec![plain(Key::OpenBracket)], Action::Cache(CacheAction::Step(-1))),
        (Cache, "Raise the threshold", Icon::Plus, vec![plain(Key::CloseBracket)], Action::Cache(CacheAction::Step(1))),
        (Cache, "Add a replay", Icon::Play, vec![plain(Key::A)], form(CacheForm::Replay)),
        (Cache, "Replay through a real cache", Icon::Server, vec![], form(CacheForm::Server)),
        (Cache, "Add negatives by rule", Icon::Split, vec![], form(CacheForm::Negatives)),
        (Coverage, "Show the files", Icon::FileCode, vec![plain(Key::F)], covering(CoverageTab::Files)),
        (Coverage, "Show the tests", Icon::FlaskConical, vec![plain(Key::T)], covering(CoverageTab::Tests)),
        (Coverage, "Show the proposals", Icon::FileDiff, vec![plain(Key::P)], covering(CoverageTab::Proposals)),
        (Coverage, "Show the searches", Icon::Dna, vec![plain(Key::S)], covering(CoverageTab::Searches)),
        (Coverage, "Compare the searches", Icon::GitCompareArrows, vec![plain(Key::C)], covering(CoverageTab::Compare)),
        (Coverage, "Next hint", Icon::ChevronRight, vec![plain(Key::CloseBracket)], Action::Coverage(CoverageAction::StepHint(1))),
        (Coverage, "Previous hint", Icon::ChevronLeft, vec![plain(Key::OpenBracket)], Action::Coverage(CoverageAction::StepHint(-1))),
        (Coverage, "Source, tests or hint", Icon::ArrowLeftRight, vec![plain(Key::V)], Action::Coverage(CoverageAction::NextPane)),
        (Coverage, "Next line not fully covered", Icon::ArrowDownToDot, vec![plain(Key::N)], Action::Coverage(CoverageAction::NextGap)),
        (Ability, "Show the grid", Icon::Grid3x3, vec![plain(Key::G)], able(AbilityTab::Grid)),
        (Ability, "Show the models' results", Icon::ChartColumn, vec![plain(Key::R)], able(AbilityTab::Results)),
        (Ability, "Show the correlations", Icon::ChartScatter, vec![plain(Key::C)], able(AbilityTab::Correlations)),
        (Ability, "Show the router", Icon::Route, vec![plain(Key::O)], able(AbilityTab::Router)),
        (Ability, "Show the metrics", Icon::Ruler, vec![plain(Key::M)], able(AbilityTab::Metrics)),
        (Ability, "Add an experiment", Icon::Plus, vec![plain(Key::A)], asking(AbilityForm::Experiment)),
        (Ability, "Open the class", Icon::FileCode, vec![plain(Key::S)], Action::Ability(AbilityAction::OpenClass)),
        (Ability, "Suite, reply or prompt", Icon::ArrowLeftRight, vec![plain(Key::T)], Action::Ability(AbilityAction::NextText)),
        (Ability, "Go back", Icon::ArrowLeft, vec![plain(Key::Backspace)], Action::Ability(AbilityAction::Back)),
        (Ability, "Route a project", Icon::Route, vec![], asking(AbilityForm::Route)),
        (Grid, "Next model or pass", Icon::ArrowRight, vec![plain(Key::L), plain(Key::ArrowRight)], Action::Ability(AbilityAction::Across(1))),
        (Grid, "Previous model or pass", Icon::ArrowLeft, vec![plain(Key::H), plain(Key::ArrowLeft)], Action::Ability(AbilityAction::Across(-1))),
        (Grid, "Open the attempts", Icon::CornerDownLeft, vec![plain(Key::Enter)], Action::Ability(AbilityAction::OpenAttempts)),
        (Move, "Next row", Icon::ArrowDown, vec![plain(Key::J), plain(Key::ArrowDown)], Action::Move(Motion::Rows(1))),
        (Move, "Previous row", Icon::ArrowUp, vec![plain(Key::K), plain(Key::ArrowUp)], Action::Move(Motion::Rows(-1))),
        (Move, "Next page", Icon::ChevronsDown, vec![plain(Key::PageDown)], Action::Move(Motion::Pages(1))),
        (Move, "Previous page", Icon::ChevronsUp, vec![plain(Key::PageUp)], Action::Move(Motion::Pages(-1))),
        (Move, "First row", Icon::ArrowUpToLine, vec![plain(Key::Home)], Action::Move(Motion::Rows(isize::MIN))),
        (Move, "Last row", Icon::ArrowDownToLine, vec![plain(Key::End)], Action::Move(Motion::Rows(isize::MAX))),
        (Work, "Mine a folder", Icon::Pickaxe, vec![ctrl(Key::M)], Action::Open(Open::Mine)),
        (Work, "Mine the sample", Icon::Sparkles, vec![], Action::mine_sample()),
        (Work, "Search the triples", Icon::Search, vec![plain(Key::Slash), ctrl(Key::F)], Action::Focus(Field::Search)),
        (Work, "Clear the filters", Icon::X, vec![], Action::Filter(Filter::default())),
        (Work, "Apply the filters again", Icon::RotateCcw, vec![plain(Key::F5)], Action::Refresh),
        (Work, "Draw a sample", Icon::Dices, vec![ctrl(Key::D)], Action::Open(Open::Sample)),
        (Work, "Review the disagreements", Icon::Split, vec![], Action::Filter(disagreements)),
        (Work, "Export triples, labels or predictions", Icon::Download, vec![ctrl(Key::E)], Action::Open(Open::Export)),
        (Work, "Import labels", Icon::Upload, vec![ctrl(Key::I)], Action::Open(Open::Import)),
        (Work, "Merge other workspaces", Icon::Merge, vec![], Action::Open(Open::Merge)),
        (Work, "Write a replication package", Icon::Package, vec![], Action::Open(Open::Package)),
        (Work, "Build a dataset", Icon::Hammer, vec![], Action::Open(Open::BuildDataset)),
        (Work, "Import a dataset", Icon::Upload, vec![], Action::Open(Open::ImportDataset)),
        (Work, "Import queries", Icon::Upload, vec![], form(CacheForm::Import)),
        (Work, "Generate queries", Icon::Sparkles, vec![], form(CacheForm::Generate)),
        (Work, "Replay the sample queries", Icon::DatabaseZap, vec![], Action::Cache(CacheAction::TrySample)),
        (Work, "Run tests", Icon::Play, vec![ctrl(Key::R)], java(JavaForm::Test)),
        (Work, "Run the sample's tests", Icon::Gauge, vec![], Action::test_sample()),
        (Work, "Propose assertions", Icon::WandSparkles, vec![], java(JavaForm::Propose)),
        (Work, "Search for tests", Icon::Dna, vec![ctrl(Key::T)], java(JavaForm::Search)),
        (Work, "Search for tests of the sample", Icon::Sparkles, vec![], Action::Coverage(CoverageAction::SearchSample(Language::Java))),
        (Work, "Search the Python sample", Icon::Sparkles, vec![], Action::Coverage(CoverageAction::SearchSample(Language::Python))),
        (Work, "Run an experiment on the sample", Icon::Grid3x3, vec![], asking(AbilityForm::Sample)),
        (Work, "Measure code metrics", Icon::Ruler, vec![], asking(AbilityForm::Metrics)),
        (Work, "Analyse a table", Icon::ChartScatter, vec![], asking(AbilityForm::Table)),
        (Work, "Undo", Icon::Undo2, vec![ctrl(Key::Z)], Action::Undo),
        (Work, "Redo", Icon::Redo2, vec![ctrl_shift(Key::Z), ctrl(Key::Y)], Action::Redo),
        (Window, "Go to Overview", Icon::LayoutDashboard, vec![ctrl(Key::Num1)], Action::Show(Screen::Overview)),
        (Window, "Go to Triples", Icon::ListChecks, vec![ctrl(Key::Num2)], Action::Show(Screen::Triples)),
        (Window, "Go to Assertions", Icon::Braces, vec![ctrl(Key::Num3)], Action::Show(Screen::Assertions)),
        (Window, "Go to Attention", Icon::Eye, vec![ctrl(Key::Num4)], Action::Show(Screen::Attention)),
        (Window, "Go to Coverage", Icon::Gauge, vec![ctrl(Key::Num5)], Action::Show(Screen::Coverage)),
        (Window, "Go to Cache", Icon::DatabaseZap, vec![ctrl(Key::Num6)], Action::Show(Screen::Cache)),
        (Window, "Go to Ability", Icon::Grid3x3, vec![ctrl(Key::Num7)], Action::Show(Screen::Ability)),
        (Window, "Go to Runs", Icon::History, vec![ctrl(Key::Num8)], Action::Show(Screen::Runs)),
        (Window, "Go to Models", Icon::Boxes, vec![ctrl(Key::Num9)], Action::Show(Screen::Models)),
        (Window, "Open or create a workspace", Icon::Database, vec![ctrl(Key::O)], Action::Open(Open::Workspace)),
        (Window, "Change the labeller", Icon::UserRound, vec![ctrl(Key::L)], Action::Open(Open::Labeller)),
        (Window, "Use the light theme", Icon::Sun, vec![], Action::Appearance(Appearance::Light)),
        (Window, "Use the dark theme", Icon::Moon, vec![], Action::Appearance(Appearance::Dark)),
        (Window, "Use the system's theme", Icon::SunMoon, vec![], Action::Appearance(Appearance::System)),
        (Window, "Cancel the running jobs", Icon::CircleStop, vec![ctrl(Key::Period)], Action::CancelJobs),
        (Window, "Dismiss the message", Icon::X, vec![plain(Key::Escape)], Action::Dismiss),
        (Window, "Find an action", Icon::Command, vec![ctrl(Key::K)], Action::Open(Open::Palette)),
        (Window, "List the keys", Icon::Keyboard, vec![plain(Key::Questionmark)], Action::Open(Open::Keys)),
    ];
    table.into_iter().map(|(group, name, icon, keys, action)| Command { group, name: name.into(), icon, keys, action }).collect()
}

pub fn spell(ctx: &egui::Context, shortcut: &KeyboardShortcut) -> String {
    match shortcut.logical_key {
        Key::Slash => "/".into(),
        Key::OpenBracket => "[".into(),
        Key::CloseBracket => "]".into(),
        Key::Questionmark => "?".into(),
        Key::ArrowDown => "↓".into(),
        Key::ArrowLeft => "←".into(),
        Key::ArrowRight => "→".into(),
        Key::ArrowUp => "↑".into(),
        _ => ctx.format_shortcut(shortcut).replace("Period", "."),
    }
}

/// The action whose key was pressed, which is then hidden from the widgets.
pub fn pressed(ctx: &egui::Context, commands: &[Command], allowed: impl Fn(Group) -> bool) -> Option<Action> {
    let press = |event: &Event| match *event {
        Event::Key { key, pressed: true, repeat, modifiers, .. } => Some((key, repeat, modifiers)),
        _ => None,
    };
    let (key, repeat, modifiers) = ctx.input(|input| input.events.iter().rev().find_map(press))?;
    // Many layouts need Shift for digits and signs, so without Ctrl it makes no difference.
    let matches = |it: &KeyboardShortcut| {
        it.logical_key == key
            && (it.modifiers.command, false) == (modifiers.command, modifiers.alt)
            && (!modifiers.command || it.modifiers.shift == modifiers.shift)
    };
    let command = commands.iter().find(|command| allowed(command.group) && command.keys.iter().any(matches))?;
    let edits_text = !modifiers.command || matches!(command.action, Action::Undo | Action::Redo);
    if edits_text && ctx.text_edit_focused() {
        return None;
    }
    ctx.input_mut(|input| {
        input.events.retain(|event| match event {
            Event::Key { key: other, .. } => *other != key,
            Event::Text(_) => modifiers.command,
            _ => true,
        });
    });
    ctx.memory_mut(|memory| memory.move_focus(egui::FocusDirection::None));
    // A key that is held down must not label a hundred triples.
    let moves = command.group == Group::Move || matches!(command.action, Action::Ability(AbilityAction::Across(_)));
    (!repeat || moves).then(|| command.action.clone())
}
