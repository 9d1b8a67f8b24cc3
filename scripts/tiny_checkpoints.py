"""Small models with seeded random weights, which transformers saves in the layouts of published ones."""

import json
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

import tokenizers  # type: ignore[import-not-found, unused-ignore]
import torch  # type: ignore[import-not-found, unused-ignore]
import transformers  # type: ignore[import-not-found, unused-ignore]

SPECIAL = ["<pad>", "<s>", "</s>", "<unk>", "<mask>"]
VOCABULARY = 1000
IDS = {"vocab_size": VOCABULARY, "pad_token_id": 0, "bos_token_id": 1, "eos_token_id": 2}
SIZES = {"hidden_size": 64, "intermediate_size": 160, "num_hidden_layers": 3, "num_attention_heads": 4}


def write_tokenizer(folder: Path, texts: list[str]) -> None:
    """Writes vocab.json and merges.txt with no tokenizer.json, as CodeT5 has them."""
    tokenizer = tokenizers.ByteLevelBPETokenizer()
    tokenizer.train_from_iterator(texts, VOCABULARY, min_frequency=1, special_tokens=SPECIAL, show_progress=False)
    tokenizer.save_model(str(folder))
    config = {"tokenizer_class": "RobertaTokenizer", "model_max_length": 512}
    (folder / "tokenizer_config.json").write_text(json.dumps(config))


def shaken(model: Any) -> Any:
    """New models have biases of zero and norms of one, which would hide a mistake in reading them."""
    with torch.no_grad():
        for parameter in model.parameters():
            if parameter.dim() == 1:
                parameter.add_(torch.randn_like(parameter) * 0.1)
    return model


def codet5(folder: Path) -> None:
    config = transformers.T5Config(
        **IDS, d_model=64, d_kv=16, d_ff=160, num_layers=3, num_heads=4, decoder_start_token_id=0
    )
    model = shaken(transformers.T5ForConditionalGeneration(config))
    # With embeddings of the usual size, a tied random model only repeats its last token.
    model.shared.weight.data.mul_(0.2)
    config.save_pretrained(folder)
    torch.save(model.state_dict(), folder / "pytorch_model.bin")


def qwen2(folder: Path) -> None:
    config = transformers.Qwen2Config(
        **IDS, **SIZES, num_key_value_heads=2, tie_word_embeddings=True, initializer_range=0.15
    )
    config.rope_parameters["rope_theta"] = 1e6
    shaken(transformers.Qwen2ForCausalLM(config)).save_pretrained(folder)
    vocabulary, merges = tokenizers.models.BPE.read_file(str(folder / "vocab.json"), str(folder / "merges.txt"))
    special = {"pad_token": "<pad>", "eos_token": "</s>", "unk_token": "<unk>"}
    transformers.Qwen2Tokenizer(vocab=vocabulary, merges=merges, **special).save_pretrained(folder)


def llama3(folder: Path) -> None:
    rope = {
        "rope_type": "llama3",
        "rope_theta": 5e5,
        "factor": 8.0,
        "low_freq_factor": 1.0,
        "high_freq_factor": 4.0,
        "original_max_position_embeddings": 64,
    }
    config = transformers.LlamaConfig(
        **IDS, **SIZES, num_key_value_heads=1, rope_parameters=rope, initializer_range=0.15
    )
    shaken(transformers.LlamaForCausalLM(config)).save_pretrained(folder, max_shard_size="300KB")


def roberta_scorer(folder: Path) -> None:
    config = transformers.RobertaConfig(
        **IDS, **SIZES, max_position_embeddings=513, type_vocab_size=1, num_labels=1, initializer_range=0.15
    )
    shaken(transformers.RobertaForSequenceClassification(config)).save_pretrained(folder)


WRITERS: dict[str, Callable[[Path], None]] = {
    "tiny-codet5": codet5,
    "tiny-qwen2": qwen2,
    "tiny-llama3": llama3,
    "tiny-roberta-scorer": roberta_scorer,
}


def write(name: str, parent: Path, texts: list[str]) -> Path:
    """Saves the model called `name`, with a tokenizer trained on `texts`."""
    folder = parent / name
    folder.mkdir()
    torch.manual_seed(0)
    write_tokenizer(folder, texts)
    WRITERS[name](folder)
    return folder


def shaped_like(published: Path, folder: Path) -> Path:
    """Saves a model with the sizes and the tokenizer of a published one. The weights are drawn on the GPU."""
    shutil.copytree(published, folder, ignore=shutil.ignore_patterns("*.safetensors*", "*.bin"))
    config = transformers.AutoConfig.from_pretrained(folder)
    torch.manual_seed(0)
    with torch.device("cuda"):
        model = shaken(getattr(transformers, config.architectures[0])(config))
    if config.model_type == "t5":
        model.shared.weight.data.mul_(0.2)
    model.to(config.dtype or torch.float32).save_pretrained(folder)
    return folder
