// Typed values out of a document. Whatever does not fit is refused with its place and the remedy.
#pragma once

#include <map>
#include <optional>
#include <set>

#include "case/document.hpp"
#include "nuphar/core/error.hpp"
#include "nuphar/expr/formula.hpp"

namespace nuphar::detail {

using Words = std::vector<std::string>;
using Names = std::set<std::string>;

inline Words const axis_names{"x", "y", "z"};

/// Whether a word is safe as a file's name and as a column's.
bool is_safe_name(std::string const& word);
inline constexpr char const* name_rule =
    "a name has 1 to 200 bytes of UTF-8, no slashes or control characters, and does not start with "
    "a space or any of . = + - @, or end with .pvd";

/// The most of something that a case may have.
struct Limit {
  int most;
  char const* what;
  char const* remedy;

  void require(std::size_t count, Node const& place) const;
};

/// The [parameters] of a document, compiled in the order in which they need each other.
class Parameters {
 public:
  explicit Parameters(Node const* table);
  Parameters(Parameters const&) = delete;
  Parameters& operator=(Parameters const&) = delete;

  /// A number, or the formula in a text.
  Formula compile(Node const& node);

 private:
  void define(std::string const& name);

  Node const* table_;
  Formula::Names names_;
  std::map<std::string, Formula> compiled_;
  Words open_;    ///< Those being compiled, each for the one before.
  Words wanted_;  ///< Those that a formula used before they were compiled.
};

/// What a formula may depend on.
struct Variables {
  int axes = 0;
  bool time = false;
};

class Entry {
 public:
  Entry(Node const& node, Parameters& parameters) : node_(&node), parameters_(&parameters) {}

  Node const& node() const { return *node_; }
  [[noreturn]] void fail(std::string const& message) const;

  /// Requires a table with no keys but these.
  Entry const& allow(Words const& keys) const;
  std::optional<Entry> find(std::string const& key) const;
  /// The entry for a key that must be there. The example goes into the message if it is not.
  Entry at(std::string const& key, std::string const& example) const;
  /// The entries of a list.
  std::vector<Entry> items() const;
  /// The tables written [[key]].
  std::vector<Entry> tables(std::string const& key) const;

  /// Gives read(), and puts this entry's place before any Error from it.
  auto blame(auto const& read) const {
    try {
      return read();
    } catch (Error const& error) {
      fail(error.what());
    }
  }

  bool boolean() const;
  std::string const& text() const;
  /// The index of the word that the text is, in any case.
  int choice(Words const& words) const;
  /// The text with a suffix, as a safe name that is not yet `taken`.
  std::string name(Names& taken, std::string const& suffix = "") const;

  double number() const { return formula({})(); }
  double positive() const;
  double not_negative() const;
  int count(int least, int most) const;
  Formula formula(Variables variables) const;
  /// A list of `size` formulas or numbers.
  Formula3 formulas(int size, Variables variables) const;
  Vec3 vector(int size) const { return formulas(size, {})({}, 0); }
  std::vector<Entry> components(int size) const;

 private:
  void require(Node::Kind kind, std::string const& expected) const;

  Node const* node_;
  Parameters* parameters_;
};

}  // namespace nuphar::detail
