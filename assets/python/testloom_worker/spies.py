"""Finds out how arguments are used, by calling each member with stand-ins that agree to anything and take notes."""

import builtins
import contextlib
import inspect
import itertools
import random
import re
import types
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from inspect import Parameter
from typing import Any

from . import forks, guard, trace
from .members import Member

TRIALS = 24
STEPS = 300
DEEPEST = 3
SAMPLES: dict[Any, Any] = {str: "a", int: 1, float: 1.5, bool: True, bytes: b"a"}
chance = random.Random(0)
numbered: list["Uses"] = []


@dataclass(eq=False)
class Uses:
    """What was done with a value."""

    depth: int = 0
    # Those that it was tested for, compared with or converted to.
    classes: dict[Any, None] = field(default_factory=dict)
    attributes: dict[str, "Uses"] = field(default_factory=dict)
    keys: dict[str, "Uses"] = field(default_factory=dict)
    # Under `item` its items, and under `result` what calling it gave.
    parts: dict[str, "Uses"] = field(default_factory=dict)
    kind: Any = None

    def inside(self, table: dict[str, "Uses"], name: str) -> Any:
        return (table.setdefault(name, Uses(self.depth + 1)) if self.depth < DEEPEST else Uses(DEEPEST)).value()

    def note(self, other: Any) -> None:
        if type(other) in (*SAMPLES, list, tuple, dict, set):
            self.classes[type(other)] = None

    def value(self) -> Any:
        """A real value takes the call past what refuses a stand-in."""
        real = [SAMPLES[it] for it in self.classes if it in SAMPLES]
        if real and chance.random() < 0.5:
            return chance.choice(real)
        if self.kind is None:
            # An error from C names only the class of what it was given.
            self.kind = type(f"Spy{len(numbered)}", (Spy,), {"_uses_": self, "__module__": __name__})
            numbered.append(self)
        return self.kind()


class Spy:
    _uses_: Uses

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return self._uses_.inside(self._uses_.attributes, name)

    def __call__(self, *_: Any, **__: Any) -> Any:
        return self._uses_.inside(self._uses_.parts, "result")

    def __getitem__(self, key: Any) -> Any:
        if type(key) is str:
            return self._uses_.inside(self._uses_.keys, key)
        self._uses_.note({} if issubclass(type(key), Spy) else [])
        return self if type(key) is slice else self._uses_.inside(self._uses_.parts, "item")

    def __setitem__(self, key: Any, _: Any) -> None:
        self._uses_.note([] if type(key) is int else {})

    def __contains__(self, item: Any) -> bool:
        self._uses_.note([])
        self._uses_.note(item if type(item) is str else None)
        return bool(self)

    def __iter__(self) -> Iterator[Any]:
        return iter([self._uses_.inside(self._uses_.parts, "item") for _ in range(chance.randint(1, 2))])

    def __next__(self) -> Any:
        self._uses_.classes[Iterator] = None
        return self._uses_.inside(self._uses_.parts, "item")

    def __bool__(self) -> bool:
        return chance.random() < 0.5

    def __hash__(self) -> int:
        return 1


def hook(name: str, kinds: tuple[type, ...], answer: Callable[[Any], Any]) -> None:
    """Without `kinds`, the spy is taken to be like the other operand, or else a number."""

    def method(self: Spy, *others: Any) -> Any:
        self._uses_.classes.update(dict.fromkeys(kinds))
        for other in others[:1] if not kinds else ():
            self._uses_.note(1 if issubclass(type(other), Spy) and name not in ("eq", "ne") else other)
        return answer(self)

    setattr(Spy, f"__{name}__", method)


for operation in ("eq", "ne", "lt", "le", "gt", "ge"):
    hook(operation, (), bool)
for operation in ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "and", "or", "xor", "lshift", "rshift"):
    hook(operation, (), lambda it: it)
    hook(f"r{operation}", (), lambda it: it)
