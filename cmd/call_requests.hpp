// The requests of `call`, from --params or from standard input, with their variables filled in.
#pragma once

#include "cmd/input_lines.hpp"
#include "config/variables.hpp"

namespace smoke::cmd {

/// A request as the user gave it.
struct UserRequest {
  std::string method;
  Json params;  ///< an object, or null

  /// The tool that a tools/call names; else empty.
  std::string tool() const { return method == "tools/call" ? text_at(params, "name") : ""; }
};
using UserRequests = std::vector<UserRequest>;

/// `params` is the value of --params: JSON, @FILE or nothing.
Result<UserRequest> request_from_flags(std::string method, const std::string& params,
                                       const config::Variables& variables);

/// Reads one {"method", "params"} a line from standard input.
class RequestLines {
 public:
  RequestLines(const config::Variables& variables, std::stop_token stop)
      : variables_(variables), input_(std::move(stop)) {}

  /// Waits for a request, and takes all that have come, so that a mistake in a file is found before any of it is
  /// sent. Empty at the end of the input.
  Result<UserRequests> next_batch();

 private:
  const config::Variables& variables_;
  InputLines input_;
  size_t line_number_ = 0;
};

}  // namespace smoke::cmd
