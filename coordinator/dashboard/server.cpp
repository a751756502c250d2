#include "coordinator/dashboard/server.hpp"

#include <event2/buffer.h>
#include <event2/event.h>
#include <event2/http.h>
#include <event2/keyvalq_struct.h>
#include <fmt/core.h>
#include <netinet/in.h>
#include <sys/random.h>

#include <array>
#include <csignal>
#include <cstring>

#include "common/deep_stack.hpp"
#include "common/errors.hpp"

namespace trawl::dashboard {
namespace {

constexpr int max_header_bytes = 16 << 10;
constexpr int max_body_bytes = 64 << 10;
constexpr int idle_seconds = 60;

constexpr std::pair<const char*, const char*> safe_headers[] = {
    {"Content-Security-Policy",
     "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
     "base-uri 'none'; "
     "form-action 'none'; frame-ancestors 'none'"},
    {"X-Content-Type-Options", "nosniff"},
    {"Referrer-Policy", "same-origin"},
    {"Cache-Control", "no-store"},
};

std::string new_token() {
  std::array<std::uint64_t, 2> words{};
  if (getentropy(words.data(), sizeof words) != 0)
    throw Failure(std::string("no random numbers: ") + std::strerror(errno));
  return fmt::format("{:016x}{:016x}", words[0], words[1]);
}

/// Takes as long wherever they differ.
bool same_secret(const std::string& given, const std::string& secret) {
  if (given.size() != secret.size()) return false;
  int difference = 0;
  for (std::size_t i = 0; i < secret.size(); ++i) difference |= given[i] ^ secret[i];
  return difference == 0;
}

std::string text_of(const char* text) { return text == nullptr ? "" : text; }

Query query_of(evhttp_request* request) {
  const evhttp_uri* uri = evhttp_request_get_evhttp_uri(request);
  Query query{evhttp_request_get_command(request) == EVHTTP_REQ_POST, text_of(evhttp_uri_get_path(uri))};
  evkeyvalq parameters{};
  evhttp_parse_query_str(text_of(evhttp_uri_get_query(uri)).c_str(), &parameters);
  for (const evkeyval* pair = parameters.tqh_first; pair != nullptr; pair = pair->next.tqe_next)
    query.parameters[pair->key] = pair->value;
  evhttp_clear_headers(&parameters);
  evbuffer* body = evhttp_request_get_input_buffer(request);
  query.body.resize(evbuffer_get_length(body));
  evbuffer_remove(body, query.body.data(), query.body.size());
  return query;
}

}  // namespace

Server::Server(std::uint16_t port, Handler handler)
    : handler_(std::move(handler)),
      token_(new_token()),
      events_(event_base_new(), event_base_free),
      http_(events_ ? evhttp_new(events_.get()) : nullptr, evhttp_free) {
  evhttp_bound_socket* socket =
      http_ ? evhttp_bind_socket_with_handle(http_.get(), "127.0.0.1", port) : nullptr;
  sockaddr_in bound{};
  socklen_t size = sizeof bound;
  if (socket == nullptr ||
      getsockname(evhttp_bound_socket_get_fd(socket), reinterpret_cast<sockaddr*>(&bound), &size) != 0) {
    throw Failure(fmt::format("cannot listen on 127.0.0.1:{}: {}", port, std::strerror(errno)));
  }
  port_ = std::to_string(ntohs(bound.sin_port));
  std::signal(SIGPIPE, SIG_IGN);  // A browser may leave in the middle of an answer.
  evhttp_set_max_headers_size(http_.get(), max_header_bytes);
  evhttp_set_max_body_size(http_.get(), max_body_bytes);
  evhttp_set_timeout(http_.get(), idle_seconds);
  evhttp_set_allowed_methods(http_.get(), EVHTTP_REQ_GET | EVHTTP_REQ_POST);
  evhttp_set_gencb(
      http_.get(),
      [](evhttp_request* request, void* self) { static_cast<const Server*>(self)->serve(request); }, this);
  thread_ = std::thread([this] {
    // An answer may import a model.
    const DeepThread deep([this] {
      constexpr timeval between_looks{0, 100'000};
      while (!closing_) {
        event_base_loopexit(events_.get(), &between_looks);
        event_base_dispatch(events_.get());
      }
    });
  });
}

Server::~Server() {
  closing_ = true;
  thread_.join();
}

std::string Server::address() const { return fmt::format("http://127.0.0.1:{}/?token={}", port_, token_); }

Answer Server::answer(evhttp_request* request) const {
  const evkeyvalq* headers = evhttp_request_get_input_headers(request);
  // Another site can point a name of its own at this address, but it cannot forge these two headers.
  const std::string host = text_of(evhttp_find_header(headers, "Host"));
  if (host != "127.0.0.1:" + port_ && host != "localhost:" + port_)
    return Answer::refusal(403, "This server answers only to 127.0.0.1 and localhost.");
  const char* origin = evhttp_find_header(headers, "Origin");
  if (origin != nullptr && origin != "http://" + host)
    return Answer::refusal(403, "This server answers only its own page.");
  const Query query = query_of(request);
  if (!same_secret(query["token"], token_))
    return Answer::refusal(403, "Open the address that trawl serve printed, with its token.");
  try {
    return handler_(query);
  } catch (const InputError& error) {
    return Answer::refusal(400, error.what());
  } catch (const std::exception& error) {
    return Answer::refusal(500, error.what());
  }
}

void Server::serve(evhttp_request* request) const {
  const Answer reply = answer(request);
  evkeyvalq* headers = evhttp_request_get_output_headers(request);
  evhttp_add_header(headers, "Content-Type", (reply.type + "; charset=utf-8").c_str());
  for (const auto& [name, value] : safe_headers) evhttp_add_header(headers, name, value);
  evbuffer_add(evhttp_request_get_output_buffer(request), reply.body.data(), reply.body.size());
  evhttp_send_reply(request, reply.status, nullptr, nullptr);
}

}  // namespace trawl::dashboard
