#!/usr/bin/env bash
# usage: bash recipes/style_inference.sh [--pair en-de] [--data DIR] [--style-data DIR] --out RUN [OPTION...] [-- FLAGS]
#
# Trains a small model with a formality dial, from translations that have no style labels.
# Leaves RUN/data, RUN/checkpoints and RUN/model for the OSI model, RUN/systems/NAME-SEED and RUN/report.
# --updates is for the multi-task model, and fine-tuning adds half as many. DIR is as for tatoeba.sh.
#
#   --pair PAIR             fr-en (the default), or en-de, which needs rewrites between du and Sie
#   --style-data DIR        train and valid rewrites, and test if there is one (train.informal and
#                           train.formal, or train.informal.de and train.formal.de, …), or GYAFC
#                           (default: the corpus's English, with its contractions and with them written out)
set -euo pipefail
# shellcheck source=recipes/lib/style_systems.sh
source "$(dirname "$0")/lib/style_systems.sh"

own_options+=" --pair"
systems=(osi)
all_systems=(nmt nmt_ds multitask_longer multitask_ds oti osi osi_add_markers rewrite_{none,tag_src{,_block,_tgt}})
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
corpus_name=tatoeba-fr
if [[ $target_lang == de ]]; then
  corpus_name=tatoeba-de osi_rule=markers
  # Otherwise prepare would label the translations' politeness, which the model is to infer.
  prepare_flags=(--attributes '')
  [[ -n $style_data ]] || die "--pair en-de needs --style-data, with train.informal.de, train.formal.de and the same for valid"
fi
check_style_data

ensure_environment sacrebleu
fetch_corpus "$corpus_name"
fetch_rewrites
prepare_styles
compare_styles
