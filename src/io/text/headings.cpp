#include "io/text/headings.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <vector>

#include <array>
#include "base/text.h"

namespace warpwalk {
namespace {

using Words = std::vector<std::string>;

// In these lists each word stands between spaces.
constexpr std::string_view kRolePairs =
    " source target , src dst , src tgt , src dest , src trg , source destination , source dest ,"
    " from to , 1 2 , 0 1 , a b , x y , u v , u i , i j , row col , row column , left right ,"
    " first second , one two , head tail , subject object , start end , origin destination ,"
    " origin dest , orig dest , sender receiver , sender recipient , caller callee , payer payee ,"
    " rater ratee , trustor trustee , parent child , citing cited , follower followee ,"
    " follower followed , follower following , bait prey , ego alter , out in ";
/// Whatever stands beside one of these is of its kind.
constexpr std::string_view kPeers =
    " friend follower followee followed following follows neighbor neighbour peer"
    " coauthor alter other parent child recommended ";
constexpr std::string_view kIdWords =
    " id uid nid idx index key name node vertex number num no code symbol numeric entity ";
constexpr std::string_view kPeople =
    " user customer client person member author actor student patient reviewer visitor shopper"
    " buyer reader listener player viewer employee ";
constexpr std::string_view kThings =
    " item movie film product book isbn asin sku song track artist album playlist business paper"
    " article page tag group game anime recipe video course repo event venue location place poi"
    " merchant store restaurant hotel category topic job ad news joke skill disease drug gene"
    " protein compound pathway phenotype ";
constexpr std::string_view kProperties =
    " weight score rating value count strength amount distance cost capacity length price quantity"
    " freq frequency confidence probability similarity sign w wt time timestamp ts t date datetime"
    " year month day duration type kind label relation relationship predicate interaction"
    " note comment color colour ";
constexpr std::string_view kValueTypes = " int long float double string boolean byte short token ";

bool is_in(std::string_view list, std::string_view word) {
  return list.find(fmt::format(" {} ", word)) != std::string_view::npos;
}

bool is_known(std::string_view word) {
  return std::ranges::any_of(
      std::array{kRolePairs, kPeers, kIdWords, kPeople, kThings, kProperties},
      [&](std::string_view list) { return is_in(list, word); });
}

/// Neo4j writes "name:ROLE(space)" and "name:type".
std::string without_annotations(std::string_view heading) {
  std::string text(heading);
  const std::size_t open = text.find('(');
  if (const std::size_t close = text.find(')', open); open > 0 && close != std::string::npos)
    text.erase(open, close + 1 - open);
  const std::size_t colon = text.rfind(':');
  if (colon == std::string::npos) return text;
  const std::string after = text.substr(colon + 1);
  if (is_in(kValueTypes, to_lower(after))) return text.substr(0, colon);
  return is_in(" START_ID END_ID TYPE ID LABEL ", after) ? after : text;
}

/// Splits at punctuation, before a capital and around digits. "userid" and "users" come apart too.
Words words_of(std::string_view heading) {
  Words pieces;
  unsigned char before = ' ';
  const auto is_in_word = [](unsigned char c) { return c >= 0x80 || std::isalnum(c) != 0; };
  const std::string text = without_annotations(heading);
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto c = static_cast<unsigned char>(text[i]);
    // In PULocation a word starts at the last capital, but not in IDs.
    const bool ends_capitals =
        i + 2 < text.size() && std::islower(static_cast<unsigned char>(text[i + 1])) != 0;
    const bool starts = !is_in_word(before) ||
                        (std::isdigit(c) == 0) != (std::isdigit(before) == 0) ||
                        (std::isupper(c) != 0 && (std::islower(before) != 0 || ends_capitals));
    if (is_in_word(c) && starts) pieces.emplace_back();
    if (is_in_word(c)) pieces.back() += static_cast<char>(c);
    before = c;
  }
  Words words;
  for (const std::string& piece : pieces) {
    std::string& word = words.emplace_back(to_lower(piece));
    const auto is_known_without = [&](std::string_view end) {
      return word.size() > end.size() + 1 && word.ends_with(end) && !is_known(word) &&
             is_known(word.substr(0, word.size() - end.size()));
    };
    if (is_known_without("s")) word.pop_back();
    if (is_known_without("id")) {
      word.resize(word.size() - 2);
      words.emplace_back("id");
    }
  }
  return words;
}

/// The one word in which two headings differ, as each has it; empty if they differ otherwise.
std::array<std::string, 2> only_difference(std::string_view first, std::string_view second) {
  const Words a = words_of(first);
  const Words b = words_of(second);
  if (a.size() != b.size()) return {};
  const auto [in_a, in_b] = std::ranges::mismatch(a, b);
  if (in_a == a.end() || !std::equal(in_a + 1, a.end(), in_b + 1)) return {};
  return {*in_a, *in_b};
}

/// The words that say what a column holds, and not what part it plays.
Words stem_of(std::string_view heading) {
  Words words = words_of(heading);
  std::erase_if(words, [](const std::string& word) {
    return is_in(kRolePairs, word) || is_in(kIdWords, word) || parse_count(word);
  });
  return words;
}

bool has_word_in(std::string_view list, const Words& words) {
  return std::ranges::any_of(words, [&](const std::string& word) { return is_in(list, word); });
}

std::string_view id_space(std::string_view heading) {
  const std::size_t at = heading.find("_ID(");
  return at == std::string_view::npos ? "" : heading.substr(at);
}

}  // namespace

