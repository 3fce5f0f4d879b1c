"""The base model in the runtimes that porsa is measured against."""

import gzip
import json
import os
import statistics
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import torch
from tokenizers import Tokenizer
from transformers import AutoModelForQuestionAnswering, AutoModelForSequenceClassification

# OpenVINO reports usage over the network if it can import this.
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]

CORES = len(os.sched_getaffinity(0))
PAD = 1
# Where the processor lacks bf16, twenty steps in it take many minutes.
TRAINING_SECONDS = 60
Pairs = list[list[int]]
Runner = Callable[[Pairs], object]


def time_work(run: Runner, model: Path, work: Path) -> dict[str, float]:
    """Times reranking 20 passages and reading 5. Tokenising is not timed, though porsa's is."""
    tokenizer = Tokenizer.from_file(str(model / "tokenizer.json"))
    rows = [json.loads(line) for line in work.read_text().split("\n") if line]
    questions = [[tokenizer.encode(row["question"], text).ids[:512] for text in row["passages"][:20]] for row in rows]

    def seconds(pairs: Pairs) -> float:
        start = time.perf_counter()
        run(pairs)
        run(pairs[:5])
        return time.perf_counter() - start

    for pairs in questions[:3]:
        seconds(pairs)
    times = [seconds(pairs) for pairs in questions]
    tokens = sum(len(ids) for pairs in questions for ids in pairs + pairs[:5])
    return {"median_ms": round(statistics.median(times) * 1000, 1), "tokens_per_s": round(tokens / sum(times))}


def pytorch_bf16(model: Path, device: str) -> Runner:
    network: Any = AutoModelForSequenceClassification.from_pretrained(model, dtype=torch.bfloat16)
    network.to(device).eval()

    def run(pairs: Pairs) -> object:
        ids = padded(pairs).to(device)
        with torch.inference_mode():
            return network(input_ids=ids, attention_mask=ids != PAD).logits.cpu()

    return run


def onnxruntime_int8(onnx: Path) -> Runner:
    import onnxruntime
    from onnxruntime import quantization

    quantized = onnx.with_name("int8.onnx")
    quantization.quantize_dynamic(onnx, quantized, per_channel=True, weight_type=quantization.QuantType.QInt8)
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(quantized, settings)
    workers = ThreadPoolExecutor(CORES)
    return lambda pairs: list(workers.map(lambda ids: session.run(None, {"ids": ids}), longest_first(pairs)))


def openvino_bf16(onnx: Path) -> Runner:
    import openvino

    requests = openvino.AsyncInferQueue(openvino.Core().compile_model(onnx, "CPU", {"NUM_STREAMS": CORES}), CORES)

    def run(pairs: Pairs) -> None:
        for ids in longest_first(pairs):
            requests.start_async([ids])
        requests.wait_all()

    return run


def export_onnx(model: Path, path: Path) -> Path:
    """Passages go through one at a time, so the graph needs no mask."""
    network = AutoModelForSequenceClassification.from_pretrained(model, attn_implementation="eager")

    class Scorer(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.network = network

        def forward(self, ids: torch.Tensor) -> Any:
            return self.network(input_ids=ids).logits

    example = (torch.full((1, 50), 7),)
    axes = {"ids": {1: "tokens"}}
    torch.onnx.export(Scorer().eval(), example, path, input_names=["ids"], dynamic_axes=axes, dynamo=False)
    return path


class LowRank(torch.nn.Module):
    def __init__(self, frozen: torch.nn.Linear, dtype: torch.dtype, rank: int = 32) -> None:
        super().__init__()
        self.frozen = frozen.to(dtype)
        self.down = torch.nn.Linear(frozen.in_features, rank, bias=False)
        self.up = torch.nn.Linear(rank, frozen.out_features)
        torch.nn.init.zeros_(self.up.weight)

    def forward(self, rows: torch.Tensor) -> Any:
        return self.frozen(rows) + self.up(self.down(rows))


def pytorch_training(model: Path, squad: Path, steps: int, low_rank: bool, bf16: bool) -> float:
    """Tokens a second, in batches of 16 with no padding or dropout, and with frozen embeddings."""
    network: Any = AutoModelForQuestionAnswering.from_pretrained(model, num_labels=2).eval()
    (network.roberta if low_rank else network.roberta.embeddings).requires_grad_(False)
    for module in list(network.roberta.modules()) if low_rank else []:
        for name, child in module.named_children():
            if isinstance(child, torch.nn.Linear):
                setattr(module, name, LowRank(child, torch.bfloat16 if bf16 else torch.float32))
    optimizer = torch.optim.AdamW([weight for weight in network.parameters() if weight.requires_grad], fused=True)
    tokenizer = Tokenizer.from_file(str(model / "tokenizer.json"))
    with (gzip.open if squad.suffix == ".gz" else open)(squad, "rt") as file:
        paragraphs = [paragraph for topic in json.load(file)["data"] for paragraph in topic["paragraphs"]]
    encoded = (tokenizer.encode(p["qas"][0]["question"], p["context"]).ids for p in paragraphs)
    pairs = [ids[:160] for ids in encoded if len(ids) >= 160]
    times = []
    for step in range(steps + 1):
        ids, place = padded(pairs[16 * step : 16 * step + 16]), torch.full((16,), 40)
        start = time.perf_counter()
        with torch.autocast("cpu", torch.bfloat16, enabled=bf16):
            loss = network(input_ids=ids, start_positions=place, end_positions=place).loss
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()
        times.append(time.perf_counter() - start)
        if step >= 2 and sum(times) > TRAINING_SECONDS:
            break
    return round(16 * 160 / statistics.median(times[1:]))


def padded(pairs: Pairs) -> torch.Tensor:
    longest = max(map(len, pairs))
    return torch.tensor([ids + [PAD] * (longest - len(ids)) for ids in pairs])


def longest_first(pairs: Pairs) -> list[Any]:
    return [np.array([ids]) for ids in sorted(pairs, key=len, reverse=True)]
