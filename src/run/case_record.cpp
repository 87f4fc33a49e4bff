#include "run/case_record.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "nuphar/io/checkpoint.hpp"
#include "nuphar/io/file.hpp"

namespace nuphar::detail {
namespace {

/// A resumed run may change these keys, or else their effect is compared in place of their text.
Names const free_keys{"title",
                      "parameters",
                      "domain",
                      "time",
                      "output",
                      "line",
                      "slice",
                      "isosurface",
                      "statistics",
                      "initial.from",
                      "numerics.precision",
                      "numerics.diffusion",
                      "numerics.tolerance"};

bool names_a_file(Node const& node) {
  return node.kind == Node::Kind::text && (node.key == "file" || node.key == "copies");
}

void list_files(Node const& node, std::vector<std::pair<std::string, std::string>>& files) {
  for (Node const& child : node.children) list_files(child, files);
  if (names_a_file(node) && (node.path.starts_with("body.") || node.path.starts_with("tables.")))
    files.emplace_back(node.path, node.text);
}

/// The checksum of a file's bytes. A file that is built into the program is known by its name.
std::uint64_t checksum_of_file(std::string const& path) {
  auto const sum = [](std::string_view text) {
    return checksum(std::as_bytes(std::span(text)), Word::byte);
  };
  std::error_code ignored;
  return std::filesystem::exists(path, ignored) ? sum(MappedFile(path).bytes()) : sum(path);
}

/// Evaluates the keys of a case with that case's own parameters.
class KeyValues {
 public:
  explicit KeyValues(Node const& root) : parameters_(root) {}

  std::optional<Formula> formula(Node const* node) {
    if (node == nullptr || node->key == "name") return {};
    if (node->kind != Node::Kind::number && node->kind != Node::Kind::text) return {};
    try {
      return parameters_.compile(*node);
    } catch (Error const&) {
      return {};
    }
  }

  /// Returns the name of the control that an instruction reads, or an empty text.
  std::string control_in(Instruction const& instruction) const {
    if (instruction.control == nullptr) return "";
    Controls const& controls = *parameters_.controls();
    return controls.settings[controls.number(instruction.control)].name;
  }

  std::string shown(Node const* node) {
    if (node == nullptr) return "absent";
    if (auto const f = formula(node); f && f->is_constant()) return fmt::format("{}", (*f)());
    if (node->kind == Node::Kind::boolean) return node->number != 0 ? "true" : "false";
    return node->kind == Node::Kind::text ? '"' + node->text + '"' : "given otherwise";
  }

  double statistics_start(Node const& root) {
    Node const* const table = root.child("statistics");
    if (table == nullptr) return infinity;
    return formula(table->child("start")).value_or(0)();
  }

 private:
  Parameters parameters_;
};

class Comparison {
 public:
  Comparison(CaseFile const& from, Node const& earlier, bool steerable)
      : case_(from),
        root_(earlier),
        now_(from.document.root),
        then_(earlier),
        steerable_(steerable) {}

  [[noreturn]] void refuse(std::string const& key, std::string const& now,
                           std::string const& then) {
    std::string changed;
    if (Node const* const parameters = case_.document.root.child("parameters")) {
      for (Node const& own : parameters->children) {
        Node const& other = root_.closest(own.path);
        if (other.path == own.path && !same(&own, &other))
          changed += fmt::format(" {} was {}.", own.path, then_.shown(&other));
      }
    }
    throw case_.placed(KeyError(
        key,
        fmt::format(
            "this run does not fit the one that it is to resume: {} is {} here, and {} there.{} "
            "Change it back, or start another run from this one with initial.from.",
            key, now, then, changed)));
  }

  void compare(Node const* now, Node const* then) {
    Node const& node = now != nullptr ? *now : *then;
    if (free_keys.contains(node.path)) return;
    if (steerable_ && node.path.starts_with("controls.") && now != nullptr && then != nullptr)
      return;
    auto const is_branch = [](Node const* n) {
      return n == nullptr || n->kind == Node::Kind::table || n->kind == Node::Kind::list;
    };
    if (!is_branch(now) || !is_branch(then)) {
      if (!same(now, then)) refuse(node.path, now_.shown(now), then_.shown(then));
      return;
    }
    auto const child = [](Node const* n, Node const& like) {
      return n == nullptr ? n : n->child(like.key);
    };
    for (Node const& own : node.children) compare(child(now, own), child(then, own));
    if (now == nullptr || then == nullptr) return;
    for (Node const& own : then->children) {
      if (child(now, own) == nullptr) compare(nullptr, &own);
    }
  }

