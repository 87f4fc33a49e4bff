#pragma once

#include <filesystem>
#include <functional>

#include "nuphar/grid/raw_field.hpp"

namespace nuphar::detail {

/// A file of arrays that all ranks write at once, each its own cells. It grows beside any old file
/// of its name, and takes that one's place only when the disk has all of it.
class SharedFile {
 public:
  /// Writes all but the arrays' values to a path, and gives the place of each array.
  using LayOut = std::function<std::vector<std::uint64_t>(std::filesystem::path const&)>;

  /// For all ranks. Only the root calls `lay_out`.
  SharedFile(std::filesystem::path path, LayOut const& lay_out);
  ~SharedFile();
  SharedFile(SharedFile const&) = delete;
  SharedFile& operator=(SharedFile const&) = delete;

  // These two are for a rank alone, on any thread.

  /// Writes a box of an array that holds the cells of `whole`.
  void put(std::size_t array, Region<3> const& whole, Region<3> const& box,
           std::span<std::byte const> values) const;
  void close();

  /// For all ranks, after `close`. The root may first amend the file.
  void commit(std::function<void(std::filesystem::path const&)> const& amend = {});

 private:
  void require(bool succeeded) const;
  void sync(std::filesystem::path const& path) const;

  std::filesystem::path path_;
  std::filesystem::path part_;
  std::vector<std::uint64_t> offsets_;
  int file_ = -1;
  bool committed_ = false;
};

}  // namespace nuphar::detail
