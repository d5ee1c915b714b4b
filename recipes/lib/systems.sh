# shellcheck shell=bash
# Trains several systems for comparison, each in RUN/systems/NAME-SEED. A family of systems defines:
#
#   systems_help              prints their names
#   describe_system NAME      sets the caller's `system_flags` and `modes`; may set `parent`, `updates`, `data_folder`
#   updates_after CHECKPOINT  prints the updates of a system that starts from its parent's checkpoint

# shellcheck source=recipes/lib/stages.sh
source "$(dirname "${BASH_SOURCE[0]}")/stages.sh"

own_options="--systems --seeds --jobs"
systems=()
all_systems=()  # what --systems all means, if more than the default
seeds=()
baseline=''     # the system that a report puts first
parent_flag=''  # gives fairseq-train the parent's checkpoint
translations=0  # whether to keep each system's translations of the test set

parent_of() {
  local system_flags modes parent='' updates=$updates data_folder
  describe_system "$1"
  echo "$parent"
}

# parse_system_options ARGUMENT...: also adds the parents to the list, and puts the baseline first.
parse_system_options() {
  local item parent others=() defaults=("${systems[@]}")
  parse_options "$@"
  ! { was_given --seed && was_given --seeds; } || die "give --seed or --seeds, not both"
  ((${#seeds[@]})) || seeds=("$seed")
  ((${#systems[@]})) || die "--systems needs a value"
  [[ ${systems[*]} != all ]] || systems=("${all_systems[@]:-${defaults[@]}}")
  for item in "${seeds[@]}"; do check_number --seeds "$item" 0; done
  item=$(printf '%s\n' "${systems[@]}" "${seeds[@]}" | sort | uniq -d)
  [[ -z $item ]] || die "given twice in --systems or --seeds: $item"
  for item in "${systems[@]}"; do
    parent=$(parent_of "$item") || exit
    [[ -z $parent ]] || has_system "$parent" || systems=("$parent" "${systems[@]}")
  done
  for item in "${systems[@]}"; do [[ $item == "$baseline" ]] || others+=("$item"); done
  ! has_system "$baseline" || systems=("$baseline" "${others[@]}")
}

has_system() { [[ " ${systems[*]} " == *" $1 "* ]]; }

# build_system NAME-SEED
build_system() {
  local folder=$run/systems/$1 seed=${1##*-} updates=$updates data_folder=$data_folder
  local system_flags modes mode parent='' start=()
  describe_system "${1%-*}"
  if [[ -n $parent ]]; then
    start=("$(checkpoint_of "$run/systems/$parent-$seed")")
    updates=$(updates_after "${start[0]}")
    system_flags+=("$parent_flag" "${start[0]}")
  fi
  local train_flags=("${train_flags[@]}" "${system_flags[@]}")
  train_model "$folder" "${start[@]}"
  export_model "$folder"
  ((translations)) || return 0
  for mode in "${modes[@]}"; do translate_test "$folder" "$mode"; done
}

# run_job INDEX COUNT NAME-SEED...: builds the systems that no other job has claimed, each with its own log.
run_job() {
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
    run_job "$index" "$count" "$@" &
    pids+=($!)
  done
  for pid in "${pids[@]}"; do wait "$pid" || failed=1; done
  ((!failed)) || exit 1
}

# Trains every system for every seed. Sets `models`, each as NAME=FOLDER.
train_systems() {
  local name number fresh=() tuned=()
  models=()
  for name in "${systems[@]}"; do
    for number in "${seeds[@]}"; do
      if [[ -n $(parent_of "$name") ]]; then tuned+=("$name-$number"); else fresh+=("$name-$number"); fi
      models+=("$name=$run/systems/$name-$number/model")
    done
  done
  build_all "${fresh[@]}"
  build_all "${tuned[@]}"
}

compare_systems() {
  train_systems
  write_report "${models[@]}"
}
