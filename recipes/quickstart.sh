#!/usr/bin/env bash
# Install what is missing, train a tiny model offline, and show one sentence under each dial.
# If the Hugging Face Hub can be reached, it then shows the ready model en-de, which downloads 900 MB once.
#
#   bash recipes/quickstart.sh [--out RUN]      (default: runs/quickstart)
set -euo pipefail
# shellcheck source=recipes/lib/stages.sh
source "$(dirname "$0")/lib/stages.sh"

if (($# == 2)) && [[ $1 == --out ]]; then
  run=$(absolute "$2")
elif (($# == 0)); then
  run=$root/runs/quickstart
else
  die "usage: bash recipes/quickstart.sh [--out RUN]"
fi
corpus=$run/corpus
data_folder=$run/data
updates=300
batch_tokens=1024
schedule=linear_decay
train_flags=(
  --arch additive_transformer_small --dropout 0
  --encoder-layers 2 --decoder-layers 2 --encoder-embed-dim 64 --encoder-ffn-embed-dim 256
  --optimizer muon --lr 1e-2 --log-format tqdm
)

ensure_environment sacrebleu
stage cheap "$corpus" "$root/data_prep/toy.py" -- python -m data_prep.toy "$corpus"
prepare_data
LOGLEVEL=WARNING train_model
export_model

# show MODEL SENTENCE REQUEST...
show() {
  say "$2"
  printf '%s\n' "${@:3}" >"$run/requests.txt"
  for _ in "${@:3}"; do echo "$2"; done |
    control translate "$1" --attr-file "$run/requests.txt" |
    paste "$run/requests.txt" - | expand -t 33
}

reaches_hub() {
  python -c 'import huggingface_hub as hub
hub.get_hf_file_metadata(hub.hf_hub_url("google-t5/t5-base", "config.json"), timeout=5)' 2>/dev/null
}

show "$run/model" "You need Anna's bike tomorrow." neutral politeness={polite,informal} length={0.75,1.25} \
  monotonicity={0.05,0.35}
printf '\nThis model knows only the sentences in %s.\n' "$corpus"
printf 'To try others:  echo "We rent Tom'\''s boat soon." | %q -m fairseq_control translate %q --attr-weights length=1.2\n' \
  "$(command -v python)" "$run/model"

if reaches_hub; then
  say "now the ready model en-de; its base model is a download of 900 MB, once"
  show en-de "Actually, I have already sent you the new contract by email." \
    politeness={polite,informal} politeness=informal,length=75%
else
  say "the Hugging Face Hub cannot be reached; when it can, try: fairseq-control translate en-de"
fi
