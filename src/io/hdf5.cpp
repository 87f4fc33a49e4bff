#include "io/hdf5.hpp"

#include <fmt/format.h>
#include <hdf5.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "nuphar/io/checkpoint.hpp"
#include "nuphar/io/file.hpp"

namespace nuphar::detail {
namespace {

/// Many cluster file systems refuse HDF5's locks. And a file that it failed to close crashes it
/// when it shuts down: at the program's end, or in MPI_Finalize if it starts after MPI.
[[maybe_unused]] herr_t const started = []() noexcept {
  setenv("HDF5_USE_FILE_LOCKING", "FALSE", 0);
  H5dont_atexit();
  return H5open();
}();

hid_t type_of(Word word) {
  if (word == Word::byte) return H5T_NATIVE_UINT8;
  return word == Word::single ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE;
}

std::vector<hsize_t> sizes(Hdf5File::Shape const& shape) { return {shape.begin(), shape.end()}; }

hid_t space_of(Hdf5File::Shape const& shape) {
  return H5Screate_simple(static_cast<int>(shape.size()), sizes(shape).data(), nullptr);
}

}  // namespace

bool has_parallel_hdf5() {
#ifdef H5_HAVE_PARALLEL
  return true;
#else
  return false;
#endif
}

class Hdf5File::Handle {
 public:
  explicit Handle(Id id) : id_(id) {}
  ~Handle() { H5Idec_ref(id_); }
  Handle(Handle const&) = delete;
  Handle& operator=(Handle const&) = delete;

  operator hid_t() const { return id_; }

 private:
  Id id_;
};

Hdf5File::Hdf5File(std::filesystem::path path, Mode mode) : path_(std::move(path)), mode_(mode) {
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  Handle const access(H5Pcreate(H5P_FILE_ACCESS));
  // From this version on, the file's own structure has checksums.
  if (mode != Mode::read) H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18);
  errno = 0;
  file_ = checked(
      mode == Mode::create
          ? H5Fcreate(path_.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access)
          : H5Fopen(path_.c_str(), mode == Mode::read ? H5F_ACC_RDONLY : H5F_ACC_RDWR, access));
}

Hdf5File::~Hdf5File() {
  if (file_ >= 0) H5Fclose(file_);
}

void Hdf5File::close() { checked(H5Fclose(std::exchange(file_, -1))); }

Hdf5File::Id Hdf5File::checked(Id result) const {
  if (result >= 0) return result;
  if (mode_ != Mode::read)
    throw unwritable(path_, errno != 0 ? std::strerror(errno) : "HDF5 failed");
  throw damaged(
      path_, errno == EACCES ? "it may not be read" : "it is cut short, or is no whole checkpoint");
}

Hdf5File::Handle Hdf5File::dataset(std::string const& name) const {
  return Handle(checked(H5Dopen2(file_, name.c_str(), H5P_DEFAULT)));
}

Hdf5File::Handle Hdf5File::new_dataset(std::string const& name, Word word, Shape const& shape) {
  Handle const link(H5Pcreate(H5P_LINK_CREATE));
  H5Pset_create_intermediate_group(link, 1);
  H5Pset_char_encoding(link, H5T_CSET_UTF8);
  Handle const layout(H5Pcreate(H5P_DATASET_CREATE));
  H5Pset_alloc_time(layout, H5D_ALLOC_TIME_EARLY);
  H5Pset_fill_time(layout, H5D_FILL_TIME_NEVER);
  return Handle(checked(H5Dcreate2(file_, name.c_str(), type_of(word), Handle(space_of(shape)),
                                   link, layout, H5P_DEFAULT)));
}

std::uint64_t Hdf5File::reserve(std::string const& name, Word word, Shape const& shape) {
  return checked(static_cast<Id>(H5Dget_offset(new_dataset(name, word, shape))));
}

void Hdf5File::write(std::string const& name, Word word, std::span<std::byte const> values) {
  Handle const set = new_dataset(name, word, {std::ssize(values) / static_cast<int>(word)});
  if (!values.empty())
    checked(H5Dwrite(set, type_of(word), H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()));
}

void Hdf5File::label(std::string const& object, char const* name, Id type, std::size_t count,
                     void const* values) {
  Handle const space(count == 1 ? H5Screate(H5S_SCALAR) : space_of({static_cast<Id>(count)}));
  Handle const attribute(checked(H5Acreate_by_name(file_, object.c_str(), name, type, space,
                                                   H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT)));
  checked(H5Awrite(attribute, type, values));
}

void Hdf5File::label(std::string const& object, char const* name,
                     std::vector<std::int64_t> const& values) {
  label(object, name, H5T_NATIVE_INT64, values.size(), values.data());
}

void Hdf5File::label(std::string const& object, char const* name,
                     std::vector<double> const& values) {
  label(object, name, H5T_NATIVE_DOUBLE, values.size(), values.data());
}

void Hdf5File::label(std::string const& object, char const* name, std::string const& text) {
  Handle const type(H5Tcopy(H5T_C_S1));
  H5Tset_size(type, text.size());
  H5Tset_strpad(type, H5T_STR_NULLPAD);
  label(object, name, type, 1, text.data());
}

std::vector<std::string> Hdf5File::names() const {
  std::vector<std::string> all;
  auto const note = [](hid_t /*group*/, char const* name, H5L_info_t const* /*link*/, void* list) {
    static_cast<std::vector<std::string>*>(list)->emplace_back(name);
    return herr_t{0};
  };
  checked(H5Lvisit(file_, H5_INDEX_NAME, H5_ITER_INC, note, &all));
  std::erase_if(all, [&](std::string const& name) {
    return H5Iget_type(Handle(checked(H5Oopen(file_, name.c_str(), H5P_DEFAULT)))) != H5I_DATASET;
  });
  return all;
}

Hdf5File::Shape Hdf5File::shape(std::string const& name) const {
  Handle const space(checked(H5Dget_space(dataset(name))));
  std::vector<hsize_t> extents(checked(H5Sget_simple_extent_ndims(space)));
  H5Sget_simple_extent_dims(space, extents.data(), nullptr);
  return {extents.begin(), extents.end()};
}

Word Hdf5File::word(std::string const& name) const {
  std::size_t const size = H5Tget_size(Handle(checked(H5Dget_type(dataset(name)))));
  return size == 1 ? Word::byte : (size == 4 ? Word::single : Word::twice);
}

std::vector<std::byte> Hdf5File::read(std::string const& name, Shape const& start,
                                      Shape const& count) const {
  Word const kind = word(name);
  auto size = static_cast<std::int64_t>(kind);
  for (std::int64_t const extent : count) size *= extent;
  std::vector<std::byte> values(size);
  if (size == 0) return values;
  Handle const set = dataset(name);
  Handle const space(checked(H5Dget_space(set)));
  checked(H5Sselect_hyperslab(space, H5S_SELECT_SET, sizes(start).data(), nullptr,
                              sizes(count).data(), nullptr));
  checked(H5Dread(set, type_of(kind), Handle(space_of(count)), space, H5P_DEFAULT, values.data()));
  return values;
}

std::int64_t Hdf5File::integer(std::string const& object, char const* name) const {
  Handle const attribute(
      checked(H5Aopen_by_name(file_, object.c_str(), name, H5P_DEFAULT, H5P_DEFAULT)));
  checked(H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute))) == 1 ? 0 : -1);
  std::int64_t value = 0;
  checked(H5Aread(attribute, H5T_NATIVE_INT64, &value));
  return value;
}

}  // namespace nuphar::detail
