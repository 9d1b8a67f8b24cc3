//! The search for Python tests, judged by real pytest and coverage.py. `PYTHON` names another Python than `python3`.

pub mod hints;

mod search;
mod wild;

use crate::support::{Desk, exited};
use serde_json::Value;
use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

/// A virtual environment with pytest and coverage.py.
static ENVIRONMENT: LazyLock<PathBuf> = LazyLock::new(|| {
    let base = std::env::var("PYTHON").unwrap_or("python3".into());
    let folder = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(format!("venv-{}", base.replace('/', "-")));
    if !folder.join("bin/pytest").exists() {
        exited(0, Command::new(base).args(["-m", "venv"]).arg(&folder).output().unwrap());
        let mut pip = Command::new(folder.join("bin/pip"));
        exited(0, pip.args(["install", "--quiet", "--no-compile", "coverage", "pytest"]).output().unwrap());
    }
    folder
});

/// The start of a command.
fn searching(path: &str) -> String {
    format!("search python --path '{path}' --python '{}'", ENVIRONMENT.join("bin/python").display())
}

fn reasons(found: &Value) -> String {
    found["problems"].as_array().unwrap().iter().map(|it| format!("{}: {}\n", it["path"], it["reason"])).collect()
}

/// Runs tests that must pass, and gives coverage.py's totals for the files in `root`.
#[track_caller]
fn pytest(desk: &Desk, root: &str, tests: &[&str]) -> Value {
    let run = |arguments: &[&str]| {
        let mut python = desk.program(ENVIRONMENT.join("bin/python").to_str().unwrap());
        python.env("PYTHONPATH", desk.path(root)).env("PYTHONDONTWRITEBYTECODE", "1");
        let output = python.args(["-m", "coverage"]).args(arguments).output().unwrap();
        let said = String::from_utf8_lossy(&output.stdout).into_owned();
        assert!(output.status.success(), "{said}{}", String::from_utf8_lossy(&output.stderr));
        said
    };
    run(&[&["run", "--branch", &format!("--include={root}/*"), "-m", "pytest", "-q"], tests].concat());
    serde_json::from_str::<Value>(&run(&["json", "-o", "-"])).unwrap()["totals"].take()
}
