#!/usr/bin/env python3
"""Compares `testloom ability analyze` with SciPy and statsmodels, and measures how often it reports a finding.

It needs those two packages. The seeded tables have ties, missing cells, constant and collinear metrics, repeated
subjects and several models. It exits with 1 if a figure differs, or if noise gives too many findings.
"""

import argparse
import csv
import math
import statistics
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np  # type: ignore[import-not-found, unused-ignore]
from harness import PROGRAM, object_of
from scipy import stats  # type: ignore[import-not-found, import-untyped, unused-ignore]
from statsmodels.regression import linear_model  # type: ignore[import-not-found, import-untyped, unused-ignore]

TOLERANCE = 1e-6
LEVEL = 0.05
TOP = 5

Array = Any
Figures = dict[str, float | None]


@dataclass
class Rows:
    subjects: Array
    models: Array
    x: Array
    y: Array

    def where(self, kept: Array) -> "Rows":
        return Rows(self.subjects[kept], self.models[kept], self.x[kept], self.y[kept])


def analyze(program: Path, rows: Rows, *flags: str) -> Any:
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "rows.csv")
        with path.open("w", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(["subject", "model", "y", *(f"m{at}" for at in range(rows.x.shape[1]))])
            for subject, model, y, x in zip(rows.subjects, rows.models, rows.y, rows.x, strict=True):
                writer.writerow([subject, model, y, *x])
        columns = ["--subject", "subject", "--outcome", "y", "--by", "model"]
        return object_of(program.absolute(), "ability", "analyze", path, *columns, *flags)


def correlation(x: Array, y: Array, method: str) -> tuple[float | None, float | None]:
    x, y = x[~np.isnan(x)], y[~np.isnan(x)]
    if len(x) < 3 or np.ptp(x) == 0 or np.ptp(y) == 0:
        return None, None
    r, p = (stats.pearsonr if method == "pearson" else stats.spearmanr)(x, y)
    return r, p


def subject_means(rows: Rows, values: Array) -> Array:
    known = [values[(rows.subjects == subject) & ~np.isnan(values)] for subject in np.unique(rows.subjects)]
    return np.array([round(it.mean(), 11) if len(it) else np.nan for it in known])


def filled(values: Array, source: Array) -> Array:
    return np.where(np.isnan(values), np.nanmean(source, axis=0), values)


def design(rows: Rows, training: Rows, metrics: list[int]) -> Array:
    indicators = [rows.models == model for model in np.unique(training.models)[1:]]
    return np.column_stack([np.ones(len(rows.y)), *indicators, filled(rows.x, training.x)[:, metrics]])


def choose(rows: Rows, method: str, top: int) -> list[int]:
    """By the correlation that is left once the models' means are taken out."""
    base = design(rows, rows, [])

    def residuals(values: Array) -> Array:
        values = stats.rankdata(values, nan_policy="omit") if method == "spearman" else values
        values = filled(values, values)
        return values - base @ np.linalg.lstsq(base, values)[0]

    y = residuals(rows.y)
    varied = [at for at, x in enumerate(rows.x.T) if np.nanmin(x) < np.nanmax(x)]
    chosen: list[int] = []
    for at in sorted(varied, key=lambda at: -round(abs(np.corrcoef(residuals(rows.x[:, at]), y)[0, 1]), 10)):
        wider = design(rows, rows, [*chosen, at])
        if len(chosen) < top and np.linalg.matrix_rank(wider, rtol=1e-10) == wider.shape[1]:
            chosen.append(at)
    return chosen


def fit(rows: Rows, method: str) -> Figures:
    top = min(TOP, len(set(rows.subjects)) - 3)
    metrics = choose(rows, method, top)
    ols = linear_model.OLS(rows.y, design(rows, rows, metrics)).fit()
    press = 0.0
    for subject in set(rows.subjects):
        training, held_out = rows.where(rows.subjects != subject), rows.where(rows.subjects == subject)
        inner = choose(training, method, top)
        weights = np.linalg.lstsq(design(training, training, inner), training.y)[0]
        press += ((held_out.y - design(held_out, training, inner) @ weights) ** 2).sum()
    figures = {"r2": ols.rsquared, "adjusted_r2": ols.rsquared_adj, "f": ols.fvalue, "f_p": ols.f_pvalue}
    terms = ["(intercept)", *(f"model {model}" for model in np.unique(rows.models)[1:]), *(f"m{at}" for at in metrics)]
    for key, values in {
        "coefficient": ols.params,
        "standard_error": ols.bse,
        "t": ols.tvalues,
        "p": ols.pvalues,
    }.items():
        figures |= {f"term {term} {key}": value for term, value in zip(terms, values, strict=True)}
    return figures | {"cv_r2": 1 - press / ols.centered_tss}


def reference(rows: Rows, method: str) -> Figures:
    rows, figures = rows.where(~np.isnan(rows.y)), Figures()
    for model in np.unique(rows.models):
        part = rows.where(rows.models == model)
        figures |= {f"{model} {key}": value for key, value in fit(part, method).items()}
        for at, x in enumerate(part.x.T):
            figures[f"{model} metric m{at} r"], figures[f"{model} metric m{at} p"] = correlation(x, part.y, method)
            means = subject_means(part, x), subject_means(part, part.y)
            figures[f"{model} metric m{at} subject_p"] = correlation(*means, method)[1]
    for suffix in (" p", " subject_p"):
        family = {key: p for key, p in figures.items() if " metric " in key and key.endswith(suffix) and p is not None}
        figures |= zip(
            (key[:-1] + "q" for key in family), stats.false_discovery_control([*family.values()]), strict=True
        )
    if len(set(rows.models)) > 1:
        figures |= {f"(pooled) {key}": value for key, value in fit(rows, method).items()}
    return figures


def flattened(result: Any) -> Figures:
    figures = Figures()
    for table, name in {"fits": "", "correlations": "metric", "coefficients": "term"}.items():
        for row in result[table]:
            prefix = f"{row['model']} {name} {row[name]}" if name else row["model"]
            figures |= {f"{prefix} {key}": value for key, value in row.items()}
    return figures


def awkward(draw: Any) -> Rows:
    count, width, models = draw.choice([7, 11, 30]), draw.choice([4, 12]), draw.choice([1, 3])
    x = np.round(draw.lognormal(size=(count, width)) * draw.choice([2, 10, 1000], size=width))
    x[:, 1], x[:, 2] = 4, 3 * x[:, 0] + 1
    if draw.random() < 0.5:
        x[draw.choice(count, 2), draw.integers(3, width, 2)] = np.nan
    repeats = draw.integers(1, draw.choice([2, 4]), count)
    subjects, model = np.tile(np.repeat(np.arange(count), repeats), models), np.repeat(np.arange(models), repeats.sum())
    y = np.round(draw.normal(size=len(model)) + model + draw.choice([0, 1]) * stats.zscore(x[subjects, 0]), 1)
    y[draw.choice(len(y), draw.choice(2))] = np.nan
    return Rows(subjects, model, x[subjects], y)


def difference(ours: float | None, theirs: float | None) -> float:
    """Relative for a figure over 1."""
    if ours is None or theirs is None:
        return 0 if ours is theirs else math.inf
    return abs(ours - theirs) / max(1, abs(theirs))


def compare(program: Path, draw: Any, count: int) -> bool:
    differences = []
    for number in range(count):
        rows, method = awkward(draw), ("pearson", "spearman")[number % 2]
        ours = flattened(analyze(program, rows, "--method", method, "--permutations", "0"))
        for key, theirs in reference(rows, method).items():
            differences.append(difference(ours.get(key), theirs))
            if not differences[-1] <= TOLERANCE:
                print(f"table {number}, {method}: {key} is {ours.get(key)}, not {theirs}")
    print(f"{len(differences)} figures of {count} tables: largest difference {max(differences, default=0):.1e}")
    return all(it <= TOLERANCE for it in differences)


def simulated(draw: Any, count: int, r: float, most_rows: int) -> Rows:
    """The first of fifty normal metrics has the correlation r with the subject's outcome."""
    x = draw.normal(size=(count, 50))
    y = r * x[:, 0] + math.sqrt(1 - r * r) * draw.normal(size=count)
    subjects = np.repeat(np.arange(count), draw.integers(1, most_rows + 1, count))
    within = draw.normal(size=len(subjects)) / 2 if most_rows > 1 else 0
    return Rows(subjects, np.zeros_like(subjects), x[subjects], y[subjects] + within)


def findings(program: Path, draw: Any, draws: int, count: int, r: float, most_rows: int = 1) -> bool:
    results = [analyze(program, simulated(draw, count, r, most_rows), "--seed", str(at)) for at in range(draws)]
    r2, cv_r2 = (statistics.median(it[key] for it in results) for key in ("r2", "cv_r2"))
    by_f, found = (sum(it[key] < LEVEL for it in results) for key in ("f_p", "permutation_p"))
    print(
        f"{count} subjects, up to {most_rows} rows each, r {r}, {draws} draws: median R² {r2:.2f}, cv_r2 {cv_r2:.2f};"
        f" under {LEVEL}: F's p {by_f / draws:.1%}, permutation p {found / draws:.1%}"
    )
    return r > 0 or bool(stats.binomtest(found, draws, LEVEL, alternative="greater").pvalue > 0.001)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=PROGRAM)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=40, help="how many tables to compare")
    parser.add_argument("--draws", type=int, default=400, help="of noise; a quarter as many have a real metric")
    parser.add_argument("--time", action="store_true", help="also time the command on 11 and 1,000 subjects")
    options = parser.parse_args()
    results = [compare(options.program, np.random.default_rng(options.seed), options.count)]
    draw = np.random.default_rng(options.seed + 1)
    if options.draws >= 4:
        results += [findings(options.program, draw, options.draws, 11, 0, most_rows) for most_rows in (1, 6)]
        for count, r in [(11, 0.9), (20, 0.8), (40, 0.6)]:
            findings(options.program, draw, options.draws // 4, count, r)
    for count in [11, 1000] if options.time else []:
        rows, start = simulated(draw, count, 0, 1), time.perf_counter()
        analyze(options.program, rows)
        print(f"{count} subjects: {time.perf_counter() - start:.3f} s")
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
