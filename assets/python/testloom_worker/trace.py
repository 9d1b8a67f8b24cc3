"""What the probes call: it notes the goals of one test, and how near the test came to others."""

import builtins
import itertools
import operator
import re
import struct
from collections.abc import Callable
from typing import Any, NoReturn

from . import distances, guard

# The probes are builtins, so that the subject's own names stay as they are.
PREFIX = "__testloom_%s__"
# Goals are digits, so that `int` turns them into bits.
HIT, NO_HIT = b"10"
# After so many distances in one test, a goal's first miss is kept without one.
MOST_DISTANCES = 150
OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "Eq": operator.eq,
    "NotEq": operator.ne,
    "Lt": operator.lt,
    "LtE": operator.le,
    "Gt": operator.gt,
    "GtE": operator.ge,
    "In": lambda item, holder: item in holder,
    "NotIn": lambda item, holder: item not in holder,
}
TEXT_TESTS = {"startswith", "endswith", "match", "fullmatch", "search", *distances.CLASSES}
PLAIN = {bool, int, float, str, bytes, list, tuple, set, frozenset, dict, type(None), re.Match}

hits = bytearray()
# For each goal, whether its distance is of any use.
wanted = b""
# For each goal that was missed: the distance, the operands and the statement.
misses: dict[int, tuple[float, distances.Operands | None, int]] = {}
tested: set[int] = set()
statement = 0
measured = 0


def install(goals: int, conditions: set[int]) -> None:
    global wanted
    hits[:], wanted = bytes([NO_HIT]) * goals, bytes(goals)
    tested.update(conditions)
    hooks = {"hits": hits, "truth": truth, "compared": compared, "text_test": text_test, "passed": passed, "step": int}
    vars(builtins).update({PREFIX % name: hook for name, hook in hooks.items()})


def out_of_steps(_: None) -> NoReturn:
    guard.stop("it takes too many steps")


def begin(steps: int) -> None:
    global measured
    measured = 0
    misses.clear()
    hits[:] = b"0" * len(hits)
    # Counting is left to C.
    counter = itertools.chain(itertools.repeat(None, steps), map(out_of_steps, itertools.repeat(None)))
    vars(builtins)[PREFIX % "step"] = counter.__next__


def words(digits: bytes | bytearray) -> tuple[int, ...]:
    count = digits.rfind(HIT) // 64 + 1
    return struct.unpack(f"<{count}q", int(digits[::-1], 2).to_bytes(8 * count, "little")) if count else ()


def passed(goal: int) -> None:
    hits[goal] = HIT


def settle(goal: int, value: Any, measure: Callable[..., distances.Near], *operands: Any) -> Any:
    """Notes the side that was taken, and its distance from the other. No value is asked twice for its truth."""
    global measured
    if value is True or value is False:
        is_true = value
    elif goal in tested:
        is_true = value = bool(value)
    elif type(value) in PLAIN or not (hasattr(type(value), "__bool__") or hasattr(type(value), "__len__")):
        is_true = bool(value)
    else:
        return value
    hits[goal + 1 - is_true], other = HIT, goal + is_true
    if wanted[other] and hits[other] == NO_HIT:
        known = misses.get(other)
        measured += 1
        if measured < MOST_DISTANCES or not known:
            distance, told = measure(is_true, *operands)
            if not known or distance < known[0]:
                misses[other] = distance, told, statement
    return value


def truth(goal: int, value: Any) -> Any:
    return settle(goal, value, distances.truth, value)


def compared(goal: int, how: str, left: Any, right: Any, is_left_fixed: bool) -> Any:
    return settle(goal, OPERATORS[how](left, right), distances.comparison, how, left, right, is_left_fixed)


def text_test(goal: int, method: Callable[..., Any], *arguments: Any) -> Any:
    return settle(goal, method(*arguments), distances.text_test, method, arguments)
