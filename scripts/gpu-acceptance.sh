#!/usr/bin/env bash
# Everything that only a GPU can show, in under ten minutes, from what scripts/gpu-pack.sh packed.
# It goes on past a failure, and writes one JSON file for benchmarks/results/.
# Usage: gpu-acceptance.sh [cuda|cpu]. With cpu it rehearses the same steps at a small size.
set -uo pipefail
cd "$(dirname "$0")/.." || exit 1

device=${1:-cuda}
pack=$PWD/gpu-pack
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export LD_LIBRARY_PATH=$pack/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} WARPWALK_DEVICE=$device
if [[ $device == cuda ]]; then
  card=$(nvidia-smi --query-gpu=name --format=csv,noheader | head -1)
  tests=gpu
  export WARPWALK_NODES=2000000 WARPWALK_HUGE_NODES=100000000
else
  card=cpu-rehearsal
  tests=cpu
  export WARPWALK_NODES=20000 WARPWALK_HUGE_NODES=40000
fi
result=${OUT:-benchmarks/results}/${card// /-}.json
mkdir -p "$(dirname "$result")"
steps=()
failures=0

# step NAME SECONDS COMMAND...: its standard output is kept if it is JSON.
step() {
  local name=$1 limit=$2 start=$SECONDS output=null
  shift 2
  ((limit < 580 - SECONDS)) || limit=$((580 - SECONDS > 0 ? 580 - SECONDS : 1))
  timeout "$limit" "$@" >"$work/out" 2>"$work/errors"
  local status=$?
  echo "$name: status $status, $((SECONDS - start)) s"
  if ((status != 0)); then
    failures=$((failures + 1))
    tail -n 20 "$work/out" "$work/errors"
  elif [[ $(head -c 1 "$work/out") == '{' ]]; then
    output=$(<"$work/out")
  fi
  steps+=("\"$name\": {\"status\": $status, \"seconds\": $((SECONDS - start)), \"output\": $output}")
  (IFS=, && echo "{\"card\": \"$card\", \"date\": \"$(date -I)\", \"steps\": {${steps[*]}}}") >"$result"
}

warpwalk=$pack/warpwalk
benchmark() { step "$1" "$2" "$pack/kernel_benchmarks" --benchmark_format=json "--benchmark_filter=^$1"; }

# A skipped test would pass, so the device must first prove that it is there.
"$warpwalk" generate sbm --nodes "$((WARPWALK_NODES / 10))" --edges "$WARPWALK_NODES" --mixing 0.6 --quiet \
  -o "$work/sbm.wwg" --labels "$work/sbm.labels"
step device 30 "$warpwalk" train "$work/sbm.wwg" -o /dev/null --device "$device" --epochs 0 --stats -
step tests 90 "$pack/warpwalk_tests" "--gtest_filter=On/*/$tests"
benchmark speed 60

quality() {
  local name=$1 graph=$2 labels=$3
  shift 3
  step "train $name" 60 "$warpwalk" train "$graph" -o "$work/$name.npy" --seed 1 --stats - "$@"
  step "quality $name" 30 "$warpwalk" evaluate nodes "$work/$name.npy" "$labels" --json
}
variants() {
  quality "$1-reference" "$2" "$3" --device cpu
  quality "$1" "$2" "$3" --device "$device"
  quality "$1-fp16" "$2" "$3" --device "$device" --precision fp16
}
variants sbm "$work/sbm.wwg" "$work/sbm.labels"
quality sbm-deterministic "$work/sbm.wwg" "$work/sbm.labels" --device "$device" --deterministic
[[ $device == cpu ]] || quality sbm-capped "$work/sbm.wwg" "$work/sbm.labels" --device cuda --device-memory 70M
for name in cora blogcatalog; do
  [[ ! -d $pack/data/$name ]] || variants "$name" "$pack/data/$name/edges.txt" "$pack/data/$name/labels.txt"
done
if [[ -d $pack/data/fb15k237 ]]; then
  triples=$pack/data/fb15k237
  step transe 60 "$warpwalk" transe "$triples" -o "$work/kg" --device "$device" --seed 1 --stats -
  step "quality transe" 30 "$warpwalk" evaluate triples "$work/kg" --test "$triples/test.tsv" \
    --known "$triples" "$triples/valid.tsv" --device "$device" --json
fi

if [[ $device == cuda ]]; then
  for tool in memcheck racecheck synccheck; do
    step "$tool" 45 compute-sanitizer --tool "$tool" --error-exitcode 1 "$pack/warpwalk_tests" \
      '--gtest_filter=On/TileTest.*/gpu:On/SearchTest.*/gpu:On/TripleTest.Steps*/gpu:On/WalkTest.Same*/gpu'
  done
fi
benchmark sweep 60
benchmark huge 240

echo "$failures steps failed; results are in $result"
((failures == 0))
