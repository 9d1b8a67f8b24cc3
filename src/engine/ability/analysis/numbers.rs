//! Numbers as people and spreadsheets write them.

/// Sums of squares of anything larger could overflow.
const LARGEST: f64 = 1e100;
const MISSING: [&str; 12] = ["", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "-", "–", "—", "."];
const TRUE: [&str; 7] = ["true", "yes", "y", "t", "pass", "passed", "success"];
const FALSE: [&str; 7] = ["false", "no", "n", "f", "fail", "failed", "failure"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Decimal {
    Point,
    Comma,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Reading {
    Missing,
    Text,
    Truth(bool),
    /// With the decimal mark that its spelling proves.
    Number(f64, Option<Decimal>),
    /// As `1,234`: its value for each decimal mark.
    Either {
        point: f64,
        comma: f64,
    },
}

impl Reading {
    pub fn of(cell: &str) -> Self {
        let cell = cell.trim();
        let is_among = |words: &[&str]| words.iter().any(|word| word.eq_ignore_ascii_case(cell));
        match (number(cell, '.', ','), number(cell, ',', '.')) {
            (Some(point), Some(comma)) if point == comma => Self::Number(point, None),
            (Some(point), Some(comma)) => Self::Either { point, comma },
            (Some(point), None) => Self::Number(point, Some(Decimal::Point)),
            (None, Some(comma)) => Self::Number(comma, Some(Decimal::Comma)),
            _ if is_among(&MISSING) => Self::Missing,
            _ if is_among(&TRUE) => Self::Truth(true),
            _ if is_among(&FALSE) => Self::Truth(false),
            _ => Self::Text,
        }
    }
}

/// The one decimal mark that `readings` prove, if there is just one.
pub(super) fn decimal<'a>(readings: impl Iterator<Item = &'a Reading>) -> Option<Decimal> {
    let mut marks = readings.filter_map(|reading| if let Reading::Number(_, mark) = reading { *mark } else { None });
    marks.next().filter(|&first| marks.all(|mark| mark == first))
}

fn number(cell: &str, decimal: char, separator: char) -> Option<f64> {
    let (cell, scale) = cell.strip_suffix('%').map_or((cell, 1.0), |rest| (rest.trim_end(), 100.0));
    let (digits, sign) = match cell.strip_prefix(['-', '−']) {
        Some(rest) => (rest, -1.0),
        None => (cell.strip_prefix('+').unwrap_or(cell), 1.0),
    };
    if !digits.starts_with(|c: char| c.is_ascii_digit() || c == decimal) {
        return None;
    }
    let (whole, fraction) = digits.split_once(decimal).map_or((digits, None), |(whole, rest)| (whole, Some(rest)));
    let groups: Vec<_> = whole.split([separator, ' ', '\u{A0}', '\u{202F}', '\'', '’']).collect();
    let is_thousand = |group: &&str| group.len() == 3 && group.bytes().all(|digit| digit.is_ascii_digit());
    if groups.len() > 1 && (groups[0].len() > 3 || whole.starts_with('0') || !groups[1..].iter().all(is_thousand)) {
        return None;
    }
    let plain = fraction.map_or_else(|| groups.concat(), |fraction| format!("{}.{fraction}", groups.concat()));
    plain.parse::<f64>().ok().filter(|value| *value <= LARGEST).map(|value| sign * value / scale)
}

#[cfg(test)]
mod tests {
    use super::{Decimal::*, Reading::*, *};

    #[test]
    fn a_spelling_is_read_or_left_open_but_never_guessed() {
        for (cell, reading) in [
            (" 12 ", Number(12.0, None)),
            ("−0,125", Number(-0.125, Some(Comma))),
            ("1,234.5", Number(1234.5, Some(Point))),
            ("1.234,5", Number(1234.5, Some(Comma))),
            ("1\u{A0}234", Number(1234.0, None)),
            ("2,5E-01", Number(0.25, Some(Comma))),
            ("12.5 %", Number(0.125, Some(Point))),
            ("1,234", Either { point: 1234.0, comma: 1.234 }),
            ("NaN", Missing),
            ("TRUE", Truth(true)),
            ("inf", Text),
            ("1e999", Text),
            ("--1", Text),
            ("1.2.3", Text),
        ] {
            assert_eq!(Reading::of(cell), reading, "{cell}");
        }
    }

    proptest::proptest! {
        #![proptest_config(crate::engine::testing::seeded())]

        #[test]
        fn a_number_comes_back_with_either_mark(value in -1e7..1e7_f64, places in 0..6_usize) {
            let written = format!("{value:.places$}");
            for (cell, mark) in [(written.clone(), Point), (written.replace('.', ","), Comma)] {
                let read = match Reading::of(&cell) {
                    Number(value, proved) if proved.is_none_or(|proved| proved == mark) => Some(value),
                    Either { point, comma } => Some(if mark == Point { point } else { comma }),
                    _ => None,
                };
                assert_eq!(read, written.parse().ok(), "{cell}");
            }
        }

        #[test]
        fn no_cell_is_a_number_that_is_not_finite(cell in "[0-9eE.,%+−' infa-]{0,8}") {
            assert!(!matches!(Reading::of(&cell), Number(value, _) if !value.is_finite()));
        }
    }
}
