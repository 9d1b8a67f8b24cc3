//! Fine-tuning, mostly of a tiny model on a task that it can learn: the summary decides the assertion.

use super::{Running, tiny_t5};
use crate::support::{Desk, Row, column};
use serde_json::{Value, json};

const TRAIN: &str = "assert train --model tiny --device cpu --learning-rate 0.01";
const AWKWARD: &str = "f(a<b ? \"{x}  \\t^~`\ta\" : 'é', \"中😀 <0x41>\");\n<focal-method> <AssertPlaceHolder>;";

/// With a validation split that goes `with` the lesson, or against it.
fn desk(with: bool) -> Desk {
    let (desk, mut lines) = (Desk::empty(), String::new());
    for at in 0..40 {
        let split = ["train", "validation", "test"][usize::from(at >= 32) + usize::from(at >= 36)];
        let (summary, assertion) = [("Y", "assertTrue(x)"), ("N", "assertEquals({}, x)")][at % 2];
        let assertion = if with || split != "validation" { assertion } else { "QQQQQQ" };
        let prefix = format!("t({}) {{ <AssertPlaceHolder>; }}", "a".repeat(at / 2 % 2));
        let example = json!({ "split": split, "prefix": prefix, "focal": "f()", "summary": summary, "assertion": assertion, "key": format!("k{at}") });
        lines += &format!("{example}\n");
    }
    desk.write("lesson.jsonl", lines);
    desk.ok("dataset import lesson.jsonl");
    tiny_t5::write(&desk, "tiny");
    desk
}

fn numbers(rows: &[Row], name: &str) -> Vec<f64> {
    column(rows, name).into_iter().filter_map(|cell| cell.parse().ok()).collect()
}

fn losses(desk: &Desk, training: &str) -> Vec<Row> {
    desk.table("losses").into_iter().filter(|row| row["training"] == training).collect()
}

#[test]
fn the_ablation_finds_what_only_the_summary_tells() {
    let desk = desk(true);
    let found = desk.json(
        "assert ablate --model tiny --device cpu --learning-rate 0.01 --epochs 40 --patience 40 --dropout 0 -o m",
    );
    assert_eq!(json!([found["only_a"], found["only_b"]]), json!([2, 0]), "{found}");
    let scores = desk.table("scores");
    assert_eq!(column(&scores, "generator"), ["m-with-summary", "m-without-summary"]);
    assert_eq!(numbers(&scores, "exact_match"), [1.0, 0.5]);
    let mut files: Vec<_> =
        desk.path("m/m-with-summary").read_dir().unwrap().map(|it| it.unwrap().file_name()).collect();
    files.sort();
    assert_eq!(
        files,
        ["config.json", "generation_config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"]
    );
    // The folder says how to ask it, and on what it was trained.
    assert!(desk.ok("assert predict --model m/m-without-summary").contains("fine-tuned, without summaries"));
    desk.replace("lesson.jsonl", "f()", "g()");
    desk.ok("dataset import lesson.jsonl");
    assert!(desk.ok("assert predict --model m/m-with-summary").contains("fine-tuned on another dataset"));
}

#[test]
fn a_killed_run_resumes_to_the_same_weights() {
    let (desk, flags) = (desk(true), "--epochs 3 --similar --preset saga --batch-size 8");
    desk.ok(&format!("{TRAIN} {flags} -o whole"));
    let db = desk.database("testloom.db");
    db.execute_batch(
        "CREATE TRIGGER stall AFTER INSERT ON losses WHEN new.step = 7 BEGIN
           SELECT (WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n);
         END",
    )
    .unwrap();
    let mut running = Running::start(&mut desk.command(&format!("{TRAIN} {flags} -o broken")));
    running
        .wait_until(|| db.query_row("SELECT count(*) FROM losses", [], |row| row.get::<_, u32>(0)).unwrap() == 12 + 6);
    drop(running);
    db.execute_batch("DROP TRIGGER stall").unwrap();
    desk.fails(&format!("{TRAIN} -o broken"), "is not empty");
    let own = desk.read("broken/config.json");
    desk.write("broken/config.json", desk.read("tiny/config.json"));
    desk.fails("resume 3", "now holds another model");
    desk.write("broken/config.json", own);
    assert_eq!(desk.json("resume 3")["steps"], 12);
    assert_eq!(desk.bytes("broken/model.safetensors"), desk.bytes("whole/model.safetensors"));
    assert_eq!(numbers(&losses(&desk, "broken"), "loss"), numbers(&losses(&desk, "whole"), "loss"));
    assert!(!desk.path("broken/checkpoint.resume").exists());
}

