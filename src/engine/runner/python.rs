//! The user's Python, and starting the worker of `assets/python` in it, in the sandbox.

use super::channel::Channel;
use super::on_the_path;
use super::sandbox::{self, Scratch};
use super::{process, variable};
use crate::engine::error::refuse;
use crate::engine::progress::Progress;
use crate::engine::{Error, Result};
use serde::de::DeserializeOwned;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

macro_rules! embedded {
    ($($name:literal),*) => {
        &[$((concat!($name, ".py"), include_str!(concat!("../../../assets/python/testloom_worker/", $name, ".py")))),*]
    };
}

#[rustfmt::skip]
const WORKER: &[(&str, &str)] = embedded![
    "__init__", "callables", "check", "conditions", "constants", "declared", "describe", "distances", "executor",
    "forks", "guard", "inspecting", "kinds", "layout", "listening", "members", "patterns", "probing", "seen", "serve", "spies",
    "state", "stock", "subject", "surroundings", "templates", "trace"
];
/// The oldest that the worker runs in, as [`START`] has it too.
const OLDEST: [u32; 2] = [3, 10];
/// Any Python can read this much, and so say that it is too old.
const START: &str = "import sys
if sys.version_info < (3, 10): sys.exit('It is Python %d.%d, and a search needs 3.10 or later.' % sys.version_info[:2])
sys.path[0] = sys.argv[1]
from testloom_worker.serve import main
main()";
/// It runs outside the sandbox, so with nothing but the standard library.
const WHEREABOUTS: &str = "import json, site, sys
print(json.dumps([sys.executable, sys.base_prefix, site.getuserbase(), site.getusersitepackages()]))";
/// Of an installation, whose root may be the home folder.
const OWN_FOLDERS: [&str; 4] = ["bin", "lib", "lib64", "share/zoneinfo"];
const ENVIRONMENTS: [&str; 3] = [".venv", "venv", "env"];

pub struct Interpreter {
    program: PathBuf,
    /// Its own folders and its packages.
    readable: Vec<PathBuf>,
    /// Where `pip install --user` puts packages, since the sandbox has another home.
    user_base: Option<PathBuf>,
}

/// The folder of the virtual environment that a program belongs to.
fn environment_of(program: &Path) -> Option<&Path> {
    program.parent()?.parent().filter(|it| it.join("pyvenv.cfg").is_file())
}

impl Interpreter {
    /// The one that is named; or else that of the active environment, of the project's, or on the path.
    /// Its links are kept, since a virtual environment is known by the place of its link.
    pub fn locate(named: Option<&Path>, project: Option<&Path>) -> Result<PathBuf> {
        if !cfg!(unix) {
            refuse!("searching Python needs Linux or macOS; on Windows, use WSL");
        }
        let own = project.iter().flat_map(|root| ENVIRONMENTS.map(|it| root.join(it).join("bin/python")));
        let own: Vec<_> = own.filter(|it| environment_of(it).is_some()).collect();
        let found = match named {
            Some(folder) if folder.is_dir() => Some(folder.join("bin/python")),
            Some(name) if name.components().count() == 1 => on_the_path(name).or(Some(name.into())),
            Some(program) => Some(program.into()),
            None => variable("VIRTUAL_ENV")
                .map(|it| it.join("bin/python"))
                .or(own.into_iter().next())
                .or_else(|| ["python3", "python"].iter().find_map(|it| on_the_path(it.as_ref()))),
        };
        match found {
            Some(program) if program.is_file() => Ok(std::path::absolute(program)?),
            Some(other) => refuse!("there is no Python at {}; name one with --python", other.display()),
            None => refuse!("there is no python3 on the path; name a Python from 3.10 on with --python"),
        }
    }

