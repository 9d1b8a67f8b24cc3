//! Replays through a cache over HTTP: a mock of GPTCache's server, and the real one.

use super::Running;
use super::server::{Answer, Request, Server, dead_address};
use crate::support::{Desk, column};
use serde_json::{Value, json};
use std::sync::{Arc, Mutex};

/// The mock matches queries by their first word.
const LOG: &str = "query,group
reset my password,password
reset the password,password
reset my router,router
forgot my password,password
restart my router,router
forgot it again,password
";
const COUNTS: [u64; 4] = [2, 1, 2, 1];
const PUT: [&str; 3] = ["reset my password", "forgot my password", "restart my router"];

type Entries = Arc<Mutex<Vec<(String, String)>>>;

struct Mock {
    desk: Desk,
    server: Server,
    entries: Entries,
}

fn serve(entries: &Entries, request: &Request) -> Answer {
    let (mut entries, prompt) = (entries.lock().unwrap(), request.body["prompt"].as_str().unwrap());
    if request.path == "/put" {
        entries.push((prompt.into(), request.body["answer"].as_str().unwrap().into()));
        return Answer::json(200, json!("successfully update the cache"));
    }
    let entry = entries.iter().find(|entry| entry.0.split(' ').next() == prompt.split(' ').next());
    Answer::json(200, json!({ "prompt": prompt, "answer": entry.map(|entry| &entry.1) }))
}

impl Mock {
    /// `fault` may answer in the cache's place.
    fn start(fault: impl Fn(&Entries, &Request) -> Option<Answer> + Send + Sync + 'static) -> Self {
        let (desk, entries) = (Desk::empty(), Entries::default());
        desk.write("log.csv", LOG);
        let held = entries.clone();
        let server = Server::start(move |request| fault(&held, request).unwrap_or_else(|| serve(&held, request)));
        Self { desk, server, entries }
    }

    fn replay(&self) -> String {
        format!("cache replay-server log.csv --url {} --write", self.server.url)
    }

    fn prompts(&self) -> Vec<String> {
        self.entries.lock().unwrap().iter().map(|entry| entry.0.clone()).collect()
    }

    /// Run 1 is the import.
    #[track_caller]
    fn resumes_as_if_never_stopped(&self) {
        assert_eq!(counts(&self.desk.json("resume 2")), COUNTS);
        assert_eq!(self.prompts(), PUT);
    }
}

fn is(request: &Request, path: &str, earlier: usize) -> bool {
    request.path == path && request.earlier == earlier
}

fn counts(figures: &Value) -> [u64; 4] {
    ["correct_hits", "incorrect_hits", "correct_misses", "incorrect_misses"].map(|key| figures[key].as_u64().unwrap())
}

#[test]
fn misses_are_put_and_hits_are_traced_to_their_entries() {
    let mock = Mock::start(|_, _| None);
    let figures = mock.desk.json(&mock.replay());
    assert_eq!((counts(&figures), &figures["replay"]), (COUNTS, &json!("gptcache")));
    assert_eq!(mock.prompts(), PUT);
    assert_eq!(column(&mock.desk.table("hits"), "matched"), [PUT[0], PUT[0], PUT[1]]);
    mock.desk.fails("cache calibrate --max-error 0.1", "is a real cache, which tells no scores");
}

#[test]
fn nothing_is_sent_without_consent() {
    let mock = Mock::start(|_, _| None);
    mock.desk.fails(&mock.replay().replace(" --write", ""), "each query of log that misses into the cache (6 at most)");
    assert!(mock.server.requests().is_empty());
}

#[test]
fn a_password_is_neither_repeated_nor_recorded() {
    let mock = Mock::start(|_, _| None);
    let (_, errors) = mock.desk.exits(2, &mock.replay().replace("http://", "http://me:SECRET@"));
    assert!(errors.contains("may hold no password") && !errors.contains("SECRET"), "{errors}");
    assert!(mock.server.requests().is_empty() && !mock.desk.ok("--json runs").contains("SECRET"));
}

#[test]
fn a_cache_that_is_not_empty_is_not_written_to() {
    let mock = Mock::start(|_, _| None);
    mock.entries.lock().unwrap().push(("restart it".into(), "PRIVATE".into()));
    let (_, errors) = mock.desk.exits(1, &mock.replay());
    let cause = "is not empty: the query from line 6 got an answer that was put by something other than testloom";
    assert!(errors.contains(cause) && !errors.contains("PRIVATE"), "{errors}");
    assert_eq!(mock.prompts(), ["restart it"]);

    mock.entries.lock().unwrap().clear();
    mock.desk.ok(&mock.replay());
    mock.desk.fails(&mock.replay(), "put by another replay, so nothing was written");
    assert_eq!(mock.prompts(), PUT);
}

#[test]
fn an_entry_that_somebody_adds_meanwhile_stops_the_run() {
    let mock = Mock::start(|entries, request| {
        entries.lock().unwrap().extend(is(request, "/put", 0).then(|| ("forgot".into(), "Sorry.".into())));
        None
    });
    mock.desk.fails(&mock.replay(), "holds entries that are not this run's: the query from line 5");
    mock.desk.fails("cache report", "has not been replayed yet");
}