#[test]
fn gradients_add_up_over_the_passes_of_a_batch() {
    let desk = desk(true);
    let [whole, parts] = [16, 3].map(|micro| {
        desk.ok(&format!("{TRAIN} --dropout 0 --batch-size 16 --micro-batch {micro} -o m{micro}"));
        numbers(&losses(&desk, &format!("m{micro}")), "loss")
    });
    assert!(whole.len() == 6 && whole[5] < whole[0], "{whole:?}");
    assert!(whole.iter().zip(&parts).all(|(a, b)| (a - b).abs() < 1e-3), "{whole:?} {parts:?}");
}

#[test]
fn training_stops_early_and_keeps_its_best() {
    let (desk, flags) = (desk(false), "--schedule constant --warmup 0 --patience 2");
    let found = desk.json(&format!("{TRAIN} {flags} --epochs 50 -o early"));
    let (steps, best) = (found["steps"].as_u64().unwrap(), found["best_step"].as_u64().unwrap());
    assert_eq!((&found["stopped_early"], steps), (&json!(true), best + 2 * 4));
    desk.ok(&format!("{TRAIN} {flags} --max-steps {best} --epochs 50 -o best"));
    assert_eq!(desk.bytes("early/model.safetensors"), desk.bytes("best/model.safetensors"));
}

#[test]
fn a_loss_that_is_no_number_stops_training_and_leaves_the_last_good_model() {
    let desk = desk(true);
    // Each step multiplies the weights by a thousand.
    let flags = "--schedule constant --warmup 0 --weight-decay 100000 --validate-every 1 --patience 99 --epochs 20";
    let (_, errors) = desk.exits(1, &format!("{TRAIN} {flags} -o m"));
    assert!(errors.contains("turned NaN") && errors.contains("stays in"), "{errors}");
    assert_eq!(desk.json("assert predict --model m --max-tokens 4")["n"], 4);
}

#[test]
fn what_cannot_be_trained_is_refused_before_anything_is_written() {
    let desk = desk(true);
    desk.fails(&format!("{TRAIN} -o tiny"), "is not empty");
    desk.fails(&format!("{TRAIN} --precision int8 -o m"), "in f32");
    desk.fails(&format!("{TRAIN} --max-input 513 -o m"), "at most 512 tokens");
    desk.fails(&format!("{TRAIN} --max-input 3 -o m"), "no room");
    desk.fails(&format!("{TRAIN} --dataset other -o m"), "there are lesson");
    for wrong in ["--dropout 1", "--batch-size 0", "--warmup NaN", "--clip=-1"] {
        desk.exits(2, &format!("{TRAIN} {wrong} -o m"));
    }
    assert!(!desk.path("m").exists());
}

#[test]
fn the_published_t5_learns_and_its_tokenizer_comes_to_keep_java() {
    let desk = desk(true);
    // Each step is on all the examples, so that their losses can be compared.
    let batch = "--batch-size 32 --micro-batch 32";
    desk.ok(&format!("assert train --model google-t5/t5-small --device cpu --max-steps 3 {batch} --dropout 0 -o m"));
    let found = numbers(&losses(&desk, "m"), "loss");
    assert!(found[2] < found[0], "{found:?}");
    let tokenizer = tokenizers::Tokenizer::from_bytes(desk.bytes("m/tokenizer.json")).unwrap();
    let encoded = tokenizer.encode(AWKWARD, true).unwrap();
    assert_eq!(tokenizer.decode(encoded.get_ids(), true).unwrap(), AWKWARD);
    assert!(
        ["<focal-method>", "<AssertPlaceHolder>", "{"]
            .iter()
            .all(|one| encoded.get_tokens().iter().any(|token| token == one))
    );
    let mut command = desk.command("model generate --model m --max-tokens 1 --prompt");
    assert_eq!(super::json_of(command.arg(AWKWARD))["input_ids"], Value::from(encoded.get_ids()));
}
