#!/usr/bin/env python3
"""Compares `testloom metrics` with CK on a folder of Java sources: the agreement of each column, and the speed.

It needs Java and Maven, which fetches CK's jar. It exits with 1 if, on the top-level classes, a plain count or wmc
agrees in under 98% of its cells, another column has a Spearman under 0.95 and no bug of CK's that docs/metrics.md
lists, or testloom is not ten times as fast.
"""

import argparse
import csv
import math
import statistics
import subprocess
import sys
import tempfile
import time
from bisect import bisect_left, bisect_right
from pathlib import Path

from harness import PROGRAM

CK = "com.github.mauricioaniche:ck:0.7.0:jar:jar-with-dependencies"
NAMES = {"file", "class", "type", "method"}
RANKED = {"cbo", "cboModified", "fanin", "fanout", "rfc", "nosi", "loc", "uniqueWordsQty", "lcom*"}
BUGS = {"dit", "noc", "lcom", "tcc", "lcc"}

Row = dict[str, str]
Pairs = list[tuple[Row, Row]]


def timed(*command: object) -> float:
    began = time.perf_counter()
    subprocess.run([*map(str, command)], check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - began


def run_ck(sources: Path, out: Path) -> float:
    timed("mvn", "--batch-mode", "--quiet", "dependency:copy", f"-Dartifact={CK}", f"-DoutputDirectory={out}")
    # CK resolves names only within a batch of files, so all go into one. Without the variables, tcc and lcc are zero.
    batch = sum(1 for _ in sources.rglob("*.java"))
    return timed("java", "-jar", next(out.glob("ck-*.jar")), sources, "false", batch, "true", f"{out}/")


def run_testloom(program: Path, sources: Path, out: Path) -> float:
    """From an empty workspace to the same two files that CK writes."""
    out.mkdir()
    command = [program, "-w", out / "w.db"]
    exports = [["export", f"{level}-metrics", "--raw", "-o", out / f"{level}.csv"] for level in ("class", "method")]
    return sum(timed(*command, *step) for step in [["metrics", sources], *exports])


def paired(ours: Path, theirs: Path, key: list[str]) -> Pairs:
    def read(path: Path) -> dict[tuple[str, ...], Row]:
        with path.open(newline="", encoding="utf-8", errors="replace") as file:
            # CK puts a library's types into the wrong package, so methods are matched without their parameters' types.
            return {tuple(row[name].split("[")[0] for name in key): row for row in csv.DictReader(file)}

    a, b = read(ours), read(theirs)
    pairs = [(a[name], b[name]) for name in a if name in b]
    print(f"{ours.name}: {len(pairs)} rows in both, {len(a) - len(pairs)} only ours, {len(b) - len(pairs)} only CK's")
    if not pairs or list(pairs[0][0]) != list(pairs[0][1]):
        sys.exit("the tables have no row in common, or different columns")
    return pairs


def number(cell: str) -> float:
    """CK's fractions have the precision of a Java float."""
    return round(float({"": "nan", "true": "1", "false": "0"}.get(cell, cell)), 5)


def spearman(cells: list[tuple[float, float]]) -> float:
    def ranks(values: list[float]) -> list[int]:
        ordered = sorted(values)
        return [bisect_left(ordered, value) + bisect_right(ordered, value) for value in values]

    known = [(a, b) for a, b in cells if not math.isnan(a + b)]
    try:
        return statistics.correlation(ranks([a for a, _ in known]), ranks([b for _, b in known]))
    except statistics.StatisticsError:
        return math.nan


def agreement(title: str, pairs: Pairs, show: list[str]) -> list[str]:
    """Prints the columns in which a cell differs, and gives those that miss their mark."""
    print(f"\n{f'{title} ({len(pairs)})':34}   equal  Spearman")
    missed, exact = [], 0
    for column in (name for name in pairs[0][0] if name not in NAMES):
        cells = [(number(ours[column]), number(theirs[column])) for ours, theirs in pairs]
        same = [abs(a - b) < 2e-5 or (math.isnan(a) and math.isnan(b)) for a, b in cells]
        if all(same):
            exact += 1
            continue
        equal, rho = statistics.fmean(same), spearman(cells)
        print(f"{column:34} {equal:7.1%} {rho:9.3f}")
        if column not in BUGS and not (rho >= 0.95 if column in RANKED else equal >= 0.98):
            missed.append(column)
        for (ours, theirs), agrees in zip(pairs, same, strict=True):
            if column in show and not agrees:
                print(f"    {ours['class']} {ours.get('method', '')}: {ours[column]}, CK {theirs[column]}")
    print(f"The other {exact} columns are equal in every cell.")
    return missed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", type=Path, help="such as commons-lang/src/main/java")
    parser.add_argument("--program", type=Path, default=PROGRAM)
    parser.add_argument(
        "--tables", type=Path, help="a folder with CK's tables for these sources; speed is not compared"
    )
    parser.add_argument("--show", nargs="+", default=[], metavar="COLUMN", help="list the cells that differ")
    options = parser.parse_args()
    sources, ratio = options.sources.resolve(), math.inf
    with tempfile.TemporaryDirectory() as scratch:
        ours, theirs = Path(scratch, "ours"), options.tables or Path(scratch)
        our_time = run_testloom(options.program, sources, ours)
        if not options.tables:
            their_time = run_ck(sources, theirs)
            ratio = their_time / our_time
            print(f"CK {their_time:.1f} s, testloom {our_time:.2f} s: {ratio:.0f} times as fast")
        classes = paired(ours / "class.csv", theirs / "class.csv", ["class"])
        methods = paired(ours / "method.csv", theirs / "method.csv", ["class", "method", "line"])
    missed = agreement("Top-level classes", [it for it in classes if "$" not in it[0]["class"]], options.show)
    agreement("All classes", classes, [])
    agreement("Methods", methods, options.show)
    missed += ["speed"] * (ratio < 10)
    sys.exit(f"Missed: {', '.join(missed)}" if missed else None)


if __name__ == "__main__":
    main()
