#include "io/dicom/frames.hpp"

#include <dcmtk/dcmdata/dcdatset.h>
#include <dcmtk/dcmdata/dcfcache.h>
#include <dcmtk/dcmdata/dcpixel.h>
#include <dcmtk/dcmdata/dcpixseq.h>
#include <dcmtk/dcmdata/dcpxitem.h>

#include "io/dicom/vendor.hpp"
#include "recon/core/error.hpp"
#include "recon/core/validate.hpp"

namespace photopeak::io::dicom {
namespace {

/// Each of `values` keeps its low `bits`, with or without a sign. The other bits may hold anything.
void keep_low_bits(std::span<float> values, int bits, bool is_signed) {
  const int spare = 32 - bits;
  for (float& value : values) {
    const std::uint32_t word = static_cast<std::uint32_t>(static_cast<std::int32_t>(value)) << spare;
    value = static_cast<float>(is_signed ? static_cast<std::int32_t>(word) >> spare
                                         : static_cast<std::int32_t>(word >> spare));
  }
}

PixelType pixel_type_of(const Item& root) {
  const bool is_signed = root.count(DCM_PixelRepresentation) == 1;
  const int bits = root.count(DCM_BitsAllocated);
  if (root.count(DCM_SamplesPerPixel, 1) != 1) throw Error("holds colour pixels");
  if (bits == 8) return is_signed ? PixelType::int8 : PixelType::uint8;
  if (bits == 16) return is_signed ? PixelType::int16 : PixelType::uint16;
  if (bits == 32) return is_signed ? PixelType::int32 : PixelType::uint32;
  throw Error("has pixels of {} bits", bits);
}

/// The pieces of the compressed frames, after the table of their offsets.
std::vector<DcmPixelItem*> fragments_of(DcmPixelData& data, E_TransferSyntax syntax) {
  DcmPixelSequence* sequence = nullptr;
  data.getEncapsulatedRepresentation(syntax, nullptr, sequence);
  std::vector<DcmPixelItem*> fragments;
  if (sequence == nullptr) return fragments;
  for (DcmObject* item = sequence->nextInContainer(nullptr); item != nullptr;) {
    item = sequence->nextInContainer(item);
    if (item != nullptr) fragments.push_back(static_cast<DcmPixelItem*>(item));
  }
  return fragments;
}

/// A frame may take several fragments, of which only the first has JPEG 2000's signature.
std::vector<std::string> join_codestreams(std::span<DcmPixelItem* const> fragments, DcmFileCache& cache) {
  std::vector<std::string> codestreams;
  for (DcmPixelItem* fragment : fragments) {
    std::string bytes(fragment->getLength(), 0);
    if (fragment->getPartialValue(bytes.data(), 0, bytes.size(), &cache).bad())
      throw Error("its pixel data are truncated or damaged");
    if (codestreams.empty() || starts_jpeg2000(bytes)) codestreams.emplace_back();
    codestreams.back() += bytes;
  }
  return codestreams;
}

}  // namespace

Frames::Frames(const File& file) : root_(file.root().get()), cache_(std::make_unique<DcmFileCache>()) {
  const Item root = file.root();
  DcmElement* element = nullptr;
  root_->findAndGetElement(DCM_PixelData, element);
  data_ = dynamic_cast<DcmPixelData*>(element);
  if (data_ == nullptr) throw Error("is truncated: it has no pixel data");
  type_ = pixel_type_of(root);
  bits_stored_ = root.count(DCM_BitsStored);
  const std::size_t frames = root.count(DCM_NumberOfFrames, 1);
  const std::size_t frame_bytes =
      checked_size(root.count(DCM_Columns), root.count(DCM_Rows), 1) * bytes_of(type_);

  if (DcmXfer(static_cast<DcmDataset*>(root_)->getOriginalXfer()).isEncapsulated()) {
    open_compressed(frames, frame_bytes);
  } else if (data_->getLength() / frame_bytes != frames) {
    throw Error("its pixel data hold {} bytes, where {} frames take {}", data_->getLength(), frames,
                frames * frame_bytes);
  }
  if (codestreams_.empty()) buffer_.resize(frame_bytes + frame_bytes % 2);
}

Frames::~Frames() = default;

void Frames::open_compressed(std::size_t frames, std::size_t frame_bytes) {
  const E_TransferSyntax syntax = static_cast<DcmDataset*>(root_)->getOriginalXfer();
  const bool is_jpeg2000 = syntax == EXS_JPEG2000LosslessOnly || syntax == EXS_JPEG2000;
  if (!is_jpeg2000 && !data_->canChooseRepresentation(EXS_LittleEndianExplicit, nullptr))
    throw Error("is compressed as {}, which is not decoded; export it uncompressed",
                DcmXfer(syntax).getXferName());
  const std::vector<DcmPixelItem*> fragments = fragments_of(*data_, syntax);
  double stored_bytes = 0;
  for (DcmPixelItem* fragment : fragments) stored_bytes += fragment->getLength();
  if (is_jpeg2000) codestreams_ = join_codestreams(fragments, *cache_);
  if (const std::size_t most = is_jpeg2000 ? codestreams_.size() : fragments.size(); most < frames)
    throw Error("its pixel data are truncated: they hold no more than {} of {} frames", most, frames);
  check_expansion(1.0 * frames * frame_bytes, stored_bytes);
}

void Frames::read_next(std::span<float> values) {
  const std::uint32_t frame = frame_++;
  OFString colour_model;
  if (!codestreams_.empty()) {
    if (!decode_jpeg2000(codestreams_.at(frame), Item(root_).count(DCM_Columns), values))
      throw Error("its JPEG 2000 pixel data are truncated, damaged or of another size at frame {}", frame_);
  } else if (data_
                 ->getUncompressedFrame(root_, frame, fragment_, buffer_.data(), buffer_.size(), colour_model,
                                        cache_.get())
                 .good()) {
    decode(buffer_.data(), type_, values);
  } else {
    throw Error("its pixel data are truncated or damaged at frame {}", frame_);
  }
  // A codestream states a sign of its own, and the header's is the one that holds.
  const int whole_words = codestreams_.empty() ? 16 : 17;
  if (bytes_of(type_) == 2 && bits_stored_ > 0 && bits_stored_ < whole_words)
    keep_low_bits(values, bits_stored_, type_ == PixelType::int16);
}

Rescale rescale_of(const Item& root, std::size_t frame) {
  const Item mapping = root.group(DCM_RealWorldValueMappingSequence, frame);
  if (const std::optional<double> slope = mapping.number(DCM_RealWorldValueSlope); slope.value_or(0) != 0)
    return {*slope, mapping.number(DCM_RealWorldValueIntercept).value_or(0)};
  const Item transformation = root.group(DCM_PixelValueTransformationSequence, frame);
  const double slope = transformation.number(DCM_RescaleSlope).value_or(0);
  const double intercept = transformation.number(DCM_RescaleIntercept).value_or(0);
  if ((slope != 0 && slope != 1) || intercept != 0) return {slope != 0 ? slope : 1, intercept};
  // GE's workstations keep theirs in the private Pixel Scale and Pixel Offset.
  const double scale = vendor_number(root, Vendor::ge, 0x0011, 0x3b).value_or(0);
  return scale > 0 ? Rescale{scale, vendor_number(root, Vendor::ge, 0x0011, 0x3c).value_or(0)} : Rescale{};
}

}  // namespace photopeak::io::dicom
