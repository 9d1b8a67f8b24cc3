//! Running Java, with a real JDK and real builds.

mod builds;
pub mod hints;
mod sandbox;
mod search;
pub mod verification;

use crate::support::{Desk, snapshot};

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
