//! A tour of the whole window, on which every control must have a name for a screen reader to say.

use super::java::apart;
use super::open;
use super::user::User;
use crate::ability::{EMPTINESS, FAILING, fenced, serve};
use crate::java::hints::{completing, locked};
use crate::java::verification::answered;
use crate::models::server::{Answer, Server};
use crate::models::tiny_t5;
use crate::support::{Desk, TILL, TILL_TEST};
use egui::accesskit::{Action, Toggled};
use egui::{Key, Modifiers, Role};
use egui_kittest::Node;
use egui_kittest::kittest::{NodeT, Queryable};
use serde_json::json;
use std::collections::BTreeSet;

/// The screen on which the palette offers each action that opens a dialog.
#[rustfmt::skip]
const DIALOGS: [(&str, &[&str]); 5] = [
    ("Triples", &[
        "mine a folder", "draw a sample", "export triples", "import labels", "merge other workspaces", "write a replication package", "pick the focal method",
        "suggest, choosing how", "open or create", "change the labeller", "list the keys",
    ]),
    ("Assertions", &[
        "build a dataset", "import a dataset", "export the dataset", "add a generator", "fine-tune a model",
        "summary ablation", "run the answers",
    ]),
    ("Coverage", &["run tests", "propose assertions", "search for tests"]),
    ("Cache", &["import queries", "generate queries", "add a replay", "real cache", "negatives by rule"]),
    ("Ability", &["add an experiment", "route a project", "measure code metrics"]),
];

/// Controls that are drawn only with data, or deep in a form. They show that the tour got there.
#[rustfmt::skip]
const LANDMARKS: &[&str] = &[
    "Export assert types", "Mark suggestion 1 unsure", "Layer 1, head 4", "Exact match by type", "Copy the hash",
    "How far the answers get", "Copy the command", "Export lines", "Export test results", "Copy the patch",
    "Coverage over time", "Next hint", "Copy the tests", "Median coverage by subject", "Export hits", "Export replays",
    "Limit on incorrect hits", "Export the grid", "Causes of failure", "System prompt", "Its attempts", "All its attempts",
    "Export coefficients", "Export methods", "Run again", "Use this endpoint", "Class path", "Import path",
    "generations make a plateau", "weight decay", "Restore this one", "Build and run",
];

/// A workspace in which every study has been done, with models that take no time.
fn studied(embedder: &Server) -> Desk {
    let desk = locked();
    desk.replace(TILL_TEST, "assertEquals(3, till.add(3));\n        assertEquals(7, till.add(4));", "till.add(3);");
    tiny_t5::write(&desk, "tiny");
    answered(&desk, |assertion| vec![assertion, "assertTrue(true)"]);
    let keys = desk.keys("");
    desk.label("first", &keys, "cic");
    desk.label("second", &keys, "cii");
    desk.write("log.csv", "query,group\nIs it open?,open\nIs it open now?,open\nIs it shut?,shut\nWho are you?,who\n");
    let rows: String = (0..12).map(|at| format!("C{at},{},{at},{}\n", 30 - 2 * at + at % 3, at * 7 % 5)).collect();
    desk.write("study.csv", format!("name,passed,size,noise\n{rows}"));
    desk.write("settings.json", json!({ "suggest": { "model": { "model": desk.path("tiny") } } }).to_string());
    let (_hinter, hinter) = completing("Lock.open(\"sesame\");");
    let (_writers, writers) = serve(&["a", "b"], |it| fenced(if it.model == "a" { FAILING } else { EMPTINESS }));
    let search = "search java shop --class Lock --executions 1000 --no-mutation --allow-build";
    for command in [
        &format!("assert suggest {} --model tiny --summary both --candidates 2 --max-tokens 4", keys[0]),
        "assert train --model tiny --max-steps 2",
        "assert predict --method retrieval",
        "assert verify --generators mine --mutants 1 --allow-build",
        "java test shop --allow-build",
        "assert propose shop -o assertions.patch --allow-build",
        &format!("{search} --preset random"),
        &format!("{search} --preset codamosa --plateau 2 --queries 1 --rounds 1 {hinter}"),
        &format!("cache replay log.csv --model openai:e --endpoint {}/v1 --key-variable ''", embedder.url),
        "metrics shop",
        &format!("ability run shop --class Till --repetitions 1 --allow-build {writers}"),
        "ability route shop --class Till --policy cascade --tries 1 --allow-build",
    ] {
        desk.ok(command);
    }
    desk
}

/// A text's vector is its counts of a few letters.
fn embedder() -> Server {
    Server::start(|request| {
        let vector = |text: &str| ['o', 'n', 's', '?'].map(|letter| text.matches(letter).count());
        let texts = request.body["input"].as_array().unwrap().iter().enumerate();
        let rows = texts.map(|(at, text)| json!({ "index": at, "embedding": vector(text.as_str().unwrap()) }));
        Answer::json(200, json!({ "data": rows.collect::<Vec<_>>() }))
    })
}

