//! The user's JDK.

use super::variable;
use crate::engine::Result;
use crate::engine::error::refuse;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The worker needs the first, and the pinned tools read class files up to the last.
pub const VERSIONS: RangeInclusive<u32> = 17..=25;
const ADVICE: &str =
    "install a JDK from 17 to 25, such as Debian's default-jdk or Eclipse Temurin, and name it with JAVA_HOME or --jdk";

#[derive(Clone, Debug)]
pub struct Jdk {
    pub home: PathBuf,
    /// Such as `17.0.15`.
    pub version: String,
}

impl Jdk {
    /// The one in `named`, in `JAVA_HOME`, or on the path.
    pub fn find(named: Option<&Path>) -> Result<Self> {
        let java =
            named.map(PathBuf::from).or(variable("JAVA_HOME")).map_or("java".into(), |home| program(&home, "java"));
        // What is on the path may be a link or a shim, so the program is asked where it is.
        let said =
            match Command::new(&java).args(["-XshowSettings:properties", "-version"]).env("LC_ALL", "C.UTF-8").output()
            {
                Ok(output) => String::from_utf8_lossy(&output.stderr).into_owned(),
                Err(cause) => refuse!("there is no JDK: {} cannot be run ({cause}); {ADVICE}", java.display()),
            };
        let property = |name: &str| said.lines().find_map(|line| line.trim().strip_prefix(name)?.strip_prefix(" = "));
        let Some((home, version)) = property("java.home").zip(property("java.version")) else {
            refuse!("there is no JDK: {} does not tell its version; {ADVICE}", java.display());
        };
        let jdk = Self { home: home.into(), version: version.into() };
        let feature = version.split(|c: char| !c.is_ascii_digit()).next().and_then(|digits| digits.parse().ok());
        if !feature.is_some_and(|feature| VERSIONS.contains(&feature)) {
            refuse!("{home} is Java {version}; {ADVICE}");
        }
        if !jdk.program("javac").is_file() {
            refuse!("{home} is a Java runtime without a compiler; {ADVICE}");
        }
        Ok(jdk)
    }

    pub fn program(&self, name: &str) -> PathBuf {
        program(&self.home, name)
    }
}

fn program(home: &Path, name: &str) -> PathBuf {
    home.join("bin").join(name).with_extension(std::env::consts::EXE_EXTENSION)
}
