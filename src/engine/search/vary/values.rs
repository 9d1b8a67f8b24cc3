//! New literals, and small changes to literals.

use super::Variation;
use crate::engine::search::catalogue::Shape;
use crate::engine::search::test::{Test, Value};
use rand::Rng;

/// In characters. It is above the usual sizes of buffers.
pub const LONGEST_TEXT: usize = 5000;
const SIGNS: &[u8] = b" .,:;-+_/\\'\"()[]{}<>=!?*#@&%$|~^\n\t\r";
const UNUSUAL: [char; 6] = ['\0', '\u{7f}', '\u{a0}', '\u{e9}', '\u{20ac}', '\u{1f600}'];

/// The nearest value that the shape holds.
pub fn fitted(value: Value, shape: Shape) -> Value {
    match (value, shape.range()) {
        (Value::Whole(whole), Some((least, most))) => Value::Whole(whole.clamp(least, most)),
        (Value::Real(real), Some((least, most))) => Value::Whole((real as i64).clamp(least, most)),
        (Value::Whole(whole), None) => fitted(Value::Real(whole as f64), shape),
        (Value::Real(real), None) if shape == Shape::F32 => Value::Real(f64::from(real as f32)),
        (Value::Text(text), _) if text.len() > LONGEST_TEXT => {
            Value::Text(text.chars().take(LONGEST_TEXT).collect::<String>().into())
        }
        (value, _) => value,
    }
}

