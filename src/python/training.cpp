// Walks, and every kind of training.
#include "python/binding.h"
#include "warpwalk/node_types.h"
#include "warpwalk/results.h"
#include "warpwalk/saved.h"

namespace warpwalk::python {
namespace {

using namespace nb::literals;

template <class Own, class Run = DriverOptions>
std::pair<Own, Run> parse(const std::string& json) {
  std::pair<Own, Run> options;
  set_options(fields_of(options.first) + fields_of(options.second), json);
  return options;
}

auto walks_of(const Graph& graph, const std::string& json, nb::handle observer) {
  const auto options = parse<WalkOptions, RunOptions>(json);
  const WalkOptions walking = with_defaults(options.first);
  const size_t count = size_t{graph.nodes()} * *walking.num_walks;
  const auto walks = new_array<uint32_t>("uint32", {count, *walking.walk_length});
  uint32_t* next = walks.data();
  Watch(observer).run([&](const Monitor& monitor) {
    return generate_walks(
        graph, options.first, options.second,
        [&](std::span<const uint32_t> batch) { next = std::ranges::copy(batch, next).out; },
        monitor);
  });
  return walks;
}

void bind_skipgram(nb::module_& module) {
  nb::class_<Model>(module, "Model")
      .def("__init__",
           [](Model* self, const Vectors& vectors, const Vectors& inputs, const Vectors& contexts,
              const InArray<uint64_t>& visits, const InArray<uint8_t>& sides,
              const Names& type_names, const InArray<uint32_t>& types) {
             new (self) Model{vectors,
                              inputs,
                              contexts,
                              from_numpy(visits),
                              {},
                              from_numpy(sides),
                              {type_names, from_numpy(types)}};
           })
      .def_rw("vectors", &Model::vectors)
      .def_ro("inputs", &Model::inputs)
      .def_ro("contexts", &Model::contexts)
      .def("visits",
           [](const Model& model) { return to_numpy(model.visits, {model.visits.size()}); })
      .def("sides", [](const Model& model) { return to_numpy(model.sides, {model.sides.size()}); })
      .def("given_types",
           [](const Model& model) {
             const NodeTypes& types = model.given_types;
             return std::pair(types.names, to_numpy(types.of_node, {types.of_node.size()}));
           })
      .def("needs_sides", needs_sides)
      .def("rename",
           [](const Model& model, const Graph& graph) { return named_as_in(graph, model); })
      .def("by_type",
           [](const Model& model) {
             std::vector<std::pair<std::string, Vectors>> typed;
             for (const TypedVectors& own : vectors_by_type(model))
               typed.emplace_back(own.type, own.vectors);
             return typed;
           })
      .def("stats", [](const Model& model) { return to_json(model.stats); });
  module.def("load_model",
             [](const std::string& path, nb::handle observer) -> std::optional<Model> {
               if (model_kind(path) != ModelKind::kSkipGram) return std::nullopt;
               return Watch(observer).run(
                   [&](const Monitor& monitor) { return load_model(path, monitor); });
             });
  module.def(
      "train",
      [](const Graph* graph, const std::string& walks, const std::string& json,
         nb::handle observer) {
        const auto options = parse<TrainOptions>(json);
        return Watch(observer).run([&](const Monitor& monitor) {
          if (walks.empty() && graph != nullptr)
            return train(*graph, options.first, options.second, monitor);
          const WalkCorpus corpus = WalkCorpus::read(
              walks, graph != nullptr ? graph->names : Names(), options.second.threads, monitor);
          return train(corpus, graph, options.first, options.second, monitor);
        });
      },
      "graph"_a.none(), "walks"_a, "options"_a, "observer"_a.none());
  module.def(
      "plan_memory", [](uint64_t nodes, uint64_t arcs, bool weighted, bool directed,
                        uint64_t host_bytes, uint64_t device_bytes, const std::string& json) {
        TrainOptions options;
        set_options(fields_of(options), json);
        return to_json(
            plan_memory({nodes, arcs, nodes * std::to_string(nodes).size(), weighted, directed},
                        options, host_bytes, device_bytes));
      });
  module.def("walks", walks_of, "graph"_a, "options"_a, "observer"_a.none());
}

void bind_transe(nb::module_& module) {
  nb::class_<TransEModel>(module, "TransEModel")
      .def("__init__",
           [](TransEModel* self, const Vectors& entities, const Vectors& relations, uint32_t norm,
              const InArray<uint32_t>& known) {
             new (self) TransEModel{entities, relations, norm, from_numpy(known).as<Triple>()};
           })
      .def_ro("entities", &TransEModel::entities)
      .def_ro("relations", &TransEModel::relations)
      .def_ro("norm", &TransEModel::norm)
      .def("known",
           [](const TransEModel& model) {
             return to_numpy(model.known.as<uint32_t>(), {3 * model.known.size()});
           })
      .def("stats", [](const TransEModel& model) { return to_json(model.stats); })
      .def("save", [](const TransEModel& model, const std::string& folder,
                      const std::string& format, bool overwrite, nb::handle observer) {
        Watch(observer).run([&](const Monitor& monitor) {
          return write_transe(model, folder, format, 0, monitor, overwrite), true;
        });
      });
  module.def("load_transe", [](const std::string& path, nb::handle observer) {
    return Watch(observer).run(
        [&](const Monitor& monitor) { return load_transe(path, 0, monitor); });
  });
  module.def(
      "train_transe",
      [](const KnowledgeGraph& graph, const KnowledgeGraph* valid, const std::string& json,
         nb::handle observer) {
        const auto options = parse<TransEOptions>(json);
        return Watch(observer).run([&](const Monitor& monitor) {
          return train_transe(graph, options.first, options.second, valid, monitor);
        });
      },
      "graph"_a, "valid"_a.none(), "options"_a, "observer"_a.none());
}

}  // namespace

void bind_training(nb::module_& module) {
  bind_skipgram(module);
  bind_transe(module);
  module.def(
      "embed_graphs",
      [](const Collection& collection, const std::string& json, nb::handle observer) {
        const auto options = parse<CollectionOptions>(json);
        const GraphVectors result = Watch(observer).run([&](const Monitor& monitor) {
          return embed_graphs(collection, options.first, options.second, monitor);
        });
        return std::pair(result.vectors, to_json(result.stats));
      },
      "collection"_a, "options"_a, "observer"_a.none());
  module.def("wl_kernel",
             [](const Collection& collection, const std::string& json, nb::handle observer) {
               const auto options = parse<CollectionOptions, RunOptions>(json);
               return Watch(observer).run([&](const Monitor& monitor) {
                 return wl_kernel(collection, options.first, options.second.threads, monitor);
               });
             });
}

}  // namespace warpwalk::python
