#include "enclave/ops/compression/codec.h"

#include <malloc.h>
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

struct Account {
  std::unique_ptr<Codec> codec;  // Null once it has ended, failed or been closed.
  size_t charged_bytes = 0;
};

// A handle's size is fixed, but a codec grows. So each growth is charged to a further handle, and the codec
// lives only for as long as all of its handles do.
class Lease : public Resource {
 public:
  explicit Lease(std::shared_ptr<Account> shared)
      : account(std::move(shared)), size_bytes_(account->codec->held_bytes() - account->charged_bytes) {
    account->charged_bytes += size_bytes_;
  }
  ~Lease() override { account->codec.reset(); }

  [[nodiscard]] size_t size_bytes() const override { return size_bytes_; }

  [[nodiscard]] Codec& codec() const {
    if (!account->codec) throw Error{"TypeError", "The stream is closed"};
    return *account->codec;
  }

  const std::shared_ptr<Account> account;

 private:
  size_t size_bytes_;
};

template <auto kOpen>
Value open_codec(const Arguments& arguments) {
  return std::make_unique<Lease>(std::make_shared<Account>(kOpen(arguments)));
}

// (handle, input, flush, maxOutputBytes) -> [output, readBytes, isEnded, error, message, further handle?]
Value step_codec(const Arguments& arguments) {
  const Lease& lease = arguments.resource<Lease>(0);
  const ByteView input = arguments.bytes(1);
  const auto flush = static_cast<int>(arguments.integer(2, 0, Z_BLOCK));
  Bytes output(static_cast<size_t>(arguments.integer(3, 1, kMaxOutputBytes)), '\0');
  Codec::Step step =
      lease.codec().step(input.substr(0, kMaxInputBytes), output, input.size() > kMaxInputBytes ? 0 : flush);
  output.resize(step.written_bytes);

  List result;
  result.emplace_back(Buffer{std::move(output)});
  result.emplace_back(static_cast<double>(step.read_bytes));
  result.emplace_back(step.is_ended);
  result.emplace_back(static_cast<double>(step.error));
  result.emplace_back(Utf8{std::move(step.message)});
  if (step.is_ended || step.error != 0) {
    lease.account->codec.reset();
  } else if (lease.codec().held_bytes() > lease.account->charged_bytes) {
    result.emplace_back(std::make_unique<Lease>(lease.account));
  }
  return result;
}

Value close_codec(const Arguments& arguments) {
  arguments.resource<Lease>(0).account->codec.reset();
  return {};
}

// (handle, level, strategy)
Value tune_codec(const Arguments& arguments) {
  tune_deflater(arguments.resource<Lease>(0).codec(), static_cast<int>(arguments.integer(1, -1, Z_BEST_COMPRESSION)),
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

// Never refuses, as Brotli's encoder would exit the process. The settings that are allowed bound what it asks for.
void* Codec::allocate(void* self, size_t size_bytes) {
  void* memory = std::calloc(size_bytes, 1);
  static_cast<Codec*>(self)->held_bytes_ += malloc_usable_size(memory);
  return memory;
}

void Codec::release(void* self, void* memory) {
  static_cast<Codec*>(self)->held_bytes_ -= malloc_usable_size(memory);
  std::free(memory);
}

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
