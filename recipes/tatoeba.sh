#!/usr/bin/env bash
set -euo pipefail
source "$(dirname "$0")/lib/stages.sh"
corpus=$2; run=$4
updates=1300
batch_tokens=4096
train_flags=(
  --arch additive_transformer_small --dropout 0
  --optimizer muon --adam-betas '(0.9,0.98)' --weight-decay 0.01 --lr 4e-3
  --lr-scheduler polynomial_decay --warmup-updates $((updates / 16)) --total-num-update "$updates"
)
ensure_environment
prepare_data
train_model
export_model
