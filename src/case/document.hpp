// A TOML file with its overrides, as a tree whose nodes know where they were written.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace nuphar::detail {

struct Node {
  enum class Kind { table, list, text, number, boolean, date };

  Kind kind = Kind::table;
  std::string key;    ///< In its table; in a list, its index.
  std::string path;   ///< The keys that lead to it, as in "body.0.radius".
  std::string place;  ///< As in "cylinder.toml, line 12".
  double number = 0;  ///< Also of a boolean.
  std::string text;
  std::vector<Node> children;  ///< In the order of the file.

  /// The child with this key, or null.
  Node const* child(std::string const& name) const;

  /// The node that a path leads to, or the last on its way that exists.
  Node const& closest(std::string const& route) const;

  /// A message about this node, with its place and path in front.
  std::string about(std::string const& message) const;
};

struct Document {
  Node root;
  std::string text;  ///< TOML that gives the same tree.
};

/// Each override is KEY=VALUE. `source` names the text in messages.
Document parse_document(std::string const& text, std::string const& source,
                        std::vector<std::string> const& overrides);

/// TOML with other texts at some paths, such as "body.0.file".
std::string with_texts(std::string const& toml, std::map<std::string, std::string> const& texts);

}  // namespace nuphar::detail
