# shellcheck shell=bash
# shellcheck disable=SC2034,SC2154  # part of stages.sh, which declares and reads the settings
# Runs a recipe's stages so that they can resume after a kill, and so that stale output is never reused.
# The recipe sets `run` and `corpus`.

# tied PROGRAM...: runs a program so that it stops when the recipe is stopped.
# It runs in the background, because bash delays its traps until a foreground program has ended.
tied() {
  "$@" <&0 &
  wait $!
}

stop_jobs() {
  local pid
  for pid in $(jobs -p); do kill "$pid" 2>/dev/null || true; done
  wait
  exit "$1"
}

pass_signals_on() {
  trap 'stop_jobs 129' HUP
  trap 'stop_jobs 130' INT
  trap 'stop_jobs 143' TERM
}

# Children inherit the lock, so it also guards against a trainer that has outlived its recipe.
lock_run() {
  [[ -z ${lock:-} ]] || return 0
  mkdir -p "$run/.stages" || die "cannot write to $run"
  exec {lock}>"$run/.stages/lock"
  local status=0
  flock -w 5 -E 75 "$lock" 2>/dev/null || status=$?
  # Any other failure means a system without locks.
  ((status != 75)) || die "another recipe, or a process that one left behind, is working in $run"
}

# stage cheap|costly|resumable OUTPUT INPUT... -- COMMAND...
# Runs the command, unless it has finished before on input files with the same content.
# A stale output is made again if the stage is cheap, and is an error otherwise.
# An unfinished output is kept if the stage is resumable, and is removed otherwise.
stage() {
  local kind=$1 output=$2 name=${2#"$run"/} wanted='' word
  local record=$run/.stages/${name//\//.} # how the output was made
  shift 2
  while [[ $1 != -- ]]; do
    wanted+=$(cksum <"$1")$'\n'
    shift
  done
  shift
  for word; do # record paths relative to these folders, so that moving one makes nothing stale
    word=${word/#"$corpus"\//CORPUS/}
    word=${word/"$run"\//RUN/}
    wanted+=${word/#"$root"\//ROOT/}$'\n'
  done

  lock_run
  rmdir "$output" 2>/dev/null || true # an empty folder, left by a start that failed, does not count as output
  if [[ -e $output ]]; then
    [[ -e $record ]] || die "$output was not made by this recipe; remove it or choose another --out"
    if [[ $(<"$record")$'\n' != "$wanted" ]]; then
      [[ $kind == cheap ]] ||
        die "$output was made with other settings or from other input; remove it or choose another --out"
    elif [[ -e $record.done ]]; then
      say "$name: done before"
      return
    fi
  fi

  say "$name"
  rm -f "$record.done"
  [[ $kind == resumable ]] || rm -rf "$output"
  rm -rf "${output%/*}/.${output##*/}".partial-*
  mkdir -p "${output%/*}"
  printf '%s' "$wanted" >"$record.new"
  mv "$record.new" "$record"
  "$@"
  touch "$record.done"
}