/// A label's name is its text, and a scroll bar needs none. Containers take clicks only to keep them from what is behind.
fn is_control(node: &Node) -> bool {
    let node = node.accesskit_node();
    let takes = |action| node.data().supports_action(action);
    match node.role() {
        Role::Label | Role::ScrollBar => false,
        Role::GenericContainer => takes(Action::Focus),
        role => egui::accessibility::is_input(role) || takes(Action::Focus) || takes(Action::Click),
    }
}

/// A hint in an empty field is no name, since it goes when the user types.
fn name(node: &Node) -> Option<String> {
    node.accesskit_node().label().filter(|name| !name.trim().is_empty())
}

struct Tour {
    user: User,
    named: BTreeSet<String>,
    unnamed: BTreeSet<String>,
}

impl Tour {
    fn looks(&mut self, place: &str) {
        for node in self.user.0.root().children_recursive().filter(is_control) {
            let (role, bounds) = (node.accesskit_node().role(), node.accesskit_node().raw_bounds());
            match name(&node) {
                Some(name) => self.named.insert(name),
                None => self.unnamed.insert(format!("{place}: {role:?} at {bounds:?}")),
            };
        }
    }

    fn dialog(&self) -> Option<Node<'_>> {
        self.user.0.query_all_by_role(Role::Dialog).next()
    }

    /// Clicks every tab, segment, menu and fold of the dialog, or else of the screen. It takes the last first, so that
    /// a tab is done with before the next is chosen.
    fn explores(&mut self, place: &str) {
        let mut clicked = BTreeSet::new();
        loop {
            self.looks(place);
            if egui::Popup::is_any_open(&self.user.0.ctx) {
                self.escapes();
            }
            let is_choice = |node: &Node| {
                let it = node.accesskit_node();
                let reveals = it.toggled() == Some(Toggled::False) || it.label().as_deref() == Some("Advanced");
                it.role() == Role::Button && !it.is_disabled() && reveals
            };
            let choices = self.dialog().unwrap_or(self.user.0.root()).children_recursive().filter(is_choice);
            let Some(next) = choices.filter(|node| !clicked.contains(&name(node))).last() else { return };
            clicked.insert(name(&next));
            next.click_accesskit();
            self.user.waits();
        }
    }

    fn goes_to(&mut self, screen: &str) {
        self.user.0.get_by_role_and_label(Role::Tab, screen).click_accesskit();
        self.user.waits();
    }

    fn escapes(&mut self) {
        self.user.presses(Modifiers::NONE, Key::Escape);
    }

    /// Goes through the dialog that is open, and closes it.
    fn reads_dialog(&mut self, place: &str) {
        assert!(self.dialog().is_some(), "{place} opened no dialog");
        self.explores(place);
        if let Some(prompts) = self.user.0.query_by_role_and_label(Role::Button, "Edit the prompts") {
            prompts.click_accesskit();
            self.user.waits();
            self.explores(place);
            self.user.clicks("Done");
        }
        self.escapes();
        assert!(self.dialog().is_none(), "{place} stayed open");
    }
}

#[test]
fn every_control_has_a_name() {
    apart(|| {
        let embedder = embedder();
        let desk = studied(&embedder);
        let mut tour = Tour { user: open(&desk), named: BTreeSet::new(), unnamed: BTreeSet::new() };
        // Triples comes later, since a verdict there moves on to a triple with no attention to show.
        for screen in ["Overview", "Attention", "Assertions", "Coverage", "Cache", "Ability", "Runs", "Models"] {
            tour.goes_to(screen);
            tour.explores(screen);
        }
        // A search's pane has the name of this tab, which so counts as seen.
        tour.goes_to("Coverage");
        tour.user.types("t");
        tour.looks("Coverage");
        tour.goes_to("Triples");
        tour.user.types("t");
        tour.explores("Triples");

        tour.goes_to("Ability");
        for (keys, place) in [("g\n", "the attempts"), ("gs", "a class")] {
            tour.user.types(keys);
            tour.explores(place);
        }
        tour.user.asks_for("analyse a table");
        tour.user.types(&desk.path("study.csv").to_string_lossy());
        tour.user.waits_until(|user| user.sees("Subject column"));
        tour.user.chooses("Subject column", "name");
        tour.user.chooses("Outcome column", "passed");
        tour.looks("analyse a table");
        tour.user.clicks("Analyse");
        tour.explores("the correlations");

        for (screen, actions) in DIALOGS {
            tour.goes_to(screen);
            for action in actions {
                tour.user.asks_for(action);
                tour.reads_dialog(action);
            }
        }
        tour.user.commands(Key::E);
        tour.reads_dialog("export an experiment");
        tour.user.commands(Key::K);
        tour.reads_dialog("the palette");
        tour.goes_to("Overview");
        tour.user.clicks("Export assert types");
        tour.reads_dialog("export a figure");
        desk.replace(TILL, "total += price", "total = total + price");
        tour.user.commands(Key::R);
        tour.user.clicks("Run");
        tour.reads_dialog("the consent");

        let missed: Vec<_> = LANDMARKS.iter().filter(|it| !tour.named.contains(**it)).collect();
        assert!(tour.unnamed.is_empty() && missed.is_empty(), "unnamed: {:#?}\nnot reached: {missed:?}", tour.unnamed);
    });
}
