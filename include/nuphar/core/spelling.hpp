// Small operations on the words that users type and that messages quote.
#pragma once

#include <string>
#include <vector>

namespace nuphar::detail {

/// Returns the text with its ASCII letters in lower case, whatever the locale.
std::string lower_case(std::string text);

/// Returns the choice that `word` is most likely a misspelling of, or an empty string if there are
/// no choices. That is the one with the smallest edit distance for its length, ignoring case.
std::string nearest_word(std::string const& word, std::vector<std::string> const& choices);

/// Returns the word, in quotes if it needs them, so that a shell passes it on unchanged.
std::string for_shell(std::string const& word);

}  // namespace nuphar::detail
