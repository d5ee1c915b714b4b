# shellcheck shell=bash
# shellcheck disable=SC2034,SC2154  # part of stages.sh, which declares and reads the settings
# Spreads training over devices, by fairseq's own means, without changing the size of an update.

# Fills in `gpus`, and `workers` and `launcher` unless the user chose them.
find_devices() {
  [[ -z ${devices_found:-} ]] || return 0
  devices_found=1
  local count=0 all
  if [[ " ${extra_flags[*]} " != *" --cpu "* ]] && { command -v nvidia-smi || command -v rocm-smi; } >/dev/null; then
    count=$(python -c 'import torch; print(torch.cuda.device_count())')
  fi
  IFS=, read -ra all <<<"${CUDA_VISIBLE_DEVICES:-$(seq -s, 0 "$count")}"
  gpus=("${all[@]:0:count}")

  if [[ $launcher == slurm ]]; then
    # With one task a node, fairseq starts a worker on every GPU, whatever it is told.
    ((count)) || die "--launcher slurm needs GPUs on the node that runs the recipe"
    local total=$((SLURM_NNODES * count))
    ((${workers:=$total} == total)) || die "--launcher slurm uses all $total GPUs of the job; leave out --workers"
  elif ((count)); then
    : "${workers:=$((count < jobs ? 1 : count / jobs))}" "${launcher:=fairseq}"
    ((workers * jobs <= count)) || die "$jobs job(s) of $workers worker(s) need more than the $count GPU(s) here"
  else
    : "${workers:=1}" "${launcher:=torchrun}"
    [[ $launcher == torchrun ]] || ((workers == 1)) || die "without GPUs, --workers needs --launcher torchrun"
  fi
  ((batch_tokens / workers >= 256)) ||
    die "$batch_tokens tokens an update leave each of $workers worker(s) too few for a long sentence"
}

# take_share INDEX COUNT: restricts this shell to one of COUNT equal shares of the cores and GPUs.
take_share() {
  (($2 > 1)) || return 0
  OMP_NUM_THREADS=$(cores_for_each "$2")
  export OMP_NUM_THREADS
  if ((${#gpus[@]})); then
    gpus=("${gpus[@]:$1*workers:workers}")
    CUDA_VISIBLE_DEVICES=$(IFS=,; echo "${gpus[*]}")
    export CUDA_VISIBLE_DEVICES
  fi
}

# cores_for_each COUNT: prints how many threads each of COUNT processes may use.
cores_for_each() {
  local cores=${OMP_NUM_THREADS:-$(python -c 'from data_prep.common.hardware import cores; print(cores())')}
  echo $((cores < $1 ? 1 : cores / $1))
}

# run_training TOKENS FOLDER FLAGS...: trains with TOKENS in each update, resuming the folder's last checkpoint.
run_training() {
  local tokens=$1 folder=$2 command=(fairseq-train) state
  shift 2
  local steps=$(((tokens - 1) / (workers * device_tokens) + 1))
  local share=$((tokens / (workers * steps)))
  local flags=(--save-dir "$folder" --distributed-world-size "$workers" --max-tokens "$share" --update-freq "$steps")

  if [[ -d $folder ]]; then
    state=$(python "$root/recipes/lib/checkpoints.py" resume "$folder" "$workers" "$share")
    [[ $state != finished ]] || return 0
    if [[ $state == regrouped ]]; then
      say "the batches are divided differently now, so the pass over the data starts again"
      flags+=(--reset-dataloader)
    fi
  fi

  if [[ $launcher == slurm ]]; then
    command=(srun --nodes "$SLURM_NNODES" --ntasks "$SLURM_NNODES" --ntasks-per-node 1 fairseq-train)
    flags+=(--distributed-port $((20000 + SLURM_JOB_ID % 10000)))
  elif [[ $launcher == torchrun ]] && ((workers > 1)); then
    command=(
      env "OMP_NUM_THREADS=$(cores_for_each "$workers")" python -m torch.distributed.run
      --standalone --local-addr 127.0.0.1 --nproc-per-node "$workers" --no-python fairseq-train
    )
    ((${#gpus[@]})) || flags+=(--cpu --distributed-backend gloo --ddp-backend legacy_ddp)
  fi
  tied "${command[@]}" "$@" "${flags[@]}"
}

# run_generation FILE FLAGS...: translates the test set, with a shard for each device of this node.
run_generation() {
  local file=$1 shards=$workers
  shift
  ((${#gpus[@]} == 0 || ${#gpus[@]} >= workers)) || shards=${#gpus[@]}
  ((${#gpus[@]})) || set -- "$@" --cpu
  tied python "$root/recipes/generate.py" "$data_folder" --workers "$shards" --out "$file" "$@"
}