std::string normalized(std::string_view heading) {
  std::string plain = to_lower(without_annotations(heading));
  std::erase_if(plain, [](unsigned char c) { return c < 0x80 && std::isalnum(c) == 0; });
  return plain;
}

bool are_twins(std::string_view first, std::string_view second) {
  const auto [a, b] = only_difference(first, second);
  return !a.empty() && is_in(kRolePairs, a + ' ' + b);
}

bool continues(std::string_view heading, std::string_view next) {
  const auto [a, b] = only_difference(heading, next);
  if (const auto number = parse_count(a)) return parse_count(b) == *number + 1;
  return (a == "a" && b == "b") || (a == "b" && b == "c");
}

bool differ_by_number(std::string_view first, std::string_view second) {
  const auto [a, b] = only_difference(first, second);
  return parse_count(a) && parse_count(b);
}

bool names_a_property(std::string_view heading) {
  const Words stem = stem_of(heading);
  return !stem.empty() && (is_in(kProperties, stem.back()) || stem.back() == "at");
}

bool names_an_id(std::string_view heading) {
  const Words words = words_of(heading);
  return !words.empty() && !names_a_property(heading) &&
         (is_in(kIdWords, words.back()) || is_in(kPeople, words.back()) ||
          is_in(kThings, words.back()));
}

bool is_usual_heading(std::string_view heading) {
  const Words words = words_of(heading);
  const auto is_word = [](const std::string& word) {
    return word.size() > 1 && !parse_count(word);
  };
  return std::ranges::all_of(words, is_known) && std::ranges::any_of(words, is_word);
}

Kinds kinds_of(std::string_view first, std::string_view second) {
  if (!id_space(first).empty() || !id_space(second).empty())
    return id_space(first) == id_space(second) ? Kinds::kOne : Kinds::kTwo;
  const Words a = stem_of(first);
  const Words b = stem_of(second);
  const auto is_person_and_thing = [](const Words& person, const Words& thing) {
    return person.size() == 1 && thing.size() == 1 && is_in(kPeople, person[0]) &&
           is_in(kThings, thing[0]);
  };
  if (is_person_and_thing(a, b) || is_person_and_thing(b, a)) return Kinds::kTwo;
  // These two letters stand for any node, but side by side often for a user and an item.
  if (normalized(first) == "u" && normalized(second) == "i") return Kinds::kOpen;
  const bool same_noun = a == b || (!a.empty() && !b.empty() && a.back() == b.back());
  return same_noun || has_word_in(kPeers, words_of(first)) || has_word_in(kPeers, words_of(second))
             ? Kinds::kOne
             : Kinds::kOpen;
}

}  // namespace warpwalk
