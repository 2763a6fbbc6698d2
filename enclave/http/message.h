// The parts of HTTP messages that callers, functions and outside servers exchange.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace tfaas {

// Names are in lower case.
using HttpHeaders = std::vector<std::pair<std::string, std::string>>;

struct RequestHead {
  std::string method;
  std::string target;
  HttpHeaders headers;
};

struct ResponseHead {
  int status = 0;
  HttpHeaders headers;
};

inline bool allows_body(int status) { return status != 204 && status != 304; }

std::string to_lower_case(std::string_view text);
// Nothing unless it is all digits.
std::optional<uint64_t> parse_length(std::string_view text);
// Empty if there is none.
std::string_view find_header(const HttpHeaders& headers, std::string_view name);
size_t count_headers(const HttpHeaders& headers, std::string_view name);
void remove_headers(HttpHeaders& headers, std::initializer_list<std::string_view> names);
// Those that describe one connection, and so must never pass from one to another.
void remove_connection_headers(HttpHeaders& headers);

// About how much memory they take, which for many short headers is far more than their length.
size_t memory_bytes(const HttpHeaders& headers);
inline size_t memory_bytes(const RequestHead& head) { return head.target.size() + memory_bytes(head.headers); }

// True if no part could end a line or a field early, wherever it is written.
bool is_well_formed(const HttpHeaders& headers);
bool is_well_formed(const RequestHead& head);

// A head crosses into and out of a sandbox as lines: a few of its own, then each header's name and value.
std::string to_lines(std::initializer_list<std::string_view> first_lines, const HttpHeaders& headers);
std::string_view take_line(std::string_view& lines);
// Nothing unless they are well formed.
std::optional<HttpHeaders> parse_header_lines(std::string_view lines);

// For HTTP/1.1.
void append_header_fields(std::string& out, const HttpHeaders& headers);
std::string to_http_chunk(std::string_view bytes);

}  // namespace tfaas
