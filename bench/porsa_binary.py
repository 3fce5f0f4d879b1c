"""Drives the porsa binary."""

import json
import os
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass
class Run:
    rows: list[Any]
    seconds: float
    peak_mb: float


@dataclass
class Porsa:
    binary: Path
    data: Path

    def run(self, *arguments: object) -> Run:
        command = [str(part) for part in (self.binary.resolve(), "--json", "--data", self.data, *arguments)]
        start = time.perf_counter()
        child = subprocess.Popen(command, stdout=subprocess.PIPE)
        assert child.stdout
        rows = [json.loads(line) for line in child.stdout]
        _, status, usage = os.wait4(child.pid, 0)
        if os.waitstatus_to_exitcode(status) not in (0, 1):
            raise SystemExit(f"failed: {' '.join(command)}")
        return Run(rows, time.perf_counter() - start, usage.ru_maxrss / 1024)

    def first(self, *arguments: object) -> Any:
        return self.run(*arguments).rows[0]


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
