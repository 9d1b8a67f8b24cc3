"""How far a condition was from its other side, and what would have taken it there.

Only values of the built-in types are looked at, so none of the subject's code runs here.
"""

import itertools
import math
import re
from collections.abc import Callable
from typing import Any

from . import patterns

# What the test had, what would have matched, and whether that is a regular expression.
Operands = tuple[Any, Any, bool]
Near = tuple[float, Operands | None]
FAR: Near = (1.0, None)
# The distance between values of unlike types, beyond that of any that are alike.
UNLIKE = 1e30
LONGEST = 200
MOST_ITEMS = 24
NUMBERS = (int, float, bool)
HOLDERS = {list, tuple, set, frozenset, dict, range, type({}.keys()), type({}.values())}
# Each test of a text's characters, with a pattern that passes it.
CLASSES = {
    "isalnum": "[a-zA-Z0-9]+",
    "isalpha": "[a-zA-Z]+",
    "isascii": "[ -~]+",
    "isdecimal": "[0-9]+",
    "isdigit": "[0-9]+",
    "isidentifier": "[a-z_]+",
    "islower": "[a-z]+",
    "isnumeric": "[0-9]+",
    "isspace": "[ \\t\\n]+",
    "istitle": "[A-Z][a-z]+",
    "isupper": "[A-Z]+",
}
turns = itertools.count()


def told(value: Any) -> Any:
    """As the search can hold it, or None."""
    kind = type(value)
    if kind is bytes:
        value, kind = value[:LONGEST].decode("latin-1"), str
    if kind is str:
        return value[:LONGEST] if value.isascii() else value[:LONGEST].encode(errors="replace").decode()
    return value + 0 if kind in NUMBERS and abs(value) < 1 << 63 else None


def operands(had: Any, wanted: Any) -> Operands | None:
    had, wanted = told(had), told(wanted)
    if wanted is None or type(had) is type(wanted):
        return None if wanted is None else (had, wanted, False)
    is_numeric = type(had) in NUMBERS and type(wanted) in NUMBERS
    return (float(had), float(wanted), False) if is_numeric else (type(wanted)(), wanted, False)


def gap(left: Any, right: Any) -> float:
    kind = type(left)
    if kind in NUMBERS and type(right) in NUMBERS:
        is_small = abs(left) < UNLIKE and abs(right) < UNLIKE
        return float(abs(left - right)) if is_small else UNLIKE / 2
    if kind is not type(right):
        return UNLIKE
    if kind is str or kind is bytes:
        return float(
            abs(len(left) - len(right)) + sum(map(kind.__ne__ if kind is str else int.__ne__, left[:64], right))
        )
    return abs(len(left) - len(right)) + 1.0 if kind in HOLDERS and kind is not range else 1.0


def truth(is_true: bool, value: Any) -> Near:
    kind = type(value)
    if is_true and kind in (int, float):
        return gap(value, 0), operands(value, 0)
    if kind in (str, bytes, list, tuple, set, dict):
        return len(value) or 1, (len(value), int(not is_true), False)
    return FAR


def comparison(is_true: bool, how: str, left: Any, right: Any, is_left_fixed: bool) -> Near:
    if how.endswith("In"):
        return FAR if is_true == (how == "In") else containment(left, right, is_left_fixed)
    had, wanted = (right, left) if is_left_fixed else (left, right)
    if how.endswith("Eq") and is_true == (how == "Eq"):
        return FAR
    # Equality is not enough to make a strict order true, or to make another false.
    return gap(left, right) + (how in ("Lt", "Gt")) * (not is_true) + how.endswith("E") * is_true, operands(had, wanted)


def containment(item: Any, holder: Any, is_item_fixed: bool) -> Near:
    kind = type(holder)
    if kind is str and type(item) is str:
        if len(item) == 1 and not is_item_fixed and holder:
            return 1.0, operands(item, holder[next(turns) % len(holder)])
        found = next((size for size in range(min(len(item), 32) - 1, 0, -1) if item[:size] in holder), 0)
        return len(item) - found, operands(item[:found], item)
    if kind not in HOLDERS:
        return FAR
    skipped = next(turns) % 8 * MOST_ITEMS if kind is not range and len(holder) > 8 * MOST_ITEMS else 0
    items = [*itertools.islice(holder, skipped, skipped + MOST_ITEMS)]
    if not items:
        return UNLIKE, (0, 1, False)
    # Each item has its turn as the one to aim for.
    other = items[next(turns) % len(items)]
    distance = min(gap(item, it) for it in items)
    return distance, operands(other, item) if is_item_fixed else operands(item, other)


def text_test(is_true: bool, method: Callable[..., Any], arguments: tuple[Any, ...]) -> Near:
    if is_true or type(method) not in (type(len), type(truth), type(patterns.EMPTY.match)):
        return FAR
    name, owner = method.__name__, getattr(method, "__self__", None)
    if type(owner) is str and name in CLASSES:
        strays = sum(not getattr(it, name)() for it in owner[:LONGEST])
        return strays or 1, (told(owner), CLASSES[name], True)
    if type(owner) is str and arguments:
        ends = arguments[0] if type(arguments[0]) is tuple else arguments[:1]
        end = ends[next(turns) % len(ends)] if ends else ""
        part = owner[: len(end)] if name == "startswith" else owner[-len(end) :]
        return gap(part, end), operands(part, end)
    if getattr(method, "__module__", None) == "re" and len(arguments) > 1:
        owner, arguments = re.compile(arguments[0], *arguments[2:3]), arguments[1:]
    if type(owner) is re.Pattern and arguments and (pattern := patterns.plain(owner)):
        return 1.0, (told(arguments[0]) or "", pattern, True)
    return FAR


def bits(distance: float) -> int:
    """Those of a 32-bit float, near enough."""
    fraction, exponent = math.frexp(min(max(distance, 1e-30), UNLIKE))
    return ((exponent + 126) << 23) + int((fraction - 0.5) * (1 << 24))
