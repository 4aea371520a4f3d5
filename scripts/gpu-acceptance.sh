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
    grep -m 10 '^========= ' "$work/out"
    tail -n 20 "$work/out" "$work/errors"
  elif [[ $(head -c 1 "$work/out") == '{' ]]; then
    # One line for each step, with nothing that names this machine and no table of relations.
    output=$(sed -E '/^ *"(host_name|executable)"/d; /^  "relations"/,/^  ]/d; /^  "filtered_on"/,/^  ]/c"filtered": true
s/^ *//' "$work/out" | tr -d '\n')
  fi
  steps+=($'\n'"\"$name\": {\"status\": $status, \"seconds\": $((SECONDS - start)), \"output\": $output}")
  (IFS=, && echo "{\"card\": \"$card\", \"date\": \"$(date -I)\", \"steps\": {${steps[*]}}}") >"$result"
}

tar -C "$work" -xf "$pack/programs.tar.xz"
warpwalk=$work/warpwalk
data=$pack/data
benchmark() { step "$1" "$2" "$work/kernel_benchmarks" --benchmark_format=json "--benchmark_filter=^$1"; }

# A skipped test would pass, so the device must first prove that it is there.
"$warpwalk" generate sbm --nodes "$((WARPWALK_NODES / 2))" --edges "$((WARPWALK_NODES * 5))" \
  --mixing 0.55 --seed 1 --quiet -o "$work/sbm.wwg" --labels "$work/sbm.labels"
step device 30 "$warpwalk" train "$work/sbm.wwg" -o "$work/v.npy" --device "$device" --epochs 0 --stats -
step tests 90 "$work/warpwalk_tests" "--gtest_filter=On/*/$tests"
benchmark speed 60

"$warpwalk" generate pa --nodes "$WARPWALK_NODES" --edges "$((WARPWALK_NODES * 10))" --seed 1 --quiet \
  -o "$work/pa.txt"
for precision in fp32 fp16; do
  step "command $precision" 60 "$warpwalk" train "$work/pa.txt" -o "$work/v.npy" --device "$device" \
    --precision "$precision" --stats -
done
step "command fast" 60 "$warpwalk" train "$work/pa.txt" -o "$work/v.npy" --device "$device" --fast --stats -
# The goal is 1.5 s on an H100. Other cards only report their time.
[[ $card != *H100* ]] ||
  step "fast within 1.5 s" 10 timeout 1.5 "$warpwalk" train "$work/pa.txt" -o "$work/v.npy" --fast --quiet
if python3 -c 'import importlib.util as u; assert u.find_spec("torch_geometric")' 2>/dev/null; then
  walks=$((WARPWALK_NODES / 20))
  "$warpwalk" walk "$work/pa.txt" -o - --quiet 2>/dev/null | head -n "$walks" >"$work/walks.txt"
  step "PyG training $((walks * 80)) tokens" 60 \
    python3 benchmarks/peers.py pyg_training "$work/walks.txt" "$WARPWALK_NODES" "$device"
  step "PyTorch neighbors" 60 python3 benchmarks/peers.py torch_neighbors "$((WARPWALK_NODES / 4))" "$device"
fi

quality() {
  local name=$1 graph=$2 labels=$3
  shift 3
  step "train $name" 60 "$warpwalk" train "$graph" -o "$work/v.npy" --seed 1 --stats - "$@"
  step "quality $name" 30 "$warpwalk" evaluate nodes "$work/v.npy" "$labels" --json
}
# variants NAME CAP GRAPH LABELS OPTION...: CAP leaves the GPU room for a quarter of the tables.
variants() {
  local name=$1 cap=$2
  shift 2
  quality "$name on the CPU" "$@" --device cpu
  quality "$name" "$@" --device "$device"
  quality "$name fp16" "$@" --device "$device" --precision fp16
  quality "$name fast" "${@:1:2}" --device "$device" --fast
  quality "$name deterministic" "$@" --device "$device" --deterministic
  [[ $device == cpu ]] || quality "$name capped" "$@" --device cuda --device-memory "$cap"
}
# Only in a graph this large are most rows overwritten. A deterministic run loses no step.
for option in --precision=fp32 --precision=fp16 --deterministic; do
  quality "sbm $option" "$work/sbm.wwg" "$work/sbm.labels" --device "$device" --num-walks 6 --no-refine "$option"
done
while read -r name cap walks; do
  [[ ! -d $data/$name ]] ||
    variants "$name" "$cap" "$data/$name"/edges.txt* "$data/$name"/labels.txt* --num-walks "$walks"
done <<<$'cora 870k 10\nblogcatalog 5900k 10\ncom-dblp 104M 2'

transe() {
  local name=$1 triples=$data/$2
  shift 2
  [[ -d $triples ]] || return
  step "train $name" 60 "$warpwalk" transe "$triples" -o "$work/kg" --device "$device" --seed 1 --stats - "$@"
  step "quality $name" 30 "$warpwalk" evaluate triples "$work/kg" --test "$triples/test.tsv" \
    --known "$triples" "$triples/valid.tsv" --device "$device" --json --quiet
}
transe fb15k237 fb15k237
if [[ $device == cuda ]]; then
  transe wn18rr wn18rr
  transe "fb15k237 long" fb15k237 --dimensions 1024 --epochs 80 --temperature 3 --learning-rate 0.07
  transe "wn18rr long" wn18rr --dimensions 1024 --epochs 320 --temperature 3 --margin 3
  for tool in memcheck racecheck synccheck; do
    step "$tool" 45 compute-sanitizer --tool "$tool" --error-exitcode 1 "$work/warpwalk_tests" \
      '--gtest_filter=On/TileTest.*/gpu:On/SearchTest.*/gpu:On/TripleTest.Steps*/gpu:On/WalkTest.Same*/gpu:On/ProductTest.*/gpu-*FreeMemory*'
  done
fi
benchmark sweep 60
benchmark huge 240

echo "$failures steps failed; results are in $result"
((failures == 0))
