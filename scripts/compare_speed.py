#!/usr/bin/env python3
"""Times testloom's models beside CTranslate2, llama.cpp, onnxruntime and PyTorch, on Linux. See docs/figures.md.

The two sides of a job run in turn, each in a new process, on the same inputs and threads. It prints each side's median
time and largest peak of memory, and then how far the lower precisions move the output.
"""

import argparse
import csv
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

import huggingface_hub  # type: ignore[import-not-found, unused-ignore]
import speed_peers
from compare_models import folder_of
from compare_training import examples_of, import_examples
from harness import PROGRAM, output_of, rows_of

T5 = "google-t5/t5-small"
ENCODER, ENCODER_IN_ONNX = "sentence-transformers/all-MiniLM-L6-v2", "Xenova/all-MiniLM-L6-v2"
PROMPTS, BEAMS, ASSERTION_TOKENS, CHARACTERS_A_PART = 64, 5, 32, 300
PROMPT_TOKENS, NEW_TOKENS, SAMPLES, TEMPERATURE = 1000, 200, 10, 0.8
DRIFT_CHARACTERS, LIKELIEST, LISTED = 200, 10, 48
STEPS, BATCH, DROPOUT = 7, 8, 0.1
# A child starts with its parent's peak of memory, so a small process stands between.
MEASURE = """import resource, subprocess, sys
code = subprocess.call(sys.argv[2:])
open(sys.argv[1], "w").write(str(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss))
sys.exit(code)"""


