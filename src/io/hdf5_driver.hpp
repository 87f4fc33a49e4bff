// The file driver through which HDF5 reads and writes Nuphar's files. Only hdf5.cpp includes this.
//
// HDF5's default driver will not do, for two reasons. It locks files, which many cluster file
// systems refuse. And if a write fails while a file is closed, as on a full disk, HDF5 keeps a
// dangling pointer and crashes when it shuts down. This driver takes no locks and tells HDF5 that
// every write succeeded. It keeps the first failure for the caller to throw. The files are ordinary
// HDF5 files.
#pragma once

#include <hdf5.h>
#if __has_include(<H5FDdevelop.h>)
#include <H5FDdevelop.h>
#endif
#include <unistd.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "io/descriptor.hpp"
#include "io/hdf5.hpp"

namespace nuphar::detail {

/// The state of one open file. HDF5 knows it by the base class.
struct Hdf5File::Driver : H5FD_t {
  Descriptor file;
  haddr_t size;            ///< The size of the file.
  haddr_t allocated = 0;   ///< The end of the space that HDF5 has given out.
  bool is_closed = false;  ///< HDF5 also closes files when it shuts down, as in MPI_Finalize.
  std::exception_ptr failure;

  Driver(std::filesystem::path const& path, int flags)
      : H5FD_t{}, file(path, flags), size(std::max<off_t>(lseek(file.number(), 0, SEEK_END), 0)) {}

  static Driver& of(H5FD_t* base) { return *static_cast<Driver*>(base); }
  static Driver const& of(H5FD_t const* base) { return *static_cast<Driver const*>(base); }

  /// Changes the file unless an earlier change has failed, and reports success in any case.
  herr_t attempt(auto const& change) noexcept {
    try {
      if (!failure) change();
    } catch (...) {
      failure = std::current_exception();
    }
    return 0;
  }

  /// HDF5 expects zeros beyond the end of the file.
  herr_t read(haddr_t offset, std::span<std::byte> bytes) const {
    while (!bytes.empty()) {
      ssize_t const count =
          pread(file.number(), bytes.data(), bytes.size(), static_cast<off_t>(offset));
      if (count < 0) return -1;
      if (count == 0) break;
      bytes = bytes.subspan(count);
      offset += count;
    }
    std::ranges::fill(bytes, std::byte{});
    return 0;
  }

  /// The driver's functions, for H5FDregister. The list of access properties carries a pointer to
  /// the Driver that `open` is to return.
  static H5FD_class_t functions() {
    H5FD_class_t table{};
#ifdef H5FD_CLASS_VERSION
    table.version = H5FD_CLASS_VERSION;
    table.value = 511;  // HDF5 leaves the numbers from 256 to 511 to private drivers.
#endif
    table.name = "nuphar";
    table.maxaddr = std::numeric_limits<off_t>::max();
    table.fc_degree = H5F_CLOSE_STRONG;
    table.fapl_size = sizeof(void*);
    table.open = [](char const*, unsigned, hid_t access, haddr_t) {
      return *static_cast<H5FD_t* const*>(H5Pget_driver_info(access));
    };
    table.close = [](H5FD_t* base) {
      of(base).is_closed = true;
      return herr_t{0};
    };
    table.query = [](H5FD_t const*, unsigned long* features) {
      *features = H5FD_FEAT_AGGREGATE_METADATA | H5FD_FEAT_ACCUMULATE_METADATA |
                  H5FD_FEAT_DATA_SIEVE | H5FD_FEAT_AGGREGATE_SMALLDATA;
      return herr_t{0};
    };
    table.get_eof = [](H5FD_t const* base, H5FD_mem_t) { return of(base).size; };
    table.get_eoa = [](H5FD_t const* base, H5FD_mem_t) { return of(base).allocated; };
    table.set_eoa = [](H5FD_t* base, H5FD_mem_t, haddr_t end) {
      of(base).allocated = end;
      return herr_t{0};
    };
    table.read = [](H5FD_t* base, H5FD_mem_t, hid_t, haddr_t offset, std::size_t count, void* to) {
      return of(base).read(offset, {static_cast<std::byte*>(to), count});
    };
    table.write = [](H5FD_t* base, H5FD_mem_t, hid_t, haddr_t offset, std::size_t count,
                     void const* from) {
      Driver& self = of(base);
      self.size = std::max<haddr_t>(self.size, offset + count);
      return self.attempt([&] {
        self.file.write_at(offset, {static_cast<std::byte const*>(from), count});
      });
    };
    table.truncate = [](H5FD_t* base, hid_t, hbool_t) {
      Driver& self = of(base);
      if (std::exchange(self.size, self.allocated) == self.allocated) return herr_t{0};
      return self.attempt([&] { self.file.resize(self.size); });
    };
    H5FD_mem_t const free_lists[] = H5FD_FLMAP_DICHOTOMY;
    std::ranges::copy(free_lists, table.fl_map);
    return table;
  }
};

}  // namespace nuphar::detail
