//! The tables, in each format, and the figures.

use crate::support::{Desk, Row, column, parse_csv};
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;
use serde_json::Value;

#[test]
fn a_triple_has_its_parts() {
    let (desk, keys) = Desk::mined();
    desk.label("first", &keys, "-c");
    let row = &desk.table("triples")[1];
    let words = |name: &str| row[name].split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(words("prefix").contains("void testAdd() { Till till = new Till();"));
    assert!(words("prefix").contains("<AssertPlaceHolder>") && !words("prefix").contains("add(4)"));
    assert!(words("assertion").starts_with("assertEquals(7, till.add(4))"));
    for (name, expected) in [
        ("test_class", "shop.TillTest"),
        ("test_method", "testAdd"),
        ("focal_class", "shop.Till"),
        ("focal_method", "add"),
        ("focal_params", "int"),
        ("focal", "public int add(int price) { return total += price; }"),
        ("summary", "Adds a price to the running total."),
        ("assert_type", "assertEquals"),
        ("verdict", "correct"),
        ("test_file", "src/test/java/shop/TillTest.java"),
        ("assertion_line", "11"),
    ] {
        assert_eq!(words(name), expected);
    }
}

#[test]
fn each_test_has_one_primary_link_or_a_reason() {
    let (desk, _) = Desk::mined();
    let mut links = desk.table("links");
    links.retain(|link| link["primary"] == "true");
    assert_eq!(column(&links, "test_method"), ["testAdd", "testDiscount", "testIsEmpty", "testReceipt"]);
    assert_eq!(column(&links, "focal_method"), ["add", "discount", "isEmpty", "receipt"]);
    let unlinked = desk.table("unlinked");
    assert_eq!(column(&unlinked, "test_method"), ["arithmeticWorks"]);
    assert!(!unlinked[0]["reason"].is_empty());
}

fn json_rows(text: &str) -> Vec<Row> {
    let cell = |(name, value)| match value {
        Value::Null => (name, String::new()),
        Value::String(text) => (name, text),
        Value::Number(number) => (name, number.as_f64().unwrap().to_string()),
        other => (name, other.to_string()),
    };
    let row = |line| serde_json::from_str::<serde_json::Map<_, _>>(line).unwrap().into_iter().map(cell).collect();
    text.lines().map(row).collect()
}

fn parquet_rows(bytes: Vec<u8>) -> Vec<Row> {
    let cell = |(name, field)| match field {
        Field::Null => (name, String::new()),
        Field::Str(text) => (name, text),
        Field::Double(number) => (name, number.to_string()),
        other => (name, other.to_string()),
    };
    let reader = SerializedFileReader::new(bytes::Bytes::from(bytes)).unwrap();
    reader.get_row_iter(None).unwrap().map(|row| row.unwrap().into_columns().into_iter().map(cell).collect()).collect()
}

/// The JSON parser may be off in the last bit of a fraction.
fn rounded(mut rows: Vec<Row>) -> Vec<Row> {
    for cell in rows.iter_mut().flat_map(Row::values_mut) {
        *cell = cell.parse().map_or(cell.clone(), |number: f64| format!("{number:.12}"));
    }
    rows
}

#[test]
fn every_table_is_the_same_in_every_format() {
    let desk = Desk::with_shop();
    desk.write("shop/src/main/java/Binary.java", [0, 1, 2]);
    desk.ok("mine shop");
    desk.label("first", &desk.keys(""), "cci");
    desk.label("second", &desk.keys(""), "cic");
    let tables =
        "triples links labels label-history unlinked problems projects precision agreement rules assert-types runs";
    for table in tables.split(' ') {
        let rows = desk.table(table);
        assert!(!rows.is_empty(), "{table}");
        let lines = desk.ok(&format!("export {table} --format jsonl"));
        assert_eq!(rounded(json_rows(&lines)), rounded(rows.clone()), "{table}");
        desk.ok(&format!("export {table} -o out.parquet"));
        assert_eq!(parquet_rows(desk.bytes("out.parquet")), rows, "{table}");
        desk.ok(&format!("export {table} -o out.tex"));
        assert_eq!(desk.read("out.tex").lines().filter(|line| line.ends_with(r" \\")).count(), rows.len() + 1);
    }
}

#[test]
fn latex_is_a_booktabs_table() {
    let (desk, _) = Desk::mined();
    let table = desk.ok("export triples --format latex --search rounds --columns summary,assertion_line");
    let expected = r"\begin{tabular}{lr}
\toprule
summary & assertion\_line \\
\midrule
Takes 10\% off \& rounds down. & 17 \\
Takes 10\% off \& rounds down. & 18 \\
\bottomrule
\end{tabular}
";
    assert_eq!(table.split_once('\n').unwrap().1, expected);
}

#[test]
fn csv_guards_formulas_unless_raw() {
    let (desk, keys) = Desk::mined();
    let notes = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "a = b"];
    for (key, note) in keys.iter().zip(notes) {
        desk.ok(&format!("label triple {key} correct --by first --note '{note}'"));
    }
    let guarded = parse_csv(&desk.ok("export labels"));
    assert_eq!(column(&guarded, "note"), ["'=1+1", "'+1", "'-1", "'@SUM(A1)", "'\t=1", "a = b"]);
    assert_eq!(column(&parse_csv(&desk.ok("export labels --raw")), "note"), notes);
    assert_eq!(column(&json_rows(&desk.ok("export labels --format jsonl")), "note"), notes);
}

#[test]
fn an_export_replaces_only_what_it_may() {
    let (desk, _) = Desk::mined();
    desk.ok("-w other.db mine shop");
    desk.write("out.csv", "old");
    let other = desk.bytes("other.db");
    desk.fails("export triples -o out.csv --sample absent", "no sample");
    desk.fails("export triples -o testloom.db", "the workspace itself");
    desk.fails("export triples -o other.db", "is a database");
    desk.fails("export triples -o shop", "is a folder");
    desk.fails("export triples -o absent/out.csv", "folder does not exist");
    assert_eq!((desk.read("out.csv"), desk.bytes("other.db")), ("old".into(), other));
    desk.ok("export triples -o out.csv");
    assert_eq!(desk.read("out.csv"), desk.ok("export triples"));
    assert_eq!(desk.listing(), ["other.db", "out.csv", "shop", "testloom.db"]);
}

#[test]
fn figures_are_written_in_three_formats() {
    let (desk, keys) = Desk::mined();
    desk.label("first", &keys, "ccci");
    for (file, start) in [("p.svg", &b"<svg "[..]), ("p.pdf", b"%PDF-"), ("p.png", b"\x89PNG")] {
        desk.ok(&format!("figure precision -o {file}"));
        let first = desk.bytes(file);
        desk.ok(&format!("figure precision -o {file}"));
        assert!(first.starts_with(start) && first == desk.bytes(file), "{file}");
    }
    assert!(desk.read("p.svg").contains(">all (n = 4)<") && desk.read("p.svg").contains(">75.0% [30.1%, 95.4%]<"));
    desk.ok("figure assert-types -o types.svg");
    assert!(desk.read("types.svg").contains(">assertNotEquals<"));
}
