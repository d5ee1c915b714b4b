#!/usr/bin/env bash
# usage: bash recipes/wmt17.sh [--data DIR] [--systems LIST] --out RUN [OPTION...] [-- FLAGS]
#
# The English to German experiments of Schioppa et al. (2021): WMT17, with OpenSubtitles out of domain.
# Leaves RUN/data, RUN/systems/NAME-SEED and RUN/report. It needs GPUs.
# DIR holds the archives, or what they unpack to: docs/recipes.md lists them.
set -euo pipefail
# shellcheck source=recipes/lib/paper.sh
source "$(dirname "$0")/lib/paper.sh"

systems=(base tag_lpm tag_lmp tag_mask tag_inv add add2)
prepare_flags+=(--subword-type unigram --character-coverage 0.9995)
train_flags+=(--share-all-embeddings)
patience=5
beam=4
lenpen=0.6
parse_system_options "$@"

ensure_environment sacrebleu
require_gpu "${extra_flags[@]}"
fetch_corpus wmt17
# The subtitles are missing if --data is a folder of plain text without them.
[[ ! -e $corpus/subtitles.de ]] || out_of_domain=("$corpus/subtitles" "${out_of_domain[@]}")
prepare_data
compare_systems
