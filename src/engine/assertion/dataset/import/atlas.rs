//! ATLAS (Watson et al., 2020), and the larger set of Yu et al. (2022) in the same layout.

use super::{Draft, Example, ImportRequest, keyed};
use crate::engine::Result;
use crate::engine::assertion::text::without_semicolon;
use crate::engine::error::refuse;
use crate::engine::java::lexer::code_tokens;
use crate::engine::mining::triple::PLACEHOLDER;
use crate::engine::progress::Progress;
use crate::engine::report::{grouped, read};
use std::path::{Path, PathBuf};

const METHODS: &str = "testMethods.txt";
const ASSERTIONS: &str = "assertLines.txt";
const THEIR_PLACEHOLDER: &str = "\"<AssertPlaceHolder>\"";
const FOCAL_MARKER: &str = "\"<FocalMethod>\"";

pub fn is_in(folder: &Path) -> bool {
    [METHODS, ASSERTIONS].iter().any(|name| folder.join(name).exists())
}

pub fn read(request: &ImportRequest, folders: &[PathBuf; 3], progress: &Progress) -> Result<Draft> {
    request.refuse_limits()?;
    let mut splits = [const { Vec::new() }; 3];
    for (examples, folder) in splits.iter_mut().zip(folders) {
        let lines = |name| {
            read::lines(&folder.join(name), request.encoding.as_deref()).map(|(mut lines, _)| {
                lines.truncate(lines.iter().rposition(|line| !line.trim().is_empty()).map_or(0, |last| last + 1));
                lines
            })
        };
        let (methods, assertions, shown) = (lines(METHODS)?, lines(ASSERTIONS)?, folder.display());
        if methods.len() != assertions.len() {
            let (methods, assertions) = (grouped(methods.len()), grouped(assertions.len()));
            refuse!(
                "the files in {shown} are misaligned: {METHODS} has {methods} lines and {ASSERTIONS} has {assertions}"
            );
        }
        for (line, (method, assertion)) in (1..).zip(methods.iter().zip(&assertions)) {
            progress.check()?;
            match (method.trim().is_empty(), assertion.trim().is_empty()) {
                (true, true) => {}
                (false, false) if method.contains(THEIR_PLACEHOLDER) => examples.push(example(method, assertion)),
                (false, false) => refuse!(
                    "line {line} of {METHODS} in {shown} has no {THEIR_PLACEHOLDER}; are the two files swapped?"
                ),
                _ => refuse!("the files in {shown} are misaligned: line {line} is empty in only one of them"),
            }
        }
        progress.advance(1.0 / 3.0);
    }
    Ok(Draft { origin: "atlas", split_by: None, splits, dropped: Default::default() })
}

fn example(line: &str, assertion: &str) -> Example {
    let (test, focal) = line.split_once(FOCAL_MARKER).unwrap_or_else(|| line.split_at(end_of_test(line)));
    let (prefix, focal) = (test.trim().replace(THEIR_PLACEHOLDER, PLACEHOLDER), focal.trim().into());
    keyed(Example { prefix, focal, assertion: without_semicolon(assertion).into(), ..Example::default() })
}

/// The older set has no marker: the focal method follows the brace that closes the test.
fn end_of_test(line: &str) -> usize {
    let (mut depth, placeholder) = (0, line.find(THEIR_PLACEHOLDER).unwrap_or(0));
    let closing = code_tokens(line).find(|token| {
        depth += i32::from(token.text == "{") - i32::from(token.text == "}");
        depth <= 0 && token.text == "}" && token.span.start as usize > placeholder
    });
    closing.map_or(line.len(), |token| token.span.end as usize)
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn the_focal_method_is_found_with_or_without_its_marker() {
        let test = r#"t ( ) { if ( a ) { f ( "}" ) ; "<AssertPlaceHolder>" ; } }"#;
        for (rest, focal) in [
            (" f ( ) { }", "f ( ) { }"),
            (r#" "<FocalMethod>" f ( ) { }"#, "f ( ) { }"),
            (r#" "<FocalMethod>""#, ""),
            ("", ""),
        ] {
            let found = example(&format!("{test}{rest}"), "assertTrue ( a )");
            assert_eq!(
                (&*found.prefix, &*found.focal),
                (r#"t ( ) { if ( a ) { f ( "}" ) ; <AssertPlaceHolder> ; } }"#, focal)
            );
        }
    }

    proptest! {
        #![proptest_config(crate::engine::testing::seeded())]

        #[test]
        fn no_token_of_a_line_is_lost(before in r#"[{}"é/' ]{0,20}"#, after in r#"[{}"é/' ]{0,20}"#) {
            let found = example(&format!("{before} {THEIR_PLACEHOLDER} {after}"), "f ( )");
            let letters = |text: String| text.replace(' ', "");
            prop_assert_eq!(letters(found.prefix + &found.focal), letters(format!("{before}{PLACEHOLDER}{after}")));
        }
    }
}
