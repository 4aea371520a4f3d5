// Linked into the command line, this keeps it from choosing AVX-512.
#include <hwy/targets.h>

namespace {

[[maybe_unused]] const bool kDisabled = (hwy::DisableTargets(HWY_AVX3 | HWY_AVX3_DL), true);

}  // namespace
