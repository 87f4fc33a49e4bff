#include "io/shared_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "nuphar/parallel/communicator.hpp"

namespace nuphar::detail {

SharedFile::SharedFile(WrittenFiles& files, std::filesystem::path path, FileOptions options,
                       LayOut const& lay_out)
    : files_(files), path_(std::move(path)), has_other_writers_(rank_count() > 1) {
  options.durable = true;
  as_root([&] { offsets_ = lay_out(files_.begin(path_, options)); });
  offsets_ = from_root(offsets_);
  // Opening the folder makes NFS forget that this name once led to what is now the last whole file.
  Descriptor(absolute(path_).parent_path(), O_RDONLY | O_DIRECTORY).close();
  file_.emplace(part_of(path_), O_WRONLY);
}

SharedFile::~SharedFile() {
  // The rank that fails removes the part, since the root may end without running its destructors.
  if (!committed_) unlink(part_of(path_).c_str());
}

void SharedFile::put(std::size_t array, Region<3> const& whole, Region<3> const& box,
                     std::span<std::byte const> values) const {
  std::int64_t const cell_bytes = std::ssize(values) / box.size();
  std::int64_t contiguous_cells = box.extent(0);
  for (int j = 0; j < 2 && box.extent(j) == whole.extent(j); ++j)
    contiguous_cells *= box.extent(j + 1);
  for (std::int64_t n = 0; n < box.size(); n += contiguous_cells) {
    auto const bytes = values.subspan(n * cell_bytes, contiguous_cells * cell_bytes);
    std::uint64_t const offset = offsets_[array] + whole.rank(box.cell(n)) * cell_bytes;
    // Without a lock on these bytes, an NFS client may write back a whole cached page, over another
    // rank's values. A file system that has no locks is written all the same.
    bool const locked =
        has_other_writers_ && set_lock(file_->number(), F_WRLCK, true, offset, bytes.size());
    file_->write_at(offset, bytes);
    if (locked) set_lock(file_->number(), F_UNLCK, false, offset, bytes.size());
  }
}

void SharedFile::close() {
  file_->sync();
  file_->close();
}

void SharedFile::commit(std::function<void(std::filesystem::path const&)> const& amend) {
  wait_for_ranks();
  as_root([&] {
    if (amend) amend(part_of(path_));
    files_.commit(path_);
  });
  committed_ = true;
}

}  // namespace nuphar::detail
