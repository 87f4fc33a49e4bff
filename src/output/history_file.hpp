#pragma once

#include <optional>

#include "nuphar/core/stopwatch.hpp"
#include "nuphar/grid/archive.hpp"
#include "nuphar/io/file.hpp"

namespace nuphar::detail {

/// history.csv. All ranks make each call, and the root writes.
class HistoryFile {
 public:
  HistoryFile(std::filesystem::path path, std::string header)
      : path_(std::move(path)), header_(std::move(header)) {}

  void serialize(Archive& archive) { archive.record("output/history_bytes", bytes_); }

  /// Goes on after the row of this step, if `keep` has read anything. Tells whether it was there.
  bool open(std::int64_t last_row);

  void add(std::string const& line);
  void sync();

 private:
  std::pair<std::int64_t, bool> rows_until(std::int64_t step) const;

  std::filesystem::path path_;
  std::string header_;
  std::optional<OutputFile> file_;
  std::int64_t bytes_ = 0;
  std::optional<Stopwatch> since_flush_;
};

}  // namespace nuphar::detail