for operation in ("neg", "abs", "round"):
    hook(operation, (int, float), lambda it: it)
hook("index", (int,), lambda _: 1)
hook("int", (int, str), lambda _: 1)
hook("float", (float, str), lambda _: 1.5)
hook("len", (list, str), lambda _: chance.randint(0, 2))
hook("fspath", (str,), lambda _: "a")


def flattened(classes: Any) -> list[Any]:
    parts = classes if type(classes) is tuple else getattr(classes, "__args__", None)
    return [it for part in parts for it in flattened(part)] if type(parts) is tuple else [classes]


@contextlib.contextmanager
def agreeing() -> Iterator[None]:
    real = isinstance

    def agrees(value: Any, classes: Any) -> bool:
        if not issubclass(type(value), Spy):
            return real(value, classes)
        value._uses_.classes.update(dict.fromkeys(it for it in flattened(classes) if real(it, type)))
        return chance.random() < 0.35

    builtins.isinstance = agrees
    try:
        yield
    finally:
        builtins.isinstance = real


class Findings:
    def __init__(self) -> None:
        self.uses: dict[tuple[Member, str], Uses] = {}
        # The classes of what each member gave, and the public fields of each class with that of their values.
        self.results: dict[Member, dict[type, None]] = {}
        self.fields: dict[type, dict[str, type]] = {}

    def of(self, member: Member, parameter: Parameter) -> Uses:
        return self.uses.setdefault((member, parameter.name), Uses())

    def call(self, member: Member, *receiver: Any) -> Any:
        arguments, keywords = [*receiver], {}
        for it in member.parameters:
            if it.default is Parameter.empty and it.kind != Parameter.KEYWORD_ONLY:
                arguments.append(self.of(member, it).value())
            elif it.kind != Parameter.POSITIONAL_ONLY and (it.default is Parameter.empty or chance.random() < 0.5):
                keywords[it.name] = self.of(member, it).value()
        result = member.callee(*arguments, **keywords)
        if member.form == "constructor":
            fields = {name: type(it) for name, it in getattr(result, "__dict__", {}).items()}
            self.fields.setdefault(member.callee, {}).update(fields)
        self.results.setdefault(member, {})[type(result)] = None
        if type(result) is types.CoroutineType:
            result.send(None)
        elif issubclass(type(result), Iterator) and not issubclass(type(result), Spy):
            [*itertools.islice(result, 5)]
        return result

    def trial(self, member: Member, makers: list[Member]) -> None:
        trace.begin(STEPS)
        guard.begin()
        try:
            receiver = []
            if member.has_receiver:
                owner: Any = member.owner
                receiver = [self.call(chance.choice(makers)) if makers else next(iter(owner))]
            self.call(member, *receiver)
        except TypeError as error:
            if (text := str(error)) == "expected string or bytes-like object":
                # Before 3.11, `re` does not say of what.
                unknown = (it for it in (self.of(member, it) for it in member.parameters) if not it.classes)
                next(unknown, Uses()).note("")
            if found := re.search(r"\bSpy([0-9]+)", text):
                words = {"str": str, "string": str, "bytes": bytes, "integer": int, "real": float}
                named = [words[it] for it in re.findall(r"(?<!or )\b[a-z]+", text) if it in words]
                numbered[int(found[1])].classes.update(dict.fromkeys(named))
        except BaseException:  # noqa: BLE001, S110
            pass
        finally:
            guard.is_on = False

    def investigate(self, members: list[Member], skipped: set[int]) -> None:
        constructors = [it for it in members if it.form == "constructor" and not inspect.isabstract(it.callee)]
        with agreeing():
            for number, member in enumerate(members):
                forks.place[0] = number
                makers = [it for it in constructors if member.owner and member.owner in it.callee.__mro__]
                for _ in range(0 if number in skipped else TRIALS):
                    self.trial(member, makers)
                    if guard.cost:
                        break
        forks.place[0] = -1
