// Messages name the command's flags. A caller from Python needs the keywords.
#include <fmt/format.h>

#include <algorithm>

#include "python/binding.h"

namespace warpwalk::python {
namespace {

/// The words that follow a flag in a sentence, and are not its value.
constexpr std::string_view kProse =
    " and or is are needs names lacks does do if among says sets contradict dropped makes gives  ";

/// Takes the flag's value, if the message gives one, off the front of `rest`.
std::string take_value(const Field& field, std::string_view& rest) {
  if (!rest.starts_with(' ')) return "";
  const bool quoted = rest.starts_with(" \"");
  const size_t end = quoted ? rest.find('"', 2) + 1 : rest.find_first_of(" ,;.:)", 1);
  const std::string_view value = rest.substr(0, std::max<size_t>(end, 1)).substr(1);
  if (kProse.find(fmt::format(" {} ", value)) != std::string_view::npos) return "";
  rest.remove_prefix(value.size() + 1);
  const bool needs_quotes = !quoted && std::holds_alternative<std::string*>(field.value);
  return fmt::format("={0}{1}{0}", needs_quotes ? "\"" : "", value);
}

}  // namespace

std::string in_keywords(std::string_view message) {
  ReadOptions graph;
  TripleReadOptions triples;
  LabelOptions labels;
  const Fields fields = fields_of(graph) + fields_of(triples) + fields_of(labels);
  std::string text;
  for (size_t at = 0; !running_command && (at = message.find("--")) != std::string_view::npos;) {
    const bool starts_word =
        at == 0 ? text.empty() : message[at - 1] == ' ' || message[at - 1] == '(';
    const std::string_view flag =
        message.substr(at, message.find_first_not_of("-abcdefghijklmnopqrstuvwxyz", at) - at);
    text += message.substr(0, at);
    message.remove_prefix(at + flag.size());
    const auto field = std::ranges::find_if(
        fields, [&](const Field& own) { return own.flag() == flag || own.opposite == flag; });
    if (field == fields.end() || !starts_word) {
      text += flag;
      continue;
    }
    const bool is_switch = !field->opposite.empty() || std::holds_alternative<bool*>(field->value);
    text += field->name + (!is_switch                ? take_value(*field, message)
                           : flag == field->opposite ? "=False"
                                                     : "=True");
    if (message.starts_with(" --")) text += ',';
  }
  return text.append(message);
}

}  // namespace warpwalk::python
