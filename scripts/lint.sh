#!/usr/bin/env bash
# Formatting, lint and types, on source and tests alike. Run scripts/test.sh first.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/install-dependencies.sh test lint
git ls-files '*.h' '*.cpp' '*.cu' '*.cuh' | xargs clang-format-22 --dry-run --Werror
shellcheck scripts/*.sh .ci/run
.venv/bin/ruff format --check
.venv/bin/ruff check
.venv/bin/mypy
.venv/bin/python scripts/tidy.py "$@"
