# shellcheck shell=bash
# The paper's systems, trained side by side on one data folder. Each lives in RUN/systems/NAME-SEED.

# shellcheck source=recipes/lib/stages.sh
source "$(dirname "${BASH_SOURCE[0]}")/stages.sh"

own_options="--systems --seeds --jobs"
systems=()
seeds=()
size=''              # the architectures' suffix: _small, or none for Transformer-base
decoder_layers=6     # of that size
vector_flags=()
politeness=discrete  # of systems with vectors, unless their name says otherwise
translations=0       # whether to keep each system's translations of the test set

systems_help() {
  cat <<HELP

  --systems LIST          default: ${systems[*]}
      base                  no control
      tag_lmp, tag_pml, …   tags in this order: length, monotonicity, politeness; tag is tag_lmp
      tag_mask, tag_inv     masked tags; masked and shuffled
      add, add2             vectors for all decoder layers; for the last two
      prefix                the vector in front of the source
      finetuned             from base, in a fifth of its updates: the vectors and the last two layers
      finetuned_reset       the same, with those layers started afresh
      finetuned_all         all decoder layers, with vectors for each
      NAME_discrete         any of the last six with a vector for each politeness level
      NAME_continuous       or with one for all levels (default: $politeness)
  --seeds LIST            train each system once for each seed
  --jobs N                train N systems at once, with the cores and GPUs divided
HELP
}

# describe_system NAME: sets the caller's `system_flags` and `modes`.
describe_system() {
  local name=$1 form=$politeness order
  case $name in *_discrete | *_continuous) form=${name##*_} name=${name%_*} ;; esac
  system_flags=(--arch "additive_transformer$size")
  modes=(neutral oracle)
  case $name in
    base) system_flags+=(--attrs none) modes=(neutral) ;;
    tag | tag_lmp | tag_lpm | tag_mlp | tag_mpl | tag_plm | tag_pml)
      order=$(sed 's/^tag$/lmp/; s/tag_//; s/./&,/g; s/,$//; s/l/length/; s/m/monotonicity/; s/p/politeness/' <<<"$name")
      system_flags=(--arch "tag_transformer$size" --control-method tag --attrs "$order") modes=(oracle)
      [[ $schedule != early_stopping ]] || system_flags+=(--attr-weights oracle)
      ;;
    tag_mask | tag_inv)
      system_flags=(--arch "tag_transformer$size" --control-method "$name" --attrs "length,monotonicity,politeness")
      ;;
    add) ;;
    add2) system_flags+=(--control-layers 2) ;;
    prefix) system_flags+=(--control-method prefix) ;;
    finetuned) system_flags+=(--finetune-layers 2) ;;
    finetuned_reset) system_flags+=(--finetune-layers 2 --reinit-layers) ;;
    finetuned_all) system_flags+=(--finetune-layers "$decoder_layers" --vector-per-layer) ;;
    *) die "--systems: unknown system '$1'; see --help" ;;
  esac
  if [[ $name == base || $name == tag* ]]; then
    [[ $name == "$1" ]] || die "--systems: $name has no vectors, so it cannot be $form"
  else
    system_flags+=("${vector_flags[@]}")
    [[ $form == discrete ]] || system_flags+=(--continuous-attrs politeness)
  fi
}

# parse_system_options ARGUMENT...: also puts base first, as the report's baseline and fine-tuning's start.
parse_system_options() {
  local system_flags modes item others=()
  parse_options "$@"
  ! { was_given --seed && was_given --seeds; } || die "give --seed or --seeds, not both"
  ((${#seeds[@]})) || seeds=("$seed")
  ((${#systems[@]})) || die "--systems needs a value"
  for item in "${seeds[@]}"; do check_number --seeds "$item" 0; done
  for item in "${systems[@]}"; do
    describe_system "$item"
    [[ $item == base ]] || others+=("$item")
  done
  item=$(printf '%s\n' "${systems[@]}" "${seeds[@]}" | sort | uniq -d)
  [[ -z $item ]] || die "given twice in --systems or --seeds: $item"
  [[ ! " ${systems[*]}" =~ \ (base|finetuned) ]] || systems=(base "${others[@]}")
  [[ ! ${extra_flags[*]} =~ .*--decoder-layers[\ =]([0-9]+) ]] || decoder_layers=${BASH_REMATCH[1]}
}

# build_system NAME-SEED
build_system() {
  local folder=$run/systems/$1 seed=${1##*-} updates=$updates system_flags modes mode base=()
  describe_system "${1%-*}"
  if [[ $1 == finetuned* ]]; then
    base=("$(checkpoint_of "$run/systems/base-$seed")")
    [[ $schedule != early_stopping ]] || updates=$(python "$root/recipes/lib/checkpoints.py" updates "${base[0]}")
    updates=$(((updates + 4) / 5))
    system_flags+=(--pretrained-checkpoint "${base[0]}")
  fi
  local train_flags=("${train_flags[@]}" "${system_flags[@]}")
  train_model "$folder" "${base[@]}"
  export_model "$folder"
  ((translations)) || return 0
  for mode in "${modes[@]}"; do translate_test "$folder" "$mode"; done
}

# lane INDEX COUNT NAME-SEED...: builds those that no other lane has claimed, each with a log of its own.
lane() {
  local task log
  pass_signals_on
  take_share "$1" "$2"
  for task in "${@:3}"; do
    mkdir "$run/.stages/claims/$task" 2>/dev/null || continue
    log=$run/logs/$task.log
    say "$task: see $log"
    (pass_signals_on; build_system "$task") >>"$log" 2>&1 &
    wait $! || { tail -n 5 "$log" >&2; die "$task failed; see $log"; }
  done
}

# build_all NAME-SEED...
build_all() {
  local count=$((jobs < $# ? jobs : $#)) index task pid pids=() failed=0
  if ((count <= 1)); then
    for task; do build_system "$task"; done
    return
  fi
  rm -rf "$run/.stages/claims"
  mkdir -p "$run/.stages/claims" "$run/logs"
  for ((index = 0; index < count; index++)); do
    lane "$index" "$count" "$@" &
    pids+=($!)
  done
  for pid in "${pids[@]}"; do wait "$pid" || failed=1; done
  ((!failed)) || exit 1
}

# Trains every system for every seed, and writes one report.
compare_systems() {
  local name number fresh=() tuned=() models=()
  for name in "${systems[@]}"; do
    for number in "${seeds[@]}"; do
      if [[ $name == finetuned* ]]; then tuned+=("$name-$number"); else fresh+=("$name-$number"); fi
      models+=("$name=$run/systems/$name-$number/model")
    done
  done
  build_all "${fresh[@]}"
  build_all "${tuned[@]}"
  write_report "${models[@]}"
}
