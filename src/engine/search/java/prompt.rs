//! What a model is asked about a class.

use super::subject::{Member, Subject};
use crate::engine::java::lexer::strip_comments;
use crate::engine::model::Prompt;
use crate::engine::search::goals::Goals;
use crate::engine::search::hint::Question;
use crate::engine::search::hint::prompt::{greatest, named, uncovered, window};

const SYSTEM: &str = "You write short JUnit 5 tests. You answer with Java code and nothing else.";
const MOST_MAKERS: usize = 4;
const LONGEST_DOC: usize = 500;

pub struct Prompter<'a> {
    pub subject: &'a Subject,
    pub goals: &'a Goals,
}

fn chat(message: String) -> Prompt {
    Prompt::Dialogue { system: SYSTEM.into(), messages: vec![message] }
}

fn compact(code: &str) -> String {
    strip_comments(code).lines().map(str::trim).filter(|it| !it.is_empty()).collect::<Vec<_>>().join("\n")
}

impl Prompter<'_> {
    fn member(&self, unit: usize) -> Option<&Member> {
        let line = self.goals.units[unit].last;
        self.subject
            .members
            .iter()
            .filter(|it| it.lines.contains(&line))
            .min_by_key(|it| it.lines.end() - it.lines.start())
    }

    /// The head of a test method, which the model goes on from.
    fn opening(&self, question: &Question, remark: &str) -> String {
        let name = &self.goals.units[question.unit].name;
        let example =
            question.example.as_ref().map(|it| format!("@Test\nvoid testExample() throws Exception {{\n{it}\n}}\n\n"));
        let word: String = name.chars().take_while(|&it| it != '(').filter(|it| it.is_alphanumeric()).collect();
        let (class, example) = (self.subject.short_name(), example.unwrap_or_default());
        format!(
            "\n\n{example}// A JUnit 5 test of {name} in {class}{remark}\n@Test\nvoid test_{word}() throws Exception {{\n"
        )
    }

    pub fn published(&self, question: &Question, is_chat: bool, fits: &dyn Fn(&Prompt) -> bool) -> Prompt {
        let (source, opening) = (&*self.subject.source, self.opening(question, ""));
        let prompt = |code: &str| match format!("{}{opening}", code.trim_end()) {
            text if is_chat => chat(format!("```java\n{text}```\n\nWrite the last test method in full.")),
            text => Prompt::Plain(text),
        };
        let end = self.member(question.unit).map_or(source.len(), |it| it.span.end as usize);
        window(source, &source[..end].lines().collect::<Vec<_>>(), &prompt, fits)
    }

    /// The lines of code that are worth showing, the most useful first.
    fn excerpt(&self, question: &Question) -> Vec<String> {
        let source = &self.subject.source;
        let mut members: Vec<_> = self.member(question.unit).into_iter().collect();
        let doc = members.first().and_then(|it| it.doc).map(|it| it.of(source).split("* @").next().unwrap_or_default());
        let words = doc
            .iter()
            .flat_map(|it| it.split_whitespace())
            .filter(|it| !["/**", "*", "*/", "<p>", "</p>"].contains(it));
        let doc: String = words.collect::<Vec<_>>().join(" ").chars().take(LONGEST_DOC).collect();
        for member in named(question, self.goals).iter().filter_map(|goal| self.member(goal.unit)) {
            members.extend(members.iter().all(|it| it.span != member.span).then_some(member));
        }
        let is_static = members.first().is_some_and(|it| it.head.of(source).contains("static "));
        let makers = self.subject.members.iter().filter(|it| it.makes && !is_static).take(MOST_MAKERS);
        let heads = makers.map(|it| compact(it.head.of(source)).replace('\n', " ") + ";");
        let bodies: Vec<_> = members.iter().map(|it| compact(it.span.of(source))).collect();
        let doc = (!doc.is_empty()).then(|| format!("// {doc}"));
        heads.chain(doc).chain(bodies.iter().flat_map(|it| it.lines()).map(String::from)).collect()
    }

    /// The target and the methods with branches that it could win, as far as they fit, and those branches.
    pub fn ours(&self, question: &Question, is_chat: bool, fits: &dyn Fn(&Prompt) -> bool) -> Prompt {
        let (class, name) = (self.subject.short_name(), &self.goals.units[question.unit].name);
        let (excerpt, uncovered) = (self.excerpt(question), uncovered(question, self.goals, &self.subject.source));
        let example = question
            .example
            .as_ref()
            .map(|it| format!("This test exists:\n```java\n{it}\n```\n\n"))
            .unwrap_or_default();
        let prompt = |count: usize| {
            let code = format!("class {class} {{\n{}\n}}", excerpt[..count].join("\n"));
            let message = format!(
                "```java\n{code}\n```\n\n{uncovered}{example}Write one JUnit 5 test method that calls {class}'s {name} \
                 several times, with different realistic inputs. Leave out imports, comments and assertions."
            );
            match is_chat {
                true => chat(message),
                false => Prompt::Plain(
                    code + &self.opening(question, &format!(".\n// {}", uncovered.trim().replace('\n', "\n// "))),
                ),
            }
        };
        prompt(greatest(excerpt.len(), |it| fits(&prompt(it))).max(1).min(excerpt.len()))
    }
}
