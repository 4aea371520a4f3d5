#!/usr/bin/env bash
# Builds everything and runs every test. Arguments go to CMake.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/install-dependencies.sh test
[[ -f build/CMakeCache.txt ]] || set -- -G Ninja "$@"
cmake -S . -B build -DWARPWALK_TESTS=ON -DWARPWALK_PYTHON=ON \
  -DPython_EXECUTABLE="$PWD/.venv/bin/python" "$@"
cmake --build build --parallel "$(nproc)"
ctest --test-dir build --parallel "$(nproc)" --output-on-failure
.venv/bin/pytest -q
