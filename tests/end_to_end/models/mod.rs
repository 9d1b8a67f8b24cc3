//! Getting and reaching models.

mod cache;
mod endpoint;
mod gptcache;
mod hub;
mod llama_server;
mod prompting;
mod queries;
mod real;
pub mod server;
mod tiny_gguf;
pub mod tiny_t5;
mod training;

use crate::support::exited;
use serde_json::Value;
use std::process::{Child, Command, Output};

/// The JSON that a command prints when it succeeds.
#[track_caller]
fn json_of(command: &mut Command) -> Value {
    serde_json::from_str(&exited(0, command.arg("--json").output().unwrap()).0).unwrap()
}

/// Expects exit code 1 and a message that holds `cause`. Gives all that was printed.
#[track_caller]
fn fails(command: &mut Command, cause: &str) -> String {
    let (output, errors) = exited(1, command.arg("--json").output().unwrap());
    assert!(errors.contains(cause), "it did not say {cause:?}: {errors}");
    output + &errors
}

/// A process that does not outlive its test.
struct Running(Option<Child>);

impl Running {
    fn start(command: &mut Command) -> Self {
        Self(Some(command.spawn().unwrap()))
    }

    fn wait_until(&mut self, mut condition: impl FnMut() -> bool) {
        while !condition() {
            assert_eq!(self.0.as_mut().unwrap().try_wait().unwrap(), None, "the process ended too soon");
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
    }

    fn finish(mut self) -> Output {
        self.0.take().unwrap().wait_with_output().unwrap()
    }

    /// Presses Ctrl+C, and expects the process to say that it was cancelled.
    #[cfg(unix)]
    #[track_caller]
    fn cancel(self) {
        let id = nix::unistd::Pid::from_raw(self.0.as_ref().unwrap().id() as i32);
        nix::sys::signal::kill(id, nix::sys::signal::Signal::SIGINT).unwrap();
        assert_eq!(exited(1, self.finish()).1, "error: cancelled\n");
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(child) = &mut self.0 {
            _ = child.kill();
            _ = child.wait();
        }
    }
}
