//! `ability analyze` on a file.

use crate::support::{Desk, column, parse_csv};
use serde_json::Value;

const ANALYZE: &str = "ability analyze in.csv --subject class --outcome rate --top 2";
const CLEAN: &str = "\
class,loc,wmc,lcom,lcom*,rate
Heap,120,31,4,0.25,0.8
Tree,1340,75,9,0.125,0.1
List,45,8,0,0.5,0.9
Dag,410,40,12,0.75,0.55
Set,88,22,3,0.375,0.7
Queue,260,19,7,0.625,0.75
Trie,730,66,2,0.875,0.3
Stack,30,5,1,0.5,1
";

fn desk(text: &str) -> Desk {
    let desk = Desk::empty();
    desk.write("in.csv", text);
    desk
}

fn figures(text: &str) -> [Value; 4] {
    let object = desk(text).json(ANALYZE);
    ["correlations", "r2", "cv_r2", "permutation_p"].map(|key| object[key].clone())
}

#[test]
fn the_figures_are_those_of_scipy_and_statsmodels() {
    let [correlations, r2, cv_r2, permutation_p] = figures(CLEAN);
    let (loc, names) = (&correlations[0], correlations.as_array().unwrap().iter().map(|it| &it["metric"]));
    assert!(names.eq(["loc", "wmc", "lcom", "lcom*"].iter()));
    for (ours, theirs) in [&loc["r"], &loc["p"], &loc["q"], &r2, &cv_r2].into_iter().zip([
        -0.951_640_039,
        2.7259086e-04,
        5.4518172e-04,
        0.967_468_473,
        0.921_668_924,
    ]) {
        assert!((ours.as_f64().unwrap() / theirs - 1.0).abs() < 1e-6, "{ours} is not {theirs}");
    }
    assert!(permutation_p.as_f64().unwrap() < 0.01);
    assert!(desk(CLEAN).ok(ANALYZE).contains("Better than chance"));
}

#[test]
fn a_file_gives_the_same_however_it_was_saved() {
    let european = CLEAN.replace(',', ";").replace('.', ",").replace("1340", "1.340").replace("class;", "Class;");
    let indexed = CLEAN.lines().enumerate().map(|(at, line)| match at {
        0 => format!(",{line}\n"),
        _ => format!("{},{line}\n", at - 1),
    });
    let clean = figures(CLEAN);
    for text in [
        format!("\u{FEFF}Rates, by class;;\n\n{european};;;\n").replace('\n', "\r\n"),
        indexed.collect(),
        CLEAN.replace(",0.8\n", ",80%\n").replace(",0.55\n", ",55 %\n").replace("1340", "\"1,340\""),
    ] {
        assert_eq!(figures(&text), clean, "{text}");
    }
    let passed = |yes, no| format!("class,loc,rate\nA,1,{yes}\nB,2,{yes}\nC,5,{no}\nD,4,{yes}\nE,9,{no}\n");
    assert_eq!(figures(&passed("TRUE", "false")), figures(&passed("1", "0")));
}

#[test]
fn a_stray_word_is_a_missing_cell_and_is_named() {
    let stray = CLEAN.replace("Dag,410", "Dag,timeout");
    assert_eq!(figures(&stray), figures(&CLEAN.replace("Dag,410", "Dag,NA")));
    let (out, errors) = desk(&stray).exits(0, &format!("--json {ANALYZE}"));
    assert!(errors.contains("\"timeout\" on line 5 of loc is not a number") && out.contains("\"not-a-number\""));
}

#[test]
fn what_cannot_be_read_is_refused_by_its_cause() {
    for (text, cause) in [
        ("class,loc,success\nA,1,1\n", "no column called rate; the columns are class, loc, success"),
        ("class,loc,rate\n", "no rows"),
        ("class,loc,rate\nA,1,high\n", "the outcome rate holds no numbers"),
        ("class,file,rate\nA,A.java,1\n", "there is no metric"),
        ("class,loc,rate\nA,1,1\n,2,0\n", "line 3 has no class"),
        ("class,loc,loc,rate\nA,1,2,1\n", "two columns are called loc"),
        ("class;loc;rate\nA;1,250;1\n", "1,250 on line 2 of loc may be 1250 or 1.25"),
    ] {
        desk(text).fails(ANALYZE, cause);
    }
    desk(CLEAN).fails(&format!("{ANALYZE} --fits in.csv"), "is the input");
    desk(CLEAN).exits(2, &format!("{ANALYZE} --heatmap out.gif"));
}

#[test]
fn no_table_or_figure_replaces_a_workspace() {
    let desk = desk(CLEAN);
    for (flag, name) in [("fits", "kept.csv"), ("heatmap", "kept.svg")] {
        desk.ok(&format!("--workspace {name} mine --sample"));
        desk.fails(&format!("{ANALYZE} --{flag} {name}"), "is a database");
        assert_eq!(desk.json(&format!("--workspace {name} runs"))["runs"][0]["kind"], "mine");
    }
}

#[test]
fn several_models_give_tables_and_figures() {
    let rows = |model| CLEAN.lines().skip(1).map(|line| format!("{model},{line}\n")).collect::<String>();
    let desk = desk(&format!("model,{}\n{}{}", CLEAN.lines().next().unwrap(), rows("a"), rows("b")));
    let files = "--fits fits.csv --correlations r.csv --heatmap map.svg --scatter plot.svg --metric wmc";
    let object = desk.json(&format!("{ANALYZE} --by model --ignore lcom* --method spearman {files}"));
    assert_eq!((&object["rows"], &object["subjects"]), (&16.into(), &8.into()));
    assert_eq!(column(&parse_csv(&desk.read("fits.csv")), "model"), ["a", "b", "(pooled)"]);
    assert_eq!(column(&parse_csv(&desk.read("r.csv")), "metric"), ["loc", "wmc", "lcom"].repeat(2));
    assert!(desk.read("map.svg").contains("Spearman") && desk.read("plot.svg").contains(">wmc<"));
}
