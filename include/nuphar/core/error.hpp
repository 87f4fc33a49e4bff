#pragma once

#include <stdexcept>
#include <string>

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

}  // namespace nuphar
