#include <algorithm>

#include "graph/lookup.h"
#include "options/fields.h"
#include "train/device.h"
#include "train/triple_ranks.h"

namespace warpwalk {
namespace {

struct KnownTriples {
  KnownTriples(const TransEModel& model, const std::vector<KnowledgeGraph>& graphs,
               std::span<const Triple> also)
      : spans{also} {
    for (const KnowledgeGraph& graph : graphs)
      owned.push_back(translate(graph, model.entities.names(), model.relations.names()));
    spans.insert(spans.end(), owned.begin(), owned.end());
  }

  std::vector<std::vector<Triple>> owned;
  std::vector<std::span<const Triple>> spans;
};

std::shared_ptr<Backend> backend_for(const TransEModel& model, size_t queries,
                                     const RunOptions& run, const Monitor& monitor) {
  validate(run);
  return choose_backend(
      run, search_core_seconds(queries, model.entities.rows(), model.entities.dimensions()),
      monitor);
}

void add_rank(RankScores& scores, double rank, bool known) {
  scores.mean_rank += rank;
  if (!known) return;
  scores.mrr += 1 / rank;
  scores.hits_at_1 += rank <= 1 ? 1 : 0;
  scores.hits_at_3 += rank <= 3 ? 1 : 0;
  scores.hits_at_10 += rank <= 10 ? 1 : 0;
}

void average(RankScores& scores) {
  for (double* sum :
       {&scores.mrr, &scores.mean_rank, &scores.hits_at_1, &scores.hits_at_3, &scores.hits_at_10}) {
    *sum /= std::max(2 * static_cast<double>(scores.triples), 1.0);
  }
}

}  // namespace

TripleScores evaluate_triples(const TransEModel& model, const KnowledgeGraph& test,
                              const std::vector<KnowledgeGraph>& known, const RunOptions& run,
                              const Monitor& monitor) {
  const std::vector<Triple> all = translate(test, model.entities.names(), model.relations.names());
  const auto is_known = [](const Triple& triple) {
    return std::max({triple.head, triple.relation, triple.tail}) != kNoNode;
  };
  std::vector<Triple> asked;
  std::ranges::copy_if(all, std::back_inserter(asked), is_known);
  if (asked.empty()) throw InputError("no test triple has a vector for all three of its names");
  const KnownTriples filters(model, known, all);
  const auto backend = backend_for(model, 2 * asked.size(), run, monitor);
  TripleScores scores{
      {all.size()}, all.size() - asked.size(), std::vector<RankScores>(test.relations.size())};
  for (const Triple& triple : test.triples) ++scores.per_relation[triple.relation].triples;
  for (const Part part : {Part::kHead, Part::kTail}) {
    const std::vector<double> ranks =
        TripleQueries(asked, part, filters.spans).ranks(model, *backend, monitor);
    for (size_t i = 0, next = 0; i < all.size(); ++i) {
      const double rank = is_known(all[i]) ? ranks[next++] : model.entities.rows();
      add_rank(scores.all, rank, is_known(all[i]));
      add_rank(scores.per_relation[test.triples[i].relation], rank, is_known(all[i]));
    }
  }
  average(scores.all);
  std::ranges::for_each(scores.per_relation, average);
  return scores;
}

std::vector<Prediction> predict(const TransEModel& model, const std::vector<TripleQuery>& queries,
                                uint32_t count, const std::vector<KnowledgeGraph>& known,
                                const RunOptions& run, const Monitor& monitor) {
  validate_fields({top_field(count)});
  const Lookup entities(model.entities.names(), "entity");
  const Lookup relations(model.relations.names(), "relation");
  const auto row = [](const Lookup& lookup, const std::string& name) {
    return name.empty() ? kNoNode : lookup.row(name);
  };
  std::vector<Triple> rows;
  for (const TripleQuery& query : queries) {
    rows.push_back(
        {row(entities, query.head), row(relations, query.relation), row(entities, query.tail)});
    if (std::ranges::count(std::array{rows.back().head, rows.back().relation, rows.back().tail},
                           kNoNode) != 1) {
      throw InputError("a query needs exactly two of head, relation and tail");
    }
  }
  const KnownTriples filters(model, known, model.known);
  const auto backend = backend_for(model, queries.size(), run, monitor);
  std::vector<Prediction> predictions;
  for (const Part part : {Part::kHead, Part::kRelation, Part::kTail}) {
    std::vector<uint32_t> numbers;
    std::vector<Triple> asked;
    for (uint32_t number = 0; number < rows.size(); ++number) {
      if (part_of(rows[number], part) != kNoNode) continue;
      numbers.push_back(number);
      asked.push_back(rows[number]);
    }
    const uint32_t wanted =
        std::min(count, (part == Part::kRelation ? model.relations : model.entities).rows());
    TripleQueries(asked, part, filters.spans)
        .search(model, *backend, monitor,
                [&](size_t first, const Queries& batch, SearchEngine& engine) {
                  std::vector<Hit> hits(batch.ends.size() * wanted);
                  engine.top(batch, wanted, hits);
                  for (size_t i = 0; i < hits.size(); ++i) {
                    if (hits[i].row == kNoNode) continue;
                    Prediction& found = predictions.emplace_back(
                        numbers[first + i / wanted], asked[first + i / wanted],
                        Translation{model.norm}.finish(std::abs(hits[i].score)));
                    part_of(found.triple, part) = hits[i].row;
                  }
                });
  }
  std::ranges::sort(predictions, {}, [](const Prediction& p) {
    return std::tuple(p.query, p.distance, p.triple.head, p.triple.relation, p.triple.tail);
  });
  return predictions;
}

}  // namespace warpwalk
