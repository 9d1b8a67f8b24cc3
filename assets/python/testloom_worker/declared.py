"""The types that a member's annotations, defaults and docstring give to its parameters."""

import ast
import builtins
import contextlib
import inspect
import re
import sys
import typing
from collections import abc
from inspect import Parameter
from typing import Any

from .members import Member
from .subject import Subject

WORDS: dict[str, Any] = {
    "string": str,
    "text": str,
    "unicode": str,
    "integer": int,
    "number": float,
    "boolean": bool,
    "dictionary": dict,
    "mapping": dict,
    "array": list,
    "sequence": list,
    "iterable": abc.Iterable,
    "iterator": abc.Iterator,
    "callable": abc.Callable,
    "function": abc.Callable,
} | {it.__name__: it for it in (str, bytes, int, float, bool, list, tuple, set, dict)}
# Sphinx's two forms, Google's and NumPy's.
FORMS = (
    r"^\s*[:@]type \**{}:(.+)$",
    r"^\s*:param (.+) \**{}:",
    r"^\s*\**{} \((.+?)\):",
    r"^\s*\**{} : (.+)$",
)


class Declared:
    def __init__(self, subject: Subject) -> None:
        self.subject, self.names = subject, {**vars(builtins), **vars(typing), **vars(subject.module)}
        for statement in subject.layout.for_types:
            with contextlib.suppress(Exception):
                exec(compile(ast.Module([statement], []), subject.file, "exec"), self.names)  # noqa: S102

    def evaluated(self, annotation: Any, home: Any = None) -> list[Any]:
        """An annotation in quotes that cannot be evaluated is read as prose."""
        text = getattr(annotation, "__forward_arg__", annotation)
        if not isinstance(text, str):
            return [] if annotation is Parameter.empty else [annotation]
        module = sys.modules.get(getattr(home, "__module__", None) or "", self.subject.module)
        try:
            found = eval(text, self.names, vars(module))
        except Exception:  # noqa: BLE001
            return self.prose(text)
        return self.evaluated(found, home) if isinstance(found, str) and found != text else [found]

    def prose(self, text: str) -> list[Any]:
        """`list of str, or None` gives `list[str]`."""
        found: list[Any] = []
        for link, word in re.findall(r"(\[|\bof )?[\s`~:]*(?:obj:`|class:`)?(?:\w+\.)*(\w+)", text):
            named = self.names.get(word) if word[0].isupper() else None
            kind = WORDS.get(word.lower()) or WORDS.get(word.lower().removesuffix("s")) or named
            if link and kind and found and found[-1] in (list, set, abc.Iterable):
                found[-1] = found[-1][kind]
            elif isinstance(kind, type) and not link:
                found.append(kind)
        return found

    def matched(self, member: Member, parameter: Parameter) -> list[Any]:
        """The classes that its `match` statements look for, which no stand-in is asked about."""
        matches = (it for it in member.nodes if isinstance(it, ast.Match) and ast.unparse(it.subject) == parameter.name)
        patterns, found = [case.pattern for it in matches for case in it.cases], []
        for pattern in patterns:
            match pattern:
                case ast.MatchOr(others):
                    patterns.extend(others)
                case ast.MatchAs(ast.pattern() as inner):
                    patterns.append(inner)
                case ast.MatchClass(name):
                    found += self.evaluated(ast.unparse(name))
                case ast.MatchValue(value):
                    found += map(
                        type,
                        self.evaluated(ast.unparse(value))
                        if isinstance(value, ast.Attribute)
                        else [ast.literal_eval(value)],
                    )
                case ast.MatchSequence() | ast.MatchMapping():
                    found.append(list if isinstance(pattern, ast.MatchSequence) else dict)
        return [it for it in found if isinstance(it, type)]

    def of(self, member: Member, parameter: Parameter) -> list[Any]:
        found = self.evaluated(parameter.annotation, member.written)
        doc = "\n".join(inspect.getdoc(it) or "" for it in (member.written, member.callee))
        for form in FORMS if not found else []:
            told = re.search(form.format(parameter.name), doc, re.MULTILINE)
            found += self.prose(told[1]) if told else []
        return found
