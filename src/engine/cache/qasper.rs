//! The questions of Qasper (Dasigi et al., 2021), from its JSON.

use super::documents::has_extension;
use super::set::{QUESTION, Query};
use super::wording::{gist, on_one_line};
use crate::engine::error::refuse;
use crate::engine::report::read;
use crate::engine::{Error, Result};
use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::{Map, Value};
use std::path::Path;

#[derive(Deserialize)]
struct Paper {
    qas: Vec<Question>,
}

#[derive(Deserialize)]
struct Question {
    question: String,
    answers: Vec<Annotation>,
}

#[derive(Deserialize)]
struct Annotation {
    answer: Answer,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Answer {
    unanswerable: bool,
    extractive_spans: Vec<String>,
    yes_no: Option<bool>,
    free_form_answer: String,
}

impl Answer {
    fn text(&self) -> Option<String> {
        let yes_no = self.yes_no.map_or("", |yes| if yes { "Yes" } else { "No" });
        let forms = [&self.free_form_answer, &self.extractive_spans.join("; "), yes_no].map(on_one_line);
        forms.into_iter().find(|text| !self.unanswerable && !text.is_empty())
    }
}

/// Logs in JSON Lines are often named `.json` too.
pub fn is_qasper(path: &Path) -> bool {
    has_extension(path, "json") && read::text(path).is_ok_and(|(text, _)| text.contains(r#""qas""#))
}

/// The questions that someone could answer, each with the first answer given.
pub fn read(path: &Path) -> Result<Vec<Query>> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    parse(&name, &read::text(path)?.0).map_err(|error| Error::Input(format!("{}: {error}", path.display())))
}

fn parse(name: &str, text: &str) -> Result<Vec<Query>> {
    let unlike = |why: String| Error::Input(format!("this is not Qasper's JSON, an object of papers by id ({why})"));
    let papers: Map<String, Value> = serde_json::from_str(text).map_err(|error| unlike(error.to_string()))?;
    let (mut queries, mut groups) = (Vec::new(), FxHashMap::default());
    for (id, paper) in papers {
        let paper = Paper::deserialize(paper).map_err(|error| unlike(format!("at {id:?}: {error}")))?;
        for (number, Question { question, answers }) in (1..).zip(paper.qas) {
            let Some(answer) = answers.iter().find_map(|it| it.answer.text()) else { continue };
            let (text, source) = (on_one_line(&question), format!("{name}, paper {id}, question {number}"));
            if text.is_empty() {
                refuse!("question {number} of paper {id} is empty");
            }
            // The file's own ids repeat. A cache sees only the text, so one text is one group in every paper.
            let group = groups.entry(gist(&text)).or_insert_with(|| format!("{id}/{number}")).clone();
            queries.push(Query { text, group, answer, kind: QUESTION.into(), source, ..Query::default() });
        }
    }
    Ok(queries)
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn unanswerable_questions_are_left_out_and_a_repeated_one_keeps_its_group() {
        let question = |text: &str, answers: &[Value]| {
            let answers: Vec<_> = answers.iter().map(|answer| json!({ "answer": answer })).collect();
            json!({ "question": text, "question_id": "same", "answers": answers })
        };
        let none = || json!({ "unanswerable": true, "yes_no": null });
        let papers = json!({
            "a": { "qas": [question("Why?", &[none()]), question("Is it fast?", &[none(), json!({ "yes_no": false })])] },
            "b": { "qas": [
                question("Which data?", &[json!({ "extractive_spans": ["news", "mail"] })]),
                question("is it fast", &[json!({ "free_form_answer": "Very" })]),
            ] },
        });
        let queries = parse("q.json", &papers.to_string()).unwrap();
        let found: Vec<_> = queries.iter().map(|it| (&*it.group, &*it.answer)).collect();
        assert_eq!(found, [("a/2", "No"), ("b/1", "news; mail"), ("a/2", "Very")]);
        assert!(parse("q.json", r#"{"a": {}}"#).unwrap_err().to_string().contains("at \"a\": missing field `qas`"));
    }
}
