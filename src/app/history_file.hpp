#pragma once

#include <optional>

#include "nuphar/grid/archive.hpp"
#include "nuphar/grid/runtime.hpp"
#include "nuphar/io/file.hpp"

namespace nuphar::detail {

/// history.csv. All ranks make each call, and the root writes.
class HistoryFile {
 public:
  HistoryFile(std::filesystem::path path, std::string header)
      : path_(std::move(path)), header_(std::move(header)) {}

  void keep(Archive& archive) { archive.record("output/history_bytes", bytes_); }

  /// Goes on from what `keep` has read, if anything. Tells whether the file had that much.
  bool open();

  void add(std::string const& line);
  void sync();

 private:
  std::int64_t whole_lines() const;

  std::filesystem::path path_;
  std::string header_;
  std::optional<OutputFile> file_;
  std::int64_t bytes_ = 0;
  std::optional<Stopwatch> since_flush_;
};

}  // namespace nuphar::detail
