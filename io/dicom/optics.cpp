#include "io/dicom/optics.hpp"

#include <cmath>
#include <map>

#include "io/support/text.hpp"
#include "recon/core/error.hpp"

namespace photopeak::io::dicom {
namespace {

Optics optics_of(const Item& head) {
  const std::string type = head.text(DCM_CollimatorType);
  const std::map<std::string, std::string_view> others{
      {"SLNT", "slant-hole"}, {"ASTG", "astigmatic"}, {"DIVG", "diverging"}};
  if (const auto found = others.find(type); found != others.end())
    throw Error("was taken with a {} collimator, which is not modelled", found->second);
  if (type == "PINH") return {.kind = CollimatorKind::pinhole};
  if (type != "FANB" && type != "CONE") return {};

  // It is measured from the collimator's face. 0 stands for no focus, and a negative one diverges.
  const double focus_mm = head.number(DCM_FocalDistance).value_or(0);
  if (focus_mm < 0) throw Error("was taken with a diverging collimator, which is not modelled");
  for (const DcmTagKey& tag : {DCM_XFocusCenter, DCM_YFocusCenter}) {
    if (const double off_mm = head.number(tag).value_or(0); std::abs(off_mm) > 1)
      throw Error("has its collimator's focus {:g} mm off the detector's middle, which is not modelled",
                  off_mm);
  }
  return {.kind = type == "FANB" ? CollimatorKind::fan : CollimatorKind::cone,
          .focal_length_mm = focus_mm > 0 ? std::optional(focus_mm) : std::nullopt};
}

}  // namespace

Optics read_optics(const Item& root) {
  for (const std::string_view camera : {"StarGuide", "VERITON", "D-SPECT"}) {
    if (contains_ignoring_case(root.text(DCM_ManufacturerModelName), camera)) {
      throw Error(
          "comes from a {}, whose maker keeps the swivelling detectors' poses in private tags; give them in "
          "an "
          "HDF5 scan, as docs/collimators.md shows",
          camera);
    }
  }
  Optics first = optics_of(root.item(DCM_DetectorInformationSequence));
  for (std::size_t i = 1; i < root.items(DCM_DetectorInformationSequence); ++i) {
    const Item head = root.item(DCM_DetectorInformationSequence, i);
    if (head.text(DCM_CollimatorType).empty()) continue;
    const Optics own = optics_of(head);
    // Each collimator of a set is measured, and they differ a little.
    const double ratio =
        own.focal_length_mm && first.focal_length_mm ? *own.focal_length_mm / *first.focal_length_mm : 1;
    if (own.kind != first.kind || std::abs(ratio - 1) > 0.02)
      throw Error("has different collimators on heads 1 and {}, which is not modelled", i + 1);
  }
  return first;
}

}  // namespace photopeak::io::dicom
