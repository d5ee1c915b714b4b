#!/usr/bin/env bash
# usage: bash recipes/formality.sh --style-data GYAFC [--data DIR] [--systems LIST] --out RUN [OPTION...] [-- FLAGS]
#
# The experiments of Niu and Carpuat (2020): French to English, with newstest2014 and MSLT for testing.
# Leaves RUN/data, RUN/systems/NAME-SEED, RUN/model, RUN/report and RUN/report-rewriting. It needs GPUs.
# DIR holds the archives, or what they unpack to: docs/recipes.md lists them.
#
#   --style-data GYAFC      your copy of GYAFC_Corpus, which its authors give out on request
set -euo pipefail
# shellcheck source=recipes/lib/style_systems.sh
source "$(dirname "$0")/lib/style_systems.sh"

systems=(nmt nmt_ds multitask multitask_ds oti osi rewrite_{none,tag_src{,_block,_tgt}})
all_systems=("${systems[@]}" osi_add)
baseline=multitask
tag_arch=tag_lstm
additive_arch=additive_lstm
transfer_share=0.1
prepare_flags=(--vocab-size 50000 --max-length 50 --max-ratio 2 --character-coverage 0.9999 --attributes '')
train_flags=(--optimizer adam --lr 1e-3 --attr-mask-rate 0 --no-transfer-copies)
tuning_flags=(--lr 1e-4)
label_smoothing=0
schedule=plateau
patience=10
updates=5000000    # an upper limit: training stops early
batch_tokens=1024  # about 64 sentences
beam=5
translations=1
parse_system_options "$@"
[[ -n $style_data ]] || die "--style-data is required: ask for GYAFC at github.com/raosudha89/GYAFC-corpus"
check_style_data

ensure_environment sacrebleu
fetch_corpus formality
# MSLT is missing if --data is a folder of plain text without it.
[[ ! -e $corpus/mslt.fr ]] || out_of_domain=("$corpus/mslt" "${out_of_domain[@]}")
fetch_rewrites
prepare_styles
compare_styles