    /// A virtual environment may have come with the project, so it is only read. Any other Python is asked where it
    /// lives, since it may be a script that chooses a version.
    pub fn at(program: &Path, progress: &Progress) -> Result<Self> {
        if let Some(environment) = environment_of(program) {
            let settings = environment.join("pyvenv.cfg");
            let settings = fs::read_to_string(&settings).map_err(Error::at(&settings))?;
            let home = settings.lines().filter_map(|it| it.split_once('=')).find(|it| it.0.trim() == "home");
            let real = program.canonicalize().map_err(Error::at(program))?;
            let homes = home.map(|it| Path::new(it.1.trim())).into_iter().chain(real.parent());
            let own =
                homes.filter(|it| it.ends_with("bin")).flat_map(|it| OWN_FOLDERS.map(|name| it.with_file_name(name)));
            let readable = own.chain([environment.into()]).collect();
            return Ok(Self { program: program.into(), readable, user_base: None });
        }
        let (_, printed) = process::finish(Command::new(program).args(["-I", "-S", "-c", WHEREABOUTS]), progress)?;
        let answer = printed.lines().last().and_then(|it| serde_json::from_str::<[PathBuf; 4]>(it).ok());
        let Some([program, prefix, user_base, user_packages]) = answer else {
            refuse!("{} does not answer as Python 3 does: {}", program.display(), printed.trim());
        };
        let readable = OWN_FOLDERS.iter().map(|it| prefix.join(it)).chain([program.clone(), user_packages]).collect();
        Ok(Self { program, readable, user_base: Some(user_base) })
    }

    /// Such as `3.12.4`. Asking for it runs no Python code. One that is too old for a search is refused.
    pub fn version(program: &Path, progress: &Progress) -> Result<String> {
        let (_, printed) = process::finish(Command::new(program).arg("-V"), progress)?;
        usable_version(program, &printed)
    }

    /// Gives the token that the worker has to be told. Beside Python's own folders, it reads only `readable`.
    pub fn start<R: DeserializeOwned + Send + 'static>(
        &self,
        readable: &[PathBuf],
        environment: &[(&str, &str)],
        mebibytes: u64,
    ) -> Result<(Channel<R>, String)> {
        let scratch = Scratch::new()?;
        let (folder, package) = (scratch.temporary.join("worker"), scratch.temporary.join("worker/testloom_worker"));
        fs::create_dir_all(&package)?;
        WORKER.iter().try_for_each(|(name, text)| fs::write(package.join(name), text))?;
        let mut python = Command::new(&self.program);
        python.args(["-B", "-c", START]).arg(folder).envs(environment.iter().copied());
        python.envs(self.user_base.iter().map(|it| ("PYTHONUSERBASE", it)));
        // Numerical libraries start a thread for each core, which a fork would lose.
        python.envs(["OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"].map(|it| (it, "1")));
        let (tree, output) = sandbox::start(&python, &[&self.readable, readable].concat(), &scratch, mebibytes)?;
        let token = format!("{:032x}", rand::random::<u128>());
        Ok((Channel::open(("Python", 1 << 14), tree, output, token.clone(), scratch), token))
    }
}

fn usable_version(program: &Path, printed: &str) -> Result<String> {
    let Some(version) = printed.lines().find_map(|line| line.trim().strip_prefix("Python ")) else {
        refuse!("{} does not tell its version: {}", program.display(), printed.lines().next().unwrap_or_default());
    };
    if version.split('.').map_while(|part| part.parse::<u32>().ok()).lt(OLDEST) {
        let [major, minor] = OLDEST;
        refuse!("{} is Python {version}; name one from {major}.{minor} on with --python", program.display());
    }
    Ok(version.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_version_is_compared_by_its_numbers() {
        let told = |printed| usable_version("py".as_ref(), printed).unwrap_or_else(|error| error.to_string());
        assert_eq!(["Python 3.10.0\n", "a warning\nPython 3.14.0rc1\n"].map(told), ["3.10.0", "3.14.0rc1"]);
        assert_eq!(told("Python 3.9.18\n"), "py is Python 3.9.18; name one from 3.10 on with --python");
        assert_eq!(told("pyenv: no such version\n"), "py does not tell its version: pyenv: no such version");
        assert!(START.contains(&format!("< ({}, {})", OLDEST[0], OLDEST[1])));
    }
}
