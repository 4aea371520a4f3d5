#!/usr/bin/env bash
# What the compiler made of the sm_90 kernels. Needs cuobjdump and nvdisasm on the PATH.
set -euo pipefail
binary=${1:-$(dirname "$0")/../build/warpwalk}

cuobjdump -arch sm_90 -res-usage "$binary" | c++filt |
  awk '/Function (void )?warpwalk/ { sub(/^[^)]*\)::/, ""); sub(/\(.*/, ""); name = $0; getline; print name ":", $1, $2 }'
echo
cuobjdump -arch sm_90 -sass "$binary" | c++filt | awk '
  /Function/ { name = $0 ~ /train_tiles<128u, false/ ? ($0 ~ /float/ ? "fp32" : "fp16") : "" }
  name && match($0, /HMMA[.A-Z0-9]*|LDSM|LDG\.E\.128|STG\.E\.EF\.128|REDG\.E\.ADD\.F(32x4|16x8)|LDL|STL/) {
    count[name " " substr($0, RSTART, RLENGTH)]++
  }
  END { for (key in count) print "train_tiles<128>", key, count[key] }' | sort
