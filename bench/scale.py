"""Measures import, rebuild, search and ask as the archive grows."""

import shutil
from itertools import islice
from pathlib import Path
from typing import Any

import calls
from made_up import reshuffled
from porsa_binary import Porsa

SIZES = [270_000, 1_000_000]


def measure(porsa: Porsa, news: Path, batch: Path, scratch: Path) -> list[dict[str, Any]]:
    """Each archive is the real one and then made-up articles, imported in one go."""
    articles, made = porsa.run("export").rows, scratch / "made.jsonl"
    lines, count, figures = reshuffled(articles), len(articles), []
    for size in [count, *SIZES]:
        with made.open("ab") as file:
            file.writelines(islice(lines, size - count))
        grown, count = Porsa(porsa.binary, scratch / "grown"), size
        imported = grown.run("import", news, *([made] if size > len(articles) else []))
        grown.run("search", "--batch", batch)
        searched = grown.run("search", "--batch", batch)
        asked, asked_of_real = grown.run("ask", "--batch", batch), porsa.run("ask", "--batch", batch)
        rebuilt, status = grown.run("index", "--rebuild"), grown.first("status")
        figures.append(
            {
                "articles": status["articles"],
                "passages": status["passages"],
                "import": {"seconds": round(imported.seconds, 1), "heap_mb": round(imported.heap_mb)},
                "rebuild": {"seconds": round(rebuilt.seconds, 1), "heap_mb": round(rebuilt.heap_mb)},
                "search_ms": round(searched.seconds * 1000 / len(searched.rows), 1),
                "ask": {"median_ms": asked.median_ms(), "heap_mb": round(asked.heap_mb)},
                "ask_to_real_archive": round(asked.median_ms() / asked_of_real.median_ms(), 2),
                "disk_mb": {name: disk_mb(grown.data / name) for name in ("archive.sqlite", "index")},
                "calls": calls.measure(grown, articles, scratch) if size != SIZES[0] else None,
            }
        )
        shutil.rmtree(grown.data)
    return figures


def disk_mb(path: Path) -> int:
    return round(sum(file.stat().st_size for file in [path, *path.rglob("*")]) / 1e6)
