#include "nuphar/core/spelling.hpp"

#include <algorithm>
#include <locale>
#include <numeric>

namespace nuphar::detail {
namespace {

/// Returns the edit distance between two words. Inserting, deleting or replacing a letter counts as
/// one edit, and so does swapping two neighbouring letters.
std::size_t edits(std::string const& a, std::string const& b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<std::size_t> above = row;
  for (std::size_t i = 1; i <= a.size(); ++i) {
    auto const two_above = above;
    above = row;
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] =
          std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], two_above[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

std::string lower_case(std::string text) {
  for (char& c : text) c = std::tolower(c, std::locale::classic());
  return text;
}

std::string nearest_word(std::string const& word, std::vector<std::string> const& choices) {
  std::string const typed = lower_case(word.substr(0, 64));
  auto const distance = [&](std::string const& choice) {
    return static_cast<double>(edits(typed, lower_case(choice))) /
           static_cast<double>(std::max(typed.size(), choice.size()));
  };
  return choices.empty() ? "" : *std::ranges::min_element(choices, {}, distance);
}

std::string for_shell(std::string const& word) {
  auto const is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '/' || c == '.' || c == '-' || c == '_';
  };
  if (std::ranges::all_of(word, is_plain)) return word;
  std::string quoted = "'";
  for (char const c : word) quoted += c == '\'' ? "'\\''" : std::string(1, c);
  return quoted + "'";
}

}  // namespace nuphar::detail
