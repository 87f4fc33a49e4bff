#pragma once

#include <optional>

#include "io/written_files.hpp"
#include "nuphar/core/stopwatch.hpp"
#include "nuphar/grid/archive.hpp"
#include "nuphar/io/file.hpp"

namespace nuphar::detail {

/// The file history.csv. All ranks call each function together, and the root writes.
class HistoryFile {
 public:
  HistoryFile(WrittenFiles& files, std::filesystem::path path, std::string header)
      : files_(files), path_(std::move(path)), header_(std::move(header)) {}

  void serialize(Archive& archive) { archive.record("output/history_bytes", bytes_); }

  /// Starts the file. If `serialize` has read a checkpoint, it continues the old file after the row
  /// of step `last_row`, and returns whether that row was there.
  bool open(std::int64_t last_row);

  void add(std::string const& line);
  void sync();

 private:
  std::pair<std::int64_t, bool> rows_until(std::int64_t step) const;

  WrittenFiles& files_;
  std::filesystem::path path_;
  std::string header_;
  std::optional<OutputFile> file_;
  std::int64_t bytes_ = 0;
  std::optional<Stopwatch> since_flush_;
};

}  // namespace nuphar::detail
