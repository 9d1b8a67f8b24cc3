"""Profile functions, which see into any code that a test runs, and are too slow for every test."""

import datetime
import random
import re
from types import FrameType
from typing import Any

from . import guard, patterns, trace

CHANCY = {
    "time": "time time_ns monotonic monotonic_ns perf_counter perf_counter_ns process_time "
    "localtime gmtime ctime mktime",
    "posix": "urandom getrandom getpid getppid getcwd getuid getlogin uname stat lstat "
    "access cpu_count get_terminal_size",
    "_thread": "start_new_thread start_joinable_thread",
    "pwd": "getpwuid getpwnam",
    "_socket": "gethostname",
}
# These ask the time or look at files for their own sake.
EXEMPT = (
    str(__package__),
    "asyncio",
    "logging",
    "importlib",
    "_frozen_importlib",
    "selectors",
    "warnings",
    "linecache",
    "zipimport",
)


def is_exempt(frame: FrameType | None) -> bool:
    homes = (str(it.f_globals.get("__name__")) for it in (frame, frame and frame.f_back) if it)
    return next(homes, "").startswith(EXEMPT) or next(homes, "").startswith(("logging", "importlib", "_frozen"))


class Chance:
    """Finds the first statement that asks for the time, a random number or the environment."""

    def __init__(self) -> None:
        self.statement: int | None = None

    def note(self, unless: bool = False) -> None:
        if self.statement is None and not unless:
            self.statement = trace.statement

    def __call__(self, frame: FrameType, event: str, function: Any) -> None:
        if event == "c_call":
            name, owner = function.__name__, function.__self__
            is_clock = (
                name in ("now", "utcnow", "today") and isinstance(owner, type) and issubclass(owner, datetime.date)
            )
            is_listed = name in CHANCY.get(function.__module__, "").split()
            if (is_clock or is_listed or issubclass(type(owner), random.Random)) and not is_exempt(frame):
                self.note()
        elif event == "call" and (frame.f_code.co_name, frame.f_globals.get("__name__")) == ("__getitem__", "os"):
            self.note(unless=is_exempt(frame.f_back and frame.f_back.f_back))


class Eavesdropper:
    """Finds the regular expressions that any code matches a text against."""

    def __init__(self) -> None:
        self.patterns: dict[re.Pattern[Any], None] = {}

    def __call__(self, frame: FrameType, event: str, function: Any) -> None:
        is_match = event == "c_call" and type(function.__self__) is re.Pattern
        if is_match and not frame.f_code.co_filename.startswith(guard.HOME):
            self.patterns[function.__self__] = None

    def heard(self) -> list[str]:
        return [*filter(None, map(patterns.plain, [*self.patterns][-4:]))]
