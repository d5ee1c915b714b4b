#!/usr/bin/env bash
# usage: bash recipes/jesc.sh [--data DIR] [--systems LIST] --out RUN [OPTION...] [-- FLAGS]
#
# The English to Japanese experiments of Schioppa et al. (2021), on JESC's subtitles.
# Leaves RUN/data, RUN/systems/NAME-SEED and RUN/report. It needs GPUs.
# DIR holds split.tar.gz, or what it unpacks to.
set -euo pipefail
# shellcheck source=recipes/lib/paper.sh
source "$(dirname "$0")/lib/paper.sh"

target_lang=ja
systems=(base tag_inv add add2)
prepare_flags+=(--subword-type bpe --separate-vocabularies --character-coverage 0.9995 --politeness-rules paper)
train_flags+=(--share-decoder-input-output-embed)
patience=10
beam=10
lenpen=0.9
parse_system_options "$@"

ensure_environment sacrebleu
ensure_extra ja
fetch_corpus jesc
prepare_data
compare_systems
