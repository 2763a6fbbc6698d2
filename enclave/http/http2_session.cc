#include "enclave/http/http2_session.h"

#include <algorithm>
#include <array>
#include <new>

#include "enclave/base/limits.h"
#include "enclave/http/http1_parser.h"
#include "enclave/http/http_api.h"

namespace tfaas {
namespace {

constexpr uint32_t kMaxStreams = 128;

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
        const bool is_trailer = frame->headers.cat != NGHTTP2_HCAT_REQUEST;
        if (!is_trailer)
          session_of(user_data).on_header(frame->hd.stream_id, view(name, name_size), view(value, value_size));
        return 0;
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

Http2Session::Http2Session(Transport& transport, Gateway& gateway) : transport_(transport), gateway_(gateway) {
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
                            nghttp2_settings_entry{NGHTTP2_SETTINGS_INITIAL_WINDOW_SIZE, kStreamWindowBytes}};
  must_allocate(nghttp2_submit_settings(session, NGHTTP2_FLAG_NONE, settings.data(), settings.size()));
  must_allocate(nghttp2_session_set_local_window_size(session, NGHTTP2_FLAG_NONE, 0, 4 * kStreamWindowBytes));
}

Http2Session::~Http2Session() {
  for (const auto& [id, stream] : streams_) {
    if (stream.call) stream.call->abandon();
  }
}

size_t Http2Session::receive(ByteView plaintext) {
  if (nghttp2_session_mem_recv2(session_.get(), unsigned_data(plaintext), plaintext.size()) < 0) {
    nghttp2_session_terminate_session(session_.get(), NGHTTP2_PROTOCOL_ERROR);
    on_room();
    transport_.close();
  }
  return plaintext.size();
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
  if (nghttp2_session_want_read(session_.get()) == 0 && nghttp2_session_want_write(session_.get()) == 0)
    transport_.close();
}

Http2Session::Stream* Http2Session::find(int32_t id) {
  const auto found = streams_.find(id);
  return found == streams_.end() ? nullptr : &found->second;
}

void Http2Session::on_header(int32_t id, ByteView name, ByteView value) {
  Stream& stream = streams_[id];
  stream.head_bytes += name.size() + value.size() + 4;
  if (stream.head_bytes > kMaxHeaderBytes) return;
  if (name == ":method") {
    stream.head.method = value;
  } else if (name == ":path") {
    stream.head.target = value;
  } else if (name != ":scheme") {
    stream.head.headers.emplace_back(name == ":authority" ? "host" : name, value);
  }
}

void Http2Session::on_frame(const nghttp2_frame& frame) {
  const int32_t id = frame.hd.stream_id;
  Stream* stream = find(id);
  if (stream == nullptr || (frame.hd.type != NGHTTP2_HEADERS && frame.hd.type != NGHTTP2_DATA)) return;
  if (!stream->call) {
    stream->call = gateway_.new_call(*this, static_cast<uint32_t>(id));
    stream->is_head_request = stream->head.method == "HEAD";
    if (stream->head_bytes > kMaxHeaderBytes) return stream->call->finish(headers_too_large());
    begin_http_call(gateway_, stream->call, std::move(stream->head));
  }
  if ((frame.hd.flags & NGHTTP2_FLAG_END_STREAM) != 0) stream->call->end_input();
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

void Http2Session::on_stream_start(Call& call) { send_head(id_of(call), head_of_stream(call)); }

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
    HttpResponse response = whole_response(call, std::move(result), stream.is_head_request);
    stream.output = std::move(response.body);
    send_head(id, response.head);
  } else if (!result) {
    stream.has_failed = true;
  }
  stream.is_output_whole = true;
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
  std::ranges::copy(piece, buffer.begin());
  stream->sent_bytes += piece.size();
  if (stream->sent_bytes == stream->output.size()) {
    if (stream->is_output_whole && !stream->has_failed) flags |= NGHTTP2_DATA_FLAG_EOF;
    stream->call->make_room();
  }
  return static_cast<nghttp2_ssize>(piece.size());
}

}  // namespace tfaas
