// The little of HDF5 that is needed here. One process opens a file at a time to write it, so a
// serial and a parallel library serve alike.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "nuphar/grid/raw_field.hpp"

namespace nuphar::detail {

class Hdf5File {
 public:
  enum class Mode { create, amend, read };
  /// The slowest axis comes first.
  using Shape = std::vector<std::int64_t>;

  Hdf5File(std::filesystem::path path, Mode mode);
  ~Hdf5File();
  Hdf5File(Hdf5File const&) = delete;
  Hdf5File& operator=(Hdf5File const&) = delete;

  /// Makes room for a dataset, and gives the place in the file of its values.
  std::uint64_t reserve(std::string const& name, Word word, Shape const& shape);
  void write(std::string const& name, Word word, std::span<std::byte const> values);

  /// Gives an object an attribute. One integer becomes a scalar.
  void label(std::string const& object, char const* name, std::vector<std::int64_t> const& values);
  void label(std::string const& object, char const* name, std::vector<double> const& values);
  void label(std::string const& object, char const* name, std::string const& text);

  void close();

  /// The paths of all datasets.
  std::vector<std::string> names() const;
  Shape shape(std::string const& name) const;
  Word word(std::string const& name) const;
  std::vector<std::byte> read(std::string const& name, Shape const& start,
                              Shape const& count) const;
  std::int64_t integer(std::string const& object, char const* name) const;

 private:
  using Id = std::int64_t;
  class Handle;

  Id checked(Id result) const;
  Handle dataset(std::string const& name) const;
  Handle new_dataset(std::string const& name, Word word, Shape const& shape);
  void label(std::string const& object, char const* name, Id type, std::size_t count,
             void const* values);

  std::filesystem::path path_;
  Mode mode_;
  Id file_ = -1;
};

}  // namespace nuphar::detail
