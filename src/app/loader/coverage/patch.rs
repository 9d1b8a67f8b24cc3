//! A unified diff, taken apart by file to be shown.

use std::collections::HashMap;

pub struct Patch {
    pub text: String,
    /// By the file's path in its project.
    pub files: HashMap<String, Vec<PatchLine>>,
}

#[derive(Debug, PartialEq)]
pub struct PatchLine {
    /// Where it stands in the file as that is now.
    pub number: u32,
    /// `+`, `-`, a space, or `@` where a hunk begins.
    pub sign: char,
    pub text: String,
}

impl Patch {
    pub(super) fn of(text: String) -> Self {
        let (mut files, mut path, mut number) = (HashMap::<String, Vec<_>>::new(), "", 0_u32);
        for line in text.lines().filter(|line| !line.starts_with("+++ b/")) {
            if let Some(named) = line.strip_prefix("--- a/") {
                path = named.trim_end_matches('\t');
                continue;
            }
            if let Some(range) = line.strip_prefix("@@ -") {
                number = range.split([',', ' ']).next().and_then(|start| start.parse().ok()).unwrap_or(0);
            }
            let Some(sign) = line.chars().next().filter(|sign| "+- @".contains(*sign)) else { continue };
            files.entry(path.into()).or_default().push(PatchLine { number, sign, text: line[1..].into() });
            number = number.saturating_add(matches!(sign, '-' | ' ').into());
        }
        Self { text, files }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_numbered_as_in_the_old_file() {
        let text = "--- a/a b.java\t\n+++ b/a b.java\t\n@@ -7,2 +7,3 @@\n one\r\n-two\n+2\n+3\n\\ No newline\n\
                    --- a/c.java\t\n+++ b/c.java\t\n@@ -1 +1,2 @@\n+é\n x\n";
        let patch = Patch::of(text.into());
        let of = |path: &str| patch.files[path][1..].iter().map(|it| format!("{}{}{}", it.number, it.sign, it.text));
        assert_eq!(of("a b.java").collect::<Vec<_>>(), ["7 one", "8-two", "9+2", "9+3"]);
        assert_eq!(of("c.java").collect::<Vec<_>>(), ["1+é", "1 x"]);
    }
}
