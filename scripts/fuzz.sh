#!/usr/bin/env bash
# Fuzzes every reader with libFuzzer, ASan and UBSan. Needs what "install-dependencies.sh lint" installs.
# Usage: fuzz.sh [SECONDS]
set -euo pipefail
cd "$(dirname "$0")/.."

cmake -S . -B build-fuzz -G Ninja -DCMAKE_CXX_COMPILER="${CXX:-clang++-22}" -DWARPWALK_CUDA=OFF -DWARPWALK_FUZZ=ON \
  -DCMAKE_BUILD_TYPE=None \
  -DCMAKE_CXX_FLAGS="-O2 -gline-tables-only -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all"
cmake --build build-fuzz --target fuzz_readers --parallel "$(nproc)"
mkdir -p build-fuzz/corpus
for pack in gzip bzip2 xz; do
  { printf g && echo "a b" | "$pack"; } >"build-fuzz/corpus/$pack"
done
{ printf g && tar -cb1 -C tests/fuzz/seeds table; } >build-fuzz/corpus/tar
setarch -R build-fuzz/fuzz_readers build-fuzz/corpus tests/fuzz/seeds -artifact_prefix=build-fuzz/ \
  -max_len=2100 -timeout=20 -max_total_time="${1:-300}"
