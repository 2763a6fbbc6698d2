#include <brotli/decode.h>
#include <brotli/encode.h>

#include <algorithm>
#include <limits>

#include "enclave/ops/compression/codec.h"

namespace tfaas::ops {
namespace {

// Where Brotli has got to in its input and output.
struct Cursor {
  Cursor(ByteView input, std::span<char> output)
      : in(unsigned_data(input)),
        in_bytes(input.size()),
        out(reinterpret_cast<uint8_t*>(output.data())),
        out_bytes(output.size()) {}

  const uint8_t* in;
  size_t in_bytes;
  uint8_t* out;
  size_t out_bytes;
};

class Encoder : public Codec {
 public:
  // The value of each BrotliEncoderParameter in turn, or undefined.
  explicit Encoder(const Arguments& arguments) {
    // The format's own ranges, less the blocks and windows that would take gigabytes and minutes.
    constexpr int64_t kAny = std::numeric_limits<uint32_t>::max();
    constexpr std::array<int64_t, 9> kMax{
        BROTLI_MODE_FONT, BROTLI_MAX_QUALITY, BROTLI_MAX_WINDOW_BITS, 18, 1, kAny, 0, 3, 120};
    for (int parameter = 0; const int64_t max : kMax) {
      if (arguments.has(parameter)) {
        const auto value = static_cast<uint32_t>(std::min(arguments.integer(parameter, 0, kAny), max));
        BrotliEncoderSetParameter(state_.get(), static_cast<BrotliEncoderParameter>(parameter), value);
      }
      ++parameter;
    }
  }

  Step step(ByteView input, std::span<char> output, int flush) override {
    if (flush > BROTLI_OPERATION_FINISH) throw Error{"RangeError", "Brotli can only process, flush or finish"};
    Cursor at(input, output);
    if (!BrotliEncoderCompressStream(state_.get(), static_cast<BrotliEncoderOperation>(flush), &at.in_bytes, &at.in,
                                     &at.out_bytes, &at.out, nullptr)) {
      return {.error = -1, .message = "_COMPRESSION_FAILED"};
    }
    return {input.size() - at.in_bytes, output.size() - at.out_bytes, BrotliEncoderIsFinished(state_.get()) != 0};
  }

 private:
  std::unique_ptr<BrotliEncoderState, void (*)(BrotliEncoderState*)> state_{
      BrotliEncoderCreateInstance(allocate, release, nullptr), BrotliEncoderDestroyInstance};
};

// Its window is at most 16 MiB, as large windows stay off.
class Decoder : public Codec {
 public:
  Step step(ByteView input, std::span<char> output, int) override {
    Cursor at(input, output);
    const auto result =
        BrotliDecoderDecompressStream(state_.get(), &at.in_bytes, &at.in, &at.out_bytes, &at.out, nullptr);
    if (result == BROTLI_DECODER_RESULT_ERROR) {
      const BrotliDecoderErrorCode error = BrotliDecoderGetErrorCode(state_.get());
      return {.error = error, .message = BrotliDecoderErrorString(error)};
    }
    return {input.size() - at.in_bytes, output.size() - at.out_bytes, result == BROTLI_DECODER_RESULT_SUCCESS};
  }

 private:
  std::unique_ptr<BrotliDecoderState, void (*)(BrotliDecoderState*)> state_{
      BrotliDecoderCreateInstance(allocate, release, nullptr), BrotliDecoderDestroyInstance};
};

}  // namespace

std::unique_ptr<Codec> open_brotli_encoder(const Arguments& arguments) { return std::make_unique<Encoder>(arguments); }
std::unique_ptr<Codec> open_brotli_decoder(const Arguments&) { return std::make_unique<Decoder>(); }

}  // namespace tfaas::ops
