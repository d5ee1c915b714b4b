#!/usr/bin/env bash
# Install what is missing, then run the tests. Arguments go to pytest.
set -euo pipefail
# shellcheck source=recipes/lib/environment.sh
source "$(dirname "$0")/lib/environment.sh"

ensure_environment pytest hypothesis
cd "$root"
python -m pytest "$@"
