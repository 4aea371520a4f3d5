#include "io/text/delimiter.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include "io/text/column_values.h"

namespace warpwalk {
namespace {

constexpr std::size_t kSampleRows = 500;
constexpr std::array<std::pair<char, std::string_view>, 5> kDelimiters{
    {{' ', "space"}, {'\t', "tab"}, {';', "semicolon"}, {',', "comma"}, {'|', "pipe"}}};

/// How the first rows look when split by one delimiter.
struct Trial {
  char delimiter = ' ';
  std::size_t width = 0;        ///< The commonest, of two or more.
  std::size_t rows = 0;         ///< With that width.
  std::size_t split_rows = 0;   ///< With any width of two or more.
  bool all_numbers = true;      ///< Apart from the first row.
  bool ends_in_numbers = true;  ///< After the first field, with either decimal mark.
  bool numbered = true;         ///< Whether every row starts with a number.
  bool empty_name = false;      ///< After the first field.
  std::string name_bytes;       ///< The first two fields of every row.
  std::string edge_bytes;       ///< The first and last byte of every field.

  bool even() const { return rows == split_rows; }
  bool in_names(char c) const { return name_bytes.find(c) != std::string::npos; }
};

Trial try_delimiter(std::string_view head, Dialect dialect, char delimiter) {
  dialect.delimiter = delimiter;
  Trial trial;
  trial.delimiter = delimiter;
  std::map<std::size_t, std::size_t> widths;
  RowScanner rows(head, dialect, false);
  try {
    for (std::size_t seen = 0; seen < kSampleRows && rows.next();) {
      const auto fields = rows.fields();
      if (rows.marked() || (++seen, fields.size() < 2)) continue;
      ++widths[fields.size()];
      trial.empty_name |= seen > 1 && !fields[0].empty() && fields[1].empty();
      trial.numbered &= seen == 1 || parse_count(fields[0]);
      const bool quoted = rows.text().find('"') != std::string_view::npos;
      for (std::size_t i = 0; i < fields.size(); ++i) {
        if (i < 2 && !quoted) trial.name_bytes += fields[i];
        if (!fields[i].empty()) trial.edge_bytes += {fields[i].front(), fields[i].back()};
        trial.ends_in_numbers &= seen == 1 || i == 0 || is_number(fields[i]);
        trial.all_numbers &= seen == 1 || parse_number(fields[i]);
      }
    }
  } catch (const BadValue&) {
    // The rows before a broken quote still count; the reader reports it with its line.
  }
  for (const auto& [width, count] : widths) {
    trial.split_rows += count;
    if (count >= trial.rows) std::tie(trial.width, trial.rows) = std::pair(width, count);
  }
  return trial;
}

/// Settles between two delimiters that both split every row. `first` is earlier in kDelimiters.
bool beats(const Trial& second, const Trial& first, const std::string& extension, bool has_option) {
  if (first.delimiter == ' ' && second.delimiter == '\t') {
    const bool aligned =
        second.empty_name && first.width < second.width && first.rows >= second.rows;
    return !aligned && !(first.all_numbers && first.width > second.width);
  }
  if (first.delimiter == '\t') return false;
  if (first.delimiter == ' ') {
    if (first.edge_bytes.find(second.delimiter) != std::string::npos) return true;
    if (!second.in_names(' ') || (extension == "csv" && second.delimiter != '|')) return true;
    if (!first.in_names(second.delimiter) || second.delimiter == '|') return false;
  } else if (first.in_names(second.delimiter) != second.in_names(first.delimiter)) {
    return first.in_names(second.delimiter);
  } else if (second.delimiter == '|') {
    return false;
  }
  if (first.delimiter == ';' && first.ends_in_numbers && !second.ends_in_numbers) return false;
  const std::string one = delimiter_name(first.delimiter);
  const std::string other = delimiter_name(second.delimiter);
  throw BadValue(fmt::format("fields could be split at each {} or each {}; {}", one, other,
                             has_option
                                 ? fmt::format("pass --delimiter {} or --delimiter {}", one, other)
                                 : "save the table with tabs between its fields"));
}

}  // namespace

char parse_delimiter(const std::string& option) {
  if (option == "\\t") return '\t';
  if (option == "::") return kDoubleColon;
  for (const auto& [delimiter, name] : kDelimiters) {
    if (option == name) return delimiter;
  }
  if (option.size() == 1 && option != "\"" && option != "\n" && option != "\r") return option[0];
  throw InputError(
      "--delimiter must be one character or ::, or space, tab, comma, semicolon or pipe");
}

std::string delimiter_name(char delimiter) {
  for (const auto& [known, name] : kDelimiters) {
    if (delimiter == known) return std::string(name);
  }
  return delimiter == kDoubleColon ? "::" : std::string(1, delimiter);
}

char detect_delimiter(std::string_view head, Dialect dialect, const std::string& extension,
                      bool has_option) {
  std::vector<Trial> trials;
  for (const auto& known : kDelimiters) trials.push_back(try_delimiter(head, dialect, known.first));
  const Trial& spaces = trials[0];
  const Trial& tabs = trials[1];
  // Tabs in some rows and spaces in others.
  if (tabs.split_rows > 0 && spaces.even() && spaces.rows > tabs.split_rows &&
      spaces.width == tabs.width) {
    return ' ';
  }
  // A title or a cut line may leave a few rows unsplit.
  std::size_t most = 0;
  for (const Trial& trial : trials) most = std::max(most, trial.split_rows);
  const std::size_t enough = std::max<std::size_t>(most - std::min<std::size_t>(most / 3, 10), 1);
  const Trial* best = nullptr;
  for (const Trial& trial : trials) {
    if (trial.split_rows < enough) continue;
    const bool evenness_decides = best != nullptr && trial.delimiter != '\t' &&
                                  best->delimiter != '\t' && trial.even() != best->even();
    if (best == nullptr ||
        (evenness_decides ? trial.even() : beats(trial, *best, extension, has_option)))
      best = &trial;
  }
  // Names hold "::" too, as in Gene::9021, so it is the last resort.
  if (best == nullptr || (best->delimiter != '\t' && !best->even())) {
    const Trial colons = try_delimiter(head, dialect, kDoubleColon);
    if (colons.even() && colons.rows >= std::max<std::size_t>(most, 1) &&
        (best == nullptr || colons.numbered))
      return kDoubleColon;
  }
  return best != nullptr ? best->delimiter : ' ';
}

}  // namespace warpwalk
