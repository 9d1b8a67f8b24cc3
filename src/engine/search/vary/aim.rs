//! Small changes to a short test whose last statement came near a goal.

use super::Variation;
use super::values::{LONGEST_TEXT, fitted};
use crate::engine::search::catalogue::{CallableId, Shape};
use crate::engine::search::execution::Operands;
use crate::engine::search::test::{Form, Test, Value};

const MOST_ITEMS: i64 = 40;

impl Variation<'_> {
    /// The entries are the callables that lead to the goal.
    pub fn nudge(&mut self, test: &mut Test, operands: Option<&Operands>, entries: &[CallableId]) {
        let is_substituted = operands.is_some_and(|it| self.chance(0.4) && self.substitute(test, it).is_some());
        for _ in 0..usize::from(!is_substituted) + self.few(0.3, 4) {
            if !test.is_empty() {
                self.step(test, entries);
            }
        }
    }

    fn step(&mut self, test: &mut Test, entries: &[CallableId]) {
        let (last, catalogue) = (test.len() - 1, self.catalogue);
        let places = |is: &dyn Fn(usize) -> bool| (0..test.len()).filter(|&at| is(at)).collect::<Vec<_>>();
        let texts = places(&|at| test.0[at].text().is_some());
        let literals = [places(&|at| matches!(test.0[at].form, Form::Literal(_))), texts.clone(), texts].concat();
        let has_users = |at: usize| test.0[at].kind.is_some_and(|kind| !catalogue.users[kind].is_empty());
        let objects = places(&|at| test.0[at].is_mutable(catalogue) && has_users(at));
        let any = self.below(test.len());
        match (self.below(20), self.pick(&literals), self.pick(&objects)) {
            (0..3, _, Some(object)) => {
                let at =
                    if self.chance(0.6) { last.max(object + 1) } else { object + 1 + self.below(test.len() - object) };
                test.inserting(at, |head| self.use_value(head, object, 0));
            }
            (3 | 4, _, Some(object)) => _ = self.use_value(test, object, 0),
            (5, _, Some(_)) if test.0[any].callable().is_some() => {
                let (again, times) = (test.0[any].clone(), 1 << self.few(0.3, 5));
                test.inserting(any + 1, |head| head.0.extend(std::iter::repeat_n(again, times)));
            }
            (6, ..) if any < last => self.delete(test, any),
            (7, ..) if test.0[last].callable().is_some() => {
                _ = self.pick(entries).map(|it| self.recall(test, last, it))
            }
            (8..11, ..) | (_, None, _) => self.change(test, any),
            (_, Some(literal), _) => self.change(test, literal),
        }
    }

    /// Puts what a comparison wanted where the test has what it got (Aschermann and others, 2019).
    fn substitute(&mut self, test: &mut Test, operands: &Operands) -> Option<()> {
        let Operands { had, wanted, is_pattern } = operands;
        // Either side of a comparison may be the input.
        let (had, wanted) = if !is_pattern && self.chance(0.25) { (wanted, had) } else { (had, wanted) };
        match (had, wanted) {
            (Value::Text(had), Value::Text(pattern)) if *is_pattern => {
                let sample = self.pool.pattern(pattern)?.sample(self.random);
                self.rewrite(test, had, &sample).or_else(|| self.insert(test, &sample))
            }
            (Value::Text(had), Value::Text(wanted)) => {
                self.rewrite(test, had, wanted).or_else(|| self.insert(test, wanted))
            }
            (&Value::Whole(had), &Value::Whole(wanted)) => {
                let (wanted, first) = (wanted.saturating_add([0, 0, 0, 0, 1, -1][self.below(6)]), self.below(4));
                let letter = |code: i64| char::from_u32(code.try_into().ok()?).map(String::from);
                let found = (first..first + 4).find_map(|way| match way % 4 {
                    0 => self.renumber(test, |it| (*it == Value::Whole(had)).then_some(Value::Whole(wanted))),
                    1 => self.rewrite(test, &letter(had)?, &letter(wanted)?),
                    2 => self.rewrite(test, &had.to_string(), &wanted.to_string()),
                    _ => self.stretch(test, had, wanted),
                });
                let shift = wanted.saturating_sub(had).saturating_mul([1, -1][self.below(2)]);
                let shifted = |it: &Value| {
                    if let Value::Whole(it) = it { Some(Value::Whole(it.saturating_add(shift))) } else { None }
                };
                found.or_else(|| self.renumber(test, shifted)).or_else(|| self.insert(test, &letter(wanted)?))
            }
            (&Value::Real(had), &Value::Real(wanted)) => {
                let shift = (wanted - had) * [1.0, -1.0][self.below(2)] + [0.0, 0.0, 0.5, -0.5][self.below(4)];
                let moved = |it: &Value| match *it {
                    Value::Real(real) => Some(Value::Real(if real == had { wanted } else { real + shift })),
                    Value::Whole(whole) => Some(Value::Real(whole as f64 + shift)),
                    Value::Text(_) => None,
                };
                self.renumber(test, moved).or_else(|| self.insert(test, &format!("{wanted:?}")))
            }
            _ => None,
        }
    }

    fn set(&self, test: &mut Test, at: usize, value: Value) -> Option<()> {
        test.0[at].form = Form::Literal(fitted(value, self.catalogue.types[test.0[at].kind?].shape));
        Some(())
    }

    /// Changes one of the numbers for which `new` has a value.
    fn renumber(&mut self, test: &mut Test, new: impl Fn(&Value) -> Option<Value>) -> Option<()> {
        let change = |at: usize| match &test.0[at].form {
            Form::Literal(value) if self.catalogue.types[test.0[at].kind?].shape != Shape::Bool => {
                Some((at, new(value)?))
            }
            _ => None,
        };
        let changes: Vec<_> = (0..test.len()).filter_map(change).collect();
        let (at, value) = self.pick(&changes)?;
        self.set(test, at, value)
    }

    /// Replaces one occurrence in one text, in any letter case, since a subject often folds that first.
    fn rewrite(&mut self, test: &mut Test, had: &str, wanted: &str) -> Option<()> {
        let (had, mut found) = (had.to_ascii_lowercase(), Vec::new());
        for (at, text) in test.0.iter().enumerate().filter_map(|(at, it)| Some((at, it.text()?))) {
            let folded = text.to_ascii_lowercase();
            found.extend(folded.match_indices(&had).take(64).filter(|_| !had.is_empty()).map(|(start, _)| (at, start)));
        }
        let (at, start) = self.pick(&found)?;
        let mut text = test.0[at].text()?.to_string();
        text.replace_range(start..start + had.len(), wanted);
        self.set(test, at, Value::Text(text.into()))
    }

    fn insert(&mut self, test: &mut Test, part: &str) -> Option<()> {
        let at = self.pick(&(0..test.len()).filter(|&at| test.0[at].text().is_some()).collect::<Vec<_>>())?;
        let mut text = test.0[at].text()?.to_string();
        let inside = text.floor_char_boundary(self.below(text.len() + 1));
        let span = [0..text.len(), 0..0, inside..inside, text.len()..text.len(), text.len()..text.len()];
        text.replace_range(span[self.below(5)].clone(), part);
        self.set(test, at, Value::Text(text.into()))
    }

    /// Gives the wanted length to a text or a collection that has the other.
    fn stretch(&mut self, test: &mut Test, had: i64, wanted: i64) -> Option<()> {
        let length = |at: usize| match &test.0[at].form {
            Form::Items if wanted <= MOST_ITEMS => Some(test.0[at].inputs.len()),
            _ => test.0[at].text().map(|text| text.chars().count()),
        };
        let at = self
            .pick(&(0..test.len()).filter(|&at| length(at).is_some_and(|it| it as i64 == had)).collect::<Vec<_>>())?;
        let wanted = usize::try_from(wanted).ok().filter(|&it| it <= LONGEST_TEXT)?;
        let Some(text) = test.0[at].text() else {
            self.resize(test, at, wanted);
            return Some(());
        };
        let filler = std::iter::repeat(text.chars().next_back().unwrap_or('a'));
        let text: String = text.chars().chain(filler).take(wanted).collect();
        self.set(test, at, Value::Text(text.into()))
    }
}