class Bench:
    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.options, self.scratch, self.threads = options, scratch, options.threads
        self.workspace = scratch / "speed.db"
        self.notes: list[str] = []

    def measure(self, *command: object) -> Any:
        """What a command prints as JSON, with its peak of memory."""
        peak, threads = (
            self.scratch / "peak",
            dict.fromkeys(["RAYON_NUM_THREADS", "OMP_NUM_THREADS"], str(self.threads)),
        )
        words = [sys.executable, "-S", "-c", MEASURE, str(peak), *map(str, command)]
        done = subprocess.run(words, capture_output=True, encoding="utf-8", env=os.environ | threads, check=False)
        if done.returncode:
            sys.exit(f"{command[0]} failed:\n{done.stderr[-4000:]}")
        result = json.loads(done.stdout)
        return result | {"mib": int(peak.read_text()) / 1024} if isinstance(result, dict) else result

    def ours(self, *arguments: object) -> Any:
        return self.measure(self.options.program, "--json", "-w", self.workspace, *arguments, "--device", "cpu")

    def peer(self, function: str, **arguments: object) -> Any:
        request = self.scratch / "request.json"
        request.write_text(json.dumps({"function": function, **arguments}, default=str))
        return self.measure(sys.executable, speed_peers.__file__, request)

    def converted(self, name: str, function: str, **arguments: object) -> Path:
        target: Path = (self.options.keep or self.scratch) / name
        if not target.exists():
            self.peer(function, target=self.scratch / "converting", **arguments)
            shutil.move(self.scratch / "converting", target)
        return target

    def lines(self, texts: list[str]) -> Path:
        path = self.scratch / "lines.txt"
        path.write_text("\n".join(texts), encoding="utf-8")
        return path

    def race(self, job: str, target: float, ours: Callable[[], Any], theirs: Callable[[Any], Any]) -> tuple[Any, Any]:
        rounds = [(found := ours(), theirs(found)) for _ in range(self.options.rounds)]
        sides = list(zip(*rounds, strict=True))
        seconds = [statistics.median(run["seconds"] for run in side) for side in sides]
        ratios = sorted(peer["seconds"] / found["seconds"] for found, peer in rounds)
        cells = [job, rounds[0][1]["peer"], *(f"{side:.2f}" for side in seconds)]
        cells += [f"**{seconds[1] / seconds[0]:.2f}** ({ratios[0]:.2f} to {ratios[-1]:.2f})", str(target)]
        cells += [f"{max(run['mib'] for run in side):,.0f}" for side in sides]
        print(f"| {' | '.join(cells)} |", flush=True)
        return rounds[0]

    @cached_property
    def triples(self) -> list[Any]:
        output_of(self.options.program, "-w", self.workspace, "mine", self.options.project or "--sample")
        rows = rows_of(self.options.program, self.workspace, "triples")
        rows = [row for row in rows if row["focal"] and row["summary"]]
        random.Random(self.options.seed).shuffle(rows)
        return rows

    @cached_property
    def prompts(self) -> list[str]:
        def short(text: str) -> str:
            return " ".join(text.split())[:CHARACTERS_A_PART].strip()

        prompts = (" ".join(short(row[part]) for part in ["prefix", "focal", "summary"]) for row in self.triples)
        return list(dict.fromkeys(prompts))[:PROMPTS]

    def t5(self) -> None:
        folder = folder_of(T5, self.scratch, [])

        def race(ours: str, theirs: str, target: float) -> list[list[str]]:
            model = self.converted(f"t5-{theirs}", "convert_t5", folder=folder, precision=theirs)
            flags = ["--prompts", self.lines(self.prompts), "--beams", BEAMS, "--max-tokens", ASSERTION_TOKENS]
            job = {"prompts": self.prompts, "beams": BEAMS, "tokens": ASSERTION_TOKENS, "threads": self.threads}
            found, peer = self.race(
                f"T5, five beams, {ours}",
                target,
                lambda: self.ours("model", "generate", "--model", folder, "--precision", ours, *flags),
                lambda _: self.peer("ctranslate2", folder=folder, model=model, **job),
            )
            if ours == "f32":
                self.notes.append(f"T5 reads {found['input_tokens']:,} tokens in {len(self.prompts)} prompts.")
            return [found["texts"], peer["texts"]]

        exact, rounded = race("f32", "float32", 1.0), race("int8", "int8", 1.2)
        self.notes.append(
            f"In f32, both write the same text for {same(*exact)}. In int8, testloom writes its own f32 text for "
            f"{same(exact[0], rounded[0])}, and CTranslate2 for {same(exact[1], rounded[1])}."
        )

    @cached_property
    def decoder(self) -> tuple[Path, Path]:
        folder = folder_of(self.options.decoder, self.scratch, [])
        return folder, self.converted(f"{self.options.decoder.split('/')[-1]}.gguf", "convert_decoder", folder=folder)

    def write(self, job: str, target: float, temperature: float, *flags: object) -> None:
        folder, file = self.decoder
        tokenizer = speed_peers.tokenizer_of(str(folder))
        code = "\n\n".join(f"// {row['summary']}\n{row['focal']}\n\n{row['prefix']}" for row in self.triples[:100])
        prompt = tokenizer.decode(tokenizer.encode(code).ids[:PROMPT_TOKENS])
        flags = ("--model", file, "--prompt", prompt, "--max-tokens", NEW_TOKENS, *flags)

        def theirs(found: Any) -> Any:
            lengths = [len(candidate["output_ids"]) for candidate in found["candidates"]]
            job = {"prompt": found["input_ids"], "lengths": lengths, "temperature": temperature}
            return self.peer("llama_cpp", file=file, threads=self.threads, **job)

        found, peer = self.race(job, target, lambda: self.ours("model", "generate", *flags), theirs)
        reading = self.ours("model", "generate", "--model", file, "--prompt", prompt, "--max-tokens", 1)["seconds"]
        self.notes.append(
            f"{job}: {found['input_tokens']:,} tokens in and {found['output_tokens']:,} out. Reading the prompt takes "
            f"testloom {reading:.2f} s, and llama.cpp {peer['reading']:.2f} s."
        )

    def reply(self) -> None:
        self.write("Decoder, one reply, Q8_0", 0.9, 0)
        # Greedy code repeats itself, which is the best case for testloom's guesses. This is the worst.
        self.write("The same at temperature 2", 0.9, 2, "--temperature", 2)

    def samples(self) -> None:
        self.write("Decoder, ten samples, Q8_0", 1.5, TEMPERATURE, "--samples", SAMPLES, "--temperature", TEMPERATURE)

    def drift(self) -> None:
        """How far the log probabilities of the tokens that are likeliest in f32 move."""
        prompts = self.lines([prompt[:DRIFT_CHARACTERS] for prompt in self.prompts])
        folder, file = self.decoder

        def run(model: Path, *flags: object) -> Any:
            flags = ("--model", model, "--prompts", prompts, "--max-tokens", 1, "--beams", LISTED, *flags)
            return self.ours("model", "generate", *flags)["generations"]

        def chances(rows: Any) -> Any:
            return [[(one["output_ids"][0], one["log_probability"]) for one in row["candidates"]] for row in rows]

        rows = run(folder)
        job = {"prompts": [row["input_ids"] for row in rows], "count": LISTED, "threads": self.threads}
        exact = chances(rows)
        for name, side in [
            ("testloom", chances(run(file))),
            ("llama.cpp", self.peer("llama_cpp_chances", file=file, **job)),
            ("its weights alone", chances(run(file, "--precision", "f32"))),
        ]:
            pairs = list(zip(exact, side, strict=True))
            apart = [
                statistics.mean(abs(dict(found).get(token, found[-1][1]) - value) for token, value in right[:LIKELIEST])
                for right, found in pairs
            ]
            self.notes.append(
                f"Q8_0, {name}: a log probability moves by {statistics.mean(apart):.3f} (standard error "
                f"{statistics.stdev(apart) / len(apart) ** 0.5:.3f}), and the likeliest token stays for "
                f"{sum(right[0][0] == found[0][0] for right, found in pairs)} of {len(pairs)}."
            )

    def embed(self) -> None:
        with self.options.queries.open(encoding="utf-8-sig", newline="") as file:
            texts = [" ".join(row["query"].split()) for row in csv.DictReader(file)]
        folder = folder_of(ENCODER, self.scratch, [])
        model = huggingface_hub.hf_hub_download(ENCODER_IN_ONNX, "onnx/model.onnx")

        def race(job: str, at_once: int) -> tuple[Any, Any]:
            given = {"folder": folder, "file": model, "texts": texts, "threads": self.threads, "at_once": at_once}
            return self.race(
                job,
                1.2,
                lambda: self.ours("model", "embed", "--model", folder, "--texts", self.lines(texts)),
                lambda _: self.peer("onnxruntime", **given),
            )

        found, peer = race("MiniLM, f32", 1)
        race("The same, with a peer's batch for each thread", self.threads)
        pairs = zip(found["embeddings"], peer["embeddings"], strict=False)
        apart = max(abs(a - b) for ours, theirs in pairs for a, b in zip(ours, theirs, strict=True))
        self.notes.append(f"MiniLM embeds {len(texts):,} queries. The first hundred vectors agree within {apart:.0e}.")

    def train(self) -> None:
        examples = examples_of(self.triples, CHARACTERS_A_PART, (STEPS + 1) * BATCH)
        import_examples(self.options.program, self.workspace, examples)
        flags = ["--model", T5, "--dropout", DROPOUT, "--max-input", 512, "--max-output", 512, "--max-steps", STEPS]
        flags += ["--batch-size", BATCH, "--micro-batch", BATCH]

        def ours() -> Any:
            folder = Path(tempfile.mkdtemp(dir=self.scratch), "tuned")
            run = self.ours("assert", "train", *flags, "-o", folder)
            steps = rows_of(self.options.program, self.workspace, "losses")[-STEPS:]
            seconds = statistics.median(step["seconds"] for step in steps)
            return {"seconds": seconds, "mib": run["mib"], "folder": folder, "steps": steps}

        def theirs(found: Any) -> Any:
            job = {"folder": found["folder"], "examples": examples, "steps": found["steps"], "dropout": DROPOUT}
            return self.peer("pytorch", threads=self.threads, **job)

        _, peer = self.race("A T5 training step", 1.0, ours, theirs)
        self.notes.append(f"A training step has {BATCH} inputs of {peer['length']} tokens on average.")


