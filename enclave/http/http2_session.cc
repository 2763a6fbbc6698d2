#include "enclave/http/http2_session.h"

#include <algorithm>
#include <array>
#include <new>

#include "enclave/base/limits.h"
#include "enclave/http/http1_parser.h"
#include "enclave/http/http_api.h"
#include "enclave/http/routing.h"

namespace tfaas {
namespace {

constexpr uint32_t kMaxStreams = 128;
constexpr size_t kQueuedFrameBytes = 256;  // About what nghttp2 keeps for each.

Http2Session& session_of(void* user_data) { return *static_cast<Http2Session*>(user_data); }

ByteView view(const uint8_t* data, size_t size) { return {reinterpret_cast<const char*>(data), size}; }

int32_t id_of(const Call& call) { return static_cast<int32_t>(call.stream); }

nghttp2_nv field(ByteView name, ByteView value) {
  return {const_cast<uint8_t*>(unsigned_data(name)), const_cast<uint8_t*>(unsigned_data(value)), name.size(),
          value.size(),
          // Kept out of the compression table, so that one reply's length says nothing of another's secrets.
          NGHTTP2_NV_FLAG_NO_INDEX};
}

void must_allocate(int status) {
  if (status != 0) throw std::bad_alloc();
}

}  // namespace

void Http2Session::set_callbacks(nghttp2_session_callbacks* callbacks) {
  nghttp2_session_callbacks_set_on_header_callback(
      callbacks, [](nghttp2_session*, const nghttp2_frame* frame, const uint8_t* name, size_t name_size,
                    const uint8_t* value, size_t value_size, uint8_t, void* user_data) {
        return session_of(user_data).on_header(*frame, view(name, name_size), view(value, value_size));
      });
  nghttp2_session_callbacks_set_on_begin_frame_callback(
      callbacks, [](nghttp2_session*, const nghttp2_frame_hd* frame, void* user_data) {
        return session_of(user_data).on_frame_start(*frame);
      });
  nghttp2_session_callbacks_set_on_frame_recv_callback(
      callbacks, [](nghttp2_session*, const nghttp2_frame* frame, void* user_data) {
        session_of(user_data).on_frame(*frame);
        return 0;
      });
  nghttp2_session_callbacks_set_on_data_chunk_recv_callback(
      callbacks, [](nghttp2_session*, uint8_t, int32_t id, const uint8_t* data, size_t size, void* user_data) {
        session_of(user_data).on_data(id, view(data, size));
        return 0;
      });
  nghttp2_session_callbacks_set_on_stream_close_callback(callbacks,
                                                         [](nghttp2_session*, int32_t id, uint32_t, void* user_data) {
                                                           session_of(user_data).on_close(id);
                                                           return 0;
                                                         });
}

Http2Session::Http2Session(Transport& transport, Gateway& gateway, Origin origin)
    : transport_(transport), gateway_(gateway), origin_(std::move(origin)) {
  nghttp2_session_callbacks* callbacks = nullptr;
  nghttp2_option* options = nullptr;
  nghttp2_session* session = nullptr;
  must_allocate(nghttp2_session_callbacks_new(&callbacks));
  must_allocate(nghttp2_option_new(&options));
  set_callbacks(callbacks);
  nghttp2_option_set_no_auto_window_update(options, 1);
  nghttp2_option_set_max_send_header_block_length(options, 2 * kMaxHeaderBytes);
  must_allocate(nghttp2_session_server_new2(&session, callbacks, this, options));
  session_.reset(session);
  nghttp2_session_callbacks_del(callbacks);
  nghttp2_option_del(options);

  const std::array settings{nghttp2_settings_entry{NGHTTP2_SETTINGS_MAX_CONCURRENT_STREAMS, kMaxStreams},
                            nghttp2_settings_entry{NGHTTP2_SETTINGS_INITIAL_WINDOW_SIZE, kStreamWindowBytes},
                            nghttp2_settings_entry{NGHTTP2_SETTINGS_MAX_HEADER_LIST_SIZE, kMaxHeaderBytes}};
  must_allocate(nghttp2_submit_settings(session, NGHTTP2_FLAG_NONE, settings.data(), settings.size()));
  must_allocate(nghttp2_session_set_local_window_size(session, NGHTTP2_FLAG_NONE, 0, 4 * kStreamWindowBytes));
}

Http2Session::~Http2Session() {
  for (const auto& [id, stream] : streams_) {
    if (stream.call) stream.call->abandon();
  }
}

size_t Http2Session::receive(ByteView plaintext) {
  const nghttp2_ssize status = nghttp2_session_mem_recv2(session_.get(), unsigned_data(plaintext), plaintext.size());
  const bool is_flood = status == NGHTTP2_ERR_CALLBACK_FAILURE || status == NGHTTP2_ERR_FLOODED ||
                        status == NGHTTP2_ERR_TOO_MANY_CONTINUATIONS;
  if (status < 0) terminate(is_flood ? NGHTTP2_ENHANCE_YOUR_CALM : NGHTTP2_PROTOCOL_ERROR);
  return plaintext.size();
}

// A body that the function reads as a stream may pause, as the call's own deadline bounds it.
Wait Http2Session::waits_for() const {
  Wait wait = streams_.empty() ? Wait::kIdle : Wait::kRequest;
  for (const auto& [id, stream] : streams_) {
    const bool is_in_flight = stream.call && stream.call->is_awaited();
    if (is_in_flight && (stream.is_input_ended || !stream.call->is_input_due())) return Wait::kNothing;
    if (stream.sent_bytes < stream.output.size()) wait = Wait::kReader;
  }
  return wait;
}

size_t Http2Session::held_bytes() const {
  size_t bytes = nghttp2_session_get_outbound_queue_size(session_.get()) * kQueuedFrameBytes;
  for (const auto& [id, stream] : streams_) {
    bytes += stream.head_memory_bytes + stream.output.size();
    if (stream.call && !stream.is_input_ended) bytes += stream.call->unread_input_bytes();
  }
  return bytes;
}

// RFC 9113, 6.8: a first GOAWAY refuses nothing. Once the ping is answered, no request is still on its way.
void Http2Session::go_away() {
  is_going_away_ = true;
  nghttp2_submit_shutdown_notice(session_.get());
  // A ping would overtake what is queued.
  on_room();
  nghttp2_submit_ping(session_.get(), NGHTTP2_FLAG_NONE, nullptr);
}

void Http2Session::refuse_requests() {
  name_last_stream();
  on_room();
}

void Http2Session::name_last_stream() {
  if (std::exchange(is_refusing_, true)) return;
  const int32_t last = nghttp2_session_get_last_proc_stream_id(session_.get());
  nghttp2_submit_goaway(session_.get(), NGHTTP2_FLAG_NONE, last, NGHTTP2_NO_ERROR, nullptr, 0);
}

void Http2Session::give_up(const Failure& failure) {
  for (const auto& [id, stream] : streams_) {
    if (stream.call) stream.call->finish(failure);
  }
  on_room();
  terminate(NGHTTP2_CANCEL);
}

void Http2Session::terminate(uint32_t error_code) {
  nghttp2_session_terminate_session(session_.get(), error_code);
  on_room();
  transport_.close();
}

// nghttp2 must not be asked to send from inside its own callbacks, so all output leaves from here.
void Http2Session::on_room() {
  while (transport_.has_room()) {
    const uint8_t* data = nullptr;
    const nghttp2_ssize size = nghttp2_session_mem_send2(session_.get(), &data);
    if (size < 0) return transport_.close();
    if (size == 0) break;
    transport_.send(Bytes(view(data, static_cast<size_t>(size))));
  }
  if (nghttp2_session_want_write(session_.get()) != 0) return;
  // The rest of a request that has had its whole answer is not worth waiting for.
  const auto is_answered = [this](const auto& stream) {
    return nghttp2_session_get_stream_local_close(session_.get(), stream.first) != 0;
  };
  if (nghttp2_session_want_read(session_.get()) == 0 || (is_refusing_ && std::ranges::all_of(streams_, is_answered)))
    transport_.close();
}

Http2Session::Stream* Http2Session::find(int32_t id) {
  const auto found = streams_.find(id);
  return found == streams_.end() ? nullptr : &found->second;
}

int Http2Session::on_frame_start(const nghttp2_frame_hd& frame) {
  return allowance_.on_received(frame) ? 0 : NGHTTP2_ERR_CALLBACK_FAILURE;
}

int Http2Session::on_header(const nghttp2_frame& frame, ByteView name, ByteView value) {
  Stream& stream = streams_[frame.hd.stream_id];
  stream.head_bytes += name.size() + value.size() + 4;
  // One byte can repeat a header of 4 KiB, so even checking them must have an end. This resets the stream.
  if (stream.head_bytes > 4 * kMaxHeaderBytes) return NGHTTP2_ERR_TEMPORAL_CALLBACK_FAILURE;
  if (stream.head_bytes > kMaxHeaderBytes || frame.headers.cat != NGHTTP2_HCAT_REQUEST) return 0;
  stream.head_memory_bytes += name.size() + value.size() + sizeof(HttpHeaders::value_type);
  if (name == ":method") {
    stream.head.method = value;
  } else if (name == ":path") {
    stream.head.target = value;
  } else if (name != ":scheme") {
    stream.head.headers.emplace_back(name == ":authority" ? "host" : name, value);
  }
  return 0;
}

void Http2Session::on_frame(const nghttp2_frame& frame) {
  if (is_going_away_ && frame.hd.type == NGHTTP2_PING && (frame.hd.flags & NGHTTP2_FLAG_ACK) != 0) name_last_stream();
  const int32_t id = frame.hd.stream_id;
  Stream* stream = find(id);
  if (stream == nullptr || (frame.hd.type != NGHTTP2_HEADERS && frame.hd.type != NGHTTP2_DATA)) return;
  if (!stream->call && is_refusing_) {
    nghttp2_submit_rst_stream(session_.get(), NGHTTP2_FLAG_NONE, id, NGHTTP2_REFUSED_STREAM);
    return;
  }
  stream->is_input_ended = (frame.hd.flags & NGHTTP2_FLAG_END_STREAM) != 0;
  if (!stream->call) {
    stream->call = gateway_.new_call(*this, static_cast<uint32_t>(id));
    stream->is_head_request = stream->head.method == "HEAD";
    if (stream->head_bytes > kMaxHeaderBytes) return stream->call->finish(headers_too_large());
    begin_http_call(gateway_, origin_, stream->call, std::move(stream->head));
  }
  if (stream->is_input_ended) stream->call->end_input();
}

void Http2Session::on_data(int32_t id, ByteView bytes) {
  // Each stream's own window bounds it, so that a slow function holds up no other.
  nghttp2_session_consume_connection(session_.get(), bytes.size());
  Stream* stream = find(id);
  if (stream == nullptr || !stream->call) return;
  stream->unconsumed_bytes += bytes.size();
  stream->call->add_input(bytes);
  if (stream->call->takes_all_input()) reopen_window(id, *stream);
}

void Http2Session::on_close(int32_t id) {
  const auto closed = streams_.extract(id);
  if (closed && closed.mapped().call) closed.mapped().call->abandon();
}

void Http2Session::on_admitted(Call& call) { gateway_.submit(streams_.at(id_of(call)).call); }

void Http2Session::on_input_wanted(Call& call, size_t taken_bytes) {
  if (taken_bytes > 0 || call.takes_all_input()) reopen_window(id_of(call), streams_.at(id_of(call)));
}

void Http2Session::reopen_window(int32_t id, Stream& stream) {
  nghttp2_session_consume_stream(session_.get(), id, std::exchange(stream.unconsumed_bytes, 0));
  transport_.resume();
}

void Http2Session::on_stream_start(Call& call) { send_head(id_of(call), head_of_stream(call, origin_)); }

void Http2Session::on_chunk(Call& call, Value chunk) {
  Stream& stream = streams_.at(id_of(call));
  stream.output.erase(0, std::exchange(stream.sent_bytes, 0));
  stream.output += chunk.bytes;
  // Small chunks may share a frame.
  if (stream.output.size() < 16 * kKiB) call.make_room();
  send_output(id_of(call));
}

void Http2Session::on_result(Call& call, Result<Value> result) {
  const int32_t id = id_of(call);
  Stream& stream = streams_.at(id);
  // What remains of the request is read and dropped.
  reopen_window(id, stream);
  if (!call.is_streaming()) {
    HttpResponse response = whole_response(call, origin_, std::move(result), stream.is_head_request);
    stream.output = std::move(response.body);
    send_head(id, response.head);
  } else if (!result) {
    stream.has_failed = true;
  }
  stream.is_output_whole = true;
  if (origin_.is_stale) name_last_stream();
  send_output(id);
}

void Http2Session::send_head(int32_t id, const ResponseHead& head) {
  const std::string status = std::to_string(head.status);
  std::vector<nghttp2_nv> fields{field(":status", status)};
  for (const auto& [name, value] : head.headers) fields.push_back(field(name, value));
  const nghttp2_data_provider2 body{.read_callback = [](nghttp2_session*, int32_t stream, uint8_t* buffer, size_t size,
                                                        uint32_t* flags, nghttp2_data_source*, void* user_data) {
    return session_of(user_data).read_output(stream, {buffer, size}, *flags);
  }};
  nghttp2_submit_response2(session_.get(), id, fields.data(), fields.size(), &body);
  transport_.resume();
}

void Http2Session::send_output(int32_t id) {
  nghttp2_session_resume_data(session_.get(), id);
  transport_.resume();
}

nghttp2_ssize Http2Session::read_output(int32_t id, std::span<uint8_t> buffer, uint32_t& flags) {
  Stream* stream = find(id);
  if (stream == nullptr) return NGHTTP2_ERR_TEMPORAL_CALLBACK_FAILURE;
  const ByteView piece = ByteView(stream->output).substr(stream->sent_bytes, buffer.size());
  // This resets the stream, which tells the client that the body is not whole.
  if (piece.empty() && stream->has_failed) return NGHTTP2_ERR_TEMPORAL_CALLBACK_FAILURE;
  if (piece.empty() && !stream->is_output_whole) return NGHTTP2_ERR_DEFERRED;
  allowance_.on_data_moved();
  std::ranges::copy(piece, buffer.begin());
  stream->sent_bytes += piece.size();
  if (stream->sent_bytes == stream->output.size()) {
    if (stream->is_output_whole && !stream->has_failed) flags |= NGHTTP2_DATA_FLAG_EOF;
    stream->call->make_room();
  }
  return static_cast<nghttp2_ssize>(piece.size());
}

}  // namespace tfaas
