#!/usr/bin/env bash
# Builds build/warpwalk, with CUDA if the toolkit is installed.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/install-dependencies.sh
[[ -f build/CMakeCache.txt ]] || cmake -S . -B build -G Ninja
cmake --build build --target warpwalk_cli --parallel "$(nproc)"
