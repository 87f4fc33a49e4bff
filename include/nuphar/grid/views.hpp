// The exchange of values between fields and Kokkos Views.
#pragma once

#include "nuphar/exec/loops.hpp"

namespace nuphar {

/// A Kokkos::View with D indices into a field's memory. The first index runs along x.
template <class T, int D>
using GridView =
    Kokkos::View<std::conditional_t<D == 1, T*, std::conditional_t<D == 2, T**, T***>>,
                 Kokkos::LayoutStride, detail::Space::memory_space, Kokkos::MemoryUnmanaged>;

namespace detail {

template <class T, int D>
GridView<T, D> strided_view(T* first, Region<D> const& box, Index<D> const& stride) {
  Kokkos::LayoutStride layout;
  for (int j = 0; j < D; ++j) {
    layout.dimension[j] = box.extent(j);
    layout.stride[j] = stride[j];
  }
  return GridView<T, D>(first, layout);
}

/// Lets a View be read and set with an Index, as a Field is.
template <class View>
struct IndexedView {
  View view;

  template <int D>
  NUPHAR_INLINE auto& operator()(Index<D> const& I) const {
    return view.access(I[0], resized<3>(I)[1], resized<3>(I)[2]);
  }

  NUPHAR_INLINE void set(auto const& I, auto const& value) const { (*this)(I) = value; }
};

/// Copies a View of any layout and memory space. Kokkos::deep_copy cannot do that between a host
/// and a GPU, because a field's rows are not contiguous.
template <int D, class To, class From>
void copy_view(To const& to, From const& from) {
  static_assert(Kokkos::is_view<From>::value && int{From::traits::rank} == D,
                "copy_from takes a Kokkos::View with one index for each axis of the field.");
  Region<D> const box{{}, vec<D>([&](auto j) { return static_cast<int>(to.extent(int{j})); })};
  for (int j = 0; j < D; ++j) {
    if (from.extent(j) == to.extent(j)) continue;
    throw Error(Error::Kind::bad_input, "copy_from needs a View of extent " +
                                            std::to_string(to.extent(j)) + " along " + "xyz"[j] +
                                            ", and got one of " + std::to_string(from.extent(j)) +
                                            ". Give it the extents of the field's view().");
  }
  if constexpr (Kokkos::SpaceAccessibility<Space, typename From::memory_space>::accessible) {
    assign("copy view", box, IndexedView<To>{to}, IndexedView<From>{from});
    fence();
  } else {
    using T = typename To::value_type;
    std::vector<T> values(box.size());
    for (std::int64_t n = 0; n < box.size(); ++n) values[n] = IndexedView<From>{from}(box.cell(n));
    Scratch<T> copy(box.size());
    upload(copy.buffer, "scratch", values);
    Index<D> const stride = vec<D>([&](auto j) { return int(box.rank(Index<D>{} + delta(j))); });
    copy_view<D>(to, strided_view(copy.buffer.data(), box, stride));
  }
}

}  // namespace detail
}  // namespace nuphar
