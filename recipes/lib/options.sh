# shellcheck shell=bash
# shellcheck disable=SC2034,SC2154  # part of stages.sh, which declares and reads the settings
# Parses the options that all recipes share, and those that a recipe adds in `own_options`.
# They are all checked here, before anything is installed or downloaded.

own_options=
shared_options="--out --data --mirror --seed --updates --batch-tokens --device-tokens --workers --launcher"
shared_options+=" --out-of-domain --max-sentences"
trainer=fairseq-train
given_options=

# The recipe's opening comment is its help.
show_help() {
  sed -n '2,/^[^#]/s/^# \{0,1\}//p' "$0"
  if [[ $own_options == *--systems* ]]; then
    printf '\n  --systems LIST          default: %s\n' "${systems[*]}"
    systems_help
    echo "  --seeds LIST            train each system once for each seed"
    echo "  --jobs N                train N systems at once, with the cores and GPUs divided"
  fi
  echo
  grep -E "^  (${shared_options// /|}|--no-report|--) " <<HELP
  --out RUN               the output folder; the same command resumes in it
  --data DIR              a local copy of the corpus, instead of the download
  --mirror URL            download the corpus's files from here
  --seed N                default: $seed
  --updates N             default: $updates
  --batch-tokens N        tokens in an update, over all workers (default: $batch_tokens)
  --device-tokens N       the largest batch of one worker; lower it to save memory (default: $device_tokens)
  --workers N             processes that share a training run (default: one for each GPU, or 1)
  --launcher NAME         what starts them: fairseq, torchrun or slurm (default: fairseq on GPUs, else torchrun)
  --out-of-domain PREFIX  one more test set for the report; may be repeated
  --max-sentences N       report on at most N sentences of each set
  --no-report             stop before the report
  -- FLAGS                passed on to $trainer
HELP
}

parse_options() {
  while (($#)); do
    case $1 in
      -h | --help) show_help; exit ;;
      --no-report) report=0; shift ;;
      --) extra_flags=("${@:2}"); break ;;
      --*=*) set -- "${1%%=*}" "${1#*=}" "${@:2}" ;;
      *) set_option "$1" "${2:-}"; shift 2 ;;
    esac
  done
  check_options
}

set_option() {
  [[ " $shared_options $own_options " == *" $1 "* && $1 == --* ]] ||
    die "unknown option $1; see --help"
  [[ -n $2 && $2 != --* ]] || die "$1 needs a value"
  given_options+=" $1"
  local name=${1#--}
  case $1 in
    --out) run=$(absolute "$2") data_folder=$run/data ;;
    --data | --style-data) printf -v "${name//-/_}" %s "$(absolute "$2")" ;;
    --out-of-domain) out_of_domain+=("$(absolute "$2")") ;;
    --lang) target_lang=$2 ;;
    --pair)
      [[ $2 == fr-en || $2 == en-de ]] || die "--pair takes fr-en or en-de, not '$2'"
      source_lang=${2%-*} target_lang=${2#*-}
      ;;
    --mirror | --launcher | --pretrained) printf -v "$name" %s "$2" ;;
    --systems | --seeds) read -ra "${name?}" <<<"${2//,/ }" ;;
    --seed) check_number "$1" "$2" 0; seed=$2 ;;
    *) check_number "$1" "$2" 1; printf -v "${name//-/_}" %s "$2" ;;
  esac
}

was_given() { [[ "$given_options " == *" $1 "* ]]; }

# check_number OPTION VALUE LEAST
check_number() {
  if [[ ! $2 =~ ^(0|[1-9][0-9]{0,8})$ ]] || (($2 < $3)); then
    die "$1 takes a whole number from $3 up, not '$2'"
  fi
}

# absolute PATH: prints the canonical absolute path, whether or not it exists yet.
absolute() {
  if [[ -d $1 ]]; then
    (CDPATH='' cd -- "$1" && pwd -P)
  else
    printf '%s/%s\n' "$(absolute "$(dirname -- "$1")")" "$(basename -- "$1")"
  fi
}

is_plain_text() { [[ -n $1 && (-f $1/train.$source_lang || -f $1/train.$source_lang.gz) ]]; }

check_options() {
  local inputs=() flag
  [[ -n $run ]] || die "--out RUN is required; see --help"
  [[ -d $run || ! -e $run ]] || die "--out: $run is not a folder"
  [[ $run != *[:\'\\]* ]] || die "--out: fairseq cannot read a path with a colon, apostrophe or backslash: $run"
  ! was_given --lang || [[ $target_lang =~ ^(de|fr|ja)$ ]] || die "--lang takes de, fr or ja, not '$target_lang'"
  [[ -z $data || -e $data ]] || die "--data: $data does not exist"
  [[ -z $data || -z $mirror ]] || die "give --data or --mirror, not both"
  [[ -z $mirror || $mirror =~ ^(https?|file):// ]] || die "--mirror takes an http, https or file URL"
  ! is_plain_text "$data" || add_text "$data"/{train,valid,test}
  add_text "${out_of_domain[@]}"

  [[ $launcher =~ ^(fairseq|torchrun|slurm)?$ ]] || die "--launcher takes fairseq, torchrun or slurm"
  if [[ $launcher == slurm ]]; then
    [[ -n ${SLURM_JOB_ID:-} && -n ${SLURM_NNODES:-} ]] || die "--launcher slurm works only inside sbatch or salloc"
    ((jobs == 1)) || die "--launcher slurm trains one system at a time; leave out --jobs"
  fi
  ((device_tokens >= 512)) || die "--device-tokens must be at least 512"
  ((batch_tokens / ${workers:-1} >= 256)) || die "--batch-tokens must give each worker at least 256 tokens"

  for flag in "${extra_flags[@]}"; do
    case ${flag%%=*} in
      --max-tokens | --update-freq) die "the recipe sets $flag; use --batch-tokens or --device-tokens" ;;
      --distributed-world-size) die "the recipe sets $flag; use --workers" ;;
      --max-update) die "the recipe sets $flag; use --updates" ;;
      --save-dir) die "the recipe sets $flag; use --out" ;;
      --seed) die "give --seed before the --" ;;
    esac
  done
}
