"""Drives the porsa binary."""

import json
import os
import statistics
import subprocess
import threading
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass
class Run:
    rows: list[Any]
    seconds: float
    peak_mb: float
    heap_mb: float

    def median_ms(self) -> float:
        return round(float(statistics.median(row["took_ms"] for row in self.rows)), 1)


@dataclass
class Porsa:
    binary: Path
    data: Path

    def command(self, *arguments: object) -> list[str]:
        return [str(part) for part in (self.binary.resolve(), "--json", "--data", self.data, *arguments)]

    def run(self, *arguments: object) -> Run:
        command, start = self.command(*arguments), time.perf_counter()
        child = subprocess.Popen(command, stdout=subprocess.PIPE)
        assert child.stdout
        heaps = [0.0]

        def watch() -> None:
            while (heap := heap_mb(child.pid)) is not None:
                heaps.append(heap)
                time.sleep(0.05)

        threading.Thread(target=watch, daemon=True).start()
        output = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        if os.waitstatus_to_exitcode(status) not in (0, 1):
            raise SystemExit(f"failed: {' '.join(command)}")
        return Run([json.loads(line) for line in output.splitlines()], seconds, usage.ru_maxrss / 1024, max(heaps))

    def first(self, *arguments: object) -> Any:
        return self.run(*arguments).rows[0]


def heap_mb(pid: int) -> float | None:
    """Memory that is not a mapped file. None once the process has ended."""
    try:
        fields = Path(f"/proc/{pid}/status").read_text().partition("RssAnon:")[2].split()
    except OSError:
        return None
    return int(fields[0]) / 1024 if fields else None


def read_rows(path: Path) -> list[Any]:
    with path.open() as file:
        return [json.loads(line) for line in file]


def write_rows(path: Path, rows: list[Any]) -> Path:
    path.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows))
    return path


def retrieved_work(porsa: Porsa, questions: Path, path: Path) -> Path:
    """The twenty passages that a two-model pipeline would rerank for each of the first 40 questions."""
    found = porsa.run("search", "--batch", questions, "-k", 20).rows
    work = [
        {"question": row["question"], "passages": [f"{hit['title']}\n{hit['text']}" for hit in result["hits"]]}
        for row, result in zip(read_rows(questions), found, strict=True)
        if result["hits"]
    ]
    return write_rows(path, work[:40])
