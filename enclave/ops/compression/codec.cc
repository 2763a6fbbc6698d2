#include "enclave/ops/compression/codec.h"

#include <zlib.h>

#include <algorithm>
#include <cstdlib>
#include <limits>

#include "enclave/ops/tables.h"

namespace tfaas::ops {
namespace {

// One step cannot be interrupted, and is all that a bomb can expand to before its reader has a say.
constexpr size_t kMaxInputBytes = 256 * 1024;
constexpr int64_t kMaxOutputBytes = 1024 * 1024;

struct Stream : Resource {
  explicit Stream(std::unique_ptr<Codec> opened) : open_codec(std::move(opened)) {}

  [[nodiscard]] Codec& codec() const {
    if (!open_codec) throw Error{"TypeError", "The stream is closed"};
    return *open_codec;
  }

  std::unique_ptr<Codec> open_codec;  // Null once it has ended, failed or been closed.
};

template <auto kOpen>
Value open_codec(const Arguments& arguments) {
  return std::make_unique<Stream>(kOpen(arguments));
}

// (handle, input, flush, maxOutputBytes) -> [output, readBytes, isEnded, error, message]
Value step_codec(const Arguments& arguments) {
  auto& stream = arguments.resource<Stream>(0);
  const ByteView input = arguments.bytes(1);
  const auto flush = static_cast<int>(arguments.integer(2, 0, Z_BLOCK));
  Bytes output(static_cast<size_t>(arguments.integer(3, 1, kMaxOutputBytes)), '\0');
  Codec::Step step =
      stream.codec().step(input.substr(0, kMaxInputBytes), output, input.size() > kMaxInputBytes ? 0 : flush);
  output.resize(step.written_bytes);

  List result;
  result.emplace_back(Buffer{std::move(output)});
  result.emplace_back(static_cast<double>(step.read_bytes));
  result.emplace_back(step.is_ended);
  result.emplace_back(static_cast<double>(step.error));
  result.emplace_back(Utf8{std::move(step.message)});
  if (step.is_ended || step.error != 0) stream.open_codec.reset();
  return result;
}

Value close_codec(const Arguments& arguments) {
  arguments.resource<Stream>(0).open_codec.reset();
  return {};
}

// (handle, level, strategy)
Value tune_codec(const Arguments& arguments) {
  tune_deflater(arguments.resource<Stream>(0).codec(), static_cast<int>(arguments.integer(1, -1, Z_BEST_COMPRESSION)),
                static_cast<int>(arguments.integer(2, 0, Z_FIXED)));
  return {};
}

// (bytes, checksum so far)
Value checksum(const Arguments& arguments) {
  const ByteView bytes = arguments.bytes(0);
  const auto start = static_cast<uLong>(arguments.integer(1, 0, std::numeric_limits<uint32_t>::max()));
  return static_cast<double>(crc32_z(start, unsigned_data(bytes), bytes.size()));
}

}  // namespace

std::span<const Op> compression_ops() {
  static constexpr std::array kOps{
      Op{"openDeflater", open_codec<open_deflater>},
      Op{"openInflater", open_codec<open_inflater>},
      Op{"openBrotliEncoder", open_codec<open_brotli_encoder>},
      Op{"openBrotliDecoder", open_codec<open_brotli_decoder>},
      Op{"stepCodec", step_codec},
      Op{"tuneCodec", tune_codec},
      Op{"closeCodec", close_codec},
      Op{"crc32", checksum},
  };
  return kOps;
}

}  // namespace tfaas::ops
