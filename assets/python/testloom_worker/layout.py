"""The subject's functions, goals and lines, in the terms of `src/engine/search/goals.rs`."""

import ast
from dataclasses import dataclass, field
from typing import Any

Function = ast.FunctionDef | ast.AsyncFunctionDef
MAKERS = ("__init__", "__new__", "__post_init__")


def is_private(name: str) -> bool:
    return name.startswith("_") and not name.endswith("__")


@dataclass
class Goal:
    unit: int
    line: int
    leads: int
    parents: list[int]
    counted: bool = False
    root: bool = False


@dataclass
class Unit:
    name: str
    first: int
    last: int
    entry: int = 0
    calls: set[int] = field(default_factory=set)
    # Each name that it uses, with the goals at which it does.
    uses: dict[str, set[int]] = field(default_factory=dict)
    node: Function | None = None

    @property
    def key(self) -> str:
        return f"{self.name}:{self.first}"

    @property
    def simple_name(self) -> str:
        return self.name.rpartition(".")[2]


@dataclass
class Layout:
    units: list[Unit] = field(default_factory=list)
    goals: list[Goal] = field(default_factory=list)
    # The lines that coverage.py counts, each with the goal that is reached when it runs.
    lines: dict[int, int] = field(default_factory=dict)
    # The first goals of the conditions whose truth the subject itself asks for.
    tested: set[int] = field(default_factory=set)
    # What stands under `if TYPE_CHECKING`.
    for_types: list[ast.stmt] = field(default_factory=list)

    def link(self) -> None:
        """Calls are told by name alone. A private function is approached through those that name it."""
        named: dict[str, list[int]] = {}
        for number, unit in enumerate(self.units):
            *owners, name = unit.name.split(".")
            for word in [name, *owners[-1:]] if name in MAKERS else [name]:
                named.setdefault(word, []).append(number)
        for caller in self.units[1:]:
            for name, sites in caller.uses.items():
                for number in named.get(name, []):
                    caller.calls.add(number)
                    if is_private(name) and self.units[number] is not caller:
                        self.goals[self.units[number].entry].parents += sorted(sites)

    def is_reached(self, unit: Unit) -> bool:
        """Whether another function of the module names it."""
        return any(unit.simple_name in it.uses for it in self.units[1:] if it is not unit)

    def told(self) -> dict[str, Any]:
        def told(unit: Unit) -> dict[str, Any]:
            facts = {name: getattr(unit, name) for name in ("key", "name", "first", "last", "entry")}
            return facts | {"calls": sorted(unit.calls)}

        return {"units": [*map(told, self.units)], "goals": [*map(vars, self.goals)]}
