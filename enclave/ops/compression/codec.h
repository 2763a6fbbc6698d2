#pragma once

#include <cstdlib>
#include <memory>
#include <span>
#include <string>

#include "enclave/ops/op.h"

namespace tfaas::ops {

// One direction of one compression format.
class Codec {
 public:
  struct Step {
    size_t read_bytes = 0;
    size_t written_bytes = 0;
    bool is_ended = false;
    int error = 0;  // The library's own number, and its words.
    std::string message;
  };

  Codec() = default;
  Codec(const Codec&) = delete;
  Codec& operator=(const Codec&) = delete;
  virtual ~Codec() = default;

  // Works until the input is used up or the output is full. `flush` is the library's own number; 0 means none.
  virtual Step step(ByteView input, std::span<char> output, int flush) = 0;

 protected:
  // For the libraries. Zeroed, so that no fault of theirs can show another function's data.
  static void* allocate(void*, size_t size_bytes) { return std::calloc(size_bytes, 1); }
  static void release(void*, void* memory) { std::free(memory); }
};

// Each reads its settings from the arguments of the op that opens it.
std::unique_ptr<Codec> open_deflater(const Arguments& arguments);
std::unique_ptr<Codec> open_inflater(const Arguments& arguments);
std::unique_ptr<Codec> open_brotli_encoder(const Arguments& arguments);
std::unique_ptr<Codec> open_brotli_decoder(const Arguments& arguments);

// Does nothing unless it is a deflater that has been flushed.
void tune_deflater(Codec& codec, int level, int strategy);

}  // namespace tfaas::ops
