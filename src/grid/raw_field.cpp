#include "nuphar/grid/raw_field.hpp"

#include <algorithm>
#include <cstring>

#include "nuphar/exec/device.hpp"

namespace nuphar::detail {
namespace {

constexpr int slab_cells = 1 << 18;

/// Brings all memory from the box's first value to its last to the host, and calls
/// visit(row, n, size) for each row of the box in that, whose bytes begin at n among the box's.
std::vector<std::byte> each_row(RawField const& field, Region<3> const& box, int component,
                                auto const& visit) {
  if (box.size() == 0) return {};
  std::byte const* const first = field.at(box.lower, component);
  std::vector<std::byte> span(field.at(box.upper - Index<3>{0, 1, 1}, component) - first);
  copy_to_host(span.data(), first, span.size());
  for (std::int64_t n = 0; n < box.size(); n += box.extent(0)) {
    visit(&span[field.at(box.cell(n), component) - first], n * field.stride[0],
          box.extent(0) * field.stride[0]);
  }
  return span;
}

}  // namespace

std::vector<std::byte> as_words(std::vector<double> const& numbers, Word word) {
  std::vector<std::byte> words(numbers.size() * static_cast<int>(word));
  if (word == Word::single) {
    std::ranges::copy(numbers, reinterpret_cast<float*>(words.data()));
  } else {
    std::ranges::copy(numbers, reinterpret_cast<double*>(words.data()));
  }
  return words;
}

std::vector<double> widened(std::span<std::byte const> words, Word word) {
  auto const from = [&](auto const* first) {
    return std::vector<double>(first, first + words.size() / sizeof *first);
  };
  return word == Word::single ? from(reinterpret_cast<float const*>(words.data()))
                              : from(reinterpret_cast<double const*>(words.data()));
}

std::vector<std::byte> RawField::read(Region<3> const& box, int component) const {
  std::vector<std::byte> values(box.size() * stride[0]);
  each_row(*this, box, component, [&](std::byte const* row, std::int64_t n, std::int64_t size) {
    std::memcpy(&values[n], row, size);
  });
  return values;
}

void RawField::write(Region<3> const& box, int component, std::span<std::byte const> values) const {
  auto const span =
      each_row(*this, box, component, [&](std::byte* row, std::int64_t n, std::int64_t size) {
        std::memcpy(row, &values[n], size);
      });
  if (!span.empty()) copy_to_device(at(box.lower, component), span.data(), span.size());
}

void each_slab(Region<3> const& region, std::function<void(Region<3> const&)> const& visit) {
  if (region.size() == 0) return;
  int const rows = divide_up(slab_cells, region.extent(0));
  int const layers = max(rows / region.extent(1), 1);
  for (int z = region.lower[2]; z < region.upper[2]; z += layers) {
    for (int y = region.lower[1]; y < region.upper[1]; y += rows) {
      visit(overlap(region, region.along(1, y, y + rows).along(2, z, z + layers)));
    }
  }
}

}  // namespace nuphar::detail
