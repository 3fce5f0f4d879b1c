"""Writes the logits that transformers gives for a tiny seeded model of each architecture."""

import json
from pathlib import Path
from typing import Any

import torch
from transformers import AutoConfig, AutoModelForQuestionAnswering, AutoModelForSequenceClassification

OUT = Path(__file__).parent.parent / "models/tests/transformers-logits.json"
SEPARATOR = 2
IDS = [0, 11, 52, 7, SEPARATOR, *(5 + place * 7 % 90 for place in range(30)), SEPARATOR]
COMMON = {"vocab_size": 100, "max_position_embeddings": 80, "pad_token_id": 1}
BERT = {"hidden_size": 64, "intermediate_size": 128, "num_attention_heads": 2, "num_hidden_layers": 2}
SETTINGS: dict[str, dict[str, Any]] = {
    "bert": BERT,
    "albert": {**BERT, "embedding_size": 32},
    "distilbert": {"dim": 64, "hidden_dim": 128, "n_heads": 2, "n_layers": 2},
    "xlm-roberta": {**BERT, "type_vocab_size": 1},
    "deberta-v2": {
        **BERT,
        "pooler_hidden_size": 64,
        "relative_attention": True,
        "position_buckets": 16,
        "norm_rel_ebd": "layer_norm",
        "share_att_key": True,
        "pos_att_type": ["p2c", "c2p"],
        "position_biased_input": False,
    },
}


def seeded(name: str, shape: torch.Size) -> torch.Tensor:
    state, values = 0, []
    for byte in name.encode():
        state = (state * 31 + byte) % 2**32
    for _ in range(shape.numel()):
        state = (state * 1_664_525 + 1_013_904_223) % 2**32
        values.append(((state >> 16) / 32_768 - 1) * 0.2 + name.lower().endswith("norm.weight"))
    return torch.tensor(values).reshape(shape)


def case(model_type: str, is_reader: bool) -> dict[str, Any]:
    labels = 2 if is_reader or model_type == "distilbert" else 1
    config = AutoConfig.for_model(model_type, num_labels=labels, **COMMON, **SETTINGS[model_type])
    kind: Any = AutoModelForQuestionAnswering if is_reader else AutoModelForSequenceClassification
    model = kind.from_config(config).eval()
    shapes = {name: tensor.shape for name, tensor in model.state_dict().items()}
    model.load_state_dict({name: seeded(name, shape) for name, shape in shapes.items()})
    inputs = {"input_ids": torch.tensor([IDS])}
    if model_type in ("bert", "albert"):
        inputs["token_type_ids"] = torch.tensor([[int(place > IDS.index(SEPARATOR)) for place in range(len(IDS))]])
    output = model(**inputs)
    if is_reader:
        logits = torch.stack([output.start_logits[0], output.end_logits[0]], dim=1).flatten()
    else:
        logits = output.logits[0] if labels == 1 else output.logits[0].diff()
    config_json = json.loads(config.to_json_string())
    return {"config": config_json, "shapes": shapes, "logits": [round(value, 6) for value in logits.tolist()]}


if __name__ == "__main__":
    cases = {name: {"reader": case(name, True), "reranker": case(name, False)} for name in SETTINGS}
    OUT.write_text(json.dumps({"ids": IDS, **cases}) + "\n")
