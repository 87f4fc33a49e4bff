#pragma once

#include <string>
#include <vector>

namespace nuphar::detail {

std::string lower_case(std::string text);

/// The choice that the fewest slips of the keyboard turn into `word`.
std::string nearest_word(std::string const& word, std::vector<std::string> const& choices);

/// A word with the quotes, if any, that keep a shell from changing it.
std::string for_shell(std::string const& word);

}  // namespace nuphar::detail
