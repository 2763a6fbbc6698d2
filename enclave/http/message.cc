#include "enclave/http/message.h"

#include <algorithm>
#include <array>
#include <charconv>

namespace tfaas {
namespace {

// RFC 9110, 5.6.2.
bool is_token(std::string_view text) {
  constexpr std::string_view kMarks = "!#$%&'*+-.^_`|~";
  return !text.empty() && std::ranges::all_of(text, [&](char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
           kMarks.find(c) != std::string_view::npos;
  });
}

bool is_visible(char c) { return static_cast<unsigned char>(c) > ' ' && c != '\x7f'; }

}  // namespace

std::string to_lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

std::optional<uint64_t> parse_length(std::string_view text) {
  uint64_t length = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), length);
  return error == std::errc() && stop == text.data() + text.size() ? std::optional(length) : std::nullopt;
}

std::string_view find_header(const HttpHeaders& headers, std::string_view name) {
  const auto found = std::ranges::find(headers, name, &HttpHeaders::value_type::first);
  return found == headers.end() ? std::string_view() : found->second;
}

size_t count_headers(const HttpHeaders& headers, std::string_view name) {
  return static_cast<size_t>(std::ranges::count(headers, name, &HttpHeaders::value_type::first));
}

void remove_headers(HttpHeaders& headers, std::initializer_list<std::string_view> names) {
  std::erase_if(headers, [&](const auto& header) { return std::ranges::find(names, header.first) != names.end(); });
}

void remove_connection_headers(HttpHeaders& headers) {
  remove_headers(headers, {"connection", "expect", "keep-alive", "proxy-connection", "te", "trailer",
                           "transfer-encoding", "upgrade"});
}

size_t memory_bytes(const HttpHeaders& headers) {
  size_t bytes = headers.capacity() * sizeof(HttpHeaders::value_type);
  for (const auto& [name, value] : headers) bytes += name.size() + value.size();
  return bytes;
}

bool is_well_formed(const HttpHeaders& headers) {
  return std::ranges::all_of(headers, [](const auto& header) {
    return is_token(header.first) && std::ranges::none_of(header.first, [](char c) { return c >= 'A' && c <= 'Z'; }) &&
           std::ranges::all_of(header.second, [](char c) { return is_visible(c) || c == ' ' || c == '\t'; });
  });
}

bool is_well_formed(const RequestHead& head) {
  return is_token(head.method) && head.target.starts_with('/') && std::ranges::all_of(head.target, is_visible) &&
         is_well_formed(head.headers);
}

std::string to_lines(std::initializer_list<std::string_view> first_lines, const HttpHeaders& headers) {
  std::string lines;
  lines.reserve(512);
  for (const std::string_view line : first_lines) lines.append(line) += '\n';
  for (const auto& [name, value] : headers) (lines.append(name) += '\n').append(value) += '\n';
  return lines;
}

std::string_view take_line(std::string_view& lines) {
  const std::string_view line = lines.substr(0, lines.find('\n'));
  lines.remove_prefix(std::min(line.size() + 1, lines.size()));
  return line;
}

std::optional<HttpHeaders> parse_header_lines(std::string_view lines) {
  HttpHeaders headers;
  while (!lines.empty()) {
    const std::string_view name = take_line(lines);
    headers.emplace_back(name, take_line(lines));
  }
  return is_well_formed(headers) ? std::optional(std::move(headers)) : std::nullopt;
}

void append_header_fields(std::string& out, const HttpHeaders& headers) {
  for (const auto& [name, value] : headers) out.append(name).append(": ").append(value).append("\r\n");
  out.append("\r\n");
}

std::string to_http_chunk(std::string_view bytes) {
  std::array<char, 16> size{};
  char* end = std::to_chars(size.data(), size.data() + size.size(), bytes.size(), 16).ptr;
  std::string chunk(size.data(), end);
  chunk.reserve(chunk.size() + bytes.size() + 4);
  chunk.append("\r\n").append(bytes).append("\r\n");
  return chunk;
}

}  // namespace tfaas
