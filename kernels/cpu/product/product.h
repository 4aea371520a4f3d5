#pragma once

#include <memory>

#include "common/product/product.h"

namespace warpwalk::cpu {

std::unique_ptr<ProductEngine> make_product(const SparseMatrix& matrix, uint32_t dimensions,
                                            unsigned threads);

}  // namespace warpwalk::cpu
