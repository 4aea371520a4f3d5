// Vectors as rows of text.
#pragma once

#include <optional>

#include "io/tensors/tensor.h"
#include "io/text/rows.h"
#include "warpwalk/vectors.h"

namespace warpwalk {

struct VectorColumns {
  std::size_t fields = 0;  ///< In a row.
  std::optional<std::size_t> name;
  std::size_t first_value = 0;
  std::size_t dimensions = 0;
  bool in_list = false;  ///< Whether one field holds all of the values, as in "[0.5, 1]".

  static VectorColumns after_name(std::size_t dimensions) {
    return {dimensions + 1, 0, 1, dimensions};
  }
};

/// Rows with no name get `names`, or else their numbers from 0. These two throw BadValue.
Vectors read_vector_rows(Input& input, Dialect dialect, const VectorColumns& columns,
                         std::optional<Names> names, unsigned threads);
/// The same, after it has worked out the table's layout and columns.
Vectors read_vector_table(Input& input, const std::optional<Names>& names, unsigned threads);

Vectors from_tensor(const Tensor& tensor, std::optional<Names> names);

}  // namespace warpwalk
