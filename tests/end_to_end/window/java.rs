//! What the window's tests of Java share.

use super::user::User;
use crate::support::Desk;
use egui::Role;
use egui_kittest::kittest::Queryable;

/// The window runs in the test's process, where the folder for builds cannot be set. So the test starts itself again,
/// in the environment that commands get, and leaves the user's cache alone.
pub fn apart(test: impl FnOnce()) {
    const MARK: &str = "TESTLOOM_TEST_IS_APART";
    if std::env::var_os(MARK).is_some() {
        return test();
    }
    let (desk, program, thread) = (Desk::empty(), std::env::current_exe().unwrap(), std::thread::current());
    let mut again = desk.program(program.to_str().unwrap());
    let output = again.args(["--exact", thread.name().unwrap()]).env(MARK, "1").output().unwrap();
    let printed = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() && printed.contains("1 passed"), "{printed}");
}

impl User {
    /// What an earlier test has built is not asked about.
    pub fn allows_any_build(&mut self) {
        if self.0.query_by_role_and_label(Role::Button, "Build and run").is_some() {
            self.clicks("Build and run");
        }
    }
}
