#!/usr/bin/env bash
# Trains and calibrates the shipped models, into OUT/model. Run it again to resume.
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

# The ranker and the classifier, which ship as index/ranker.json and src/classifying/classifier.crf.zst.
further=$(dirname "$0")/questions.jsonl
head -n 3568 "$further" >"$out/some.jsonl"
"${porsa[@]}" train --part ranker --out "$out/model" --questions "$news" "$out/some.jsonl"
"${porsa[@]}" train --part classifier --out "$out/model" --questions "$news" "$news" "$further" --treebank "$data"/pos/*.gz

# Everything once.
"${porsa[@]}" train --out "$out/first" --learning-rate 1e-3 --checkpoint-every 1000 "${common[@]}" \
    --squad "$squad"/train/{pquad,persianqa,english-squad,news}.json.gz --questions "$news"

# Persian only, with the questions over the archive twice.
"${porsa[@]}" train --model "$out/first" --out "$out/second" --learning-rate 5e-4 --seed 1 --checkpoint-every 700 \
    "${common[@]}" --squad "$squad"/train/{pquad,persianqa}.json.gz --questions "$news" "$news"

# Mostly the further questions beside this script. The last checkpoint is kept.
"${porsa[@]}" train --model "$out/second" --out "$out/model" --learning-rate 7e-4 --seed 2 --resume \
    --articles "$data/questions/trainable-articles.txt" \
    --squad "$squad"/train/{pquad,persianqa}.json.gz --questions "$news" "$further" "$further"

"${porsa[@]}" model calibrate --model "$out/model" --squad "$squad"/dev/{pquad,farsiquad}.json.gz --questions "$news"
