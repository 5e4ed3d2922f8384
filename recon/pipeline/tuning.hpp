#pragma once

#include "recon/algorithms/noise/held_out.hpp"
#include "recon/pipeline/solve.hpp"

/// Settling the parts of a schedule that depend on the counts, and saying what was done.
namespace photopeak {

/// Throws if the schedule needs raw counts and these are not. Gives their variance over their mean, where
/// the default beta needs it.
double check_counts(const MethodOptions& method, const Schedule& schedule, const Problem& problem);

/// Fills in the typical value, and beta: the one given, or else one that suits the count level.
void fit_prior(SetUp& set_up, double dispersion, Prior& prior, Solution& solution,
               const std::stop_token& stop);

/// Chooses beta and then the iterations on held-out counts, where they are automatic.
void search(Solver& solver, int seed, Method& method, Solution& solution, const HeldOut::Observer& observer,
            const std::stop_token& stop);

/// Ends the schedule at iteration `done` if its change is below `stop_change`, or if it is the last.
void end_if_settled(double stop_change, int done, const IterationRecord& record, Solution& solution);

void end_as_asked(int done, Solution& solution);

void explain_uncertainty(const Plan& plan, Solution& solution);

}  // namespace photopeak
