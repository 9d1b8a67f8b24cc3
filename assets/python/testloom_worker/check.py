"""Runs an exported file in a shuffled order. It stands in for the little of pytest that such a file uses."""

import contextlib
import inspect
import json
import math
import random
import re
import sys
from collections.abc import Callable, Iterator
from types import SimpleNamespace
from typing import Any

from . import forks, guard, trace
from .subject import Subject

STEPS = 10_000_000


@contextlib.contextmanager
def raises(expected: type[BaseException], match: str = "") -> Iterator[None]:
    try:
        yield
    except expected as error:
        if match and not re.search(match, str(error)):
            raise
    else:
        raise guard.Stop("nothing was raised")


class Approx:
    def __init__(self, expected: float) -> None:
        self.expected = expected

    def __eq__(self, actual: object) -> bool:
        return isinstance(actual, float) and math.isclose(actual, self.expected, rel_tol=1e-7)


def run(text: str, order: list[int], names: list[str], subject: Subject) -> dict[str, Any]:
    fixtures: list[Callable[[], Any]] = []
    stand_in: Any = SimpleNamespace(raises=raises, approx=Approx, fixture=lambda autouse: fixtures.append)
    sys.modules["pytest"] = stand_in
    scope: dict[str, Any] = {"__name__": "test_search"}
    try:
        exec(compile(text, "test_search.py", "exec", dont_inherit=True), scope)  # noqa: S102
    except SyntaxError as error:
        return {"broken": error.lineno}
    reached, failed = int(trace.hits or b"0", 2), []
    for number in order:
        forks.place[0] = number
        trace.begin(STEPS)
        try:
            with contextlib.ExitStack() as stack:
                guard.begin()
                for fixture in fixtures:
                    stack.enter_context(contextlib.contextmanager(fixture)())
                scope[names[number]]()
            passes = not guard.reason and not inspect.isgeneratorfunction(scope[names[number]])
        except BaseException:  # noqa: BLE001
            passes = False
        guard.is_on = False
        failed += [] if passes else [number]
        reached |= int(trace.hits or b"0", 2)
    digits = f"{reached:0{len(trace.hits)}b}".encode()
    lines = [(line, digits[goal] == trace.HIT) for line, goal in subject.layout.lines.items() if goal < len(digits)]
    return {"failed": failed, "given": trace.words(digits), "lines": lines}


def answer(subject: Subject, request: dict[str, Any]) -> bytes:
    names = request["names"]
    order = random.Random(request["seed"]).sample(range(len(names)), len(names))
    found = forks.once(lambda: run(request["text"], order, names, subject))
    if not isinstance(found, forks.Death):
        return found
    return json.dumps({"failed": [found.test]} if found.test >= 0 else {"problem": found.reason}).encode()
