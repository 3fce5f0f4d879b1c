"""Times porsa beside its peers on the CPU, in one run, and prints each part's figures as a line of JSON."""

import argparse
import json
import statistics
import tempfile
from collections.abc import Callable
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any

import crawl
import opensearch
import scale
import serving
from porsa_binary import Porsa, read_rows, retrieved_work, write_rows

QUESTIONS = 200
STORIES = 100_000
TRAINING_STEPS = 20


class Bench:
    """Modules that need PyTorch are imported late: a child's peak memory starts from that of this process."""

    def __init__(self, arguments: argparse.Namespace, scratch: Path) -> None:
        self.scratch, self.data, self.porsa = scratch, arguments.data, Porsa(arguments.porsa, scratch / "data")
        self.news, self.questions = self.data / "news", self.data / "questions/news-dev.jsonl"
        self.imported = self.porsa.run("import", self.news)
        self.rows = read_rows(self.questions)
        self.batch = write_rows(scratch / "questions.jsonl", self.rows[:: len(self.rows) // QUESTIONS or 1])
        self.work = arguments.work or retrieved_work(self.porsa, self.questions, scratch / "work.jsonl")

    def squad(self, name: str) -> Path:
        return Path(self.data / f"squad/{name}.json.gz")

    @cached_property
    def model(self) -> Path:
        self.porsa.run("model", "export", self.scratch / "model")
        return self.scratch / "model"

    @cached_property
    def peer_times(self) -> dict[str, dict[str, float]]:
        import peers

        onnx = peers.export_onnx(self.model, self.scratch / "f32.onnx")
        runtimes = (peers.onnxruntime_int8, peers.openvino_bf16)
        return {runtime.__name__: peers.time_work(runtime(onnx), self.model, self.work) for runtime in runtimes}

    def to_fastest_peer(self, milliseconds: float) -> float:
        return round(min(peer["median_ms"] for peer in self.peer_times.values()) / milliseconds, 2)

    def answering(self) -> Any:
        run = self.porsa.run
        run("ask", self.rows[0]["question"])
        fresh, searched = [run("ask", row["question"]) for row in self.rows[:20]], run("search", "--batch", self.batch)
        efforts = ("fast", "balanced", "best")
        asked = {effort: run("ask", "--batch", self.batch, "--effort", effort).median_ms() for effort in efforts}
        return {
            "import": {"seconds": round(self.imported.seconds, 2), "peak_mb": round(self.imported.peak_mb)},
            "search_ms": round(searched.seconds * 1000 / len(searched.rows), 2),
            "classify_ms": round(run("classify", "--batch", self.questions).seconds * 1000 / len(self.rows), 2),
            "fresh_ask": {
                "median_s": round(statistics.median(one.seconds for one in fresh), 3),
                "peak_mb": round(max(one.peak_mb for one in fresh)),
            },
            "peers_work": {"porsa": self.porsa.first("model", "time", self.work), **self.peer_times},
            "ask": {name: {"median_ms": ms, "to_peer": self.to_fastest_peer(ms)} for name, ms in asked.items()},
        }

    def training(self) -> Any:
        import peers

        squad = self.squad("train/pquad")
        run = ("train", "--squad", squad, "--out", self.scratch / "run", "--stop-after", TRAINING_STEPS)
        figures = {"porsa": self.porsa.first(*run)["tokens_per_s"]}
        for low_rank, bf16 in product((True, False), repeat=2):
            name = f"pytorch_{'bf16' if bf16 else 'f32'}_{'low_rank' if low_rank else 'full'}"
            figures[name] = peers.pytorch_training(self.model, squad, TRAINING_STEPS, low_rank, bf16)
        return figures

    def published(self) -> Any:
        import published

        english, train, dev = map(self.squad, ("train/english-squad", "train/pquad", "dev/pquad"))
        return published.measure(self.porsa, english, train, dev, self.work, self.scratch)

    def extraction(self) -> Any:
        return crawl.extraction(self.porsa, self.data / "pages")

    def crawl(self) -> Any:
        bodies = [article["body"] for article in self.porsa.run("export").rows]
        return crawl.long_crawl(Porsa(self.porsa.binary, self.scratch / "crawled"), STORIES, bodies)

    def indexing(self) -> Any:
        return opensearch.indexing(self.porsa) | {"import_s": round(self.imported.seconds, 2)}

    def cluster(self) -> Any:
        return opensearch.cluster(self.porsa, self.questions, self.scratch)

    def scale(self) -> Any:
        return scale.measure(self.porsa, self.news, self.batch, self.scratch)

    def serving(self) -> Any:
        served = Porsa(self.porsa.binary, self.scratch / "served")
        served.run("import", self.news)
        figures = serving.measure(served, self.rows, self.scratch)
        return figures | {"8_clients_to_peer": self.to_fastest_peer(1000 / figures["8_clients"]["per_s"])}


PARTS: list[Callable[[Bench], Any]] = [
    *(Bench.answering, Bench.serving, Bench.indexing, Bench.cluster, Bench.scale),
    *(Bench.training, Bench.published, Bench.extraction, Bench.crawl),
]


def main() -> None:
    parts = {part.__name__: part for part in PARTS}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder laid out as docs/performance.md says")
    parser.add_argument("--porsa", type=Path, default=Path("target/release/porsa"))
    parser.add_argument("--work", type=Path, help="the peers' questions and passages [default: from porsa search]")
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts), help="the parts to measure")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(arguments, Path(folder))
        for name in arguments.only:
            print(json.dumps({name: parts[name](bench)}), flush=True)


if __name__ == "__main__":
    main()
