#!/usr/bin/env bash
# usage: bash recipes/style_inference.sh [--data DIR] [--style-data DIR] [--systems all] --out RUN [OPTION...] [-- FLAGS]
#
# Trains a small French to English model with a formality dial, from translations that have no style labels.
# Leaves RUN/data, RUN/checkpoints and RUN/model for the OSI model, RUN/systems/NAME-SEED and RUN/report.
# --updates is for the multi-task model, and fine-tuning adds half as many. DIR is as for tatoeba.sh.
#
#   --style-data DIR        train, valid and test rewrites (train.informal, train.formal, …), or GYAFC
#                           (default: the corpus's English, with its contractions and with them written out)
set -euo pipefail
# shellcheck source=recipes/lib/style_systems.sh
source "$(dirname "$0")/lib/style_systems.sh"

systems=(osi)
all_systems=(nmt nmt_ds multitask_longer multitask_ds oti osi osi_add rewrite_{none,tag_src{,_block,_tgt}})
baseline=multitask_longer
tag_arch=tag_transformer_small
additive_arch=additive_transformer_small
transfer_share=0.1
updates=800
batch_tokens=2048
schedule=linear_decay
train_flags=(
  --encoder-embed-dim 128 --encoder-ffn-embed-dim 512 --encoder-layers 2 --decoder-layers 2 --dropout 0
  --optimizer muon --adam-betas '(0.9,0.98)' --weight-decay 0.01 --lr 6e-3
)
tuning_flags=(--lr 3e-3)
parse_system_options "$@"
check_style_data

ensure_environment sacrebleu
fetch_corpus tatoeba-fr
fetch_rewrites
prepare_styles
compare_styles
