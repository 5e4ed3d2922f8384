#pragma once

#include <cstdint>
#include <memory>

#include "io/dicom/builder.hpp"
#include "io/dicom/units.hpp"
#include "io/image_file.hpp"

namespace photopeak::io::dicom {

/// The two kinds of DICOM object that an image is written as.
enum class Modality : std::uint8_t { nm, pet };

/// Where an image came from and how it was made. What the reconstruction used comes before what the scan's
/// header says, and that before the DICOM source.
class Context {
 public:
  explicit Context(const ImageNotes& notes);

  /// Adds the patient, study, series, injection and corrections, which both kinds of object hold.
  void add_to(const Builder& out, Modality modality) const;
  /// Adds the photopeak's limits.
  void add_energy_ranges(const Builder& out) const;
  /// For short-axis slices, adds the view to `view` and the slices' order to `out`.
  void add_view(const Builder& out, const Builder& view) const;

  /// Has no attributes if the image did not come from DICOM.
  [[nodiscard]] Item source() const { return source_file_ ? source_file_->root() : Item(); }
  /// The source's description of its gates.
  [[nodiscard]] Item gating() const;
  [[nodiscard]] const Scan& scan() const { return notes_.scan != nullptr ? *notes_.scan : from_source_; }
  [[nodiscard]] EnergyWindow window() const;
  [[nodiscard]] const Unit& unit() const;
  [[nodiscard]] std::optional<double> half_life_s() const;

 private:
  void add_series(const Builder& out) const;
  void add_corrections(const Builder& out, Modality modality) const;
  void add_injection(const Builder& out, Modality modality) const;

  const ImageNotes& notes_;
  std::unique_ptr<File> source_file_;
  Scan from_source_;
};

}  // namespace photopeak::io::dicom
