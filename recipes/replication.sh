#!/usr/bin/env bash
# usage: bash recipes/replication.sh [--data DIR] [--systems LIST] [--seeds LIST] --out RUN [OPTION...] [-- FLAGS]
#
# Compares the systems of Schioppa et al. (2021) at a small scale, on Tatoeba English to German, at equal budgets.
# Leaves RUN/data, RUN/systems/NAME-SEED and RUN/report. A rerun with longer lists trains only what is new.
# DIR is as for tatoeba.sh.
set -euo pipefail
# shellcheck source=recipes/lib/intervention_systems.sh
source "$(dirname "$0")/lib/intervention_systems.sh"

systems=(base tag_inv add add2 finetuned finetuned_all)
size=_small
decoder_layers=3
updates=1000
batch_tokens=2048
schedule=linear_decay
train_flags=(
  --encoder-embed-dim 128 --encoder-ffn-embed-dim 512 --encoder-layers 2 --dropout 0
  --optimizer muon --adam-betas '(0.9,0.98)' --weight-decay 0.01 --lr 6e-3
)
parse_system_options "$@"

ensure_environment sacrebleu
fetch_corpus tatoeba-de
prepare_data
compare_systems
