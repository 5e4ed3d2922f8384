
#include <openjpeg.h>

#include <algorithm>
#include <memory>

#include "io/dicom/frames.hpp"

namespace photopeak::io::dicom {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view codestream_signature = "\xff\x4f\xff\x51";
constexpr std::string_view jp2_signature = "\0\0\0\x0cjP  "sv;

/// OpenJPEG reads memory only through callbacks.
struct Cursor {
  std::string_view bytes;
  std::size_t at = 0;

  static OPJ_SIZE_T read(void* into, OPJ_SIZE_T wanted, void* self) {
    Cursor& cursor = *static_cast<Cursor*>(self);
    if (cursor.at >= cursor.bytes.size()) return static_cast<OPJ_SIZE_T>(-1);
    const std::size_t copied = cursor.bytes.copy(static_cast<char*>(into), wanted, cursor.at);
    cursor.at += copied;
    return copied;
  }
  static OPJ_OFF_T skip(OPJ_OFF_T count, void* self) {
    static_cast<Cursor*>(self)->at += count;
    return count;
  }
  static OPJ_BOOL seek(OPJ_OFF_T place, void* self) {
    static_cast<Cursor*>(self)->at = place;
    return OPJ_TRUE;
  }
};

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

Owned<opj_stream_t> open_stream(Cursor& cursor) {
  Owned<opj_stream_t> stream(opj_stream_create(cursor.bytes.size() + 1, OPJ_TRUE), opj_stream_destroy);
  opj_stream_set_user_data(stream.get(), &cursor, nullptr);
  opj_stream_set_user_data_length(stream.get(), cursor.bytes.size());
  opj_stream_set_read_function(stream.get(), Cursor::read);
  opj_stream_set_skip_function(stream.get(), Cursor::skip);
  opj_stream_set_seek_function(stream.get(), Cursor::seek);
  return stream;
}

}  // namespace

bool starts_jpeg2000(std::string_view bytes) {
  return bytes.starts_with(codestream_signature) || bytes.starts_with(jp2_signature);
}

bool decode_jpeg2000(std::string_view bytes, int columns, std::span<float> values) {
  Cursor cursor{bytes};
  const Owned<opj_stream_t> stream = open_stream(cursor);
  const Owned<opj_codec_t> codec(
      opj_create_decompress(bytes.starts_with(jp2_signature) ? OPJ_CODEC_JP2 : OPJ_CODEC_J2K),
      opj_destroy_codec);
  opj_dparameters_t parameters;
  opj_set_default_decoder_parameters(&parameters);
  opj_setup_decoder(codec.get(), &parameters);

  opj_image_t* header = nullptr;
  const bool has_header = opj_read_header(stream.get(), codec.get(), &header) != 0;
  const Owned<opj_image_t> image(header, opj_image_destroy);
  const auto fits = [&] {
    return image->numcomps == 1 && image->comps->w == static_cast<OPJ_UINT32>(columns) &&
           std::size_t{image->comps->w} * image->comps->h == values.size();
  };
  // Decoding a JP2 file applies its palette, which can add components.
  if (!has_header || !fits() || opj_decode(codec.get(), stream.get(), image.get()) == 0 || !fits() ||
      image->comps->data == nullptr) {
    return false;
  }
  std::copy_n(image->comps->data, values.size(), values.begin());
  return true;
}

}  // namespace photopeak::io::dicom
