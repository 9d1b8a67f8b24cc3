"""The types of a search, made from annotations and from uses.

Each parameter has a type of its own, which takes the values of the types that are likely there. With a small chance,
the search gives it any value instead.
"""

import enum
import re
import sys
import types
import typing
from collections import abc
from typing import Any

from .inspecting import annotations, entries, is_tame
from .spies import Uses
from .stock import STAND_INS, STOCK, USES
from .subject import Subject
from .templates import hole, marked, quoted, reference

SCALARS = {str: "text", int: "i64", float: "f64", bool: "bool"}
COLLECTIONS: dict[type, str] = {list: "sequence", dict: "map", tuple: "array", set: "sequence"}
ANY, UNKNOWN = 0, 1
DEEPEST = 4
MOST_HEIRS = 20
LIKELY = ("datetime.datetime", "datetime.timedelta", "io.StringIO", "re.Pattern", "re.Match")
# How often a parameter gets any value, if its type is declared and if it is only guessed.
DECLARED, GUESSED = 0.04, 0.25


def template(text: str) -> str:
    return re.sub(
        r"\$(\d+)", lambda it: hole(int(it[1])), re.sub(r"<([\w.]*):(\w*)>", lambda it: marked(it[1], it[2]), text)
    )


def stock_name(kind: Any) -> str:
    return f"{kind.__module__.lstrip('_').partition('._')[0]}.{kind.__name__}"


