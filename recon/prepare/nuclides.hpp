#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace photopeak {

struct PhotonLine {
  double energy_kev = 0;
  double yield = 0;
};

/// How DICOM names a nuclide. `value` and `scheme` are empty where the standard has no code for it.
struct NuclideCode {
  std::string value;
  std::string scheme;
  std::string meaning;  ///< Such as "^99m^Technetium".
};

struct Nuclide {
  std::string name;  ///< Such as "Tc-99m".
  std::string element;
  std::string mass;  ///< Such as "99m".
  std::vector<std::string> spellings;
  NuclideCode code;
  double half_life_h = 0;
  std::vector<PhotonLine> lines;  ///< The usual photopeak comes first. Empty when there are none, or unknown.
  /// All its gamma rays and X-rays, and those of its daughters in equilibrium. Empty when unknown.
  std::vector<PhotonLine> emissions;
  int usual_peaks = 1;           ///< So many of the first `lines` are imaged together.
  bool bremsstrahlung = false;   ///< Whether it is imaged by a continuous spectrum.
  bool may_be_inferred = false;  ///< Whether a window on one of its lines is evidence for it.

  /// Whether `text` has one of its names or codes, perhaps among other words.
  [[nodiscard]] bool is_called(std::string_view text) const;
  /// Whether `text` has its mass number, as a name in another language does.
  [[nodiscard]] bool has_mass_in(std::string_view text) const;
  /// The fraction of the activity that is left after `seconds`.
  [[nodiscard]] double remaining(double seconds) const;
  /// The mean of `remaining` over the first `seconds`.
  [[nodiscard]] double mean_remaining(double seconds) const;
};

const std::vector<std::shared_ptr<const Nuclide>>& nuclides();

/// Understands "Tc-99m", "99mTc MDP", "^99m^Technetium", DICOM's codes and the like. Null for any other text.
std::shared_ptr<const Nuclide> find_nuclide(std::string_view text);

/// The same for what a user typed. Throws a `UsageError` that lists them all.
std::shared_ptr<const Nuclide> listed_nuclide(std::string_view text);

/// One that only a header describes.
std::shared_ptr<const Nuclide> unlisted_nuclide(std::string_view name, double half_life_h);

}  // namespace photopeak
