use super::super::table::{Table, Type, row};
use super::*;
use crate::engine::testing::seeded;
use proptest::prelude::*;

const OPTIONS: Options = Options { columns: &["key", "note"], required: &["key"], encoding: None, raw: false };
const FORMATS: [Format; 3] = [Format::Csv, Format::Jsonl, Format::Parquet];
const AWKWARD: &str = r#"[=+\-@'",;|\t\r\n\x00 aé中{\\]{0,8}"#;

fn from_text(text: &str) -> Result<Vec<Record>, String> {
    parse(text.into(), None, OPTIONS)
}

fn written(notes: &[String], format: Format) -> Vec<u8> {
    let rows = notes.iter().map(|note| row![note, 7_i64, "k"]).collect();
    let table = Table { columns: &[("note", Type::Text), ("extra", Type::Integer), ("key", Type::Text)], rows };
    let mut bytes = Vec::new();
    table.write(format, false, &mut bytes).unwrap();
    bytes
}

fn notes_of(records: Vec<Record>) -> Vec<String> {
    records.into_iter().filter_map(|mut record| record.cells.pop()?).collect()
}

#[test]
fn a_spreadsheets_habits_change_nothing() {
    for line_end in ["\r\n", "\n", "\r"] {
        let text = "\u{FEFF}sep=;\nMy labels;;\n\n Note ;extra;KEY\n;;\n\"a;b\";x;k1\n".replace('\n', line_end);
        let cells = vec![Some("k1".into()), Some("a;b".into())];
        assert_eq!(from_text(&text).unwrap(), [Record { place: "line 6".into(), cells }]);
    }
}

#[test]
fn a_space_after_every_separator_is_not_text() {
    assert_eq!(notes_of(from_text("key, note\nk, a\nk, \n").unwrap()), ["a", ""]);
    assert_eq!(notes_of(from_text("key,note\nk, a\n").unwrap()), [" a"]);
}

#[test]
fn the_same_punctuation_wins_over_a_loose_match() {
    let cells = |text: &str| {
        let options = Options { columns: &["lcom", "lcom*"], required: &["lcom"], ..OPTIONS };
        parse(text.into(), None, options).unwrap().remove(0).cells
    };
    assert_eq!(cells("LCOM*,LCOM\n0.5,7\n"), [Some("7".into()), Some("0.5".into())]);
    assert_eq!(cells("lcom\n7\n"), [Some("7".into()), None]);
}

#[test]
fn all_columns_come_with_their_names() {
    let all = |bytes: Vec<u8>| sheet(bytes, None, Options::default()).unwrap();
    for format in FORMATS {
        let sheet = all(written(&["a".into()], format));
        assert_eq!(sheet.names, ["note", "extra", "key"]);
        assert_eq!(sheet.records[0].cells, ["a", "7", "k"].map(|cell| Some(cell.into())));
    }
    let titled = all("Results, final\n\n;class;rate\n0;Heap;0,5\n".into());
    assert_eq!((titled.column("Rate"), titled.records.len()), (Ok(2), 1));
    assert!(titled.column("size").unwrap_err().ends_with("class, rate"));
    assert_eq!(all("{\"a\":1}\n{\"b\":2}".into()).records[1].cells, [None, Some("2".into())]);
}

#[test]
fn what_could_be_misread_is_refused_by_its_line() {
    for (text, cause) in [
        ("key,note\nk,\"open\nk2,lost\n", "line 2 opens a quotation mark"),
        ("key,note\nk,fine\nk,one, two\n", "line 3 has more cells"),
        ("key,note,Note\nk,a,b\n", "two columns are called note"),
        ("id,note\nk,a\n", "no header names the columns key"),
        ("{\"key\":\"k\"}\n{\"key\":\n", "line 2 is not one JSON object"),
        ("{\"id\":\"k\"}\n", "no column called key"),
        ("key, note\nk, \"a\"\n", "line 2 has a space before a quoted cell"),
        ("[{\"key\":\"k\"}]", "JSON array"),
        ("PAR1 and no more", "not Parquet"),
    ] {
        let why = from_text(text).unwrap_err();
        assert!(why.contains(cause), "{text:?} gave {why:?}");
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_text_comes_back(notes in prop::collection::vec(AWKWARD, 0..5)) {
        for format in FORMATS {
            prop_assert_eq!(&notes_of(parse(written(&notes, format), Some(format), OPTIONS).unwrap()), &notes);
        }
    }

    #[test]
    fn any_dialect_gives_the_same_cells(
        notes in prop::collection::vec(AWKWARD, 1..5),
        separator in prop::sample::select(&b",;\t|"[..]),
        quote_all: bool,
        crlf: bool,
    ) {
        let mut writer = csv::WriterBuilder::new()
            .delimiter(separator)
            .quote_style(if quote_all { csv::QuoteStyle::Always } else { csv::QuoteStyle::Necessary })
            .terminator(if crlf { csv::Terminator::CRLF } else { csv::Terminator::Any(b'\n') })
            .from_writer(Vec::new());
        writer.write_record(["key", "note"]).unwrap();
        notes.iter().for_each(|note| writer.write_record(["k", note]).unwrap());
        let records = parse(writer.into_inner().unwrap(), None, Options { raw: true, ..OPTIONS });
        prop_assert_eq!(notes_of(records.unwrap()), notes);
    }

    #[test]
    fn damage_gives_records_or_a_reason(
        notes in prop::collection::vec(AWKWARD, 1..5),
        changes in prop::collection::vec(any::<(prop::sample::Index, u8)>(), 1..4),
    ) {
        for format in FORMATS {
            let mut bytes = written(&notes, format);
            changes.iter().for_each(|(at, byte)| *at.get_mut(&mut bytes) = *byte);
            match parse(bytes, Some(format), OPTIONS) {
                Ok(records) => prop_assert!(records.iter().all(|record| record.cells.len() == 2)),
                Err(why) => prop_assert!(!why.is_empty()),
            }
        }
    }
}
