//! What `doctor` says of running Java.

use crate::engine::runner::build::Builder;
use crate::engine::runner::jdk::Jdk;
use crate::engine::runner::sandbox::{self, Protection};
use crate::engine::runner::tools::{self, FOLDER_VARIABLE};
use serde_json::{Value, json};

/// The JSON object, and the lines of text.
pub fn report() -> (Value, String) {
    let (jdk, builders, protection) = (Jdk::find(None), Builder::installed(), sandbox::protection());
    let folder = tools::folder(None).map(|it| it.0).unwrap_or_default();
    let missing = tools::missing(&folder);
    let mut object = json!({
        "jdk": jdk.as_ref().ok().map(|it| it.home.to_string_lossy()), "version": jdk.as_ref().ok().map(|it| &it.version),
        "tools": folder.to_string_lossy(), "missing_tools": missing, "sandbox": protection.gap().is_none(),
    });
    let mut lines = vec![(
        "JDK".to_owned(),
        jdk.map_or_else(|error| error.to_string(), |it| format!("{} in {}", it.version, it.home.display())),
    )];
    for (name, program) in builders {
        object[name.to_lowercase()] = program.as_ref().map(|it| it.to_string_lossy()).into();
        let absent = format!("not on the path; a {name} project needs it installed, or its wrapper, or --classpath");
        lines.push((name, program.map_or(absent, |it| it.display().to_string())));
    }
    let tools = match &missing[..] {
        [] => format!("all in {}", folder.display()),
        _ => format!(
            "the first run fetches these through Maven or Gradle; or put their jars in a folder that {FOLDER_VARIABLE} names:\n  {}",
            missing.join("\n  ")
        ),
    };
    let sandbox = match protection {
        Protection::Isolated(how) => how.clone(),
        missing => format!("{} They run only with --allow-unprotected.", missing.gap().unwrap_or_default()),
    };
    lines.extend([("Java tools".into(), tools), ("sandbox".into(), sandbox)]);
    (object, lines.iter().map(|(name, state)| format!("\n{name:<10} {state}")).collect())
}
