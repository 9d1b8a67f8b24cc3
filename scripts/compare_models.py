#!/usr/bin/env python3
"""Compares testloom's local models with transformers, in f32 on the CPU: first the results, then the time.

It needs torch and transformers, and downloads about 2 GB of models. It exits with 1 if a result differs.
"""

import argparse
import csv
import os
import random
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import huggingface_hub  # type: ignore[import-not-found, unused-ignore]
import tiny_checkpoints
from harness import PROGRAM, object_of, output_of, rows_of
from reference_models import Reference, largest_difference, versions

TOLERANCE = 1e-3
LONGEST_TEXT = 200
LONG_OUTPUTS = 4


@dataclass
class Case:
    model: str
    kind: str
    # What makes the model write at length.
    instruction: str = ""
    chat: bool = False


CASES = [
    Case("google-t5/t5-small", "t5", "translate English to German: "),
    Case("google/flan-t5-small", "t5", "Explain this test step by step: "),
    Case("tiny-codet5", "t5"),
    Case("HuggingFaceTB/SmolLM2-135M-Instruct", "decoder", "Explain this test: ", chat=True),
    Case("tiny-qwen2", "decoder"),
    Case("tiny-llama3", "decoder"),
    Case("sentence-transformers/all-MiniLM-L6-v2", "embedder"),
    Case("distilbert/distilbert-base-uncased", "embedder"),
    Case("FacebookAI/roberta-base", "embedder"),
    Case("cross-encoder/ms-marco-MiniLM-L6-v2", "scorer"),
    Case("tiny-roberta-scorer", "scorer"),
]


