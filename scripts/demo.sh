#!/usr/bin/env bash
# Builds warpwalk, trains on a generated graph, and shows that the vectors find its communities.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/build.sh
mkdir -p build/demo
cd build/demo
show() {
  printf '\n$ warpwalk %s\n' "$*"
  ../warpwalk "$@"
}
show generate sbm --nodes 10000 --edges 80000 --communities 10 -o edges.txt --labels labels.txt
show train edges.txt -o vectors.txt --stats stats.json
show evaluate nodes vectors.txt labels.txt
show cluster vectors.txt --clusters 10 --labels labels.txt
show report vectors.txt --graph edges.txt --labels labels.txt --stats stats.json -o report.html
printf '\nAn NMI near 1 means that the clusters are the communities. See them in %s\n' "$PWD/report.html"
