#include "output/history_file.hpp"

#include <fmt/format.h>

#include <charconv>
#include <limits>
#include <tuple>

#include "nuphar/parallel/communicator.hpp"
#include "nuphar/run/job_control.hpp"

namespace nuphar::detail {
namespace {

/// The step in the last of some whole lines. It is NaN for the header and for a damaged line.
double last_step_in(std::string_view lines) {
  lines.remove_prefix(lines.rfind('\n', lines.size() - 2) + 1);
  double step = std::numeric_limits<double>::quiet_NaN();
  std::from_chars(lines.data(), lines.data() + lines.size(), step);
  return step;
}

}  // namespace

/// The length of the file up to the end of the row of a step, and whether that row is there. A file
/// with another header, as a spreadsheet saves it, cannot be continued and is set aside.
std::pair<std::int64_t, bool> HistoryFile::rows_until(std::int64_t step) const {
  MappedFile const file(path_);
  std::string_view lines = file.bytes();
  if (!lines.starts_with(header_)) {
    if (!header_.starts_with(lines)) set_aside(path_, fmt::format("before-{}", step));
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
    FileOptions const options{.fixed_bytes = header_.size(), .durable = true};
    // What is left under this name is the run's own history, or the start of its header.
    if (resumes) files_.adopt(path_, found > 0 ? options : FileOptions{});
    std::error_code error;
    if (found > 0) resize_file(path_, found, error);
    if (error) throw unwritable(path_, error.message());
    if (found == 0) files_.write(path_, header_, options);
    file_.emplace(path_, OutputFile::Mode::append);
    bytes_ = max(found, std::ssize(header_));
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
