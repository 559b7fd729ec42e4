// Where a server is, and how to be let in.
#pragma once

#include <memory>
#include <variant>

#include "net/connections.hpp"
#include "net/message.hpp"
#include "platform/process.hpp"

namespace smoke::mcp {

/// The three transports of MCP.
enum class TransportKind { http, sse, stdio };

inline constexpr std::array<std::string_view, 3> transport_names{"http", "sse", "stdio"};
inline std::string_view name_of(TransportKind kind) { return name_in(transport_names, kind); }

/// Supplies the credentials of one endpoint. One thread uses it at a time.
class Authorizer {
 public:
  virtual ~Authorizer() = default;
  /// The headers for the next request; none if there is nothing to show yet.
  virtual Result<Fields> credentials() = 0;
  virtual bool has_credentials() const = 0;
  /// Handles a 401 or 403. True if the request is worth sending again; an error explains the refusal better.
  /// Its own requests to the server may use `connections`, unless that is null.
  virtual Result<bool> handle_refusal(const Evidence& refusal, const net::Pool& connections, Findings& findings) = 0;
};

/// A server's URL, and the credentials that go there.
struct HttpEndpoint {
  net::Url url;
  Fields headers;
  std::optional<TransportKind> transport;  ///< detected if absent
  std::shared_ptr<Authorizer> authorizer;  ///< may be null
};

using Endpoint = std::variant<HttpEndpoint, Command>;

/// Null for a command.
inline const HttpEndpoint* http_of(const Endpoint& endpoint) { return std::get_if<HttpEndpoint>(&endpoint); }
inline const HttpEndpoint* http_of(const std::optional<Endpoint>& endpoint) {
  return endpoint ? http_of(*endpoint) : nullptr;
}
inline HttpEndpoint* http_of(std::optional<Endpoint>& endpoint) {
  return endpoint ? std::get_if<HttpEndpoint>(&*endpoint) : nullptr;
}

}  // namespace smoke::mcp
