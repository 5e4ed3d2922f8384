#include "io/support/gzip.hpp"

#include <zlib.h>

#include <algorithm>
#include <vector>

#include "io/support/files.hpp"
#include "recon/core/error.hpp"
#include "recon/core/parallel.hpp"

namespace photopeak::io {
namespace {

struct Block {
  std::string deflated;
  uLong crc = 0;
  std::size_t size = 0;
};

/// A block that ends on a byte boundary, so that blocks can be joined. In floating-point images only runs of
/// zeros repeat, so looking for runs alone is several times faster than a full search and no worse.
Block deflate_block(std::string plain, bool last) {
  z_stream stream{};
  if (deflateInit2(&stream, 1, Z_DEFLATED, -MAX_WBITS, 8, Z_RLE) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, int (*)(z_stream*)> guard(&stream, deflateEnd);
  constexpr std::size_t flush_bytes = 16;
  Block block{.deflated = std::string(deflateBound(&stream, plain.size()) + flush_bytes, '\0'),
              .size = plain.size()};
  stream.next_in = reinterpret_cast<Bytef*>(plain.data());
  stream.avail_in = plain.size();
  stream.next_out = reinterpret_cast<Bytef*>(block.deflated.data());
  stream.avail_out = block.deflated.size();
  block.crc = crc32(0, stream.next_in, stream.avail_in);
  if (deflate(&stream, last ? Z_FINISH : Z_SYNC_FLUSH) < 0 || stream.avail_out == 0) {
    throw Error("cannot be compressed");
  }
  block.deflated.resize(stream.total_out);
  return block;
}

std::string little_endian(std::uint32_t word) {
  return {static_cast<char>(word), static_cast<char>(word >> 8), static_cast<char>(word >> 16),
          static_cast<char>(word >> 24)};
}

}  // namespace

void gzip(const fs::path& from, AtomicFile& to) {
  constexpr std::size_t block_bytes = 120 << 10;  // Under the size at which malloc maps fresh pages.
  const InputFile input(from);
  std::vector<Block> blocks(input.size() / block_bytes + 1);
  parallel_for(blocks.size(), [&](std::size_t i) {
    blocks[i] = deflate_block(input.text(i * block_bytes, block_bytes), i + 1 == blocks.size());
  });

  to.append({"\x1f\x8b\x08\0\0\0\0\0\0\x03", 10});  // Deflate, with no name and no date.
  uLong crc = 0;
  for (const Block& block : blocks) {
    to.append(block.deflated);
    crc = crc32_combine(crc, block.crc, static_cast<z_off_t>(block.size));
  }
  to.append(little_endian(crc) + little_endian(input.size()));
}

bool inflate_into(std::string packed, std::span<char> plain) {
  constexpr int either_wrapper = 32;
  z_stream stream{.next_in = reinterpret_cast<Bytef*>(packed.data()),
                  .next_out = reinterpret_cast<Bytef*>(plain.data())};
  int status = inflateInit2(&stream, MAX_WBITS + either_wrapper);
  while (status == Z_OK) {
    stream.avail_in = std::min<std::size_t>(packed.size() - stream.total_in, UINT32_MAX);
    stream.avail_out = std::min<std::size_t>(plain.size() - stream.total_out, UINT32_MAX);
    status = inflate(&stream, Z_NO_FLUSH);
  }
  inflateEnd(&stream);
  return status == Z_STREAM_END && stream.total_out == plain.size();
}

}  // namespace photopeak::io
