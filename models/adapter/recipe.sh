#!/usr/bin/env bash
# Trains and calibrates the shipped models, into OUT/model. Run it again to resume.
# Usage: recipe.sh DATA OUT. README.md here says what DATA holds. It needs jq.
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
"${porsa[@]}" train --model "$out/first" --out "$out/second" --learning-rate 5e-4 --seed 1 --checkpoint-every 700 \
    "${common[@]}" --squad "$squad"/train/{pquad,persianqa}.json.gz --questions "$news" "$news"

# Mostly the further questions beside this script. The last checkpoint is kept.
further=$(dirname "$0")/questions.jsonl
"${porsa[@]}" train --model "$out/second" --out "$out/third" --learning-rate 7e-4 --seed 2 --resume \
    --articles "$data/questions/trainable-articles.txt" \
    --squad "$squad"/train/{pquad,persianqa}.json.gz --questions "$news" "$further" "$further"

# Part of the way back, since that round cost a point on questions that people wrote.
rm -f "$out/model/adapter.safetensors"
"${porsa[@]}" model blend --model "$out/second" "$out/third" --share 0.7 --out "$out/model"

# The ranker, which ships as index/ranker.json. With news questions alone it does worse than BM25 on people's, so its
# archive also has the public sets' contexts, with up to three questions on each of PersianQA's and one on PQuAD's.
gzip -dc "$squad"/train/{persianqa,pquad}.json.gz | jq -sc '
    [to_entries[] | (3 - 2 * .key) as $most | .value.data[].paragraphs[] | .qas |= map(select(.answers != []))[:$most]]
    | to_entries[] | .value + {id: "p\(.key + 1)"}' >"$out/public.jsonl"
jq -c '.id as $article | .qas[] | {question, answers: [.answers[].text], $article}' "$out/public.jsonl" >"$out/public-questions.jsonl"
head -n 3568 "$further" >"$out/some.jsonl"
mixed=("${PORSA:-porsa}" --data "$out/mixed")
jq -c '{id, body: .context}' "$out/public.jsonl" | "${mixed[@]}" import "$data/news" -
"${mixed[@]}" train --part ranker --out "$out/model" --questions "$news" "$out/some.jsonl" "$out/public-questions.jsonl"

# The classifier, which ships as src/classifying/classifier.crf.zst.
"${porsa[@]}" train --part classifier --out "$out/model" --questions "$news" "$news" "$further" --treebank "$data"/pos/*.gz

"${porsa[@]}" model calibrate --model "$out/model" --squad "$squad"/dev/{pquad,farsiquad}.json.gz --questions "$news"
