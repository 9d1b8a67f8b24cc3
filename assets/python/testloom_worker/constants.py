"""The literals of the subject's source, of its tables and of the examples in its docstrings."""

import ast
import doctest
import re
from collections.abc import Iterable, Iterator
from importlib.util import decode_source
from pathlib import Path
from typing import Any

from . import distances
from .subject import Subject

MOST = 1500
LONGEST = 100


def pool(values: Iterable[Any]) -> dict[str, list[Any]]:
    told = [*{(type(it), it): it for it in map(distances.told, values) if it is not None}.values()][:MOST]
    kinds = {"integers": int, "reals": float, "texts": str}
    found: dict[str, list[Any]] = {name: [it for it in told if type(it) is kind] for name, kind in kinds.items()}
    return found | {"texts": [it for it in found["texts"] if len(it) <= LONGEST]}


def literals(tree: ast.AST) -> Iterator[Any]:
    """Without docstrings, messages and annotations."""
    pending = [tree]
    while pending:
        match node := pending.pop():
            case ast.Constant(value):
                yield value
            case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as value)):
                yield -value
            case ast.Expr(ast.Constant()) | ast.Raise() | ast.arg():
                pass
            case _:
                pending += ast.iter_child_nodes(node)


def entries(value: Any, depth: int = 0) -> Iterator[Any]:
    if type(value) in (list, tuple, set, frozenset, dict) and depth < 2:
        parts = [*value][:100] + ([*value.values()][:100] if type(value) is dict else [])
        yield from (it for part in parts for it in entries(part, depth + 1))
    elif type(value) is not re.Pattern:
        yield value


def examples(tree: ast.AST) -> list[str]:
    """The code of each docstring's interactive examples."""
    found = []
    for node in ast.walk(tree):
        if isinstance(node, (ast.Module, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)):
            try:
                found.append(
                    "".join(it.source for it in doctest.DocTestParser().get_examples(ast.get_docstring(node) or ""))
                )
            except ValueError:
                continue
    return [it.encode(errors="replace").decode() for it in found if it]


def constants(subject: Subject) -> dict[str, Any]:
    tree = ast.parse(decode_source(Path(subject.file).read_bytes()))
    tables = [it for name, it in vars(subject.module).items() if not name.startswith("__")]
    return {
        "own": pool(literals(tree)),
        "nearby": pool(it for table in tables for it in entries(table)),
        "examples": examples(tree),
    }
