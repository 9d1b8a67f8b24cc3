//! From a model's reply to one test class, and from several replies to one merged class.
//!
//! Only the wrapping is mended. No statement is changed, so whether a test compiles and passes is the model's doing.

mod imports;
#[cfg(test)]
mod tests;

use crate::engine::java::items::{self, Head, Item, items, renamed};
use crate::engine::java::lexer::{TokenKind, code_tokens};
use crate::engine::java::simple_name;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use strum::{Display, IntoStaticStr, VariantArray};

const TEST_MARKS: [&str; 5] = ["Test", "ParameterizedTest", "RepeatedTest", "TestFactory", "Nested"];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum JUnit {
    Four = 4,
    #[default]
    Five = 5,
}

/// What was wrong with a reply's wrapping.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Display, IntoStaticStr, VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Repair {
    Prose,
    SeveralBlocks,
    MissingImports,
    /// Its last member was unfinished, and is left out.
    CutOff,
    /// Its methods stood in no class.
    NoClass,
    /// It declared the subject again. The copy is left out, or the tests would test that.
    SubjectCopied,
}

/// The class that a suite is for.
#[derive(Clone, Debug, Default)]
pub struct Target {
    pub package: String,
    /// The simple names of the class and of those around it, the outermost first.
    pub names: Vec<String>,
    /// Of its file, each of one type.
    pub imports: Vec<String>,
    /// For a reply that names none.
    pub junit: JUnit,
}

impl Target {
    pub fn test_class(&self) -> String {
        format!("{}GeneratedTest", self.names.concat())
    }

