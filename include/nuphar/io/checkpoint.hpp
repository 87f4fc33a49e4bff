// Writes and reads checkpoint.h5, whose format docs/checkpoint.md describes.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <set>

#include "nuphar/grid/archive.hpp"

namespace nuphar::detail {

class Hdf5File;
class WrittenFiles;

inline constexpr char const* checkpoint_name = "checkpoint.h5";
inline constexpr int checkpoint_format = 2;

bool has_parallel_hdf5();

/// What some values add to the checksum of their array, in which they begin at position `first`.
std::uint64_t checksum(std::span<std::byte const> values, Word word, std::int64_t first = 0);

/// The Error for a checkpoint that cannot be read.
Error damaged(std::filesystem::path const& path, std::string const& symptom);

/// Writes a checkpoint, and leaves the old one in place until the new one is whole. All ranks call
/// this together.
void write_checkpoint(WrittenFiles& files, std::filesystem::path const& path,
                      Serializer const& serialize);

/// Counts a checkpoint as one that the run may replace. Only the root calls this.
void adopt_checkpoint(WrittenFiles& files, std::filesystem::path const& path);

/// The text of the case in a checkpoint, which is empty in that of a Job. There is no result if the
/// file is not one of Nuphar's checkpoints. A rank may call this alone, and it verifies nothing.
std::optional<std::string> case_in_checkpoint(std::filesystem::path const& path);

/// A checkpoint that is open for reading. All ranks open and read it together. Whatever is wrong
/// with the file throws an Error of the kind `bad_input`.
class Checkpoint final : public Archive {
 public:
  /// Opens the file, and verifies the format's version and every checksum.
  explicit Checkpoint(std::filesystem::path path);
  ~Checkpoint() override;

  bool reads() const override { return true; }
  bool takes(std::string const& name, bool /*wanted*/ = true) const override {
    return names_.contains(name);
  }
  void field(std::string const& name, RawField const& field) override;
  void bytes(std::string const& name, Word word, std::vector<std::byte>& values) override;

  int components(std::string const& name) const;
  std::int64_t words_in_row(std::string const& name) const;
  /// Reads one component of a field of plain numbers in a box, which may include ghost cells.
  std::vector<double> values(std::string const& name, int dimensions, int component,
                             Region<3> const& box) const;

  /// Throws if an entry whose name starts with `prefix` has not been read.
  void require_read(std::string const& prefix) const;

 private:
  void verify() const;
  void open_entry(std::string const& name);
  Error misfit(std::string const& name, std::string const& how) const;

  std::filesystem::path path_;
  std::unique_ptr<Hdf5File> file_;
  std::set<std::string> names_;
  std::set<std::string> unread_;
};

}  // namespace nuphar::detail
