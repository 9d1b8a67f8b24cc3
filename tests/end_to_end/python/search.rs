//! What a search of Python reaches and writes, and how it finds modules and interpreters.

use super::{pytest, reasons, searching};
use crate::support::{Desk, column, snapshot};

/// Each function needs another kind of statement, type or distance.
const KINDS: &str = r#"from __future__ import annotations
import threading, abc, asyncio, contextlib, enum, functools, re, zlib
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Optional, Protocol, TypedDict

threading.Thread(target=threading.Event().wait, daemon=True).start()

class Size(enum.Enum):
    SMALL = 1
    LARGE = 2
    def bigger(self):
        if self is Size.SMALL:
            return Size.LARGE
        return self

class Point(NamedTuple):
    x: int
    y: int

class Conf(TypedDict):
    depth: int

class Scale(Protocol):
    def weigh(self) -> int: ...

class Shape(abc.ABC):
    @abc.abstractmethod
    def area(self): ...
    def is_flat(self):
        return self.area() is None

@dataclass
class Box:
    size: Size
    items: list[str] = field(default_factory=list)
    @property
    def label(self):
        return self._label if hasattr(self, "_label") else ""
    @label.setter
    def label(self, text):
        if text.endswith(".box"):
            self._label = text
    @functools.cached_property
    def first(self):
        if self.items:
            return self.items[0]
    @classmethod
    def of(cls, *items, **options):
        if len(items) == 2 and options.get("large"):
            return cls(Size.LARGE, list(items))
        return cls(Size.SMALL)
    def __contains__(self, item):
        return item in self.items

def far(a: int, /, b: int = 0, *, mode: Literal["x", "y"] = "x"):
    if mode == "y" and a * 3 + b == 700_001:
        return 1
    return 0

def documented(names):
    """:param names: some
    :type names: list of str"""
    if "Monday" in names:
        return 1
    return 0

def duck(order):
    if order.customer.age > 65 and order.total() == 12:
        return 1
    return 0

def keyed(row):
    if row["kind"] == "refund" and row["amount"] < -40:
        return 1
    return 0

def shaped(value):
    match value:
        case Point(x=0):
            return "axis"
        case [a, b]:
            return "pair"
        case str() if value.isupper():
            return "loud"
        case _ as other:
            return "other"

def heavy(scale: Scale, conf: Conf, p: Optional[Point] = None):
    if scale.weigh() > conf["depth"] > 7 and p and p.x == 9:
        return 1
    return 0

def upto(n: int):
    for i in range(n):
        if i == 3:
            return
        yield i

async def fetch(key: str):
    await asyncio.sleep(0)
    if key == "token":
        return 1
    return 0

async def stream(n: int):
    if n > 2:
        yield n

@contextlib.contextmanager
def opened(strict: bool):
    try:
        yield 1
    finally:
        if strict:
            print("closed")

@contextlib.asynccontextmanager
async def session(strict: bool):
    if strict:
        yield 1
    else:
        yield 2

class Lazy:  # pragma: no cover
    def __getattr__(self, name):
        raise RuntimeError("Working outside of a request")

request = Lazy()

if False:
    request = None

def retry(times: int):
    def wrap(f):
        def inner(*a):
            if times == 2:
                return f(*a)
            return None
        return inner
    return wrap

def test_like(x: int):
    return x if x > 0 else -x

def code(text):
    if re.fullmatch(r"(?x) [A-F]{3} - \d{4}", text):
        return 1
    return 0

def unlock(word):
    """
    >>> unlock("sesame")
    1
    """
    if zlib.crc32(word.encode()) == 0xb0b208a9:
        return 1
    if word == "never":  # pragma: no cover
        return 2
    return 0
"#;

