"""Times each command, endpoint and library call on usual and awkward inputs."""

import json
import random
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from porsa_binary import Porsa, write_rows
from serving import Client, served

LONG_ID = "the-long-article"
LONG_BYTES = 2_000_000
PLANTED = "مدیر رصدخانه زرین‌کوه فرزانه نیک‌آیین است."
ASKED_OF_IT = "مدیر رصدخانه زرین‌کوه کیست؟"
USUAL = "سخنگوی شورای نگهبان کیست؟"
PRICE = "قیمت هر گرم طلای ۱۸ عیار چقدر بود؟"
COMMON = "این کار در ایران و کشور برای مردم چه بود؟"
# A call is repeated, and its best time kept, until this many runs or seconds.
RUNS, SECONDS = 3, 2


def long_text(articles: list[Any]) -> str:
    """Real paragraphs, with one invented fact two thirds of the way in."""
    lines, size = list[str](), 0
    for article in random.Random(1).sample(articles, len(articles)):
        lines.append(article["body"])
        size += len(article["body"].encode())
        if size >= LONG_BYTES:
            break
    lines.insert(len(lines) * 2 // 3, PLANTED)
    return "\n".join(lines)


def cases(text: str) -> dict[str, tuple[str, dict[str, Any]]]:
    long_question = " ".join(text.split()[5000:5196]) + ". " + USUAL
    questions: dict[str, dict[str, Any]] = {
        "usual": {"question": USUAL},
        "200 words": {"question": long_question},
        "common words": {"question": COMMON},
        "of the 2 MB article": {"question": ASKED_OF_IT},
        "one day": {"question": PRICE, "from": "1399/05/12", "to": "1399/05/12"},
        "one small source": {"question": COMMON, "source": "tabnak"},
        "ten years": {"question": COMMON, "from": "1390", "to": "1399"},
        "k of 1,000": {"question": USUAL, "k": 1000},
    }
    return {f"{call}, {name}": (call, row) for call in ("ask", "search") for name, row in questions.items()} | {
        "ask, dated": ("ask", {"question": "قیمت طلا در مرداد ۹۹ چقدر بود؟"}),
        "ask, the latest": ("ask", {"question": "آخرین قیمت طلا چقدر است؟"}),
        "search, common phrase": ("search", {"question": '"در این"'}),
        "timeline, a year": ("timeline", {"question": PRICE, "from": "1399", "to": "1399"}),
        "timeline, common words": ("timeline", {"question": COMMON}),
        "read, usual": ("read", {"question": ASKED_OF_IT, "context": text[:500] + PLANTED}),
        "read, 2 MB": ("read", {"question": ASKED_OF_IT, "context": text}),
        "classify, usual": ("classify", {"question": USUAL}),
        "classify, 200 words": ("classify", {"question": long_question}),
        "show, 2 MB": ("show", {"question": LONG_ID}),
        "status": ("status", {"question": ""}),
    }


def best_ms(run: Callable[..., object], *arguments: object) -> float:
    times = list[float]()
    while len(times) < RUNS and sum(times) < SECONDS:
        start = time.perf_counter()
        run(*arguments)
        times.append(time.perf_counter() - start)
    return round(min(times) * 1000, 1)


def measure(porsa: Porsa, articles: list[Any], scratch: Path) -> dict[str, Any]:
    """Milliseconds for a fresh process, over HTTP and in the library. The archive is left as it was."""
    text = long_text(articles)
    long, every = write_rows(scratch / "long.jsonl", [{"id": LONG_ID, "body": text}]), cases(text)

    def quietly(*arguments: object) -> None:
        assert subprocess.call(porsa.command(*arguments), stdout=subprocess.DEVNULL) in (0, 1), arguments

    def command(call: str, row: dict[str, Any]) -> None:
        if call == "timeline":
            quietly(call, row["question"], *(f"--{key}={row[key]}" for key in row if key != "question"))
        elif call in ("show", "status"):
            quietly(call, *filter(None, [row["question"]]))
        else:
            quietly(call, "--batch", write_rows(scratch / "row.jsonl", [row]))

    figures: dict[str, Any] = {"import, 2 MB": round(porsa.run("import", long).seconds * 1000)}
    with served(porsa, scratch) as (address, _):
        for name, (call, row) in every.items():
            get = {"show": f"/v1/article?id={LONG_ID}", "status": "/v1/status"}.get(call)
            request = (get,) if get else (f"/v1/{call}", row)
            figures[name] = [best_ms(command, call, row), best_ms(Client(address).send, *request)]
    batch = write_rows(scratch / "calls.jsonl", [row | {"id": call} for call, row in every.values()] * 2)
    library = subprocess.check_output([porsa.binary.parent / "examples/time_calls", porsa.data, batch]).split()
    for name, took in zip(every, library[len(every) :], strict=True):
        figures[name].append(round(json.loads(took), 1))
    others = {
        "ask --over, 2 MB": ("ask", ASKED_OF_IT, "--over", long),
        "export": ("export",),
        "index, nothing to do": ("index",),
        "remove --dry-run": ("remove", "--to", "1399", "--dry-run"),
    }
    figures |= {name: best_ms(quietly, *arguments) for name, arguments in others.items()}
    return figures | {"remove, 2 MB": round(porsa.run("remove", LONG_ID).seconds * 1000)}
