#!/usr/bin/env python3
"""Fine-tunes a model in testloom and in PyTorch, on the same batches with dropout off, and compares the losses,
the time of a step, and what the saved folder writes in each.

It needs torch and transformers. It exits with 1 if a loss is off by more than 1%, or an output differs. For such a loss
it trains again in 64 bits, which shows how far rounding alone moves it.
"""

import argparse
import json
import random
import resource
import statistics
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import tiny_checkpoints
import torch  # type: ignore[import-not-found, unused-ignore]
import transformers  # type: ignore[import-not-found, unused-ignore]
from compare_models import folder_of
from harness import PROGRAM, object_of, output_of, rows_of
from reference_models import versions

STEPS = 20
EARLY = 4
RATE = 5e-4
TOLERANCE = 0.01
HELD_OUT = 8
AWKWARD = 'f(a<b ? "{x}  \\t^~`" : \'é\', "中\U0001f600"); <focal-method> <AssertPlaceHolder>; </s>'


def examples_of(triples: list[Any], characters: int, count: int) -> list[dict[str, str]]:
    """Short enough that nothing is cut, and without quotes, so that no string is left open."""

    def short(text: str) -> str:
        return " ".join(text.replace('"', "").replace("'", "").split())[:characters].strip().rstrip("; ")

    chosen = random.Random(0).choices([triple for triple in triples if triple["summary"] and triple["focal"]], k=count)
    parts = ["prefix", "focal", "summary", "assertion"]
    return [{part: short(triple[part].replace("/", " ")) for part in parts} for triple in chosen]


def input_of(example: dict[str, str]) -> str:
    return "<test-prefix> {prefix}<focal-method> {focal}<focal-summary> {summary}".format(**example)


