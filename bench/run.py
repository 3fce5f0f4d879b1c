"""Times porsa beside its peers on the CPU, in one run, and prints the figures as JSON."""

import argparse
import json
import statistics
import tempfile
from pathlib import Path
from typing import Any

import crawl
from porsa_binary import Porsa, read_rows, retrieved_work, write_rows

PARTS = ["answering", "extraction", "crawl"]
QUESTIONS = 200
STORIES = 100_000
TRAINING_STEPS = 20


def commands(porsa: Porsa, news: Path, questions: Path, scratch: Path) -> dict[str, Any]:
    imported = porsa.run("import", news)
    rows = read_rows(questions)[:QUESTIONS]
    batch = write_rows(scratch / "questions.jsonl", rows)
    porsa.run("ask", rows[0]["question"])
    fresh = [porsa.run("ask", row["question"]) for row in rows[:20]]
    asked = {effort: porsa.run("ask", "--batch", batch, "--effort", effort) for effort in ("fast", "balanced", "best")}
    return {
        "import": {"seconds": round(imported.seconds, 2), "peak_mb": round(imported.peak_mb)},
        "search_ms": round(porsa.run("search", "--batch", batch).seconds * 1000 / len(rows), 2),
        "fresh_ask": {
            "median_s": round(statistics.median(run.seconds for run in fresh), 3),
            "slowest_s": round(max(run.seconds for run in fresh), 3),
            "peak_mb": round(max(run.peak_mb for run in fresh)),
        },
        "ask_median_ms": {
            effort: round(statistics.median(row["took_ms"] for row in run.rows), 1) for effort, run in asked.items()
        },
    }


def models(porsa: Porsa, work: Path, squad: Path, scratch: Path) -> dict[str, Any]:
    # Imported late: a child's peak memory starts from that of this process.
    import peers

    model = scratch / "model"
    porsa.run("model", "export", model)
    onnx = peers.export_onnx(model, scratch / "f32.onnx")
    ours = porsa.first("model", "time", work, "--device", "cpu")
    encoder = {
        "porsa": {key: ours[key] for key in ("median_ms", "tokens_per_s")},
        "onnxruntime_int8": peers.time_work(peers.onnxruntime_int8(onnx), model, work),
        "openvino_bf16": peers.time_work(peers.openvino_bf16(onnx), model, work),
    }
    run = ("train", "--device", "cpu", "--squad", squad, "--out", scratch / "run", "--stop-after", TRAINING_STEPS)
    training = {
        "porsa": porsa.first(*run)["tokens_per_s"],
        "pytorch_bf16_full": peers.pytorch_training(model, squad, TRAINING_STEPS, low_rank=False),
        "pytorch_bf16_low_rank": peers.pytorch_training(model, squad, TRAINING_STEPS, low_rank=True),
    }
    return {"encoder": encoder, "training_tokens_per_s": training}


def ratios(figures: dict[str, Any]) -> dict[str, float]:
    """How many times as fast porsa is."""
    encoder, training = figures["encoder"], figures["training_tokens_per_s"]
    fastest_ms = min(peer["median_ms"] for name, peer in encoder.items() if name != "porsa")
    found = {
        "encoder_to_onnxruntime": encoder["porsa"]["tokens_per_s"] / encoder["onnxruntime_int8"]["tokens_per_s"],
        "training_to_pytorch": training["porsa"] / max(rate for name, rate in training.items() if name != "porsa"),
        **{f"ask_{effort}_to_fastest_peer": fastest_ms / ms for effort, ms in figures["ask_median_ms"].items()},
    }
    return {name: round(ratio, 2) for name, ratio in found.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--porsa", type=Path, default=Path("target/release/porsa"))
    parser.add_argument("--news", type=Path, required=True, help="articles to import")
    parser.add_argument("--questions", type=Path, required=True, help="JSON Lines of questions about them")
    parser.add_argument("--squad", type=Path, required=True, help="a SQuAD file of 1,000 or more paragraphs")
    parser.add_argument("--work", type=Path, help="the peers' questions and passages [default: from porsa search]")
    parser.add_argument("--pages", type=Path, required=True, help="a folder with a folder of labelled pages for a site")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS, help="the parts to measure")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        porsa = Porsa(arguments.porsa, scratch / "data")
        figures: dict[str, Any] = {}
        if "answering" in arguments.only:
            figures |= commands(porsa, arguments.news, arguments.questions, scratch)
            work = arguments.work or retrieved_work(porsa, arguments.questions, scratch / "work.jsonl")
            figures |= models(porsa, work, arguments.squad, scratch)
            figures["ratios"] = ratios(figures)
        if "extraction" in arguments.only:
            figures["extraction"] = crawl.extraction(porsa, arguments.pages)
        if "crawl" in arguments.only:
            porsa.run("import", arguments.news)
            bodies = [article["body"] for article in porsa.run("export").rows]
            figures["crawl"] = crawl.long_crawl(Porsa(arguments.porsa, scratch / "crawled"), STORIES, bodies)
    print(json.dumps(figures, indent=2))


if __name__ == "__main__":
    main()