impl Variation<'_> {
    pub fn literal(&mut self, shape: Shape, test: &Test) -> Value {
        let value = match shape {
            Shape::Bool => Value::Whole(self.below(2) as i64),
            Shape::Char => Value::Whole(self.letter() as i64),
            Shape::Text => Value::Text(self.text(test).into()),
            Shape::F32 | Shape::F64 => Value::Real(self.real()),
            _ => Value::Whole(self.whole(shape)),
        };
        fitted(value, shape)
    }

    fn whole(&mut self, shape: Shape) -> i64 {
        let (least, most) = shape.range().unwrap_or((i64::MIN, i64::MAX));
        match self.chance(self.reuse).then(|| self.pool.constant(|it| &it.integers, self.random)).flatten() {
            Some(known) => known.saturating_add([0, 0, 0, 1, -1][self.below(5)]),
            None => match self.below(20) {
                0..7 => self.random.random_range(-1..=2),
                7..14 => self.random.random_range(-3..=12),
                14..17 => self.random.random_range(-100..=300),
                17 => self.random.random_range(least..=most) >> self.below(most.ilog2() as usize + 1),
                _ => [least, most][self.below(2)],
            },
        }
    }

    fn real(&mut self) -> f64 {
        match self.chance(self.reuse).then(|| self.pool.constant(|it| &it.reals, self.random)).flatten() {
            Some(known) => known,
            None => match self.below(10) {
                0..4 => self.whole(Shape::I32) as f64,
                4..8 => f64::from(self.random.random_range(-1000..=1000)) / 100.0,
                8 => f64::from(self.random.random_range(-9..=9)) * 10_f64.powi(self.random.random_range(-40..=40)),
                _ => [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, f64::MAX, 5e-324, -0.0][self.below(6)],
            },
        }
    }

    fn letter(&mut self) -> char {
        let known = self.chance(self.reuse.max(0.2)).then(|| self.pool.constant(|it| &it.integers, self.random));
        let known = known.flatten().and_then(|it| char::from_u32(it.try_into().ok()?));
        known.filter(|&it| !it.is_control() || it.is_whitespace()).unwrap_or_else(|| match self.below(40) {
            0..13 => self.random.random_range('a'..='z'),
            13..20 => self.random.random_range('A'..='Z'),
            20..29 => self.random.random_range('0'..='9'),
            29..39 => SIGNS[self.below(SIGNS.len())].into(),
            _ => UNUSUAL[self.below(UNUSUAL.len())],
        })
    }

    /// A piece of a text: a constant, one of the test's other texts, a number or a character.
    fn token(&mut self, test: &Test) -> String {
        let known = match self.below(10) {
            _ if !self.chance(self.reuse) => None,
            0 => self.pool.matching(self.random),
            1 => self.pick(&test.0.iter().filter_map(|it| it.text()).collect::<Vec<_>>()).map(|it| it.to_string()),
            _ => self.pool.constant(|it| &it.texts, self.random).map(|it| it.to_string()),
        };
        known.unwrap_or_else(|| match self.below(12) {
            0 => self.whole(Shape::I64).to_string(),
            1 => (0..=self.few(0.75, 24)).map(|_| self.random.random_range('0'..='9')).collect(),
            2 => (0..=self.few(0.6, 8)).map(|_| self.random.random_range('a'..='z')).collect(),
            _ => self.letter().into(),
        })
    }

    fn text(&mut self, test: &Test) -> String {
        let tokens = if self.chance(0.05) { 0 } else { 1 + self.few(0.55, 8) };
        (0..tokens).map(|_| self.token(test)).collect()
    }

    pub fn changed(&mut self, value: &Value, shape: Shape, test: &Test) -> Value {
        let changed = match *value {
            Value::Whole(whole) if shape == Shape::Bool => Value::Whole(1 - whole),
            _ if self.chance(if shape == Shape::Text { 0.05 } else { 0.3 }) => return self.literal(shape, test),
            Value::Whole(whole) => Value::Whole(match self.below(10) {
                0 => whole.saturating_neg(),
                1 => [whole / 2, whole.saturating_mul(2), whole.saturating_mul(10)][self.below(3)],
                2..5 => whole.saturating_add(
                    [1, -1][self.below(2)] << self.below(whole.unsigned_abs().max(16).ilog2().min(62) as usize + 1),
                ),
                _ => whole.saturating_add([1, -1, 2, -2, 3, -3][self.below(6)]),
            }),
            Value::Real(real) => Value::Real(match self.below(6) {
                0 => -real,
                1 => real * [0.1, 0.5, 2.0, 10.0][self.below(4)],
                2 => real.round(),
                _ => real + [1.0, -1.0][self.below(2)] * 10_f64.powi(self.random.random_range(-4..=2)),
            }),
            Value::Text(ref text) => Value::Text(self.edited(text, test).into()),
        };
        fitted(changed, shape)
    }

    fn edited(&mut self, text: &str, test: &Test) -> String {
        let mut letters: Vec<_> = text.chars().collect();
        let length = letters.len();
        let at = match self.below(8) {
            0 => 0,
            1 | 2 => length,
            _ => self.below(length + 1),
        };
        let span = at..(at + 1 + self.few(0.5, 12)).min(length);
        let (span, new): (_, String) = match self.below(20) {
            0..6 => (at..at, self.token(test)),
            6..9 => (span, self.token(test)),
            9..11 => (at..(at + 1).min(length), self.letter().into()),
            11..14 => (at.min(length.saturating_sub(1))..span.end, String::new()),
            14 => ([0..at, at..length][self.below(2)].clone(), String::new()),
            15 => {
                let (from, times) = (at.saturating_sub(1 + self.few(0.6, 12)), 1 << self.few(0.55, 11));
                let times = times + self.below(times);
                (at..at, letters[from..at].iter().cycle().take(((at - from) * times).min(LONGEST_TEXT)).collect())
            }
            16 => {
                let part: String = letters[span.clone()].iter().collect();
                (span, if self.chance(0.5) { part.to_uppercase() } else { part.to_lowercase() })
            }
            17 => {
                let start = (at..length).chain(0..at).find(|&it| letters[it].is_ascii_digit()).unwrap_or(at);
                let end = (start..length).find(|&it| !letters[it].is_ascii_digit()).unwrap_or(length);
                (start..end, self.whole(Shape::I64).unsigned_abs().to_string())
            }
            _ => {
                let other = self.pool.proven_text(self.random).unwrap_or_default();
                let from = if self.chance(0.5) { 0 } else { self.below(other.len() + 1) };
                (at..[at, length][self.below(2)], other.chars().skip(from).collect())
            }
        };
        letters.splice(span, new.chars());
        letters.into_iter().collect()
    }
}
