// Azure Resource Manager's rules for any request: the token, retries, paging and long operations.
#pragma once

#include "gateway/token.hpp"
#include "net/http.hpp"

namespace smoke::gateway {

/// What all threads that talk to ARM share.
struct ArmSession {
  Run& run;
  net::Url endpoint;
  TokenSource token;
  Gate in_flight{16};  ///< ARM's buckets refill at 25 reads and 10 writes a second
};

/// One thread's connection to ARM. A `path` includes its query. An error's evidence holds ARM's status.
class ArmClient {
 public:
  ArmClient(ArmSession& arm, std::stop_token stop) : arm_(arm), stop_(stop), http_(arm.run.network, std::move(stop)) {}

  /// The resource or result, once any long operation has ended.
  Result<Json> call(const std::string& method, const std::string& path, const Json& body = {});
  /// Null if it does not exist.
  Result<Json> find(const std::string& path);
  /// It need not exist. Fails with delete-locked if a lock forbids it.
  Result<void> remove(const std::string& path);
  /// Calls `take` with each item of each page.
  Result<void> list(const std::string& path, const std::function<void(const Json&)>& take);

  /// A write got no answer, so ARM may yet carry it out.
  bool write_in_doubt() const { return write_in_doubt_; }

 private:
  Result<net::Response> send(const std::string& method, const std::string& link, const Json& body = {});
  Result<net::Response> send_once(net::Request request);
  Result<Json> await_operation(const net::Response& started, const std::string& what);

  ArmSession& arm_;
  std::stop_token stop_;
  net::HttpClient http_;
  bool write_in_doubt_ = false;
};

}  // namespace smoke::gateway
