#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <thread>

struct event_base;
struct evhttp;
struct evhttp_request;

namespace trawl::dashboard {

/// A request that has passed the server's checks.
struct Query {
  bool post = false;
  std::string path;
  std::map<std::string, std::string> parameters;
  std::string body;

  [[nodiscard]] std::string operator[](const std::string& name) const {
    return parameters.contains(name) ? parameters.at(name) : "";
  }
};

struct Answer {
  std::string body;
  std::string type = "application/json";
  int status = 200;

  static Answer refusal(int status, std::string cause) { return {std::move(cause), "text/plain", status}; }
};

/// HTTP on the loopback interface, on a thread of its own, for requests that carry this start's token and
/// come from its own page.
class Server {
 public:
  /// An InputError from the handler becomes status 400, and any other exception 500.
  using Handler = std::function<Answer(const Query&)>;

  /// Port 0 is any free one. Throws Failure.
  Server(std::uint16_t port, Handler handler);
  ~Server();

  /// The page's address, with the token.
  [[nodiscard]] std::string address() const;

 private:
  [[nodiscard]] Answer answer(evhttp_request* request) const;
  void serve(evhttp_request* request) const;

  Handler handler_;
  std::string token_;
  std::string port_;
  std::unique_ptr<event_base, void (*)(event_base*)> events_;
  std::unique_ptr<evhttp, void (*)(evhttp*)> http_;
  std::atomic<bool> closing_ = false;
  std::thread thread_;
};

}  // namespace trawl::dashboard
