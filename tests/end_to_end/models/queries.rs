//! Generating queries with a scripted endpoint.

use super::server::{Answer, Request, Server};
use crate::support::{Desk, column};
use serde_json::{Value, json};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

const GUIDE: &str = "# Loans\nA loan lasts 21 days. A loan is free.\n# Fines\nA fine is 20 cents.\n# Noise\nStatic.";

/// The replies to a prompt of the templates that [`desk`] writes.
fn script(prompt: &str) -> &'static [&'static str] {
    match prompt.split_once(' ').unwrap() {
        ("facts", text) if text.contains("loan") => {
            &["Sure:\n1. A loan lasts 21 days.\n2. A loan is free.\n3. A loan lasts 99 days."]
        }
        ("facts", text) if text.contains("fine") => &["- A fine is 20 cents."],
        ("question", "A loan lasts 21 days.") => &["How long is a loan before renewal?"],
        ("question", "A loan is free.") => &["What is the term of a loan before renewal?"],
        ("question", "A fine is 20 cents.") => &["Is a loan dear?"],
        ("variation", _) => &[
            "What term has a loan?",
            "how long is a LOAN before renewal?",
            "Who signs a loan?",
            "How long is a loan after renewal?",
        ],
        ("negative", _) => &["Who grants a loan?", "Which term has a loan?"],
        ("judge", pair) if pair.contains("term") || pair.contains("bikes") || pair.contains("arrive") => &["Yes."],
        ("judge", _) => &["No."],
        _ => &["<<< static >>>"],
    }
}

fn prompt(request: &Request) -> &str {
    request.body["messages"][1]["content"].as_str().unwrap_or_default()
}

fn answer(request: &Request, script: fn(&str) -> &'static [&'static str]) -> Answer {
    if let Some(texts) = request.body["input"].as_array() {
        let vector = |text: &Value| {
            ["loan", "fine", "static"].map(|word| 0.01 + f64::from(text.to_string().to_lowercase().contains(word)))
        };
        let data: Vec<_> =
            texts.iter().enumerate().map(|(at, it)| json!({ "index": at, "embedding": vector(it) })).collect();
        return Answer::json(200, json!({ "data": data }));
    }
    let replies = script(prompt(request)).iter().cycle().take(request.body["n"].as_u64().unwrap_or(1) as usize);
    let choice = |(at, text)| json!({ "index": at, "message": { "content": text }, "finish_reason": "stop" });
    Answer::json(200, json!({ "choices": replies.enumerate().map(choice).collect::<Vec<_>>() }))
}

fn desk() -> Desk {
    let desk = Desk::empty();
    desk.write("docs/guide.md", GUIDE);
    for (task, value) in [
        ("facts", "passage"),
        ("question", "fact"),
        ("variation", "question"),
        ("negative", "question"),
        ("judge", "second"),
    ] {
        desk.write(&format!("prompts/{task}.txt"), format!("{task} {{{{ {value} }}}}"));
    }
    desk
}

fn generate(server: &Server, flags: &str) -> String {
    let model = format!("--model openai:m --embedder openai:e --endpoint {}/v1 --key-variable ''", server.url);
    format!("cache generate {flags} {model} --retries 0 --top 1 --variations 4 --prompts prompts")
}

fn funnel(desk: &Desk) -> String {
    let rows = desk.table("funnel");
    rows.iter().map(|row| format!("{} {} {}", row["stage"], row["fate"], row["items"])).collect::<Vec<_>>().join(", ")
}

#[test]
fn each_stage_drops_what_it_should_and_garbage_is_retried_then_counted() {
    let (desk, server) = (desk(), Server::start(|request| answer(request, script)));
    assert_eq!(desk.json(&generate(&server, "docs"))["judged"], true);
    assert_eq!(
        funnel(&desk),
        "passage kept 3, fact kept 3, fact unparsed 1, fact unsupported 1, question kept 1, question not-retrieved 1, \
         question same-meaning 1, variation kept 1, variation duplicate 1, variation drifted 2, model-negative kept 1, \
         model-negative same-meaning 1, rule-negative kept 1"
    );
    assert_eq!(server.requests().iter().filter(|it| prompt(it) == "facts Noise: Static.").count(), 3);
    let queries = desk.table("queries");
    let of = |kind: &str| queries.iter().find(|row| row["kind"] == kind).unwrap();
    assert_eq!(
        [&of("variation")["answer"], &of("variation")["source"]],
        ["A loan lasts 21 days.", "docs/guide.md, Loans"]
    );
    let in_group = ["variation", "opposite", "model-negative"].map(|kind| of(kind)["group"] == of("question")["group"]);
    assert_eq!(in_group, [true, false, false]);
}

#[test]
fn a_sets_questions_go_straight_to_the_variations_and_the_papers_preset_judges_nothing() {
    let (desk, server) = (desk(), Server::start(|request| answer(request, script)));
    desk.write("log.csv", "query,group\nHow long is a loan before renewal?,a\nLoan length?,a\n");
    desk.ok("cache import log.csv");
    desk.ok(&generate(&server, "--set log --preset paper"));
    assert_eq!(funnel(&desk), "question kept 1, variation kept 3, variation duplicate 1, model-negative kept 2");
    assert_eq!(server.requests().len(), 2);
}

