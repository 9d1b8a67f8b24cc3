use super::java::apart;
use super::open;
use crate::java::hints::{completing, locked};
use crate::search_results::searched;
use crate::support::parse_csv;
use egui::{Key, Modifiers};

#[test]
fn a_hint_that_ends_a_plateau_opens_from_its_mark() {
    apart(|| {
        let (desk, (_server, model)) = (locked(), completing("Lock.open(\"sesame\");"));
        let budget = "--executions 3000 --plateau 2 --queries 1 --no-mutation --allow-build";
        desk.ok(&format!("search java shop --class Lock --preset codamosa {model} {budget}"));
        let mut user = open(&desk);
        user.commands(Key::Num5);
        assert!(user.sees("2 of 2") && user.sees("Line 5 is covered"));
        user.picks("Coverage over time", 0);
        assert!(user.sees("It won 1 branch, and ended a plateau.") && user.sees("sesame"));
        user.clicks("Prompt");
        assert!(user.sees("public class Lock"));
        user.clicks("Line 5");
        user.types("v");
        assert!(user.sees("LockSearchTest") && user.sees("sesame"));

        user.clicks("Hints  1");
        user.clicks("Export hints");
        user.clicks("Write the file");
        let hints = desk.table("search-hints");
        assert!(hints[0]["reply"].contains("sesame") && hints[0]["ended_plateau"] == "true");
        assert_eq!(parse_csv(&desk.read("search-hints.csv"))[0]["prompt"], hints[0]["prompt"]);

        // The form starts from that search, and the screen turns to the new one.
        user.commands(Key::T);
        user.clicks("Random");
        user.clicks("Search");
        user.clicks("Source");
        for text in ["random 3000 executions · seed 0", "1 of 2", "Line 5 is partly"] {
            assert!(user.sees(text), "{text}");
        }
        user.types("c");
        assert!(user.sees("too few seeds") && user.sees("A 50.0%, B 100.0%"));
        user.presses(Modifiers::NONE, Key::Escape);
        for tab in ["s", "c"] {
            user.types(tab);
            user.0.run_steps(60);
            assert!(!user.0.ctx.has_requested_repaint(), "{tab}: {:?}", user.0.ctx.repaint_causes());
        }
    });
}

#[test]
fn the_comparison_is_that_of_the_command_line_and_leads_to_its_searches() {
    let desk = searched();
    let mut user = open(&desk);
    user.commands(Key::Num5);
    assert!(user.sees("Search 10 of run 1"));
    user.types("jj");
    assert!(user.sees("Search 8 of run 1") && user.sees("17 of 20"));
    user.types("c");
    assert_eq!(user.rows()[1], "shop.Till, 4, 4, 77.5, 17.5, 60.0, 0.0286, 1.00, better");
    user.clicks("Export subjects");
    user.clicks("Write the file");
    assert_eq!(desk.read("search-comparison.csv"), desk.ok("export search-comparison"));
    user.picks("Median coverage by subject", 1);
    assert!(user.sees("Search 10 of run 1"));
}

#[test]
fn a_dropped_python_folder_opens_its_form_and_is_searched() {
    let desk = crate::support::Desk::empty();
    desk.write("shop/lock.py", crate::python::hints::LOCK);
    desk.write("shop/needy.py", "import absent_package\ndef f(): pass\n");
    let mut user = open(&desk);
    user.drops(&desk.path("shop"));
    assert!(user.sees("gets a pytest file") && user.sees("search python --path"));
    user.fills("Modules", "lock, needy");
    user.sets("executions", "300");
    user.clicks("Search");
    assert!(user.sees("Importing it fails") && user.sees("No module named 'absent_package'"));
    user.types("j");
    assert!(user.sees("1 of 2") && user.sees("Line 6 is not covered") && user.sees("4 of 5"));
    user.types("v");
    assert!(user.sees("test_lock_search.py") && user.sees("assert unlock("));
}
