// Reads typed values from a document. A value that does not fit is refused with its place and the
// remedy.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>

#include "case/document.hpp"
#include "nuphar/core/error.hpp"
#include "nuphar/expr/controls.hpp"
#include "nuphar/expr/formula.hpp"

namespace nuphar::detail {

using Words = std::vector<std::string>;
using Names = std::set<std::string>;

inline Words const axis_names{"x", "y", "z"};

/// Returns whether a word is safe to use as the name of a file and as the name of a column.
bool is_safe_name(std::string const& word);
inline constexpr char const* name_rule =
    "a name has 1 to 200 bytes of UTF-8, no slashes or control characters, and does not start with "
    "a space or any of . = + - @, or end with .pvd";

/// The largest number of some kind of thing that a case may have.
struct Limit {
  int most;
  char const* what;
  char const* remedy;

  void require(std::size_t count, Node const& place) const;
};

class Entry;

using CurveReader = std::function<std::shared_ptr<StoredCurve const>(Entry const&)>;

/// The [parameters] and [controls] of a document, compiled in the order in which they need each
/// other.
class Parameters {
 public:
  /// Without a reader for its [tables], formulas that call them are fit only to be compared.
  explicit Parameters(Node const& root, CurveReader const& read_curve = {});
  Parameters(Parameters const&) = delete;
  Parameters& operator=(Parameters const&) = delete;

  /// Compiles a node that holds a number, or a text with a formula.
  Formula compile(Node const& node);

  std::shared_ptr<Controls> const& controls() const { return controls_; }
  Curves const& curves() const { return names_.curves; }

 private:
  /// Adds the names of one of the two tables, and returns them.
  Words add_names(Node const* table);
  void add_curves(Node const& table, CurveReader const& read_curve);
  void add_fluid_state(Node const* scalars);
  void define(std::string const& name);

  std::map<std::string, Node const*> nodes_;
  std::shared_ptr<Controls> controls_;
  Formula::Names names_;
  std::map<std::string, Formula> compiled_;
  Words open_;    ///< The parameters being compiled. Each is needed by the one before it.
  Words wanted_;  ///< The parameters that a formula used before they were compiled.
};

/// The variables that a formula may use: the first `axes` of x, y and z, and perhaps the time.
/// Without the time, it takes the values that the controls have at the start, and fixes them.
struct Variables {
  int axes = 0;
  bool time = false;
  bool state = false;  ///< Whether it may use the strain rate and the scalars.
};

/// A node of the document, with the means to read its value and to refuse it.
class Entry {
 public:
  Entry(Node const& node, Parameters& parameters) : node_(&node), parameters_(&parameters) {}

  Node const& node() const { return *node_; }
  [[noreturn]] void fail(std::string const& message) const;

  /// Requires the entry to be a table that has no keys other than these.
  Entry const& allow(Words const& keys) const;
  std::optional<Entry> find(std::string const& key) const;
  /// Returns the entry of a required key. If it is missing, the message shows the example.
  Entry at(std::string const& key, std::string const& example) const;
  /// Returns the entries of a list.
  std::vector<Entry> items() const;
  /// Returns the tables that are written as [[key]].
  std::vector<Entry> tables(std::string const& key) const;

  /// Returns read(). If that throws an Error, this entry's place is put in front of its message.
  auto blame(auto const& read) const {
    try {
      return read();
    } catch (Error const& error) {
      fail(error.what());
    }
  }

  bool boolean() const;
  std::string const& text() const;
  /// Returns the index of the word that matches the text, ignoring case.
  int choice(Words const& words) const;
  /// Returns the text with a suffix and adds it to `taken`. It must be a safe name, and a new one.
  std::string name(Names& taken, std::string const& suffix = "") const;

  double number() const { return formula({})(); }
  double positive() const;
  /// Returns the positive value of a key of this table, or `otherwise` if the key is absent.
  double positive_or(std::string const& key, double otherwise) const;
  double not_negative() const;
  int count(int least, int most) const;
  Formula formula(Variables variables) const;
  /// Reads a list of `size` formulas or numbers.
  Formula3 formulas(int size, Variables variables) const;
  Vec3 vector(int size) const { return formulas(size, {})({}, 0); }
  /// Reads a vector that is not zero, and scales it to a length of 1.
  Vec3 direction(int size) const;
  std::vector<Entry> components(int size) const;

 private:
  void require(Node::Kind kind, std::string const& expected) const;

  Node const* node_;
  Parameters* parameters_;
};

}  // namespace nuphar::detail
