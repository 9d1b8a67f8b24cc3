//! Finds the code in a model's reply, and keeps as much of it as parses.

use crate::engine::python::parse;
use crate::engine::search::record::Dropped;
use tree_sitter::Tree;

const LONGEST_REPLY: usize = 1 << 15;
/// So many lines are taken out, one at a time, before the rest goes too.
const MOST_REPAIRS: usize = 30;
const MOST_BLOCKS: usize = 8;

/// Code without errors, and the lines that were taken out of it.
pub struct Draft {
    pub text: String,
    pub tree: Tree,
    pub dropped: Vec<Dropped>,
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}

/// The row of the first error. tree-sitter may take all that follows for a part of it.
fn first_error(tree: &Tree) -> Option<usize> {
    let nodes = crate::engine::python::walk(tree.root_node(), |it| it.has_error());
    let last = nodes.filter(|it| it.has_error() || it.is_missing()).find(|it| it.is_error() || it.is_missing());
    tree.root_node().has_error().then(|| last.map_or(0, |it| it.start_position().row))
}

impl Draft {
    /// With `goes_on`, the reply continues a test function that the prompt has opened.
    pub fn of_reply(reply: &str, goes_on: bool) -> Vec<Self> {
        let reply = reply.rsplit("</think>").next().unwrap_or_default();
        let parts: Vec<_> = reply[..reply.floor_char_boundary(LONGEST_REPLY)].split("```").collect();
        // The first line of a fence names its language.
        let fenced = parts.iter().skip(1).step_by(2).filter_map(|it| it.split_once('\n'));
        let fenced = fenced.filter(|it| it.0.trim().is_empty() || it.0.trim().to_lowercase().starts_with("py"));
        let mut blocks: Vec<_> = fenced.map(|it| it.1.to_owned()).take(MOST_BLOCKS).collect();
        if goes_on && !parts[0].trim().is_empty() {
            let body = parts[0].trim_start_matches(['\r', '\n']);
            let margin = if body.starts_with([' ', '\t']) { "\n" } else { "\n    " };
            blocks = vec![format!("def test():{margin}{}", body.replace('\n', margin))];
        } else if parts.len() == 1 {
            blocks.push(parts[0].into());
        }
        blocks.iter().map(|it| Self::of_code(it)).collect()
    }

    /// As published, lines are trimmed from the end until the rest parses. What follows a broken line is then tried
    /// again without that line.
    pub fn of_code(code: &str) -> Self {
        // Controls mark holes and names in our templates.
        let code = code.replace('\t', "    ").replace(|it: char| it.is_control() && it != '\n', " ");
        let margin = code.lines().filter(|it| !it.trim().is_empty()).map(indent).min().unwrap_or(0);
        let mut lines: Vec<_> = code.lines().map(|it| &it[indent(it).min(margin)..]).collect();
        let (mut dropped, parses) = (Vec::new(), |lines: &[&str]| first_error(&parse(&lines.join("\n"))).is_none());
        while let Some(row) = first_error(&parse(&lines.join("\n"))) {
            let near = (row..=lines.len().min(row + 4 * MOST_REPAIRS)).rev().chain((0..row).rev().take(MOST_REPAIRS));
            let sound = { near }.find(|&end| end < lines.len() && parses(&lines[..end])).unwrap_or(0);
            // The lines that hang from the broken one go with it.
            let hanging = lines[sound + 1..].iter().take_while(|it| indent(it) > indent(lines[sound])).count();
            let end = if dropped.len() < MOST_REPAIRS { sound + 1 + hanging } else { lines.len() };
            let code = lines.drain(sound..end).collect::<Vec<_>>().join("\n");
            dropped.push(Dropped { code: code.trim().into(), reason: "it does not parse".into() });
        }
        let text = lines.join("\n");
        dropped.retain(|it| !it.code.is_empty());
        Self { tree: parse(&text), text, dropped }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(reply: &str, goes_on: bool) -> Vec<String> {
        Draft::of_reply(reply, goes_on).into_iter().map(|it| it.text).collect()
    }

    #[test]
    fn a_broken_line_and_a_cut_end_cost_only_themselves() {
        assert_eq!(
            texts("\n    f(1)\n    f(2 3\n    f(4)\n    assert f('a", true),
            ["def test():\n    f(1)\n    f(4)"]
        );
        assert_eq!(texts("f(1)\nf(2)", true), ["def test():\n    f(1)\n    f(2)"]);
        assert_eq!(
            texts("Here:\n```Python\nf(1)\n```\nRun:\n```sh\npytest\n```\n```\n  f(2)", false),
            ["f(1)", "f(2)"]
        );
    }
}
