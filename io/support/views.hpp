#pragma once

#include <algorithm>
#include <map>
#include <string_view>
#include <vector>

#include "recon/core/error.hpp"
#include "recon/core/scan.hpp"

/// Views from the lists that users write themselves, in HDF5 or in Python.
namespace photopeak::io {

/// `name` is the list's, for the error.
inline std::vector<View> views_at(const std::vector<double>& angles_deg, std::string_view name) {
  if (angles_deg.size() >= 16) {
    const auto [least, most] = std::ranges::minmax(angles_deg);
    if (least < most && std::max(-least, most) < 6.3)
      throw Error("{} runs from {:.3g} to {:.3g}: those look like radians", name, least, most);
  }
  std::vector<View> views(angles_deg.size());
  for (std::size_t i = 0; i < views.size(); ++i) views[i].angle_deg = angles_deg[i];
  return views;
}

/// Takes each head's views to be in the order of time.
inline void number_stops(std::vector<View>& views) {
  std::map<int, int> stops_of_head;
  for (View& view : views) view.stop = stops_of_head[view.head]++;
}

}  // namespace photopeak::io
