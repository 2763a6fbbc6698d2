#include <zlib.h>

#include "enclave/ops/compression/codec.h"

namespace tfaas::ops {
namespace {

// zlib's own convention: a negative window means no header, 16 more means gzip's, and 32 more means either.
int window_bits_in(const Arguments& arguments) {
  return static_cast<int>(arguments.integer(0, -MAX_WBITS, 32 + MAX_WBITS));
}

ByteView dictionary_in(const Arguments& arguments) {
  constexpr size_t kMaxBytes = size_t{1024} * 1024;
  const ByteView dictionary = arguments.has(1) ? arguments.bytes(1) : ByteView();
  if (dictionary.size() > kMaxBytes)
    throw Error{"RangeError", "A dictionary may be at most 1 MiB, of which zlib uses 32 KiB"};
  return dictionary;
}

class ZlibCodec : public Codec {
 public:
  Step step(ByteView input, std::span<char> output, int flush) final {
    point_at(input, output);
    const int status = run(flush);
    Step step{input.size() - stream_.avail_in, output.size() - stream_.avail_out, status == Z_STREAM_END};
    // Z_BUF_ERROR only says that there was nothing to do.
    if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR) {
      step.error = status;
      step.message = stream_.msg != nullptr ? stream_.msg : zError(status);
    }
    return step;
  }

 protected:
  virtual int run(int flush) = 0;

  void point_at(ByteView input, std::span<char> output) {
    stream_.next_in = unsigned_data(input);
    stream_.avail_in = static_cast<uInt>(input.size());
    stream_.next_out = reinterpret_cast<Bytef*>(output.data());
    stream_.avail_out = static_cast<uInt>(output.size());
  }

  static void check_opened(int status) {
    if (status != Z_OK) throw Error{"RangeError", "zlib cannot work with these settings"};
  }

  z_stream stream_{
      .zalloc = [](void* self, uInt count, uInt size_bytes) { return allocate(self, size_t{count} * size_bytes); },
      .zfree = release};
};

class Deflater : public ZlibCodec {
 public:
  // (windowBits, dictionary?, level, memLevel, strategy)
  explicit Deflater(const Arguments& arguments) {
    const ByteView dictionary = dictionary_in(arguments);
    check_opened(deflateInit2(&stream_, static_cast<int>(arguments.integer(2, -1, Z_BEST_COMPRESSION)), Z_DEFLATED,
                              window_bits_in(arguments), static_cast<int>(arguments.integer(3, 1, MAX_MEM_LEVEL)),
                              static_cast<int>(arguments.integer(4, 0, Z_FIXED))));
    // gzip has no place for one, and goes on without.
    if (!dictionary.empty())
      deflateSetDictionary(&stream_, unsigned_data(dictionary), static_cast<uInt>(dictionary.size()));
  }
  ~Deflater() override { deflateEnd(&stream_); }

  void tune(int level, int strategy) {
    // zlib may try to flush, and the last step's buffers are gone.
    char nowhere = 0;
    point_at({}, {&nowhere, 0});
    deflateParams(&stream_, level, strategy);
  }

 private:
  int run(int flush) override { return deflate(&stream_, flush); }
};

class Inflater : public ZlibCodec {
 public:
  // (windowBits, dictionary?)
  explicit Inflater(const Arguments& arguments) : dictionary_(dictionary_in(arguments)) {
    const int window_bits = window_bits_in(arguments);
    check_opened(inflateInit2(&stream_, window_bits));
    // With no header, nothing will ask for it.
    if (window_bits < 0 && !dictionary_.empty()) use_dictionary();
  }
  ~Inflater() override { inflateEnd(&stream_); }

 private:
  int run(int flush) override {
    const int status = inflate(&stream_, flush);
    return status == Z_NEED_DICT && !dictionary_.empty() && use_dictionary() ? inflate(&stream_, flush) : status;
  }

  bool use_dictionary() {
    return inflateSetDictionary(&stream_, unsigned_data(dictionary_), static_cast<uInt>(dictionary_.size())) == Z_OK;
  }

  Bytes dictionary_;
};

}  // namespace

std::unique_ptr<Codec> open_deflater(const Arguments& arguments) { return std::make_unique<Deflater>(arguments); }
std::unique_ptr<Codec> open_inflater(const Arguments& arguments) { return std::make_unique<Inflater>(arguments); }

void tune_deflater(Codec& codec, int level, int strategy) {
  if (auto* deflater = dynamic_cast<Deflater*>(&codec)) deflater->tune(level, strategy);
}

}  // namespace tfaas::ops
