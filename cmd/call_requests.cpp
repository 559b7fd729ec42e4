#include "cmd/call_requests.hpp"

#include "base/codes.hpp"
#include "base/credentials.hpp"

namespace smoke::cmd {
namespace {

/// A config file also fills in $NAME. In a request that is ordinary text, such as a price or a script.
Result<std::string> fill_text(const std::string& key, const std::string& text, const config::Variables& variables) {
  std::string filled;
  size_t start = 0;
  for (size_t dollar = text.find('$'); dollar != std::string::npos; dollar = text.find('$', dollar + 1)) {
    if (text[dollar + 1] == '{') continue;
    filled += TRY(variables.expand_argument(key, text.substr(start, dollar + 1 - start)));
    start = dollar + 1;
  }
  return filled + TRY(variables.expand_argument(key, text.substr(start)));
}

/// Values are put into strings that are already parsed, so no value can change the request's structure.
Result<Json> fill_params(const Json& params, const config::Variables& variables) {
  std::optional<Finding> error;
  Json filled = map_strings(params, [&](const std::string& text, std::string_view key) {
    const auto one = fill_text(std::string(key), text, variables);
    if (!one && !error) error = one.error();
    return one.value_or("");
  });
  if (error) return fail(*error);
  for (const auto& [name, value] : members_at(filled, "arguments"))
    variables.secrets().add(secrets_in_variable(name, as_text(value)));
  return filled;
}

/// `place` names the params in an error.
Result<UserRequest> make_request(std::string method, const Json& params, std::string_view place,
                                 const config::Variables& variables) {
  const auto is_object_or_absent = [](const Json& value) { return value.is_null() || value.is_object(); };
  if (!is_object_or_absent(params) || !is_object_or_absent(at(params, "_meta")))
    return cannot_run("{} must be a JSON object, and so must its _meta.", place);
  if (method == "initialize" && !params.empty()) {
    return cannot_run(
        "{} cannot go with initialize, which mcp-smoke sends itself.\nTo choose the revision, use --protocol.", place);
  }
  return UserRequest{std::move(method), TRY(fill_params(params, variables))};
}

Result<UserRequest> request_in_line(const std::string& line, size_t number, const config::Variables& variables) {
  constexpr std::string_view example = R"(Write one request a line, such as {"method": "tools/list", "params": {}})";
  const auto parsed = parse_json(line);
  if (!parsed) return cannot_run("Line {} of the input is not JSON: {}.\n{}", number, parsed.error().reason, example);
  if (view_at(*parsed, "method").empty()) return cannot_run("Line {} of the input has no method.\n{}", number, example);
  for (const auto& [key, value] : members_at(*parsed)) {
    if (!one_of(key, {"method", "params", "jsonrpc", "id"}))
      return cannot_run("Line {} of the input has the unknown key \"{}\".\n{}", number, excerpt(key, 40), example);
  }
  return make_request(text_at(*parsed, "method"), at(*parsed, "params"), fmt::format("\"params\" in line {}", number),
                      variables);
}

}  // namespace

Result<UserRequest> request_from_flags(std::string method, const std::string& params,
                                       const config::Variables& variables) {
  if (params.empty()) return UserRequest{std::move(method)};
  if (params.starts_with('@'))
    return make_request(std::move(method), TRY(read_json(params.substr(1))).value, "--params", variables);
  const auto parsed = parse_relaxed_json(params);
  if (!parsed) {
    return fail(syntax_error("--params", parsed.error())
                    .with_hint("Give one JSON object in single quotes, or @FILE. A variable goes inside a string."));
  }
  return make_request(std::move(method), parsed->value, "--params", variables);
}

Result<UserRequests> RequestLines::next_batch() {
  UserRequests requests;
  while (requests.empty()) {
    const Texts lines = input_.next_batch();
    if (lines.empty()) break;
    for (const std::string& line : lines) {
      ++line_number_;
      if (!trim(line).empty()) requests.push_back(TRY(request_in_line(line, line_number_, variables_)));
    }
  }
  return requests;
}

}  // namespace smoke::cmd
