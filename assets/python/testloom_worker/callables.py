"""Each member as code with holes, with the types of what it takes and gives."""

import ast
import contextlib
import dataclasses
import enum
import inspect
import re
import types
import typing
from collections import abc
from inspect import Parameter
from typing import Any

from .declared import Declared
from .inspecting import entries
from .kinds import ANY, DECLARED, GUESSED, SCALARS, UNKNOWN, Kinds, template
from .members import Member, Members, is_name
from .spies import Findings, Spy
from .stock import SPECIAL
from .templates import hole, marked, reference

MOST_STARRED = 3
MOST_CLASSES = 80
MOST_MODIFIERS = 12
ENDLESS = ("count", "cycle", "repeat")


class Callables:
    def __init__(self, members: Members, declared: Declared, findings: Findings, kinds: Kinds) -> None:
        self.members, self.declared, self.findings, self.kinds = members, declared, findings, kinds
        self.receivers: dict[type, int] = {}
        self.warnings: list[str] = []

    def receiver(self, owner: type) -> int:
        if owner not in self.receivers:
            heirs = [self.kinds.exactly(it) for it in self.kinds.heirs(owner) if reference(it)]
            self.receivers[owner] = number = self.kinds.add(owner.__name__, "object", "object")
            self.kinds.fits += [(it, number) for it in heirs]
        return self.receivers[owner]

    def slot(self, member: Member, parameter: Parameter, absent: float = 0) -> int:
        kinds, hints = self.kinds, self.declared.of(member, parameter)
        found = [number for it in hints for number in kinds.of(it) if it is not object]
        is_declared, uses = bool(found), self.findings.of(member, parameter)
        if parameter.default is not Parameter.empty and not is_declared:
            found += kinds.of(abc.Callable if inspect.isroutine(parameter.default) else type(parameter.default))
            found = [it for it in found if type(parameter.default) is not object]
        if member.owner and member.name.strip("_") in SPECIAL and parameter.name in ("other", "rhs"):
            found += kinds.of(member.owner)
        guessed = kinds.used(uses)
        if not is_declared:
            return kinds.slot(found + guessed, GUESSED, absent=absent)
        null = 0.15 if any(type(None) in typing.get_args(it) for it in hints) and not absent else 0
        if {*guessed} <= {*found}:
            return kinds.slot(found, null=null, absent=absent)
        # What it is tested for stays rare beside what it is declared to be, and is still never far.
        return kinds.slot(found, 2 * DECLARED, null, absent, kinds.slot(guessed, 2 * GUESSED))

    def result(self, member: Member) -> int | None:
        if member.form == "constructor":
            return self.kinds.exactly(member.callee)
        if member.unit and not any(isinstance(it, ast.Return) and it.value for it in member.nodes):
            return None if member.callee is member.written and not is_lazy(member) else UNKNOWN
        hints = self.declared.evaluated(member.returns, member.written)
        hints = [part for it in hints for part in (typing.get_args(it) if is_union(it) else [it])]
        seen = [it for it in self.findings.results.get(member, ()) if not issubclass(it, Spy)]
        for found in (hints, seen):
            classes = {
                typing.get_origin(it) or it: it
                for it in found
                if it not in (None, type(None), types.NotImplementedType)
            }
            if len(classes) != 1 or not isinstance(kind := next(iter(classes)), type):
                continue
            if self.members.subject.owns(kind.__module__) and reference(kind):
                return self.kinds.exactly(kind)
            if kind in (types.FunctionType, abc.Callable):
                return self.kinds.given("builtins.function")
            if issubclass(kind, abc.Iterator) and not hasattr(kind, "read"):
                return self.kinds.given("collections.abc.Iterator")
            if kind in (*SCALARS, list, dict, tuple, set):
                return self.kinds.of(kind)[0]
        return UNKNOWN

    def driven(self, member: Member, code: str) -> str:
        """A generator, a coroutine and a context manager do nothing until they are asked to."""
        written, is_bare = member.written, member.callee is member.written or inspect.ismethod(member.callee)
        if inspect.isasyncgenfunction(written) and is_bare:
            return template(f"<asyncio:>.run(<:collect>({code}))")
        results = self.findings.results.get(member, ())
        if inspect.isasyncgenfunction(written) and any(hasattr(it, "__aenter__") for it in results):
            return template(f"<asyncio:>.run(<:enter>({code}))")
        if member.name == "__aenter__":
            return template("<asyncio:>.run(<:enter>($0))")
        if inspect.iscoroutinefunction(written):
            return template(f"<asyncio:>.run({code})")
        if not inspect.isgeneratorfunction(written):
            return code
        if any(hasattr(it, "__enter__") for it in results):
            return f"with {code}:\n    pass;"
        names = {getattr(it, "id", None) or getattr(it, "attr", None) for it in member.nodes}
        is_endless = any(isinstance(it, ast.While) for it in member.nodes) or not names.isdisjoint(ENDLESS)
        return template(f"list(<itertools:islice>({code}, 20))") if is_endless else f"list({code})"

    def head(self, member: Member) -> str:
        if member.form == "constructor" and inspect.isabstract(member.callee):
            filled = ", ".join(
                f'"{it}": lambda *args, **kwargs: None' for it in sorted(member.callee.__abstractmethods__)
            )
            return f'type("Concrete", ({member.head},), {{{filled}}})'
        return member.head or (hole(0) if member.name == "__call__" else f"{hole(0)}.{member.name}")

    def add(self, member: Member, role: str) -> None:
        first = [self.receiver(member.owner)] if member.has_receiver and member.owner else []
        name, result = member.name.strip("_") or "call", self.result(member)
        facts = {"receiver": bool(first), "unit": member.unit and member.unit.key, "only_reads": member.only_reads}
        required = [it for it in member.parameters if it.default is Parameter.empty and it.kind != it.VAR_POSITIONAL]
        special = SPECIAL.get(name) if member.name.startswith("__") and first else None
        special = {
            "getter": f"$0.{member.name}",
            "setter": f"$0.{member.name} = $1;",
            "deleter": f"del $0.{member.name};",
        }.get(member.form, special)
        if special and len({*re.findall(r"\$\d", special)}) <= len(member.parameters) + 1:
            taken = member.parameters[: len({*re.findall(r"\$\d", special)}) - 1]
            code = template(special) if member.form != "getter" else self.driven(member, template(special))
            names = [""] + [it.name for it in taken]
            gives = UNKNOWN if name in ("iter", "reversed") or result is None else result
            self.kinds.call(
                code, name, role, first + [self.slot(member, it) for it in taken], gives, names=names, **facts
            )
            return
        optional = [it for it in member.parameters if it.default is not Parameter.empty]
        absent = max(0.4, 1 - 2 / max(len(optional), 1))
        slots = {
            it.name: self.slot(member, it, absent * (it in optional and it.kind != it.POSITIONAL_ONLY))
            for it in member.parameters
        }
        for placed, named in arrangements(member.parameters, required):
            parameters = first + [
                self.slot(member, it) if it in optional and it.kind != it.POSITIONAL_ONLY else slots[it.name]
                for it in placed
            ]
            words = [hole(at) for at in range(len(first), len(parameters))]
            words += [f"{it.name}={hole(len(parameters) + at)}" for at, it in enumerate(named)]
            call = f"{self.head(member)}({', '.join(words)})"
            code, names = self.driven(member, call), [""] * len(first) + [it.name for it in (*placed, *named)]
            parameters += [slots[it.name] for it in named]
            self.kinds.call(code, name, role, parameters, result if code == call else UNKNOWN, names=names, **facts)

    def of_class(self, owner: type) -> None:
        """The ways to make, change and look at one."""
        kinds, members = self.kinds, self.members
        number, is_project = kinds.exactly(owner), members.subject.owns(owner.__module__)
        if issubclass(owner, enum.Enum):
            for name in filter(is_name, owner.__members__):
                kinds.call(f"{reference(owner)}.{name}", owner.__name__, "maker", [], number)
        if issubclass(owner, enum.Flag):
            kinds.call(template("$0 | $1"), owner.__name__, "maker", [number, number], number, receiver=True)
        for name, value in vars(members.subject.module).items():
            if type(value) is owner and is_project and is_name(name) and not name.startswith("_"):
                kinds.call(marked(members.subject.name, name), owner.__name__, "maker", [], number)
        if owner not in members.classes:
            own = [*members.of_class(owner)][:MOST_MODIFIERS] if is_project else [members.constructor(owner)]
            for member in filter(None, own):
                if not is_project:
                    member.parameters = [it for it in member.parameters if it.default is Parameter.empty]
                if member.form != "getter":
                    self.add(member, "modifier" if member.has_receiver else "maker")
        if is_project and not issubclass(owner, enum.Enum):
            self.observers(owner, number)

    def observers(self, owner: type, number: int) -> None:
        fields, homes = (
            self.findings.fields.get(owner, {}),
            [it for it in owner.__mro__ if self.members.subject.owns(it.__module__)],
        )
        own = {name: it for home in homes for name, it in entries(home).items()}
        names = [it.name for it in dataclasses.fields(owner)] if dataclasses.is_dataclass(owner) else []
        names += [*fields, *getattr(owner, "_fields", ())]
        names += [name for name, it in own.items() if isinstance(it, (property, types.MemberDescriptorType))]
        codes = {it: f"$0.{it}" for it in names if type(it) is str and is_name(it) and not it.startswith("_")}
        shown = ["len"] if codes else ["len", "str" if "__str__" in own else "repr"]
        codes |= {it: f"{it}($0)" for it in shown if f"__{it}__" in own}
        for name, code in codes.items():
            self.kinds.call(template(code), name, "observer", [number], UNKNOWN, receiver=True)
        constructor = self.members.constructor(owner)
        for name, kind in fields.items() if owner in self.members.classes and constructor else ():
            if (
                name in codes
                and kind in SCALARS
                and constructor
                and all(name != it.name for it in constructor.parameters)
            ):
                parameters = [number, *self.kinds.of(kind)]
                self.kinds.call(template(f"$0.{name} = $1;"), name, "modifier", parameters, None, receiver=True)

    @contextlib.contextmanager
    def trying(self, name: str) -> abc.Iterator[None]:
        try:
            yield
        except Exception as error:  # noqa: BLE001
            self.warnings.append(f"{name} is left out, since looking at it raises {error!a}"[:300])

    def add_all(self, own: list[Member]) -> None:
        for member in own:
            with self.trying(member.unit.name if member.unit else member.name):
                self.add(member, "target" if member.unit else "modifier" if member.has_receiver else "maker")
        # The list grows, as constructors take further classes.
        for at, owner in enumerate(self.kinds.classes):
            if at < MOST_CLASSES + len(self.members.classes):
                with self.trying(owner.__name__):
                    self.of_class(owner)
        for number, kind in enumerate([*self.kinds.types]):
            if kind["shape"] in ("sequence", "map"):
                self.kinds.call(hole(0), "items", "observer", [number], ANY, receiver=True)


