// The time limits that a server's own client would hold it to.
#include "base/codes.hpp"
#include "config/endpoints.hpp"

namespace smoke::config {
namespace {

/// How long a client waits, and the setting or default that says so.
struct ClientLimit {
  Millis length;
  std::string origin;
};

/// Nothing if it is not set, or is a number that the client ignores.
Result<std::optional<ClientLimit>> read_limit(const LimitSetting& setting, const FieldReader& fields) {
  const bool in_entry = !setting.key.empty();
  const std::string text = in_entry ? TRY(fields.text(setting.key)) : fields.variables().value_of(setting.variable);
  const Json number = json_or_null(text);
  if (in_entry && !text.empty() && !number.is_number())
    return fail(code::entry_invalid("The field \"{}\" must be a number.", setting.key));
  if (!number.is_number() || number.get<double>() <= 0 || number.get<double>() < setting.least) return std::nullopt;
  const double length = std::clamp<double>(number.get<double>() * setting.unit_ms, 1, Millis(24h).count());
  return ClientLimit{Millis(std::llround(length)),
                     in_entry ? fmt::format("the entry's \"{}\"", setting.key) : "the variable " + setting.variable};
}

Clue limit_clue(const ClientLimit& limit, std::string_view what, const Code& explains, std::string_view flag) {
  return {code::client_time_limit("The limit of {} for {} is {}.", describe(limit.length), what, limit.origin)
              .with_hint(fmt::format("Raise it for the client, or overrule it here with {}.", flag)),
          {explains}};
}

}  // namespace

Result<void> read_time_limits(ServerSpec& server, const FieldReader& fields, const Dialect& dialect,
                              GivenLimits given) {
  std::optional<ClientLimit> start;
  std::optional<ClientLimit> request;
  for (const LimitSetting& setting : dialect.limits) {
    const auto limit = TRY(read_limit(setting, fields));
    if (setting.for_start && !start) start = limit;
    if (setting.for_request && !request) request = limit;
  }
  const bool is_command = http_of(server.endpoint) == nullptr;
  if (!start && is_command && dialect.start_limit) start = {*dialect.start_limit, "the default of " + dialect.name};

  EntrySettings& settings = server.settings;
  settings.required = fields["required"] == true;
  if (start && !given.start && (is_command || !given.request)) {
    settings.start_limit = start->length;
    settings.clues.push_back(is_command ? limit_clue(*start, "starting", code::startup_timeout, "--startup-timeout")
                                        : limit_clue(*start, "the handshake", code::timeout, "--timeout"));
  }
  if (request && !given.request) {
    settings.request_limit = request->length;
    settings.clues.push_back(limit_clue(*request, "a request", code::timeout, "--timeout"));
  }
  return {};
}

}  // namespace smoke::config
