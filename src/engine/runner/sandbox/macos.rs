//! A profile for `sandbox-exec`. Paths are given to it as parameters, so none becomes a part of its text.

use super::Access;
use std::ffi::OsString;

const PROGRAM: &str = "/usr/bin/sandbox-exec";
const BASE: &str = r#"(version 1) (deny default)
(allow process-exec process-fork sysctl-read file-read-metadata)
(allow signal process-info* (target same-sandbox))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow file-read* file-map-executable (literal "/") (subpath "/bin") (subpath "/usr") (subpath "/System/Library")
  (subpath "/System/Volumes/Preboot") (subpath "/Library/Java") (subpath "/private/etc") (subpath "/private/var/db")
  (subpath "/private/var/select") (subpath "/opt/homebrew") (literal "/dev/random") (literal "/dev/urandom"))
(allow file-read* file-write-data (literal "/dev/null") (literal "/dev/zero"))"#;

/// Tries the profile, since a system that is itself in a sandbox refuses another.
#[cfg(target_os = "macos")]
pub fn protection() -> super::Protection {
    match std::process::Command::new(PROGRAM).args(["-p", BASE, "/usr/bin/true"]).output() {
        Ok(output) if output.status.success() => super::Protection::Isolated("sandbox-exec".into()),
        Ok(output) => super::Protection::Missing(format!(
            "sandbox-exec fails ({})",
            String::from_utf8_lossy(&output.stderr).trim()
        )),
        Err(cause) => super::Protection::Missing(format!("sandbox-exec cannot be run ({cause})")),
    }
}

/// The words that go before a command.
pub fn prefix(access: &Access) -> Vec<OsString> {
    let readable = access.readable.iter().map(|path| (&**path, ""));
    let (mut words, mut profile) = (vec![PROGRAM.into()], BASE.to_owned());
    for (number, (path, writing)) in readable.chain(access.writable.map(|path| (path, " file-write*"))).enumerate() {
        let mut parameter = OsString::from(format!("P{number}="));
        // The kernel compares paths with their links resolved.
        parameter.push(path.canonicalize().unwrap_or(path.into()));
        words.extend(["-D".into(), parameter]);
        profile += &format!("\n(allow file-read* file-map-executable{writing} (subpath (param \"P{number}\")))");
    }
    [words, vec!["-p".into(), profile.into()]].concat()
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::path::Path;

    #[test]
    fn a_path_stays_out_of_the_profile_and_only_scratch_is_writable() {
        let readable = ["/a \")) (allow default) é".into()];
        let words = prefix(&Access { readable: &readable, writable: ["/w", "/t"].map(Path::new) });
        assert_eq!(words[1..3], ["-D", "P0=/a \")) (allow default) é"]);
        let profile = words.last().unwrap().to_str().unwrap();
        let writing: Vec<_> = profile.lines().filter(|line| line.contains("file-write*")).collect();
        assert!(!profile.contains("allow default") && writing.len() == 2 && !writing.concat().contains("P0"));
    }
}
