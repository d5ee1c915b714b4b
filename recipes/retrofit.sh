#!/usr/bin/env bash
# usage: bash recipes/retrofit.sh [--data DIR] --out RUN [OPTION...] [-- FLAGS]
#
# Gives google-t5/t5-small dials for politeness and length, from English to German, on a CPU.
# Leaves RUN/model, and in RUN/scores its figures on the quarter of CoCoA-MT that it is not trained on.
# DIR holds the folders tatoeba-en-de, chat-en-de and cocoa-en-de; docs/retrofit.md lists their files.
#
#   --pretrained MODEL      another English-German model: a Hugging Face name or folder, or a checkpoint
set -euo pipefail
# shellcheck source=recipes/lib/stages.sh
source "$(dirname "$0")/lib/stages.sh"

own_options=--pretrained
shared_options="--out --data --mirror --seed --updates --batch-tokens"
trainer="fairseq-control retrofit"
pretrained=google-t5/t5-small
updates=800
batch_tokens=400
parse_options "$@"
[[ ! -e $pretrained ]] || pretrained=$(absolute "$pretrained")

# hold_out FROM TO: every fourth line of CoCoA-MT becomes valid.
hold_out() {
  local ending
  mkdir "$2"
  for ending in "${cocoa_endings[@]}"; do
    awk 'NR % 4' "$1/train.$ending" >"$2/train.$ending"
    awk '!(NR % 4)' "$1/train.$ending" >"$2/valid.$ending"
  done
}

# score_level LEVEL REFERENCE
score_level() {
  local output=$run/scores/$1.de
  mkdir -p "$run/scores"
  tied python -m fairseq_control translate "$run/model" "$cocoa/valid.en" \
    --attr-weights "politeness=$1" --beam "$beam" >"$output"
  {
    control score matched "$output" --lang de \
      --formal "$cocoa/valid.formal.annotated.de" --informal "$cocoa/valid.informal.annotated.de"
    python -m sacrebleu "$cocoa/valid.$2.de" -i "$output" -f text
  } | tee "$run/scores/$1.txt"
}

score() {
  score_level polite formal
  score_level informal informal
}

cocoa=$run/cocoa cocoa_endings=(en {formal,informal}.{,annotated.}de) dialogue=$data
if [[ -n $data ]]; then
  corpus=$data/tatoeba-en-de
  add_text "$corpus/train" "$data"/chat-en-de/{train,valid}
  add_files "${cocoa_endings[@]/#/$data/cocoa-en-de/train.}"
fi
ensure_environment sacrebleu
ensure_extra hf
if [[ -z $data ]]; then
  fetch_corpus tatoeba-de
  dialogue=$run/dialogue
  stage cheap "$dialogue" -- tied python -m data_prep.corpora.dialogue \
    --downloads "$run/downloads" ${mirror:+--mirror "$mirror"} --out "$dialogue"
fi
stage cheap "$cocoa" "${cocoa_endings[@]/#/$dialogue/cocoa-en-de/train.}" -- hold_out "$dialogue/cocoa-en-de" "$cocoa"

# The pronouns of ihr; or no form of du, and a clause that opens with a verb in -t, as "Kommt her!" does.
plural='(?i)\b(ihr|euch|euer|eure\w*)\b|^(?!.*\b(du|dich|dir|dein))(.*[,.!] )?(bitte )?(\w+t|seid)\b'
tatoeba=$run/addresses inputs=()
add_text "$corpus/train"
stage cheap "$tatoeba" "${inputs[@]}" -- \
  tied python -m data_prep.corpora.addresses "$corpus/train" -t de --plural "$plural" --out "$tatoeba"

parts=("$tatoeba/others")
[[ ! -s $tatoeba/commands.en ]] || parts=("$tatoeba/commands" "${parts[@]}")

chat=$dialogue/chat-en-de inputs=("$cocoa"/train.*)
add_text "${parts[@]}" "$chat"/{train,valid}
base=()
for file in "$pretrained" "$pretrained"/*; do [[ ! -f $file ]] || base+=("$file"); done
stage cheap "$data_folder" "${inputs[@]}" "${base[@]}" -- \
  tied python -m fairseq_control prepare -s en -t de --pretrained "$pretrained" --attributes length,politeness \
  --train "$cocoa"/train.{formal,informal} "$chat/train" "${parts[@]}" --valid "$chat/valid" \
  --label "$cocoa/train.formal" politeness=polite --label "$cocoa/train.informal" politeness=informal \
  --out "$data_folder"
stage costly "$run/model" "$data_folder/manifest.json" "${base[@]}" -- \
  tied python -m fairseq_control retrofit "$pretrained" --data "$data_folder" --out "$run/model" \
  --updates "$updates" --batch-tokens "$batch_tokens" --seed "$seed" "${extra_flags[@]}"
((report)) || exit 0
stage cheap "$run/scores" "$run/model/model.safetensors" "$cocoa"/valid.* -- score
