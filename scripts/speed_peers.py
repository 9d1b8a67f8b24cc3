#!/usr/bin/env python3
"""The peers of compare_speed.py, and the conversions of models for them.

Each runs in a process of its own and imports only what it needs, so that its memory is its own. The argument is a JSON
file with a function's name and arguments, and the result is printed as JSON. No time includes loading.
"""

import ctypes
import importlib
import json
import resource
import statistics
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

# The fastest of the sizes that were tried on the machine that the docs name.
T5_BATCH = 8
EMBEDDING_BATCH = 32
GGUF_NAMES = {
    "model.embed_tokens": "token_embd",
    "model.norm": "output_norm",
    "lm_head": "output",
    "model.layers": "blk",
    "input_layernorm": "attn_norm",
    "post_attention_layernorm": "ffn_norm",
    "self_attn.o_proj": "attn_output",
    **{f"self_attn.{part}_proj": f"attn_{part}" for part in "qkv"},
    **{f"mlp.{part}_proj": f"ffn_{part}" for part in ["gate", "up", "down"]},
}


def load(name: str) -> Any:
    return importlib.import_module(name)


def tokenizer_of(folder: str) -> Any:
    tokenizer = load("tokenizers").Tokenizer.from_file(f"{folder}/tokenizer.json")
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


def python_mib() -> float:
    """What a peer in Python needs before it loads anything of its own."""
    load("numpy")
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def convert_t5(folder: str, target: str, precision: str) -> None:
    load("ctranslate2").converters.TransformersConverter(folder).convert(target, quantization=precision, force=True)


