# shellcheck shell=bash
# The systems of Schioppa et al. (2021).

# shellcheck source=recipes/lib/systems.sh
source "$(dirname "${BASH_SOURCE[0]}")/systems.sh"

baseline=base
parent_flag=--pretrained-checkpoint
size=''              # the architectures' suffix: _small, or none for Transformer-base
decoder_layers=6     # how many that architecture has
vector_flags=()
politeness=discrete  # its form in systems with vectors, unless their name has a suffix

systems_help() {
  cat <<HELP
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
HELP
}

describe_system() {
  local name=$1 form=$politeness order
  case $name in *_discrete | *_continuous) form=${name##*_} name=${name%_*} ;; esac
  [[ ! ${extra_flags[*]} =~ .*--decoder-layers[\ =]([0-9]+) ]] || decoder_layers=${BASH_REMATCH[1]}
  [[ $name != finetuned* ]] || parent=base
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

updates_after() {
  [[ -z $patience ]] || updates=$(python "$root/recipes/lib/checkpoints.py" updates "$1")
  echo $(((updates + 4) / 5))
}