#[test]
fn a_server_that_is_dead_slow_or_something_else_is_named() {
    let check = |answer: fn() -> Answer, cause: &str| {
        let mock = Mock::start(move |_, _| Some(answer()));
        mock.desk.fails(&format!("{} --request-timeout 1", mock.replay()), cause);
        assert_eq!(mock.server.requests().len(), 1);
    };
    check(Answer::silence, "was silent for 1 s");
    check(|| Answer::new(200, "<html>"), "does not answer as GPTCache does");
    check(|| Answer::json(200, json!({ "prompt": "" })), "does not answer as GPTCache does");
    check(|| Answer::json(200, json!({ "answer": 3 })), "does not answer as GPTCache does");
    check(|| Answer::json(200, json!({ "answer": null })).breaking_after(4), "broke off");
    check(|| Answer::new(404, ""), "/get answered 404; check that this is the address of a GPTCache server");
    check(|| Answer::new(307, "").with("Location", "/elsewhere"), "redirects are not followed");

    let (desk, (url, _held)) = (Desk::empty(), dead_address());
    desk.write("log.csv", LOG);
    desk.fails(&format!("cache replay-server log.csv --url {url} --write"), &format!("cannot reach {url}"));
}

#[test]
fn a_run_that_failed_resumes_unless_the_cache_has_lost_its_entries() {
    // Six probes come before the gets of the queries.
    for (path, earlier, done) in [("/put", 0, 1), ("/put", 1, 4), ("/get", 8, 2), ("/get", 10, 4)] {
        let mock = Mock::start(move |_, request| is(request, path, earlier).then(|| Answer::new(500, "")));
        let cause = format!("answered 500; check the server's log. {done} of 6 queries are done; `testloom resume 2`");
        mock.desk.fails(&mock.replay(), &cause);
        if done > 1 {
            let entries = std::mem::take(&mut *mock.entries.lock().unwrap());
            mock.desk.fails("resume 2", "has lost entries since run 2 stopped");
            assert!(mock.prompts().is_empty());
            *mock.entries.lock().unwrap() = entries;
        }
        mock.resumes_as_if_never_stopped();
    }
}

/// A run that waits for the reply to its second put, which the cache has carried out.
fn waiting() -> (Mock, Running) {
    let mock = Mock::start(|entries, request| {
        is(request, "/put", 1).then(|| {
            serve(entries, request);
            Answer::silence()
        })
    });
    let mut running = Running::start(&mut mock.desk.command(&mock.replay()));
    running.wait_until(|| mock.prompts().len() == 2);
    (mock, running)
}

#[test]
fn a_run_that_was_killed_puts_nothing_twice() {
    let (mock, running) = waiting();
    drop(running);
    mock.resumes_as_if_never_stopped();
}

#[cfg(unix)]
#[test]
fn cancel_does_not_wait_for_the_server() {
    let (mock, running) = waiting();
    let id = nix::unistd::Pid::from_raw(running.0.as_ref().unwrap().id() as i32);
    nix::sys::signal::kill(id, nix::sys::signal::Signal::SIGINT).unwrap();
    let (_, errors) = crate::support::exited(1, running.finish());
    assert!(errors.contains("cancelled; to finish the run"), "{errors}");
    mock.resumes_as_if_never_stopped();
}

#[test]
#[ignore = "it needs GPTCACHE_VENV, a virtual environment with scripts/gptcache-requirements.txt; scripts/test makes one"]
fn the_real_gptcache_decides_as_the_simulation_does() {
    let desk = Desk::empty();
    desk.write(
        "log.csv",
        "query,group
How do I reset my password?,password
How can I reset my password?,password
I cannot get into my account,password
Convert dollars to euros,to euros
Convert euros to dollars,to dollars
\"Où est ma carte, la \"\"bleue\"\" ?\",card
\"Où est ma carte, la \"\"bleue\"\" ?\",card
How do I turn on two-factor login?,on
How do I close my account?,close
",
    );
    // GPTCache installs what it misses with the first pip on the PATH.
    let bin = std::path::Path::new(&std::env::var_os("GPTCACHE_VENV").expect("GPTCACHE_VENV is set")).join("bin");
    let log = std::fs::File::create(desk.path("log")).unwrap();
    let mut program = desk.program(bin.join("python").to_str().unwrap());
    program.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/serve_gptcache.py")).env("PATH", &bin);
    program.args(["data", "--port", "0", "--threshold", "0.95"]).stdout(log.try_clone().unwrap()).stderr(log);
    let mut server = Running::start(&mut program);
    let address = || Some(desk.read("log").split_once("running on ")?.1.split_once(' ')?.0.to_owned());
    server.wait_until(|| address().is_some());
    let replay = format!("cache replay-server log.csv --url {} --write", address().unwrap());

    assert_eq!(counts(&desk.json(&replay)), [2, 1, 5, 1]);
    desk.fails(&replay, "put by another replay, so nothing was written");
    let simulated = desk.json("cache replay --preset minilm --threshold 0.9 --name simulated");
    assert_eq!(counts(&simulated), [2, 1, 5, 1]);
    assert_eq!(
        column(&desk.table("hits --replay gptcache"), "key"),
        column(&desk.table("hits --replay simulated"), "key")
    );
}
