#include "nuphar/expr/formula.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <locale>
#include <map>
#include <span>

#include "nuphar/core/error.hpp"
#include "nuphar/core/spelling.hpp"
#include "nuphar/core/words.hpp"

namespace nuphar::detail {
namespace {

constexpr int most_nesting = 200;
constexpr std::size_t most_instructions = 100'000;

std::map<std::string, Instruction> const built_in{{"x", {Op::x}},
                                                  {"y", {Op::y}},
                                                  {"z", {Op::z}},
                                                  {"t", {Op::t}},
                                                  {"pi", {Op::constant, pi}},
                                                  {"deg", {Op::constant, pi / 180}}};

std::map<std::string, Op> const functions{
    {"abs", Op::abs},     {"sign", Op::sign},   {"floor", Op::floor}, {"sqrt", Op::sqrt},
    {"exp", Op::exp},     {"log", Op::log},     {"sin", Op::sin},     {"cos", Op::cos},
    {"tan", Op::tan},     {"asin", Op::asin},   {"acos", Op::acos},   {"atan", Op::atan},
    {"sinh", Op::sinh},   {"cosh", Op::cosh},   {"tanh", Op::tanh},   {"asinh", Op::asinh},
    {"acosh", Op::acosh}, {"atanh", Op::atanh}, {"mod", Op::mod},     {"min", Op::min},
    {"max", Op::max},     {"hypot", Op::hypot}, {"atan2", Op::atan2}, {"if", Op::select},
    {"clamp", Op::clamp}};

struct Symbol {
  std::string_view text;
  Op op;
};

constexpr Symbol comparisons[]{{"<=", Op::at_most}, {">=", Op::at_least}, {"==", Op::equal},
                               {"!=", Op::unequal}, {"<", Op::less},      {">", Op::greater}};
constexpr Symbol sums[]{{"+", Op::add}, {"-", Op::subtract}};
constexpr Symbol products[]{{"*", Op::multiply}, {"/", Op::divide}};

/// These are the characters that a formula pasted from a document may hold, each with what to type
/// in its place.
constexpr std::pair<char const*, char const*> typeset[]{{"\u00A0", "a plain space"},
                                                        {"\u202F", "a plain space"},
                                                        {"\u2009", "a plain space"},
                                                        {"−", "-"},
                                                        {"–", "-"},
                                                        {"×", "*"},
                                                        {"·", "*"},
                                                        {"²", "^2"},
                                                        {"³", "^3"},
                                                        {"π", "pi"},
                                                        {"°", "*deg"}};

bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// Bytes beyond ASCII count as letters, so that a parameter may have a Greek name.
bool is_letter(char c) {
  return static_cast<unsigned char>(c) > 127 || c == '_' || std::isalpha(c, std::locale::classic());
}

std::vector<std::string> with_keys_of(auto const& map, std::vector<std::string> words = {}) {
  for (auto const& entry : map) words.push_back(entry.first);
  return words;
}

std::string beyond_curve(Curve const& curve, double x) {
  if (curve.covers(x)) return "";
  return fmt::format(
      "the table {} is read at {:g}, beyond its ends at {:g} and {:g}. Add rows to it, set "
      "periodic = true, or clamp its argument",
      curve.name, x, curve.first(), curve.last());
}

}  // namespace

/// A recursive-descent parser, with one function for each level of precedence.
class Formula::Parser {
 public:
  Parser(std::string const& text, Names const& names) : text_(text), names_(names) {
    result_.code_.clear();
  }

  Formula parse() {
    comparison();
    if (peek() == ')') fail("this ')' has no '('");
    if (peek() == ',') fail("stray ','. Decimals take a point, as in 0.5");
    if (at_ < text_.size()) fail("expected an operator, such as '*'");
    int depth = 0;
    for (auto const& instruction : result_.code_) {
      depth += 1 - operands(instruction.op);
      if (depth > stack_depth) {
        fail(
            fmt::format("the formula is nested too deeply, with over {} values waiting at once. "
                        "Put its long terms first",
                        stack_depth));
      }
    }
    return result_;
  }

