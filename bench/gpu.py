"""Checks porsa on a GPU. `pack` makes a small kit on any machine, and `check` runs it with no network."""

import argparse
import hashlib
import json
import os
import re
import shutil
import subprocess
import tarfile
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file, save_file
from tokenizers import Tokenizer

import peers
from porsa_binary import Porsa, read_rows, retrieved_work, write_rows

QUESTIONS = 300
PASSAGES = 12
TRAINING_STEPS = 10
WORDS = "roberta.embeddings.word_embeddings.weight"
# porsa folds letters and digits and adds dates, so every piece of Persian or of numbers may be used.
PERSIAN_OR_NUMBER = re.compile("[\u2581\u0621-\u06cc!-@|]+")


def pack(arguments: argparse.Namespace, kit: Path) -> None:
    porsa = Porsa(arguments.porsa, arguments.data)
    rows = read_rows(arguments.questions)[:QUESTIONS]
    questions = write_rows(kit / "questions.jsonl", rows)
    found = porsa.run("search", "--batch", questions, "-k", PASSAGES).rows
    articles = [
        {"title": hit["title"], "published": hit["published"], "body": hit["text"]}
        for result in found
        for hit in result["hits"]
    ]
    write_rows(kit / "news.jsonl", articles)
    work = shutil.copy(arguments.work, kit / "work.jsonl") if arguments.work else None
    work = work or retrieved_work(porsa, questions, kit / "work.jsonl")
    texts = [row["question"] for row in rows] + [f"{article['title']} {article['body']}" for article in articles]
    texts += [text for row in read_rows(Path(work)) for text in [row["question"], *row["passages"]]]

    porsa.run("model", "export", kit / "model")
    round_weights(kit / "model", texts)
    subprocess.run(["strip", "-o", kit / "porsa", arguments.cuda_porsa], check=True)
    with tarfile.open(arguments.kit, "w:xz") as archive:
        archive.add(kit, ".")
    print(f"{arguments.kit}: {arguments.kit.stat().st_size / 2**20:.1f} MiB")


def round_weights(model: Path, texts: list[str]) -> None:
    """Replaces the checkpoint with its matrices in int8, and only the embedding rows that may be used."""
    tokenizer = Tokenizer.from_file(str(model / "tokenizer.json"))
    used = {token for encoding in tokenizer.encode_batch(texts) for token in encoding.ids}
    used |= {token for piece, token in tokenizer.get_vocab().items() if PERSIAN_OR_NUMBER.fullmatch(piece)}
    tensors = load_file(model / "model.safetensors")
    rounded = {"rows": np.array(sorted(used | {0, 1, 2, 3})), "row_count": np.array([len(tensors[WORDS])])}
    tensors[WORDS] = tensors[WORDS][rounded["rows"]]
    for name, tensor in tensors.items():
        if name == WORDS or (tensor.ndim == 2 and ".encoder." in name):
            scales = np.abs(tensor).max(axis=1, keepdims=True).clip(1e-12) / 127
            rounded[name], rounded[f"{name}.scales"] = (tensor / scales).round().astype(np.int8), scales
        else:
            rounded[name] = tensor
    save_file(rounded, model / "rounded.safetensors")
    (model / "model.safetensors").unlink()


def restore_weights(model: Path) -> None:
    tensors = load_file(model / "rounded.safetensors")
    rows, row_count = tensors.pop("rows"), int(tensors.pop("row_count")[0])
    for name in [name for name, tensor in tensors.items() if tensor.dtype == np.int8]:
        tensors[name] = tensors[name] * tensors.pop(f"{name}.scales")
    words = np.zeros((row_count, tensors[WORDS].shape[1]), np.float32)
    words[rows] = tensors[WORDS]
    save_file(tensors | {WORDS: words}, model / "model.safetensors", {"format": "pt"})
    with (model / "model.safetensors").open("rb") as file:
        (model / "model.safetensors.sha256").write_text(hashlib.file_digest(file, "sha256").hexdigest())


