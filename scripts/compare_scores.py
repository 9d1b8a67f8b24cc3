#!/usr/bin/env python3
"""Compares `testloom assert score` and `assert compare` with sacrebleu, rouge-score and statsmodels.

It needs those three packages. It checks the given CSV files, which have the columns `expected` and `predicted`,
or else seeded random ones. It exits with 1 if a figure differs.
"""

import argparse
import csv
import math
import random
import re
import sys
import tempfile
from itertools import combinations
from pathlib import Path

import sacrebleu  # type: ignore[import-not-found, unused-ignore]
from harness import PROGRAM, object_of
from rouge_score import rouge_scorer  # type: ignore[import-not-found, import-untyped, unused-ignore]
from statsmodels.stats import contingency_tables  # type: ignore[import-not-found, import-untyped, unused-ignore]

TOLERANCE = 1e-6

# Java's tokens, written apart from the program's lexer so that it checks that too. An open literal ends at its line.
TOKEN = re.compile(
    r"""(?P<comment> //[^\n]* | /\*.*?(?:\*/|\Z) )
    | \"{3} (?:\\.?|[^\\])*? (?:\"{3}|\Z) | " (?:\\.?|[^"\\\n])* "? | ' (?:\\.?|[^'\\\n])* '?
    | 0[xX] [\w.]* (?:(?<=[pP])[+-]\d[\w.]*)? | \.?\d [\w$.]* (?:(?<=[eE])[+-]\d[\w.]*)?
    | [\w$\x80-\U0010ffff]+
    | >>>= | <<= | >>= | >>> | \.\.\. | && | \|\| | \+\+ | -- | -> | :: | << | >> | [-=!<>+*/%&|^]= | \S""",
    re.VERBOSE | re.DOTALL | re.ASCII,
)
PIECES = [*"()(),.aAb1é", "assertEquals", "==", "->", ">=", "1.5e-3", "'c'", '"x y"', '"x  z"', "/* c */"]

Pairs = list[tuple[str, str]]
Figures = dict[str, float | None]


class Whitespace:
    def tokenize(self, text: str) -> list[str]:
        return text.split()


def tokens(code: str) -> list[str]:
    return [match[0] for match in TOKEN.finditer(code) if not match["comment"]]


def exact(pairs: Pairs) -> list[bool]:
    """An operator is the same with spaces inside, as ATLAS writes some."""

    def pieces(code: str) -> list[str]:
        return [piece for token in tokens(code) for piece in (token if re.fullmatch(r"[^\w\"']+", token) else [token])]

    return [pieces(expected) == pieces(predicted) for expected, predicted in pairs]


def scores(pairs: Pairs) -> Figures:
    expected, predicted = ([" ".join(tokens(pair[side])) for pair in pairs] for side in (0, 1))
    bleu = sacrebleu.corpus_bleu(predicted, [expected], tokenize="none", smooth_method="none", force=True)
    scorer = rouge_scorer.RougeScorer(["rougeL"], tokenizer=Whitespace())
    rouge = sum(scorer.score(*pair)["rougeL"].fmeasure for pair in zip(expected, predicted, strict=True))
    n = len(pairs)
    return {"n": n, "exact_match": sum(exact(pairs)) / n, "bleu4": bleu.score, "rouge_l": 100 * rouge / n}


def comparison(a: Pairs, b: Pairs) -> Figures:
    outcomes = list(zip(exact(a), exact(b), strict=True))
    table = [[outcomes.count((first, second)) for second in (True, False)] for first in (True, False)]
    only_a, only_b = table[0][1], table[1][0]
    return {
        "only_a": only_a,
        "only_b": only_b,
        # Without a discordant pair, statsmodels divides by zero.
        "mcnemar_p": contingency_tables.mcnemar(table, exact=False).pvalue if only_a + only_b else 1,
        "mcnemar_exact_p": contingency_tables.mcnemar(table, exact=True).pvalue,
        "paired_odds_ratio": only_a / only_b if only_b else None,
    }


def agrees(program: Path, command: str, files: list[Path], theirs: Figures) -> bool:
    ours = object_of(program.absolute(), "assert", command, "--raw", *files)

    def difference(a: float | None, b: float | None) -> float:
        return abs(a - b) if a is not None and b is not None else 0 if a is b else math.inf

    worst = max(theirs, key=lambda key: difference(ours[key], theirs[key]))
    largest = difference(ours[worst], theirs[worst])
    remark = f"; {worst} is {ours[worst]}, not {theirs[worst]}" if largest > TOLERANCE else ""
    print(f"{command} {' '.join(file.name for file in files)}: largest difference {largest:.1e}{remark}")
    return largest <= TOLERANCE


def read(path: Path) -> Pairs:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return [(row["expected"], row["predicted"] or "") for row in csv.DictReader(file)]


def garbled(pieces: list[str], draw: random.Random) -> list[str]:
    noise = draw.choice([0, 0, 0.1, 0.5, 1])
    edits = (draw.choices(PIECES, k=draw.randint(0, 2)) if draw.random() < noise else [it] for it in pieces)
    return [piece for edit in edits for piece in edit]


def random_files(folder: Path, seed: int, count: int) -> list[Path]:
    """Two files for each set of examples. Some sets are tiny, and some have only short assertions."""
    draw = random.Random(seed)
    paths = []
    for number in range(count):
        rows, longest = draw.choice([1, 2, 10, 300]), draw.choice([2, 5, 30])
        expected = [["f", *draw.choices(PIECES, k=draw.randint(0, longest))] for _ in range(rows)]
        for side in "ab":
            paths.append(folder / f"{number}{side}.csv")
            with paths[-1].open("w", encoding="utf-8", newline="") as file:
                writer = csv.writer(file)
                writer.writerow(["expected", "predicted"])
                for pieces in expected:
                    writer.writerow([" ".join(pieces), " ".join(garbled(pieces, draw))])
    return paths


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="*", help="those with the same examples are also compared in pairs")
    parser.add_argument("--program", type=Path, default=PROGRAM)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=40, help="how many pairs of random files")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        files = {path: read(path) for path in options.files or random_files(Path(scratch), options.seed, options.count)}
        results = [agrees(options.program, "score", [path], scores(pairs)) for path, pairs in files.items()]
        for a, b in combinations(files, 2):
            if [expected for expected, _ in files[a]] == [expected for expected, _ in files[b]]:
                results.append(agrees(options.program, "compare", [a, b], comparison(files[a], files[b])))
    print(f"{sum(results)} of {len(results)} agree to {TOLERANCE}.")
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
