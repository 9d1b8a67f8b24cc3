"""Spells a regular expression without Python's own syntax, so that the search can draw texts from it."""

import functools
import importlib
import re
import sys
from typing import Any

PARSER = importlib.import_module("re._parser" if sys.version_info >= (3, 11) else "sre_parse")
EMPTY = re.compile("")
LONGEST = 3000
CATEGORIES = {
    "DIGIT": "0-9",
    "SPACE": "\\t\\n\\x20",
    "WORD": "0-9A-Za-z_",
    "NOT_DIGIT": "a-z",
    "NOT_SPACE": "!-~",
    "NOT_WORD": "\\x20-/:-@",
}


def letter(code: int) -> str:
    code = 0xFFFD if 0xD800 <= code <= 0xDFFF else code
    if 32 <= code < 127:
        return "\\" * (chr(code) in "\\.+*?()|[]{}^$#&-~") + chr(code)
    return f"\\x{{{code:x}}}"


def spelt(items: Any, groups: dict[int, str]) -> str:
    return "".join(part(str(kind), value, groups) for kind, value in items)


def part(kind: str, value: Any, groups: dict[int, str]) -> str:
    """Anchors and what only looks around are left out. A back reference becomes its group once more."""
    match kind:
        case "LITERAL":
            return letter(value)
        case "NOT_LITERAL":
            return f"[^{letter(value)}]"
        case "RANGE":
            return "-".join(map(letter, value))
        case "CATEGORY":
            return CATEGORIES[str(value).removeprefix("CATEGORY_")]
        case "IN":
            return f"[{spelt(value, groups)}]"
        case "BRANCH":
            return f"(?:{'|'.join(spelt(it, groups) for it in value[1])})"
        case "SUBPATTERN":
            groups[value[0]] = spelt(value[3], groups)
            return groups[value[0]]
        case "ATOMIC_GROUP":
            return spelt(value, groups)
        case "GROUPREF":
            return groups.get(value, "")
        case "MAX_REPEAT" | "MIN_REPEAT" | "POSSESSIVE_REPEAT":
            return f"(?:{spelt(value[2], groups)}){{{value[0]},{value[1] if value[1] < 10_000 else ''}}}"
    return {"ANY": ".", "NEGATE": "^"}.get(kind, "")


@functools.lru_cache(maxsize=512)
def plain(pattern: re.Pattern[Any]) -> str:
    """It is empty if the pattern is too long."""
    text = spelt(PARSER.parse(pattern.pattern, pattern.flags), {}) if len(pattern.pattern) < 2 * LONGEST else ""
    text += "\\n?" if pattern.flags & re.MULTILINE else ""
    return text if len(text) <= LONGEST else ""
