use super::java::apart;
use super::open;
use super::user::User;
use crate::java::shop;
use crate::support::{Desk, TILL, TILL_TEST, column, parse_csv};
use egui::{Key, Modifiers};

fn at_coverage(desk: &Desk) -> User {
    let mut user = open(desk);
    user.commands(Key::Num5);
    user
}

#[test]
fn the_empty_screen_runs_the_sample_and_shows_what_the_command_line_exports() {
    apart(|| {
        let desk = Desk::empty();
        let mut user = at_coverage(&desk);
        user.clicks("Run the sample's tests");
        user.allows_any_build();
        let files = desk.table("coverage");
        assert_eq!(user.rows().len(), files.len());
        for counter in ["instruction", "branch", "line", "method"] {
            let sum = |end| files.iter().map(|row| row[&format!("{counter}_{end}")].parse::<usize>().unwrap()).sum();
            let [covered, missed]: [usize; 2] = ["covered", "missed"].map(sum);
            let text = format!("{covered} of {} covered", covered + missed);
            assert!(user.sees(&text), "{text}");
        }
        assert!(user.sees(&format!("{} tests passed", desk.table("test-results").len())));

        let lines = desk.table("coverage-lines");
        let gap = lines.iter().find(|row| row["instruction_missed"] != "0" || row["branch_missed"] != "0").unwrap();
        user.types("n");
        let standing = if gap["instruction_covered"] == "0" { "not" } else { "partly" };
        assert!(user.sees(&format!("Line {} is {standing} covered", gap["line"])), "{gap:?}");

        for (button, file) in [("Export files", "coverage"), ("Export lines", "coverage-lines")] {
            user.clicks(button);
            user.clicks("Write the file");
            assert_eq!(parse_csv(&desk.read(&format!("{file}.csv"))), desk.table(file));
        }
        user.presses(Modifiers::NONE, Key::Escape);
        for tab in ["t", "p", "f"] {
            user.types(tab);
            user.0.run_steps(60);
            assert!(!user.0.ctx.has_requested_repaint(), "{tab}: {:?}", user.0.ctx.repaint_causes());
        }
    });
}

#[test]
fn a_build_waits_for_consent_and_its_error_and_failing_tests_are_shown() {
    apart(|| {
        let desk = shop();
        desk.replace(TILL, "total += price", "total += prize");
        desk.replace(TILL_TEST, "assertEquals(90,", "assertEquals(91,");
        let mut user = at_coverage(&desk);
        user.clicks("Run tests…");
        user.types(&format!("{}\n", desk.path("shop").display()));
        user.types("\n");
        assert!(user.sees("shop has to be built by Maven") && user.sees("--allow-build"));
        user.clicks("Cancel");
        assert_eq!(desk.table("runs"), []);

        // The form remembers the project.
        user.commands(Key::R);
        user.clicks("Run");
        user.clicks("Build and run");
        assert!(user.sees("shop does not build") && user.sees("Till.java:[8,25] cannot find symbol"));

        // What was allowed then does not hold for the project as it is now.
        desk.replace(TILL, "prize", "price");
        user.commands(Key::Num8);
        user.clicks("Run again");
        user.clicks("Build and run");
        assert!(user.sees("4 tests passed") && user.sees("1 failed") && user.sees("Line 8 is covered"));
        user.types("t");
        assert!(user.rows().iter().any(|row| row.starts_with("testDiscount(), failed")), "{:?}", user.rows());
        assert!(user.sees("expected: <91> but was: <90>"));

        // What is built is not asked about, and the settings reach the run.
        desk.write("Broken.java", "class Broken { int f() { return nothing; } }");
        user.commands(Key::R);
        user.clicks("Other sources");
        user.fills("Sources", desk.path("Broken.java").to_str().unwrap());
        user.clicks("Advanced");
        user.fills("JDK", &format!("{}\n", desk.path("shop").display()));
        assert!(user.sees("is no JDK"));
        assert_eq!(column(&desk.table("runs"), "status"), ["done", "failed"]);
        desk.ok("java test shop --source Broken.java");
        user.presses(Modifiers::NONE, Key::Escape);
        user.commands(Key::Num8);
        // The window may have seen the run while it was still going.
        user.waits_until(|user| user.sees("Run 3 · suite") && user.sees("Show its coverage"));
        user.clicks("Show its coverage");
        assert!(user.sees("1 did not compile") && user.sees("Line 8 is not covered"));
        user.types("t");
        assert!(user.sees("line 1: cannot find symbol"));
    });
}

#[test]
fn a_test_that_asserts_nothing_is_shown_with_its_patch() {
    apart(|| {
        let desk = shop();
        desk.replace(TILL_TEST, "assertEquals(3, till.add(3));\n        assertEquals(7, till.add(4));", "till.add(3);");
        let mut user = at_coverage(&desk);
        user.types("p");
        user.clicks("Choose a project…");
        user.types(&format!("{}\n", desk.path("shop").display()));
        user.clicks("Build and run");
        let added = "+        assertEquals(3, till.add(3));";
        assert!(desk.read("assertions.patch").contains(added) && user.sees(added));
        assert!(user.sees("it killed 0 and now kills 2") && user.sees("git -C "));
        assert_eq!(user.rows(), ["assertEquals(3, till.add(3)), testAdd, 2, 0, 2"]);

        drop(user);
        std::fs::remove_file(desk.path("assertions.patch")).unwrap();
        let mut user = at_coverage(&desk);
        user.types("p");
        assert!(user.sees("assertions.patch cannot be read") && user.rows().len() == 1);
    });
}
