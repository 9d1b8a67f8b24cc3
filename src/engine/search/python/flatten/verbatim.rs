//! Code that the search has no statement for, as an uninterpreted one: its variables become holes.

use crate::engine::python::{parts, walk};
use crate::engine::search::python::spell::hole;
use tree_sitter::Node;

/// What a name stands for.
#[derive(Clone)]
pub enum Meaning {
    /// The value of the statement at this place.
    Value(usize),
    /// Something to import or built in, as a template writes it.
    Global(String),
}

/// The names that the code gives a value, and whether each is then its own for sure, as a parameter is.
fn bound<'a>(node: Node, text: &'a str) -> Vec<(&'a str, bool)> {
    let mut found = Vec::new();
    for it in walk(node, |_| true) {
        let (targets, is_own) = match it.kind() {
            "parameters" | "lambda_parameters" => {
                (parts(it).into_iter().map(|it| it.named_child(0).unwrap_or(it)).collect(), true)
            }
            "for_in_clause" | "for_statement" => (it.child_by_field_name("left").into_iter().collect(), true),
            "function_definition" | "class_definition" => (it.child_by_field_name("name").into_iter().collect(), true),
            "assignment" => (it.child_by_field_name("left").into_iter().collect(), false),
            "as_pattern_target" | "named_expression" => (it.named_child(0).into_iter().collect::<Vec<_>>(), true),
            _ => continue,
        };
        let names = targets.into_iter().flat_map(|it| walk(it, |it| !matches!(it.kind(), "attribute" | "subscript")));
        found.extend(names.filter(|it| it.kind() == "identifier").map(|it| (&text[it.byte_range()], is_own)));
    }
    found
}

/// Whether it is the name of an attribute or of a keyword argument, and so of no variable.
fn is_label(node: Node) -> bool {
    let field = |parent: Node| if parent.kind() == "attribute" { "attribute" } else { "name" };
    let parent = node.parent().filter(|it| matches!(it.kind(), "attribute" | "keyword_argument"));
    parent.is_some_and(|it| it.child_by_field_name(field(it)) == Some(node))
}

/// The template, and the statements whose values fill its holes. An assertion in it gives way to what it tests.
pub fn verbatim(
    node: Node,
    text: &str,
    meaning: &dyn Fn(&str) -> Option<Meaning>,
) -> Result<(String, Vec<usize>), String> {
    let (bound, mut edits, mut inputs) = (bound(node, text), Vec::new(), Vec::new());
    let outside = walk(node, |it| !matches!(it.kind(), "function_definition" | "lambda"));
    if { outside }
        .any(|it| matches!(it.kind(), "return" | "yield" | "await" | "global" | "nonlocal" | "import" | "async"))
        && node.kind() != "function_definition"
    {
        return Err("it means something else outside its function".into());
    }
    // A field of a test's class is a variable too.
    let is_field = |it: Node| it.kind() == "attribute" && meaning(&text[it.byte_range()]).is_some();
    for it in walk(node, |it| !is_field(it)) {
        let name = &text[it.byte_range()];
        match if is_field(it) { "identifier" } else { it.kind() } {
            "assert_statement" => {
                edits.extend(it.named_child(0).map(|test| (it.start_byte()..test.start_byte(), "_ = ".into())))
            }
            "identifier" if !is_label(it) && !bound.contains(&(name, true)) => match meaning(name) {
                Some(Meaning::Value(place)) => {
                    inputs.extend((!inputs.contains(&place)).then_some(place));
                    edits.push((it.byte_range(), hole(inputs.iter().position(|&it| it == place).unwrap_or(0))));
                }
                _ if bound.contains(&(name, false)) => {}
                Some(Meaning::Global(code)) => edits.push((it.byte_range(), code)),
                None => return Err(format!("{name} is not defined")),
            },
            _ => {}
        }
    }
    let (mut template, mut at) = (String::new(), node.start_byte());
    for (range, new) in edits {
        template += &text[at..range.start];
        (template, at) = (template + &new, range.end);
    }
    template += &text[at..node.end_byte()];
    // Its later lines are indented as far as it was.
    let line = text[..node.start_byte()].rsplit('\n').next().unwrap_or_default();
    let margin = &line[..line.len() - line.trim_start_matches(' ').len()];
    Ok((template.replace(&format!("\n{margin}"), "\n"), inputs))
}
