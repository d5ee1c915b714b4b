#!/usr/bin/env bash
# usage: bash recipes/retrofit.sh [--data DIR] --out RUN [OPTION...] [-- FLAGS]
#
# Gives google-t5/t5-small dials for politeness and length, from English to German, on a CPU.
# Leaves RUN/model, and in RUN/scores its figures on the quarter of CoCoA-MT that it is not trained on.
# DIR holds the folders tatoeba-en-de, chat-en-de and cocoa-en-de; docs/retrofit.md lists their files.
#
#   --pretrained MODEL      another English-German model: a Hugging Face name or folder, or a checkpoint
set -euo pipefail
# shellcheck source=recipes/lib/dialogue.sh
source "$(dirname "$0")/lib/dialogue.sh"

pretrained=google-t5/t5-small
updates=800
downloads=(chat)
parse_options "$@"

collect_dialogue
add_corpus "$texts/chat-en-de/train"
valid=$texts/chat-en-de/valid
add_text "$valid"
retrofit_model
