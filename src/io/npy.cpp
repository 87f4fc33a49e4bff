#include "nuphar/io/npy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <map>
#include <sstream>

#include "nuphar/core/spelling.hpp"
#include "nuphar/core/threads.hpp"
#include "nuphar/core/words.hpp"

namespace nuphar::detail {
namespace {

constexpr double most_voxels = 2.2e9;

using NumberReader = double (*)(char const* bytes, bool swapped);

template <class V>
double number_at(char const* bytes, bool swapped) {
  std::array<char, sizeof(V)> copy{};
  std::copy_n(bytes, copy.size(), copy.begin());
  if (swapped) std::ranges::reverse(copy);
  return static_cast<double>(std::bit_cast<V>(copy));
}

std::map<std::string, NumberReader> const number_readers{
    {"b1", number_at<std::uint8_t>}, {"u1", number_at<std::uint8_t>},
    {"i1", number_at<std::int8_t>},  {"u2", number_at<std::uint16_t>},
    {"i2", number_at<std::int16_t>}, {"u4", number_at<std::uint32_t>},
    {"i4", number_at<std::int32_t>}, {"u8", number_at<std::uint64_t>},
    {"i8", number_at<std::int64_t>}, {"f4", number_at<float>},
    {"f8", number_at<double>}};

/// Gives what stands between two marks, after a key of the header's dictionary.
std::string header_value(std::string_view header, std::string_view key, char open, char close) {
  auto const at = header.find(key);
  auto const first = at == std::string_view::npos ? at : header.find(open, at + key.size());
  if (first == std::string_view::npos) return "";
  return std::string(header.substr(first + 1, header.find(close, first + 1) - first - 1));
}

/// Gives the counts of voxels along x, y and z.
Index<3> scan_size(std::string_view header, std::string const& name, int dimensions) {
  std::string text = header_value(header, "'shape'", '(', ')');
  std::ranges::replace(text, ',', ' ');
  std::istringstream numbers(text);
  std::vector<double> shape;
  double voxels = 1;
  for (std::int64_t count = 0; numbers >> count; voxels *= shape.back())
    shape.push_back(static_cast<double>(max(count, 0)));
  if (dimensions == 2 && shape.size() == 3 && shape[0] == 1) shape.erase(shape.begin());
  if (std::ssize(shape) != dimensions || voxels == 0) {
    refuse_file(
        name, 0,
        fmt::format("its array has the shape ({}), and a {}D case needs one that is indexed "
                    "[{}y, x] and is not empty. Reshape it, or take a slice of it.",
                    fmt::join(shape, ", "), dimensions, dimensions == 3 ? "z, " : ""));
  }
  if (voxels > most_voxels) {
    refuse_file(name, 0,
                fmt::format("it has {:.3g} voxels, and the limit is {:g}. Crop it or coarsen it.",
                            voxels, most_voxels));
  }
  return vec<3>([&](auto j) {
    return j < dimensions ? static_cast<int>(min(shape[dimensions - 1 - j], 2e9)) : 1;
  });
}

}  // namespace

Scan parse_scan(std::string_view bytes, std::string const& name, int dimensions, double threshold) {
  if (bytes.size() < 12 || !bytes.starts_with("\x93NUMPY"))
    refuse_file(name, 0, "this is not a .npy file. Write the array with numpy.save.");
  bool const long_header = bytes[6] > 1;
  auto const length = static_cast<std::size_t>(
      (long_header ? number_at<std::uint32_t> : number_at<std::uint16_t>)(&bytes[8], false));
  bytes.remove_prefix(long_header ? 12 : 10);
  std::string_view const header = bytes.substr(0, length);
  bytes.remove_prefix(header.size());

  std::string const type = header_value(header, "'descr'", '\'', '\'');
  auto const reader = number_readers.find(type.substr(min(type.size(), 1U)));
  if (reader == number_readers.end()) {
    refuse_file(
        name, 0,
        "its array does not hold plain numbers. Save it as bool, as integers, or as float32 "
        "or float64.");
  }
  Region<3> const voxels{{}, scan_size(header, name, dimensions)};
  int const width = type.back() - '0';
  if (std::ssize(bytes) < voxels.size() * width)
    refuse_file(name, 0, "it ends before its array does. Save or copy it again.");

  Index<3> const& size = voxels.upper;
  bool const z_is_fastest = header_value(header, "'fortran_order'", ' ', ',') == "True";
  Scan scan{size, std::vector<char>(voxels.size())};
  Region<3> const rows = voxels.along(0, 0, 1);
  on_host_threads(rows.size(), [&](std::int64_t row) {
    for (Index<3> I = rows.cell(row); I[0] < size[0]; ++I[0]) {
      std::int64_t const n =
          z_is_fastest ? (std::int64_t{I[0]} * size[1] + I[1]) * size[2] + I[2] : voxels.rank(I);
      double const value = reader->second(&bytes[n * width], type[0] == '>');
      if (std::isnan(value)) {
        refuse_file(name, 0,
                    fmt::format("the voxel at x = {}, y = {}, z = {} is not a number. Give it a "
                                "value, as with numpy.nan_to_num.",
                                I[0], I[1], I[2]));
      }
      scan.solid[voxels.rank(I)] = value > threshold ? 1 : 0;
    }
  });
  return scan;
}

}  // namespace nuphar::detail
