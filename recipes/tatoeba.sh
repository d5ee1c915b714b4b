#!/usr/bin/env bash
# usage: bash recipes/tatoeba.sh [--lang de|ja|fr] [--data DIR] --out RUN [OPTION...] [-- FLAGS]
#
# Trains a small model with dials on Tatoeba's everyday sentences, and reports on it.
# Leaves RUN/data, RUN/checkpoints, RUN/model and RUN/report.
# DIR holds train, valid and test text (train.en, train.de, …), or manythings.org's zip or its text file.
#
#   --lang LANG             the target language (default: de; for ja, --updates defaults to 600)
set -euo pipefail
# shellcheck source=recipes/lib/stages.sh
source "$(dirname "$0")/lib/stages.sh"

own_options=--lang
updates=1300
batch_tokens=4096
schedule=linear_decay
train_flags=(
  --arch additive_transformer_small --dropout 0
  --optimizer muon --adam-betas '(0.9,0.98)' --weight-decay 0.01 --lr 4e-3
)
parse_options "$@"
if [[ $target_lang == ja ]]; then
  was_given --updates || updates=600
  prepare_flags=(--separate-vocabularies)
  train_flags+=(--training-strength 0.5) # at 1, set phrases stay polite
fi

ensure_environment sacrebleu
[[ $target_lang != ja ]] || ensure_extra ja
fetch_corpus "tatoeba-$target_lang"
prepare_data
train_model
export_model
write_report "add=$run/model"
