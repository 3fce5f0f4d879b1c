"""Measures `porsa serve`: what HTTP adds, its rate, and five minutes under load with an import running."""

import http.client
import json
import math
import random
import statistics
import subprocess
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from made_up import reshuffled
from porsa_binary import Porsa, heap_mb

SOAK_SECONDS = 300
# Of the import, which goes on for the whole time.
ARTICLES_A_SECOND = 100


class Client:
    def __init__(self, address: str) -> None:
        self.connection = http.client.HTTPConnection(address)

    def send(self, path: str, row: Any = None) -> tuple[http.client.HTTPResponse, bytes]:
        self.connection.request("POST" if row else "GET", path, row and json.dumps(row, ensure_ascii=False).encode())
        response = self.connection.getresponse()
        assert response.status in (200, 429, 503), (path, response.status)
        return response, response.read()

    def call(self, path: str, row: Any = None) -> tuple[str, Any, float]:
        """The outcome, the reply and the milliseconds."""
        start = time.perf_counter()
        (response, text), took = self.send(path, row), (time.perf_counter() - start) * 1000
        reply = json.loads(text)
        if response.status in (429, 503) and response.getheader("Retry-After") and reply["error"]:
            return "refused", reply, took
        return "right" if response.status == 200 and (not row or is_sound(row, reply)) else "wrong", reply, took


def is_sound(row: Any, reply: Any) -> bool:
    """The archive is changing, so a right result is one for this question whose evidence holds its answers."""
    quotes = ((one["text"], [e["passage"][e["start"] : e["end"]] for e in one["evidence"]]) for one in reply["answers"])
    is_whole = reply["answers"] and not reply.get("partial")
    return reply["question"] == row["question"] and is_whole and all(text in spans for text, spans in quotes)


def load(address: str, rows: Iterator[Any], clients: int, seconds: float = math.inf) -> dict[str, float]:
    start = time.perf_counter()

    def ask(_: int) -> list[str]:
        client, outcomes = Client(address), []
        while time.perf_counter() - start < seconds and (row := next(rows, None)):
            outcomes.append(client.call("/v1/ask", row)[0])
        return outcomes

    with ThreadPoolExecutor(clients) as pool:
        outcomes = [outcome for some in pool.map(ask, range(clients)) for outcome in some]
    counts = {kind: outcomes.count(kind) for kind in ("right", "refused", "wrong")}
    return counts | {"per_s": round(counts["right"] / (time.perf_counter() - start), 1)}


def soak(porsa: Porsa, address: str, pid: int, rows: list[Any], lines: Iterator[bytes]) -> dict[str, Any]:
    importer = subprocess.Popen(porsa.command("import", "-"), stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    ended = threading.Event()

    def feed() -> None:
        assert importer.stdin
        while not ended.wait(1):
            importer.stdin.writelines(islice(lines, ARTICLES_A_SECOND))
            importer.stdin.flush()

    with ThreadPoolExecutor(2) as pool:
        feeding, loading = pool.submit(feed), pool.submit(load, address, cycle(rows), 64, SOAK_SECONDS)
        client, heaps, health = Client(address), [], []
        while not loading.done():
            time.sleep(1)
            heaps.append(heap_mb(pid) or 0)
            health.append(client.call("/health")[2])
        ended.set()
        feeding.result()
    early, late = (statistics.median(heaps[end - 20 : end]) for end in (70, len(heaps)))
    return loading.result() | {
        "imported": json.loads(importer.communicate()[0])["added"],
        "heap_mb": {"after_a_minute": round(early), "at_the_end": round(late)},
        "slowest_health_ms": round(max(health)),
    }


@contextmanager
def served(porsa: Porsa, scratch: Path) -> Iterator[tuple[str, int]]:
    """A server's address and process id."""
    log = scratch / "serve.log"
    server = subprocess.Popen(porsa.command("serve", "--listen", "127.0.0.1:0"), stderr=log.open("w"))
    try:
        while "\n" not in log.read_text() and server.poll() is None:
            time.sleep(0.1)
        yield json.loads(log.read_text().split("\n")[0])["url"].split("/")[2], server.pid
    finally:
        server.terminate()
        server.wait()


def measure(porsa: Porsa, rows: list[Any], scratch: Path) -> dict[str, Any]:
    """It adds articles to the archive."""
    lines = reshuffled(porsa.run("export").rows)
    next(lines)
    # Hard questions may lie together, and then a part of the file is no measure of the whole.
    rows = random.Random(1).sample(rows, len(rows))
    with served(porsa, scratch) as (address, pid):
        client = Client(address)
        added = [took - reply["took_ms"] for _, reply, took in (client.call("/v1/ask", row) for row in rows[:100])]
        return {
            "http_adds_ms": round(statistics.median(added), 2),
            "8_clients": load(address, iter(rows), 8),
            "64_clients_and_import": soak(porsa, address, pid, rows, lines),
        }
