//! Reads a `class.csv` or a `method.csv` that CK wrote, or that a spreadsheet has saved since.

use super::Measured;
use super::columns::{CLASSES, METHODS};
use crate::engine::report::read::{self, Options, Record};
use crate::engine::report::table::{Cell, Column, Type};
use crate::engine::{Error, Result};
use std::path::Path;

/// How tools spell a value that is not there.
const ABSENT: [&str; 7] = ["", "nan", "na", "n/a", "#n/a", "null", "none"];

pub struct Imported {
    pub hash: String,
    /// CK's columns that the file lacks, whose cells are left empty.
    pub missing: Vec<&'static str>,
}

/// Adds the file's rows to the classes or, if it has a column `method`, to the methods.
pub fn import(path: &Path, encoding: Option<&str>, into: &mut Measured) -> Result<Imported> {
    let names = names();
    let options = Options { columns: &names, required: &["class"], encoding, raw: false };
    let (records, hash) = read::read(path, options).map_err(|error| match error {
        Error::Input(why) => Error::Input(format!("cannot import as CK's class.csv or method.csv: {why}")),
        other => other,
    })?;
    let missing = add(&records, &names, into).map_err(|why| Error::Input(format!("{}: {why}", path.display())))?;
    Ok(Imported { hash, missing })
}

fn names() -> Vec<&'static str> {
    let of_methods = METHODS.iter().filter(|column| !CLASSES.contains(column));
    CLASSES.iter().chain(of_methods).map(|column| column.0).collect()
}

fn add(records: &[Record], names: &[&str], into: &mut Measured) -> Result<Vec<&'static str>, String> {
    if records.is_empty() {
        return Err("it has a header and no rows".into());
    }
    let place = |name: &str| {
        let at = names.iter().position(|&known| known == name)?;
        records.iter().any(|record| record.cells[at].is_some()).then_some(at)
    };
    let table = if place("method").is_some() { &mut into.methods } else { &mut into.classes };
    let places: Vec<_> = table.columns.iter().map(|&column| (column, place(column.0))).collect();
    if places.iter().all(|((_, kind), at)| *kind == Type::Text || at.is_none()) {
        return Err("no header names both class and a metric, such as wmc; give CK's class.csv or method.csv".into());
    }
    for record in records {
        let read = |&(column, at): &(Column, Option<usize>)| match at.and_then(|at| record.cells[at].as_deref()) {
            Some(text) => cell(column, text).map_err(|why| format!("{}: {why}", record.place)),
            None if column.0 == "class" => Err(format!("{} names no class", record.place)),
            None => Ok(Cell::Null),
        };
        table.rows.push(places.iter().map(read).collect::<Result<_, _>>()?);
    }
    Ok(places.iter().filter(|(_, at)| at.is_none()).map(|(column, _)| column.0).collect())
}

fn cell((name, kind): Column, text: &str) -> Result<Cell, String> {
    let (text, lower) = (text.trim(), text.trim().to_lowercase().replace('\u{2212}', "-"));
    let (cell, wanted) = match kind {
        Type::Text if name == "class" && text.is_empty() => return Err("the class has no name".into()),
        Type::Text => return Ok(Some(text).filter(|text| !text.is_empty()).into()),
        _ if ABSENT.contains(&&*lower) => return Ok(Cell::Null),
        Type::Boolean => (lower.parse().ok().map(Cell::Boolean), "true or false"),
        // All three lie between -1 and 1, so a comma can only be a decimal one.
        Type::Real => {
            let number = lower.replace(',', ".").parse().ok();
            (number.filter(|number| (-1.0..=1.0).contains(number)).map(Cell::Real), "a number from -1 to 1")
        }
        // `1.000` may be one or a thousand.
        Type::Integer => {
            let whole = [".0", ",0", ".00", ",00"].iter().find_map(|zeros| lower.strip_suffix(zeros)).unwrap_or(&lower);
            (whole.parse().ok().map(Cell::Integer), "a whole number in plain digits")
        }
    };
    cell.ok_or_else(|| format!("{name} is {text:?}, and must be {wanted}"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::report::table::row;
    use crate::engine::testing::seeded;
    use proptest::prelude::*;

    fn imported(text: &str) -> Result<Measured, String> {
        let (names, mut measured) = (names(), Measured::default());
        let options = Options { columns: &names, required: &["class"], ..Options::default() };
        add(&read::parse(text.into(), None, options)?, &names, &mut measured).map(|_| measured)
    }

    #[test]
    fn cells_are_read_however_they_are_spelled() {
        let classes = imported("Class;lcom*;LCOM;tcc;lcc\na.B;0,25;12.0;NaN;-1.0\n").unwrap().classes;
        let cells = ["class", "lcom*", "lcom", "tcc", "lcc", "wmc"]
            .map(|it| classes.rows[0][classes.column(it).unwrap()].clone());
        assert_eq!(cells[..], row!["a.B", 0.25, 12_i64, None::<f64>, -1.0, None::<i64>]);
        assert_eq!(
            imported("class,method,hasJavaDoc\nA,f/0,TRUE\n").unwrap().methods.rows[0].last(),
            Some(&true.into())
        );
    }

    #[test]
    fn what_is_not_a_metric_is_refused_by_its_line() {
        for (text, cause) in [
            ("class,wmc\nA,1\nB,1.000\n", "line 3: wmc is \"1.000\""),
            ("class,tcc\nA,inf\n", "line 2: tcc is \"inf\""),
            ("class,wmc\n,1\n", "line 2: the class has no name"),
            ("class,wmc\n", "no rows"),
            ("file,class,method,variable,usage\nA.java,A,f/0,x,1\n", "both class and a metric"),
        ] {
            let why = imported(text).unwrap_err();
            assert!(why.contains(cause), "{text:?} gave {why:?}");
        }
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn any_cell_gives_a_finite_number_nothing_or_a_reason(text in "[-0-9.,eE ]{0,6}|inf|NaN") {
            match cell(("tcc", Type::Real), &text) {
                Ok(cell) => prop_assert!(cell == Cell::Null || (Cell::Real(-1.0)..=Cell::Real(1.0)).contains(&cell)),
                Err(why) => prop_assert!(why.starts_with("tcc is")),
            }
        }
    }
}
