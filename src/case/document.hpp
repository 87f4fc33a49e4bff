// A TOML file with its overrides, as a tree whose nodes know where they were written.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace nuphar::detail {

struct Node {
  enum class Kind { table, list, text, number, boolean, date };

  Kind kind = Kind::table;
  std::string key;    ///< Its key in its table, or its index in its list.
  std::string path;   ///< The keys that lead to it, as in "body.0.radius".
  std::string place;  ///< Where it was written, as in "cylinder.toml, line 12".
  double number = 0;  ///< The value of a number, or 0 or 1 for a boolean.
  std::string text;
  std::vector<Node> children;  ///< They are in the order of the file.

  /// Returns the child with this key, or null.
  Node const* child(std::string const& name) const;

  /// Returns the node that a path leads to or, if there is none, the last node along the path.
  Node const& closest(std::string const& route) const;

  /// Returns the message with this node's place and path in front.
  std::string about(std::string const& message) const;
};

struct Document {
  Node root;
  std::string text;  ///< A TOML text that gives the same tree, with the overrides applied.
};

/// Each override is KEY=VALUE. `source` names the text in messages.
Document parse_document(std::string const& text, std::string const& source,
                        std::vector<std::string> const& overrides);

/// Returns the TOML text with new string values at some paths, such as "body.0.file".
std::string with_texts(std::string const& toml, std::map<std::string, std::string> const& texts);

}  // namespace nuphar::detail