def import_examples(program: Path, workspace: Path, examples: list[dict[str, str]]) -> None:
    """Makes a dataset of them, in which the last few are held out."""
    splits = ["train"] * (len(examples) - HELD_OUT) + ["validation", "test"] * (HELD_OUT // 2)
    lines = [json.dumps({**example, "split": split}) for example, split in zip(examples, splits, strict=True)]
    workspace.with_name("examples.jsonl").write_text("\n".join(lines))
    output_of(program, "-w", workspace, "dataset", "import", workspace.with_name("examples.jsonl"))


def follow(
    folder: Path, examples: list[dict[str, str]], steps: list[Any], device: str, precision: Any, dropout: float = 0.0
) -> tuple[list[float], list[float], int]:
    """PyTorch's loss and seconds for each of testloom's steps, and its mean padded length of input."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    model = (
        transformers.AutoModelForSeq2SeqLM.from_pretrained(folder, dropout_rate=dropout).to(device, precision).train()
    )
    groups = [
        {"params": [weight for weight in model.parameters() if (weight.dim() > 1) == decays], "weight_decay": decay}
        for decays, decay in [(True, 0.01), (False, 0.0)]
    ]
    optimiser, losses, seconds, lengths = torch.optim.AdamW(groups, fused=True), [], [], []
    for step in steps:
        batch = [examples[number - 1] for number in json.loads(step["batch"])]
        inputs = tokenizer([input_of(example) for example in batch], padding=True, return_tensors="pt")
        targets = tokenizer([example["assertion"] for example in batch], padding=True, return_tensors="pt")
        inputs, targets = inputs.to(device), targets.to(device)
        for group in optimiser.param_groups:
            group["lr"] = step["learning_rate"]
        began = time.perf_counter()
        with torch.enable_grad():
            loss = model(**inputs, labels=targets.input_ids.masked_fill(targets.attention_mask == 0, -100)).loss
            loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
        optimiser.zero_grad()
        losses.append(loss.item())
        seconds.append(time.perf_counter() - began)
        lengths.append(inputs.input_ids.shape[1])
    return losses, seconds, round(statistics.mean(lengths))


def furthest(losses: list[float], reference: list[float]) -> float:
    return max(abs(loss / other - 1) for loss, other in zip(losses, reference, strict=True))


def writes_alike(program: Path, folder: Path, prompts: list[str], device: str) -> bool:
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    model, loading = transformers.AutoModelForSeq2SeqLM.from_pretrained(folder, output_loading_info=True)
    alike = not any(loading.values())
    alike &= tokenizer.decode(tokenizer(AWKWARD, add_special_tokens=False).input_ids) == AWKWARD
    for prompt in [*prompts, AWKWARD]:
        flags = ["--model", folder, "--device", device, "--precision", "f32"]
        flags += ["--prompt", prompt, "--max-tokens", 24, "--beams", 5]
        ours = object_of(program, "model", "generate", *flags)
        inputs = tokenizer(prompt, return_tensors="pt")
        theirs = model.generate(**inputs, max_new_tokens=24, num_beams=5)[0]
        alike &= ours["input_ids"] == inputs.input_ids[0].tolist()
        alike &= ours["text"] == tokenizer.decode(theirs, skip_special_tokens=True)
    return bool(alike)


def compare(name: str, options: argparse.Namespace, scratch: Path) -> bool:
    workspace = scratch / "workspace.db"

    def testloom(*arguments: object) -> None:
        output_of(options.program, "-w", workspace, *arguments)

    testloom("mine", *(options.projects or ["--sample"]))
    triples = rows_of(options.program, workspace, "triples")
    examples = examples_of(triples, options.characters, STEPS * options.batch_size + HELD_OUT)
    import_examples(options.program, workspace, examples)
    is_made = name in tiny_checkpoints.WRITERS or options.random_weights
    model = folder_of(name, scratch, list(map(input_of, examples)), options.random_weights) if is_made else name
    train = ["assert", "train", "--model", model, "--device", options.device, "--dropout", 0, "--max-input", 512]
    train += ["--max-output", 512, "--batch-size", options.batch_size, "--micro-batch", options.micro_batch]
    # With a rate of zero, the result is the starting point, with the embeddings of the new tokens.
    testloom(*train, "--learning-rate", 0, "--max-steps", 1, "-o", scratch / "start")
    testloom(*train, "--learning-rate", RATE, "--max-steps", STEPS, "-o", scratch / "tuned")
    steps = rows_of(options.program, workspace, "losses")[-STEPS:]
    memory = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / (1 << (30 if sys.platform == "darwin" else 20))

    losses, seconds, length = follow(scratch / "start", examples, steps, options.device, torch.float32)
    our_losses = [step["loss"] for step in steps]
    apart = furthest(our_losses, losses)
    ours, theirs = statistics.median(step["seconds"] for step in steps), statistics.median(seconds)
    alike = writes_alike(options.program, scratch / "tuned", list(map(input_of, examples[-HELD_OUT:])), options.device)
    print(
        f"{name}: loss {losses[0]:.3f} to {losses[-1]:.3f}, at most {apart:.4%} apart; "
        f"outputs {'alike' if alike else 'DIFFER'}; a step of {options.batch_size} by {length} tokens takes "
        f"{ours:.3f} s against {theirs:.3f} s ({ours / theirs:.2f} times), in {memory:.1f} GiB"
    )
    if apart > TOLERANCE:
        exact = follow(scratch / "start", examples, steps, options.device, torch.float64)[0]
        print(
            f"  the first {EARLY} steps are {furthest(our_losses[:EARLY], losses[:EARLY]):.4%} apart; from PyTorch in "
            f"64 bits, PyTorch is at most {furthest(losses, exact):.2%} and testloom {furthest(our_losses, exact):.2%}"
        )
    return bool(apart <= TOLERANCE and alike)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("projects", nargs="*", type=Path, help="Java projects to take examples from, or the sample")
    parser.add_argument("--program", type=Path, default=PROGRAM)
    parser.add_argument("--models", default="google-t5/t5-small,google/flan-t5-small,tiny-codet5")
    parser.add_argument("--batch-size", type=int, default=8)
    parser.add_argument("--micro-batch", type=int, default=8, help="testloom's; PyTorch takes a batch whole")
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--random-weights", action="store_true", help="download no weights, and draw them on the GPU")
    parser.add_argument("--characters", type=int, default=240, help="the most of each section")
    options, passed = parser.parse_args(), True
    print(versions())
    for name in options.models.split(","):
        with tempfile.TemporaryDirectory() as scratch:
            passed &= compare(name, options, Path(scratch))
    sys.exit(0 if passed else 1)


if __name__ == "__main__":
    main()
