"""Values as `src/engine/search/python/spell.rs` turns them into assertions: a kind, a text and items."""

import dis
import enum
import re
from typing import Any

from .templates import reference

Seen = tuple[str, str, list[Any]]
# The most characters that an expected value takes to write.
LONGEST = 240
ADDRESS = re.compile("0x[0-9a-f]{6,}|/testloom-")
RAISE = dis.opmap["RAISE_VARARGS"]


def is_plain_text(text: str) -> bool:
    return len(text) <= LONGEST and not ADDRESS.search(text) and not any(0xD800 <= ord(it) <= 0xDFFF for it in text)


def size(seen: Seen) -> int:
    return 3 + len(seen[1]) + sum(map(size, seen[2]))


def base_of(value: Any) -> Any:
    """The built-in type whose literals it equals."""
    kind = type(value)
    bases = (bool, int, float, str, bytes, list, tuple, set, frozenset, dict)
    return next((it for it in bases if issubclass(kind, it) and kind.__eq__ is it.__eq__), None)


def literal(value: Any, depth: int = 0) -> Seen | None:
    base = base_of(value)
    if value is None:
        return "null", "", []
    if isinstance(value, enum.Enum):
        owner, name = reference(type(value)), value.name
        return ("name", f"{owner}.{name}", []) if owner and name and name.isidentifier() else None
    if isinstance(value, type):
        return ("name", named, []) if (named := reference(value)) else None
    if base is bool:
        return "bool", str(value).lower(), []
    if base is int:
        return ("i64", int.__repr__(value), []) if value.bit_length() < 3 * LONGEST else None
    if base is float:
        return "f64", float.__repr__(value), []
    if base is str or base is bytes:
        text = str.__str__(value) if base is str else value.decode("latin-1")
        return ("text" if base is str else "bytes", text, []) if is_plain_text(text) else None
    if base is None or depth > 4 or base.__len__(value) > LONGEST // 4:
        return None
    parts = [it for pair in dict.items(value) for it in pair] if base is dict else base.__iter__(value)
    items = [literal(it, depth + 1) for it in parts]
    if any(it is None or it[:2] == ("f64", "nan") for it in items):
        return None
    whole: Seen = base.__name__, "", sorted(items, key=repr) if base in (set, frozenset) else items
    return whole if size(whole) <= LONGEST else None


def class_of(value: Any) -> str:
    return next(filter(None, map(reference, type(value).__mro__)))


def seen(value: Any) -> Seen:
    """Of what has no literal: its length, or else its class and what it calls itself. A function has no class."""
    if found := literal(value):
        return found
    if (base := base_of(value)) and base is not int:
        return "length", str(base.__len__(value)), []
    if callable(value) and reference(type(value)) is None:
        return "object", "", []
    try:
        text = repr(value) if any("__repr__" in vars(it) for it in type(value).__mro__[:-1]) else ""
    except Exception:  # noqa: BLE001
        text = ""
    return "object", class_of(value), [("text", text, [])] if text[:1].isalnum() and is_plain_text(text) else []


def message(error: BaseException, root: str) -> Seen:
    """Only the project's own words, since Python's differ between its versions."""
    last = error.__traceback__
    while last and last.tb_next:
        last = last.tb_next
    is_own = last and last.tb_frame.f_code.co_filename.startswith(root)
    try:
        text = str(error) if last and is_own and last.tb_frame.f_code.co_code[last.tb_lasti] == RAISE else ""
    except Exception:  # noqa: BLE001
        text = ""
    return "text", text[:LONGEST].encode(errors="replace").decode(), []
