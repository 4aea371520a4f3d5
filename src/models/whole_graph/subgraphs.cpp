// Sets of nodes within one large graph, embedded through that graph's own nodes.
#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "graph/name_table.h"
#include "models/skipgram/node2vec.h"
#include "models/whole_graph/builder.h"
#include "models/whole_graph/methods.h"

namespace warpwalk {

GraphVectors embed_subgraphs(const Collection& collection, const CollectionSettings& options,
                             const DriverOptions& driver, const Monitor& monitor) {
  TrainOptions training{{.num_walks = options.num_walks}, options.dimensions};
  // Pooling already averages over a set. A refined start must still stay in its own space.
  if (driver.init.empty()) training.refine = false;
  const Graph& whole = collection.whole;
  const auto learn = [&](const Graph& graph) {
    return train_with_settings(graph, training, driver,
                               nlohmann::json{{"method", name_of(options.method)}}.dump(), monitor);
  };
  if (options.method != GraphMethod::kVirtualNode) {
    const Model model = learn(whole);
    const Array<float> values = model.vectors.values();
    const auto add_node = [&](uint32_t node, std::span<float> sum) {
      std::ranges::transform(sum, values.subspan(collection.members[node] * sum.size()),
                             sum.begin(), std::plus());
    };
    return {pool(collection, options.dimensions, options.method == GraphMethod::kMean,
                 driver.threads, add_node),
            model.stats};
  }
  // A set is known to a saved model only under the same name and with the same members.
  NameTable names(whole.names);
  for (uint32_t index = 0; index < collection.size(); ++index) {
    uint64_t members = 0;
    for (uint32_t node = collection.first_node[index]; node < collection.first_node[index + 1];
         ++node)
      members += label_hash(whole.names[collection.members[node]]);
    names.add_new(fmt::format("subgraph:{}:{:016x}", collection.names[index], members));
  }
  const Model model = learn(
      with_virtual_nodes(whole, collection, true, std::move(names).take_names(), driver.threads));
  const auto read = [vectors = model.vectors, skipped = whole.nodes()](uint32_t first,
                                                                       std::span<float> rows) {
    vectors.read(skipped + first, rows);
  };
  return {{collection.names, options.dimensions, read}, model.stats};
}

}  // namespace warpwalk
