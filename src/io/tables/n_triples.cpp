#include "io/tables/n_triples.h"

#include <fmt/format.h>
#include <utf8.h>

#include <algorithm>
#include <charconv>

namespace warpwalk {
namespace {

/// An IRI may spell a character as \uXXXX or \UXXXXXXXX. Some writers use pairs of surrogates.
std::string decoded(std::string_view iri) {
  std::string text;
  std::u16string units;
  try {
    for (size_t at = 0; at < iri.size();) {
      const std::string_view rest = iri.substr(at);
      const size_t digits = rest.starts_with("\\u") ? 4 : rest.starts_with("\\U") ? 8 : 0;
      uint32_t point = 0;
      const std::string_view hex = rest.substr(std::min<size_t>(2, rest.size()), digits);
      const bool escaped = digits > 0 && hex.size() == digits &&
                           std::from_chars(hex.begin(), hex.end(), point, 16).ptr == hex.end();
      at += escaped ? 2 + digits : 1;
      if (escaped && digits == 4) units += static_cast<char16_t>(point);
      if (escaped && digits == 4 && at < iri.size()) continue;
      utf8::utf16to8(units.begin(), units.end(), std::back_inserter(text));
      units.clear();
      if (!escaped) text += rest[0];
      if (escaped && digits == 8) utf8::append(point, std::back_inserter(text));
    }
  } catch (const utf8::exception&) {
    throw BadValue(fmt::format("{} has an escape that is no character", in_quotes(iri)));
  }
  return text;
}

/// Takes an IRI or a blank node off the front of `rest`.
std::string_view take_term(std::string_view& rest, RowScanner& rows) {
  const bool iri = rest.starts_with('<');
  const size_t end = iri ? rest.find('>') : std::min(rest.find_first_of(" \t<"), rest.rfind('.'));
  if ((!iri && !rest.starts_with("_:")) || end == std::string_view::npos)
    throw BadValue("expected three terms and a full stop");
  const std::string_view term = iri ? rest.substr(1, end - 1) : rest.substr(0, end);
  rest = trim(rest.substr(iri ? end + 1 : end));
  return term.find('\\') == std::string_view::npos ? term : rows.keep(decoded(term));
}

}  // namespace

std::optional<NamedTriple> parse_statement(RowScanner& rows) {
  std::string_view rest = trim(rows.text());
  NamedTriple names;
  names[0] = take_term(rest, rows);
  names[1] = take_term(rest, rows);
  if (rest.starts_with('"') && rest.find('.', rest.rfind('"')) != std::string_view::npos)
    return std::nullopt;
  names[2] = take_term(rest, rows);
  if (rest.starts_with('<') || rest.starts_with("_:")) take_term(rest, rows);
  if (!rest.starts_with('.') || !(rest.size() == 1 || trim(rest.substr(1)).starts_with('#')))
    throw BadValue("expected a full stop after three terms, or after four in N-Quads");
  return names;
}

}  // namespace warpwalk
