//! A temporary folder to run the program in, and a small Java project to give it.

use serde_json::Value;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_testloom");

pub const TILL: &str = "shop/src/main/java/shop/Till.java";
pub const TILL_TEST: &str = "shop/src/test/java/shop/TillTest.java";

const TILL_SOURCE: &str = r#"package shop;

public class Till {
    private int total;

    /** Adds a price to the running total. */
    public int add(int price) {
        return total += price;
    }

    /** Takes 10% off & rounds down. */
    public int discount(int price) {
        return price * 9 / 10;
    }

    public boolean isEmpty() {
        return total == 0;
    }

    /** Prints the receipt. */
    public String receipt() {
        return "Total: " + total;
    }
}
"#;

/// Six triples: two of `add`, two of `discount`, and one each of `isEmpty` and `receipt`.
const TILL_TEST_SOURCE: &str = r#"package shop;

import static org.junit.jupiter.api.Assertions.*;
import org.junit.jupiter.api.Test;

class TillTest {
    @Test
    void testAdd() {
        Till till = new Till();
        assertEquals(3, till.add(3));
        assertEquals(7, till.add(4));
    }

    @Test
    void testDiscount() {
        Till till = new Till();
        assertEquals(90, till.discount(100));
        assertNotEquals(50, till.discount(50));
    }

    @Test
    void testIsEmpty() {
        assertTrue(new Till().isEmpty());
    }

    @Test
    void testReceipt() {
        Till till = new Till();
        till.add(5);
        assertEquals("Total: 5", till.receipt());
    }

    @Test
    void arithmeticWorks() {
        assertEquals(2, 1 + 1);
    }
}
"#;

pub type Row = BTreeMap<String, String>;

pub fn column<'a>(rows: &'a [Row], name: &str) -> Vec<&'a str> {
    rows.iter().map(|row| row[name].as_str()).collect()
}

pub fn parse_csv(text: &str) -> Vec<Row> {
    csv::Reader::from_reader(text.as_bytes()).deserialize().map(Result::unwrap).collect()
}

/// Arguments are written as one line, quoted as for a shell.
pub struct Desk(tempfile::TempDir);

impl Desk {
    pub fn empty() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn with_shop() -> Self {
        let desk = Self::empty();
        desk.write("shop/pom.xml", "<project/>");
        desk.write(TILL, TILL_SOURCE);
        desk.write(TILL_TEST, TILL_TEST_SOURCE);
        desk
    }

    /// With the shop mined, and the keys of its triples in source order.
    pub fn mined() -> (Self, Vec<String>) {
        let desk = Self::with_shop();
        desk.ok("mine shop");
        let keys = desk.keys("");
        (desk, keys)
    }

    /// Adds a project with one test of so many assertions, all of one type.
    pub fn add_project(&self, name: &str, assertion: &str, count: usize) {
        let assertions: String = (0..count).map(|at| format!("{assertion}({at}, Echo.echo({at}));\n")).collect();
        let focal = format!("package {name}; public class Echo {{ public static int echo(int n) {{ return n; }} }}");
        let test = format!(
            "package {name}; import static org.junit.Assert.*; import org.junit.Test;
             public class EchoTest {{ @Test public void testEcho() {{\n{assertions}}} }}"
        );
        self.write(&format!("{name}/src/main/java/{name}/Echo.java"), focal);
        self.write(&format!("{name}/src/test/java/{name}/EchoTest.java"), test);
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub fn bytes(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub fn read(&self, name: &str) -> String {
        String::from_utf8(self.bytes(name)).unwrap()
    }

    #[track_caller]
    pub fn replace(&self, name: &str, old: &str, new: &str) {
        let text = self.read(name);
        assert!(text.contains(old), "{name} lacks {old:?}");
        self.write(name, text.replace(old, new));
    }

    /// The names in the folder itself, sorted.
    pub fn listing(&self) -> Vec<String> {
        let entries = self.0.path().read_dir().unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    pub fn database(&self, name: &str) -> rusqlite::Connection {
        rusqlite::Connection::open(self.path(name)).unwrap()
    }

    pub fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.env("TESTLOOM_CACHE", concat!(env!("CARGO_TARGET_TMPDIR"), "/cache"));
        command.current_dir(self.0.path()).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = self.program(PROGRAM);
        command.args(shlex::split(arguments).unwrap());
        command
    }

    /// Standard output and standard error of a command that must exit with `code`.
    #[track_caller]
    pub fn exits(&self, code: i32, arguments: &str) -> (String, String) {
        exited(code, self.command(arguments).output().unwrap())
    }

    #[track_caller]
    pub fn ok(&self, arguments: &str) -> String {
        self.exits(0, arguments).0
    }

    /// Expects exit code 1 and a message that holds `cause`.
    #[track_caller]
    pub fn fails(&self, arguments: &str, cause: &str) {
        let (_, errors) = self.exits(1, arguments);
        assert!(errors.contains(cause), "`{arguments}` did not say {cause:?}: {errors}");
    }

    #[track_caller]
    pub fn json(&self, arguments: &str) -> Value {
        Value::Object(serde_json::from_str(&self.ok(&format!("--json {arguments}"))).unwrap())
    }

    /// The rows of `export`, without the formula guard.
    #[track_caller]
    pub fn table(&self, arguments: &str) -> Vec<Row> {
        parse_csv(&self.ok(&format!("export --raw {arguments}")))
    }

    #[track_caller]
    pub fn keys(&self, filters: &str) -> Vec<String> {
        self.table(&format!("triples --columns key {filters}")).into_iter().flat_map(Row::into_values).collect()
    }

    /// Gives the keys verdicts in turn: `c`, `i` or `u`, or `-` for none.
    #[track_caller]
    pub fn label(&self, labeller: &str, keys: &[String], verdicts: &str) {
        for (key, letter) in keys.iter().zip(verdicts.chars()).filter(|(_, letter)| *letter != '-') {
            let verdict = ["correct", "incorrect", "unsure"].iter().find(|word| word.starts_with(letter)).unwrap();
            self.ok(&format!("label triple {key} {verdict} --by {labeller}"));
        }
    }
}

#[track_caller]
pub fn exited(code: i32, output: Output) -> (String, String) {
    let errors = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(code), "{errors}");
    assert!(!errors.contains("panicked"), "{errors}");
    (String::from_utf8(output.stdout).unwrap(), errors)
}

/// Each file under a folder, with its bytes.
pub fn snapshot(desk: &Desk, folder: &str) -> Vec<(PathBuf, Option<Vec<u8>>)> {
    let entries = walkdir::WalkDir::new(desk.path(folder)).sort_by_file_name().into_iter().map(Result::unwrap);
    entries.map(|entry| (entry.path().into(), std::fs::read(entry.path()).ok())).collect()
}
