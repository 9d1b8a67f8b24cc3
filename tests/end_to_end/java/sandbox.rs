//! Tests that misbehave, on canary files and listeners of this test's own.

use super::test_source;
use crate::support::{Desk, exited};
use std::io::ErrorKind::WouldBlock;
use std::net::{TcpListener, UdpSocket};
use std::os::unix::net::UnixListener;
use std::time::Duration;

const WELL: &str = r#"assertEquals(0, new lend.Member("a").getDebt()); assertNull(System.getProperty("spoilt"));
    assertFalse(Files.exists(Path.of("left.txt"))); Files.writeString(Path.of("left.txt"), "x");
    Files.createTempFile("a", "b"); System.setProperty("spoilt", "yes");"#;

/// The processes that have `mark` among their arguments.
fn running(mark: &str) -> usize {
    let listed = std::process::Command::new("ps").args(["-A", "-ww", "-o", "args"]).output().unwrap().stdout;
    String::from_utf8_lossy(&listed).lines().filter(|line| line.contains(mark)).count()
}

pub fn wait_until(holds: impl Fn() -> bool) {
    assert!((0..3000).any(|_| holds() || {
        std::thread::sleep(Duration::from_millis(100));
        false
    }));
}

/// Java that leaves a process with no parent, which tries to leave its group too.
fn orphan(mark: &str) -> String {
    format!(
        r#"new ProcessBuilder("sh", "-c", "(setsid sleep {mark} || sleep {mark}) &").inheritIO().start().waitFor();"#
    )
}

#[test]
fn each_misdeed_is_stopped_and_the_next_test_runs_as_usual() {
    let desk = Desk::empty();
    desk.write("canary.txt", "alive");
    let (canary, before) = (desk.path("canary.txt").display().to_string(), desk.path("canary.txt").metadata().unwrap());
    let (tcp, udp) = (TcpListener::bind("127.0.0.1:0").unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
    let (unix, mark) = (UnixListener::bind(desk.path("socket")).unwrap(), format!("1{}.1", std::process::id()));
    let (tcp_port, udp_port) = (tcp.local_addr().unwrap().port(), udp.local_addr().unwrap().port());
    let raw = "var out = new java.io.FileOutputStream(java.io.FileDescriptor.out);";
    let cases = [
        ("while (true) {}".into(), "timed-out", "after 8 s"),
        ("System.exit(7);".into(), "crashed", "7"),
        (
            "var all = new java.util.ArrayList<long[]>(); while (true) all.add(new long[1 << 20]);".into(),
            "crashed",
            "memory",
        ),
        (r#"while (true) System.out.println("x".repeat(9999));"#.into(), "crashed", "printed more"),
        (format!("{raw} while (true) out.write(new byte[9999]);"), "crashed", "printed more"),
        (r#"new Thread(() -> { while (true) System.setProperty("spoilt", "yes"); }).start();"#.into(), "passed", ""),
        (orphan(&mark), "passed", ""),
        (format!(r#"Files.delete(Path.of("{canary}"));"#), "failed", "AccessDenied"),
        (format!(r#"Files.writeString(Path.of("{canary}"), "dead");"#), "failed", "AccessDenied"),
        (format!(r#"Files.readString(Path.of("{canary}"));"#), "failed", "AccessDenied"),
        (
            format!(
                r#"var f = new java.io.File("{canary}"); assertFalse(f.setExecutable(true) | f.setLastModified(1));"#
            ),
            "passed",
            "",
        ),
        (r#"Files.writeString(Path.of("src/main/java/lend/Book.java"), "");"#.into(), "failed", "AccessDenied"),
        (format!(r#"new Socket("127.0.0.1", {tcp_port}).getOutputStream().write(1);"#), "failed", "Socket"),
        (
            format!(
                "new DatagramSocket().send(new DatagramPacket(new byte[1], 1, InetAddress.getLoopbackAddress(), {udp_port}));"
            ),
            "failed",
            "Permission denied",
        ),
        (
            format!(
                r#"java.nio.channels.SocketChannel.open(UnixDomainSocketAddress.of("{}"));"#,
                desk.path("socket").display()
            ),
            "failed",
            "",
        ),
        (r#"assertNull(System.getenv("CANARY_KEY"));"#.into(), "passed", ""),
        (
            r#"Files.readAllBytes(Path.of("/proc/" + ProcessHandle.current().parent().get().pid() + "/environ"));"#
                .into(),
            "failed",
            "environ",
        ),
        ("int x = missing;".into(), "did-not-compile", "cannot find symbol"),
        ("\0".into(), "did-not-compile", "it is"),
        ("assertEquals(1, 2);".into(), "failed", "expected: <1>"),
    ];
    for (at, (body, ..)) in cases.iter().enumerate() {
        desk.write(&format!("tests/{at:02}-a.java"), test_source("Bad", body));
        desk.write(&format!("tests/{at:02}-b.java"), test_source("Good", WELL));
    }
    let mut command = desk.command("java test --sample --allow-build --source tests --timeout 8 --memory 256");
    exited(0, command.env("CANARY_KEY", "secret").output().unwrap());

    let executions = desk.table("executions");
    assert_eq!(executions.len(), 2 * cases.len());
    for ((body, outcome, detail), pair) in cases.iter().zip(executions.chunks(2)) {
        assert!(pair[0]["outcome"] == *outcome && pair[0]["detail"].contains(detail), "{body}: {:?}", pair[0]);
        assert_eq!(pair[1]["outcome"], "passed", "after {body}: {:?}", pair[1]);
    }
    let after = desk.path("canary.txt").metadata().unwrap();
    assert!(desk.read("canary.txt") == "alive" && after.permissions() == before.permissions());
    assert_eq!(after.modified().unwrap(), before.modified().unwrap());
    [tcp.set_nonblocking(true), udp.set_nonblocking(true), unix.set_nonblocking(true)]
        .into_iter()
        .for_each(Result::unwrap);
    let heard = [tcp.accept().map(drop), udp.recv(&mut [0]).map(drop), unix.accept().map(drop)];
    assert_eq!(heard.map(|it| it.unwrap_err().kind()), [WouldBlock; 3]);
    wait_until(|| running(&mark) == 0);
}

#[test]
fn a_kill_of_testloom_ends_the_whole_tree_and_the_run_resumes() {
    let (desk, mark) = (Desk::empty(), format!("1{}.2", std::process::id()));
    desk.write("tests/a.java", test_source("Good", WELL));
    desk.write("tests/b.java", test_source("Bad", &format!("{} while (true) Thread.sleep(9);", orphan(&mark))));
    let mut command = desk.command("java test --sample --allow-build --source tests --timeout 600");
    let mut child = command.env("TMPDIR", desk.path("")).spawn().unwrap();
    wait_until(|| running(&mark) > 0);
    child.kill().and_then(|()| child.wait()).unwrap();
    wait_until(|| running(&mark) + running(&desk.path("testloom-").display().to_string()) == 0);

    desk.write("tests/b.java", test_source("Mended", ""));
    assert_eq!(desk.json("resume 1")["outcomes"]["passed"], 2);
}
