use super::open;
use super::user::User;
use crate::evaluation::study;
use crate::support::{Desk, column};
use egui::{Key, Modifiers};
use egui_kittest::kittest::Queryable;

fn at_assertions(desk: &Desk) -> User {
    desk.write("settings.json", r#"{"labeller": "first"}"#);
    let mut user = open(desk);
    user.commands(Key::Num3);
    user
}

/// What each listed example's row begins with.
fn listed(user: &User) -> Vec<String> {
    user.rows().iter().map(|row| row.split(", ").next().unwrap().into()).collect()
}

#[test]
fn the_empty_screen_mines_the_sample_and_scores_retrieval_on_it() {
    let desk = Desk::empty();
    let mut user = at_assertions(&desk);
    user.clicks("Try retrieval on the sample");
    let scores = desk.table("scores");
    assert_eq!(column(&scores, "generator"), ["retrieval", "adapted"]);
    assert_eq!(desk.table("datasets")[0]["split_by"], "class");
    let bleu: f64 = scores[1]["bleu4"].parse().unwrap();
    assert!(user.sees(&format!("BLEU-4 of adapted: {bleu:.1}")));

    user.presses(Modifiers::NONE, Key::Escape);
    for tab in ["d", "t", "r", "e"] {
        user.types(tab);
        user.0.run_steps(60);
        assert!(!user.0.ctx.has_requested_repaint(), "{tab}: {:?}", user.0.ctx.repaint_causes());
    }
}

#[test]
fn cells_bars_and_counts_open_their_examples() {
    let desk = study();
    let mut user = at_assertions(&desk);
    user.follows("Exact match % of b: 33.3");
    assert_eq!(listed(&user), ["exact match: assertEquals(1,n.one())", "exact match: assertNull(n.none())"]);
    user.types("r");
    user.picks("Exact match by type", 0);
    assert_eq!(listed(&user), ["exact match: assertTrue(n.odd())"]);
    user.types("r");
    user.clicks("Only the second  1");
    assert_eq!(listed(&user), ["exact match: assertNull(n.none())"]);
    assert!(user.sees("assertNotNull(n.none())"));
    user.types("r");
    user.picks("Overlap of the exact matches", 0);
    assert_eq!(user.rows().len(), 3);

    user.types("d");
    user.clicks("Browse near-duplicates");
    assert!(user.rows().len() == 1 && user.sees("TEST 1") && user.sees("TRAIN 1"));
}

#[test]
fn answers_are_labelled_by_keyboard_and_count_as_acceptable() {
    let desk = study();
    let mut user = at_assertions(&desk);
    let verdicts = || column(&desk.table("answers --generators a"), "verdict").join(",");
    user.types("e");
    // The first answer is exact, and takes no verdict.
    user.types("1u21");
    assert_eq!(verdicts(), ",,,incorrect,correct,");
    assert!(user.sees("2 of 2 labelled") && listed(&user)[3].starts_with("labelled incorrect"));
    assert_eq!(column(&desk.table("labels"), "labeller"), ["first", "first"]);

    user.commands(Key::Z);
    assert_eq!(verdicts(), ",,,incorrect,,");
    // Undoing went back to that answer.
    user.types("3k0");
    assert_eq!(verdicts(), ",,,incorrect,,");
    user.types("1r");
    user.clicks("Equivalence");
    assert!(user.sees("Acceptable % of a: 83.3"));

    user.commands(Key::L);
    user.types("second\n");
    assert!(user.sees("Acceptable % of a: 66.7"));
}

#[test]
fn too_few_repositories_are_named_and_the_split_by_class_is_offered() {
    let desk = Desk::empty();
    desk.ok("mine --sample");
    let mut user = at_assertions(&desk);
    user.clicks("Build a dataset…");
    user.types("mine\n");
    assert!(user.sees("this run has 1") && desk.table("datasets").is_empty());
    user.clicks("Split by class instead");
    user.clicks("Build");
    let built = &desk.table("datasets")[0];
    assert!(built["dataset"] == "mine" && user.sees(&built["hash"][..16]));

    user.clicks("Export…");
    user.clicks("Write the files");
    user.clicks("Import…");
    user.types(&format!("{}\n", desk.path("mine").display()));
    assert_eq!(column(&desk.table("datasets"), "hash"), [&built["hash"]; 2]);
    assert!(user.sees("Dataset: mine-2"));
}

#[test]
fn generators_are_added_and_a_misaligned_file_is_explained() {
    let desk = study();
    let mut user = at_assertions(&desk);
    user.types("a");
    user.clicks("Filtered");
    user.clicks("Add");
    assert!(user.sees("Exact match % of b-filtered"));

    desk.write("short.txt", "fail()\n");
    user.types("a");
    user.clicks("File");
    user.types(&format!("{}\n", desk.path("short.txt").display()));
    assert!(user.sees("it has 1 prediction and the test split has 6"));
    assert_eq!(column(&desk.table("scores"), "generator"), ["a", "b", "b-filtered"]);
}

#[test]
fn the_training_form_fills_in_its_command_and_explains_a_refusal() {
    let desk = study();
    desk.write("model/config.json", "{}");
    let mut user = at_assertions(&desk);
    user.asks_for("fine-tune");
    user.clicks("SAGA");
    assert!(user.sees("--preset saga") && user.sees("--batch-size 256"));
    user.0.get_by_label_contains("Model: ").click();
    user.waits();
    user.0.get_by_label("Another…").click();
    user.waits();
    let folder = desk.path("model").display().to_string();
    user.fills("Hub id or folder", &folder);
    user.fills("Output folder", &format!("{folder}\n"));
    assert!(user.sees("is not empty"));
}

#[test]
fn another_programs_training_shows_live_and_a_point_opens_its_batch() {
    let desk = study();
    let mut user = at_assertions(&desk);
    user.types("t");
    assert!(user.sees("No training yet"));
    let database = desk.database("testloom.db");
    let training = "INSERT INTO trainings (id, run, dataset, name, folder, steps, done, base)
                    VALUES (1, 1, 1, 'tuned', 'tuned', 2, 0, '{}')";
    database.execute(training, []).unwrap();
    for (step, loss) in [(1, 2.345), (2, 1.234)] {
        database.execute("INSERT INTO losses VALUES (1, ?, 1, ?, NULL, 0.1, 1, '[1]')", (step, loss)).unwrap();
        user.waits_until(|user| user.sees(&loss.to_string()));
    }
    user.picks("Loss", 1);
    assert!(user.sees("the batch of step 2") && user.sees("TRAIN 1"));
}
