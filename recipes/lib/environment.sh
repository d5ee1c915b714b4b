# shellcheck shell=bash
# Puts a Python with fairseq on PATH: the active one if it has the needed modules, or else one installed in .venv.
#
#   FAIRSEQ_CONTROL_ENV        use this folder, even if another environment is active
#   FAIRSEQ_CONTROL_INSTALLER  conda or pip (default: conda if micromamba, mamba or conda is there)
#
# conda installs torch for CUDA if nvidia-smi lists a GPU or CONDA_OVERRIDE_CUDA is set, and else for CPUs.
# On Linux, the torch that pip installs has CUDA in any case.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)

say() { printf '\n== %s\n' "$*" >&2; }
die() { printf 'error: %s\n' "$*" >&2; exit 1; }

# has_modules NAME...
has_modules() {
  python -c 'import sys, importlib.util as u; sys.exit(not all(map(u.find_spec, sys.argv[1:])))' "$@" 2>/dev/null
}

conda_command() { command -v micromamba || command -v mamba || command -v conda; }

# An empty CUDA_VISIBLE_DEVICES hides all GPUs.
has_nvidia_gpu() { [[ -n ${CUDA_VISIBLE_DEVICES-all} && $(nvidia-smi -L 2>/dev/null) == *"GPU 0"* ]]; }

install_with_conda() {
  local conda build=cpu file
  conda=$(conda_command) || die "found no micromamba, mamba or conda"
  if [[ -n ${CONDA_OVERRIDE_CUDA:-} ]] || has_nvidia_gpu; then
    build=cuda
    say "taking torch for CUDA; with an empty CUDA_VISIBLE_DEVICES it would be for CPUs"
  fi
  file=$(mktemp -d)/environment.yml
  sed "/- pytorch/s/=cpu/=$build/" "$root/environment.yml" >"$file"
  CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true "$conda" env create -q -p "$1" -f "$file"
  rm -r "${file%/*}"
  "$1/bin/python" -m pip install -q --no-build-isolation -e "$root"
}

install_with_pip() {
  local python
  for python in python3.11 python3 python ""; do
    [[ -n $python ]] || die "found neither conda nor Python 3.11; install one of them"
    "$python" -c 'import sys; sys.exit(sys.version_info[:2] != (3, 11))' 2>/dev/null && break
  done
  "$python" -m venv "$1"
  # fairseq compiles against torch. In an isolated build it would download a second one.
  "$1/bin/python" -m pip install -q torch==2.13.0 numpy cython ninja 'setuptools>=70.1' wheel
  PATH=$1/bin:$PATH CFLAGS="-g0 ${CFLAGS:-}" CXXFLAGS="-g0 ${CXXFLAGS:-}" \
    "$1/bin/python" -m pip install -q --no-build-isolation -e "${root}[test]"
}

# ensure_environment [MODULE...]: installs an environment, unless the active one has the usual modules and these.
ensure_environment() {
  export PYTHONPATH=$root${PYTHONPATH:+:$PYTHONPATH}
  if [[ -z ${FAIRSEQ_CONTROL_ENV:-} ]] && has_modules fairseq filelock huggingface_hub matplotlib numba safetensors sentencepiece sentencex spacy "$@"; then
    return
  fi
  local folder=${FAIRSEQ_CONTROL_ENV:-$root/.venv} installer=${FAIRSEQ_CONTROL_INSTALLER:-}
  [[ $folder == /* ]] || folder=$PWD/$folder
  if [[ ! -e $folder/.installed ]]; then
    [[ -n $installer ]] || { conda_command >/dev/null && installer=conda; } || installer=pip
    [[ $installer == conda || $installer == pip ]] || die "FAIRSEQ_CONTROL_INSTALLER must be conda or pip"
    # Remove only what an interrupted run of this script left.
    [[ ! -e $folder.installing ]] || rm -rf "$folder"
    [[ ! -e $folder ]] || die "$folder exists and was not made by this script; set FAIRSEQ_CONTROL_ENV to a new folder"
    say "installing into $folder with $installer"
    mkdir -p "$(dirname "$folder")"
    touch "$folder.installing"
    "install_with_$installer" "$folder" >&2
    mv "$folder.installing" "$folder/.installed"
  fi
  export PATH=$folder/bin:$PATH
}

# require_gpu FLAG...: stops a recipe that would take months on CPUs, unless its flags for fairseq have --cpu.
require_gpu() {
  [[ " $* " != *" --cpu "* ]] || return 0
  local count
  count=$(python -c 'import torch; print(torch.cuda.device_count())')
  ((count == 0)) || return 0
  ! has_nvidia_gpu ||
    die "the torch of $(command -v python) cannot use this machine's GPU; set FAIRSEQ_CONTROL_ENV to a new folder to install one that can"
  die "this recipe needs a GPU, and torch finds none; to train on CPUs all the same, end the command with -- --cpu"
}

# ensure_extra hf|ja|ngrams
ensure_extra() {
  local modules=(varikn)
  [[ $1 != ja ]] || modules=(sudachipy sudachidict_core MeCab ipadic)
  [[ $1 != hf ]] || modules=(transformers)
  has_modules "${modules[@]}" && return
  say "installing the extra $1"
  python -m pip install -q -e "${root}[$1]" >&2
}
