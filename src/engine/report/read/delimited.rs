//! CSV with any usual separator, perhaps with titles above its header and empty rows.

use super::super::csv::unguard;
use super::{Options, Record, Sheet, same_name};
use csv::StringRecord;
use std::cmp::Reverse;
use std::io::Read;

/// The header must be among the first rows.
const HEADER_SEARCH_ROWS: usize = 50;
/// Read after the text. It arrives as a row of its own unless a quotation mark was left open,
/// which the parser would pass over in silence, taking the rest of the file for one cell.
const END: &str = "\u{1}end";
const SEPARATORS: [u8; 4] = *b",;\t|";

fn rows(text: &str, separator: u8) -> impl Iterator<Item = csv::Result<StringRecord>> {
    let input = text.as_bytes().chain(&b"\n"[..]).chain(END.as_bytes());
    csv::ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(input).into_records()
}

/// The separator and the row of the header. That is the first row with the required columns, or
/// else, if all are kept, the first with the most names.
fn find_header(text: &str, options: Options) -> Option<(u8, usize, StringRecord)> {
    let candidates = || {
        SEPARATORS.into_iter().flat_map(|separator| {
            let first = rows(text, separator).take(HEADER_SEARCH_ROWS).enumerate();
            first.filter_map(move |(at, row)| Some((separator, at, row.ok()?)))
        })
    };
    let has_required =
        |row: &StringRecord| options.required.iter().all(|name| row.iter().any(|cell| same_name(cell, name)));
    if !options.keeps_all() {
        return candidates().find(|(.., row)| has_required(row));
    }
    let names = |row: &StringRecord| {
        let words = row.iter().filter(|cell| cell.trim_start().starts_with(char::is_alphabetic)).count();
        // pandas and R leave the index without a name.
        words + usize::from(words > 0 && row.get(0) == Some(""))
    };
    let named = candidates().filter(|(.., row)| names(row) > 0);
    named.min_by_key(|(_, at, row)| (!has_required(row), Reverse(names(row)), *at))
}

pub(super) fn read(text: &str, options: Options) -> Result<Sheet, String> {
    let Some((separator, at, header)) = find_header(text, options) else {
        if options.required.is_empty() {
            return Err("no header names the columns; CSV, JSON Lines and Parquet can be read".into());
        }
        let names = options.required.join(" and ");
        return Err(format!("no header names the columns {names}; CSV, JSON Lines and Parquet can be read"));
    };
    let names: Vec<_> = header.iter().collect();
    let (places, rows) = (options.places(&names)?, rows(text, separator).skip(at + 1));
    let is_spaced = header.len() > 1 && header.iter().skip(1).all(|name| name.starts_with(' '));
    let (mut records, mut lines, mut rows) = (Vec::new(), Lines { text, counted_to: 0, line: 1 }, rows.peekable());
    while let Some(row) = rows.next() {
        let row = row.map_err(|error| error.to_string())?;
        let line = lines.of(&row);
        if rows.peek().is_none() {
            if row.iter().eq([END]) {
                break;
            }
            return Err(format!("line {line} opens a quotation mark that is never closed"));
        }
        if row.iter().all(|cell| cell.trim().is_empty()) || row == header {
            continue;
        }
        if is_spaced && row.iter().any(|cell| cell.starts_with(" \"")) {
            return Err(format!(
                "line {line} has a space before a quoted cell; remove the spaces after the separators"
            ));
        }
        if row.iter().skip(header.len()).any(|cell| !cell.trim().is_empty()) {
            return Err(format!(
                "line {line} has more cells than the header; put quotes round a cell that holds the separator"
            ));
        }
        let cell = |place: &Option<usize>| {
            let text = row.get((*place)?)?;
            let text = text.strip_prefix(' ').filter(|_| is_spaced).unwrap_or(text);
            Some(if options.raw { text } else { unguard(text) }.to_owned())
        };
        records.push(Record { place: format!("line {line}"), cells: places.iter().map(cell).collect() });
        options.check_size(records.len(), places.len())?;
    }
    Ok(Sheet { names: options.kept(&names), records })
}

/// Finds the lines on which rows begin. The parser's own count is that of the breaks before a row.
struct Lines<'a> {
    text: &'a str,
    counted_to: usize,
    line: usize,
}

impl Lines<'_> {
    fn of(&mut self, row: &StringRecord) -> usize {
        let from = row.position().map_or(self.counted_to, |position| position.byte() as usize);
        let start = self.text.len() - self.text.get(from..).unwrap_or("").trim_start_matches(['\r', '\n']).len();
        let passed = &self.text[self.counted_to..start];
        self.line += passed.matches(['\r', '\n']).count() - passed.matches("\r\n").count();
        self.counted_to = start;
        self.line
    }
}