def check(arguments: argparse.Namespace, kit: Path) -> None:
    with tarfile.open(arguments.kit) as archive:
        archive.extractall(kit, filter="data")
    model, work = kit / "model", kit / "work.jsonl"
    restore_weights(model)
    os.environ |= {"PORSA_MODEL": str(model), "PORSA_CACHE": str(kit / "cache")}
    porsa = Porsa(kit / "porsa", kit / "data")
    porsa.run("import", kit / "news.jsonl")
    half = ("--device", arguments.device, "--precision", "f16")
    exact = ("--device", "cpu", "--precision", "f32")
    rows = read_rows(kit / "questions.jsonl")[: arguments.questions]
    questions = write_rows(kit / "asked.jsonl", rows)
    write_rows(work, read_rows(work)[: arguments.questions])

    def answers(runtime: tuple[str, ...]) -> list[list[str]]:
        replies = porsa.run("ask", "--batch", questions, "--effort", "balanced", *runtime).rows
        return [[answer["text"] for answer in reply["answers"][:1]] for reply in replies]

    def training(runtime: tuple[str, ...]) -> Any:
        articles = porsa.run("export").rows
        lessons = [row | {"article": holder(row, articles)} for row in rows]
        files = ("--questions", write_rows(kit / "lessons.jsonl", lessons), "--out", kit / f"run-{runtime[-1]}")
        return porsa.first("train", *files, "--batch-size", 4, "--stop-after", TRAINING_STEPS, *runtime)

    same = float(np.mean([a == b for a, b in zip(answers(half), answers(exact), strict=True)]))
    trained, reference = training(half), training(exact)
    ours = porsa.first("model", "time", work, *half)
    # PyTorch plans its attention anew for each shape, so it is judged on a second pass, which has no new ones.
    pytorch = peers.pytorch_bf16(model, arguments.device)
    first_pass, theirs = (peers.time_work(pytorch, model, work) for _ in range(2))
    passed = {
        "answers": same >= 0.99,
        "training": abs(trained["loss"] - reference["loss"]) <= 0.05 * reference["loss"] + 0.01,
        "time": ours["median_ms"] <= theirs["median_ms"] / 2,
    }
    figures = {"same_answers": same, "training": trained, "training_in_f32_on_the_cpu": reference}
    times = {"porsa": ours, "pytorch_bf16": theirs, "pytorch_bf16_first_pass": first_pass}
    print(json.dumps(figures | times | {"passed": passed}, indent=2))
    raise SystemExit(0 if all(passed.values()) else 1)


def holder(question: Any, articles: list[Any]) -> str | None:
    """The first of the kit's articles that holds an answer, to train on."""
    holding = (a["id"] for a in articles if any(answer in a["body"] for answer in question["answers"]))
    return next(holding, None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    packer = commands.add_parser("pack", help="make the kit")
    packer.add_argument("--porsa", type=Path, default=Path("target/release/porsa"), help="a binary that runs here")
    packer.add_argument("--cuda-porsa", type=Path, required=True, help="the binary to check")
    packer.add_argument("--data", type=Path, required=True, help="an archive's folder")
    packer.add_argument("--questions", type=Path, required=True, help="JSON Lines of questions and their answers")
    packer.add_argument("--work", type=Path, help="the questions and passages to time [default: from porsa search]")
    packer.set_defaults(run=pack)
    checker = commands.add_parser("check", help="run the kit")
    checker.add_argument("--device", choices=["cuda", "cpu"], default="cuda", help="cpu rehearses the check")
    checker.add_argument("--questions", type=int, default=QUESTIONS, help="how many to ask")
    checker.set_defaults(run=check)
    for command in (packer, checker):
        command.add_argument("kit", type=Path, help="the kit's .tar.xz file")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        arguments.run(arguments, Path(folder))


if __name__ == "__main__":
    main()
