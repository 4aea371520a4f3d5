// Triples from tables, N-Triples and N-Quads (W3C, 2014) and OpenKE's folders.
#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <tuple>

#include "base/limits.h"
#include "base/parallel.h"
#include "io/tables/n_triples.h"
#include "io/tables/triple_columns.h"
#include "io/text/name_batch.h"
#include "warpwalk/transe.h"

namespace warpwalk {
namespace {

namespace fs = std::filesystem;

class TripleReader {
 public:
  TripleReader(const TripleReadOptions& options, unsigned threads, const Monitor& monitor)
      : options_(options), threads_(resolve_threads(threads)), monitor_(monitor) {}

  KnowledgeGraph read(const std::string& path) && {
    const Phase phase = reading(monitor_, path);
    Input input(path);
    try {
      input.expect_text();
      if (path.ends_with("2id.txt")) {
        read_openke(input);
      } else if (is_ntriples(input)) {
        read_ntriples(input);
      } else {
        read_table(input);
      }
    } catch (const BadValue& fault) {
      input.fail(fault.what());
    }
    if (triples_.empty()) input.fail("there is no triple in it");
    const size_t records = triples_.size();
    KnowledgeGraph graph = make_knowledge_graph(
        std::move(entities_).take_names(), std::move(relations_).take_names(), std::move(triples_));
    monitor_.note(
        fmt::format("{}: {} triples, {} entities, {} relations; {}{}", input.label(),
                    graph.triples.size(), graph.entities.size(), graph.relations.size(), how_,
                    records > graph.triples.size()
                        ? fmt::format("; {} repeats merged", records - graph.triples.size())
                        : ""));
    return graph;
  }

 private:
  /// `pick` returns a row's names, or nothing to skip it.
  template <class Pick>
  void scan(Input& input, Dialect dialect, Pick pick) {
    struct alignas(64) Piece {
      NameBatch entities;
      NameBatch relations;
    };
    std::vector<Piece> pieces(pieces_for(threads_));
    const auto parse = [&](unsigned index, RowScanner& rows) {
      Piece& piece = pieces[index];
      piece.entities.start(entities_);
      piece.relations.start(relations_);
      while (rows.next()) {
        const std::optional<NamedTriple> names = pick(rows);
        if (!names) continue;
        piece.entities.push(NameTable::Key((*names)[0]), rows.line());
        piece.relations.push(NameTable::Key((*names)[1]), rows.line());
        piece.entities.push(NameTable::Key((*names)[2]), rows.line());
      }
      piece.entities.look_up();
      piece.relations.look_up();
    };
    scan_rows(input, dialect, threads_, parse, [&](unsigned index) {
      const auto& ends = pieces[index].entities.commit(
          [&](const NameTable::Key& key) { return entities_.add(key); });
      const auto& links = pieces[index].relations.commit(
          [&](const NameTable::Key& key) { return relations_.add(key); });
      for (size_t i = 0; i < links.size(); ++i)
        triples_.push_back({ends[2 * i], links[i], ends[2 * i + 1]});
    });
  }

  void refuse_table_options(const char* format) const {
    if (options_.header || options_.comments ||
        !(options_.delimiter + options_.head + options_.relation + options_.tail).empty()) {
      throw BadValue(fmt::format("options for columns do not apply to {}", format));
    }
  }

  void read_table(Input& input) {
    const TableLayout layout = read_layout(input, triple_table_request(options_));
    if (layout.sample.empty()) return;
    std::array<size_t, 3> columns{};
    try {
      columns = choose_triple_columns(layout, options_);
    } catch (const BadValue& fault) {
      input.fail_at(layout.first_line, fault.what());
    }
    scan(input, layout.dialect,
         [&,
          needed = std::ranges::max(columns) + 1](RowScanner& rows) -> std::optional<NamedTriple> {
           if (!layout.holds_data(rows)) return std::nullopt;
           layout.check_width(rows.fields(), needed);
           return NamedTriple{rows.fields()[columns[0]], rows.fields()[columns[1]],
                              rows.fields()[columns[2]]};
         });
    how_ = fmt::format("{}; head {}, relation {}, tail {}", layout.describe(),
                       layout.column_label(columns[0]), layout.column_label(columns[1]),
                       layout.column_label(columns[2]));
    if (layout.header.empty() && !options_.header) check_first_row(input, layout.first_line);
  }

  /// In a file where relations recur, a first row that shares no name with the rest may be a
  /// header.
  void check_first_row(const Input& input, uint64_t line) const {
    const auto shares_a_name = [](const Triple& triple) {
      return triple.relation == 0 || std::min(triple.head, triple.tail) < 2;
    };
    if (triples_.size() > size_t{4} * relations_.size() &&
        std::none_of(triples_.begin() + 1, triples_.end(), shares_a_name)) {
      input.fail_at(line,
                    "these names occur nowhere else, so they may name the columns; pass --header "
                    "or --no-header");
    }
  }

