use super::{EMPTINESS, FAILING, PASSING, fenced, reply, serve};
use crate::java::shop;
use crate::models::server::Answer;
use crate::support::{Desk, TILL, column};
use serde_json::json;

#[test]
fn only_a_suite_that_passes_and_reaches_its_subject_succeeds() {
    let (desk, (_server, models)) = (
        shop(),
        serve(&["m"], |it| match it.earlier {
            0 => reply(&format!(
                "Here it is.\n```java\n{PASSING}\n```\nAnd one more:\n```java\n{EMPTINESS}\n@Test void cut("
            )),
            1 => fenced(FAILING),
            2 => fenced("@Test void idles() { assertEquals(2, 1 + 1); }"),
            3 => fenced("class TillTest { }"),
            4 => reply("I cannot help with that."),
            5 => fenced("@Test void peeks() { assertEquals(0, new Till().total); }"),
            6 => fenced(&format!(
                "class Till {{ int grow() {{ return 1; }} }}\nclass T {{ {} }}",
                PASSING.replace("add(3)", "grow()")
            )),
            7 => fenced("@Test void divides() { new Till().add(1 / 0); }"),
            8 => fenced("@Test void leaves() { new Till(); System.exit(0); }"),
            _ => {
                Answer::json(400, json!({ "error": { "message": "This model's maximum context length is 9 tokens" } }))
            }
        }),
    );
    let found = desk.json(&format!("ability run shop {models} --repetitions 10 --prices 2/10 --allow-build"));
    assert_eq!(json!([found["subjects"], found["attempts"], found["successes"]]), json!([1, 10, 1]));

    let passes = desk.table("passes");
    let endings =
        "passed assertion-failed not-reached no-test no-code private-access unknown-name exception crashed too-long";
    assert_eq!(column(&passes, "ending").join(" "), endings);
    let good = |name: &str| passes[0][name].as_str();
    assert_eq!(["tests", "branch_coverage", "method_coverage", "price"].map(good), ["2", "1", "0.6", "0.0003"]);
    assert_eq!(good("repairs"), "prose,several-blocks,missing-imports,cut-off,no-class");
    assert!(good("prompt").contains(desk.read(TILL).trim()) && good("suite").contains("class TillGeneratedTest"));
    assert!(passes[5]["messages"].contains("total has private access"), "{:?}", passes[5]);
    assert_eq!([&passes[2]["state_in_oracle"], &passes[0]["state_in_oracle"]], ["0", "1"]);

    let success = &desk.json("ability report")["success"][0];
    assert_eq!(json!([success["model"], success["success"], success["combined"]]), json!(["m", 0.1, 1.0]));
    for figure in ["success", "causes"] {
        desk.ok(&format!("figure {figure} -o {figure}.svg"));
    }
    assert!(desk.read("causes.svg").contains("private"));
    desk.fails("figure survival -o survival.svg", "no multi-pass attempts");
}

#[test]
fn passes_merge_until_one_fails_and_a_run_resumes_without_asking_twice() {
    let (desk, (server, models)) = (
        shop(),
        serve(&["m"], |it| match (it.earlier, it.pass) {
            (2, _) => Answer::new(503, "down"),
            (_, 1) => fenced(PASSING),
            (_, 2) => fenced(EMPTINESS),
            _ => fenced(FAILING),
        }),
    );
    let command = format!("ability run shop {models} --repetitions 1 --multi-pass 1 --allow-build");
    desk.fails(&command, "503");
    assert!(desk.exits(0, "ability report").1.contains("1 attempt not yet done"));
    let source = desk.read(TILL);
    desk.write(TILL, format!("{source}\n"));
    desk.fails("resume 1", "have changed");
    desk.write(TILL, source);
    desk.ok("resume 1");

    let (passes, asked) = (desk.table("passes"), server.requests());
    assert_eq!(asked.len(), 5);
    assert_eq!(column(&passes, "ending"), ["passed", "passed", "passed", "assertion-failed"]);
    assert_eq!(column(&passes, "kept"), ["true", "false", "true", "false"]);
    assert_eq!(column(&passes, "tests"), ["1", "1", "2", "3"]);
    let last = asked[4].body["messages"].as_array().unwrap();
    let roles: Vec<_> = last.iter().map(|it| it["role"].as_str().unwrap()).collect();
    assert_eq!(roles, ["system", "user", "assistant", "user", "assistant", "user"]);
    assert!(last[4]["content"].as_str().unwrap().contains(EMPTINESS));
    assert_eq!(column(&desk.table("success"), "passes"), ["1", "2"]);
    assert_eq!(column(&desk.table("survival"), "attempts"), ["1", "1", "0"]);
    assert_eq!(column(&desk.table("wins"), "mean_branch_with_multi"), ["0", "1"]);
}

#[test]
fn the_estimate_asks_nothing_and_follows_the_preset_and_the_prices() {
    let (desk, (server, models)) = (Desk::with_shop(), serve(&["a", "b"], |_| reply("")));
    let found = desk.json(&format!("ability run --sample {models} --preset paper --prices 1/2,10/20 --estimate"));
    assert_eq!(json!([found["subjects"], found["attempts"]]), json!([11, 2 * 11 * (50 + 25)]));
    let figure = |model: usize, name: &str| found["estimates"][model][name].as_f64().unwrap();
    assert!((figure(0, "price") * 1e6 - figure(0, "input_tokens") - 2.0 * figure(0, "output_tokens")).abs() < 1e-3);
    assert!(
        (figure(1, "price") / figure(0, "price") - 10.0).abs() < 1e-9 && figure(0, "most_price") > figure(0, "price")
    );

    desk.fails(&format!("ability run shop {models} --preset paper"), "shop.Till has no repOK");
    desk.fails(&format!("ability run shop {models} --class TillTest"), "no class called TillTest");
    desk.fails(&format!("ability run shop {models} --model openai:A"), "two models are called A");
    desk.exits(2, &format!("ability run shop {models} --prices 1/2"));
    desk.exits(2, &format!("ability run shop {models} --repetitions 0"));
    desk.ok("ability prompts mine");
    desk.write("mine/first.txt", "Test {{ klass }}");
    desk.fails(&format!("ability run shop {models} --prompts mine"), "first.txt is wrong");
    desk.fails("ability report", "no experiment yet");
    assert!(server.requests().is_empty() && desk.table("runs").is_empty());
}
