//! What is asked of Gradle.

use super::Module;
use crate::engine::Result;
use std::fs;
use std::path::Path;

const SCRIPT: &str = include_str!("../../../../assets/worker/modules.gradle");
/// Where the script writes a file for each module.
const FOLDER: &str = ".testloom";
const QUIETLY: [&str; 4] = ["--no-daemon", "--quiet", "--console=plain", "-Dorg.gradle.configuration-cache=false"];

pub fn build(root: &Path, run: impl Fn(&[String]) -> Result<()>) -> Result<Vec<Module>> {
    let folder = root.join(FOLDER);
    fs::create_dir_all(&folder)?;
    fs::write(folder.join("modules.gradle"), SCRIPT)?;
    // Without settings of its own, Gradle would look for some in the folders above.
    if !["settings.gradle", "settings.gradle.kts"].iter().any(|name| root.join(name).exists()) {
        fs::write(root.join("settings.gradle"), "")?;
    }
    run(&arguments(&["--init-script", &format!("{FOLDER}/modules.gradle"), "testloomModule"]))?;
    let mut modules = Vec::<Module>::new();
    for file in fs::read_dir(&folder)?.flatten().map(|entry| entry.path()) {
        if file.extension().is_some_and(|extension| extension == "json") {
            modules.push(serde_json::from_slice(&fs::read(file)?).map_err(std::io::Error::other)?);
        }
    }
    modules.sort_by(|a, b| a.root.cmp(&b.root));
    Ok(modules)
}

/// Writes a build that puts the artifacts in `jars`, and gives its arguments.
pub fn resolving(artifacts: &[&str], folder: &Path) -> Result<Vec<String>> {
    let all: String = artifacts.iter().map(|artifact| format!("tools '{artifact}@jar'\n")).collect();
    let task = "tasks.register('fetch', Copy) { from configurations.tools; into 'jars' }";
    let build =
        format!("repositories {{ mavenCentral() }}\nconfigurations {{ tools }}\ndependencies {{\n{all}}}\n{task}\n");
    fs::write(folder.join("build.gradle"), build)?;
    fs::write(folder.join("settings.gradle"), "rootProject.name = 'tools'")?;
    Ok(arguments(&["--project-dir", &folder.to_string_lossy(), "fetch"]))
}

fn arguments(own: &[&str]) -> Vec<String> {
    QUIETLY.iter().chain(own).map(|&it| it.into()).collect()
}
