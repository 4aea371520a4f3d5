#include <fmt/format.h>

#include <algorithm>

#include "base/bad_value.h"
#include "base/parallel.h"
#include "evaluate/labelled.h"
#include "evaluate/logistic.h"
#include "evaluate/spread.h"
#include "graph/lookup.h"
#include "graph/sides.h"
#include "warpwalk/options.h"

namespace warpwalk {
namespace {

constexpr std::string_view kSideAdvice =
    "; write left: or right: before the labels' names, or score one side's vectors, which `train "
    "-o 'v.{type}.txt'` writes";

bool is_on_a_side(const Lookup& lookup, std::string_view id) {
  return std::ranges::any_of(kSidePrefixes, [&](std::string_view prefix) {
    return lookup.find(std::string(prefix).append(id)) != kNoNode;
  });
}

/// After an update, "17" may be an old item and "left:17" a new user.
void warn_of_shared_ids(const Names& names, const Labels& labels, const Monitor& monitor) {
  const NameTable labelled(labels.names);
  for (uint32_t row = 0; row < names.size(); ++row) {
    const std::string_view name = names[row];
    const std::string_view id = own_id(name, name.starts_with(kSidePrefixes[0]) ? 0 : 1);
    if (id == name || labelled.find(id) == kNoNode || labelled.find(name) != kNoNode) continue;
    return monitor.warn(fmt::format("the label of {} does not go to {}{}", in_quotes(id),
                                    in_quotes(name), kSideAdvice));
  }
}

constexpr uint32_t kMostClasses = 10'000;
constexpr uint32_t kClassesPerTask = 24;

/// Each entry gets as many labels as it truly has: those that `scores_of` rates highest.
F1 f1_of(const Labelled& labelled, std::span<const uint32_t> test,
         const std::function<const float*(size_t)>& scores_of) {
  Eigen::ArrayXd right = Eigen::ArrayXd::Zero(labelled.class_count());
  Eigen::ArrayXd guessed_or_true = right;
  std::vector<uint32_t> order(labelled.class_count());
  for (size_t i = 0; i < test.size(); ++i) {
    const std::vector<uint32_t>& truth = labelled.classes[test[i]];
    if (i % 64 == 0) check_stop();
    std::iota(order.begin(), order.end(), 0);
    std::ranges::partial_sort(order, order.begin() + std::ssize(truth), std::greater(),
                              [scores = scores_of(i)](uint32_t c) { return scores[c]; });
    for (size_t k = 0; k < truth.size(); ++k) {
      ++guessed_or_true[truth[k]];
      ++guessed_or_true[order[k]];
      right[order[k]] += static_cast<double>(std::ranges::count(truth, order[k]));
    }
  }
  return {200 * right.sum() / guessed_or_true.sum(), 200 * (right / guessed_or_true.max(1)).mean()};
}

F1 guess_majority(const Labelled& labelled, std::span<const uint32_t> train,
                  std::span<const uint32_t> test) {
  std::vector<float> counts(labelled.class_count());
  for (const uint32_t entry : train) {
    for (const uint32_t c : labelled.classes[entry]) ++counts[c];
  }
  return f1_of(labelled, test, [&](size_t) { return counts.data(); });
}

}  // namespace

Labelled::Labelled(const Labels& labels, const Names& names, const std::vector<bool>& has_vector) {
  const Lookup lookup(names, "node");
  std::vector<uint32_t> row_of(labels.names.size());
  for (uint32_t name = 0; name < row_of.size(); ++name)
    row_of[name] = lookup.find(labels.names[name]);
  const bool any_matches = std::ranges::count(row_of, kNoNode) < std::ssize(row_of);
  for (uint32_t& row : row_of) row = row != kNoNode && has_vector[row] ? row : kNoNode;
  std::vector<uint32_t> entry_of(row_of.size(), kNoNode);
  std::vector<uint32_t> class_of(labels.classes.size(), kNoNode);
  for (const auto& [name, label] : labels.pairs) {
    if (row_of.at(name) == kNoNode) continue;
    if (entry_of[name] == kNoNode) {
      entry_of[name] = size();
      rows.push_back(row_of[name]);
      classes.emplace_back();
    }
    if (class_of.at(label) == kNoNode) {
      class_of[label] = class_count();
      class_rows.push_back(label);
    }
    if (std::ranges::count(classes[entry_of[name]], class_of[label]) == 0)
      classes[entry_of[name]].push_back(class_of[label]);
  }
  missing = static_cast<uint32_t>(std::ranges::count(row_of, kNoNode));
  if (labels.pairs.empty() || names.size() == 0)
    throw InputError("there are no labels, or no vectors");
  if (rows.empty() && any_matches) throw InputError("the vector of every labelled name is zero");
  if (rows.empty()) {
    throw InputError(
        fmt::format("no labelled name has a vector: the labels have names such as {}, and the "
                    "vectors such as {}{}",
                    in_quotes(labels.names[0]), in_quotes(names[0]),
                    is_on_a_side(lookup, labels.names[0]) ? kSideAdvice : ""));
  }
  if (class_count() < 2)
    throw InputError(fmt::format("the labels have only one class, {}",
                                 in_quotes(labels.classes[class_rows[0]])));
}

F1 classify(const Vectors& vectors, const Labelled& labelled, std::span<const uint32_t> train,
            std::span<const uint32_t> test, unsigned threads) {
  const auto features_of = [&](std::span<const uint32_t> entries) {
    std::vector<uint32_t> rows(entries.size());
    std::ranges::transform(entries, rows.begin(),
                           [&](uint32_t entry) { return labelled.rows[entry]; });
    return gather(vectors, rows);
  };
  const Matrix known = features_of(train);
  const Matrix unknown = features_of(test);
  Matrix scores(test.size(), labelled.class_count());
  const uint32_t grain =
      divide_up(labelled.class_count(), divide_up(labelled.class_count(), kClassesPerTask));
  parallel_for(threads, labelled.class_count(), grain, [&](uint64_t begin, uint64_t end, unsigned) {
    const auto first = static_cast<Eigen::Index>(begin);
    Matrix truth = Matrix::Zero(known.rows(), static_cast<Eigen::Index>(end - begin));
    for (Eigen::Index i = 0; i < truth.rows(); ++i) {
      for (const uint32_t c : labelled.classes[train[i]]) {
        if (c >= begin && c < end) truth(i, c - first) = 1;
      }
    }
    scores.middleCols(first, truth.cols()) = Logistic(known, truth).scores(unknown);
    count_done("classes", static_cast<double>(end - begin));
  });
  return f1_of(labelled, test,
               [&](size_t i) { return scores.data() + i * labelled.class_count(); });
}

NodeScores evaluate_nodes(const Vectors& vectors, const Labels& labels,
                          const ClassifyOptions& options, const Monitor& monitor) {
  validate(options);
  warn_of_shared_ids(vectors.names(), labels, monitor);
  std::optional<Phase> phase(std::in_place, monitor, "matching labels");
  const Labelled labelled(labels, vectors);
  if (labelled.class_count() > kMostClasses || labelled.class_count() == labelled.size()) {
    throw InputError(
        fmt::format("{} nodes have {} classes; each class needs several nodes, and the limit is {}",
                    labelled.size(), labelled.class_count(), kMostClasses));
  }
  if (labelled.missing > 0)
    monitor.note(fmt::format("{} labelled nodes have no vector or a zero one, and are left out",
                             labelled.missing));
  const uint32_t used =
      std::min(labelled.size(), options.max_nodes == 0 ? kNoNode : std::max(options.max_nodes, 2U));
  if (used < labelled.size())
    monitor.note(fmt::format("each repeat samples {} of {} labelled nodes; --max-nodes 0 takes all",
                             used, labelled.size()));
  if (used < 2) throw InputError("only one labelled node has a vector");
  const unsigned threads = resolve_threads(options.threads);
  const unsigned inner = std::min(threads, divide_up(labelled.class_count(), kClassesPerTask));
  phase.emplace(
      monitor, "classifying", "classes",
      static_cast<double>(options.train_shares.size()) * options.repeats * labelled.class_count());
  NodeScores result{labelled.size(), labelled.class_count(), labelled.missing};
  for (const double share : options.train_shares) {
    const auto cut = std::clamp<size_t>(std::lround(share * used), 1, used - 1);
    std::array<std::vector<double>, 4> scores;
    scores.fill(std::vector<double>(options.repeats));
    parallel_for(threads / inner, options.repeats, 1, [&](uint64_t repeat, uint64_t, unsigned) {
      const std::vector<uint32_t> order =
          sample_of(labelled.size(), used, mix_bits(options.seed) + repeat);
      const auto train = std::span(order).first(cut);
      const auto test = std::span(order).subspan(cut);
      const F1 learned = classify(vectors, labelled, train, test, inner);
      const F1 majority = guess_majority(labelled, train, test);
      for (size_t i = 0; i < scores.size(); ++i)
        scores[i][repeat] =
            std::array{learned.micro, learned.macro, majority.micro, majority.macro}[i];
    });
    result.shares.push_back({share, spread_of(scores[0]), spread_of(scores[1]),
                             spread_of(scores[2]).mean, spread_of(scores[3]).mean});
  }
  return result;
}

}  // namespace warpwalk
