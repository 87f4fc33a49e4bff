#pragma once

#include <stdexcept>
#include <string>
#include <utility>

namespace nuphar {

/// Every failure that Nuphar reports. The message names the place and the remedy.
class Error : public std::runtime_error {
 public:
  /// What went wrong. The values are the program's exit statuses.
  enum class Kind { bad_input = 2, diverged = 3, resources = 4 };

  Error(Kind kind, std::string const& message) : std::runtime_error(message), kind_(kind) {}

  Kind kind() const { return kind_; }

 private:
  Kind kind_;
};

namespace detail {

/// A failure that one key of a case is to blame for, such as "boundary.xmin" or "body.0". Whoever
/// read the case knows its line.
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
