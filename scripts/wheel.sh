#!/usr/bin/env bash
# Builds the source distribution and, from it, a wheel that carries its libraries, into dist/.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/install-dependencies.sh
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
python3 -m venv "$work/tools"
"$work/tools/bin/pip" install --quiet build auditwheel patchelf
"$work/tools/bin/python" -m build --outdir "$work"
PATH=$work/tools/bin:$PATH auditwheel repair "$work"/*.whl --wheel-dir dist
cp "$work"/*.tar.gz dist