def is_union(hint: Any) -> bool:
    return typing.get_origin(hint) in (typing.Union, types.UnionType)


def is_lazy(member: Member) -> bool:
    return any(
        it(member.written)
        for it in (inspect.isgeneratorfunction, inspect.iscoroutinefunction, inspect.isasyncgenfunction)
    )


def arrangements(
    all: list[Parameter], required: list[Parameter]
) -> abc.Iterator[tuple[list[Parameter], list[Parameter]]]:
    """The parameters to give by place and by keyword. An optional keyword can be left out by the search itself."""
    named = [it for it in all if it.kind == it.KEYWORD_ONLY]
    placed = [it for it in all if it.kind in (it.POSITIONAL_ONLY, it.POSITIONAL_OR_KEYWORD)]
    least = sum(it in required for it in placed)
    yield placed[:least], [it for it in placed[least:] if it.kind != it.POSITIONAL_ONLY] + named
    for count in range(least + 1, sum(it.kind == it.POSITIONAL_ONLY for it in all) + 1):
        yield placed[:count], [it for it in placed[count:] if it.kind != it.POSITIONAL_ONLY] + named
    for star in (it for it in all if it.kind == it.VAR_POSITIONAL):
        yield from ((placed + [star] * count, named) for count in range(1, MOST_STARRED + 1))
