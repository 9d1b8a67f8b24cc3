"""How the comparisons find the built program, run it, and read what it prints."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

PROGRAM = Path(__file__).resolve().parents[1] / "target/release/testloom"


def output_of(*command: object) -> str:
    """A command that fails ends the script, with its own words."""
    result = subprocess.run([*map(str, command)], capture_output=True, encoding="utf-8", check=False)
    if result.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{result.stderr}")
    return result.stdout


def object_of(program: Path, *arguments: object) -> Any:
    return json.loads(output_of(program, "--json", *arguments))


def rows_of(program: Path, workspace: Path, *table: object) -> list[Any]:
    """Those of `export`, which is given the table's name and any flags."""
    lines = output_of(program, "-w", workspace, "export", *table, "--format", "jsonl").split("\n")
    return [json.loads(line) for line in lines if line]
