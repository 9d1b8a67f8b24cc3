"""What a test finds around it in the process. pytest changes some of that, so a test must depend on none of it."""

import _thread
import io
import os
import sys
import warnings
from typing import Any


def arrange(is_foreign: bool) -> None:
    warnings.showwarning = lambda *_, **__: None
    sys.argv[:] = ["pytest"]
    if is_foreign:
        import logging

        logging.root.addHandler(logging.NullHandler())
        sys.argv[:] = ["py.test", "-q", "tests"]
        sys.stdout, sys.stderr = (io.TextIOWrapper(io.FileIO(os.devnull, "w"), "utf-8", "replace") for _ in range(2))
        vars(sys.modules["__main__"]).update(__package__="pytest", __file__="pytest/__main__.py")
        warnings.simplefilter("always")


def settings() -> tuple[Any, ...]:
    """A test that leaves these changed would spoil those after it."""
    out, errors = sys.stdout, sys.stderr
    return out, errors, out.closed, errors.closed, sys.getrecursionlimit(), len(sys.path)


def threads() -> int:
    """With those that a fork has lost."""
    return _thread._count()
