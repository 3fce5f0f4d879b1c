#!/usr/bin/env bash
# Trains and calibrates the shipped adapter, into OUT/model. Run it again to resume.
# Usage: recipe.sh DATA OUT. README.md here says what DATA holds.
set -euo pipefail
data=$1 out=$2
porsa=("${PORSA:-porsa}" --data "$out/archive" --device cpu --threads 2)
squad=$data/squad
news=$data/questions/news-train.jsonl
common=(
    --articles "$data/questions/trainable-articles.txt" --resume
    --dev-squad "$squad"/dev/{news,parsinlu}.json.gz --dev-questions "$data/questions/news-dev.jsonl"
)

"${porsa[@]}" import "$data/news"

# Everything once.
"${porsa[@]}" train --out "$out/first" --learning-rate 1e-3 --checkpoint-every 1000 "${common[@]}" \
    --squad "$squad"/train/{pquad,persianqa,english-squad,news}.json.gz --questions "$news"

# Persian only, with the questions over the archive twice.
"${porsa[@]}" train --model "$out/first" --out "$out/model" --learning-rate 5e-4 --seed 1 --checkpoint-every 700 \
    "${common[@]}" --squad "$squad"/train/{pquad,persianqa}.json.gz --questions "$news" "$news"

"${porsa[@]}" model calibrate --model "$out/model" --squad "$squad"/dev/{pquad,farsiquad}.json.gz --questions "$news"
