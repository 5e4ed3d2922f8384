#pragma once

#include <array>
#include <span>
#include <vector>

#include "recon/scatter/steps.hpp"

/// The pieces of work that one thread does, with the widest vectors that the processor has.
namespace photopeak::scatter {

/// Collisions, sorted by where they happened. One thread scores each pile, whose sums stay in its cache. In a
/// pile, a collision's `cell` is its `Scoring::place`.
using Piles = std::array<std::vector<Collision>, 64>;

void run_plane_vectorised(const Step& step, const Layout& layout, int plane);
/// Adds these photons' collisions to the piles.
void follow_photons(const Transport& transport, const Scoring& scoring, IndexRange photons, Piles& piles);
void score_collisions(const Scoring& scoring, std::span<const Collision> collisions);

}  // namespace photopeak::scatter
