#include "io/dicom/context.hpp"

#include <dcmtk/dcmdata/dcvrda.h>
#include <dcmtk/dcmdata/dcvrtm.h>

#include <algorithm>

#include "io/dicom/acquisition.hpp"
#include "io/dicom/dicom.hpp"
#include "io/support/text.hpp"
#include "recon/core/error.hpp"
#include "recon/core/version.hpp"
#include "recon/core/words.hpp"

namespace photopeak::io::dicom {
namespace {

/// Null unless the source is DICOM. Any slice speaks for a folder's series.
std::unique_ptr<File> open_source(fs::path source) {
  if (fs::is_directory(source)) {
    const Survey found = survey({&source, 1});
    if (!found.pet_series.empty()) source = found.pet_series.front().files.front();
    if (!found.ct_series.empty()) source = found.ct_series.front().files.front();
  }
  if (!fs::is_regular_file(source)) return nullptr;
  return naming(source, [&] {
    return recognises(InputFile(source)) ? std::make_unique<File>(source, File::Extent::header) : nullptr;
  });
}

void add_patient_and_study(const Builder& out, const Item& source) {
  const auto required = {DCM_PatientName,
                         DCM_PatientID,
                         DCM_PatientBirthDate,
                         DCM_PatientSex,
                         DCM_StudyDate,
                         DCM_StudyTime,
                         DCM_ReferringPhysicianName,
                         DCM_StudyID,
                         DCM_AccessionNumber,
                         DCM_PositionReferenceIndicator,
                         DCM_PatientOrientationCodeSequence,
                         DCM_PatientGantryRelationshipCodeSequence};
  out.put(DCM_StudyInstanceUID, new_uid());
  out.put(DCM_FrameOfReferenceUID, new_uid());
  out.copy(source, required);
  out.mention(required);
  out.copy(source,
           {DCM_SpecificCharacterSet, DCM_StudyInstanceUID, DCM_FrameOfReferenceUID, DCM_StudyDescription,
            DCM_IssuerOfPatientID, DCM_PatientAge, DCM_InstitutionName, DCM_BodyPartExamined, DCM_Laterality,
            DCM_AcquisitionDate, DCM_AcquisitionTime, DCM_TimezoneOffsetFromUTC});
  if (source.text(DCM_BodyPartExamined).empty()) out.mention({DCM_Laterality});
  for (const DcmTagKey& tag : {DCM_PatientSize, DCM_PatientWeight}) {
    if (source.positive(tag)) out.copy(source, {tag});
  }
  if (!source.text(DCM_SOPInstanceUID).empty() && !source.text(DCM_SOPClassUID).empty()) {
    const Builder reference = out.add(DCM_SourceImageSequence);
    reference.put(DCM_ReferencedSOPClassUID, source.text(DCM_SOPClassUID));
    reference.put(DCM_ReferencedSOPInstanceUID, source.text(DCM_SOPInstanceUID));
  }
}

/// For a nuclide without a standard code. `name` is ours, such as "Ac-225", or the header's own words, or
/// empty. `given` is the source's item, whose code is kept if it names the same mass number.
void add_other_nuclide_code(const Builder& drug, const Item& given, const std::string& name) {
  const Item given_code = given.item(DCM_RadionuclideCodeSequence);
  const std::string_view mass_number = split(name, "-").back();
  if (!given_code.text(DCM_CodeValue).empty() &&
      contains_ignoring_case(given_code.text(DCM_CodeMeaning), mass_number)) {
    drug.copy(given, {DCM_RadionuclideCodeSequence});
  } else if (!name.empty()) {
    // A scheme that starts with 99 is a private one.
    drug.add_code(DCM_RadionuclideCodeSequence, name, "99PHOTOPEAK", name);
  }
  drug.mention({DCM_RadionuclideCodeSequence});
}

void put_date_and_time(const Builder& out, const DcmTagKey& date, const DcmTagKey& time, double clock_s) {
  const std::string text = format_date_time(clock_s);
  out.put(date, text.substr(0, 8));
  out.put(time, text.substr(8));
}

}  // namespace

Context::Context(const ImageNotes& notes) : notes_(notes) {
  prepare_library();
  source_file_ = open_source(notes.source);
  if (notes.scan != nullptr) return;
  read_acquisition(source(), from_source_);
  from_source_.windows = read_windows(source(), 1);
}

Item Context::gating() const {
  // A PET series keeps it at the top.
  if (source().items(DCM_GatedInformationSequence) == 0) return source();
  return source().item(DCM_GatedInformationSequence).item(DCM_DataInformationSequence);
}

void Context::add_view(const Builder& out, const Builder& view) const {
  if (!notes_.short_axis) return;
  view.add_code(DCM_ViewCodeSequence, "103340004", "SCT", "Short Axis");
  out.put(DCM_SliceProgressionDirection, "APEX_TO_BASE");
}

EnergyWindow Context::window() const {
  const std::vector<EnergyWindow>& windows = scan().windows;
  return std::cmp_less(notes_.window, windows.size()) ? windows.at(notes_.window) : EnergyWindow{};
}

const Unit& Context::unit() const {
  const auto* known = std::ranges::find(units, lower_case(notes_.units),
                                        [](const Unit& unit) { return lower_case(unit.name); });
  return known == units.end() ? no_unit : *known;
}

std::optional<double> Context::half_life_s() const {
  const auto hours =
      notes_.injection.half_life_h ? notes_.injection.half_life_h : scan().acquisition.half_life_h;
  return hours ? std::optional(3600 * *hours) : std::nullopt;
}

void Context::add_to(const Builder& out, Modality modality) const {
  add_patient_and_study(out, source());
  add_series(out);
  add_corrections(out, modality);
  add_injection(out, modality);
}

void Context::add_energy_ranges(const Builder& out) const {
  const EnergyWindow photopeak = window();
  for (const auto& [lower, upper] : photopeak.ranges) {
    const Builder range = out.add(DCM_EnergyWindowRangeSequence);
    range.put(DCM_EnergyWindowLowerLimit, {lower});
    range.put(DCM_EnergyWindowUpperLimit, {upper});
  }
}

void Context::add_series(const Builder& out) const {
  constexpr int reconstructions_from = 1000;
  const Acquisition& acquisition = scan().acquisition;
  out.put(DCM_SeriesInstanceUID, new_uid());
  out.put(DCM_SeriesNumber, {reconstructions_from + source().count(DCM_SeriesNumber) % 1'000'000 * 1.0});
  out.put(DCM_Manufacturer, "Photopeak");
  // Dosimetry programs tell cameras apart by this name.
  out.put_words(DCM_ManufacturerModelName, acquisition.camera.empty() ? "Photopeak" : acquisition.camera);
  out.put(DCM_SoftwareVersions, version());
  out.put(DCM_Units, unit().term);
  out.put_words(DCM_SeriesDescription, trimmed("Photopeak " + notes_.method));
  if (!notes_.method.empty()) {
    out.put_words(DCM_DerivationDescription,
                  notes_.method + (notes_.corrections.response ? ", with the collimator's response" : ""));
  }
  if (!notes_.measured_slices.empty())
    out.put_words(DCM_ImageComments, "Measured slices: " + notes_.measured_slices);
  OFString now;
  DcmDate::getCurrentDate(now);
  out.put(DCM_ContentDate, std::string_view(now.data(), now.size()));
  DcmTime::getCurrentTime(now);
  out.put(DCM_ContentTime, std::string_view(now.data(), now.size()));
  if (const std::optional<double> start_s = acquisition.start_clock_s) {
    put_date_and_time(out, DCM_AcquisitionDate, DCM_AcquisitionTime, *start_s);
    // Dosimetry programs take the series' time for the one that activities refer to.
    put_date_and_time(out, DCM_SeriesDate, DCM_SeriesTime, *start_s);
    if (!source_file_) put_date_and_time(out, DCM_StudyDate, DCM_StudyTime, *start_s);
  }
}

void Context::add_corrections(const Builder& out, Modality modality) const {
  const Corrections& done = notes_.corrections;
  const PriorCorrections& before = scan().acquisition.corrected;
  std::vector<std::string> terms = source().texts(DCM_CorrectedImage);
  std::erase(terms, "");
  // In PET, MOTN is the gantry's motion and PMOT the patient's.
  const bool had_motion = std::erase(terms, "PMOT") + std::erase(terms, "MOTN") > 0;
  for (const auto& [applies, term] :
       {std::pair{done.attenuation || before.attenuation, "ATTN"},
        std::pair{done.scatter || before.scatter, "SCAT"}, std::pair{done.decay || before.decay, "DECY"},
        std::pair{done.dead_time, "DTIM"},
        std::pair{done.motion || had_motion, modality == Modality::nm ? "MOTN" : "PMOT"}}) {
    if (applies && std::ranges::count(terms, term) == 0) terms.emplace_back(term);
  }
  if (!terms.empty()) out.put(DCM_CorrectedImage, join(terms, "\\"));
  out.copy(source(), {DCM_DecayCorrection});
  if (done.decay) out.put(DCM_DecayCorrection, notes_.decayed_to_injection ? "ADMIN" : "START");
}

void Context::add_injection(const Builder& out, Modality modality) const {
  const Injection& used = notes_.injection;
  const Acquisition& header = scan().acquisition;
  if (const auto weight_kg = used.weight_kg ? used.weight_kg : header.weight_kg)
    out.put(DCM_PatientWeight, {*weight_kg});
  const Item given = source().item(DCM_RadiopharmaceuticalInformationSequence);
  const Builder drug = out.add(DCM_RadiopharmaceuticalInformationSequence);
  drug.copy(given, {DCM_Radiopharmaceutical, DCM_RadiopharmaceuticalRoute, DCM_RadiopharmaceuticalStartTime,
                    DCM_RadiopharmaceuticalStartDateTime});
  if (const auto& [value, scheme, meaning] = used.nuclide_code; !value.empty()) {
    drug.add_code(DCM_RadionuclideCodeSequence, value, scheme, meaning);
  } else {
    add_other_nuclide_code(drug, given, used.nuclide.empty() ? header.nuclide : used.nuclide);
  }
  if (const std::optional<double> seconds = half_life_s()) drug.put(DCM_RadionuclideHalfLife, {*seconds});
  // NM states the dose in MBq, and PET in Bq.
  if (const auto dose_mbq = used.dose_mbq ? used.dose_mbq : header.dose_mbq)
    drug.put(DCM_RadionuclideTotalDose, {*dose_mbq * (modality == Modality::nm ? 1 : 1e6)});
  if (!header.hours_after_injection) return;
  if (header.start_clock_s) {
    const std::string injection =
        format_date_time(*header.start_clock_s - 3600 * *header.hours_after_injection);
    drug.put(DCM_RadiopharmaceuticalStartDateTime, injection);
    drug.put(DCM_RadiopharmaceuticalStartTime, injection.substr(8));
  } else {
    out.put(DCM_AcquisitionContextDescription,
            fmt::format("The scan began {:g} hours after the injection.", *header.hours_after_injection));
    out.mention({DCM_AcquisitionContextSequence});
  }
}

}  // namespace photopeak::io::dicom
