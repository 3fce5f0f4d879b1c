"""Articles for archives larger than the real one."""

import json
import random
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

SENTENCES_IN_A_PARAGRAPH = 2


def reshuffled(articles: list[Any]) -> Iterator[bytes]:
    """Endless JSON lines. Each has a real article's title, date and length, and sentences from all over its source."""
    chance, pools, shapes = random.Random(1), defaultdict[str, list[bytes]](list), []
    for article in articles:
        sentences = re.split(r"(?<=[.!؟])\s+|\n", article["body"])
        pools[article.get("source")] += [json.dumps(one, ensure_ascii=False)[1:-1].encode() for one in sentences]
        fields = {key: article.get(key) for key in ("title", "published", "source", "category")}
        shapes.append((json.dumps(fields, ensure_ascii=False)[1:-1].encode(), article.get("source"), len(sentences)))
    while True:
        fields_json, source, count = chance.choice(shapes)
        drawn = chance.choices(pools[source], k=count)
        starts = range(0, count, SENTENCES_IN_A_PARAGRAPH)
        body = b"\\n".join(b" ".join(drawn[start : start + SENTENCES_IN_A_PARAGRAPH]) for start in starts)
        yield b'{"id": "made-%x", %s, "body": "%s"}\n' % (chance.getrandbits(60), fields_json, body)
