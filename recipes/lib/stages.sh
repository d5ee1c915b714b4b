# shellcheck shell=bash
# The stages that all recipes share. A recipe sets the variables below, then calls the stages in order.

# shellcheck source=recipes/lib/environment.sh
source "$(dirname "${BASH_SOURCE[0]}")/environment.sh"

run=            # the output folder
corpus=         # a folder with train, valid and test text
source_lang=en
target_lang=de
prepare_flags=()
train_flags=()  # the architecture, the optimiser and its schedule
updates=
batch_tokens=   # in one update
seed=1
search_flags=(--beam 4)

control() { python -m fairseq_control "$@"; }
plugin=(--user-dir "$root/fairseq_control" --task controlled_translation)

# stage NAME OUTPUT COMMAND...
# Runs the command unless it has finished before. Work is never reused under another command.
stage() {
  local marker=$run/.stages/$1 name=$1 output=$2 command
  shift 2
  command=$(printf '%s\n' "${@//"$run"/RUN}")
  command=${command//"$root"/ROOT}
  mkdir -p "$(dirname "$marker")"
  if [[ -e $output && -e $marker.command && $(<"$marker.command") != "$command" ]]; then
    die "$output was made with other settings; choose another --out"
  fi
  if [[ -e $output && -e $marker.done ]]; then
    say "$name: done before"
    return
  fi
  say "$name"
  rm -f "$marker.done"
  printf '%s\n' "$command" >"$marker.command"
  "$@"
  touch "$marker.done"
}

prepare_data() {
  stage prepare "$run/data" control prepare -s "$source_lang" -t "$target_lang" \
    --train "$corpus/train" --valid "$corpus/valid" --test "$corpus/test" --out "$run/data" "${prepare_flags[@]}"
}

# train_model: fairseq-train takes up the last checkpoint by itself.
train_model() {
  stage train "$run/checkpoints" fairseq-train "$run/data" "${plugin[@]}" \
    --criterion controlled_cross_entropy --label-smoothing 0.1 \
    --max-tokens "$batch_tokens" --max-update "$updates" --seed "$seed" --num-workers 0 \
    --save-dir "$run/checkpoints" --no-epoch-checkpoints --save-interval-updates 200 --keep-interval-updates 1 \
    --log-format simple --log-interval 50 "${train_flags[@]}"
}

export_model() {
  stage export "$run/model" control export "$run/checkpoints/checkpoint_last.pt" --out "$run/model"
}
