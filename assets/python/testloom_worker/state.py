"""What the subject's package holds from one test to the next, and putting that back."""

import sys
from collections import deque
from types import FunctionType, ModuleType
from typing import Any

from .inspecting import is_tame
from .subject import Subject
from .templates import marked, quoted

DEEPEST = 4
# So many entries are compared after each test. A larger collection is taken for a table of constants.
MOST_ENTRIES = 2500
LARGEST = 300
COLLECTIONS = (dict, list, set, deque, bytearray)


def contents(holder: Any) -> Any:
    return holder if issubclass(type(holder), COLLECTIONS) else vars(holder)


def is_holder(value: Any, subject: Subject) -> bool:
    kind = type(value)
    if issubclass(kind, COLLECTIONS):
        return kind.__module__ in ("builtins", "collections")
    if issubclass(kind, type):
        return subject.owns(value.__module__)
    return subject.owns(kind.__module__) and kind.__dictoffset__ != 0 and is_tame(value)


class State:
    def __init__(self, subject: Subject) -> None:
        # Each module, class, object or collection, with the code that names it.
        self.holders: list[tuple[str, Any]] = []
        names = [subject.name, *(it for it in sys.modules if subject.owns(it) and it != subject.name)]
        names = [it for it in names if issubclass(type(sys.modules[it]), ModuleType)]
        seen, room = set(), MOST_ENTRIES
        for name in names:
            queue = deque([(marked(name), sys.modules[name], 0)])
            while queue and room > 0:
                path, holder, depth = queue.popleft()
                if (
                    id(holder) not in seen
                    and depth <= DEEPEST
                    and len(contents(holder)) <= (LARGEST if depth else room)
                ):
                    seen.add(id(holder))
                    room -= len(contents(holder)) + 1
                    self.holders.append((path, holder))
                    queue += [(*it, depth + 1) for it in self.parts(path, holder, subject)]
        self.now = [contents(it[1]) for it in self.holders]
        self.saved: list[Any] = [dict(it) if not isinstance(it, COLLECTIONS) else it.copy() for it in self.now]

    def parts(self, path: str, holder: Any, subject: Subject) -> list[tuple[str, Any]]:
        parts: list[tuple[str, Any]] = []
        if type(holder) is dict:
            parts = [(f"{path}[{quoted(key)}]", it) for key, it in holder.items() if type(key) in (str, int)]
        elif type(holder) is list:
            parts = [(f"{path}[{at}]", it) for at, it in enumerate(holder)]
        elif not issubclass(type(holder), COLLECTIONS):
            fields = [it for it in vars(holder).items() if str(it[0]).isidentifier() and not it[0].endswith("__")]
            parts = [(f"{path}.{name}", it) for name, it in fields]
        for name, function in [it for it in parts if type(it[1]) is FunctionType and subject.owns(it[1].__module__)]:
            parts += [(f"{name}.__defaults__[{at}]", it) for at, it in enumerate(function.__defaults__ or ())]
        return [it for it in parts if is_holder(it[1], subject)]

    def restore(self) -> list[str]:
        """Gives the holders that had changed, each collection with `[]` after it."""
        if is_same(self.now, self.saved):
            return []
        changed = []
        for at, (path, holder) in enumerate(self.holders):
            now, saved = self.now[at], self.saved[at]
            if is_same(now, saved):
                continue
            if isinstance(holder, COLLECTIONS):
                holder.clear()
                (holder.update if isinstance(holder, (dict, set)) else holder.extend)(saved)
                changed.append(f"{path}[]")
                continue
            base: Any = next(it for it in (type, ModuleType, object) if isinstance(holder, it))
            for name in [it for it in {*now, *saved} if now.get(it, self) is not saved.get(it, self)]:
                # Python itself notes warnings there, and modules that are imported late.
                if name in now and (name.endswith("__") or isinstance(now[name], ModuleType)):
                    saved[name] = now[name]
                    continue
                base.__setattr__(holder, name, saved[name]) if name in saved else base.__delattr__(holder, name)
                changed.append(path)
        return changed


def is_same(now: Any, saved: Any) -> bool:
    """Equal entries are nearly always the same objects, which C compares without asking them."""
    try:
        return bool(now == saved)
    except Exception:  # noqa: BLE001
        return False
