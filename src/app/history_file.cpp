#include "history_file.hpp"

#include <fmt/format.h>

namespace nuphar::detail {

/// The bytes of those that were there at the checkpoint.
std::int64_t HistoryFile::whole_lines() const {
  if (std::error_code ignored; bytes_ == 0 || !exists(path_, ignored)) return 0;
  MappedFile const file(path_);
  return static_cast<std::int64_t>(file.bytes().substr(0, bytes_).rfind('\n') + 1);
}

bool HistoryFile::open() {
  bool intact = false;
  as_root([&] {
    std::int64_t const found = whole_lines();
    intact = found > 0 && found == bytes_;
    if (found < bytes_) {
      fmt::print(
          stderr,
          "warning: {} has lost rows since the checkpoint was written. It goes on without them.\n",
          path_.string());
    }
    std::error_code error;
    if (found > 0) resize_file(path_, found, error);
    if (error) throw unwritable(path_, error.message());
    file_.emplace(path_, found > 0 ? OutputFile::Mode::continued : OutputFile::Mode::growing);
    bytes_ = found;
    if (found == 0) add(header_);
    since_flush_.reset();
  });
  return on_any_rank(intact);
}

void HistoryFile::add(std::string const& line) {
  if (!file_) return;
  file_->write(line);
  bytes_ += std::ssize(line);
  if (since_flush_ && since_flush_->seconds() < 1) return;
  file_->flush();
  since_flush_.emplace();
}

void HistoryFile::sync() {
  if (file_) file_->sync();
}

}  // namespace nuphar::detail
