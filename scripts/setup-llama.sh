#!/usr/bin/env bash
# Installs llama-server and SmolLM2-135M outside the checkout, for `make test-full` and the benchmark.
# A step that has finished is not repeated.
set -euo pipefail
cache=${SECONDWEEK_TEST_CACHE:-$HOME/.cache/secondweek-tests}
mkdir -p "$cache"

if ! "$cache/llama/bin/llama-server" --version >/dev/null 2>&1; then
  if ! command -v micromamba >/dev/null; then
    echo "micromamba is needed to install llama-server from conda-forge. Put it on PATH, then try again." >&2
    exit 2
  fi
  echo "Installing llama-server in $cache/llama" >&2
  rm -rf "$cache/llama"
  micromamba create --yes --quiet --prefix "$cache/llama" --override-channels -c conda-forge 'llama.cpp=*=cpu*'
fi

if [ ! -f "$cache/smollm2-135m.gguf" ]; then
  echo "Fetching and converting SmolLM2-135M-Instruct" >&2
  "${PYTHON:-python3}" -m venv --clear "$cache/converter"
  "$cache/converter/bin/python" -m pip install --quiet --disable-pip-version-check gguf huggingface_hub
  HF_HUB_DISABLE_TELEMETRY=1 "$cache/converter/bin/python" "$(dirname "$0")/smollm2_to_gguf.py" \
    HuggingFaceTB/SmolLM2-135M-Instruct "$cache/smollm2-135m.gguf"
fi
