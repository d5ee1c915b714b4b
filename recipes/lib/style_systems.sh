# shellcheck shell=bash
# The systems of Niu and Carpuat (2020): French to English, with rewrites between informal and formal English.

# shellcheck source=recipes/lib/systems.sh
source "$(dirname "${BASH_SOURCE[0]}")/systems.sh"

own_options+=" --style-data"
source_lang=fr
target_lang=en
parent_flag=--finetune-from-model
style_data=''    # a folder with train, valid and test rewrites, or GYAFC
tag_arch='' additive_arch=''
transfer_share=''
tuning_flags=()  # added for the systems that start from a multi-task model

systems_help() {
  cat <<HELP
      all                   ${all_systems[*]}
      nmt                   translation alone, without styles
      multitask             translation and rewriting, with tags
      nmt_ds, multitask_ds  the same two, with translations labelled by n-gram models
      osi, oti              from multitask: online style inference; online target inference
      multitask_longer      from multitask: as many updates as those, with the plain loss
      multitask_add, osi_add  with vectors instead of tags, and with every dial that the data has
      rewrite_VARIANT       rewriting alone: none, tag_src, tag_src_block or tag_src_tgt
HELP
}

describe_system() {
  local share=$transfer_share subsets=valid,transfer_valid
  system_flags=(--arch "$tag_arch" --control-method tag_src_tgt --attrs formality)
  modes=(neutral formality=informal formality=formal)
  case $1 in
    nmt) system_flags+=(--attrs none) modes=(neutral) share=0 subsets=valid ;;
    nmt_ds) data_folder=$run/data-ds share=0 subsets=valid ;;
    multitask_ds) data_folder=$run/data-ds ;;
    multitask) ;;
    multitask_longer | osi | oti) parent=multitask ;;
    multitask_add) system_flags=(--arch "$additive_arch") ;;
    osi_add) system_flags=(--arch "$additive_arch") parent=multitask_add ;;
    rewrite_none) system_flags+=(--attrs none) ;;
    rewrite_tag_src | rewrite_tag_src_block | rewrite_tag_src_tgt) system_flags+=(--control-method "${1#*_}") ;;
    *) die "--systems: unknown system '$1'; see --help" ;;
  esac
  case $1 in
    osi*) system_flags+=(--criterion online_style_inference) ;;
    oti) system_flags+=(--criterion online_target_inference) ;;
    rewrite*) system_flags+=(--train-subset transfer_train) modes=() share=0 subsets=transfer_valid ;;
  esac
  system_flags+=(--transfer-share "$share" --valid-subset "$subsets")
  [[ -z $parent ]] || system_flags+=("${tuning_flags[@]}")
  # Without early stopping, every translator ends with the same number of updates.
  case $1 in nmt* | multitask_ds) [[ -n $patience ]] || updates=$((updates + $(updates_after))) ;; esac
  [[ $1 != rewrite* || -n $patience ]] || updates=$(updates_after)
}

updates_after() {
  if [[ -n $patience ]]; then echo "$updates"; else echo $(((updates + 1) / 2)); fi
}

has_plain_rewrites() { [[ -f $style_data/train.formal || -f $style_data/train.formal.gz ]]; }

# Checks --style-data. Call it before anything is installed or downloaded.
check_style_data() {
  local inputs=()
  [[ -z $style_data || -d $style_data ]] || die "--style-data: $style_data is not a folder"
  ! has_plain_rewrites || add_files "$style_data"/{train,valid,test}.{informal,formal}
}

# Sets `rewrites`, from --style-data or else from the contractions in the corpus.
fetch_rewrites() {
  local inputs=() files command=(python -m data_prep.corpora.rewrites gyafc "$style_data")
  rewrites=$style_data
  has_plain_rewrites && return
  rewrites=$run/rewrites
  [[ -n $style_data ]] || command=("${command[@]::3}" contractions "$corpus")
  files=$("${command[@]}" --list)
  mapfile -t inputs <<<"$files"
  stage cheap "$rewrites" "${inputs[@]}" -- tied "${command[@]}" --out "$rewrites"
}

prepare_styles() {
  local inputs=() subwords=$run/data/sentencepiece.model
  local prepare_flags=("${prepare_flags[@]}" --style-train "$rewrites/train" --style-valid "$rewrites/valid")
  add_files "$rewrites"/{train,valid}.{informal,formal}
  prepare_inputs=("${inputs[@]}")
  prepare_data
  has_system nmt_ds || has_system multitask_ds || return 0
  ensure_extra ngrams
  prepare_flags+=(--ds-tag --attributes '' --subword-model "$subwords")
  prepare_inputs+=("$subwords")
  data_folder=$run/data-ds prepare_data
}

# RUN/report has the systems that translate, and RUN/report-rewriting those that only rewrite.
compare_styles() {
  local model translators=() rewriters=()
  train_systems
  if has_system osi; then
    export_model "$run" "$run/systems/osi-${seeds[0]}"
    [[ -e $run/checkpoints && ! -L $run/checkpoints ]] || ln -sfn "systems/osi-${seeds[0]}/checkpoints" "$run/checkpoints"
  fi
  for model in "${models[@]}"; do
    if [[ $model == rewrite* ]]; then rewriters+=("$model"); else translators+=("$model"); fi
  done
  report_inputs=("$rewrites"/test.*formal*)
  report_flags=(--style-test "$rewrites/test" --only "style,transfer")
  ((${#translators[@]} == 0)) || write_report "${translators[@]}"
  report_flags+=(--only transfer)
  ((${#rewriters[@]} == 0)) || report_name=report-rewriting write_report "${rewriters[@]}"
}