    fn is_named(&self, name: &str) -> bool {
        self.names.iter().any(|own| own == name)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Suite {
    /// Without `import` and the semicolon.
    imports: Vec<String>,
    /// What stands before and after the class's name.
    annotations: String,
    extends: String,
    members: Vec<Member>,
}

#[derive(Clone, Debug)]
struct Member {
    name: String,
    text: String,
    is_test: bool,
    is_method: bool,
}

/// What one reply holds.
#[derive(Default)]
pub struct Extraction {
    pub suite: Suite,
    pub repairs: BTreeSet<Repair>,
    pub has_code: bool,
}

impl Extraction {
    pub fn of(reply: &str, target: &Target) -> Self {
        let (code, mut found) = (items::code(reply), Self::default());
        for item in code.blocks.iter().flat_map(|block| items(block)) {
            found.add(&item, target);
        }
        let repairs = [
            (Repair::Prose, code.has_prose),
            (Repair::SeveralBlocks, code.blocks.len() > 1),
            (Repair::MissingImports, !imports::missing(&found.suite, target).is_empty()),
        ];
        found.repairs.extend(repairs.into_iter().filter(|&(_, was)| was && found.has_code).map(|(repair, _)| repair));
        found
    }

    fn add(&mut self, item: &Item, target: &Target) {
        let head = Head::of(item.text);
        self.has_code |= item.is_whole || head.ends_with("{") || !head.annotations.is_empty();
        match (head.words.first().map(|word| word.text), head.declared_type()) {
            (Some("package"), _) => {}
            (Some("import"), _) if item.is_whole => self.suite.import(imported(item.text), target),
            (_, Some([keyword, name])) if keyword.text == "class" && head.ends_with("{") => {
                self.add_class(item, &head, name.text, target);
            }
            (_, Some([_, name])) if target.is_named(name.text) => _ = self.repairs.insert(Repair::SubjectCopied),
            _ if !item.is_whole => self.repairs.extend(head.end.map(|_| Repair::CutOff)),
            (_, Some(_)) => self.suite.add(Member::of(item.text, false)),
            // A statement outside any method, as in an example of use, is no member.
            _ if head.ends_with("(") && !item.text.ends_with('}') => {}
            _ if head.words.len() < 2 => {}
            _ => {
                self.repairs.insert(Repair::NoClass);
                self.suite.add(Member::of(item.text, false));
            }
        }
    }

    fn add_class(&mut self, item: &Item, head: &Head, name: &str, target: &Target) {
        let (Some([keyword, named]), Some(open)) = (head.declared_type(), head.end) else { return };
        let body = items(&item.text[open.span.end as usize..item.text.len() - usize::from(item.is_whole)]);
        let whole = body.iter().filter(|member| member.is_whole);
        let mut members: Vec<_> = whole.map(|member| Member::of(member.text, head.has("TestCase"))).collect();
        self.repairs.extend((!item.is_whole).then_some(Repair::CutOff));
        let tests = members.iter().filter(|member| member.is_test).count();
        if target.is_named(name) && members.iter().any(|it| !it.is_test && Head::of(&it.text).annotations.is_empty()) {
            self.repairs.insert(Repair::SubjectCopied);
            members.retain(|member| member.is_test);
        } else if tests == 0 {
            // Nested, a helper cannot take the place of one of the project's classes.
            let nested = format!("static {}", &item.text[keyword.span.start as usize..]);
            let is_kept = item.is_whole && !target.is_named(name) && name != target.test_class();
            members = is_kept.then(|| Member::of(&nested, false)).into_iter().collect();
        } else if self.suite.tests() == 0 {
            self.suite.annotations = item.text[..head.words[0].span.start as usize].trim().into();
            self.suite.extends = item.text[named.span.end as usize..open.span.start as usize].trim().into();
        }
        for mut member in members {
            if target.is_named(&member.name) {
                self.repairs.insert(Repair::SubjectCopied);
                continue;
            }
            if tests > 0 && !target.is_named(name) {
                member.text = renamed(&member.text, name, &target.test_class());
            }
            self.suite.add(member);
        }
    }
}

/// `static a.B.c`, of `import static a.B.c;`.
fn imported(statement: &str) -> String {
    let parts = code_tokens(statement).skip(1).filter(|token| token.text != ";");
    parts.map(|token| if token.text == "static" { "static " } else { token.text }).collect()
}

impl Member {
    /// In JUnit 3, a test is known by its name.
    fn of(text: &str, by_name: bool) -> Self {
        let head = Head::of(text);
        let (name, is_method) = (head.name().map_or("", |name| name.text), head.ends_with("("));
        let is_test = head.annotations.iter().any(|mark| TEST_MARKS.contains(mark))
            || (by_name && is_method && name.starts_with("test"));
        let start = text[..text.len() - text.trim_start().len()].rfind('\n').map_or(0, |at| at + 1);
        Self { name: name.into(), text: text[start..].into(), is_test, is_method }
    }

    /// The same for two members that differ only in layout, comments and their own names.
    fn shape(&self) -> impl Iterator<Item = &str> {
        let own = Head::of(&self.text).name().map(|name| name.span);
        code_tokens(&self.text).filter(move |token| Some(token.span) != own).map(|token| token.text)
    }

    /// The same for two members that cannot be in one class.
    fn signature(&self) -> (&str, Option<Vec<&str>>) {
        let parameters = Head::of(&self.text).end.filter(|_| self.is_method).map(|open| {
            let listed = code_tokens(&self.text[open.span.end as usize..]).take_while(|token| token.text != ")");
            let mut words: Vec<_> = listed.map(|token| token.text).chain([","]).collect();
            words.reverse();
            // A name is the word before a comma.
            words.windows(2).filter(|pair| pair[0] != ",").map(|pair| pair[1]).collect()
        });
        (&self.name, parameters)
    }
}

impl Suite {
    pub fn tests(&self) -> usize {
        self.members.iter().filter(|member| member.is_test).count()
    }

    fn junit(&self, target: &Target) -> JUnit {
        let is_of_four = |member: &Member| {
            let mut tokens = code_tokens(&member.text).take_while(|token| token.text != "void");
            tokens.any(|token| token.kind == TokenKind::Word && ["Before", "After", "expected"].contains(&token.text))
        };
        let by_use = || self.members.iter().filter(|it| it.is_method).any(is_of_four).then_some(JUnit::Four);
        self.imported_junit().or_else(by_use).unwrap_or(target.junit)
    }

    fn imported_junit(&self) -> Option<JUnit> {
        self.imports.iter().filter(|it| !it.starts_with("static ")).find_map(|it| imports::junit_of(it))
    }

    /// Of two imports of one name the first holds, and the subject is in the suite's own package.
    fn import(&mut self, import: String, target: &Target) {
        let name = simple_name(&import);
        let is_taken = |other: &String| *other == import || (name != "*" && simple_name(other) == name);
        if !self.imports.iter().any(is_taken) && target.names.first().is_none_or(|outermost| outermost != name) {
            self.imports.push(import);
        }
    }

    /// A test that is here already is left out, and a new one whose name is taken gets a number. Of other members with
    /// one signature the first holds, since tests that pass may rest on it.
    fn add(&mut self, mut member: Member) {
        let is_there = |other: &Member| match member.is_test {
            true => other.is_test && other.shape().eq(member.shape()),
            false => other.name == member.name && other.signature() == member.signature(),
        };
        if self.members.iter().any(is_there) {
            return;
        }
        let taken: FxHashSet<_> = self.members.iter().map(|other| &*other.name).collect();
        if let Some(own) = Head::of(&member.text).name().filter(|own| member.is_test && taken.contains(own.text)) {
            let (mut names, own) = ((2..).map(|number| format!("{}{number}", member.name)), own.span);
            member.name = names.find(|name| !taken.contains(&**name)).unwrap_or_default();
            member.text.replace_range(own.start as usize..own.end as usize, &member.name);
        }
        self.members.push(member);
    }

    /// Adds what is new in `later`. The suite keeps the JUnit that it has.
    pub fn merge(&mut self, later: Suite, target: &Target) {
        if self.members.is_empty() {
            *self = later;
            return;
        }
        let junit = self.junit(target);
        for import in later.imports.into_iter().filter(|it| imports::junit_of(it).is_none_or(|it| it == junit)) {
            self.import(import, target);
        }
        later.members.into_iter().for_each(|member| self.add(member));
    }

    pub fn source(&self, target: &Target) -> String {
        let mut imports = [self.imports.clone(), imports::missing(self, target)].concat();
        imports.sort_by_key(|import| (!import.starts_with("static "), import.clone()));
        let imports: String = imports.iter().map(|import| format!("import {import};\n")).collect();
        let package = Some(&target.package).filter(|it| !it.is_empty()).map(|it| format!("package {it};\n\n"));
        let annotations = Some(&self.annotations).filter(|it| !it.is_empty()).map(|it| format!("{it}\n"));
        let head = format!("public class {} {}", target.test_class(), self.extends);
        let members: Vec<_> = self.members.iter().map(|member| indented(&member.text)).collect();
        let (package, annotations) = (package.unwrap_or_default(), annotations.unwrap_or_default());
        format!("{package}{imports}\n{annotations}{} {{\n{}\n}}\n", head.trim_end(), members.join("\n\n"))
    }
}

/// A member that stood in no class gets the margin of one that did, unless that would change a text block.
fn indented(member: &str) -> String {
    if member.starts_with([' ', '\t']) || member.contains("\"\"\"") {
        return member.into();
    }
    member.lines().map(|line| format!("    {line}").trim_end().to_owned()).collect::<Vec<_>>().join("\n")
}
