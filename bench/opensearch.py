"""Measures indexing beside OpenSearch's own Persian analyzer, and porsa on a cluster."""

import json
import subprocess
import time
import urllib.request
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from porsa_binary import Porsa

NODES = Path(__file__).parent.parent / ".ci/opensearch"
URL = "http://127.0.0.1:19201"
ROUNDS = 3
PASSAGES_IN_A_REQUEST = 4000
# Like porsa's: text with positions, filters, and a pointer in place of stored text.
PEER = {
    "settings": {"number_of_replicas": 0, "refresh_interval": -1, "translog.durability": "async"},
    "mappings": {
        "_source": {"enabled": False},
        "properties": {
            "text": {"type": "text", "analyzer": "persian"},
            "source": {"type": "keyword", "doc_values": False},
            "article": {"type": "keyword", "doc_values": False},
            "day": {"type": "date", "index": False},
            **{name: {"type": "long", "index": False} for name in ("sequence", "start", "end")},
        },
    },
}


@contextmanager
def running(*nodes: str) -> Iterator[None]:
    try:
        subprocess.run([NODES, "start", *nodes], check=True)
        yield
    finally:
        subprocess.run([NODES, "stop", *nodes], check=True)


def call(method: str, path: str, body: Any = None) -> Any:
    data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
    request = urllib.request.Request(f"{URL}/{path}", data, {"Content-Type": "application/json"}, method=method)
    return json.load(urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request))


def passages() -> Iterator[dict[str, Any]]:
    """porsa's own passages, from the index that it has filled."""

    def documents(query: Any) -> Iterator[Any]:
        page = call("POST", "porsa/_search?scroll=2m", {"size": 5000, "sort": "_doc", **query})
        while page["hits"]["hits"]:
            yield from page["hits"]["hits"]
            page = call("POST", "_search/scroll", {"scroll": "2m", "scroll_id": page["_scroll_id"]})

    articles = {hit["_id"]: hit["_source"]["history"] for hit in documents({"query": {"exists": {"field": "shelf"}}})}
    columns = ["article", "sequence", "start", "end"]
    for hit in documents({"query": {"exists": {"field": "start"}}, "docvalue_fields": columns}):
        place = {name: values[0] for name, values in hit["fields"].items()}
        article = articles[place["article"]]
        text = article["body"].encode()[place["start"] : place["end"]].decode()
        yield place | {
            "text": [article.get("title"), text],
            "source": article.get("source"),
            "day": article.get("published"),
        }


def indexing(porsa: Porsa) -> dict[str, Any]:
    """The peer gets its passages ready cut and serialised, and each side's best round counts."""
    with running("1"):
        porsa.run("index", "--opensearch", URL)
        lines = [f'{{"index":{{}}}}\n{json.dumps(passage, ensure_ascii=False)}\n' for passage in passages()]
        call("DELETE", "porsa.*")
        starts = range(0, len(lines), PASSAGES_IN_A_REQUEST)
        requests = ["".join(lines[start : start + PASSAGES_IN_A_REQUEST]).encode() for start in starts]
        theirs = []
        for _ in range(ROUNDS):
            call("PUT", "peer", PEER)
            start = time.perf_counter()
            with ThreadPoolExecutor(3) as pool:
                replies = list(pool.map(lambda body: call("POST", "peer/_bulk?filter_path=errors", body), requests))
            call("POST", "peer/_flush")
            call("POST", "peer/_refresh")
            theirs.append(time.perf_counter() - start)
            assert not any(reply["errors"] for reply in replies) and call("GET", "peer/_count")["count"] == len(lines)
            call("DELETE", "peer")
    ours = min(porsa.run("index", "--rebuild").seconds for _ in range(ROUNDS))
    seconds = {"porsa_s": ours, "opensearch_s": min(theirs), "to_opensearch": min(theirs) / ours}
    return {"passages": len(lines)} | {name: round(value, 2) for name, value in seconds.items()}


def cluster(porsa: Porsa, questions: Path, scratch: Path) -> dict[str, Any]:
    """Two nodes and two shards, asked by a process with no archive."""
    option = ("--opensearch", f"{URL},http://127.0.0.1:19202")
    with running("1", "2"):
        synced = porsa.run("index", *option, "--shards", 2)
        call("POST", "porsa/_flush")
        size = call("GET", "porsa/_stats/store")["_all"]["primaries"]["store"]["size_in_bytes"]
        remote = Porsa(porsa.binary, scratch / "nothing").first("eval", *option, "--questions", questions)
    local = porsa.first("eval", "--questions", questions)
    return {
        "sync_s": round(synced.seconds, 1),
        "primary_bytes_a_passage": round(size / porsa.first("status")["passages"]),
        **{key: {"cluster": remote[key], "embedded": local[key]} for key in ("f1", "median_ms")},
    }
