#include "case/entry.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "nuphar/core/error.hpp"
#include "nuphar/core/spelling.hpp"
#include "nuphar/core/words.hpp"

namespace nuphar::detail {
namespace {

constexpr Limit parameter_limit{10'000, "parameters", "Write the numbers in their places."};
constexpr Limit curve_limit{1000, "tables", "Use fewer."};
constexpr Limit chain_limit{256, "parameters that each wait for a later one",
                            "Define each before its use."};

/// An error whose message starts with the place of a node.
struct PlacedError : Error {
  PlacedError(Node const& node, std::string const& message)
      : Error(Kind::bad_input, node.about(message)) {}
};

bool has(Words const& words, std::string const& word) {
  return std::ranges::find(words, word) != words.end();
}

}  // namespace

bool is_safe_name(std::string const& word) {
  // XML forbids some of these characters, and readers of CSV take others for the end of a line.
  auto const unsafe = [](char32_t c) {
    return c < ' ' || c == '/' || c == '\\' || (c >= 0x7F && c < 0xA0) || c == 0x2028 ||
           c == 0x2029 || (c >= 0xD800 && c < 0xE000) || c == 0xFFFE || c == 0xFFFF;
  };
  auto const characters = characters_of(word);
  // The index of a series is its folder's name with .pvd, so such a name could collide with one.
  if (word.ends_with(".pvd") || word.ends_with(".pvd.part")) return false;
  // A spreadsheet would take any of = + - @ for the start of a formula.
  return characters && !word.empty() && word.size() <= 200 &&
         std::ranges::none_of(*characters, unsafe) && word.find_first_of(". =+-@") != 0;
}

void Limit::require(std::size_t count, Node const& place) const {
  if (std::cmp_less_equal(count, most)) return;
  throw PlacedError(
      place, fmt::format("there are {} {}, and the limit is {}. {}", count, what, most, remedy));
}

Parameters::Parameters(Node const& root, CurveReader const& read_curve) {
  names_.meaning = [this](std::string const& name) {
    if (auto const found = compiled_.find(name); found != compiled_.end()) return found->second;
    wanted_.push_back(name);
    return Formula();
  };
  add_names(root.child("parameters"));
  controls_ = std::make_shared<Controls>(add_names(root.child("controls")));
  if (Node const* const tables = root.child("tables")) add_curves(*tables, read_curve);
  add_fluid_state(root.child("scalar"));
  for (std::string const& name : names_.known) define(name);
}

void Parameters::add_curves(Node const& table, CurveReader const& read_curve) {
  if (table.kind != Node::Kind::table) throw PlacedError(table, "write this as [tables].");
  curve_limit.require(table.children.size(), table);
  for (Node const& node : table.children) {
    if (Formula::is_reserved(node.key) || Formula::is_function(node.key))
      throw PlacedError(node, "formulas have this name built in. Choose another.");
    std::vector<Vec<double, 2>> const stand_in{{0, 1}, {1, 2}};
    names_.curves[node.key] = read_curve ? read_curve(Entry(node, *this))
                                         : std::make_shared<StoredCurve>(node.key, stand_in, true);
  }
}

/// Gives the strain rate and the scalars their names, unless parameters have those.
void Parameters::add_fluid_state(Node const* scalars) {
  auto const add = [&](std::string const& name, int number) {
    if (!nodes_.contains(name) && compiled_.emplace(name, Formula::of_state(number)).second)
      names_.known.push_back(name);
  };
  add("strain_rate", 0);
  for (int n = 0; scalars != nullptr && n < std::ssize(scalars->children); ++n) {
    if (Node const* const name = scalars->children[n].child("name")) add(name->text, n + 1);
  }
}

Words Parameters::add_names(Node const* table) {
  if (table == nullptr) return {};
  if (table->kind != Node::Kind::table)
    throw PlacedError(*table, fmt::format("write this as [{}].", table->key));
  parameter_limit.require(nodes_.size() + table->children.size(), *table);
  Words names;
  for (Node const& node : table->children) {
    if (Formula::is_reserved(node.key)) {
      throw PlacedError(node, "formulas have this name built in. Choose another.");
    }
    if (table->key == "controls" && !is_safe_name(node.key)) throw PlacedError(node, name_rule);
    if (!nodes_.emplace(node.key, &node).second)
      throw PlacedError(node, "a parameter has this name already. Remove one of the two.");
    names.push_back(node.key);
  }
  names_.known.insert(names_.known.end(), names.begin(), names.end());
  // The order of the history's columns must not depend on which controls --set has replaced.
  std::ranges::sort(names);
  return names;
}

Formula Parameters::compile(Node const& node) {
  if (node.kind == Node::Kind::number) return node.number;
  if (node.kind != Node::Kind::text) {
    throw PlacedError(node, "expected a number, or a formula in quotes.");
  }
  try {
    return Formula::parse(node.text, names_);
  } catch (Error const& error) {
    throw PlacedError(node, error.what());
  }
}

void Parameters::define(std::string const& name) {
  if (compiled_.contains(name)) return;
  Node const& node = *nodes_.at(name);
  if (has(open_, name)) {
    throw PlacedError(node, fmt::format("parameters define each other without end ({} -> {}). Give "
                                        "one of them a number.",
                                        fmt::join(open_, " -> "), name));
  }
  open_.push_back(name);
  chain_limit.require(open_.size(), node);
  // A first compilation only collects the parameters that this one uses. They are then compiled
  // outside the parser, so that the depths of their formulas do not add up on the stack.
  compile(node);
  for (std::string const& other : std::exchange(wanted_, {})) define(other);
  open_.pop_back();
  Formula& meaning = compiled_[name] = compile(node);
  if (!node.path.starts_with("controls.")) return;
  Formula const start = meaning.frozen();
  if (!start.is_constant() || !std::isfinite(start())) {
    throw PlacedError(node,
                      "a control is a finite number, and cannot depend on x, y, z or t. Use those "
                      "in the formulas that it is a part of.");
  }
  int const number = controls_->number(name);
  controls_->declare(number, start());
  meaning = Formula(controls_->states[number]);
}

void Entry::fail(std::string const& message) const { throw PlacedError(*node_, message); }

void Entry::require(Node::Kind kind, std::string const& expected) const {
  if (node_->kind != kind) fail("expected " + expected + ".");
}

Entry const& Entry::allow(Words const& keys) const {
  require(Node::Kind::table, fmt::format("a table, with keys out of {}", fmt::join(keys, ", ")));
  for (Node const& child : node_->children) {
    if (has(keys, child.key)) continue;
    throw PlacedError(child, fmt::format("unknown key. The nearest is '{}'; all valid here are {}.",
                                         nearest_word(child.key, keys), fmt::join(keys, ", ")));
  }
  return *this;
}

std::optional<Entry> Entry::find(std::string const& key) const {
  Node const* child = node_->child(key);
  if (child == nullptr) return {};
  return Entry(*child, *parameters_);
}

Entry Entry::at(std::string const& key, std::string const& example) const {
  auto const entry = find(key);
  if (!entry) fail(fmt::format("'{}' is missing. Add it, as in: {}", key, example));
  return *entry;
}

std::vector<Entry> Entry::items() const {
  require(Node::Kind::list, "a list in square brackets");
  std::vector<Entry> entries;
  entries.reserve(node_->children.size());
  for (Node const& child : node_->children) entries.emplace_back(child, *parameters_);
  return entries;
}

std::vector<Entry> Entry::tables(std::string const& key) const {
  auto const list = find(key);
  if (!list) return {};
  list->require(Node::Kind::list, fmt::format("[[{}]], with two brackets, above each one", key));
  return list->items();
}

bool Entry::boolean() const {
  require(Node::Kind::boolean, "true or false, without quotes");
  return node_->number != 0;
}

std::string const& Entry::text() const {
  require(Node::Kind::text, "text in quotes");
  return node_->text;
}

int Entry::choice(Words const& words) const {
  std::string const all = fmt::format("\"{}\"", fmt::join(words, "\", \""));
  require(Node::Kind::text, "one of " + all);
  std::string const word = lower_case(node_->text);
  auto found = std::ranges::find(words, node_->text);
  if (found == words.end()) found = std::ranges::find(words, word, lower_case);
  if (found != words.end()) return static_cast<int>(found - words.begin());
  fail(fmt::format("unknown value \"{}\". The nearest is \"{}\"; all valid here are {}.",
                   node_->text, nearest_word(word, words), all));
}

std::string Entry::name(Names& taken, std::string const& suffix) const {
  std::string word = text() + suffix;
  if (text().empty() || !is_safe_name(word)) fail(name_rule);
  if (!taken.insert(word).second)
    fail(fmt::format("\"{}\" is taken already. Choose another name.", word));
  return word;
}

double Entry::positive() const {
  double const value = number();
  if (value <= 0) fail(fmt::format("this is {:g}, and must be positive.", value));
  return value;
}

double Entry::positive_or(std::string const& key, double otherwise) const {
  auto const entry = find(key);
  return entry ? entry->positive() : otherwise;
}

double Entry::not_negative() const {
  double const value = number();
  if (value < 0) fail(fmt::format("this is {:g}, and must be zero or positive.", value));
  return value;
}

int Entry::count(int least, int most) const {
  double const value = number();
  double const whole = std::round(value);
  if (abs(value - whole) > 1e-6 || whole < least || whole > most) {
    fail(fmt::format("this is {}, and must be a whole number from {} to {}.", value, least, most));
  }
  return static_cast<int>(whole);
}

Formula Entry::formula(Variables variables) const {
  Formula result = parameters_->compile(*node_);
  if (result.mentions(Op::state) && !variables.state)
    fail("only fluid.viscosity may depend on strain_rate or on a scalar.");
  if (!variables.time) {
    Controls& controls = *parameters_->controls();
    for (Instruction const& instruction : result.code()) {
      // The state at the start owes nothing to later values, so it leaves a control free.
      if (instruction.control != nullptr && !node_->path.starts_with("initial."))
        controls.settings[controls.number(instruction.control)].fixed_by = node_->path;
    }
    result = result.frozen();
  }
  if (result.is_constant() && !std::isfinite(result())) {
    fail("this is not a finite number. Check its divisions, roots and logarithms.");
  }
  Words allowed{"parameters"};
  for (int j = 0; j < variables.axes; ++j) allowed.emplace_back(1, "xyz"[j]);
  if (variables.time) allowed.emplace_back("t");
  for (int v = 0; v < 4; ++v) {
    std::string const variable(1, "xyzt"[v]);
    if (!result.uses(static_cast<Op>(v)) || has(allowed, variable)) continue;
    fail(fmt::format("this cannot depend on {}. Write it with numbers, {}.", variable,
                     fmt::join(allowed, ", ")));
  }
  return result;
}

Vec3 Entry::direction(int size) const {
  Vec3 given = vector(size);
  double const largest = max<3>([&](auto j) { return abs(given[j]); });
  if (largest == 0) fail("this is a direction, so give a vector that is not zero.");
  given = given / largest;
  return given / norm(given);
}

std::vector<Entry> Entry::components(int size) const {
  if (node_->kind != Node::Kind::list || std::ssize(node_->children) != size) {
    fail(fmt::format(
        "expected a list of {0} values, as in [{1}], since the domain is {0}D.{2}", size,
        fmt::join(std::vector(size, 1), ", "),
        std::ssize(node_->children) > size ? " Decimals take a point, as in 0.5." : ""));
  }
  return items();
}

Formula3 Entry::formulas(int size, Variables variables) const {
  Formula3 result;
  std::ranges::transform(components(size), result.begin(),
                         [&](Entry const& entry) { return entry.formula(variables); });
  return result;
}

}  // namespace nuphar::detail
