use super::Terminal;
use crate::engine::model::DeviceChoice;
use crate::engine::model::local::{self, Comparison};
use crate::engine::progress::Progress;
use crate::engine::runner::python::Interpreter;
use crate::engine::store::Workspace;
use anyhow::Result;
use std::path::{Path, PathBuf};

/// Reports on the installation, checks every page of the workspace if there is one, and compares
/// the GPU with the CPU if there is one.
pub fn run(path: &Path, terminal: Terminal) -> Result<()> {
    let workspace = path.exists().then(|| Workspace::open(path)).transpose()?;
    workspace.iter().try_for_each(Workspace::check_fully)?;
    let has_display = super::has_display();
    let window = match (cfg!(feature = "gui"), has_display) {
        (false, _) => "not in this build",
        (true, false) => "built in, but there is no display; the commands work without one",
        (true, true) => "available",
    };
    let state = match &workspace {
        Some(workspace) => format!("sound, format {}", workspace.format()),
        None => "not created yet".into(),
    };
    let (version, threads) = (env!("CARGO_PKG_VERSION"), std::thread::available_parallelism().map_or(1, usize::from));
    let (device, comparisons) =
        (local::describe_device(DeviceChoice::Auto)?, terminal.with_progress(local::check_gpu)?);
    let gpu = if comparisons.is_empty() { why_no_gpu() } else { compared(&comparisons) };
    if comparisons.iter().any(|comparison| !comparison.agrees) {
        terminal.warn("the GPU does not compute what the CPU does; use --device cpu, or a precision that agrees");
    }
    let (java, java_text) = super::doctor_java::report();
    let (python, python_text) = python(Interpreter::locate(None, None));
    let object = serde_json::json!({
        "version": version, "window": cfg!(feature = "gui"), "display": has_display, "threads": threads,
        "workspace": path.to_string_lossy(), "workspace_format": workspace.map(|workspace| workspace.format()),
        "device": device, "gpu": !comparisons.is_empty(), "gpu_check": comparisons, "java": java,
        "python": python,
    });
    let text = format!(
        "testloom   {version}\nwindow     {window}\nthreads    {threads}\nworkspace  {}: {state}\n\
         models on  {device}\nGPU        {gpu}{java_text}\nPython     {python_text}",
        path.display()
    );
    terminal.print(&object, &text)
}

/// The JSON object and the text for the Python that a search takes, in a project without an environment of its own.
fn python(located: crate::engine::Result<PathBuf>) -> (serde_json::Value, String) {
    let found = located.and_then(|program| Ok((Interpreter::version(&program, &Progress::default())?, program)));
    let (version, program) = found.as_ref().ok().map(|(version, program)| (version, program.to_string_lossy())).unzip();
    let object = serde_json::json!({ "interpreter": program, "version": version });
    (
        object,
        found
            .map_or_else(|error| error.to_string(), |(version, program)| format!("{version} at {}", program.display())),
    )
}

fn why_no_gpu() -> String {
    let built = [(cfg!(feature = "cuda"), DeviceChoice::Cuda), (cfg!(feature = "metal"), DeviceChoice::Metal)];
    let failure =
        built.iter().filter(|(built, _)| *built).find_map(|&(_, choice)| local::describe_device(choice).err());
    let cause =
        failure.map_or("this build has neither the `cuda` nor the `metal` feature".into(), |error| error.to_string());
    format!("none to check: {cause}")
}

fn compared(comparisons: &[Comparison]) -> String {
    let line = |Comparison { architecture, precision, difference, agrees, cpu_seconds, gpu_seconds }: &Comparison| {
        let (verdict, speed) = (if *agrees { "agrees" } else { "DIFFERS" }, cpu_seconds / gpu_seconds);
        format!(
            "\n  {architecture:<12} {precision:<5} {verdict:<8} difference {difference:.1e}, {speed:.1} times as fast"
        )
    };
    format!("against the CPU in f32, on random weights:{}", comparisons.iter().map(line).collect::<String>())
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn python_is_reported_with_its_version_or_with_what_to_do() {
        let (object, text) = python(Interpreter::locate(None, None));
        let [version, program] = ["version", "interpreter"].map(|key| object[key].as_str().expect(&text));
        assert!(version.starts_with("3.") && Path::new(program).is_file(), "{object}");
        assert_eq!(text, format!("{version} at {program}"));

        let (object, text) = python(Interpreter::locate(Some("/no/python".as_ref()), None));
        assert_eq!(object, serde_json::json!({ "interpreter": null, "version": null }));
        assert!(text.ends_with("name one with --python"), "{text}");
    }
}
