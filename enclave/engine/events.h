// All that a function can observe is an event, and all that it can cause is an effect.
// enclave/api/core/protocol.ts is the other side.
//
// Most are about an exchange: a call, which has an odd id, or a fetch or a hop, which has an even one. Its input
// moves only when the function asks, and its output one chunk at a time, so neither can pile up.
#pragma once

#include <cstdint>
#include <string>

#include "enclave/base/bytes.h"

namespace tfaas::engine {

enum class EventKind : uint8_t {
  kCall,      // text: the request id and the caller; data: the input; number: 1, or 0 if the input is yet to be read.
  kRequest,   // The same, for HTTP. text: lines of that, the method, target and headers.
  kResponse,  // To a fetch. text: lines of the status, reason and headers; data and number: as for kCall.
  kInput,     // Answers kRead and kReadAll. data: some input; number: 1 if it is the last.
  kRoom,      // Answers kWrite.
  kAbort,     // The other side has gone. text: why; number: 1 if a fetch may be tried again.
  kExpire,    // The call has run out of time, and has been answered.
  kWake,      // The time that kWakeAt asked for has come.
};

struct Event {
  EventKind kind;
  uint64_t id = 0;
  double number = 0;
  std::string text;  // Latin-1.
  Bytes data;
  bool data_is_text = false;
  // What the function's clock reads until the next event.
  int64_t now_ms = 0;
  // At the start of a recorded call: what all of its randomness follows from.
  Bytes seed;
};

enum class EffectKind : uint8_t {
  kRead,         // Asks for the input that there is.
  kReadAll,      // Asks for the rest of the input, as one value. number: its likely length; text: "text" to get it as
                 // text, if it is UTF-8.
  kWrite,        // data: a chunk of output.
  kEnd,          // data: the rest of the output. For a call that is a request, number and text: as for kStartStream.
  kStartStream,  // For a request, number: the status; text: lines of the headers.
  kThrow,        // text: the message; data: the stack; number: 1 if it only says that the caller has gone.
  kRefuse,       // number: the ErrorCode; text: the message; data: not empty if the handler has run.
  kLinger,       // The call goes on after its result, until kForget.
  kForget,       // Ends a call that lingers, or a fetch.
  kFetch,   // number: its call, or 0; text: lines of the scheme, host, port, method, target, "whole" or "streams", and
            // headers; data: the body.
  kWakeAt,  // number: when the next timer is due, or -1 for never; id: whose call it is.
  kLog,     // number: the LogLevel; text: the request id, if any; data: the message. See Sandbox::take_logs().
  // Begins a hop. number: its call; text: lines of the function, as `calls` has it, and of its salt for a receipt, if
  // any; data: the input. One event ends it:
  // - kResponse. data: the output, or a stream's values if text is "values".
  // - kAbort. text: lines of the error's code and the request id; data: the message; number: 1 if it may have run.
  kInvoke,
  kTag,  // data: what to book the call's usage under.
  // One part of a request of the function's state: all of them follow one another, with one even id. number: its call;
  // text and data: see enclave/api/state/wire.ts. One event ends the request:
  // - kResponse. text: a state::Answer's kind as a digit, and a page's digest; number and data: that answer's.
  // - kAbort. text: the error's code; data: the message; number: 1 if it may have had its effect.
  kState,
};

// A function can forge any of these, so none may reach further than its own exchanges.
struct Effect {
  EffectKind kind;
  uint64_t id = 0;
  double number = 0;
  std::string text;  // UTF-8 for kThrow and kRefuse, and else Latin-1.
  Bytes data;        // Text is JSON, where it is a value.
  bool data_is_text = false;
  // The text or the data was past its limit, and was left out.
  bool is_too_large = false;
};

}  // namespace tfaas::engine
