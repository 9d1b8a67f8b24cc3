#!/usr/bin/env python3
"""Checks a sweep of thresholds against replays in NumPy, and times both; then times one replay of many queries.

It needs numpy, and downloads all-MiniLM-L6-v2. It exits with 1 if the counts at 0.9 differ.
"""

import argparse
import csv
import resource
import sqlite3
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy  # type: ignore[import-not-found, unused-ignore]
from harness import PROGRAM, object_of

COUNTS = ["correct_hits", "incorrect_hits", "correct_misses", "incorrect_misses"]
BLOCK = 512
# Of each number of a vector. Two noisy copies of a query then have a cosine near 0.87, so at 0.9 nearly all are stored.
NOISE = 0.02


def replay(cosines: Any, groups: list[str], threshold: float) -> list[int]:
    counts, cached, held = [0, 0, 0, 0], numpy.zeros(len(groups), bool), set()
    for query, group in enumerate(groups):
        scores = numpy.where(cached[: query + 1], cosines[query, : query + 1], -2)
        best = scores.argmax()
        if scores[best] >= threshold:
            counts[groups[best] != group] += 1
        else:
            counts[2 + (group in held)] += 1
            cached[query] = True
            held.add(group)
    return counts


def timed(work: Callable[[], Any]) -> tuple[Any, float]:
    began = time.perf_counter()
    return work(), time.perf_counter() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="a log with the columns query and group")
    parser.add_argument("--program", type=Path, default=PROGRAM)
    parser.add_argument("--many", type=int, default=100_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, closing(sqlite3.connect(Path(scratch) / "w.db")) as db:

        def testloom(*arguments: object) -> Any:
            return object_of(options.program, "-w", Path(scratch) / "w.db", *arguments)

        testloom("cache", "replay", options.file, "--preset", "minilm")
        queries = testloom("export", "queries")["records"]
        stored = dict(db.execute("SELECT key, vector FROM embeddings"))
        vectors = numpy.stack([numpy.frombuffer(stored[query["key"]], "<f4") for query in queries])
        levels, ours = timed(lambda: testloom("export", "thresholds", "--orders", 0)["records"])

        def sweep() -> list[list[int]]:
            cosines, groups = vectors @ vectors.T, [query["group"] for query in queries]
            return [replay(cosines, groups, level["threshold"]) for level in levels]

        expected, theirs = timed(sweep)
        counts = {level["threshold"]: [*map(level.get, COUNTS)] for level in levels}
        differing = [it for it, wanted in zip(counts, expected, strict=True) if counts[it] != wanted]
        print(*(f"{it}: {counts[it]}" for it in counts if it in (0.7, 0.8, 0.9, 0.95)))
        times = f"{ours:.2f} s against {theirs:.2f} s ({ours / theirs:.2f})"
        print(f"{len(levels)} thresholds: {times}; differing: {differing}")

        # Embedding so many would take minutes, so noisy copies of the real vectors go straight into the workspace.
        # The first query is a real one: testloom embeds it again, to check that the model is unchanged.
        with (Path(scratch) / "many.csv").open("w", newline="") as file:
            csv.writer(file).writerows(
                [["query"], [queries[0]["query"]], *([f"copy {at}"] for at in range(1, options.many))]
            )
        testloom("cache", "import", Path(scratch) / "many.csv")
        keys = [query["key"] for query in testloom("export", "queries", "--columns", "key")["records"]]
        many = numpy.resize(vectors, (len(keys), vectors.shape[1]))
        many += NOISE * numpy.random.default_rng(0).standard_normal(many.shape, numpy.float32)
        many /= numpy.linalg.norm(many, axis=1, keepdims=True)
        with db:
            insert = "INSERT OR IGNORE INTO embeddings VALUES ((SELECT model FROM embeddings LIMIT 1), ?, ?, 0)"
            db.executemany(insert, zip(keys, (vector.tobytes() for vector in many), strict=True))
        found, ours = timed(lambda: testloom("cache", "replay", "--preset", "minilm"))
        memory = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss >> (20 if sys.platform == "darwin" else 10)
        starts = range(0, len(many), BLOCK)
        _, theirs = timed(lambda: [(many[at : at + BLOCK] @ many[: at + BLOCK].T).argmax(axis=1) for at in starts])
        print(f"{len(many):,} queries, {found['unjudged_misses']:,} stored: {ours:.1f} s in {memory} MiB")
        print(f"NumPy's products and maxima alone: {theirs:.1f} s ({ours / theirs:.2f})")
    sys.exit(0.9 in differing)


if __name__ == "__main__":
    main()
