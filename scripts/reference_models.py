"""What transformers computes, by default in f32 on the CPU, in batches of inputs of similar length."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch  # type: ignore[import-not-found, unused-ignore]
import transformers  # type: ignore[import-not-found, unused-ignore]

BATCH = 16
# As testloom's own limit for a GPU.
GPU_SEQUENCES = 1024
CLASSES = {
    "t5": "AutoModelForSeq2SeqLM",
    "decoder": "AutoModelForCausalLM",
    "embedder": "AutoModel",
    "scorer": "AutoModelForSequenceClassification",
}

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()
torch.set_grad_enabled(False)


def versions() -> str:
    return f"transformers {transformers.__version__}, PyTorch {torch.__version__}, {torch.get_num_threads()} threads"


def largest_difference(expected: Any, found: Any) -> float:
    expected, found = torch.as_tensor(expected), torch.as_tensor(found)
    if expected.shape != found.shape:
        return float("inf")
    return float((expected - found).abs().nan_to_num(float("inf")).max())


class Reference:
    def __init__(self, kind: str, folder: Path, device: str = "cpu", dtype: Any = torch.float32) -> None:
        self.kind, self.folder, self.device = kind, folder, device
        self.model = getattr(transformers, CLASSES[kind]).from_pretrained(folder, dtype=dtype).to(device).eval()
        # transformers rebuilds a tokenizer from its class, and may drop steps that the model's own file has.
        own_file = (folder / "tokenizer.json").exists()
        loader = transformers.PreTrainedTokenizerFast if own_file else transformers.AutoTokenizer
        self.tokenizer = loader.from_pretrained(folder, padding_side="left" if kind == "decoder" else "right")
        if self.tokenizer.pad_token is None:
            self.tokenizer.pad_token = self.tokenizer.convert_ids_to_tokens(self.model.config.pad_token_id)

    def settings(self, name: str, default: Any) -> Any:
        path = self.folder / name
        return json.loads(path.read_text()) if path.exists() else default

    def tensor(self, ids: list[int]) -> Any:
        return torch.tensor([ids], device=self.device)

    def batched(
        self, items: list[Any], lengths: list[int], work: Callable[[list[Any]], list[Any]], beams: int = 1
    ) -> list[Any]:
        size = BATCH if self.device == "cpu" else GPU_SEQUENCES // beams
        order = sorted(range(len(items)), key=lambda at: -lengths[at])
        results: dict[int, Any] = {}
        for start in range(0, len(order), size):
            places = order[start : start + size]
            results.update(zip(places, work([items[at] for at in places]), strict=True))
        return [results[at] for at in range(len(items))]

    def tokenize(self, prompts: list[str], chat: bool) -> list[list[int]]:
        if not chat:
            return [self.tokenizer(prompt).input_ids for prompt in prompts]
        chats = [[{"role": "user", "content": prompt}] for prompt in prompts]
        return list(self.tokenizer.apply_chat_template(chats, add_generation_prompt=True, return_dict=False))

    def generate(self, prompts: list[list[int]], max_tokens: int, beams: int) -> list[list[int]]:
        """The new tokens of the best beam, with the end token."""
        ends = self.model.generation_config.eos_token_id
        ends = ends if isinstance(ends, list) else [ends]

        def work(batch: list[list[int]]) -> list[list[int]]:
            inputs = self.tokenizer.pad({"input_ids": batch}, return_tensors="pt").to(self.device)
            outputs = self.model.generate(
                **inputs, max_new_tokens=max_tokens, num_beams=beams, do_sample=False, repetition_penalty=1.0
            )
            rows = outputs[:, 1 if self.kind == "t5" else inputs["input_ids"].shape[1] :].tolist()
            return [row[: next((at + 1 for at, token in enumerate(row) if token in ends), None)] for row in rows]

        return self.batched(prompts, [len(prompt) for prompt in prompts], work, beams)

    def log_probability(self, prompt: list[int], output: list[int]) -> float:
        if self.kind == "t5":
            logits = self.model(self.tensor(prompt), labels=self.tensor(output)).logits
        else:
            logits = self.model(self.tensor(prompt + output[:-1])).logits[:, len(prompt) - 1 :]
        return float(logits.double().log_softmax(-1).gather(-1, self.tensor(output).unsqueeze(-1)).sum())

    def attention(self, prompt: list[int], output: list[int]) -> Any:
        """Indexed [layer][head][output step][input token]. It turns the model's faster attention off for good."""
        for module in self.model.modules():
            if hasattr(module, "set_attn_implementation"):
                module.set_attn_implementation("eager")
        if self.kind == "t5":
            result = self.model(self.tensor(prompt), labels=self.tensor(output), output_attentions=True)
            return torch.cat(result.cross_attentions).cpu()
        result = self.model.model(self.tensor(prompt + output[:-1]), output_attentions=True)
        return torch.cat(result.attentions)[:, :, len(prompt) - 1 :, : len(prompt)].cpu()

    def encode(self, items: list[Any], finish: Callable[[Any, Any], Any]) -> list[Any]:
        limit = self.settings("sentence_bert_config.json", {}).get("max_seq_length", 512)
        segmented = self.model.config.model_type == "bert"

        def tokenize(batch: list[Any], **options: Any) -> Any:
            return self.tokenizer(batch, truncation=True, max_length=limit, return_token_type_ids=segmented, **options)

        def work(batch: list[Any]) -> list[Any]:
            inputs = tokenize(batch, padding=True, return_tensors="pt").to(self.device)
            return list(finish(self.model(**inputs), inputs["attention_mask"].unsqueeze(-1)).tolist())

        # On a GPU, tokenizing twice would cost more than the padding that it saves.
        sized = tokenize(items).input_ids if self.device == "cpu" else ["".join(item) for item in items]
        return self.batched(items, [len(item) for item in sized], work)

    def embed(self, texts: list[str]) -> list[Any]:
        """The mean of the tokens, which is the pooling of every model that is compared."""
        normalised = any(module["type"].endswith("Normalize") for module in self.settings("modules.json", []))

        def pool(output: Any, mask: Any) -> Any:
            mean = (output.last_hidden_state * mask).sum(1) / mask.sum(1)
            return torch.nn.functional.normalize(mean) if normalised else mean

        return self.encode(texts, pool)

    def score(self, pairs: list[tuple[str, str]]) -> list[Any]:
        raw = "Identity" in json.dumps(self.settings("config.json", {}))
        return self.encode(pairs, lambda output, _: output.logits[:, 0] if raw else output.logits[:, 0].sigmoid())
