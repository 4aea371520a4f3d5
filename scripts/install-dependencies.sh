#!/usr/bin/env bash
# Installs what is missing, on Debian or Ubuntu, and says what that is.
# Usage: install-dependencies.sh [test] [lint]
set -euo pipefail
cd "$(dirname "$0")/.."

packages=(g++ cmake ninja-build libhwy-dev libfmt-dev libcli11-dev nlohmann-json3-dev libxxhash-dev
  zlib1g-dev libminizip-dev libpugixml-dev libutfcpp-dev librandom123-dev libeigen3-dev
  libsvm-dev libarchive-dev libbz2-dev liblzma-dev libzstd-dev nettle-dev node-d3)
for group in "$@"; do
  case $group in
    test) packages+=(libgtest-dev libgmock-dev libbenchmark-dev libboost-context-dev python3-dev
      python3-venv chromium) ;;
    lint) packages+=(clang-format-22 clang-tidy-22 libclang-rt-22-dev shellcheck) ;;
    *) echo "unknown group: $group" >&2 && exit 2 ;;
  esac
done

if command -v dpkg-query >/dev/null; then
  missing=()
  for package in "${packages[@]}"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  if ((${#missing[@]} > 0)); then
    echo "Installing with apt: ${missing[*]}"
    as_root=(env DEBIAN_FRONTEND=noninteractive)
    ((EUID == 0)) || as_root=(sudo "${as_root[@]}")
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
  fi
else
  echo "This system has no apt. Install its own versions of: ${packages[*]}"
fi

if (($# > 0)) && ! cmp -s tests/requirements.txt .venv/requirements.txt; then
  echo "Installing tests/requirements.txt into .venv"
  python3 -m venv .venv
  .venv/bin/pip install --quiet --disable-pip-version-check -r tests/requirements.txt
  cp tests/requirements.txt .venv/
fi
