# /// script
# dependencies = ["transformers==4.57.6"]
# ///
"""Scores predictions with transformers' SQuAD scorer, which its later releases lack. Run it with `uv run`."""

import json
import sys
from types import SimpleNamespace

from transformers.data.metrics.squad_metrics import squad_evaluate

rows, predictions = json.load(sys.stdin)
examples = [SimpleNamespace(qas_id=str(row["id"]), answers=row["answers"]) for row in rows]
print(json.dumps(squad_evaluate(examples, predictions)))
