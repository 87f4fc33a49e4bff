#pragma once

#include "models/own_viscosity.hpp"
#include "models/scalars.hpp"
#include "models/side_stress.hpp"
#include "models/statistics.hpp"
#include "models/tracers.hpp"
#include "models/turbulence.hpp"

namespace nuphar::detail {

/// A model may read those before it in the list, since the step updates them first.
template <class T, int D>
ModelList<T, D> make_models(ModelInputs<T, D> const& inputs) {
  ModelList<T, D> models;
  auto const append = [&](auto model) {
    auto const* const added = model.get();
    models.push_back(std::move(model));
    return added;
  };
  Setup const& setup = inputs.setup;
  EddyViscosity<T, D> const* eddies = nullptr;
  std::vector<StoredScalar<T, D> const*> scalars;
  if (setup.turbulence) eddies = append(std::make_unique<EddyViscosity<T, D>>(inputs));
  if (setup.wall_model) append(std::make_unique<SideStress<T, D>>(inputs));
  if (!setup.scalars.empty())
    scalars = append(std::make_unique<Scalars<T, D>>(inputs, eddies))->stored();
  if (setup.has_own_viscosity) append(std::make_unique<OwnViscosity<T, D>>(inputs));
  if (setup.statistics_start) append(std::make_unique<Statistics<T, D>>(inputs, scalars));
  // The tracers of the base grid travel through all boxes.
  for (int n = 0; n < std::ssize(setup.tracers) && inputs.patch.level == 0; ++n)
    append(std::make_unique<Tracers<T, D>>(inputs, n));
  return models;
}

}  // namespace nuphar::detail
