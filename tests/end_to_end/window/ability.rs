use super::java::apart;
use super::open;
use super::user::User;
use crate::ability::{EMPTINESS, FAILING, fenced, serve};
use crate::java::shop;
use crate::support::{Desk, column, parse_csv};
use egui::{Key, Modifiers, Role};
use egui_kittest::kittest::Queryable;

impl User {
    /// From the menu whose name has these words.
    pub fn chooses(&mut self, menu: &str, entry: &str) {
        self.0.get_by_label_contains(menu).click();
        self.waits();
        self.0.get_by_label(entry).click();
        self.waits();
    }

    fn retypes(&mut self, field: &str, text: &str) {
        self.fills(field, "");
        self.commands(Key::A);
        self.types(text);
    }
}

#[test]
fn an_experiment_from_the_form_fills_the_grid_whose_cells_open_their_transcripts() {
    apart(|| {
        let (server, _) = serve(&[], |question| fenced(if question.earlier == 0 { FAILING } else { EMPTINESS }));
        let desk = shop();
        let mut user = open(&desk);
        user.commands(Key::Num7);
        user.clicks("Experiment on the sample…");
        user.waits_until(|user| user.sees("66 attempts at 11 subjects"));
        user.clicks("A folder");
        user.fills("Project", &desk.path("shop").to_string_lossy());
        user.clicks("Remove model 2");
        user.chooses("Model 1: SmolLM2-135M", "Another…");
        user.fills("Hub id or folder", "openai:m");
        user.retypes("Model 1's endpoint", &format!("{}/v1", server.url));
        user.fills("Model 1's price", "2/x");
        assert!(user.sees("Write a price as"));
        user.retypes("Model 1's price", "2/10");
        user.waits_until(|user| user.sees("3 attempts at 1 subject") && user.sees("The price is about"));
        assert!(server.requests().is_empty());
        user.clicks("Start");
        user.allows_any_build();
        assert!(user.sees("Till, m: 3 of 3 attempts done, 2 passed"));

        user.types("\n");
        assert_eq!(user.rows().len(), 3);
        user.types("s");
        assert!(user.sees("class Till") && user.sees("totalMethodsQty"));
        user.presses(Modifiers::NONE, Key::Escape);
        assert_eq!(user.rows().len(), 3);
        user.types("r");
        user.0.remove_cursor();
        user.picks("Causes of failure", 0);
        assert!(user.rows().len() == 1 && user.sees("expected: <4> but was: <3>") && user.sees("TillGeneratedTest"));
        user.types("t");
        assert!(user.sees("```java"));

        user.commands(Key::E);
        user.clicks("Write the file");
        assert_eq!(parse_csv(&desk.read("passes.csv")), desk.table("passes"));
        user.types("c");
        assert!(user.sees("Too few subjects"));

        user.types("o");
        user.clicks("Route a project…");
        user.types(&desk.path("shop").to_string_lossy());
        user.clicks("Cheapest first, then escalate");
        user.waits_until(|user| user.sees("Up to 3 attempts at 1 class"));
        user.clicks("Write the tests");
        user.allows_any_build();
        assert_eq!(column(&desk.table("routes"), "ending"), ["passed"]);
        user.0.get_by_role(Role::Row).click();
        user.waits();
        assert!(user.sees("Attempt 1 of run 2"));
    });
}

#[test]
fn a_table_is_analysed_as_on_the_command_line_and_a_folder_is_measured() {
    let desk = Desk::with_shop();
    let row = |at: u32| format!("C{at},{},{},{},1\n", 30 - 2 * at + at % 3, 10 * at, at * 7 % 5);
    desk.write("study.csv", format!("name,passed,size,noise,flat\n{}", (0..12).map(row).collect::<String>()));
    let mut user = open(&desk);
    user.commands(Key::Num7);
    user.clicks("Analyse a table…");
    user.types(&desk.path("study.csv").to_string_lossy());
    user.waits_until(|user| user.sees("Subject column"));
    user.chooses("Subject column", "name");
    user.chooses("Outcome column", "passed");
    user.clicks("Analyse");

    let expected = desk.json("ability analyze study.csv --subject name --outcome passed --coefficients expected.csv");
    let r = expected["correlations"][0]["r"].as_f64().unwrap();
    assert!(user.sees(&format!("size, passed: Pearson's r {r:.3}")) && user.sees("flat (constant-metrics)"));
    assert!(user.sees(expected["sentence"].as_str().unwrap()));
    user.clicks("Export coefficients");
    user.clicks("Write the file");
    assert_eq!(desk.read("coefficients.csv"), desk.read("expected.csv"));
    user.0.remove_cursor();
    user.picks("passed against size", 3);
    assert!(user.sees("C3") && user.sees("The outcome and the metrics".to_uppercase().as_str()));
    user.presses(Modifiers::NONE, Key::Escape);
    user.types("j");
    assert!(user.sees("passed against noise"));

    user.asks_for("measure code metrics");
    user.types(&format!("{}\n", desk.path("shop").display()));
    user.clicks("Export classes");
    user.clicks("Write the file");
    assert_eq!(parse_csv(&desk.read("class-metrics.csv")), desk.table("class-metrics"));
    user.presses(Modifiers::NONE, Key::Escape);
    for tab in ["g", "c", "m"] {
        user.types(tab);
        user.0.run_steps(60);
        assert!(!user.0.ctx.has_requested_repaint(), "{tab}: {:?}", user.0.ctx.repaint_causes());
    }
}
