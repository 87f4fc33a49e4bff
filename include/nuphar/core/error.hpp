#pragma once

#include <stdexcept>
#include <string>
#include <utility>

namespace nuphar {

/// The exception that Nuphar throws for every failure. Its message names the place and the remedy.
class Error : public std::runtime_error {
 public:
  /// Says whether the input was wrong, the solution diverged, or a resource such as memory or disk
  /// space ran out. The values are the program's exit statuses.
  enum class Kind { bad_input = 2, diverged = 3, resources = 4 };

  Error(Kind kind, std::string const& message) : std::runtime_error(message), kind_(kind) {}

  Kind kind() const { return kind_; }

 private:
  Kind kind_;
};

namespace detail {

/// A failure that is caused by one key of a case, such as "boundary.xmin" or "body.0". The code
/// that read the case catches it, and adds the key's line in the file to the message.
class KeyError : public Error {
 public:
  KeyError(std::string key, std::string const& message, Kind kind = Kind::bad_input)
      : Error(kind, message), key_(std::move(key)) {}

  std::string const& key() const { return key_; }

 private:
  std::string key_;
};

}  // namespace detail
}  // namespace nuphar
