#include <algorithm>
#include <cmath>

#include "app/cli/command.hpp"
#include "app/job/naming_file.hpp"
#include "app/job/outputs.hpp"
#include "io/output.hpp"
#include "recon/core/cancel.hpp"
#include "recon/imaging/filters.hpp"

namespace photopeak::cli {
namespace {

/// Bytes that were saved in a wider type will do.
bool holds_bytes(const io::ImageFile& file) {
  return file.notes.pixel_type == io::PixelType::uint8 || std::ranges::all_of(file.image.values, [](float v) {
           return v >= 0 && v <= 255 && v == std::floor(v);
         });
}

template <class Kernel>
void filter_slices(io::ImageFile& file, const Kernel& kernel) {
  if (!holds_bytes(file))
    throw Error("it is not an 8-bit image, as this filter needs; use gaussian or butterworth");
  auto slice = Bytes::filled(file.image.grid.size[0], file.image.grid.size[1]);
  const std::size_t pixels = slice.values.size();
  for (std::size_t first = 0; first < file.image.values.size(); first += pixels) {
    float* values = &file.image.values[first];
    std::uint8_t* bytes = slice.values.data();
    // The luminance of a colour picture has fractions.
#pragma omp simd
    for (std::size_t i = 0; i < pixels; ++i)
      bytes[i] = static_cast<std::uint8_t>(values[i] + 0.5F);  // NOLINT(bugprone-incorrect-roundings)
    const auto result = kernel(slice);
#pragma omp simd
    for (std::size_t i = 0; i < pixels; ++i) values[i] = result.values[i];
  }
}

class Filter : public KernelCommand {
 public:
  Filter() : KernelCommand("filter", "Smooths an image, or finds its edges.") {}

  Settings settings() override {
    // clang-format off
    return with_device({
      input_argument("image", &input_, "IMAGE", "A volume or a picture."),
      output_setting(output_, "OUT", "Any of recon's formats, or .tif."),
      {.name = "filter", .field = &filter_, .value = "SPEC",
       .help = "gaussian:FWHM_MM or butterworth:CUTOFF_PER_CM,ORDER; for 8-bit images binomial5, "
               "separable:A,B,C,D,E, sobel, sobel:x or sobel:y.", .required = true},
    });
    // clang-format on
  }

  int run(Context& context) override {
    const FilterSpec spec = parse_filter(filter_);
    const auto* gradient = std::get_if<Gradient>(&spec);
    if (gradient != nullptr && *gradient != Gradient::magnitude && writes_png()) {
      throw UsageError("{}: PNG has no negative values, which {} gives; write .tif, .nii or .nrrd", output_,
                       filter_);
    }
    check_output(output_);
    io::ImageFile file = io::read_image(input_);
    file.notes.source = input_;
    Backend& device = backend(context);
    naming_file(input_, [&] { std::visit([&](const auto& held) { apply(device, held, file); }, spec); });
    throw_if_cancelled(context.stop);
    write_image_or_picture(output_, file.image, file.notes);
    return 0;
  }

 private:
  [[nodiscard]] bool writes_png() const { return io::extension_of(output_) == ".png"; }

  void apply(Backend& device, const PostFilter& filter, io::ImageFile& file) const {
    post_filter(device, file.image, filter);
    // Rounding to the input's type would lose counts, so only a format without fractions keeps it.
    if (!writes_png()) file.notes.pixel_type = io::PixelType::float32;
  }

  static void apply(Backend& device, const SmoothingTaps& taps, io::ImageFile& file) {
    filter_slices(file, [&](const Bytes& slice) { return smooth(device, slice, taps); });
    file.notes.pixel_type = io::PixelType::uint8;
  }

  static void apply(Backend& device, Gradient gradient, io::ImageFile& file) {
    filter_slices(file, [&](const Bytes& slice) { return sobel(device, slice, gradient); });
    file.notes.pixel_type = gradient == Gradient::magnitude ? io::PixelType::uint16 : io::PixelType::int16;
    file.notes.units.clear();
  }

  std::string input_;
  std::string output_;
  std::string filter_;
};

}  // namespace

std::unique_ptr<Command> filter_command() {
  return std::make_unique<Filter>();
}

}  // namespace photopeak::cli