class Kinds:
    def __init__(self, subject: Subject, evaluated: abc.Callable[[Any], list[Any]]) -> None:
        self.subject, self.evaluated = subject, evaluated
        self.types: list[dict[str, Any]] = []
        self.fits: list[tuple[int, int]] = []
        self.callables: list[dict[str, Any]] = []
        self.numbers: dict[Any, int] = {}
        # The classes that have a type, in the order in which they got it.
        self.classes: list[type] = []
        # Those that an untyped value may be, with the names of their fields.
        self.candidates: dict[type, set[str]] = {}
        self.add("value", "object", "any", nullable=True)
        self.add("result", "object", "unknown")
        self.fits.append((UNKNOWN, ANY))
        for it in (*SCALARS, *COLLECTIONS, list[int], list[str], bytes, object, abc.Callable):
            self.of(it)

    def add(self, name: str, shape: str, runtime: str, parts: abc.Sequence[int] = (), **more: Any) -> int:
        self.types.append({"name": name, "shape": shape, "runtime": runtime, "parts": parts, "nullable": False} | more)
        return len(self.types) - 1

    def concrete(self, key: Any, name: str, shape: str = "object", parts: abc.Sequence[int] = ()) -> tuple[int, bool]:
        """With whether it is new."""
        if is_new := key not in self.numbers:
            self.numbers[key] = self.add(name, shape, name if shape != "object" else "object", parts)
            self.fits.append((self.numbers[key], ANY))
        return self.numbers[key], is_new

    def slot(
        self, kinds: list[int], stray: float = DECLARED, null: float = 0, absent: float = 0, instead: int = ANY
    ) -> int:
        odds = {"stray": stray, "instead": instead, "null": null, "absent": absent}
        number = self.add("", "object", "slot", nullable=True, odds=odds)
        self.fits += [(it, number) for it in dict.fromkeys(kinds) if it != ANY]
        return number

    def part(self, kinds: list[int]) -> int:
        """For an item of a collection, or a parameter of a stock maker."""
        if len(kinds) < 2:
            return kinds[0] if kinds else ANY
        if (key := ("part", *kinds)) not in self.numbers:
            self.numbers[key] = self.slot(kinds)
        return self.numbers[key]

    def call(self, code: str, name: str, role: str, parameters: list[int], result: int | None, **more: Any) -> None:
        text = code.removesuffix(";")
        # Outside brackets, a space or a sign makes it an operation.
        nests = not re.search(r"[ ~-]", re.sub(r"[(\[{].*[)\]}]", "", text)) and ") + " not in text
        facts = {"template": text, "name": name, "role": role, "parameters": parameters, "block": text != code}
        self.callables.append(facts | {"result": result if text == code else None, "nests": nests} | more)

    def made(self, name: str, code: str, parts: list[int], key: Any = None) -> list[int]:
        number, is_new = self.concrete(key or (code, *parts), name)
        if is_new or key:
            self.call(code, name, "maker", parts, number)
        return [number]

    def collection(self, kind: type, *parts: list[int]) -> list[int]:
        keys = self.part(parts[0]) if parts[0] or kind not in (dict, set) else self.part(self.of(str | int))
        numbers = [keys, *map(self.part, parts[1:])]
        return [self.concrete((kind, *numbers), kind.__name__, COLLECTIONS[kind], numbers)[0]]

    def stock(self, name: str) -> list[int]:
        number, is_new = self.concrete(name, simple := name.rpartition(".")[2])
        for code, parameters in STOCK[name] if is_new else []:
            self.call(template(code), simple, "maker", [self.part(self.of(it)) for it in parameters], number)
        return [number]

    def given(self, name: str) -> int:
        """A function or an iterator that the subject gives, and that a test goes on to use."""
        if (key := ("given", name)) not in self.numbers:
            number = self.concrete(key, name.rpartition(".")[2].lower())[0]
            for code, parameters, result in USES[name]:
                taken = [self.part(self.stock(it) if isinstance(it, str) else self.of(it)) for it in parameters]
                gives = number if result else UNKNOWN
                self.call(template(code), "result", "modifier", [number, *taken], gives, receiver=True)
            if name.endswith("Iterator"):
                self.call(template(USES[name][0][0]), "items", "observer", [number], UNKNOWN, receiver=True)
        return self.numbers[key]

    def of(self, hint: Any, depth: int = 0) -> list[int]:
        """The types whose values an annotation allows. There are none if it allows all, or says nothing."""

        def inner(*hints: Any) -> list[int]:
            return [number for it in hints for number in self.of(it, depth + 1)]

        origin, arguments = typing.get_origin(hint) or hint, typing.get_args(hint)
        if depth > DEEPEST or hint is Any or hint is None or hint is type(None):
            return []
        if isinstance(hint, (str, typing.ForwardRef)):
            return inner(*self.evaluated(hint))
        if origin in (typing.Union, types.UnionType):
            return inner(*arguments)
        if origin is typing.Literal:
            return self.choice(arguments)
        if isinstance(hint, typing.TypeVar):
            return inner(*hint.__constraints__, hint.__bound__)
        if origin in (typing.Annotated, typing.Final, typing.ClassVar):
            return inner(*arguments[:1])
        if not isinstance(origin, type):
            return inner(getattr(hint, "__supertype__", None), getattr(hint, "__value__", None))
        if origin is type and arguments and isinstance(arguments[0], type):
            return self.choice(self.heirs(arguments[0]))
        if origin is tuple and arguments and ... not in arguments:
            holes = ", ".join(map(hole, range(len(arguments)))) + "," * (len(arguments) == 1)
            return self.made("items", f"({holes})", [self.part(inner(it)) for it in arguments])
        first, second = (inner(*arguments[at : at + 1]) for at in (0, 1))
        if origin in SCALARS:
            return [self.concrete(origin, origin.__name__, SCALARS[origin])[0]]
        if origin in (dict, abc.Mapping, abc.MutableMapping):
            return self.collection(dict, first, second)
        if origin in (set, abc.Set, abc.MutableSet):
            return self.collection(set, first)
        if origin in (list, tuple, abc.MutableSequence):
            return self.collection(tuple if origin is tuple else list, first)
        if origin in (abc.Sequence, abc.Iterable, abc.Collection, abc.Container, abc.Sized, abc.Reversible):
            return self.collection(list, first) + self.collection(tuple, first)
        if origin is abc.Iterator and first:
            return self.made("iterator", f"iter({hole(0)})", self.collection(list, first))
        return self.of_class(origin, depth)

    def of_class(self, kind: type, depth: int) -> list[int]:
        name = stock_name(kind)
        if name in STOCK or name in STAND_INS:
            return [number for it in STAND_INS.get(name, [name]) for number in self.stock(it)]
        if typing.is_typeddict(kind):
            return self.record({key: self.of(it, depth + 1) for key, it in annotations(kind).items()})
        if kind.__module__ in ("numbers", "typing", "collections.abc"):
            return [it for scalar in (int, float, str) if is_heir(scalar, kind) for it in self.of(scalar)]
        if getattr(kind, "_is_protocol", False):
            methods = [it for it, value in vars(kind).items() if callable(value) and not it.startswith("_")]
            fields = {key: self.of(it, depth + 1) for key, it in annotations(kind).items()}
            return self.duck(fields, dict.fromkeys(methods, ()))
        return [self.exactly(it) for it in self.heirs(kind) if reference(it)]

    def heirs(self, kind: type) -> list[type]:
        found = [kind]
        for parent in found:
            heirs: list[type] = type.__subclasses__(parent)
            found += [it for it in heirs if self.subject.owns(it.__module__) and is_tame(it) and it not in found]
        return found[:MOST_HEIRS]

    def exactly(self, kind: type) -> int:
        number, is_new = self.concrete(kind, kind.__name__)
        self.classes += [kind] if is_new else []
        return number

    def choice(self, values: abc.Iterable[Any]) -> list[int]:
        def spelt(it: Any) -> str | None:
            if isinstance(it, enum.Enum):
                return (owner := reference(type(it))) and f"{owner}.{it.name}"
            return reference(it) if isinstance(it, type) else quoted(it)

        codes = tuple(filter(None, map(spelt, values)))
        if codes not in self.numbers:
            for code in codes:
                self.made("choice", code, [], key=codes)
        return [self.numbers[codes]] if codes else []

    def record(self, keys: dict[str, list[int]]) -> list[int]:
        pairs = ", ".join(f"{quoted(key)}: {hole(at)}" for at, key in enumerate(keys))
        return self.made("record", f"{{{pairs}}}", [*map(self.part, keys.values())])

    def duck(self, fields: dict[str, list[int]], methods: dict[str, abc.Sequence[int]]) -> list[int]:
        words = [f"{it}=" for it in fields] + [f"{it}=lambda *args, **kwargs: " for it in methods]
        code = f"{marked('types', 'SimpleNamespace')}({', '.join(it + hole(at) for at, it in enumerate(words))})"
        return self.made("stub", code, [self.part([*it]) for it in (*fields.values(), *methods.values())])

    def used(self, uses: Uses | None) -> list[int]:
        """The types whose values can be used so."""
        if uses is None:
            return []
        items = self.used(uses.parts.get("item"))
        found = [
            number
            for it in uses.classes
            for number in (self.of(it) if it is not list else self.collection(list, items))
        ]
        found += self.collection(list, items) if "item" in uses.parts else []
        found += self.of(abc.Callable) if "result" in uses.parts else []
        if uses.keys:
            found += self.record({key: self.used(it) for key, it in [*uses.keys.items()][:8]}) + self.of(dict)
        names = {it for it in uses.attributes if it.isidentifier()}
        shares = {kind: sum(hasattr(kind, it) or it in own for it in names) for kind, own in self.candidates.items()}
        best = max(shares.values(), default=0)
        found += [it for kind, share in shares.items() if share and 2 * share > best for it in self.of(kind)]
        if best < len(names):
            calls = {it: uses.attributes[it] for it in sorted(names)[:8]}
            fields = {name: self.used(it) for name, it in calls.items() if "result" not in it.parts}
            found += self.duck(
                fields, {name: self.used(it.parts["result"]) for name, it in calls.items() if name not in fields}
            )
        return found

    def nominate(self, fields: dict[type, dict[str, type]]) -> None:
        """The built-in types, and the classes that the subject names or could be meant to take."""
        named = [
            it
            for it in entries(self.subject.module).values()
            if isinstance(it, type) and not issubclass(it, BaseException)
        ]
        homes = [(sys.modules.get(home), name) for home, _, name in (it.rpartition(".") for it in LIKELY)]
        for kind in (str, list, dict, set, *named, *(getattr(home, name) for home, name in homes if home)):
            self.candidates[kind] = {*fields.get(kind, ()), *annotations(kind)}


def is_heir(kind: type, parent: type) -> bool:
    try:
        return issubclass(kind, parent)
    except TypeError:
        return False