 private:
  void comparison() {
    sum();
    if (Symbol const* symbol = take(comparisons)) {
      sum();
      emit({symbol->op});
      if (take(comparisons) != nullptr) fail("comparisons do not chain. Write (a < b)*(b < c)");
    }
  }

  void sum() {
    product();
    while (Symbol const* symbol = take(sums)) {
      product();
      emit({symbol->op});
    }
  }

  void product() {
    factor();
    while (Symbol const* symbol = take(products)) {
      factor();
      emit({symbol->op});
    }
  }

  void factor() {
    if (++nesting_ > most_nesting) {
      fail(fmt::format("the formula is nested too deeply, past the limit of {} levels. Simplify it",
                       most_nesting));
    }
    if (Symbol const* sign = take(sums)) {
      factor();
      if (sign->op == Op::subtract) emit({Op::negate});
    } else {
      value();
      if (take("^") || take("**")) {
        factor();
        emit({Op::power});
      }
    }
    --nesting_;
  }

  void value() {
    if (take("(")) {
      comparison();
      close();
    } else if (is_digit(peek()) || peek() == '.') {
      number();
    } else if (is_letter(peek())) {
      name();
    } else {
      fail("expected a number, a name or '('");
    }
  }

  void number() {
    double parsed = 0;
    auto const [end, error] = std::from_chars(&text_[at_], text_.data() + text_.size(), parsed);
    if (error != std::errc()) fail("expected a number, such as 0.5 or 1e-3");
    at_ = end - text_.data();
    emit({Op::constant, parsed});
  }

  void name() {
    std::size_t const start = at_;
    while (is_letter(text_[at_]) || is_digit(text_[at_])) ++at_;
    std::string const word = text_.substr(start, at_ - start);
    bool const known = std::ranges::count(names_.known, word) > 0;
    if (functions.contains(word) && take("(")) return call(word, start);
    if (names_.curves.contains(word) && take("(")) return call_curve(word, start);
    if (built_in.contains(word)) return emit(built_in.at(word));
    if (known) {
      Formula const meaning = names_.meaning(word);
      for (auto const& instruction : meaning.code_) emit(instruction);
      return;
    }
    bool const called = peek() == '(';
    at_ = start;
    if (functions.contains(word) || names_.curves.contains(word))
      fail(fmt::format("a function needs brackets: {}(...)", word));
    if (called) {
      fail(fmt::format("unknown function '{}'. The nearest is '{}'", word,
                       nearest_word(word, with_keys_of(functions, with_keys_of(names_.curves)))));
    }
    fail(fmt::format("unknown name '{}'. Define it under [parameters]; the nearest is '{}'", word,
                     nearest_word(word, with_keys_of(built_in, names_.known))));
  }

  void call(std::string const& word, std::size_t start) {
    Op const op = functions.at(word);
    bool const any_count = op == Op::min || op == Op::max || op == Op::hypot;
    int count = 0;
    do {
      comparison();
      if (++count > 1 && any_count) emit({op});
    } while (take(","));
    close();
    if (any_count ? count < 2 : count != operands(op)) {
      at_ = start;
      fail(fmt::format("{} takes {}{} argument{}, not {}", word, operands(op),
                       any_count ? " or more" : "", operands(op) > 1 ? "s" : "", count));
    }
    if (!any_count) emit({op});
  }

  void call_curve(std::string const& word, std::size_t start) {
    auto const found = names_.curves.find(word);
    Curve const& curve = found->second->view();
    comparison();
    close();
    if (result_.is_constant() && !curve.covers(result_())) {
      at_ = start;
      fail(beyond_curve(curve, result_()));
    }
    auto const number = static_cast<double>(std::distance(names_.curves.begin(), found));
    emit({.op = Op::curve, .constant = number, .curve = &curve});
  }

  void close() {
    if (!take(")")) fail("expected an operator or ')'");
  }

