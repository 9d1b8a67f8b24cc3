#!/usr/bin/env python3
"""Runs GPTCache's own server on loopback, with all-MiniLM-L6-v2 on FAISS and without PyTorch.

It needs the packages in gptcache-requirements.txt, in a virtual environment that is active: GPTCache runs pip for
whatever it misses.
"""

import argparse
from typing import Any

import numpy  # type: ignore[import-not-found, unused-ignore]
import onnxruntime  # type: ignore[import-not-found, import-untyped, unused-ignore]
import uvicorn  # type: ignore[import-not-found, unused-ignore]
from gptcache import Config  # type: ignore[import-not-found, import-untyped, unused-ignore]
from gptcache.adapter.api import init_similar_cache  # type: ignore[import-not-found, import-untyped, unused-ignore]
from gptcache.manager import manager_factory  # type: ignore[import-not-found, import-untyped, unused-ignore]
from gptcache_server.server import app  # type: ignore[import-not-found, import-untyped, unused-ignore]
from huggingface_hub import hf_hub_download  # type: ignore[import-not-found, unused-ignore]
from tokenizers import Tokenizer  # type: ignore[import-not-found, import-untyped, unused-ignore]

MODEL = "Xenova/all-MiniLM-L6-v2"
DIMENSION = 384
WINDOW = 256


class MiniLM:
    def __init__(self) -> None:
        self.tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
        # The file pads and cuts at 128 tokens, which is not the model's own setting.
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(WINDOW)
        self.session = onnxruntime.InferenceSession(hf_hub_download(MODEL, "onnx/model.onnx"))

    def to_embeddings(self, text: str, **_: object) -> Any:
        ids = numpy.array([self.tokenizer.encode(text).ids], dtype=numpy.int64)
        inputs = {"input_ids": ids, "attention_mask": numpy.ones_like(ids), "token_type_ids": numpy.zeros_like(ids)}
        return self.session.run(None, inputs)[0][0].mean(axis=0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", help="where the cache is kept; a new one gives an empty cache")
    parser.add_argument("--port", type=int, default=8000, help="0 takes any free one")
    parser.add_argument("--threshold", type=float, default=0.95, help="in GPTCache's units: 0.95 is a cosine of 0.9")
    parser.add_argument("--capacity", type=int, default=1_000_000, help="the most entries")
    arguments = parser.parse_args()
    manager = manager_factory(
        "sqlite,faiss",
        data_dir=arguments.folder,
        vector_params={"dimension": DIMENSION},
        eviction_params={"max_size": arguments.capacity},
    )
    config = Config(similarity_threshold=arguments.threshold)
    init_similar_cache(embedding=MiniLM(), data_manager=manager, config=config)
    uvicorn.run(app, host="127.0.0.1", port=arguments.port, access_log=False)


if __name__ == "__main__":
    main()
