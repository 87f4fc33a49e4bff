// Spreads amounts from points onto a field, with the weights of linear interpolation. The shares
// are added as whole numbers, so the result depends neither on their order nor on the ranks.
#pragma once

#include <set>

#include "nuphar/exec/atomic.hpp"
#include "nuphar/exec/kokkos/scan.hpp"
#include "nuphar/grid/array.hpp"
#include "nuphar/grid/ghosts.hpp"
#include "nuphar/particles/particles.hpp"
#include "nuphar/stencil/interpolation.hpp"

namespace nuphar {
namespace detail {

/// An amount at a point, as plain numbers.
template <int D, int N>
struct Deposit {
  Vec<double, D> x;
  Vec<double, N> amount;
};

struct DepositBuffers {
  Buffer<std::uint64_t> sums;
};

/// Adds number k to one value of a field, which is a number or a Vec.
template <class T>
NUPHAR_INLINE void add_number(T& value, [[maybe_unused]] int k, double number) {
  if constexpr (std::is_floating_point_v<T>) {
    value = T(value + number);
  } else {
    value[k] = Scalar<T>(value[k] + number);
  }
}

/// The sums of one call of `deposit`, at this rank's places.
template <class AnyField>
struct DepositSums {
  static constexpr int D = AnyField::dimensions;
  using Parts = ComponentsOf<AnyField>;
  static constexpr int per_part = Number<typename AnyField::Value>::count;
  static constexpr int numbers = Parts::count * per_part;
  using Item = Deposit<D, numbers>;

  Territory<D> territory;
  Vec<double, numbers> unit;  ///< What a sum of 1 stands for.
  Region<D> places = share_of(territory.grid.corners());
  std::uint64_t* sums = nullptr;

  /// `points` is how many there are on all ranks, and `bounds` are above their amounts.
  DepositSums(Grid<D> const& grid, Vec<double, numbers> const& bounds, double points)
      : territory{grid}, unit(std::ldexp(2.0, std::ilogb(max(points, 1)) - 62) * bounds) {
    if (!is_finite(unit)) {
      throw Error(
          Error::Kind::diverged,
          "deposit got a place or an amount that is not finite. Check what they come from.");
    }
    auto& buffer = Context::current().resource<DepositBuffers>().sums;
    reserve(buffer, "deposit", max(numbers * places.size(), 1));
    fill(buffer, 0);
    sums = buffer.data();
  }

  NUPHAR_INLINE std::uint64_t& sum_at(Index<D> const& I, int k) const {
    return sums[k * places.size() + places.rank(I)];
  }

