"""Measures extraction beside trafilatura, and a long crawl that is killed again and again."""

import json
import os
import random
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from porsa_binary import Porsa, heap_mb

ROUNDS = 10
KILLS = 10
STORIES_IN_A_SITEMAP = 10_000


def extraction(porsa: Porsa, folder: Path) -> dict[str, Any]:
    """Each page has a .json beside it: url, title, published, and snippets to hold (with) and not (without)."""
    import trafilatura

    labels = {path.with_suffix(".html"): json.loads(path.read_text()) for path in sorted(folder.glob("*/*.json"))}
    arguments = [part for page, label in labels.items() for part in (page, "--url", label["url"])]
    figures = {}
    for name, options in {"profiles": [], "no_profiles": ["--no-profiles"]}.items():
        run = porsa.run("extract", "--threads", 1, *options, *arguments * ROUNDS)
        rate = round(len(run.rows) / run.seconds, 1)
        figures[name] = accuracy(run.rows[: len(labels)], list(labels.values())) | {"pages_per_s": rate}
    pages = [page.read_bytes() for page in labels]
    trafilatura.bare_extraction(pages[0], with_metadata=True)
    start = time.perf_counter()
    for page in pages * ROUNDS:
        trafilatura.bare_extraction(page, with_metadata=True, include_comments=False)
    theirs = len(pages) * ROUNDS / (time.perf_counter() - start)
    ratio = round(figures["profiles"]["pages_per_s"] / theirs, 2)
    return figures | {"trafilatura_pages_per_s": round(theirs, 1), "to_trafilatura": ratio}


def accuracy(articles: list[Any], labels: list[Any]) -> dict[str, float]:
    pairs = list(zip(articles, labels, strict=True))

    def held(kind: str) -> list[bool]:
        return [text in " ".join(article["body"].split()) for article, label in pairs for text in label[kind]]

    wanted, unwanted = held("with"), held("without")
    return {
        "pages": len(pairs),
        "snippet_f1": round(2 * sum(wanted) / (sum(wanted) + len(wanted) + sum(unwanted)), 3),
        "titles": sum(article.get("title") == label["title"] for article, label in pairs),
        "dates": sum(article.get("published") == label["published"] for article, label in pairs),
    }


class Site(ThreadingHTTPServer):
    """A Nastooh-like site on loopback, whose stories are made from `bodies`."""

    def __init__(self, stories: int, bodies: list[str]) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.stories, self.bodies, self.served = stories, bodies, 0

    def page(self, path: str) -> str | None:
        match path.strip("/").split("/"):
            case ["sitemap.xml"]:
                parts = range(0, self.stories, STORIES_IN_A_SITEMAP)
                entries = "".join(f"<sitemap><loc>/part/{first}</loc></sitemap>" for first in parts)
                return f"<sitemapindex>{entries}</sitemapindex>"
            case ["part", first]:
                ids = range(int(first), min(self.stories, int(first) + STORIES_IN_A_SITEMAP))
                return "<urlset>" + "".join(f"<url><loc>/news/{n + 5_000_000}/x</loc></url>" for n in ids) + "</urlset>"
            case ["news", number, _]:
                self.served += 1
                head = "<meta name=generator content=www.nastooh.ir><meta name=dc.date content=2020-07-13>"
                body = self.bodies[int(number) % len(self.bodies)]
                return f"{head}<h1 class=title>{number}</h1><div class=item-text>{body}</div>"
        return None

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    server: Site

    def do_GET(self) -> None:
        page = self.server.page(self.path)
        body = (page or "").encode()
        self.wfile.write(b"HTTP/1.1 %d X\r\nContent-Length: %d\r\n\r\n%s" % (200 if page else 404, len(body), body))


def long_crawl(porsa: Porsa, stories: int, bodies: list[str]) -> dict[str, Any]:
    site = Site(stories, ["<p>" + body.replace("<", "&lt;").replace("\n", "<p>") + "<p>." for body in bodies])
    threading.Thread(target=site.serve_forever, daemon=True).start()
    url = f"http://127.0.0.1:{site.server_port}/sitemap.xml"
    command = [os.fspath(porsa.binary), "--data", os.fspath(porsa.data), "crawl", url, "--delay", "0"]
    start, heap, kills = time.perf_counter(), 0.0, 0
    for limit in [*sorted(random.Random(1).sample(range(stories), KILLS)), 10 * stories]:
        child = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        while site.served < limit and child.poll() is None:
            heap = max(heap, heap_mb(child.pid) or 0)
            time.sleep(0.02)
        kills += child.poll() is None
        child.kill()
        child.wait()
    seconds = round(time.perf_counter() - start)
    counts = porsa.first("status")
    return {
        "stories": stories,
        "articles": counts["articles"],
        "doubled": counts["earlier_revisions"],
        "kills": kills,
        "fetched": site.served,
        "seconds": seconds,
        "peak_heap_mb": round(heap),
    }
