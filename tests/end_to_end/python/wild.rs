//! Python that fights back.

use super::{pytest, reasons, searching};
use crate::models::server::{Answer, Server};
use crate::support::{Desk, snapshot};

#[test]
fn what_is_stopped_costs_one_test_and_is_reported_and_never_exported() {
    let (desk, server) = (Desk::empty(), Server::start(|_| Answer::new(200, "")));
    let deeds = [
        ("vanish", "os._exit(3)".into(), "it ends the interpreter"),
        ("crash", "ctypes.string_at(0)".into(), "it crashes the interpreter"),
        ("backtrack", "re.match('(a+)+$', 'a' * 60 + 'b')".into(), "it takes too long"),
        ("stick", "sum(itertools.repeat(1))".into(), "it is stuck where Python cannot stop it"),
        ("spin", "while n: pass".into(), "it takes too many steps"),
        ("ask", "input()".into(), "it reads the standard input"),
        ("litter", "with contextlib.suppress(BaseException): open(__file__, 'w')".into(), "it changes a file"),
        ("nap", "time.sleep(100)".into(), "it waits"),
        ("doze", "asyncio.run(asyncio.sleep(0.3))".into(), "it waits"),
        ("close", "sys.stdout.close()".into(), "it changes a setting of the process"),
        ("hoard", "bytearray(1 << 33)".into(), "it runs out of memory"),
        (
            "phone",
            format!("socket.create_connection(('127.0.0.1', {}))", server.url.rsplit(':').next().unwrap()),
            "network",
        ),
    ];
    let function =
        |name: &str, deed: &str| format!("def {name}(n: int):\n    if n == 5:\n        {deed}\n    return n\n");
    let functions: String = deeds.iter().map(|it| function(it.0, &it.1)).collect();
    let others = function("leave", "sys.exit(3)") + &function("shout", "os.write(1, b'{}\\n')");
    desk.write(
        "shop/wild.py",
        format!("import asyncio, contextlib, ctypes, itertools, os, re, socket, sys, time\n{functions}{others}"),
    );
    let before = snapshot(&desk, "shop");
    let found = desk.json(&format!("{} --executions 1500 --timeout 1", searching("shop")));
    let (said, file) = (reasons(&found), desk.read("generated-tests/test_wild_search.py"));
    for (name, _, reason) in deeds {
        assert!(said.contains(reason), "{reason}\n{said}");
        assert!(file.contains(&format!("assert {name}(")) && !file.contains(&format!(" {name}(5)")), "{name}\n{file}");
    }
    assert!(
        file.contains("with pytest.raises(SystemExit):\n        leave(5)") && file.contains("shout(5) == 5"),
        "{file}"
    );
    assert!(found["executions"] == 1500 && server.requests().is_empty());
    assert_eq!(snapshot(&desk, "shop"), before);
    assert_eq!(desk.listing(), ["generated-tests", "shop", "testloom.db"]);
    pytest(&desk, "shop", &["generated-tests"]);
}

#[test]
fn state_is_put_back_and_nothing_is_asserted_that_the_day_or_chance_decides() {
    let desk = Desk::empty();
    let source = "import datetime, logging, random, sys
SEEN = []
class Counter:
    made = 0
    def __init__(self):
        Counter.made += 1
        self.number = Counter.made
def note(item: str, memo={}):
    SEEN.append(item)
    memo[item] = 1
    return len(SEEN), len(memo)
def luck():
    return random.random() < 0.9999
def year():
    return datetime.date.today().year
def order():
    return list({'a', 'b', 'c'})
def words():
    return len(sys.argv)
def level():
    logging.basicConfig(level=10)
    return logging.root.level
";
    desk.write("shop/moody.py", source);
    let own =
        "import moody\ndef test_first_state():\n    assert (moody.note('z'), moody.Counter.made) == ((1, 1), 0)\n";
    desk.write("test_own.py", own);
    let found = desk.json(&format!("{} --executions 500", searching("shop")));
    let file = desk.read("generated-tests/test_moody_search.py");
    assert!(found["line_coverage"] == 1.0 && file.contains(".number == 1"), "{file}");
    for call in ["luck()", "year()", "order()", "words()", "level()"] {
        assert!(file.contains(&format!("\n    {call}\n")), "{call}\n{file}");
    }
    pytest(&desk, "shop", &["generated-tests", "test_own.py"]);
}
