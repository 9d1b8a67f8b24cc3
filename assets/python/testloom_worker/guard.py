"""Stops a test that the user should not be given, and remembers why even if the subject catches that.

The sandbox is what protects the user. This only tells which tests need it.
"""

import os
import selectors
import signal
import sys
import time
from types import FrameType
from typing import Any, NoReturn

HOME = os.path.dirname(__file__)
TICK = 0.02
# Far enough below Python's limit that what passes here passes under pytest.
DEEPEST = 700
WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND
DENIED = {
    event: reason
    for reason, events in {
        "it changes a file": "os.remove os.rename os.mkdir os.rmdir os.chmod os.chown os.link os.symlink os.truncate "
        "os.utime os.chflags os.setxattr os.removexattr tempfile.mkstemp tempfile.mkdtemp shutil.rmtree shutil.move "
        "shutil.copyfile shutil.copytree shutil.make_archive shutil.unpack_archive",
        "it lists a folder": "os.listdir os.scandir",
        "it starts a process": "subprocess.Popen os.system os.exec os.fork os.forkpty os.posix_spawn os.spawn "
        "webbrowser.open",
        "it sends a signal": "os.kill os.killpg signal.pthread_kill",
        "it uses the network": "socket.__new__ socket.connect socket.bind socket.getaddrinfo socket.gethostbyname "
        "socket.gethostbyaddr socket.getnameinfo socket.sendto syslog.syslog",
        "it changes a setting of the process": "os.chdir os.putenv os.unsetenv resource.setrlimit sys.settrace "
        "sys.addaudithook builtins.breakpoint",
        "it loads native code": "ctypes.dlopen",
        "it reads the standard input": "builtins.input",
    }.items()
    for event in events.split()
}
WATCHED = {*DENIED, "open", "sqlite3.connect"}


class Stop(BaseException):
    pass


is_on = False
reason: str | None = None
# What the stop took, in milliseconds.
cost = 0
has_read = False
# The seconds after which a test that does not answer is killed. One that does is stopped after a tenth of that.
patience = 1.0
# The test that the last tick saw, and the times at which it was first seen.
serial = 0
sighting = (-1, 0.0, 0.0)


def stop(why: str, milliseconds: float = 0) -> NoReturn:
    global reason, cost
    if reason is None:
        reason, cost = why, int(milliseconds)
    raise Stop(why)


def begin() -> None:
    global is_on, reason, cost, has_read, serial
    is_on, reason, cost, has_read, serial = True, None, 0, False, serial + 1


def is_called_from(frame: FrameType | None, name: str, depth: int) -> bool:
    if frame is None or depth == 0:
        return False
    return name in (frame.f_code.co_name, frame.f_code.co_filename[: len(name)]) or is_called_from(
        frame.f_back, name, depth - 1
    )


def audit(event: str, arguments: tuple[Any, ...]) -> None:
    global has_read
    if event not in WATCHED or not is_on:
        return
    frame = sys._getframe(1)
    # An import reads files, and an event loop has a pair of sockets.
    if is_called_from(frame, "<frozen importlib", 1) or is_called_from(frame, "socketpair", 2):
        return
    if event == "open":
        if isinstance(arguments[0], int):
            stop("it opens a file descriptor")
        if arguments[2] & WRITING and arguments[0] != os.devnull:
            stop("it changes a file")
        has_read = True
    elif event != "sqlite3.connect" or arguments[0] != ":memory:":
        stop(DENIED.get(event, "it changes a file"))


def tick(number: int, frame: FrameType | None) -> None:
    """While Python answers, it puts off the signal that kills the process."""
    global sighting
    signal.setitimer(signal.ITIMER_PROF, patience)
    if is_on and sighting[0] != serial:
        sighting = serial, time.process_time(), time.monotonic()
    elif is_on:
        worked, passed = time.process_time() - sighting[1], time.monotonic() - sighting[2]
        if worked > 2 * patience:
            # The subject catches whatever is raised.
            signal.raise_signal(signal.SIGPROF)
        if worked > patience / 10:
            stop("it takes too long", 1000 * worked)
        if passed > patience / 2 and worked < passed / 50:
            stop("it waits", 1000 * passed)


def watch() -> None:
    """Timers are not inherited, so each forked process starts its own."""
    sys.setrecursionlimit(DEEPEST)
    sys.addaudithook(audit)
    signal.signal(signal.SIGPROF, signal.SIG_DFL)
    signal.signal(signal.SIGALRM, tick)
    signal.setitimer(signal.ITIMER_PROF, patience)
    signal.setitimer(signal.ITIMER_REAL, TICK, TICK)


class Unread:
    """The standard input, which pytest replaces with another."""

    def isatty(self) -> bool:
        return False

    def __iter__(self) -> Any:
        return self.__getattr__("__iter__")()

    def __getattr__(self, name: str) -> Any:
        if is_on:
            stop("it reads the standard input")
        return getattr(sys.__stdin__, name)


def install(seconds: float) -> None:
    """It comes before the import, since a module keeps the functions that it imports."""
    global patience
    patience, sleep, select = seconds, time.sleep, selectors.DefaultSelector.select

    def refusing(seconds: Any) -> None:
        return stop("it waits") if is_on and seconds > 0 else sleep(seconds)

    def polling(selector: Any, timeout: float | None = None) -> Any:
        """An event loop waits here."""
        return stop("it waits") if is_on and (timeout is None or timeout > 0) else select(selector, timeout)

    time.sleep = refusing
    sys.stdin = Unread()  # type: ignore[assignment, unused-ignore]
    selectors.DefaultSelector.select = polling  # type: ignore[assignment]
