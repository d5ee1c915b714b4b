# shellcheck shell=bash
# What the recipes that retrofit a model share: corpora of dialogue, the training, and scores on CoCoA-MT.

# shellcheck source=recipes/lib/stages.sh
source "$(dirname "${BASH_SOURCE[0]}")/stages.sh"

own_options=--pretrained
shared_options="--out --data --mirror --seed --updates --batch-tokens"
trainer="fairseq-control retrofit"
batch_tokens=400
pretrained=''
corpora=()   # the prefixes of the training text
valid=''
inputs=()    # the files of both
downloads=() # the names that data_prep.corpora.dialogue takes

# The pronouns of ihr; or no form of du, and a clause that opens with a verb in -t, as "Kommt her!" does.
german_plural='(?i)\b(ihr|euch|euer|eure\w*)\b|^(?!.*\b(du|dich|dir|dein))(.*[,.!] )?(bitte )?(\w+t|seid)\b'

# hold_out FROM TO: every fourth line of CoCoA-MT becomes valid.
hold_out() {
  local ending
  mkdir "$2"
  for ending in "${cocoa_endings[@]}"; do
    awk 'NR % 4' "$1/train.$ending" >"$2/train.$ending"
    awk '!(NR % 4)' "$1/train.$ending" >"$2/valid.$ending"
  done
}

# Sets `texts` to the folder of the small corpora, and adds CoCoA-MT and Tatoeba to `corpora`.
collect_dialogue() {
  local pair=en-$target_lang tatoeba=$run/addresses plural=() name
  cocoa=$run/cocoa cocoa_endings=(en {formal,informal}.{,annotated.}"$target_lang") texts=$data
  [[ ! -e $pretrained ]] || pretrained=$(absolute "$pretrained")
  if [[ -n $data ]]; then
    corpus=$data/tatoeba-$pair
    add_text "$corpus/train"
    add_files "${cocoa_endings[@]/#/$data/cocoa-$pair/train.}"
    for name in "${downloads[@]}"; do [[ -d $data/$name-$pair ]] || die "$data/$name-$pair does not exist"; done
  fi
  ensure_environment sacrebleu
  ensure_extra hf
  if [[ -z $data ]]; then
    [[ ${downloads[*]} != *software* ]] || has_modules babel || ensure_extra catalogues
    fetch_corpus "tatoeba-$target_lang"
    texts=$run/dialogue
    stage cheap "$texts" -- tied python -m data_prep.corpora.dialogue cocoa "${downloads[@]}" -t "$target_lang" \
      --downloads "$run/downloads" ${mirror:+--mirror "$mirror"} --out "$texts"
  fi
  stage cheap "$cocoa" "${cocoa_endings[@]/#/$texts/cocoa-$pair/train.}" -- hold_out "$texts/cocoa-$pair" "$cocoa"

  inputs=()
  add_text "$corpus/train"
  [[ $target_lang != de ]] || plural=(--plural "$german_plural")
  stage cheap "$tatoeba" "${inputs[@]}" -- \
    tied python -m data_prep.corpora.addresses "$corpus/train" -t "$target_lang" "${plural[@]}" --out "$tatoeba"

  inputs=("$cocoa"/*)
  corpora=("$cocoa"/train.{formal,informal})
  prepare_flags=(--label "$cocoa/train.formal" politeness=polite --label "$cocoa/train.informal" politeness=informal)
  [[ ! -s $tatoeba/commands.en ]] || add_corpus "$tatoeba/commands"
  add_corpus "$tatoeba/others"
}

add_corpus() {
  add_text "$1"
  corpora+=("$1")
}

# From the corpora to RUN/model, and its scores.
retrofit_model() {
  local base=() file
  for file in "$pretrained" "$pretrained"/*; do [[ ! -f $file ]] || base+=("$file"); done
  stage cheap "$data_folder" "${inputs[@]}" "${base[@]}" -- \
    tied python -m fairseq_control prepare -s en -t "$target_lang" --pretrained "$pretrained" \
    --attributes length,politeness --train "${corpora[@]}" --valid "$valid" "${prepare_flags[@]}" --out "$data_folder"
  stage costly "$run/model" "$data_folder/manifest.json" "${base[@]}" -- \
    tied python -m fairseq_control retrofit "$pretrained" --data "$data_folder" --out "$run/model" \
    --updates "$updates" --batch-tokens "$batch_tokens" --seed "$seed" "${train_flags[@]}" "${extra_flags[@]}"
  ((!report)) || stage cheap "$run/scores" "$run/model/model.safetensors" "$cocoa"/valid.* -- score_levels
}

score_levels() {
  score_level polite formal
  score_level informal informal
}

# score_level LEVEL REFERENCE
score_level() {
  local output=$run/scores/$1.$target_lang
  mkdir -p "$run/scores"
  tied python -m fairseq_control translate "$run/model" "$cocoa/valid.en" \
    --attr-weights "politeness=$1" --beam "$beam" >"$output"
  {
    control score matched "$output" --lang "$target_lang" --formal "$cocoa/valid.formal.annotated.$target_lang" \
      --informal "$cocoa/valid.informal.annotated.$target_lang"
    python -m sacrebleu "$cocoa/valid.$2.$target_lang" -i "$output" -f text
  } | tee "$run/scores/$1.txt"
}
