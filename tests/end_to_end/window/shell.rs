use super::{at_the_sample, open, verdicts};
use crate::support::{Desk, column, parse_csv};
use egui::{Key, Modifiers, Role};
use egui_kittest::kittest::Queryable;

#[test]
fn a_wrong_folder_is_explained_in_the_form_and_a_right_one_is_mined() {
    let desk = Desk::with_shop();
    let mut user = open(&desk);
    user.clicks("Mine a folder of your own…");
    user.types(&format!("{}\n", desk.path("shp").display()));
    assert!(user.sees("Mine a folder") && user.sees("shp: No such file"));
    user.types(&format!("{}\n", desk.path("shop").display()));
    assert!(user.sees("Mined 6 triples from 5 tests"));

    user.clicks("Unlinked tests  1");
    assert!(user.sees("arithmeticWorks, it calls no production method"));
}

#[test]
fn a_dropped_folder_is_mined_and_dropped_labels_are_imported() {
    let desk = Desk::with_shop();
    let mut user = open(&desk);
    let mut drop_and_confirm = |name: &str| {
        user.drops(&desk.path(name));
        user.types("\n");
    };
    drop_and_confirm("shop");
    desk.write("given.csv", format!("key,verdict\n{},unsure\n", desk.keys("")[1]));
    drop_and_confirm("given.csv");
    user.commands(Key::Num2);
    assert_eq!(verdicts(&user, 2), ["unlabelled", "unsure"]);
}

#[test]
fn another_labellers_file_is_merged_and_the_study_is_packaged() {
    let (desk, mut user, keys) = at_the_sample();
    desk.ok("-w other.db mine --sample");
    desk.ok(&format!("-w other.db label triple {} unsure --by second", keys[1]));
    user.commands(Key::Num8);
    user.clicks("Merge…");
    user.types(&format!("{}\n", desk.path("other.db").display()));
    assert!(user.sees("Merged 0 runs and 1 label from 1 file."));
    user.clicks("Replication package…");
    user.types("\n");
    assert_eq!(column(&parse_csv(&desk.read("replication/labels/labels.csv")), "labeller"), ["second"]);
}

#[test]
fn a_foreign_file_is_refused_untouched_and_a_recent_workspace_is_found_again() {
    let (desk, mut user, keys) = at_the_sample();
    desk.write("thesis.db", "Not a database, but long enough to be taken for the header of one.");
    user.commands(Key::O);
    user.types(&format!("{}\n", desk.path("thesis.db").display()));
    assert!(user.sees("is not a testloom workspace"));
    assert!(desk.read("thesis.db").starts_with("Not a database"));

    user.asks_for("open testloom.db");
    assert!(user.sees(&format!("0 of {} labelled", keys.len())));
}

#[test]
fn the_theme_is_remembered() {
    let desk = Desk::empty();
    open(&desk).asks_for("light theme");
    let mut user = open(&desk);
    assert_eq!(user.0.ctx.theme(), egui::Theme::Light);
    user.clicks("Use the dark theme");
    assert_eq!(user.0.ctx.theme(), egui::Theme::Dark);
}

#[test]
fn a_question_mark_lists_the_keys() {
    let (desk, mut user, _) = at_the_sample();
    user.types("?1");
    assert!(user.sees("Pick the focal method"));
    user.presses(Modifiers::NONE, Key::Escape);
    assert!(!user.sees("Pick the focal method"));
    assert_eq!(desk.table("labels"), []);
}

#[test]
fn an_older_run_can_be_shown_and_repeated() {
    let (desk, _) = Desk::mined();
    desk.add_project("echo", "assertEquals", 2);
    desk.ok("mine echo");
    let mut user = open(&desk);
    user.commands(Key::Num8);
    user.types("j");
    user.clicks("Show its triples");
    assert_eq!(user.rows().len(), 6);
    user.clicks("Showing run 1");
    assert_eq!(user.rows().len(), 2);

    user.commands(Key::Num8);
    user.clicks("Run again");
    assert_eq!(desk.keys("--run 3"), desk.keys("--run 1"));
}

#[test]
fn a_table_exports_as_filtered_and_sorted() {
    let desk = Desk::empty();
    for (name, assertions) in [("north", 10), ("northeast", 9), ("south", 1)] {
        desk.add_project(name, "assertEquals", assertions);
    }
    desk.ok("mine north northeast south");
    let mut user = open(&desk);
    user.0.get_by_role_and_label(Role::TextInput, "Filter projects").focus();
    user.waits();
    user.types("north\n");
    for name in ["Sort by Triples", "Export projects"] {
        user.0.get_by_label(name).click_accesskit();
        user.waits();
    }
    user.types("\n");
    assert_eq!(column(&parse_csv(&desk.read("projects.csv")), "project"), ["northeast", "north"]);
}

#[test]
fn a_chart_exports_its_picture_and_its_numbers() {
    let (desk, _) = Desk::mined();
    let mut user = open(&desk);
    for format in ["PDF", "CSV"] {
        user.clicks("Export assert types");
        user.clicks(format);
        user.clicks("Write the file");
    }
    assert!(desk.bytes("assert-types.pdf").starts_with(b"%PDF"));
    assert_eq!(parse_csv(&desk.read("assert-types.csv")), desk.table("assert-types"));
}

#[test]
fn an_idle_window_asks_for_no_frames() {
    let (desk, _) = Desk::mined();
    let mut user = open(&desk);
    for screen in [Key::Num1, Key::Num2, Key::Num3, Key::Num4, Key::Num5, Key::Num6] {
        user.commands(screen);
        user.0.run_steps(60);
        assert!(!user.0.ctx.has_requested_repaint(), "{:?}", user.0.ctx.repaint_causes());
    }
}
