"""Runs the subject's code in a copy of this process, which can crash or be killed at no loss."""

import json
import mmap
import os
import random
import select
import signal
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from . import guard

# Where the copy stands: the number of a test, and that of its statement.
place = memoryview(mmap.mmap(-1, 8)).cast("i")
# What a new copy costs, in milliseconds.
RESTART = 5


@dataclass
class Death:
    reason: str
    cost: int
    test: int
    statement: int


class Fork:
    """It answers each line that it is sent with a line."""

    def __init__(self, answer: Callable[[bytes], Any]) -> None:
        (heard, asking), (hearing, said) = os.pipe(), os.pipe()
        place[0] = place[1] = -1
        chance = random.getstate()
        self.id = os.fork()
        if self.id:
            os.close(heard)
            os.close(said)
            self.questions, self.answers = open(asking, "wb"), open(hearing, "rb")  # noqa: SIM115
            return
        try:
            os.close(asking)
            os.close(hearing)
            random.setstate(chance)
            guard.watch()
            with open(heard, "rb") as questions, open(said, "wb") as answers:
                for line in questions:
                    try:
                        reply = answer(line)
                    except Exception:  # noqa: BLE001
                        guard.is_on = False
                        reply = {"problem": f"the worker failed on it:\n{traceback.format_exc()}"}
                    answers.write(json.dumps(reply, separators=(",", ":"), check_circular=False).encode() + b"\n")
                    answers.flush()
        finally:
            os._exit(0)

    def ask(self, line: bytes) -> bytes | Death:
        try:
            self.questions.write(line.rstrip() + b"\n")
            self.questions.flush()
        except BrokenPipeError:
            return self.death()
        seen = None
        while not select.select([self.answers], [], [], 3 * guard.patience)[0]:
            if seen == (seen := place.tolist()):
                # No timer reaches it. If the sandbox allows no signal, the deadline outside ends it.
                try:
                    os.kill(self.id, signal.SIGKILL)
                except PermissionError:
                    continue
        answer = self.answers.readline()
        return answer[:-1] if answer.endswith(b"\n") else self.death()

    def death(self) -> Death:
        code = self.close()
        if code in (-signal.SIGPROF, -signal.SIGKILL):
            reason, cost = "it is stuck where Python cannot stop it", int(1000 * guard.patience)
        else:
            reason, cost = "it crashes the interpreter" if code < 0 else "it ends the interpreter", RESTART
        return Death(reason, cost, place[0], place[1])

    def close(self) -> int:
        self.answers.close()
        try:
            self.questions.close()
        except BrokenPipeError:
            pass
        return os.waitstatus_to_exitcode(os.waitpid(self.id, 0)[1])


def once(work: Callable[[], Any]) -> bytes | Death:
    fork = Fork(lambda _: work())
    answer = fork.ask(b"go")
    if not isinstance(answer, Death):
        fork.close()
    return answer
