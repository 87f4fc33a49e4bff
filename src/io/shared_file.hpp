#pragma once

#include <functional>

#include "io/descriptor.hpp"
#include "io/written_files.hpp"
#include "nuphar/grid/raw_field.hpp"

namespace nuphar::detail {

/// A file of arrays that all ranks write at once. It grows beside any old file of its name, and
/// replaces that one only when the disk has all of it.
class SharedFile {
 public:
  /// Writes everything but the arrays' values to a path, and returns the offset of each array.
  using LayOut = std::function<std::vector<std::uint64_t>(std::filesystem::path const&)>;

  /// All ranks construct it together, and the root calls `lay_out`.
  SharedFile(WrittenFiles& files, std::filesystem::path path, FileOptions options,
             LayOut const& lay_out);
  ~SharedFile();
  SharedFile(SharedFile const&) = delete;
  SharedFile& operator=(SharedFile const&) = delete;

  /// Writes a box of an array that holds the cells of `whole`. A rank may call this alone, and on
  /// any thread.
  void put(std::size_t array, Region<3> const& whole, Region<3> const& box,
           std::span<std::byte const> values) const;
  /// Waits until the disk has this rank's values. It too may be called alone, on any thread.
  void close();

  /// Gives the file its name. All ranks call this together after `close`, and the root first calls
  /// `amend`, if there is one.
  void commit(std::function<void(std::filesystem::path const&)> const& amend = {});

 private:
  WrittenFiles& files_;
  std::filesystem::path path_;
  std::vector<std::uint64_t> offsets_;
  std::optional<Descriptor> file_;
  bool has_other_writers_;
  bool committed_ = false;
};

}  // namespace nuphar::detail
