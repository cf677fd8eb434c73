#!/usr/bin/env bash
# Rebuilds en_ewt.tar.gz. README.md in this folder says where the inputs come from.
# usage: pretrained/build_en_ewt.sh EWT_FOLDER MASC_TAGGED SPACY_MODEL WORK
set -euo pipefail
ewt=$1 masc=$2 spacy_model=$3 work=$4 here=$(dirname "$0")
mkdir -p "$work"

python "$here/export_vectors.py" "$spacy_model" "$ewt/train.conllu" "$work/vectors.txt"
python "$here/export_masc.py" "$masc" "$work/masc.txt" "$ewt/dev.conllu" "$ewt/test.conllu"

lstm-minus train transformer -s "$work/teacher" -o '{
  "train_data_path": "'"$ewt"'/train.conllu", "validation_data_path": "'"$ewt"'/dev.conllu",
  "model.input_layer.model_name": "FacebookAI/roberta-base", "model.precision": "bfloat16"}'
lstm-minus parse "$work/teacher" "$work/masc.txt" --format lines -o "$work/masc.conllu"

lstm-minus train "$here/en_ewt.jsonnet" -s "$work/student" -o '{
  "train_data_path": ["'"$ewt"'/train.conllu", "'"$work"'/masc.conllu"],
  "validation_data_path": "'"$ewt"'/dev.conllu",
  "model.input_layer.vectors.pretrained_file": "'"$work"'/vectors.txt"}'
python "$here/pack.py" "$work/student/model.tar.gz" "$here/en_ewt.tar.gz"
