"""Plants one bug at a time in the CUDA kernels, and shows which emulated build catches it.

Run scripts/test.sh first. Each file is put back afterwards.
"""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
BUGS = [
    ("tile_block.cuh", "__syncthreads();  // The gradients take", "// The gradients take"),
    ("tile_block.cuh", "if (start > 0) {\n        __syncthreads();", "if (start > 0) {"),
    ("tile_block.cuh", "__syncthreads();\n    find_slots(", "find_slots("),
    ("tile_nodes.cuh", "position >= tile.positions", "position + 1 >= tile.positions"),
    ("tile_nodes.cuh", "atomicAdd(&weights.pair_counts[later][earlier], count);", ""),
    ("pieces.cuh", "overwrite ? pair_of(1, 1) : 0", "0"),
    ("skipgram.cu", 'done.wait("training");', ""),
    ("row_cache.cu", "node_in[first + item]] = kNoNode;", "node_in[first]] = kNoNode;"),
    ("dense.cu", "    __syncthreads();\n    const bool inside", "    const bool inside"),
    ("product.cu", "      stream_.wait(kDoing);\n      if (!outputs", "      if (!outputs"),
    ("triples.cu", "    weigh();", "    weigh();\n    memory_.pulls[0] = 0;"),
]


def caught_by() -> str | None:
    for build in ("emulated", "emulated_tsan"):
        subprocess.run(
            ["cmake", "--build", "build", "--target", f"{build}_tests"],
            cwd=ROOT,
            check=True,
            capture_output=True,
        )
        if subprocess.run(
            ["ctest", "--test-dir", "build", "-R", f"^{build}$"], cwd=ROOT, capture_output=True
        ).returncode:
            return build
    return None


def main() -> int:
    missed = 0
    for name, right, wrong in BUGS:
        file = next((ROOT / "kernels/cuda").rglob(name))
        original = file.read_text()
        if right not in original:
            sys.exit(f"{name} no longer has {right!r}")
        try:
            file.write_text(original.replace(right, wrong, 1))
            build = caught_by()
        finally:
            file.write_text(original)
        print(f"{name}: {right!r}: {f'caught by {build}' if build else 'MISSED'}", flush=True)
        missed += build is None
    return missed


if __name__ == "__main__":
    sys.exit(main())
