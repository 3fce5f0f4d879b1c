"""Checks published models and the scorer against transformers, and times a BERT-base reader."""

import gzip
import json
import random
import subprocess
import sys
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForQuestionAnswering, AutoTokenizer

import peers
from porsa_binary import Porsa, read_rows, write_rows

READER = "distilbert/distilbert-base-cased-distilled-squad"
BASE = "google-bert/bert-base-multilingual-cased"
QUESTIONS = 500
WINDOW = 384
LONGEST_SPAN = 64
TUNING_STEPS = 50


def read_squad(path: Path) -> list[Any]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt") as file:
        paragraphs = [paragraph for topic in json.load(file)["data"] for paragraph in topic["paragraphs"]]
    return [row | {"context": paragraph["context"]} for paragraph in paragraphs for row in paragraph["qas"]]


def sample(squad: Path, name: str, count: int) -> list[Any]:
    """Answerable questions that fit in one window."""
    tokenizer, rows = AutoTokenizer.from_pretrained(name), [row for row in read_squad(squad) if row["answers"]]
    random.Random(1).shuffle(rows)
    fitting = (row for row in rows if len(tokenizer(row["question"], row["context"])["input_ids"]) <= WINDOW)
    return [{key: row[key] for key in ("question", "context")} for row, _ in zip(fitting, range(count), strict=False)]


@torch.inference_mode()
def spans(name: str, rows: list[Any]) -> list[str]:
    """The likeliest span of each context, grown to whole words."""
    tokenizer, found = AutoTokenizer.from_pretrained(name), []
    network, loading = AutoModelForQuestionAnswering.from_pretrained(name, output_loading_info=True)
    assert not loading["missing_keys"], loading
    for row in rows:
        pair = tokenizer(row["question"], row["context"], return_tensors="pt")
        output = network(**pair)
        places = torch.tensor([place for place, part in enumerate(pair.sequence_ids()) if part == 1])
        lengths = places[None, :] - places[:, None]
        scores = output.start_logits[0, places, None] + output.end_logits[0, None, places]
        best = int(scores.masked_fill((lengths < 0) | (lengths >= LONGEST_SPAN), -torch.inf).argmax())
        first, last = (pair.token_to_word(int(places[at])) for at in divmod(best, len(places)))
        start, end = pair.word_to_chars(first, sequence_index=1).start, pair.word_to_chars(last, sequence_index=1).end
        found.append(row["context"][start:end])
    return found


def agreement(porsa: Porsa, name: str, rows: list[Any], scratch: Path) -> float:
    """The percentage of questions with the same span."""
    ours = porsa.run("read", "--batch", write_rows(scratch / "reading.jsonl", rows), "--reader", name).rows
    same = [reply["answers"][0]["text"] == span for reply, span in zip(ours, spans(name, rows), strict=True)]
    return round(100 * sum(same) / len(rows), 1)


def in_the_old_layout(model: Path, folder: Path) -> str:
    """As early Persian readers were published: a PyTorch file, and a word list for a tokenizer."""
    folder.mkdir()
    torch.save(AutoModelForQuestionAnswering.from_pretrained(model).state_dict(), folder / "pytorch_model.bin")
    words = AutoTokenizer.from_pretrained(model).get_vocab()
    (folder / "vocab.txt").write_text("".join(f"{word}\n" for word in sorted(words, key=words.__getitem__)))
    for name in ("config.json", "tokenizer_config.json"):
        (folder / name).write_bytes((model / name).read_bytes())
    return str(folder)


def scorer_gap(porsa: Porsa, squad: Path, scratch: Path) -> float:
    ours = porsa.first("eval", "--squad", squad, "--out", scratch / "scored")
    given = json.dumps([read_squad(squad), json.loads((scratch / "scored/predictions.json").read_text())])
    command = [sys.executable, "-m", "uv", "run", "--quiet", str(Path(__file__).with_name("squad_scorer.py"))]
    theirs = json.loads(subprocess.check_output(command, input=given.encode()))
    return float(round(max(abs(ours[key] - theirs[key]) for key in ("f1", "exact")), 4))


def measure(porsa: Porsa, english: Path, train: Path, dev: Path, work: Path, scratch: Path) -> dict[str, Any]:
    tuned, figures = scratch / "tuned", dict[str, Any]()
    figures["same_span"] = agreement(porsa, READER, sample(english, READER, QUESTIONS), scratch)
    figures["scorer_gap"] = scorer_gap(porsa, dev, scratch)

    answerable = [{"context": row["context"], "qas": [row]} for row in read_squad(train) if row["answers"]]
    random.Random(1).shuffle(answerable)
    lessons = write_rows(scratch / "lessons.json", [{"data": [{"paragraphs": answerable[: 12 * TUNING_STEPS]}]}])
    unseen = [{"context": row["context"], "qas": [row]} for row in read_squad(dev) if row["answers"]][::4]
    exam = write_rows(scratch / "exam.json", [{"data": [{"paragraphs": unseen}]}])
    porsa.run("train", "--base", BASE, "--squad", lessons, "--epochs", 1, "--learning-rate", 1e-4, "--out", tuned)
    few_rows = sample(dev, str(tuned), 40)
    figures["fine_tuned"] = {
        "f1": porsa.first("eval", "--squad", exam, "--reader", tuned)["f1"],
        "same_span": agreement(porsa, str(tuned), few_rows, scratch),
        "same_span_in_old_layout": agreement(porsa, in_the_old_layout(tuned, scratch / "old"), few_rows, scratch),
    }

    few = write_rows(scratch / "few.jsonl", read_rows(work)[:8])
    ours = porsa.first("model", "time", few, "--reader", tuned)["tokens_per_s"]
    onnx = peers.export_onnx(tuned, scratch / "reader.onnx")
    theirs = peers.time_work(peers.onnxruntime_int8(onnx), tuned, few)["tokens_per_s"]
    figures["bert_base_tokens_per_s"] = {"porsa": ours, "onnxruntime_int8": theirs, "ratio": round(ours / theirs, 2)}
    return figures
