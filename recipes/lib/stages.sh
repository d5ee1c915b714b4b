# shellcheck shell=bash
# The stages that all recipes share. A recipe sets the variables below, then calls the stages in order.

# shellcheck source=recipes/lib/environment.sh
source "$(dirname "${BASH_SOURCE[0]}")/environment.sh"
((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 404)) || die "the recipes need bash 4.4 or later"

run=''             # the output folder
data_folder=''     # the prepared data: RUN/data, unless a system has its own
corpus=''          # a folder with train, valid and test text
source_lang=en
target_lang=de
prepare_flags=()
prepare_inputs=()  # the files that those flags name
train_flags=()     # the architecture and the optimiser
schedule=''        # linear_decay, early_stopping, plateau, or empty if train_flags set one
patience=''        # for early_stopping and plateau
updates=''
batch_tokens=''    # in one update, over all workers
seed=1
beam=4
lenpen=1
label_smoothing=0.1
report_name=report
report_flags=()
report_inputs=()   # the files that those flags name

# These are set by the command line alone.
data='' mirror='' out_of_domain=() max_sentences='' report=1 extra_flags=()
jobs=1 workers='' launcher='' device_tokens=8192

# shellcheck source=recipes/lib/options.sh
source "$root/recipes/lib/options.sh"
# shellcheck source=recipes/lib/stage.sh
source "$root/recipes/lib/stage.sh"
# shellcheck source=recipes/lib/workers.sh
source "$root/recipes/lib/workers.sh"
pass_signals_on

control() { python -m fairseq_control "$@"; }
plugin=(--user-dir "$root/fairseq_control" --task controlled_translation)

# add_files FILE...: adds each, or its .gz, to the caller's `inputs`.
add_files() {
  local file
  for file; do
    [[ -f $file || -f $file.gz ]] || die "neither $file nor $file.gz exists"
    [[ -f $file ]] || file+=.gz
    inputs+=("$file")
  done
}

# add_text PREFIX...: the same for both sides of parallel text.
add_text() {
  local prefix
  for prefix; do add_files "$prefix".{"$source_lang","$target_lang"}; done
}

# fetch_corpus NAME: sets `corpus`, from --data or else the public download.
fetch_corpus() {
  local inputs=() files command=(python -m data_prep.corpora "$1")
  corpus=$data
  is_plain_text "$data" && return
  corpus=$run/corpus
  if [[ -n $data ]]; then
    files=$("${command[@]}" --data "$data" --list)
    mapfile -t inputs <<<"$files"
  fi
  stage cheap "$corpus" "${inputs[@]}" -- unpack_corpus "${command[@]}"
}

unpack_corpus() {
  if [[ -n $data ]]; then
    tied "$@" --data "$data" --out "$corpus"
  else
    tied "$@" --downloads "$run/downloads" ${mirror:+--mirror "$mirror"} --out "$corpus"
  fi
}

prepare_data() {
  local inputs=("${prepare_inputs[@]}")
  find_devices # it may refuse the options, so call it before any slow work
  add_text "$corpus"/{train,valid,test}
  stage costly "$data_folder" "${inputs[@]}" -- \
    tied python -m fairseq_control prepare -s "$source_lang" -t "$target_lang" \
    --train "$corpus/train" --valid "$corpus/valid" --test "$corpus/test" --out "$data_folder" "${prepare_flags[@]}"
}

linear_decay() {
  flags+=(--lr-scheduler polynomial_decay --warmup-updates $((updates / 16)) --total-num-update "$updates")
}

# The schedule of Schioppa et al. There is no validation at the end of an epoch: it would count against the patience.
early_stopping() {
  flags+=(
    --lr-scheduler inverse_sqrt --warmup-updates 1000 --patience "$patience"
    --validate-after-updates $((updates < 100000 ? updates : 100000))
    --validate-interval-updates 10000 --save-interval-updates 10000 --validate-interval 1000000
    --eval-bleu --eval-bleu-remove-bpe sentencepiece --eval-bleu-args "{\"beam\": $beam, \"lenpen\": $lenpen}"
    --best-checkpoint-metric bleu --maximize-best-checkpoint-metric
  )
}

# The schedule of Niu and Carpuat.
plateau() {
  flags+=(
    --lr-scheduler checkpoint_plateau --lr-shrink 0.7 --lr-patience 4 --patience "$patience"
    --validate-interval-updates 1000 --save-interval-updates 1000 --validate-interval 1000000
    --best-checkpoint-metric nll_loss
  )
}

# checkpoint_of FOLDER: prints the checkpoint to use: the best with early stopping, or else the last.
checkpoint_of() {
  local which=last
  [[ -z $patience ]] || which=best
  printf '%s\n' "$1/checkpoints/checkpoint_$which.pt"
}

# train_model [FOLDER [PRETRAINED_CHECKPOINT]]
train_model() {
  local folder=${1:-$run} pretrained=${2:-} flags=()
  find_devices
  [[ -z $schedule ]] || "$schedule"
  stage resumable "$folder/checkpoints" "$data_folder/manifest.json" ${pretrained:+"$pretrained"} -- \
    run_training "$batch_tokens" "$folder/checkpoints" "$data_folder" "${plugin[@]}" \
    --criterion controlled_cross_entropy --label-smoothing "$label_smoothing" \
    --max-update "$updates" --seed "$seed" --num-workers 0 \
    --no-epoch-checkpoints --save-interval-updates 200 --keep-interval-updates 1 \
    --log-format simple --log-interval 50 "${train_flags[@]}" "${flags[@]}" "${extra_flags[@]}"
}

# export_model [FOLDER [TRAINED_IN]]
export_model() {
  local folder=${1:-$run} checkpoint
  checkpoint=$(checkpoint_of "${2:-$folder}")
  stage cheap "$folder/model" "$checkpoint" -- \
    tied python -m fairseq_control export "$checkpoint" --data "$data_folder" --out "$folder/model"
}

# translate_test FOLDER REQUEST
translate_test() {
  local file=$1/test.${2#*=}.$target_lang checkpoint
  checkpoint=$(checkpoint_of "$1")
  stage cheap "$file" "$checkpoint" -- \
    run_generation "$file" --path "$checkpoint" --attr-weights "$2" --beam "$beam" --lenpen "$lenpen"
}

# write_report NAME=MODEL...
write_report() {
  ((report)) || return 0
  local inputs=("${report_inputs[@]}") flags=(--beam "$beam" --lenpen "$lenpen" "${report_flags[@]}") model prefix
  add_text "$corpus"/{valid,test} "${out_of_domain[@]}"
  for model; do inputs+=("${model#*=}"/*); done
  for prefix in "${out_of_domain[@]}"; do flags+=(--out-of-domain "$prefix"); done
  [[ -z $max_sentences ]] || flags+=(--max-sentences "$max_sentences")
  stage cheap "$run/$report_name" "${inputs[@]}" -- \
    tied python -m fairseq_control evaluate "$@" --test "$corpus/test" --dev "$corpus/valid" \
    "${flags[@]}" --out "$run/$report_name"
  say "the report is $run/$report_name/index.html"
}
