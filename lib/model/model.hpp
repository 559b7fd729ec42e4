// The one way to send anything to a model.
#pragma once

#include "model/api.hpp"
#include "net/message.hpp"
#include "run/run.hpp"

namespace smoke::model {

/// What the flags say about the model.
struct ModelSettings {
  std::string name;  ///< "openai/NAME" or "anthropic/NAME"; empty without --model
  std::optional<size_t> max_tokens;
  Millis timeout = 5min;
};

/// A model, with its address and key. Many threads may use one.
class Model {
 public:
  /// Reads the key and the address from the environment, and sends nothing.
  static Result<Model> open(Run& run, const ModelSettings& settings);

  /// Masks every secret in the chat, and sends it. If the API refuses it, the error's evidence has the response.
  Result<Reply> complete(Chat chat) const;

  const std::string& name() const { return name_; }

 private:
  Model(Run& run, const Api& api, std::string name, net::Request request, ModelSettings settings)
      : run_(&run), api_(&api), name_(std::move(name)), request_(std::move(request)), settings_(std::move(settings)) {}

  Result<net::Response> post(const std::string& body) const;
  Finding explain_refusal(const net::Response& response) const;

  Run* run_;
  const Api* api_;
  std::string name_;      ///< without the API's prefix
  net::Request request_;  ///< all but its body
  ModelSettings settings_;
};

/// The API's own words in the body of an error.
std::string error_message_in(const std::string& body);

}  // namespace smoke::model
