# shellcheck shell=bash
# The settings that Schioppa et al. (2021) use for both corpora: section 4.2 and appendix A.4.

# shellcheck source=recipes/lib/intervention_systems.sh
source "$(dirname "${BASH_SOURCE[0]}")/intervention_systems.sh"

prepare_flags=(--vocab-size 32000)
# Flax's rate of 0.0625, divided by √max(step, 1000), peaks at 0.002.
train_flags=(
  --encoder-normalize-before --decoder-normalize-before --dropout 0.1
  --optimizer adam --adam-betas '(0.9,0.98)' --adam-eps 1e-9 --lr 0.002
)
vector_flags=(--vector-form paper)
politeness=continuous
schedule=early_stopping
updates=1000000                # an upper limit: training stops early
batch_tokens=$((256 * 256))    # 256 packed rows
translations=1
