use super::open;
use crate::suggestions::DECODER;
use crate::support::{Desk, column, parse_csv};
use egui::{Key, Role};
use egui_kittest::kittest::Queryable;

#[test]
fn a_suggestion_is_made_labelled_and_inspected_and_its_heatmap_exported() {
    let (desk, keys) = Desk::mined();
    desk.ok(&format!("model download {DECODER}"));
    desk.write("settings.json", r#"{"suggest": {"candidates": 2, "max_tokens": 10}}"#);
    let mut user = open(&desk);
    user.commands(Key::Num9);
    user.0.get_by_label(&format!("Use {DECODER}")).click_accesskit();
    user.waits();
    user.commands(Key::Num2);
    user.types("jg");
    let predictions = desk.table("predictions");
    assert_eq!(predictions[0]["triple"], keys[1]);

    user.clicks("Mark suggestion 1 unsure");
    assert_eq!(column(&desk.table("labels"), "key"), [&predictions[0]["key"]]);
    user.commands(Key::Z);
    assert_eq!(desk.table("labels"), []);

    user.clicks("See the attention of suggestion 1");
    let of_all_tokens = user.rows();
    user.types("j");
    assert!(user.sees("Summary: ") && user.rows() != of_all_tokens);
    user.clicks("All heads");
    user.waits_until(|user| user.sees("Layer 2, head 3"));
    user.clicks("Layer 2, head 3");
    for button in ["Export…", "Every input token", "CSV", "Write the file"] {
        user.clicks(button);
    }
    desk.ok(&format!("assert attention {} --layer 2 --head 3 -o same.csv", keys[1]));
    assert_eq!(parse_csv(&desk.read("attention.csv")), parse_csv(&desk.read("same.csv")));

    user.clicks("With and without summary");
    user.clicks("Suggest both ways");
    user.waits_until(|user| {
        user.0.query_all_by_role_and_label(Role::Image, &format!("Attention of {DECODER}")).count() == 2
    });
    let summaries = user.rows().into_iter().filter(|row| row.starts_with("Summary"));
    assert_eq!(summaries.map(|row| row.starts_with("Summary: 0 tokens")).collect::<Vec<_>>(), [false, true]);
}

#[test]
fn a_model_that_is_not_there_is_named_and_nothing_is_downloaded() {
    let (desk, _) = Desk::mined();
    desk.write("settings.json", r#"{"suggest": {"model": {"model": "nobody/nothing"}}}"#);
    let mut user = open(&desk);
    user.commands(Key::Num2);
    user.types("g");
    assert!(user.sees("Suggesting failed") && user.sees("nobody/nothing"));
}
