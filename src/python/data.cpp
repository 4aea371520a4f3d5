// Names, graphs, vectors, labels, triples and collections.
#include <fmt/format.h>

#include "python/binding.h"
#include "warpwalk/files.h"
#include "warpwalk/frames.h"
#include "warpwalk/node_types.h"
#include "warpwalk/results.h"
#include "warpwalk/search.h"

namespace warpwalk::python {
namespace {

using namespace nb::literals;

template <class Options>
std::pair<Options, uint32_t> options_and_threads(const std::string& json) {
  std::pair<Options, uint32_t> parsed{};
  set_options(fields_of(parsed.first) + Fields{threads_field(parsed.second)}, json);
  return parsed;
}

Names integer_names(const InArray<uint64_t>& keys, bool is_signed) {
  std::vector<char> bytes;
  std::vector<uint64_t> ends;
  for (const uint64_t key : span_of(keys)) {
    const auto digits =
        is_signed ? fmt::format_int(static_cast<int64_t>(key)).str() : fmt::format_int(key).str();
    bytes.insert(bytes.end(), digits.begin(), digits.end());
    ends.push_back(bytes.size());
  }
  return {Array<char>::adopt(std::move(bytes)), Array<uint64_t>::adopt(std::move(ends))};
}

void bind_names(nb::module_& module) {
  nb::class_<Names>(module, "Names")
      .def_static("of", [](const std::vector<std::string>& names) { return Names::of(names); })
      .def_static("of_integers", integer_names)
      .def("__len__", &Names::size)
      .def("rows", [](const Names& names,
                      const std::vector<std::string>& wanted) { return find_rows(names, wanted); })
      .def("tolist", [](const Names& names) {
        nb::list list;
        for (uint32_t row = 0; row < names.size(); ++row)
          list.append(nb::str(names[row].data(), names[row].size()));
        return list;
      });
  module.def(
      "number_ends", [](const std::vector<std::pair<InArray<uint64_t>, InArray<uint64_t>>>& given,
                        nb::handle observer) {
        std::vector<EdgeKeys> batches;
        size_t edges = 0;
        for (const auto& [sources, targets] : given) {
          batches.push_back({span_of(sources), span_of(targets)});
          edges += sources.size();
        }
        const auto ends = new_array<uint32_t>("uint32", {2 * edges});
        std::vector<uint64_t> keys = Watch(observer).run(
            [&](const Monitor& monitor) { return number_ends(batches, span_of(ends), monitor); });
        const size_t rows = keys.size();
        return std::pair(ends, to_numpy(std::move(keys), {rows}));
      });
}

void bind_graph(nb::module_& module) {
  nb::class_<Graph>(module, "Graph")
      .def_ro("names", &Graph::names)
      .def("types",
           [](const Graph& graph) {
             const NodeTypes types = types_of(graph);
             return std::pair(types.names, to_numpy(types.of_node, {types.of_node.size()}));
           })
      .def("info", [](const Graph& graph) { return to_json(graph); })
      .def("save", [](const Graph& graph, const std::string& path, nb::handle observer) {
        Watch(observer).run(
            [&](const Monitor& monitor) { return write_graph(graph, path, 0, monitor), true; });
      });
  module.def(
      "read_graph",
      [](const std::vector<std::string>& paths, const std::string& json, nb::handle observer) {
        const auto parsed = options_and_threads<ReadOptions>(json);
        return Watch(observer).run([&](const Monitor& monitor) {
          return read_graph(paths, parsed.first, parsed.second, monitor);
        });
      },
      "paths"_a, "options"_a, "observer"_a.none());
  module.def(
      "make_graph",
      [](const Names& names, const InArray<uint32_t>& ends, const InArray<double>& weights,
         const std::string& json, nb::handle observer) {
        const auto parsed = options_and_threads<ReadOptions>(json);
        return Watch(observer).run([&](const Monitor& monitor) {
          return make_graph(names, span_of(ends), span_of(weights), parsed.first, parsed.second,
                            monitor);
        });
      },
      "names"_a, "ends"_a, "weights"_a, "options"_a, "observer"_a.none());
  module.def("with_node_types", [](const Graph& graph, const Labels& types, nb::handle observer) {
    return Watch(observer).run(
        [&](const Monitor& monitor) { return with_node_types(graph, types, monitor); });
  });
  module.def("generate", [](const std::string& json, nb::handle observer) {
    const auto parsed = options_and_threads<GenerateOptions>(json);
    GeneratedGraph made = Watch(observer).run([&](const Monitor& monitor) {
      return generate_graph(parsed.first, parsed.second, monitor);
    });
    return std::pair(made.graph, made.communities);
  });
  module.def("reading_options", [] {
    ReadOptions options;
    std::vector<std::string> names;
    for (const Field& field : fields_of(options)) names.push_back(field.name);
    return names;
  });
}

void bind_frames(nb::module_& module) {
  using Texts = std::vector<std::string>;
  nb::class_<FrameSample>(module, "FrameSample")
      .def(nb::init<Texts, std::vector<Texts>, bool, Texts>());
  nb::class_<FramePlan>(module, "FramePlan")
      .def_ro("first_row", &FramePlan::first_row)
      .def_ro("ends", &FramePlan::ends)
      .def_ro("weight", &FramePlan::weight)
      .def_ro("direction", &FramePlan::direction)
      .def_ro("bipartite", &FramePlan::bipartite)
      .def_prop_ro("question", [](const FramePlan& plan) { return in_keywords(plan.question); })
      .def_ro("labels_in_column", &FramePlan::labels_in_column)
      .def_ro("labels_in_index", &FramePlan::labels_in_index);
  module.def(
      "plan_edges", [](const FrameSample& sample, const std::string& json, nb::handle observer) {
        const auto parsed = options_and_threads<ReadOptions>(json);
        return Watch(observer).run(
            [&](const Monitor& monitor) { return plan_edges(sample, parsed.first, monitor); });
      });
  module.def("plan_triples", [](const FrameSample& sample, const std::string& json) {
    return plan_triples(sample, options_and_threads<TripleReadOptions>(json).first);
  });
  module.def("make_matrix_graph",
             [](const FramePlan& plan, const Texts& labels, const InArray<double, 2>& cells,
                const std::string& json, nb::handle observer) {
               const auto parsed = options_and_threads<ReadOptions>(json);
               return Watch(observer).run([&](const Monitor& monitor) {
                 return make_graph(plan, labels, span_of(cells), cells.shape(1), parsed.first,
                                   parsed.second, monitor);
               });
             });
}

void bind_vectors(nb::module_& module) {
  nb::class_<Vectors>(module, "Vectors")
      .def("__init__",
           [](Vectors* self, const Names& names, const InArray<float, 2>& values) {
             new (self) Vectors(names, static_cast<uint32_t>(values.shape(1)), from_numpy(values));
           })
      .def_prop_ro("names", &Vectors::names)
      .def(
          "values",
          [](const Vectors& vectors, uint32_t first, uint32_t most) {
            const size_t rows = std::min(most, vectors.rows() - std::min(first, vectors.rows()));
            const auto values = new_array<float>("float32", {rows, vectors.dimensions()});
            Watch(nb::none()).run([&](const Monitor&) {
              return vectors.read(first, span_of(values), 0), true;
            });
            return values;
          },
          "first"_a = 0, "most"_a = UINT32_MAX)
      .def("save", [](const Vectors& vectors, const std::string& path, const std::string& format,
                      nb::handle observer) {
        Watch(observer).run([&](const Monitor& monitor) {
          return write_vectors(vectors, path, format, 0, monitor), true;
        });
      });
  module.def("read_vectors", [](const std::string& path, nb::handle observer) {
    return Watch(observer).run(
        [&](const Monitor& monitor) { return read_vectors(path, 0, monitor); });
  });
}

}  // namespace

void bind_data(nb::module_& module) {
  module.def("as_one_job", [](const std::string& output, const nb::callable& job) {
    FileLedger ledger;
    ledger.plan("the output", [&] { check_output(output); });
    job();
  });
  bind_names(module);
  bind_graph(module);
  bind_frames(module);
  bind_vectors(module);

  nb::class_<Labels>(module, "Labels").def(nb::init<Names, Names, std::vector<NodePair>>());
  module.def("read_labels", [](const std::string& path, const std::array<std::string, 2>& columns,
                               nb::handle observer) {
    return Watch(observer).run([&](const Monitor& monitor) {
      return read_labelled_table(path, {columns[0], columns[1]}, monitor);
    });
  });
  module.def("read_pairs", [](const std::string& path, const Names& names, nb::handle observer) {
    return Watch(observer).run(
        [&](const Monitor& monitor) { return read_pairs(path, names, {}, monitor); });
  });

  nb::class_<KnowledgeGraph>(module, "KnowledgeGraph").doc() = "Distinct triples.";
  module.def("make_triples", [](const Names& entities, const Names& relations,
                                const InArray<uint32_t, 2>& rows, nb::handle observer) {
    const Array<Triple> triples = from_numpy(rows).as<Triple>();
    return Watch(observer).run([&](const Monitor& monitor) {
      return make_knowledge_graph(entities, relations, {triples.begin(), triples.end()}, monitor);
    });
  });
  module.def(
      "read_triples",
      [](const std::string& path, const std::string& json, nb::handle observer) {
        const auto parsed = options_and_threads<TripleReadOptions>(json);
        return Watch(observer).run([&](const Monitor& monitor) {
          return read_triples(path, parsed.first, parsed.second, monitor);
        });
      },
      "path"_a, "options"_a, "observer"_a.none());

  nb::class_<Collection>(module, "Collection").doc() = "Graphs side by side.";
  module.def("make_collection", [](const std::vector<Graph>& graphs,
                                   const std::vector<std::string>& labels) {
    return Watch(nb::none()).run([&](const Monitor&) { return make_collection(graphs, labels); });
  });
  module.def(
      "read_collection",
      [](const std::string& path, const std::string& json, nb::handle observer) {
        const auto parsed = options_and_threads<CollectionReadOptions>(json);
        return Watch(observer).run([&](const Monitor& monitor) {
          return read_collection(path, parsed.first, parsed.second, monitor);
        });
      },
      "path"_a, "options"_a, "observer"_a.none());
}

}  // namespace warpwalk::python
