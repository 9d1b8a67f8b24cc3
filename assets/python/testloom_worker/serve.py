"""Imports the subject, and answers requests. Each is a line: a word, a space and JSON.

The other side is `src/engine/search/python/worker.rs`.
"""

import faulthandler
import importlib
import json
import os
import traceback
from collections.abc import Callable
from typing import Any

from . import check, describe, guard, surroundings, templates, trace
from .executor import Executor
from .subject import Subject

IMPORT_SECONDS = 25
OWN_FRAMES = (guard.HOME, "<frozen importlib", os.path.dirname(importlib.__file__))


def failure(error: BaseException, subject: Subject) -> str:
    """The traceback, without our own frames."""
    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = [it for it in report.stack if not it.filename.startswith(OWN_FRAMES)]
    text = "".join(report.format()).replace(subject.root + os.sep, "").strip()
    if isinstance(error, ModuleNotFoundError):
        text += "\nName the Python that has it with --python, or its folder with --import-path."
    return f"importing it fails:\n{text[-4000:]}"


def main() -> None:
    requests, replies = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: SIM115
    for descriptor in (0, 1, 2):
        os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
    setup = json.loads(requests.readline())

    def say(reply: bytes) -> None:
        replies.write(b"\n" + setup["token"].encode() + reply + b"\n")
        replies.flush()

    subject = Subject(setup["module"], setup["root"], setup["file"])
    guard.install(setup["patience"])
    surroundings.arrange(setup["foreign"])
    # If the import crashes or hangs, where it stood is the last that is printed.
    faulthandler.enable(replies)
    faulthandler.dump_traceback_later(IMPORT_SECONDS, exit=True, file=replies)
    try:
        subject.load(setup["paths"], is_probed=setup["probed"])
    except BaseException as error:  # noqa: BLE001
        return say(json.dumps({"problem": failure(error, subject)}).encode())
    faulthandler.cancel_dump_traceback_later()
    faulthandler.disable()
    say(json.dumps({"given": trace.words(trace.hits)}).encode())
    executor = Executor(subject, eavesdrops=setup["eavesdrops"])
    answers: dict[bytes, Callable[[Any], bytes]] = {
        b"describe": lambda _: describe.answer(subject),
        b"define": executor.define,
        b"vet": templates.vet,
        b"check": lambda it: check.answer(subject, it),
    }
    for line in requests:
        word, _, rest = line.partition(b" ")
        say(executor.run(rest) if word == b"run" else answers[word](json.loads(rest)))
