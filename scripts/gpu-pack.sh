#!/usr/bin/env bash
# Puts what scripts/gpu-acceptance.sh needs into gpu-pack/, for a machine with no network and none of
# our libraries. Run scripts/test.sh first.
# Usage: gpu-pack.sh [DATA], where DATA holds blogcatalog/, com-dblp/, cora/, fb15k237/ and wn18rr/.
set -euo pipefail
data=${1:+$(realpath "$1")}
cd "$(dirname "$0")/.."

rm -rf gpu-pack
mkdir -p gpu-pack/{lib,data}
for binary in build/warpwalk build/tests/warpwalk_tests build/benchmarks/kernel_benchmarks; do
  strip -o "gpu-pack/$(basename "$binary")" "$binary"
  ldd "$binary" | awk '$2 == "=>" && $1 !~ /^lib(c|m|dl|rt|pthread)\.so/ { print $3 }' |
    xargs cp -L -t gpu-pack/lib
done
# The three share most of their bytes.
tar -C gpu-pack -c --remove-files warpwalk warpwalk_tests kernel_benchmarks |
  xz --lzma2=preset=1,dict=64M >gpu-pack/programs.tar.xz
for name in blogcatalog com-dblp cora fb15k237 wn18rr; do
  [[ -z $data || ! -d $data/$name ]] || cp -rL --no-preserve=mode "$data/$name" gpu-pack/data
done
megabytes=$(du -sm gpu-pack | cut -f1)
echo "gpu-pack: $megabytes MB"
((megabytes < 50))
