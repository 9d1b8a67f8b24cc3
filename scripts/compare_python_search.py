#!/usr/bin/env python3
"""Runs `testloom search python` and Pynguin on modules of published packages, and measures what each wrote with plain
pytest, in shuffled order, and coverage.py. It prints a table of lines and branches covered, and exits with 1 if a file
of ours fails.

A tool is NAME=FLAGS for testloom, such as 'mosa=--preset mosa', or `pynguin`. The tools take turns on each module and
seed, and what is in the work folder is not done again. It needs bubblewrap, in which the peer and all tests run.
"""

import argparse
import csv
import json
import shlex
import shutil
import statistics
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bubblewrap import sandboxed
from harness import PROGRAM, object_of

TOOLS = ["pynguin==0.48.0", "coverage==7.18.1", "pytest", "pytest-random-order"]
MODULES = {
    "flutils.packages": "flutils==0.7",
    "flutils.txtutils": "flutils==0.7",
    "pymonet.immutable_list": "pymonet==0.12.0",
    "string_utils.manipulation": "python-string-utils==1.0.0",
    "string_utils.validation": "python-string-utils==1.0.0",
    "typesystem.fields": "typesystem==0.2.4",
    "docstring_parser.numpydoc": "docstring-parser==0.16",
    "humanize.time": "humanize==4.12.3",
    "semver.version": "semver==3.0.4",
    "slugify.slugify": "python-slugify==8.0.4",
    "sortedcontainers.sorteddict": "sortedcontainers==2.4.0",
    "toolz.itertoolz": "toolz==1.0.0",
}
# Pynguin is taken to hang when it has had so many seconds beyond its budget.
GRACE = 90


@dataclass
class Study:
    options: argparse.Namespace
    python: Path
    packages: Path

    def install(self) -> None:
        if not self.packages.exists():
            subprocess.run([sys.executable, "-m", "venv", self.python.parent.parent], check=True)
            pip: list[str | Path] = [self.python, "-m", "pip", "install", "--quiet"]
            subprocess.run([*pip, *TOOLS], check=True)
            subprocess.run([*pip, "--target", self.packages, *sorted(set(MODULES.values()))], check=True)

    def testloom(self, flags: list[str], module: str, seed: int, folder: Path) -> dict[str, Any]:
        command = ["-w", self.options.work / "search.db", "search", "python"]
        command += ["--path", self.packages, "--module", module, "--python", self.python, "--seed", seed]
        command += ["--seconds", self.options.seconds, "-o", folder / "tests", *flags]
        said = object_of(self.options.program, *command)
        return {"speed": said["executions_per_second"], "hints": said["hints"], "said": said}

    def pynguin(self, module: str, seed: int, folder: Path) -> dict[str, Any]:
        command = ["timeout", "--signal=KILL", self.options.seconds + GRACE, self.python, "-m", "pynguin"]
        command += ["--project-path", self.packages, "--module-name", module, "--output-path", "tests", "--seed", seed]
        command += ["--algorithm", "DYNAMOSA", "--maximum-search-time", self.options.seconds, "--report-dir", "."]
        # Assertions cover nothing more, and take minutes.
        command += ["--assertion-generation", "NONE", "--output-variables", "Executed,SearchTime"]
        sandboxed(folder, "env", "PYNGUIN_DANGER_AWARE=1", f"PYTHONHASHSEED={seed}", *command)
        rows = [row for file in folder.glob("statistics.csv") for row in csv.DictReader(file.read_text().splitlines())]
        speeds = [1e9 * float(it["Executed"]) / float(it["SearchTime"]) for it in rows if it["SearchTime"].isdigit()]
        return {"speed": speeds[-1] if speeds else None, "hints": 0}

    def measure(self, module: str, folder: Path) -> dict[str, Any]:
        """A tool that wrote nothing gets what importing the module covers."""
        source = self.packages / f"{module.replace('.', '/')}.py"
        is_written = any(folder.glob("tests/test_*.py"))
        (folder / "test_import.py").write_text(f"import {module}\n\n\ndef test_import():\n    pass\n")
        run = ["env", f"PYTHONPATH={self.packages}", "timeout", "--signal=INT", "120", self.python, "-m", "coverage"]
        tests = ["-m", "pytest", "-q", "--random-order", "tests" if is_written else "test_import.py"]
        passes = sandboxed(folder, *run, "run", "--branch", f"--include={source}", *tests)
        sandboxed(folder, *run, "json")
        totals = json.loads((folder / "coverage.json").read_text())["totals"]
        return {"is_written": is_written, "passes": passes and is_written, "coverage": totals["percent_covered"]}

    def result(self, tool: str, module: str, seed: int) -> Any:
        name, _, flags = tool.partition("=")
        folder = self.options.work / name / module / str(seed)
        if not (folder / "result.json").exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(parents=True)
            words = [*shlex.split(flags), "--name", name]
            found = (
                self.pynguin(module, seed, folder) if name == "pynguin" else self.testloom(words, module, seed, folder)
            )
            (folder / "result.json").write_text(json.dumps(found | self.measure(module, folder)))
        return json.loads((folder / "result.json").read_text())


