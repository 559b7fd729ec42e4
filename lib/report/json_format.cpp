#include "report/json_format.hpp"

#include "base/credentials.hpp"
#include "report/wording.hpp"

namespace smoke::report {
namespace {

// In the order of their enums.
constexpr std::array<std::string_view, 4> classification_names{"", "connected", "keyless", "needs-consent"};
constexpr std::array<std::string_view, 5> effect_names{"note", "warning", "consent", "failure", "untested"};

Json or_null(std::string_view text) { return text.empty() ? Json() : Json(text); }
Json name_or_null(const auto& value) { return value ? Json(name_of(*value)) : Json(); }
int64_t number_at(const Json& value, std::string_view key) { return integer(at(value, key)).value_or(0); }

Json write_each(const auto& items, auto write) {
  Json::array_t written;
  for (const auto& item : items) written.push_back(std::invoke(write, item));
  return written;
}

auto read_each(const Json& value, std::string_view key, auto read) {
  std::vector<decltype(read(value))> items;
  for (const Json& item : list_at(value, key)) items.push_back(read(item));
  return items;
}

Json write_finding(const StepFinding& placed) {
  const Finding& finding = *placed.finding;
  Json value = object_of({{"code", finding.code},
                          {"severity", severity(finding)},
                          {"effect", name_in(effect_names, finding.effect)},
                          {"step", placed.step == nullptr ? Json() : Json(placed.step->name())},
                          {"message", finding.message},
                          {"hint", finding.hint}});
  if (finding.cause != Cause::unknown) value["cause"] = name_in(cause_names, finding.cause);
  if (finding.ignored) value["ignored"] = true;
  return value;
}

Finding read_finding(const Json& value) {
  return {.code = text_at(value, "code"),
          .effect = named_in<Effect>(effect_names, text_at(value, "effect")).value_or(Effect::note),
          .message = text_at(value, "message"),
          .hint = text_at(value, "hint"),
          .cause = named_in<Cause>(cause_names, text_at(value, "cause")).value_or(Cause::unknown),
          .ignored = at(value, "ignored") == true};
}

Json write_reason(const clients::Reason& reason) {
  Json value = write_finding({&reason.finding, nullptr});
  if (const auto& proof = reason.proof) {
    value["rule"] = {{"standing", name_in(clients::standing_names, proof->standing)},
                     {"version", proof->version},
                     {"date", proof->date},
                     {"source", proof->source}};
  }
  return value;
}

clients::Reason read_reason(const Json& value) {
  const Json& rule = at(value, "rule");
  const auto standing = named_in<clients::Standing>(clients::standing_names, text_at(rule, "standing"));
  if (!standing) return {read_finding(value)};
  return {read_finding(value), {{*standing, text_at(rule, "version"), text_at(rule, "date"), text_at(rule, "source")}}};
}

Json write_verdicts(const clients::Verdicts& verdicts) {
  Json value = Json::object();
  for (const auto& [client, verdict] : verdicts) {
    value[clients::info_of(client).name] = {{"outcome", name_in(clients::outcome_names, verdict.outcome)},
                                            {"onlyReported", verdict.only_reported},
                                            {"findings", write_each(verdict.reasons, write_reason)}};
  }
  return value;
}

/// Without the clients and outcomes of later releases.
clients::Verdicts read_verdicts(const Json& value) {
  clients::Verdicts verdicts;
  for (const auto& [name, verdict] : members_at(value)) {
    const auto client = clients::client_named(name);
    const auto outcome = named_in<clients::Outcome>(clients::outcome_names, text_at(verdict, "outcome"));
    if (client && outcome)
      verdicts[*client] = {*outcome, at(verdict, "onlyReported") == true, read_each(verdict, "findings", read_reason)};
  }
  return verdicts;
}

Json write_tokens(const clients::TokenEstimate& tokens) {
  const auto write = [](const auto& tool) { return object_of({{"name", tool.name}, {"tokens", tool.tokens}}); };
  return object_of({{"total", tokens.total}, {"heaviest", write_each(tokens.heaviest, write)}});
}

clients::TokenEstimate read_tokens(const Json& value) {
  const auto read = [](const Json& tool) {
    return clients::TokenEstimate::Tool{text_at(tool, "name"), static_cast<size_t>(number_at(tool, "tokens"))};
  };
  return {static_cast<size_t>(number_at(value, "total")), read_each(value, "heaviest", read)};
}

Json write_step(const Step& step) {
  Json value = object_of({{"ok", step.status() == Status::passed},
                          {"status", name_in(status_names, step.status())},
                          {"latencyMs", step.latency_ms}});
  if (const Finding* error = step.error()) value["error"] = error->message;
  if (step.result) value["result"] = *step.result;
  return value;
}

/// Nothing if it is a later release's.
std::optional<Step> read_step(std::string name, const Json& value) {
  constexpr std::string_view second_era = "stateless";
  Step step{.in_second_era = name.starts_with(second_era) && name != second_era,
            .ending = at(value, "status") == "skipped" ? Step::Ending::skipped : Step::Ending::answered,
            .latency_ms = number_at(value, "latencyMs"),
            .result = value.contains("result") ? std::optional(text_at(value, "result")) : std::nullopt};
  if (step.in_second_era) name = lower(name.substr(second_era.size(), 1)) + name.substr(second_era.size() + 1);
  const auto kind = named_in<StepKind>(step_names, name);
  if (!kind) return std::nullopt;
  step.kind = *kind;
  return step;
}

Json write_call(const Step* step) {
  const ToolCall call = step->call.value_or(ToolCall());
  Json row = object_of({{"tool", call.tool}, {"source", name_of(call.source)}, {"arguments", call.arguments}});
  row.update(write_step(*step));
  return row;
}

ToolCall read_call(const Json& value, std::string_view tool_key, std::string_view source_key) {
  const auto source = named_in<safe_tools::Tier>(safe_tools::tier_names, text_at(value, source_key));
  return {text_at(value, tool_key), source.value_or(safe_tools::Tier::heuristic), at(value, "arguments")};
}

/// `steps.toolsCall` repeats one of the calls, if any was made. Release 0.1.0 wrote only that one.
void read_calls(const Json& value, std::vector<Step>& steps) {
  auto place = std::ranges::find(steps, StepKind::tools_call, &Step::kind);
  if (place == steps.end()) return;
  if (at(value, "toolCalled").is_string()) place->call = read_call(value, "toolCalled", "toolSource");
  if (list_at(value, "calls").empty()) return;
  const auto rows = read_each(value, "calls", [](const Json& row) {
    Step step = read_step("toolsCall", row).value_or(Step());
    step.call = read_call(row, "tool", "source");
    return step;
  });
  place = place->call ? steps.erase(place) : place + 1;
  steps.insert(place, rows.begin(), rows.end());
}

Json write_uncalled(const UncalledTool& tool) { return object_of({{"tool", tool.tool}, {"reason", tool.reason}}); }
UncalledTool read_uncalled(const Json& value) { return {text_at(value, "tool"), text_at(value, "reason")}; }

Json write_expectation(const Expectation& expected) {
  return object_of({{"kind", name_in(expectation_kinds, expected.kind)},
                    {"subject", expected.subject},
                    {"outcome", name_in(expectation_outcomes, expected.outcome)},
                    {"reason", or_null(expected.reason)}});
}

Expectation read_expectation(const Json& value) {
  return {named_in<Expectation::Kind>(expectation_kinds, text_at(value, "kind")).value_or(Expectation::Kind::check),
          text_at(value, "subject"),
          named_in<Expectation::Outcome>(expectation_outcomes, text_at(value, "outcome"))
              .value_or(Expectation::Outcome::not_run),
          text_at(value, "reason")};
}

Json write_signature(const ToolSignature& tool) {
  const auto write = [](const ToolSignature::Argument& argument) {
    return object_of({{"name", argument.name}, {"type", argument.type}, {"required", argument.required}});
  };
  return object_of({{"name", tool.name}, {"parameters", write_each(tool.arguments, write)}});
}

ToolSignature read_signature(const Json& value) {
  const auto read = [](const Json& item) {
    return ToolSignature::Argument{text_at(item, "name"), text_at(item, "type"), at(item, "required") == true};
  };
  return {text_at(value, "name"), read_each(value, "parameters", read)};
}

Json write_header(const Field& header) { return object_of({{"name", header.name}, {"value", header.value}}); }
Field read_header(const Json& value) { return {text_at(value, "name"), text_at(value, "value")}; }

Json write_exchange(const mcp::Exchange& exchange) {
  return object_of({{"atMs", exchange.at_ms},
                    {"durationMs", exchange.duration_ms},
                    {"verb", or_null(exchange.verb)},
                    {"url", or_null(exchange.url)},
                    {"requestHeaders", write_each(exchange.request_headers, write_header)},
                    {"request", or_null(exchange.request)},
                    {"status", exchange.status == 0 ? Json() : Json(exchange.status)},
                    {"responseHeaders", write_each(exchange.response_headers, write_header)},
                    {"body", or_null(exchange.body)},
                    {"frames", exchange.frames},
                    {"failure", or_null(exchange.failure)},
                    {"cut", exchange.cut},
                    {"contentWithheld", exchange.content_withheld}});
}

mcp::Exchange read_exchange(const Json& value) {
  return {.at_ms = number_at(value, "atMs"),
          .duration_ms = number_at(value, "durationMs"),
          .verb = text_at(value, "verb"),
          .url = text_at(value, "url"),
          .request_headers = read_each(value, "requestHeaders", read_header),
          .request = text_at(value, "request"),
          .status = static_cast<int>(std::clamp<int64_t>(number_at(value, "status"), 0, 999)),
          .response_headers = read_each(value, "responseHeaders", read_header),
          .body = text_at(value, "body"),
          .frames = texts_at(value, "frames"),
          .failure = text_at(value, "failure"),
          .cut = at(value, "cut") == true,
          .content_withheld = at(value, "contentWithheld") == true};
}

Json write_transcript(const mcp::Transcript& transcript) {
  return object_of({{"exchanges", write_each(transcript.exchanges, write_exchange)},
                    {"stderr", or_null(transcript.stderr_tail)},
                    {"cut", transcript.cut}});
}

mcp::Transcript read_transcript(const Json& value) {
  return {read_each(value, "exchanges", read_exchange), text_at(value, "stderr"), at(value, "cut") == true};
}

Json write_probe(const ProbeResult& probe) {
  Json::object_t steps;
  steps.reserve(probe.steps.size());
  for (const Step& step : probe.steps)
    steps.emplace(step.name(), write_step(step.in_second_era ? step : probe.step(step.kind)));
  const auto& call = probe.call();
  const auto tools = probe.tools ? std::span(*probe.tools) : std::span<const ToolSignature>();
  return object_of({{"endpoint", probe.endpoint},
                    {"serverInfo", or_null(probe.server_info)},
                    {"protocolVersion", name_or_null(probe.revision)},
                    {"transport", name_or_null(probe.transport)},
                    {"steps", std::move(steps)},
                    {"toolCount", tools.size()},
                    {"toolNames", write_each(tools, &ToolSignature::name)},
                    {"toolCalled", call ? Json(call->tool) : Json()},
                    {"toolSource", call ? Json(name_of(call->source)) : Json()},
                    {"toolReason", or_null(probe.tool_reason)},
                    {"arguments", call ? call->arguments : Json()},
                    {"calls", write_each(probe.calls(), write_call)},
                    {"uncalled", write_each(probe.uncalled, write_uncalled)},
                    {"toolSignatures", probe.tools ? write_each(tools, write_signature) : Json()},
                    {"tokenEstimate", probe.tokens ? write_tokens(*probe.tokens) : Json()},
                    {"transcript", probe.transcript ? write_transcript(*probe.transcript) : Json()}});
}

ProbeResult read_probe(const Json& value) {
  ProbeResult probe{.endpoint = text_at(value, "endpoint"),
                    .server_info = text_at(value, "serverInfo"),
                    .revision = mcp::revision_named(text_at(value, "protocolVersion")),
                    .transport = named_in<mcp::TransportKind>(mcp::transport_names, text_at(value, "transport")),
                    .tool_reason = text_at(value, "toolReason")};
  for (const auto& [name, step] : members_at(value, "steps")) {
    if (auto known = read_step(name, step)) probe.steps.push_back(std::move(*known));
  }
  if (at(value, "toolSignatures").is_array()) probe.tools = read_each(value, "toolSignatures", read_signature);
  read_calls(value, probe.steps);
  probe.uncalled = read_each(value, "uncalled", read_uncalled);
  if (at(value, "tokenEstimate").is_object()) probe.tokens = read_tokens(at(value, "tokenEstimate"));
  if (at(value, "transcript").is_object()) probe.transcript = read_transcript(at(value, "transcript"));
  return probe;
}

/// Null if it belongs to none. Release 0.1.0 named no step, but gave the step the finding's text.
Step* owner_of(const Json& finding, const Json& entry, ServerResult& server) {
  const auto call = integer(at(finding, "call"));
  int64_t calls = 0;
  for (Step& step : server.steps()) {
    if (call) {
      if (step.call && calls++ == *call) return &step;
      continue;
    }
    const bool owns = finding.contains("step")
                          ? at(finding, "step") == step.name()
                          : at(entry, "probe", "steps", step.name(), "error") == at(finding, "message");
    if (owns) return &step;
  }
  return nullptr;
}

}  // namespace

Json server_to_json(const ServerResult& server) {
  const auto calls = server.probe ? server.probe->calls() : std::vector<const Step*>();
  const auto write_with_call = [&](const StepFinding& placed) {
    Json finding = write_finding(placed);
    if (const auto call = std::ranges::find(calls, placed.step); call != calls.end())
      finding["call"] = call - calls.begin();
    return finding;
  };
  return object_of(
      {{"id", server.identity.id},
       {"addressId", or_null(server.identity.address_id)},
       {"apiName", server.identity.name},
       {"displayName", server.identity.display_name.empty() ? server.identity.name : server.identity.display_name},
       {"classification", or_null(name_in(classification_names, server.classification))},
       {"status", name_in(status_names, server.status)},
       {"testedAt", server.tested_at},
       {"cleanup", server.cleanup},
       {"kept", server.kept},
       {"expectations", write_each(server.expectations, write_expectation)},
       {"findings", write_each(server.all_findings(), write_with_call)},
       {"clients", write_verdicts(server.clients)},
       {"rerun", server.rerun},
       {"probe", server.probe ? write_probe(*server.probe) : Json()}});
}

std::optional<ServerResult> server_from_json(const Json& entry) {
  const auto status = named_in<Status>(status_names, text_at(entry, "status"));
  if (!status || !at(entry, "apiName").is_string()) return std::nullopt;
  const auto classification = named_in<Classification>(classification_names, text_at(entry, "classification"));
  ServerResult server{{.classification = classification.value_or(Classification::unknown),
                       .expectations = read_each(entry, "expectations", read_expectation),
                       .kept = texts_at(entry, "kept"),
                       .cleanup = at(entry, "cleanup") == true},
                      {.id = text_at(entry, "id"),
                       .name = text_at(entry, "apiName"),
                       .display_name = text_at(entry, "displayName"),
                       .address = text_at(entry, "probe", "endpoint"),
                       .address_id = text_at(entry, "addressId")},
                      texts_at(entry, "rerun"),
                      *status,
                      read_verdicts(at(entry, "clients")),
                      text_at(entry, "testedAt")};
  const std::string& name = server.identity.name;
  server.identity.name_may_hold_secrets = contains(name, "://") || !opaque_parts(name).empty();
  if (at(entry, "probe").is_object()) server.probe = read_probe(at(entry, "probe"));
  for (const Json& finding : list_at(entry, "findings")) {
    Step* step = owner_of(finding, entry, server);
    (step == nullptr ? server.findings : step->findings).push_back(read_finding(finding));
  }
  return server;
}

Json heading_to_json(const RunResult& run) {
  const auto& gateway = run.gateway;
  return {
      {"schemaVersion", schema_version},
      {"timestamp", run.timestamp},
      {"durationMs", run.duration_ms},
      {"version", run.version},
      {"system", run.system},
      {"gateway", gateway ? Json{{"gatewayName", gateway->name}, {"resourceGroup", gateway->resource_group}} : Json()},
      {"shards", write_each(run.shards, [](Shard shard) { return Json{{"number", shard.number}, {"of", shard.of}}; })},
      {"findings", write_each(run.findings, [](const Finding& finding) { return write_finding({&finding, nullptr}); })},
      {"totals",
       {{"probed", run.probed()},
        {"passed", run.count(Status::passed)},
        {"failed", run.count(Status::failed)},
        {"errors", run.count(Status::error)},
        {"needsConsent", run.count(Status::needs_consent)},
        {"skipped", run.count(Status::skipped)}}}};
}

RunResult heading_from_json(const Json& document) {
  RunResult run{.timestamp = text_at(document, "timestamp"),
                .duration_ms = number_at(document, "durationMs"),
                .version = text_at(document, "version"),
                .system = text_at(document, "system"),
                .findings = read_each(document, "findings", read_finding)};
  for (const Json& shard : list_at(document, "shards"))
    run.shards.insert({static_cast<size_t>(number_at(shard, "number")), static_cast<size_t>(number_at(shard, "of"))});
  if (const Json& gateway = at(document, "gateway"); gateway.is_object()) {
    run.gateway = {text_at(gateway, "gatewayName"), text_at(gateway, "resourceGroup")};
  }
  return run;
}

}  // namespace smoke::report
