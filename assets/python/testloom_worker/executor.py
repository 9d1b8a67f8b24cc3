"""Runs a search's tests, and tells what `src/engine/search/execution.rs` asks."""

import json
import struct
import sys
from collections.abc import Callable
from typing import Any

from . import distances, forks, guard, seen, surroundings, templates, trace
from .listening import Chance, Eavesdropper
from .state import State
from .subject import Subject

NULL, LITERAL, ITEMS, CALL, ABSENT = range(5)
# A search's steps are a JVM's, and one of ours takes as long as so many of those.
STEP = 10
MOST_COMPILED = 20_000
MOST_SITES = 2000
# One test in so many is listened to for its regular expressions.
LISTENING = 50
FATAL = {RecursionError: "it overflows the stack", MemoryError: "it runs out of memory"}
MAKERS: dict[str, Callable[[Any], Any]] = {
    "bool": bool,
    "int": int,
    "str": str,
    "float": lambda bits: struct.unpack("d", struct.pack("q", bits))[0],
    "list": list,
    "tuple": tuple,
    "set": set,
    "dict": lambda items: dict(zip(items[::2], items[1::2], strict=False)),
}
AS_WANTED = bytes.maketrans(b"012", b"\0\1\1")


class Executor:
    """The definitions and the subject's first state are kept here, and tests run in a fork."""

    def __init__(self, subject: Subject, eavesdrops: bool) -> None:
        self.subject, self.eavesdrops = subject, eavesdrops
        self.makers: list[Any] = []
        self.callables: list[dict[str, Any]] = []
        self.fork: forks.Fork | None = None
        self.state: State | None = None
        # These grow in the fork.
        self.compiled: dict[Any, Callable[..., Any]] = {}
        self.sites: set[Any] = set()
        self.classes: dict[type, str] = {}

    def define(self, addition: dict[str, Any]) -> bytes:
        self.makers += [MAKERS.get(it["runtime"]) for it in addition["types"]]
        self.callables += addition["callables"]
        self.state = self.state or State(self.subject)
        self.retire()
        return b"{}"

    def retire(self) -> None:
        if self.fork:
            self.fork.close()
        self.fork = None

    def run(self, line: bytes) -> bytes:
        """If a test ends the fork, those before it are run again in another, and it is the last that is told of."""
        while True:
            self.fork = self.fork or forks.Fork(self.batch)
            answer = self.fork.ask(line)
            if not isinstance(answer, forks.Death):
                if answer.startswith(b'{"spent":true'):
                    self.retire()
                return answer
            self.fork, request = None, json.loads(line)
            request["tests"] = request["tests"][: max(answer.test, 0)]
            request["then"] = [[max(answer.statement, 0), None, answer.reason, answer.cost, None, None, *[[]] * 6]]
            if not request["tests"]:
                return json.dumps({"runs": request["then"]}).encode()
            line = json.dumps(request).encode()

    def batch(self, line: bytes) -> dict[str, Any]:
        request, runs = json.loads(line), []
        trace.wanted = request["wanted"].encode().translate(AS_WANTED)
        for number, test in enumerate(request["tests"]):
            forks.place[0] = number
            runs.append(self.execute(test, request["steps"] // STEP, request["observes"]))
            # What is stopped part-way may leave a lock held or a thread running.
            if guard.cost:
                return {"spent": True, "runs": runs}
        return {"runs": runs + request.get("then", [])}

    def function(self, test: list[Any], number: int, inputs: list[int]) -> Callable[..., Any]:
        absent = [at for at, it in enumerate(inputs) if test[it][0] == ABSENT]
        key = (number, *absent)
        if key not in self.compiled:
            if len(self.compiled) > MOST_COMPILED:
                self.compiled.clear()
            self.compiled[key] = templates.compiled(self.callables[number], absent)
        return self.compiled[key]

    def execute(self, test: list[Any], steps: int, observes: bool) -> list[Any]:
        values: list[Any] = []
        hits, told, thrown, novel, ran = trace.hits, [], None, None, 0
        chance, listener = Chance() if observes else None, None
        if self.eavesdrops and not observes and guard.serial % LISTENING == 0:
            listener = Eavesdropper()
        trace.begin(steps)
        settings, threads = surroundings.settings(), surroundings.threads()
        before, profile = bytes(hits), chance or listener
        try:
            guard.begin()
            try:
                for form, number, *inputs in test:
                    if form == CALL:
                        before, trace.statement, forks.place[1] = bytes(hits), ran, ran
                        function = self.function(test, number, inputs)
                        if profile:
                            sys.setprofile(profile)
                        value = function(*[values[it] for it in inputs])
                        if profile:
                            sys.setprofile(None)
                        if guard.reason:
                            break
                    elif form == LITERAL:
                        value = self.makers[number](inputs[0])
                    else:
                        value = self.makers[number]([values[it] for it in inputs]) if form == ITEMS else None
                    values.append(value)
                    if chance:
                        told.append(self.observed(value, form, chance))
                    ran += 1
                else:
                    before = bytes(hits)
            except BaseException as error:  # noqa: BLE001
                if profile:
                    sys.setprofile(None)
                thrown, novel = self.failure(error, ran)
                if chance:
                    told.append(seen.message(error, self.subject.root))
            last = bytes(hits)
            changed = self.state.restore() if self.state else []
            if surroundings.settings() != settings:
                guard.reason, guard.cost = guard.reason or "it changes a setting of the process", forks.RESTART
            guard.is_on = False
        except BaseException:  # noqa: BLE001
            guard.is_on, last, changed = False, before, []
            guard.reason, guard.cost = guard.reason or "it leaves state that cannot be put back", forks.RESTART
        if surroundings.threads() > threads and not guard.reason:
            guard.reason, guard.cost = "it leaves a thread running", forks.RESTART
        if chance and guard.has_read:
            chance.note()
        misses = [
            (goal, distances.bits(distance), at, operands)
            for goal, (distance, operands, at) in trace.misses.items()
            if last[goal] == trace.NO_HIT
        ]
        heard = listener.heard() if listener else []
        if new := [it for it in heard if it not in self.sites]:
            self.sites.update(new[: MOST_SITES - len(self.sites)])
            novel = min(ran, len(test) - 1) if len(self.sites) < MOST_SITES else novel
        return [
            *(ran, thrown, guard.reason, guard.cost, novel, chance and chance.statement),
            *(trace.words(before), trace.words(last) if thrown else (), misses),
            *([("", it, True) for it in heard], told, changed if observes else ()),
        ]

    def observed(self, value: Any, form: int, chance: Chance) -> seen.Seen:
        """What the subject runs to describe itself covers nothing."""
        is_shuffled = form == ITEMS and type(value) is set and len(value) > 1 and {*map(type, value)} != {int}
        if is_shuffled or guard.has_read:
            chance.note()
        reached = bytes(trace.hits)
        found = seen.seen(value)
        trace.hits[:] = reached
        return found

    def failure(self, error: BaseException, statement: int) -> tuple[str | None, int | None]:
        """The class to expect, and the statement if nothing has raised that in this place before."""
        kind, last = type(error), error.__traceback__
        if kind in FATAL:
            guard.reason = guard.reason or FATAL[kind]
        if guard.reason:
            return None, None
        while last and last.tb_next:
            last = last.tb_next
        site = last and (kind, last.tb_frame.f_code.co_filename, last.tb_lineno)
        is_new = site not in self.sites and len(self.sites) < MOST_SITES
        if is_new:
            self.sites.add(site)
        if kind not in self.classes:
            self.classes[kind] = seen.class_of(error)
        return self.classes[kind], statement if is_new else None
