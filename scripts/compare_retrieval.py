#!/usr/bin/env python3
"""Times `testloom assert predict --method retrieval` on mined projects, and checks its choices against sparse products.

It needs scipy, and the packages of compare_scores.py. It exits with 1 if a choice differs.
"""

import argparse
import re
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy  # type: ignore[import-not-found, unused-ignore]
from compare_scores import tokens
from harness import PROGRAM, output_of, rows_of
from scipy import sparse  # type: ignore[import-not-found, import-untyped, unused-ignore]

AT_A_TIME = 100


def token_matrices(splits: list[list[Any]]) -> list[Any]:
    """For each split, a row of ones and zeros an example."""
    vocabulary: dict[str, int] = {}

    def columns(example: Any) -> list[int]:
        prefix = " PLACE\ue000HOLDER ".join(example["prefix"].rsplit("<AssertPlaceHolder>", 1))
        return [vocabulary.setdefault(token, len(vocabulary)) for token in {*tokens(prefix), *tokens(example["focal"])}]

    def matrix(rows: list[list[int]]) -> Any:
        ends, places = numpy.cumsum([0, *map(len, rows)]), numpy.concatenate(rows)
        return sparse.csr_array((numpy.ones(len(places), numpy.float32), places, ends), (len(rows), len(vocabulary)))

    return [matrix(rows) for rows in [list(map(columns, split)) for split in splits]]


def nearest(train: Any, queries: Any) -> list[int]:
    """The number of each query's nearest example, the first of equals."""
    found, sizes, by_token = [], train.sum(axis=1).astype(float), train.T.tocsr()
    for start in range(0, queries.shape[0], AT_A_TIME):
        part = queries[start : start + AT_A_TIME]
        shared = (part @ by_token).toarray()
        found += ((shared / (sizes + part.sum(axis=1)[:, None] - shared)).argmax(axis=1) + 1).tolist()
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("projects", nargs="+", type=Path)
    parser.add_argument("--program", type=Path, default=PROGRAM)
    parser.add_argument("--checked", type=int, default=1000, help="how many of the queries the peer answers")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        workspace = Path(scratch) / "workspace.db"

        def testloom(*arguments: object) -> None:
            output_of(options.program, "-w", workspace, *arguments)

        testloom("mine", *options.projects)
        testloom("dataset", "build", "--unsummarised", "--split-by", "example", "--max-length", 2000)
        began = time.perf_counter()
        testloom("assert", "predict", "--method", "retrieval")
        seconds = time.perf_counter() - began
        train, test = (rows_of(options.program, workspace, "examples", "--split", it) for it in ["train", "test"])
        remarks = [row["remark"] for row in rows_of(options.program, workspace, "answers", "--columns", "remark")]

    every = max(1, len(test) // options.checked)
    ours, matrices = [int(re.findall(r"\d+", it)[0]) for it in remarks[::every]], token_matrices([train, test[::every]])
    began = time.perf_counter()
    theirs = nearest(*matrices)
    peer = (time.perf_counter() - began) * len(test) / len(theirs)
    agreeing = sum(a == b for a, b in zip(ours, theirs, strict=True))
    print(f"{len(test):,} queries against {len(train):,} examples: {seconds:.1f} s")
    print(f"scipy, scaled from {len(theirs):,} queries: {peer:.1f} s; ratio {seconds / peer:.2f}; {agreeing:,} agree")
    sys.exit(0 if agreeing == len(theirs) else 1)


if __name__ == "__main__":
    main()
