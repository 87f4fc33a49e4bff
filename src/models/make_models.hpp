#pragma once

#include "models/scalars.hpp"
#include "models/statistics.hpp"
#include "models/turbulence.hpp"

namespace nuphar::detail {

/// A model may read those before it in the list, since the step updates them first.
template <class T, int D>
ModelList<T, D> make_models(ModelInputs<T, D> const& inputs, Band<T, D> const& band) {
  ModelList<T, D> models;
  auto const append = [&](auto model) {
    auto const* const added = model.get();
    models.push_back(std::move(model));
    return added;
  };
  Setup const& setup = inputs.setup;
  EddyViscosity<T, D> const* eddies = nullptr;
  std::vector<StoredScalar<T, D> const*> scalars;
  if (setup.turbulence) eddies = append(std::make_unique<EddyViscosity<T, D>>(inputs, band));
  if (!setup.scalars.empty())
    scalars = append(std::make_unique<Scalars<T, D>>(inputs, band, eddies))->stored();
  if (setup.statistics_start) append(std::make_unique<Statistics<T, D>>(inputs, scalars));
  return models;
}

}  // namespace nuphar::detail
