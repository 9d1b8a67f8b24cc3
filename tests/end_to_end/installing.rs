//! Shell completions and the desktop entry.

use crate::support::{Desk, exited};

#[test]
fn bash_completes_commands_and_their_flags() {
    let desk = Desk::empty();
    desk.write("completions", desk.ok("completions bash"));
    let script = "source ./completions; COMP_WORDS=(testloom slurm submit --sh); COMP_CWORD=3; _testloom testloom --sh submit; echo $COMPREPLY";
    assert_eq!(exited(0, desk.program("bash").args(["-c", script]).output().unwrap()).0.trim(), "--shards");
    assert_eq!(desk.listing(), ["completions"]);
}

#[cfg(all(feature = "gui", target_os = "linux"))]
#[test]
fn the_desktop_entry_names_this_program_and_can_be_removed() {
    let desk = Desk::empty();
    let run = |arguments| exited(0, desk.command(arguments).env("XDG_DATA_HOME", desk.path("data")).output().unwrap());
    run("desktop-entry");
    let program = std::fs::canonicalize(crate::support::PROGRAM).unwrap();
    assert!(
        desk.read("data/applications/testloom.desktop").contains(&format!("\nExec=\"{}\" %f\n", program.display()))
    );
    assert!(desk.read("data/icons/hicolor/scalable/apps/testloom.svg").contains("<svg"));
    run("desktop-entry --remove");
    assert!(!desk.path("data/applications/testloom.desktop").exists());
}