JOBS = {job.__name__: job for job in [Bench.t5, Bench.reply, Bench.samples, Bench.embed, Bench.train, Bench.drift]}


def same(texts: list[str], others: list[str]) -> str:
    return f"{sum(text.split() == other.split() for text, other in zip(texts, others, strict=True))} of {len(texts)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", nargs="?", type=Path, help="a Java project to mine for inputs, or the sample")
    parser.add_argument("--queries", type=Path, help="a CSV file with the column query, which the job embed needs")
    parser.add_argument("--program", type=Path, default=PROGRAM)
    parser.add_argument("--decoder", default="HuggingFaceTB/SmolLM2-360M-Instruct", help="one of the SmolLM2 models")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)), help="give the physical cores")
    parser.add_argument("--rounds", type=int, default=3, help="how often each side is timed")
    parser.add_argument("--seed", type=int, default=0, help="decides which triples are taken")
    parser.add_argument("--keep", type=Path, help="a folder in which the converted models stay for the next run")
    parser.add_argument("--only", nargs="+", choices=list(JOBS), default=list(JOBS))
    options = parser.parse_args()
    if "embed" in options.only and not options.queries:
        parser.error("give --queries, or leave embed out with --only")
    if options.keep:
        options.keep.mkdir(parents=True, exist_ok=True)
    print("| Job | Peer | testloom, s | Peer, s | Times as fast | Target | testloom, MiB | Peer, MiB |")
    print("|---|---" + "|--:" * 6 + "|")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(options, Path(scratch))
        for job in options.only:
            JOBS[job](bench)
        python = f"Of each peer's memory, Python and NumPy take {bench.peer('python_mib'):.0f} MiB."
    print("", f"{options.threads} threads.", *bench.notes, python, sep="\n")


if __name__ == "__main__":
    main()