#[test]
fn a_seed_repeats_a_file_that_covers_every_branch_as_coverage_py_counts_them() {
    let (desk, root) = (Desk::empty(), "my shop (new)");
    desk.write(&format!("{root}/src/shop/__init__.py"), "");
    desk.write(&format!("{root}/src/shop/kinds.py"), KINDS);
    desk.write(&format!("{root}/tests/test_own.py"), "def test_own():\n    assert True\n");
    desk.write(&format!("{root}/setup.py"), "def build():\n    pass\n");
    let (before, search) = (snapshot(&desk, root), format!("{} --executions 20000 --seed 4", searching(root)));
    let (found, name) = (desk.json(&search), "generated-tests/test_shop__kinds_search.py");
    let file = desk.read(name);
    assert!(found["branch_coverage"] == 1.0 && found["line_coverage"] == 1.0 && found["hints"] == 0, "{found}\n{file}");
    assert_eq!(snapshot(&desk, root), before);
    for part in [
        "def test_fetch_of_token_returns_1():\n    assert asyncio.run(fetch(\"token\")) == 1\n",
        "assert unlock(\"sesame\") == 1",
        "test_like as the_test_like",
        "is Size.LARGE",
    ] {
        assert!(file.contains(part), "{part}\n{file}");
    }
    assert!(!file.contains("xfail") && !file.lines().skip(1).any(|it| it.contains("testloom")), "{file}");
    let (totals, row) = (pytest(&desk, &format!("{root}/src"), &[name]), &desk.table("searches")[0]);
    assert!(
        totals["percent_covered"] == 100.0 && totals["num_branches"].as_u64() == row["branches"].parse().ok(),
        "{totals}"
    );
    assert_eq!((&*row["language"], &*row["subject"]), ("python", "shop.kinds"));

    assert_eq!(desk.json(&format!("{search} -o again"))["executions"], found["executions"]);
    assert_eq!(desk.read("again/test_shop__kinds_search.py"), file);
    desk.write(name, "# Mine");
    desk.fails(&search, "may hold your edits");
    assert_eq!(desk.read(name), "# Mine");
}

#[test]
fn a_module_is_found_however_it_is_named_and_in_any_encoding_that_python_reads() {
    let desk = Desk::empty();
    desk.write("lib/shop/__init__.py", "");
    desk.write("lib/shop/tax.py", "RATE = 7\n");
    let source = b"# coding: latin-1\r\nfrom .tax import RATE\r\nimport rounding\r\ndef gross(net: int):\r\n\treturn '\xe9', net + RATE\r\n";
    desk.write("lib/shop/till.py", source);
    desk.write("other/rounding.py", "");
    let rest = "--executions 60 --import-path other";
    for (path, module) in [("lib", "shop/till.py"), ("lib/shop", "Till")] {
        let found = desk.json(&format!("{} --module {module} {rest}", searching(path)));
        assert!(found["searches"][0]["subject"] == "shop.till" && found["line_coverage"] == 1.0, "{found}");
    }
    assert!(desk.read("generated-tests/test_shop__till_search.py").contains("(\"\\xe9\", "));
    desk.fails(&format!("{} --module shop.til", searching("lib")), "has no module shop.til; the nearest is shop.till");
    desk.fails(&searching("other"), "has no Python module with a function");
    desk.fails("search python --path lib --python nowhere/python", "there is no Python at nowhere/python");
    desk.fails("search python --path lib --python true", "does not answer as Python 3 does");
    desk.exits(2, "search python --module shop.till");
}

#[test]
fn a_module_that_fails_on_import_shows_its_traceback_and_the_others_are_searched() {
    let desk = Desk::empty();
    desk.write("shop/broken.py", "def f(:\n");
    desk.write("shop/crashing.py", "import ctypes\ndef f(): pass\nctypes.string_at(0)\n");
    desk.write("shop/fine.py", "def f():\n    return 1\n");
    desk.write("shop/leaving.py", "import sys\ndef f(): pass\nsys.exit('Usage: leave')\n");
    desk.write("shop/needy.py", "def f():\n    import absent_package\nf()\n");
    let said = reasons(&desk.json(&format!("{} --executions 50", searching("shop"))));
    for part in [
        "SyntaxError",
        "Segmentation fault",
        "SystemExit: Usage: leave",
        r#"File \"needy.py\", line 2, in f\n    import absent_package"#,
        "--import-path",
    ] {
        assert!(said.contains(part), "{part}\n{said}");
    }
    assert_eq!(column(&desk.table("searches"), "state"), ["failed", "failed", "done", "failed", "failed"]);
    desk.fails(
        &format!("{} --module needy", searching("shop")),
        "ModuleNotFoundError: No module named 'absent_package'",
    );
}
