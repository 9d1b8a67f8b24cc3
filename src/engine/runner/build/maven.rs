//! What is asked of Maven.

use super::Module;
use crate::engine::Result;
use std::fs;
use std::path::Path;

const PLUGIN: &str = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1";
const CLASSPATH_FILE: &str = "testloom.classpath";
/// Checks of policy, style and licences, and stamps that need the version control which the copy lacks.
const SKIPPED: [&str; 8] =
    ["enforcer", "rat", "checkstyle", "spotless.check", "license", "maven.buildNumber", "maven.gitcommitid", "jacoco"];

pub fn build(root: &Path, run: impl Fn(&[String]) -> Result<()>) -> Result<Vec<Module>> {
    let mut arguments = ["--batch-mode", "--quiet", "process-test-classes"].map(String::from).to_vec();
    arguments.push(format!("{PLUGIN}:build-classpath"));
    arguments.push(format!("-Dmdep.outputFile=${{project.build.directory}}/{CLASSPATH_FILE}"));
    arguments.push("-DoutputEncoding=UTF-8".into());
    arguments.extend(SKIPPED.map(|plugin| format!("-D{plugin}.skip=true")));
    run(&arguments)?;
    let written = walkdir::WalkDir::new(root).sort_by_file_name().into_iter().flatten();
    let module = |file: walkdir::DirEntry| {
        let output = file.path().parent().unwrap_or(root);
        Ok(Module {
            root: output.ancestors().find(|folder| folder.join("pom.xml").is_file()).unwrap_or(root).into(),
            classes: vec![output.join("classes")],
            test_classes: vec![output.join("test-classes")],
            libraries: std::env::split_paths(fs::read_to_string(file.path())?.trim()).collect(),
        })
    };
    written.filter(|entry| entry.file_name() == CLASSPATH_FILE).map(module).collect()
}

/// Writes a build that puts the artifacts in `jars`, and gives its arguments.
pub fn resolving(artifacts: &[&str], folder: &Path) -> Result<Vec<String>> {
    let coordinates = |artifact: &str| -> String {
        let parts = ["groupId", "artifactId", "version"].iter().zip(artifact.split(':'));
        parts.map(|(tag, part)| format!("<{tag}>{part}</{tag}>")).collect()
    };
    let alone = "<exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>";
    let all: String =
        artifacts.iter().map(|it| format!("<dependency>{}{alone}</dependency>", coordinates(it))).collect();
    let (pom, own) = (folder.join("pom.xml"), coordinates("testloom:tools:1"));
    fs::write(
        &pom,
        format!("<project><modelVersion>4.0.0</modelVersion>{own}<dependencies>{all}</dependencies></project>"),
    )?;
    let (goal, pom) = (format!("{PLUGIN}:copy-dependencies"), pom.to_string_lossy());
    Ok(["--batch-mode", "--quiet", "--file", &pom, &goal, "-DoutputDirectory=jars"].map(String::from).into())
}
