#include <dcmtk/dcmdata/dcfilefo.h>
#include <dcmtk/dcmdata/dcuid.h>

#include <cmath>

#include "io/dicom/context.hpp"
#include "io/dicom/dicom.hpp"
#include "io/dicom/stored_pixels.hpp"
#include "io/output.hpp"

namespace photopeak::io::dicom {
namespace {

/// A PET series must give its time, and the factor by which its decay was corrected.
void add_times(const Builder& out, const Context& context) {
  const Item written = out.view();
  if (written.text(DCM_SeriesDate).empty()) {
    out.put(DCM_SeriesDate, written.text(DCM_ContentDate));
    out.put(DCM_SeriesTime, written.text(DCM_ContentTime));
  }
  out.put(DCM_FrameReferenceTime, "0");
  double duration_s = 0;
  for (const View& view : context.scan().views)
    duration_s = std::max(duration_s, view.start_s + view.duration_s);
  if (duration_s > 0) out.put(DCM_ActualFrameDuration, {std::round(1000 * duration_s)});
  out.mention({DCM_AcquisitionDate, DCM_AcquisitionTime, DCM_ActualFrameDuration});

  const std::string corrected_to = written.text(DCM_DecayCorrection);
  if (corrected_to.empty() || corrected_to == "NONE") return out.put(DCM_DecayCorrection, "NONE");
  const std::optional<double> hours = context.scan().acquisition.hours_after_injection;
  const std::optional<double> half_life_s = context.half_life_s();
  const bool from_injection = corrected_to == "ADMIN" && hours && half_life_s;
  out.put(DCM_DecayFactor, {from_injection ? std::exp2(3600 * *hours / *half_life_s) : 1});
}

void add_pet_series(const Builder& out, const Context& context, int gates) {
  out.put(DCM_SOPClassUID, UID_PositronEmissionTomographyImageStorage);
  out.put(DCM_Modality, "PT");
  out.put(DCM_ImageType, "DERIVED\\PRIMARY");
  out.put(DCM_SeriesType, gates > 1 ? "GATED\\IMAGE" : "STATIC\\IMAGE");
  out.put(DCM_CountsSource, "EMISSION");
  if (context.unit().name == "SUV") out.put(DCM_SUVType, "BW");
  out.mention({DCM_CorrectedImage, DCM_CollimatorType});
  context.add_energy_ranges(out);
  context.add_view(out, out);
  add_times(out, context);
  if (gates == 1) return;
  out.put(DCM_NumberOfRRIntervals, "1");
  out.put(DCM_NumberOfTimeSlots, {1.0 * gates});
  out.put(DCM_FrameTime, {context.gating().positive(DCM_FrameTime).value_or(0)});
  out.copy(context.source(), {DCM_PVCRejection, DCM_SkipBeats, DCM_HeartRate});
  out.copy(context.gating(), {DCM_NominalInterval, DCM_IntervalsAcquired, DCM_IntervalsRejected});
  out.mention({DCM_BeatRejectionFlag});
}

}  // namespace

void write_series(const fs::path& folder, const Image& image, const ImageNotes& notes) {
  const StoredSlices slices(image);
  const Context context(notes);
  DcmFileFormat file;
  const Builder out(file.getDataset());
  context.add_to(out, Modality::pet);
  add_pet_series(out, context, image.frames);
  slices.add_size(out);

  AtomicFile output(folder);
  const int depth = image.grid.size[2];
  for (int index = 0; index < depth * image.frames; ++index) {
    out.put(DCM_SOPInstanceUID, new_uid());
    for (const DcmTagKey& number : {DCM_InstanceNumber, DCM_ImageIndex}) out.put(number, {index + 1.0});
    if (const int gate = index / depth; image.frames > 1)
      out.put(DCM_TriggerTime, {gate * out.view().number(DCM_FrameTime).value_or(0)});
    slices.add_place(out, index % depth);
    add_pixels(out, slices.slice(index), slices.is_signed());
    save(file, output.temporary(index));
  }
  output.commit();
}

}  // namespace photopeak::io::dicom