#[test]
fn a_model_that_always_says_no_is_not_used_as_a_judge() {
    let server =
        Server::start(|request| answer(request, |it| if it.starts_with("judge") { &["No"] } else { script(it) }));
    let desk = desk();
    assert!(desk.ok(&generate(&server, "docs")).contains("failed its trial"));
    assert!(funnel(&desk).contains("question unjudged 1, variation kept 2"), "{}", funnel(&desk));
}

#[test]
fn a_resumed_run_asks_only_for_what_it_lacks_with_the_recorded_prompts() {
    let down = Arc::new(AtomicBool::new(true));
    let is_down = down.clone();
    let server =
        Server::start(move |request| match is_down.load(Relaxed) && prompt(request).starts_with("variation") {
            true => Answer::new(503, "down"),
            false => answer(request, script),
        });
    let (desk, whole) = (desk(), desk());
    desk.fails(&generate(&server, "docs"), "503");
    let asked = server.requests().len();
    down.store(false, Relaxed);
    desk.write("prompts/variation.txt", "{{ broken");
    desk.ok("resume 1");
    assert!(
        server.requests()[asked..]
            .iter()
            .all(|it| !prompt(it).starts_with("facts") && !prompt(it).starts_with("question"))
    );
    whole.ok(&generate(&server, "docs"));
    assert_eq!(desk.table("queries"), whole.table("queries"));

    let command = whole.table("runs")[0]["command"].clone();
    whole.ok(command.strip_prefix("testloom ").unwrap());
    assert_eq!(column(&whole.table("query-sets"), "hash"), [&desk.table("query-sets")[0]["hash"]; 2]);
}

#[test]
fn the_usual_prompts_can_be_edited_and_a_wrong_one_is_named() {
    let (desk, server) = (Desk::empty(), Server::start(|request| answer(request, |_| &["%%%"])));
    desk.ok("cache prompts prompts");
    desk.fails("cache prompts prompts", "may hold your edits");
    desk.fails(&generate(&server, "--sample"), "passage: 8 kept\n  fact: 8 unparsed");
    desk.replace("prompts/question.txt", "{{ fact }}", "{{ fcat }}");
    desk.fails(&generate(&server, "--sample"), "question.txt is wrong");
    assert_eq!(desk.table("runs").len(), 1);
}

/// A PDF with these contents of pages, and these entries in its trailer.
fn pdf(pages: &[&str], trailer: &str) -> String {
    let kids: Vec<_> = (0..pages.len()).map(|at| format!("{} 0 R", 5 + 2 * at)).collect();
    let mut objects = vec![
        "<< /Type /Catalog /Pages 2 0 R >>".into(),
        format!("<< /Type /Pages /Kids [{}] /Count {} /MediaBox [0 0 600 800] >>", kids.join(" "), pages.len()),
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>".into(),
        format!("<< /Filter /Standard /V 1 /R 2 /P -4 /O <{0}> /U <{0}> >>", "ab".repeat(32)),
    ];
    for page in pages {
        let contents = objects.len() + 2;
        objects.push(format!(
            "<< /Type /Page /Parent 2 0 R /Resources << /Font << /F 3 0 R >> >> /Contents {contents} 0 R >>"
        ));
        objects.push(format!("<< /Length {} >>\nstream\n{page}\nendstream", page.len()));
    }
    let (mut file, mut table, size) = (String::from("%PDF-1.4\n"), String::new(), objects.len() + 1);
    for (number, object) in (1..).zip(objects) {
        table += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    let end = format!("trailer\n<< /Size {size} /Root 1 0 R {trailer} >>\nstartxref\n{}\n%%EOF", file.len());
    format!("{file}xref\n0 {size}\n0000000000 65535 f \n{table}{end}")
}

#[test]
fn a_pdf_is_read_by_page_and_what_cannot_be_read_is_named() {
    let (desk, server) = (desk(), Server::start(|request| answer(request, script)));
    let (text, picture) = ("BT /F 12 Tf 50 700 Td (A loan lasts 21 days.) Tj ET", "0 0 99 99 re f");
    desk.write("pdfs/a.pdf", pdf(&[picture, text, "BT /Missing 12 Tf (x) Tj ET"], ""));
    desk.write("pdfs/b.pdf", pdf(&[text], "/Encrypt 4 0 R /ID [<01> <01>]"));
    desk.write("pdfs/c.pdf", "no PDF");
    let found = desk.json(&generate(&server, "pdfs"));
    let expected =
        [("a.pdf, page 1", "scanned"), ("a.pdf, page 3", "damaged"), ("b.pdf", "encrypted"), ("c.pdf", "not a PDF")];
    for (at, (place, reason)) in expected.into_iter().enumerate() {
        let it = &found["unreadable"][at];
        assert!(it["place"] == format!("pdfs/{place}") && it["reason"].to_string().contains(reason), "{it}");
    }
    assert_eq!(desk.table("queries")[0]["source"], "pdfs/a.pdf, page 2");
    desk.write("scan.pdf", pdf(&[picture], ""));
    desk.fails(&generate(&server, "scan.pdf"), "scan.pdf, page 1: it has no text, so it is scanned");
}