  void emit(Instruction const& instruction) {
    if (result_.code_.size() >= most_instructions) {
      fail(fmt::format("the formula has over {} operations. Simplify it", most_instructions));
    }
    result_.append(instruction);
  }

  char peek() {
    while (std::isspace(text_[at_], std::locale::classic())) ++at_;
    return text_[at_];
  }

  bool take(std::string_view symbol) {
    peek();
    bool const found = text_.compare(at_, symbol.size(), symbol) == 0;
    if (found) at_ += symbol.size();
    return found;
  }

  Symbol const* take(std::span<Symbol const> symbols) {
    for (auto const& symbol : symbols) {
      if (take(symbol.text)) return &symbol;
    }
    return nullptr;
  }

  [[noreturn]] void fail(std::string const& message) const {
    constexpr std::size_t context = 60;
    std::size_t const first = at_ > context ? at_ - context : 0;
    std::string shown(whole_characters(text_, first, at_ + context));
    std::ranges::replace(shown, '\n', ' ');
    auto const before = characters_of(whole_characters(text_, first, at_)).value_or(U"");
    std::string hints;
    for (auto const& [sign, plain] : typeset) {
      if (shown.find(sign) != std::string::npos)
        hints += fmt::format(" For '{}', type {}.", sign, plain);
    }
    throw Error(Error::Kind::bad_input, fmt::format("{}.{}\n    {}\n    {:>{}}", message, hints,
                                                    shown, '^', before.size() + 1));
  }

  std::string const& text_;
  Names const& names_;
  std::size_t at_ = 0;
  int nesting_ = 0;
  Formula result_;
};

Formula Formula::parse(std::string const& text, Names const& names) {
  return Parser(text, names).parse();
}

bool Formula::is_reserved(std::string const& name) { return built_in.contains(name); }

bool Formula::is_function(std::string const& name) { return functions.contains(name); }

Formula Formula::of_state(int number) {
  Formula result;
  result.code_ = {{Op::state, static_cast<double>(number)}};
  return result;
}

std::string Formula::beyond_curves(Vec3 const& x, double t) const {
  // A choice may have left out the value that was not a number.
  if (mentions(Op::select) && std::isfinite((*this)(x, t))) return "";
  for (int n = 0; n < std::ssize(code_); ++n) {
    if (code_[n].op != Op::curve) continue;
    int first = n;
    for (int lacking = 1; lacking > 0; lacking += operands(code_[first].op) - 1) --first;
    double const argument = Program{&code_[first], n - first}(x, t);
    if (!code_[n].curve->covers(argument)) return beyond_curve(*code_[n].curve, argument);
  }
  return "";
}

bool Formula::mentions(Op variable) const {
  return std::ranges::count(code_, variable, &Instruction::op) > 0;
}

Formula Formula::with(Op variable, double value) const {
  Formula result;
  result.code_.clear();
  for (auto const& instruction : code_) {
    result.append(instruction.op == variable ? Instruction{Op::constant, value} : instruction);
  }
  return result;
}

Formula Formula::frozen() const {
  Formula result;
  result.code_.clear();
  for (auto const& instruction : code_) {
    Control const* const control = instruction.control;
    result.append(control != nullptr ? Instruction{Op::constant, control->now.value} : instruction);
  }
  return result;
}

void Formula::append(Instruction const& instruction) {
  int const count = operands(instruction.op);
  auto const last = std::span(code_).last(count);
  if (count > 0 && std::ranges::count(last, Op::constant, &Instruction::op) == count) {
    std::array<double, 3> values{};
    std::ranges::transform(last, values.begin(), &Instruction::constant);
    code_.resize(code_.size() - count);
    code_.push_back({Op::constant, instruction.op == Op::curve
                                       ? (*instruction.curve)(values[0])
                                       : operate(instruction.op, values.data())});
  } else if (instruction.op == Op::power && is_constant() && code_.back().constant == 2) {
    code_.back() = {Op::square};
  } else {
    code_.push_back(instruction);
  }
}

}  // namespace nuphar::detail