def convert_decoder(folder: str, target: str) -> None:
    """Writes one of the SmolLM2 models in Q8_0."""
    gguf, config = load("gguf"), json.loads(Path(folder, "config.json").read_text())
    description = json.loads(Path(folder, "tokenizer.json").read_text(encoding="utf-8"))
    vocabulary, control = description["model"]["vocab"], {token["id"] for token in description["added_tokens"]}
    writer = gguf.GGUFWriter(target, "llama")
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(sorted(vocabulary, key=vocabulary.get))
    writer.add_token_types([3 if token in control else 1 for token in range(len(vocabulary))])
    writer.add_token_merges(
        [pair if isinstance(pair, str) else " ".join(pair) for pair in description["model"]["merges"]]
    )
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    half = config["hidden_size"] // config["num_attention_heads"] // 2
    for name, tensor in load("safetensors.torch").load_file(f"{folder}/model.safetensors").items():
        values = tensor.float().numpy()
        if "q_proj" in name or "k_proj" in name:
            values = values.reshape(-1, 2, half, values.shape[1]).swapaxes(1, 2).reshape(values.shape)
        for old, new in GGUF_NAMES.items():
            name = name.replace(old, new)
        kind = gguf.GGMLQuantizationType.Q8_0 if values.ndim == 2 else gguf.GGMLQuantizationType.F32
        writer.add_tensor(name, gguf.quants.quantize(values, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def ctranslate2(folder: str, model: str, prompts: list[str], beams: int, tokens: int, threads: int) -> Any:
    # Its converters would import these.
    sys.modules.update(dict.fromkeys(["torch", "transformers"]))  # type: ignore[arg-type]
    library, tokenizer = load("ctranslate2"), tokenizer_of(folder)
    # A batch for each thread is faster than all the threads on one.
    translator = library.Translator(model, inter_threads=threads, intra_threads=1)
    start = time.perf_counter()
    inputs = [encoding.tokens for encoding in tokenizer.encode_batch(prompts)]
    results = translator.translate_batch(inputs, beam_size=beams, max_decoding_length=tokens, max_batch_size=T5_BATCH)
    outputs = [[tokenizer.token_to_id(token) for token in result.hypotheses[0]] for result in results]
    texts = tokenizer.decode_batch(outputs)
    return {"seconds": time.perf_counter() - start, "texts": texts, "peer": f"CTranslate2 {library.__version__}"}


class Llama:
    """llama.cpp's own interface, with every sequence in one batch and one cache."""

    def __init__(self, file: str, slots: int, sequences: int, threads: int) -> None:
        self.api = api = load("llama_cpp")
        api.llama_backend_init()
        model = api.llama_model_load_from_file(file.encode(), api.llama_model_default_params())
        settings = api.llama_context_default_params()
        settings.n_ctx, settings.n_seq_max, settings.kv_unified = slots, sequences, True
        settings.n_threads = settings.n_threads_batch = threads
        self.context, self.batch = api.llama_init_from_model(model, settings), api.llama_batch_init(slots, 0, 1)
        self.vocabulary = api.llama_vocab_n_tokens(api.llama_model_get_vocab(model))

    def read(self, entries: list[tuple[int, int, int]], wanted: int) -> None:
        """Reads tokens, each with its position and sequence, and keeps the logits of the last `wanted`."""
        batch = self.batch
        batch.n_tokens = len(entries)
        for at, (token, position, sequence) in enumerate(entries):
            batch.token[at], batch.pos[at], batch.seq_id[at][0], batch.n_seq_id[at] = token, position, sequence, 1
            batch.logits[at] = at >= len(entries) - wanted
        if self.api.llama_decode(self.context, batch):
            sys.exit("llama.cpp could not read a batch")

    def start(self, prompt: list[int], sequences: int) -> None:
        memory = self.api.llama_get_memory(self.context)
        self.api.llama_memory_clear(memory, False)
        self.read([(token, at, 0) for at, token in enumerate(prompt)], 1)
        for sequence in range(1, sequences):
            self.api.llama_memory_seq_cp(memory, 0, sequence, -1, -1)


def llama_cpp(file: str, prompt: list[int], lengths: list[int], temperature: float, threads: int) -> Any:
    """Writes a sample of each length, whatever its tokens are, so that it writes as many as testloom did."""
    llama = Llama(file, len(prompt) + sum(lengths), len(lengths), threads)
    api = llama.api
    sampler = api.llama_sampler_chain_init(api.llama_sampler_chain_default_params())
    drawing = [api.llama_sampler_init_temp(temperature), api.llama_sampler_init_dist(0)]
    for part in drawing if temperature else [api.llama_sampler_init_greedy()]:
        api.llama_sampler_chain_add(sampler, part)
    # The weights are mapped, so a first pass is part of loading.
    llama.start(prompt[:2], 1)
    start = time.perf_counter()
    llama.start(prompt, len(lengths))
    rows, reading = dict.fromkeys(range(len(lengths)), -1), time.perf_counter() - start
    for step in range(max(lengths)):
        tokens = {sample: api.llama_sampler_sample(sampler, llama.context, row) for sample, row in rows.items()}
        rows = {sample: row for row, sample in enumerate(sample for sample in rows if step + 1 < lengths[sample])}
        if rows:
            llama.read([(tokens[sample], len(prompt) + step, sample) for sample in rows], len(rows))
    return {
        "seconds": time.perf_counter() - start,
        "reading": reading,
        "peer": f"llama.cpp of llama-cpp-python {api.__version__}",
    }


def llama_cpp_chances(file: str, prompts: list[list[int]], count: int, threads: int) -> Any:
    """The likeliest tokens after each prompt, best first, with their log probabilities."""
    numpy, llama, results = load("numpy"), Llama(file, max(map(len, prompts)), 1, threads), []
    for prompt in prompts:
        llama.start(prompt, 1)
        logits = ctypes.cast(llama.api.llama_get_logits_ith(llama.context, -1), ctypes.POINTER(ctypes.c_float))
        row = numpy.ctypeslib.as_array(logits, (llama.vocabulary,)).astype(float)
        row -= numpy.logaddexp.reduce(row)
        results.append([(int(token), row[token]) for token in numpy.argsort(-row)[:count]])
    return results


def onnxruntime(folder: str, file: str, texts: list[str], threads: int, at_once: int) -> Any:
    """`at_once` batches share the threads and the usual size of one."""
    numpy, library, tokenizer = load("numpy"), load("onnxruntime"), tokenizer_of(folder)
    tokenizer.enable_truncation(json.loads(Path(folder, "sentence_bert_config.json").read_text())["max_seq_length"])
    settings = library.SessionOptions()
    settings.intra_op_num_threads = threads // at_once
    session = library.InferenceSession(file, settings, providers=["CPUExecutionProvider"])
    start = time.perf_counter()
    rows = [encoding.ids for encoding in tokenizer.encode_batch_fast(texts)]
    order = sorted(range(len(rows)), key=lambda at: -len(rows[at]))
    vectors = numpy.zeros((len(rows), session.get_outputs()[0].shape[-1]), numpy.float32)

    def embed(places: list[int]) -> None:
        ids, mask = numpy.zeros((2, len(places), len(rows[places[0]])), numpy.int64)
        for row, at in enumerate(places):
            ids[row, : len(rows[at])], mask[row, : len(rows[at])] = rows[at], 1
        states = session.run(None, {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids})[0]
        sums = (mask[:, None].astype(numpy.float32) @ states)[:, 0]
        vectors[places] = sums / numpy.linalg.norm(sums, axis=1, keepdims=True)

    size = max(8, EMBEDDING_BATCH // at_once)
    with ThreadPoolExecutor(at_once) as pool:
        list(pool.map(embed, (order[first : first + size] for first in range(0, len(order), size))))
    seconds = time.perf_counter() - start
    return {"seconds": seconds, "embeddings": vectors[:100].tolist(), "peer": f"onnxruntime {library.__version__}"}


def pytorch(folder: str, examples: list[dict[str, str]], steps: list[Any], dropout: float, threads: int) -> Any:
    torch = load("torch")
    torch.set_num_threads(threads)
    _, seconds, length = load("compare_training").follow(Path(folder), examples, steps, "cpu", torch.float32, dropout)
    return {"seconds": statistics.median(seconds), "length": length, "peer": f"PyTorch {torch.__version__}"}


if __name__ == "__main__":
    request = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
    print(json.dumps(globals()[request.pop("function")](**request)))
