#include "output/history_file.hpp"

#include <fmt/format.h>

#include <charconv>
#include <limits>
#include <tuple>

#include "nuphar/parallel/communicator.hpp"
#include "nuphar/run/job_control.hpp"

namespace nuphar::detail {
namespace {

/// The step in the last of some whole lines. The header's, or a damaged one's, is NaN.
double last_step_in(std::string_view lines) {
  lines.remove_prefix(lines.rfind('\n', lines.size() - 2) + 1);
  double step = std::numeric_limits<double>::quiet_NaN();
  std::from_chars(lines.data(), lines.data() + lines.size(), step);
  return step;
}

}  // namespace

/// The bytes up to the row of a step, and whether that row is there. A file that another program
/// has saved cannot be continued, and gets another name.
std::pair<std::int64_t, bool> HistoryFile::rows_until(std::int64_t step) const {
  MappedFile const file(path_);
  std::string_view lines = file.bytes();
  if (!lines.starts_with(header_)) {
    if (header_.starts_with(lines)) return {};
    auto const aside = path_.parent_path() / fmt::format("history-before-{}.csv", step);
    std::error_code error;
    rename(path_, aside, error);
    if (error) throw unwritable(aside, error.message());
    fmt::print(stderr, "warning: {} is not as the run wrote it. It is kept as {}.\n",
               path_.string(), aside.string());
    return {};
  }
  lines = lines.substr(0, lines.rfind('\n') + 1);
  while (lines.size() > header_.size() && !(last_step_in(lines) <= static_cast<double>(step)))
    lines = lines.substr(0, lines.rfind('\n', lines.size() - 2) + 1);
  return {std::ssize(lines), last_step_in(lines) == static_cast<double>(step)};
}

bool HistoryFile::open(std::int64_t last_row) {
  bool const resumes = bytes_ > 0 && root_finds(path_);
  bool intact = false;
  as_root([&] {
    std::int64_t found = 0;
    if (resumes) std::tie(found, intact) = rows_until(last_row);
    if (bytes_ > 0 && !intact) {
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
