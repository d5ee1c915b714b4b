#!/usr/bin/env bash
# Install what is missing, train a tiny model offline, and show one sentence under each dial.
#
#   bash recipes/quickstart.sh [--out RUN]      (default: runs/quickstart)
set -euo pipefail
# shellcheck source=recipes/lib/stages.sh
source "$(dirname "$0")/lib/stages.sh"

if (($# == 2)) && [[ $1 == --out ]]; then
  run=$(absolute "$2")
elif (($# == 0)); then
  run=$root/runs/quickstart
else
  die "usage: bash recipes/quickstart.sh [--out RUN]"
fi
corpus=$run/corpus
data_folder=$run/data
updates=300
batch_tokens=1024
schedule=linear_decay
train_flags=(
  --arch additive_transformer_small --dropout 0
  --encoder-layers 2 --decoder-layers 2 --encoder-embed-dim 64 --encoder-ffn-embed-dim 256
  --optimizer muon --lr 1e-2 --log-format tqdm
)

ensure_environment sacrebleu
stage cheap "$corpus" "$root/data_prep/toy.py" -- python -m data_prep.toy "$corpus"
prepare_data
LOGLEVEL=WARNING train_model
export_model

sentence="You need Anna's bike tomorrow."
requests=(
  neutral
  politeness=polite politeness=informal
  length=0.75 length=1.25
  monotonicity=0.05 monotonicity=0.35
)
say "$sentence"
printf '%s\n' "${requests[@]}" >"$run/requests.txt"
for _ in "${requests[@]}"; do echo "$sentence"; done |
  control translate "$run/model" --attr-file "$run/requests.txt" |
  paste "$run/requests.txt" - | expand -t 24

printf '\nThis model knows only the sentences in %s.\n' "$corpus"
printf 'To try others:  echo "We rent Tom'\''s boat soon." | %q -m fairseq_control translate %q --attr-weights length=1.2\n' \
  "$(command -v python)" "$run/model"
printf 'For a real model: bash recipes/tatoeba.sh --out runs/tatoeba\n'
