// Asks the person at the terminal for the fields of a JSON Schema.
#pragma once

#include "cmd/input_lines.hpp"
#include "mcp/route.hpp"

namespace smoke::cmd {

/// Prints questions on standard error, and reads the answers from standard input. Many threads may use one.
class Forms {
 public:
  explicit Forms(Run& run) : run_(run), input_(run.stop) {}

  /// The result for a server's elicitation/create.
  Json elicit(const Json& params, const mcp::Context& context);
  /// The arguments, with each required one that they lack. Fails if the person gives up.
  Result<Json> complete_arguments(const std::string& tool, const Json& input_schema, Json arguments);

 private:
  /// Why a form was not filled in.
  enum class Abandoned { declined, cancelled, input_ended };
  template <class T>
  using Answer = tl::expected<T, Abandoned>;

  Answer<std::string> read_answer();
  /// Nothing if an optional field is left empty.
  Answer<std::optional<Json>> ask_field(const Json& form, const std::string& name);
  Answer<Json> ask_form(const Json& params);

  Run& run_;
  InputLines input_;
  std::mutex mutex_;  ///< so that the questions of two servers do not mix
};

}  // namespace smoke::cmd
