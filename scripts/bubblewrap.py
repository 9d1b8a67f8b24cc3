"""The sandbox in which the benchmarks run a peer and the tests that were found."""

import subprocess
from pathlib import Path


def sandboxed(folder: Path, *command: object) -> bool:
    """Whether the command succeeds, with no network and only `folder` to write in."""
    (folder / "tmp").mkdir(exist_ok=True)
    walls = ["bwrap", "--unshare-all", "--die-with-parent", "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"]
    # A JVM is attached to through /tmp, whatever its own temporary folder. The work folder may be there too.
    kept = [it for path in Path("/tmp").iterdir() if path.is_dir() for it in ("--ro-bind-try", path, path)]
    room = ["--tmpfs", "/tmp", *kept, "--tmpfs", "/tmp/hsperfdata_root", "--bind", folder, folder, "--chdir", folder]
    with (folder / "log").open("a") as log:
        return subprocess.call([*map(str, [*walls, *room, *command])], stdout=log, stderr=log) == 0
