"""Tells a search all that it starts from. The other side is `src/engine/search/python/mod.rs`."""

import builtins
import json
import os
import sys
from typing import Any

from . import forks
from .callables import Callables
from .constants import constants
from .declared import Declared
from .kinds import Kinds
from .members import Members, is_name
from .spies import SAMPLES, Findings
from .subject import Subject
from .templates import marked

MOST_CRASHES = 8


def described(subject: Subject, skipped: set[int] | None) -> dict[str, Any]:
    members, declared, findings = Members(subject), Declared(subject), Findings()
    own = members.of_subject()
    for member in own:
        for parameter in member.parameters:
            hints = [*declared.of(member, parameter), type(parameter.default)]
            plain = [it for it in hints if type(it) is type and it in SAMPLES]
            findings.of(member, parameter).classes.update(dict.fromkeys(plain + declared.matched(member, parameter)))
    if skipped is not None:
        findings.investigate(own, skipped)
    kinds = Kinds(subject, declared.evaluated)
    kinds.nominate(findings.fields)
    callables = Callables(members, declared, findings, kinds)
    callables.add_all(own)
    warnings = callables.warnings[:5]
    if subject.package in sys.stdlib_module_names and not os.path.exists(os.path.join(subject.root, "os.py")):
        warnings.append(f"the standard library has a {subject.package} too, which pytest may import in its place")
    names = {it: it for it in vars(builtins) if not it.startswith("_")}
    for name, value in vars(subject.module).items():
        is_module = type(value) is type(builtins) and not subject.owns(value.__name__)
        names |= {name: marked(value.__name__) if is_module else marked(subject.name, name)} if is_name(name) else {}
    addition = {"types": kinds.types, "fits": kinds.fits, "callables": kinds.callables, "holder": "", "code": {}}
    return {
        "description": subject.layout.told()
        | constants(subject)
        | {"addition": addition, "names": names, "warnings": warnings}
    }


def answer(subject: Subject) -> bytes:
    """A member that crashes under its stand-ins is not tried again, and after a few such, none is."""
    skipped: set[int] = set()
    while True:
        is_last = len(skipped) >= MOST_CRASHES or -1 in skipped
        found = forks.once(lambda: described(subject, None if is_last else skipped))  # noqa: B023
        if not isinstance(found, forks.Death):
            return found
        if is_last:
            return json.dumps({"problem": f"when it is looked at, {found.reason}"}).encode()
        skipped.add(found.test)
