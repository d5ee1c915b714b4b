# shellcheck shell=bash
# The systems of Niu and Carpuat (2020), which learn from rewrites between an informal and a formal style.

# shellcheck source=recipes/lib/systems.sh
source "$(dirname "${BASH_SOURCE[0]}")/systems.sh"

own_options+=" --style-data"
source_lang=fr
target_lang=en
parent_flag=--finetune-from-model
style_data=''    # a folder with train, valid and perhaps test rewrites, or GYAFC
tag_arch='' additive_arch=''
transfer_share=''
osi_rule=paper   # or markers; a system's suffix overrides it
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
      osi_RULE, osi_add_RULE  with the paper's labels (paper) or with --style-markers (markers, the default for en-de)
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
    multitask_longer | osi | osi_paper | osi_markers | oti) parent=multitask ;;
    multitask_add) system_flags=(--arch "$additive_arch") ;;
    osi_add | osi_add_paper | osi_add_markers) system_flags=(--arch "$additive_arch") parent=multitask_add ;;
    rewrite_none) system_flags+=(--attrs none) ;;
    rewrite_tag_src | rewrite_tag_src_block | rewrite_tag_src_tgt) system_flags+=(--control-method "${1#*_}") ;;
    *) die "--systems: unknown system '$1'; see --help" ;;
  esac
  case $1 in
    osi*) system_flags+=(--criterion online_style_inference) ;;
    oti) system_flags+=(--criterion online_target_inference) ;;
    rewrite*) system_flags+=(--train-subset transfer_train) modes=() share=0 subsets=transfer_valid ;;
  esac
  case $1:$osi_rule in
    osi*_paper:*) ;;
    osi*_markers:* | osi*:markers) system_flags+=(--style-markers) ;;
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

# style_file PREFIX.STYLE: prints the file that prepare would read, and fails if there is none.
style_file() {
  local file
  for file in "$1"{,".$target_lang"}{,.gz}; do
    [[ ! -f $file ]] || { printf '%s\n' "$file"; return; }
  done
  return 1
}

# has_rewrites PREFIX
has_rewrites() { style_file "$1.formal" >/dev/null || style_file "$1.informal" >/dev/null; }

# add_rewrites PREFIX...: adds the files of both styles to the caller's `inputs`.
add_rewrites() {
  local prefix stem file
  for prefix; do
    for stem in "$prefix".{informal,formal}; do
      file=$(style_file "$stem") || die "neither $stem nor $stem.$target_lang exists, plain or as .gz"
      inputs+=("$file")
    done
  done
}

has_plain_rewrites() { [[ -n $style_data ]] && has_rewrites "$style_data/train"; }

# Checks --style-data. Call it before anything is installed or downloaded.
check_style_data() {
  local inputs=()
  [[ -z $style_data || -d $style_data ]] || die "--style-data: $style_data is not a folder"
  # GYAFC and contractions are English, so any other language needs plain rewrites.
  has_plain_rewrites || [[ $target_lang != en ]] || return 0
  add_rewrites "$style_data"/{train,valid}
  ! has_rewrites "$style_data/test" || add_rewrites "$style_data/test"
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
  add_rewrites "$rewrites"/{train,valid}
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
  local model name translators=() rewriters=() held_out=$rewrites/test
  has_rewrites "$held_out" || held_out=$rewrites/valid
  train_systems
  if has_system osi; then
    export_model "$run" "$run/systems/osi-${seeds[0]}"
    [[ -e $run/checkpoints && ! -L $run/checkpoints ]] || ln -sfn "systems/osi-${seeds[0]}/checkpoints" "$run/checkpoints"
  fi
  for model in "${models[@]}"; do
    if [[ $model == rewrite* ]]; then rewriters+=("$model"); else translators+=("$model"); fi
  done
  report_inputs=("$held_out".*formal*)
  report_flags=(--style-test "$held_out" --only "style,transfer")
  ((${#translators[@]} == 0)) || write_report "${translators[@]}"
  report_flags+=(--only transfer)
  # The paper's table 2 compares the other tags with Tag-Src.
  for name in rewrite_tag_src_{block,tgt}; do
    ! { has_system rewrite_tag_src && has_system "$name"; } || report_flags+=(--compare rewrite_tag_src "$name")
  done
  ((${#rewriters[@]} == 0)) || report_name=report-rewriting write_report "${rewriters[@]}"
}
