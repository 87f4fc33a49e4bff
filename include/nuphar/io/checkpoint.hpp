// checkpoint.h5, as docs/checkpoint.md describes it. All ranks call all of this together.
#pragma once

#include <filesystem>
#include <memory>
#include <set>

#include "nuphar/grid/archive.hpp"

namespace nuphar::detail {

class Hdf5File;

inline constexpr char const* checkpoint_name = "checkpoint.h5";
inline constexpr int checkpoint_format = 1;

bool has_parallel_hdf5();

/// The share of a checksum that some words have, which begin at word `first` of their array.
std::uint64_t checksum(std::span<std::byte const> values, Word word, std::int64_t first = 0);

Error damaged(std::filesystem::path const& path, std::string const& sign);

/// Leaves any old file as it is until the new one is whole.
void write_checkpoint(std::filesystem::path const& path, Serializer const& serialize);

/// A checkpoint to read. Whatever is wrong with it gives an Error of the kind `bad_input`.
class Checkpoint final : public Archive {
 public:
  /// Checks the version and every checksum.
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
  /// One component of a field of plain numbers, in a box of the cells and ghosts of its grid.
  std::vector<double> values(std::string const& name, int dimensions, int component,
                             Region<3> const& box) const;

  /// Throws if an entry whose name starts like this has not been read.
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