  /// The start of the statistics may change, as long as neither start lies before the checkpoint.
  void compare_statistics(double time) {
    double const now = now_.statistics_start(case_.document.root);
    double const then = then_.statistics_start(root_);
    auto const shown = [](double t) { return t < infinity ? fmt::format("{}", t) : "absent"; };
    if (now != then && min(now, then) < time) refuse("statistics.start", shown(now), shown(then));
  }

 private:
  bool same(Node const* now, Node const* then) {
    if (now == nullptr || then == nullptr) return false;
    if (names_a_file(*now) && names_a_file(*then)) return true;
    auto const a = now_.formula(now);
    auto const b = then_.formula(then);
    if (a && b) {
      return std::ranges::equal(a->code(), b->code(),
                                [&](Instruction const& x, Instruction const& y) {
                                  return x.op == y.op && x.constant == y.constant &&
                                         now_.control_in(x) == then_.control_in(y);
                                });
    }
    auto const fold = [&](unsigned char c) { return now->key == "name" ? c : std::tolower(c); };
    return now->kind == then->kind && now->number == then->number &&
           std::ranges::equal(now->text, then->text, {}, fold, fold);
  }

  CaseFile const& case_;
  Node const& root_;
  KeyValues now_;
  KeyValues then_;
  bool steerable_;
};

std::string described(CaseRecord const& record) {
  auto const& [size, spacing, origin, periodic] = record.grid;
  return fmt::format("{} cells of width {} from ({})",
                     fmt::join(size.values, size.values + record.dimensions, " x "), spacing,
                     fmt::join(origin.values, origin.values + record.dimensions, ", "));
}

}  // namespace

void CaseRecord::serialize(Archive& archive) {
  archive.list("case/text", text);
  archive.record("case/grid", dimensions, grid.size, grid.spacing, grid.origin, grid.periodic,
                 double_precision);
  archive.record("time", time);
  archive.list("case/bodies", bodies);
  archive.list("case/files", files);
}

std::vector<std::pair<std::string, std::string>> files_read_by(CaseFile const& from) {
  std::vector<std::pair<std::string, std::string>> files;
  // The text has the full paths, while the tree has them as the user wrote them.
  list_files(parse_document(from.document.text, from.name, {}).root, files);
  return files;
}

CaseRecord record_of(CaseFile const& from) {
  Setup const& setup = from.setup;
  CaseRecord record{from.document.text, setup.dimensions, setup.grid, setup.double_precision};
  for (Body const& body : setup.bodies) record.bodies += body.name + '\n';
  for (auto const& [key, path] : files_read_by(from))
    record.files += fmt::format("{} {}\n", key, checksum_of_file(path));
  return record;
}

void require_same_flow(CaseFile const& from, CaseRecord const& now, CaseRecord const& earlier,
                       bool is_over) {
  Document const document = parse_document(earlier.text, "the earlier case", {});
  Comparison comparison(from, document.root, !is_over);
  auto const require = [&](std::string const& key, std::string const& a, std::string const& b) {
    if (a != b) comparison.refuse(key, a, b);
  };
  auto const precision = [](CaseRecord const& r) {
    return r.double_precision ? "double" : "single";
  };
  require("domain.cells", described(now), described(earlier));
  require("numerics.precision", precision(now), precision(earlier));
  comparison.compare(&from.document.root, &document.root);
  comparison.compare_statistics(earlier.time);
  if (now.files != earlier.files) {
    auto const at = std::ranges::mismatch(now.files, earlier.files).in1 - now.files.begin();
    auto const line = now.files.rfind('\n', at - 1) + 1;
    comparison.refuse(now.files.substr(line, now.files.find(' ', line) - line), "one file",
                      "a file with other content");
  }
  if (now.bodies != earlier.bodies) comparison.refuse("body", "one list of bodies", "another");
  if (from.setup.time.end < earlier.time) {
    throw from.placed(KeyError(
        "time.end", fmt::format("the run to resume is at time {} already. Make this at least that.",
                                earlier.time)));
  }
}

}  // namespace nuphar::detail
