//! Running Java, with a real JDK and real builds.

mod builds;
pub mod hints;
mod sandbox;
mod search;
pub mod verification;

use crate::support::Desk;

const POM: &str = include_str!("../../../assets/sample/pom.xml");

/// The shop, with a build that works.
pub fn shop() -> Desk {
    let desk = Desk::with_shop();
    desk.write("shop/pom.xml", POM.replace("<arg>-Werror</arg>", ""));
    desk
}

/// A file with one JUnit 5 test.
fn test_source(name: &str, body: &str) -> String {
    format!(
        "import static org.junit.jupiter.api.Assertions.*; import java.nio.file.*; import java.net.*;
         class {name} {{ @org.junit.jupiter.api.Test void runs() throws Exception {{ {body} }} }}"
    )
}

/// Each file under a folder, with its bytes.
fn snapshot(desk: &Desk, folder: &str) -> Vec<(std::path::PathBuf, Option<Vec<u8>>)> {
    let entries = walkdir::WalkDir::new(desk.path(folder)).sort_by_file_name().into_iter().map(Result::unwrap);
    entries.map(|entry| (entry.path().into(), std::fs::read(entry.path()).ok())).collect()
}