  static bool is_ntriples(Input& input) {
    RowScanner rows(input.peek_lines(1 << 16), {.quotes = false, .comment_marks = "#"});
    while (rows.next() && rows.marked()) {
    }
    if (rows.text().starts_with("@prefix") || rows.text().starts_with("@base"))
      throw BadValue("this is Turtle; convert it to N-Triples");
    return extension_of(input.name()) == "nt" || extension_of(input.name()) == "nq" ||
           (rows.fields().size() > 2 && rows.fields()[1].starts_with('<') &&
            trim(rows.text()).ends_with('.'));
  }

  void read_ntriples(Input& input) {
    refuse_table_options("N-Triples");
    std::atomic<uint64_t> literals = 0;
    scan(input, {.quotes = false, .comment_marks = "#"},
         [&](RowScanner& rows) -> std::optional<NamedTriple> {
           if (rows.marked()) return std::nullopt;
           const auto names = parse_statement(rows);
           if (!names) ++literals;
           return names;
         });
    how_ = fmt::format("N-Triples; {} literals left out", literals.load());
  }

  /// OpenKE's files open with their count of lines.
  static void for_each_counted_row(Input& input, const std::function<void(RowScanner&)>& visit) {
    std::optional<uint64_t> claimed;
    uint64_t found = 0;
    for_each_row(input, {.quotes = false}, [&](RowScanner& rows) {
      if (claimed) {
        ++found;
        return visit(rows);
      }
      claimed = parse_count(trim(rows.text()));
      if (!claimed) throw BadValue("expected the count of lines");
    });
    if (claimed != found)
      input.fail(
          fmt::format("the first line claims {} lines, but {} follow", claimed.value_or(0), found));
  }

  /// Adds the names, and returns their ids as written.
  static NameTable read_openke_names(const fs::path& path, NameTable& names) {
    Input input(path);
    input.expect_text();
    NameTable ids;
    for_each_counted_row(input, [&](RowScanner& rows) {
      if (rows.fields().size() < 2) throw BadValue("expected a name and its id");
      names.add_new(trim(rows.text().substr(0, rows.fields().back().data() - rows.text().data())));
      ids.add_new(rows.fields().back());
    });
    return ids;
  }

  void read_openke(Input& input) {
    refuse_table_options("OpenKE's files");
    const fs::path folder = fs::path(input.path()).parent_path();
    const NameTable entity_ids = read_openke_names(folder / "entity2id.txt", entities_);
    const NameTable relation_ids = read_openke_names(folder / "relation2id.txt", relations_);
    for_each_counted_row(input, [&](RowScanner& rows) {
      const auto fields = rows.fields();
      if (fields.size() != 3)
        throw BadValue(fmt::format("the row has {} fields, but a triple has three", fields.size()));
      const Triple triple{entity_ids.find(fields[0]), relation_ids.find(fields[2]),
                          entity_ids.find(fields[1])};
      if (std::max({triple.head, triple.relation, triple.tail}) == kNoNode)
        throw BadValue("an id is not in entity2id.txt or relation2id.txt");
      triples_.push_back(triple);
    });
    how_ = "OpenKE's order: head, tail, relation";
  }

  const TripleReadOptions& options_;
  unsigned threads_;
  const Monitor& monitor_;
  NameTable entities_;
  NameTable relations_;
  std::vector<Triple> triples_;
  std::string how_;
};

std::string training_file(const std::string& folder) {
  for (const char* name : {"train2id.txt", "train.tsv", "train.txt", "train.csv", "train.nt"}) {
    for (const char* suffix : {"", ".gz"}) {
      const std::string path = (fs::path(folder) / name).string() + suffix;
      if (fs::exists(path)) return path;
    }
  }
  throw InputError(
      fmt::format("{}: the folder has no train2id.txt, train.tsv or train.txt", folder));
}

}  // namespace

KnowledgeGraph make_knowledge_graph(Names entities, Names relations, std::vector<Triple> triples,
                                    const Monitor& monitor) {
  const Phase phase(monitor, "sorting the triples");
  for (const Triple& triple : triples) {
    if (std::max(triple.head, triple.tail) >= entities.size() ||
        triple.relation >= relations.size())
      throw InputError("a triple has no such row");
  }
  const auto key = [](const Triple& triple) {
    return std::tuple(triple.head, triple.relation, triple.tail);
  };
  std::ranges::sort(triples, stoppable(), key);
  triples.erase(std::ranges::unique(triples, {}, key).begin(), triples.end());
  if (triples.size() > kMaxNodes)
    throw InputError(fmt::format("over the limit of {} triples", kMaxNodes));
  return {std::move(entities), std::move(relations), Array<Triple>::adopt(std::move(triples))};
}

KnowledgeGraph read_triples(const std::string& path, const TripleReadOptions& options,
                            unsigned threads, const Monitor& monitor) {
  std::error_code ignored;
  return TripleReader(options, threads, monitor)
      .read(fs::is_directory(path, ignored) ? training_file(path) : path);
}

}  // namespace warpwalk
