// Finds out which columns of a table hold coordinates, from their headings.
#include <algorithm>
#include <locale>
#include <map>
#include <set>

#include "nuphar/io/number_table.hpp"

namespace nuphar::detail {
namespace {

using Match = Heading::Match;
using Words = std::vector<std::string>;

std::map<std::string, std::string> const synonyms{
    {"x", "x"},           {"easting", "x"}, {"east", "x"},      {"longitude", "x"},
    {"lon", "x"},         {"y", "y"},       {"northing", "y"},  {"north", "y"},
    {"latitude", "y"},    {"lat", "y"},     {"z", "z"},         {"elevation", "z"},
    {"scale", "scale"},   {"r", "size"},    {"radius", "size"}, {"d", "size"},
    {"diameter", "size"}, {"size", "size"}, {"id", "id"},       {"index", "id"},
    {"idx", "id"},        {"n", "id"},      {"no", "id"},       {"nr", "id"},
    {"num", "id"},        {"number", "id"}, {"name", "id"},     {"label", "id"},
    {"node", "id"},       {"row", "id"},    {"unnamed", "id"},  {"time", "id"}};

/// These words and units may stand beside the name of a coordinate without changing its meaning.
std::set<std::string> const qualifiers{
    "pos",    "position", "coord", "coords", "coordinate", "centre", "center", "centroid",
    "loc",    "location", "point", "points", "p",          "c",      "over",   "axis",
    "factor", "m",        "mm",    "cm",     "km",         "um",     "in",     "ft"};

/// Splits a heading into words in lower case, so that "pos_x", "posX" and "Pos X" are alike. A unit
/// after a slash is left out.
Words words_in(std::string const& heading) {
  std::locale const& plain = std::locale::classic();
  Words words;
  char last = ' ';
  auto const is_letter = [&](char c) { return std::isalpha(c, plain) || (c & 0x80) != 0; };
  for (char const c : heading.substr(0, heading.find('/'))) {
    bool const digit = std::isdigit(c, plain);
    bool const continues =
        digit ? std::isdigit(last, plain)
              : is_letter(last) && !(std::islower(last, plain) && std::isupper(c, plain));
    last = c;
    if (!digit && !is_letter(c)) continue;
    if (!continues) words.emplace_back();
    words.back() += std::tolower(c, plain);
  }
  return words;
}

/// Returns the meaning of a word, which may be joined to a qualifier as in "xpos" or "cy".
std::string meaning_of(std::string const& word) {
  if (synonyms.contains(word)) return synonyms.at(word);
  for (char const axis : {'x', 'y', 'z'}) {
    if ((word.front() == axis && qualifiers.contains(word.substr(1))) ||
        (word.back() == axis && qualifiers.contains(word.substr(0, word.size() - 1)))) {
      return {axis};
    }
  }
  return "";
}

Heading interpret(std::string const& cell, bool first) {
  Words const words = words_in(cell);
  // Data frames leave their index unheaded, and ParaView numbers the coordinates.
  if (first && (cell.empty() || words == Words{"point"})) return {cell, "id", Match::likely};
  for (char const j : {'0', '1', '2'}) {
    if (words == Words{"points", {j}}) return {cell, {"xyz"[j - '0']}, Match::clear};
  }
  Heading heading{cell};
  bool qualified = true;
  bool vague = false;
  for (std::string const& word : words) {
    std::string const meaning = meaning_of(word);
    vague = vague || word == "d" || word == "n" || word == "r";
    qualified =
        qualified && (qualifiers.contains(word) || (heading.meaning.empty() && !meaning.empty()));
    // An axis outranks the other meanings, as in "node_x".
    if (heading.meaning.empty() || (meaning.size() == 1 && heading.meaning.size() > 1))
      heading.meaning = meaning;
  }
  // A lone letter means nothing in a heading such as "r_value".
  if (heading.meaning.empty() || (vague && !qualified && heading.meaning.size() > 1)) return {cell};
  heading.match =
      words == Words{heading.meaning} ? Match::exact : (qualified ? Match::clear : Match::likely);
  return heading;
}

}  // namespace

std::vector<Heading> interpret_headings(std::vector<std::string> const& cells) {
  std::vector<Heading> headings;
  std::map<std::string, std::size_t> best;
  for (std::string const& cell : cells) {
    Heading heading = interpret(cell, headings.empty());
    auto const [entry, is_first] = best.try_emplace(heading.meaning, headings.size());
    if (!is_first && !heading.meaning.empty()) {
      Heading& rival = headings[entry->second];
      if (heading.match > rival.match) {
        rival = {rival.written};
        entry->second = headings.size();
      } else {
        if (heading.match == rival.match) rival.match = Match::likely;
        heading = {cell};
      }
    }
    headings.push_back(heading);
  }
  return headings;
}

}  // namespace nuphar::detail
