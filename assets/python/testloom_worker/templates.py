"""Code with holes, as `src/engine/search/catalogue.rs` has it, and turning that into functions.

A name to import is `module:name` between U+0003 and U+0004, and a module is `module:`.
"""

import functools
import importlib
import json
import re
import sys
import textwrap
from collections.abc import AsyncIterator, Callable, Collection
from typing import Any

from . import forks, guard

HOLE = re.compile("\x01([0-9]+)\x02")
NAME = re.compile("\x03([^:\x04]*):([^\x04]*)\x04((?:\\.\\w+)*)")
KEYWORD = re.compile(", \\w+=\x01([0-9]+)\x02|(?<=\\()\\w+=\x01([0-9]+)\x02")


async def collect(items: AsyncIterator[Any]) -> list[Any]:
    """A file that needs it has its own."""
    found = []
    async for item in items:
        found.append(item)
        if len(found) == 20:
            break
    return found


async def enter(manager: Any) -> Any:
    async with manager as value:
        return value


def hole(number: int) -> str:
    return f"\x01{number}\x02"


def quoted(value: object) -> str:
    """A literal, in the quotes that the rest of a file has."""
    text = ascii(value)
    return f'"{text[1:-1]}"' if text.startswith("'") and '"' not in text else text


def marked(module: str, name: str = "") -> str:
    head, dot, rest = name.partition(".")
    return f"\x03{module}:{head}\x04{dot}{rest}"


def reference(value: Any) -> str | None:
    """How a test names this class or function, if one can."""
    module, name = getattr(value, "__module__", None), getattr(value, "__qualname__", None)
    if type(module) is not str or type(name) is not str or module.startswith(__package__ or ""):
        return None
    # What is written in C often has a private home.
    for home in (module.lstrip("_"), module.partition("._")[0], module):
        found: Any = sys.modules.get(home)
        for part in name.split("."):
            found = getattr(found, part, None)
        if found is value:
            return marked(home, name)
    return None


def resolved(module: str, name: str) -> Any:
    if not module:
        return {"collect": collect, "enter": enter}[name]
    home = importlib.import_module(module)
    if not name or hasattr(home, name) or not hasattr(home, "__path__"):
        return getattr(home, name) if name else home
    return importlib.import_module(f"{module}.{name}")


def compiled(told: dict[str, Any], absent: Collection[int] = ()) -> Callable[..., Any]:
    """The `absent` parameters are keywords that are left out."""
    names: dict[str, Any] = {"__name__": "test_search"}

    def bound(found: re.Match[str]) -> str:
        name = f"name{len(names)}_"
        names[name] = resolved(found[1], found[2])
        return name + found[3]

    code = told["template"]
    if absent:
        code = KEYWORD.sub(lambda it: "" if int(it[1] or it[2]) in absent else it[0], code).replace("(, ", "(")
    code = NAME.sub(bound, HOLE.sub("value\\1_", code))
    if not told["block"]:
        code = f"return ({code})"
    elif told["result"] is not None:
        code += f"\nreturn {told['name']}"
    head = ", ".join(f"value{it}_" for it in range(len(told["parameters"])))
    exec(f"def call({head}):\n{textwrap.indent(code, '    ')}", names)  # noqa: S102
    function: Callable[..., Any] = names["call"]
    return function


def fault(told: dict[str, Any]) -> str | None:
    guard.begin()
    try:
        for module, name, rest in NAME.findall(told["template"]):
            functools.reduce(getattr, rest.split(".")[1:], resolved(module, name))
        compiled(told)
    except BaseException as error:  # noqa: BLE001
        return ascii(f"{type(error).__name__}: {getattr(error, 'msg', error)}")[1:-1][:300]
    finally:
        guard.is_on = False
    return guard.reason


def vet(callables: list[dict[str, Any]]) -> bytes:
    """For each piece of a hint, why it cannot be used."""
    answer = forks.once(lambda: {"faults": [*map(fault, callables)]})
    return (
        json.dumps({"faults": [answer.reason] * len(callables)}).encode() if isinstance(answer, forks.Death) else answer
    )