  /// The shares that would fall beyond a side that is not periodic stay at the side.
  NUPHAR_INLINE void add(Item const& item) const {
    Grid<D> const& grid = territory.grid;
    Vec<double, D> const at = in_cells(grid, territory.wrapped(item.x));
    auto const within = vec<D>([&](auto j) { return clamp(at[j], 0.0, 1.0 * grid.size[j]); });
    each<Parts::count>([&](auto c) {
      Place const place = Parts::place(c);
      Surrounding<D> const around(within, place, grid.size);
      for (int corner = 0; corner < (1 << D); ++corner) {
        double weight = 1;
        Index<D> const I = vec<D>([&](auto j) {
          int const upper = corner >> j & 1;
          weight *= upper == 1 ? around.past[j] : 1 - around.past[j];
          int const i = around.lowest[j] + upper;
          if (grid.periodic[j]) return (i + grid.size[j]) % grid.size[j];
          return clamp(i, 0, grid.size[j] - (place.is_on_border(j) ? 0 : 1));
        });
        if (!places.contains(I)) continue;
        each<per_part>([&](auto n) {
          int const k = c * per_part + n;
          auto const share = static_cast<std::int64_t>(rint(weight * (item.amount[k] / unit[k])));
          add_atomically(sum_at(I, k), share);
        });
      }
    });
  }
};

template <class Sums, class Items>
void add_deposits(Sums const& sums, int count, Items const& item) {
  for_each(
      "deposit", count, KOKKOS_LAMBDA(int n) { sums.add(item(n)); });
}

/// Adds the sums to the field, as amounts for each unit of volume.
template <class AnyField>
void add_sums(DepositSums<AnyField> const& sums, AnyField const& field) {
  using Sums = DepositSums<AnyField>;
  auto const unit = sums.unit / pow(sums.territory.grid.spacing, Sums::D);
  for_each(
      "add deposits", sums.places, KOKKOS_LAMBDA(Index<Sums::D> I) {
        each<Sums::numbers>([&](auto k) {
          auto const total = static_cast<std::int64_t>(sums.sum_at(I, k));
          add_number(Sums::Parts::of(field, I, k / Sums::per_part), k % Sums::per_part,
                     unit[k] * static_cast<double>(total));
        });
      });
}

/// Sends the deposits that may reach the places of other ranks there, and gives those that arrive.
template <int D, class Items, class Item = std::invoke_result_t<Items, int>>
std::vector<Item> ship_deposits(Territory<D> const& territory, int count, Items const& item) {
  Scratch<int> const picked(max(count, 1));
  int* const list = picked.buffer.data();
  int const near_border = number_selected(
      "deposits at borders", count,
      KOKKOS_LAMBDA(int n) { return !territory.own.grown(-1).contains(territory.cell(item(n).x)); },
      KOKKOS_LAMBDA(int n, int number) { list[number] = n; });
  std::map<int, std::vector<Item>> lists;
  Partition const& partition = territory.partition();
  Region<D> const around = Region<D>{{}, filled<D>(1)}.grown(1);
  for (Item const& own : to_vector(
           near_border, KOKKOS_LAMBDA(int n) { return item(list[n]); })) {
    std::set<int> ranks;
    for (int n = 0; n < around.size(); ++n) {
      Index<D> const I = first_copy(territory.grid, territory.cell(own.x) + around.cell(n));
      int const rank = partition.owner(resized<3>(I));
      if (rank != this_rank() && ranks.insert(rank).second) lists[rank].push_back(own);
    }
  }
  return ship(std::move(lists));
}

/// Deposits item(0) to item(count - 1). If they are `shared`, each rank has some of them, and
/// otherwise every rank has them all.
template <int D, class AnyField, class Items>
void deposit_items(Grid<D> const& grid, AnyField const& field, int count, Items const& item,
                   bool shared) {
  using Sums = DepositSums<AnyField>;
  using Item = typename Sums::Item;
  static_assert(std::is_same_v<std::invoke_result_t<Items, int>, Item>,
                "The amount must have as many numbers as the field has in a cell: one for a Field "
                "of numbers, and a Vec of D for a FaceField.");
  require_grid("deposit", grid, field);
  auto const bounds = bounds_of<Sums::numbers>(
      "largest deposit", count, KOKKOS_LAMBDA(int n) {
        Item const own = item(n);
        return (is_finite(own.x) ? 1 : NAN) * own.amount;
      });
  Sums const sums(grid, bounds, shared ? sum_over_ranks(count) : count);
  add_deposits(sums, count, item);
  if (shared && rank_count() > 1) {
    std::vector<Item> const arrived = ship_deposits(sums.territory, count, item);
    Table<Item> const table(arrived.empty() ? std::vector<Item>(1) : arrived);
    add_deposits(
        sums, static_cast<int>(arrived.size()), KOKKOS_LAMBDA(int n) { return table[n]; });
    fence();
  }
  add_sums(sums, field);
}

template <class X, int D, class Amount>
NUPHAR_INLINE Deposit<D, Number<Amount>::count> deposit_at(Vec<X, D> const& x,
                                                           Amount const& amount) {
  return {converted<double>(x), flattened(amount)};
}

}  // namespace detail

/// Adds amount(p) to a field around each particle p, divided by the volume of a cell. The field may
/// be of any kind, and its ghosts must be filled again afterwards.
template <class P, int D, class AnyField, class Amount>
void deposit(Particles<P, D> const& particles, AnyField const& field, Amount const& amount) {
  auto const& store = store_of(particles);
  auto const own = store.view();
  detail::deposit_items(
      store.grid(), field, store.count(),
      KOKKOS_LAMBDA(int n) {
        P const p = own(n);
        return detail::deposit_at(p.x, amount(p));
      },
      true);
}

/// Adds amount(n) around the point place(n) in the same way, for each n below `count`.
template <int D, class AnyField, class Point, class Amount>
void deposit(Grid<D> const& grid, AnyField const& field, std::int64_t count, Point const& place,
             Amount const& amount) {
  detail::deposit_items(
      grid, field, detail::checked_count(count),
      KOKKOS_LAMBDA(int n) { return detail::deposit_at(place(n), amount(n)); }, false);
}

}  // namespace nuphar
