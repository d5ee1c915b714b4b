#!/usr/bin/env bash
# usage: bash recipes/ready.sh [--lang de|fr] [--data DIR] --out RUN [OPTION...] [-- FLAGS]
#
# Rebuilds a ready model, en-de or en-fr, from google-t5/t5-base, in 35 minutes on one CPU core with bfloat16.
# Leaves RUN/model, its scores on CoCoA-MT in RUN/scores, and in RUN/en-LANG the smaller copy that the package ships.
# DIR holds the folders tatoeba-en-LANG, cocoa-en-LANG, software-en-LANG and, for German, chat-en-de.
#
#   --lang LANG             de or fr (default: de)
#   --pretrained MODEL      another Hugging Face model's name or folder
set -euo pipefail
# shellcheck source=recipes/lib/dialogue.sh
source "$(dirname "$0")/lib/dialogue.sh"

own_options+=" --lang"
pretrained=google-t5/t5-base
updates=880
parse_options "$@"
[[ $target_lang != ja ]] || die "--lang takes de or fr, not 'ja'"

# label_domain LEVEL PREFIX...
label_domain() {
  local prefix
  for prefix in "${@:2}"; do prepare_flags+=(--label "$prefix" "domain=$1"); done
}

downloads=(software)
[[ $target_lang != de ]] || downloads+=(chat)
collect_dialogue
[[ $target_lang != de ]] || add_corpus "$texts/chat-en-de/train"
phrases=$root/recipes/text/phrases valid=$cocoa/valid.informal
add_files "$phrases".{en,{formal,informal}."$target_lang"}
corpora+=("$phrases".{formal,informal})
prepare_flags+=(--label "$phrases.formal" politeness=polite --label "$phrases.informal" politeness=informal)
label_domain everyday "${corpora[@]}" "$valid"

software=("$root/recipes/text/labels" "$texts/software-en-$target_lang/train")
[[ $target_lang != de ]] || software=("${software[0]}" "${software[1]}".{formal,informal})
add_files "${software[@]/%/.$target_lang}" "${software[0]}.en" "$texts/software-en-$target_lang/train.en"
if [[ $target_lang == fr ]]; then # pretix has no informal French, and the two dials would never meet
  messages=$root/recipes/text/messages
  add_files "$messages".{en,{formal,informal}.fr}
  software+=("$messages".{formal,informal})
  prepare_flags+=(--label "$messages.formal" politeness=polite --label "$messages.informal" politeness=informal)
fi
corpora+=("${software[@]}")
label_domain software "${software[@]}"

inputs+=("$root/recipes/text/shortenings.en")
train_flags=(--default domain=everyday --shortenings "${inputs[-1]}" --rank 12 --lr 0.005)
retrofit_model
stage cheap "$run/en-$target_lang" "$run/model/model.safetensors" -- \
  tied python "$root/recipes/lib/halve.py" "$run/model" "$run/en-$target_lang"
