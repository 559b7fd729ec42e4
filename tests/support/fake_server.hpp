// An MCP server in memory, behind a route of its own.
#pragma once

#include "base/codes.hpp"
#include "mcp/route.hpp"

namespace smoke {

struct FakeServer {
  /// By method. Each is used once, and then the method gets its usual result.
  std::multimap<std::string, Result<Json>> surprises;
  std::map<std::string, Json> usual{
      {"initialize", json_or_null(R"({"protocolVersion": "2025-11-25", "capabilities": {"tools": {}},
                                      "serverInfo": {"name": "fake", "version": "1"}})")},
      {"tools/list", json_or_null(R"({"tools": [{"name": "list_items", "inputSchema": {"type": "object"}}]})")},
      {"tools/call", json_or_null(R"({"content": [{"type": "text", "text": "three items"}]})")}};
  Texts requests;  ///< the method of each
  Texts received;  ///< each message, whole

  mcp::Route route(const mcp::Context& context) {
    const auto open = [this, context](mcp::TransportKind, const mcp::TimeLimit&) {
      return context.recorder.wrap(std::make_unique<Line>(*this));
    };
    return {mcp::TransportKind::http, open};
  }

 private:
  class Line : public mcp::Transport {
   public:
    explicit Line(FakeServer& server) : server_(server) {}

    Result<void> send(const mcp::Outgoing& outgoing, const mcp::TimeLimit& /*limit*/) override {
      server_.received.push_back(outgoing.text);
      if (!outgoing.is_request()) return {};
      const std::string& method = server_.requests.emplace_back(text_at(outgoing.message, "method"));
      const auto surprise = server_.surprises.extract(method);
      const Json result = surprise ? TRY(surprise.mapped()) : server_.usual.at(method);
      reply_ = dump({{"jsonrpc", "2.0"}, {"id", at(outgoing.message, "id")}, {"result", result}});
      return {};
    }
    Result<mcp::Frame> receive(const mcp::TimeLimit& /*limit*/) override { return mcp::Frame(reply_); }
    void close() override {}

   private:
    FakeServer& server_;
    std::string reply_;
  };
};

}  // namespace smoke
