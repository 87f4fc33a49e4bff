// A set of particles on a grid. Each rank holds those that lie in its own cells.
#pragma once

#include "nuphar/particles/exact_sum.hpp"
#include "nuphar/particles/store.hpp"

namespace nuphar {

/// P is a plain struct of the program's own. Its member x, a Vec of D floats or doubles, is the
/// particle's place. All ranks call each function together.
template <class P, int D>
class Particles {
  static_assert(
      std::is_trivially_copyable_v<P> && requires(P p) { p.x[0]; },
      "A particle is a plain struct of numbers and Vecs, with its place in a member "
      "Vec<double, D> x.");

 public:
  Particles(std::string const& label, Grid<D> const& grid) : store_(label, grid) {}
  Particles(Particles&&) noexcept = default;
  Particles(Particles const&) = delete;  // A kernel cannot capture Particles. Use update or reduce.
  Particles& operator=(Particles const&) = delete;

  /// The number of particles on all ranks together.
  std::int64_t size() const {
    return static_cast<std::int64_t>(detail::sum_over_ranks(store_.count()));
  }

  /// Adds the particles make(0) to make(count - 1).
  template <class Make>
  void add(std::int64_t count, Make const& make) {
    store_.add(detail::checked_count(count), make);
  }

  /// Calls body(p) for each particle p, which it may change. If the body returns false, the
  /// particle is removed. So is one that has left through a side that is not periodic. The others
  /// wrap around, and move to the rank that now holds them.
  template <class Body>
  void update(detail::Label label, Body const& body) {
    static_assert(!std::is_invocable_v<Body const&, P> ||
                      !std::is_void_v<std::invoke_result_t<Body const&, P&>>,
                  "This body changes at most a copy of the particle. Let it take a `P& p`.");
    store_.update(label, body);
  }

  /// The sum of formula(p) over all particles, in double. It does not depend on their order.
  template <class Formula>
  Wide<detail::ValueOf<P, Formula>> reduce(detail::Label label, Formula const& formula) const {
    Wide<detail::ValueOf<P, Formula>> total;
    auto const particles = store_.view();
    auto const numbers = detail::exact_sum<detail::Number<decltype(total)>::count>(
        label, store_.count(),
        KOKKOS_LAMBDA(int n) { return detail::flattened(formula(particles(n))); });
    std::memcpy(static_cast<void*>(&total), &numbers, sizeof total);
    return total;
  }

  /// Brings each particle, or formula(p), to the host of every rank, in the order of their adding.
  template <class Formula = detail::Itself>
  std::vector<detail::ValueOf<P, Formula>> to_vector(Formula const& formula = {}) const {
    std::vector<detail::ValueOf<P, Formula>> values;
    for (auto const& item : store_.numbered(formula)) values.push_back(item.value);
    return values;
  }

  friend void serialize_item(detail::Archive& archive, std::string const& name, Particles& set) {
    set.store_.serialize(archive, name);
  }

  friend detail::ParticleStore<P, D> const& store_of(Particles const& set) { return set.store_; }

 private:
  detail::ParticleStore<P, D> store_;
};

}  // namespace nuphar
