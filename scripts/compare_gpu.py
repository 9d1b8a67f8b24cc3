#!/usr/bin/env python3
"""Compares testloom's local models with transformers on one CUDA GPU, in each precision: the results and the time.

Every result is held against that of transformers in f32. It exits with 1 if one of testloom's in f32 differs.
"""

import argparse
import random
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch  # type: ignore[import-not-found, unused-ignore]
from compare_models import CASES, TOLERANCE, Case, folder_of, real_pairs, write_pairs
from harness import PROGRAM, object_of
from reference_models import Reference, largest_difference, versions

LARGE = Case("HuggingFaceTB/SmolLM2-1.7B-Instruct", "decoder", "Explain this test: ", chat=True)
PRECISIONS = ["f32", "bf16", "int8"]
# The prompts, the beams and the new tokens of each search.
SEARCHES = [(1, 1, 128), (128, 1, 64), (64, 4, 32)]
TEXTS = 8192
SAMPLED = 8


class Comparison:
    """The checks of one model, each of which prints a row of the table for each precision."""

    def __init__(self, case: Case, folder: Path, options: argparse.Namespace, scratch: Path) -> None:
        self.case, self.folder, self.options, self.inputs = case, folder, options, scratch / "inputs.csv"
        self.exact = Reference(case.kind, folder, "cuda")
        self.peers = {"f32": self.exact, "bf16": Reference(case.kind, folder, "cuda", torch.bfloat16)}
        self.passed = True

    def testloom(self, precision: str, command: str, *flags: object) -> Any:
        model = ("--model", self.folder, "--device", "cuda", "--precision", precision)
        return object_of(self.options.program, "model", command, *model, *flags)

    def report(self, check: str, precision: str, result: str, passed: bool, *peer: str) -> None:
        passed |= precision != "f32"
        self.passed &= passed
        cells = [self.case.model.split("/")[-1], check, precision, result + ("" if passed else " FAILED"), *peer]
        print(f"| {' | '.join(cells + [''] * (8 - len(cells)))} |", flush=True)

    def race(
        self,
        check: str,
        ours: Callable[[str], tuple[Any, float]],
        theirs: Callable[[Reference], Any],
        judge: Callable[[Any, Any], tuple[str, bool]],
    ) -> None:
        """Each side's best time. testloom's is of a new process, and so has the first use of each kernel in it."""
        expected = theirs(self.exact)
        for precision in self.options.precisions:
            runs = [ours(precision) for _ in range(self.options.rounds)]
            found, seconds = runs[0][0], min(seconds for _, seconds in runs)
            if precision not in self.peers:
                self.report(check, precision, *judge(expected, found), "", f"{seconds:.2f}")
                continue
            moved, times = judge(expected, theirs(self.peers[precision]))[0], []
            for _ in range(self.options.rounds):
                start = time.perf_counter()
                theirs(self.peers[precision])
                times.append(time.perf_counter() - start)
            cells = [f"{seconds:.2f}", f"{min(times):.2f}", f"{min(times) / seconds:.1f}"]
            self.report(check, precision, *judge(expected, found), "" if precision == "f32" else moved, *cells)

    def generate(self, precision: str, prompts: list[str], max_tokens: int, *flags: object) -> Any:
        self.inputs.write_text("\n".join(prompts), encoding="utf-8")
        chat = ["--chat"] if self.case.chat else []
        return self.testloom(precision, "generate", "--prompts", self.inputs, "--max-tokens", max_tokens, *chat, *flags)

    def search(self, prompts: list[str], beams: int, max_tokens: int) -> None:
        ids = self.exact.tokenize(prompts, self.case.chat)

        def ours(precision: str) -> tuple[Any, float]:
            found = self.generate(precision, prompts, max_tokens, "--beams", beams)
            return [generation["output_ids"] for generation in found["generations"]], found["seconds"]

        def judge(expected: Any, found: Any) -> tuple[str, bool]:
            same = sum(one == other for one, other in zip(expected, found, strict=True))
            return f"{same} the same", same == len(prompts)

        check = f"{len(prompts)} by {max_tokens} tokens, " + ("greedy" if beams == 1 else f"{beams} beams")
        self.race(check, ours, lambda reference: reference.generate(ids, max_tokens, beams), judge)

    def samples(self, prompts: list[str]) -> None:
        """The two programs draw other samples, so transformers is asked how likely testloom's are."""
        for precision in self.options.precisions:
            found = self.generate(precision, prompts, 16, "--samples", 4, "--top-p", 0.9, "--attention")["generations"]
            gaps = [
                abs(self.exact.log_probability(ours["input_ids"], sample["output_ids"]) - sample["log_probability"])
                / len(sample["output_ids"])
                for ours in found
                for sample in ours["candidates"]
            ]
            result = f"{statistics.mean(gaps):.0e} apart"
            self.report("samples' log probability a token", precision, result, all(gap <= TOLERANCE for gap in gaps))
            difference = max(
                largest_difference(self.exact.attention(ours["input_ids"], ours["output_ids"]), ours["attention"])
                for ours in found
            )
            self.report("attention", precision, f"within {difference:.0e}", difference <= TOLERANCE)

    def writer(self, texts: list[str]) -> None:
        prompts = [self.case.instruction + text for text in texts]
        for count, beams, max_tokens in SEARCHES:
            self.search(prompts[:count], beams, max_tokens)
        self.samples(prompts[:SAMPLED])

    def encoder(self, key: str, command: tuple[str, str], theirs: Callable[[Reference], Any]) -> None:
        def ours(precision: str) -> tuple[Any, float]:
            found = self.testloom(precision, *command, self.inputs)
            return found[key], found["seconds"]

        def judge(expected: Any, found: Any) -> tuple[str, bool]:
            difference = largest_difference(expected, found)
            return f"within {difference:.0e}", difference <= TOLERANCE

        self.race(f"{TEXTS} {key}", ours, theirs, judge)

    def run(self, pairs: list[tuple[str, str]]) -> bool:
        texts = [" ".join(pair) for pair in pairs]
        if self.case.kind == "scorer":
            write_pairs(self.inputs, pairs)
            self.encoder("scores", ("score", "--pairs"), lambda reference: reference.score(pairs))
        elif self.case.kind == "embedder":
            self.inputs.write_text("\n".join(texts), encoding="utf-8")
            self.encoder("embeddings", ("embed", "--texts"), lambda reference: reference.embed(texts))
        else:
            self.writer(texts)
        return self.passed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=PROGRAM)
    parser.add_argument("--random-weights", action="store_true", help="download no weights, and draw them on the GPU")
    parser.add_argument("--precisions", nargs="+", choices=PRECISIONS, default=PRECISIONS)
    parser.add_argument("--rounds", type=int, default=1, help="how often each side is timed")
    parser.add_argument("--only", nargs="+", default=[""], metavar="WORD", help="the models with a word in their name")
    options, passed = parser.parse_args(), True
    with tempfile.TemporaryDirectory() as temporary:
        scratch, chance = Path(temporary), random.Random(0)
        summaries, prefixes = zip(*real_pairs(options.program, None, scratch, TEXTS), strict=True)
        pairs = [(chance.choice(summaries), chance.choice(prefixes)) for _ in range(TEXTS)]
        print(f"{torch.cuda.get_device_name()}; {versions()}\n")
        print("| Model | Check | Precision | testloom | PyTorch | testloom, s | PyTorch, s | Times as fast |")
        print("|---" * 8 + "|")
        for case in (case for case in [*CASES, LARGE] if any(word in case.model for word in options.only)):
            folder = folder_of(case.model, scratch, [*summaries, *prefixes], options.random_weights)
            passed &= Comparison(case, folder, options, scratch).run(pairs)
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