def write_pairs(path: Path, pairs: list[tuple[str, str]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, quoting=csv.QUOTE_ALL).writerows([("first", "second"), *pairs])


def real_pairs(program: Path, workspace: Path | None, scratch: Path, count: int) -> list[tuple[str, str]]:
    """A seeded sample of the triples' summaries and prefixes, each on one line."""
    if workspace is None:
        workspace = scratch / "sample.db"
        output_of(program, "-w", workspace, "mine", "--sample")
    triples = rows_of(program, workspace, "triples")

    def short(text: str) -> str:
        return " ".join(text.split())[:LONGEST_TEXT].strip()

    pairs = sorted({(short(row["summary"]), short(row["prefix"])) for row in triples if row["summary"]})
    return random.Random(0).sample(pairs, min(count, len(pairs)))


def cpu_seconds() -> float:
    """Of this process and its finished children."""
    return sum(os.times()[:4])


class Comparison:
    """The checks of one model, each of which prints a row of the table."""

    def __init__(self, case: Case, folder: Path, options: argparse.Namespace, scratch: Path) -> None:
        self.case, self.folder, self.options, self.inputs = case, folder, options, scratch / "inputs.csv"
        self.reference = Reference(case.kind, folder)
        self.passed = True

    def testloom(self, command: str, *flags: object) -> Any:
        model = ("--model", self.folder, "--device", "cpu", "--precision", "f32")
        return object_of(self.options.program, "model", command, *model, *flags)

    def race(self, ours: Callable[[], Any], theirs: Callable[[], Any]) -> tuple[Any, Any, list[str]]:
        """Runs both sides in turn, and keeps each one's best times. Only testloom's CPU time includes loading."""
        rounds = []
        for _ in range(self.options.rounds):
            first = cpu_seconds()
            found = ours()
            second, start = cpu_seconds(), time.perf_counter()
            expected = theirs()
            rounds.append((found["seconds"], time.perf_counter() - start, second - first, cpu_seconds() - second))
        wall, their_wall, cpu, their_cpu = (min(column) for column in zip(*rounds, strict=True))
        return (
            found,
            expected,
            [f"{wall:.2f} ({cpu:.1f})", f"{their_wall:.2f} ({their_cpu:.1f})", f"{their_wall / wall:.1f}"],
        )

    def report(self, check: str, result: str, passed: bool, times: list[str] | None = None) -> None:
        self.passed &= passed
        cells = [self.case.model.split("/")[-1], check, result + ("" if passed else " FAILED"), *(times or [""] * 3)]
        print(f"| {' | '.join(cells)} |", flush=True)

    def report_difference(self, check: str, difference: float, times: list[str] | None = None) -> None:
        self.report(check, f"within {difference:.0e}", difference <= TOLERANCE, times)

    def generate(self, prompts: list[str], max_tokens: int, *flags: object) -> Any:
        self.inputs.write_text("\n".join(prompts), encoding="utf-8")
        chat = ["--chat"] if self.case.chat else []
        return self.testloom("generate", "--prompts", self.inputs, "--max-tokens", max_tokens, *chat, *flags)

    def tokens(self, check: str, prompts: list[str], max_tokens: int, beams: int) -> None:
        ids = self.reference.tokenize(prompts, self.case.chat)
        found, expected, times = self.race(
            lambda: self.generate(prompts, max_tokens, "--beams", beams),
            lambda: self.reference.generate(ids, max_tokens, beams),
        )
        rows = zip(found["generations"], ids, expected, strict=True)
        same = sum((ours["input_ids"], ours["output_ids"]) == (prompt, output) for ours, prompt, output in rows)
        check += f", up to {max(map(len, expected))} tokens"
        self.report(check, f"{same} of {len(prompts)} the same", same == len(prompts), times)

    def writer(self, texts: list[str]) -> None:
        prompts = [self.case.instruction + text for text in texts]
        self.tokens("greedy", prompts, 24, 1)
        self.tokens("greedy", sorted(prompts, key=len)[-LONG_OUTPUTS:], 160, 1)
        self.tokens("4 beams", prompts, 16, 4)
        differences = [
            largest_difference(self.reference.attention(ours["input_ids"], ours["output_ids"]), ours["attention"])
            for ours in self.generate(prompts, 12 if self.case.kind == "t5" else 3, "--attention")["generations"]
        ]
        self.report_difference("attention", max(differences))

    def embedder(self, texts: list[str]) -> None:
        self.inputs.write_text("\n".join(texts), encoding="utf-8")
        found, expected, times = self.race(
            lambda: self.testloom("embed", "--texts", self.inputs), lambda: self.reference.embed(texts)
        )
        self.report_difference("embeddings", largest_difference(expected, found["embeddings"]), times)

    def scorer(self, pairs: list[tuple[str, str]]) -> None:
        write_pairs(self.inputs, pairs)
        found, expected, times = self.race(
            lambda: self.testloom("score", "--pairs", self.inputs), lambda: self.reference.score(pairs)
        )
        self.report_difference("scores", largest_difference(expected, found["scores"]), times)


def folder_of(model: str, scratch: Path, texts: list[str], random_weights: bool = False) -> Path:
    if model in tiny_checkpoints.WRITERS:
        return tiny_checkpoints.write(model, scratch, texts)
    wanted = ["*.json", "*.jinja", "merges.txt", "vocab.txt", *([] if random_weights else ["model.safetensors"])]
    folder = Path(huggingface_hub.snapshot_download(model, allow_patterns=wanted, ignore_patterns=["onnx/*", "runs/*"]))
    return tiny_checkpoints.shaped_like(folder, scratch / model) if random_weights else folder


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=PROGRAM)
    parser.add_argument("--workspace", type=Path, help="take the inputs from its triples, not from the sample's")
    parser.add_argument("--inputs", type=int, default=50, help="how many triples")
    parser.add_argument("--rounds", type=int, default=1, help="how often each side is timed")
    parser.add_argument("--only", nargs="+", default=[""], metavar="WORD", help="the models with a word in their name")
    options = parser.parse_args()
    passed = True
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        pairs = real_pairs(options.program, options.workspace, scratch, options.inputs)
        texts = [" ".join(pair) for pair in pairs]
        print(f"{len(pairs)} inputs; {versions()}\n")
        print("| Model | Check | Result | testloom, s (CPU) | PyTorch, s (CPU) | Times as fast |\n" + "|---" * 6 + "|")
        for case in (case for case in CASES if any(word in case.model for word in options.only)):
            comparison = Comparison(case, folder_of(case.model, scratch, texts), options, scratch)
            if case.kind == "scorer":
                comparison.scorer(pairs)
            elif case.kind == "embedder":
                comparison.embedder(texts)
            else:
                comparison.writer(texts)
            passed &= comparison.passed
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