def coverage(runs: list[Any]) -> float:
    return float(statistics.mean(it["coverage"] for it in runs))


def speed(runs: list[Any]) -> float | None:
    speeds = [it["speed"] for it in runs if it["speed"]]
    return statistics.median(speeds) if speeds else None


def cells(runs: list[Any]) -> str:
    lost, rate = sum(not it["is_written"] for it in runs), speed(runs)
    return f"{coverage(runs):.1f}{f' (no file in {lost})' if lost else ''} | {'' if rate is None else f'{rate:,.0f}'}"


def report(modules: list[str], results: dict[str, list[list[Any]]]) -> None:
    print("| Module | " + " | ".join(f"{it} | a second" for it in results) + " |\n|---|" + "--:|--:|" * len(results))
    for at, module in enumerate(modules):
        print(f"| `{module}` | " + " | ".join(cells(tool[at]) for tool in results.values()) + " |")
    means = [statistics.mean(map(coverage, tool)) for tool in results.values()]
    print("| Mean | " + " | ".join(f"{it:.1f} |" for it in means) + " |\n")
    for name, tool in results.items():
        runs = [run for module in tool for run in module]
        line = f"{name}: {sum(it['passes'] for it in runs)} of {len(runs)} files pass"
        line += f"; {sum(it['hints'] for it in runs)} hints"
        pairs = zip(map(speed, tool), map(speed, results.get("pynguin", [])), strict=False)
        if name != "pynguin" and (ratios := [ours / theirs for ours, theirs in pairs if ours and theirs]):
            line += f"; {statistics.median(ratios):.1f} times Pynguin's executions a second on the median module"
        print(line)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("work", type=lambda it: Path(it).resolve())
    parser.add_argument("tools", nargs="+")
    parser.add_argument("--program", type=Path, default=PROGRAM)
    parser.add_argument("--seconds", type=int, default=30)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--jobs", type=int, default=1, help="searches at a time")
    parser.add_argument("--modules", nargs="+", default=list(MODULES), choices=MODULES)
    options = parser.parse_args()
    study = Study(options, options.work / "venv/bin/python", options.work / "packages")
    study.install()
    modules, seeds = options.modules, range(1, options.seeds + 1)
    with ThreadPoolExecutor(options.jobs) as pool:
        jobs = [(tool, module, seed) for seed in seeds for module in modules for tool in options.tools]
        found = dict(zip(jobs, pool.map(lambda job: study.result(*job), jobs), strict=True))
    report(modules, {it.partition("=")[0]: [[found[it, m, s] for s in seeds] for m in modules] for it in options.tools})
    return int(any(not result["passes"] for (tool, _, _), result in found.items() if tool != "pynguin"))


if __name__ == "__main__":
    sys.exit(main())
