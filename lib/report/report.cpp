#include "report/report.hpp"

#include "base/codes.hpp"
#include "platform/parallel.hpp"
#include "report/json_format.hpp"
#include "report/writers.hpp"

namespace smoke::report {
namespace {

/// These hold words of ours, which must survive a password such as "error" or "http".
bool is_our_vocabulary(std::string_view key) {
  return one_of(key, {"addressId", "kind",      "testedAt",        "classification", "code",   "effect",   "failure",
                      "id",        "outcome",   "protocolVersion", "severity",       "source", "standing", "status",
                      "step",      "timestamp", "toolSource",      "transport",      "verb",   "version"});
}

void mask_strings(Json& value, const Secrets& secrets) {
  if (value.is_string()) {
    auto& text = value.get_ref<std::string&>();
    text = secrets.redact(text);
  } else if (value.is_array()) {
    for (Json& item : value) mask_strings(item, secrets);
  } else if (value.is_object()) {
    for (auto& [key, item] : value.get_ref<Json::object_t&>()) {
      if (key == "arguments") {  // the one place where keys are not ours
        item = secrets.redact_json(item);
      } else if (!is_our_vocabulary(key)) {
        mask_strings(item, secrets);
      }
    }
  }
}

Json masked(Json value, const Secrets& secrets) {
  mask_strings(value, secrets);
  return value;
}

/// To mask a name would only tell the reader that some password equals it.
void restore_name(Json& entry, const ServerResult& server) {
  if (server.identity.name_may_hold_secrets) return;
  entry["apiName"] = server.identity.name;
  if (!server.identity.display_name.empty()) entry["displayName"] = server.identity.display_name;
  const auto only = std::ranges::find(server.rerun, "--only") - server.rerun.begin();
  if (only + 1 < std::ssize(server.rerun)) entry["rerun"][only + 1] = server.rerun[only + 1];
}

/// Carries over what the console shows and no file holds.
void keep_for_console(ServerResult& shown, const ServerResult& server, const Secrets& secrets) {
  shown.consent_link = server.consent_link;
  const auto calls = server.probe ? server.probe->calls() : std::vector<const Step*>();
  for (auto call = calls.begin(); Step & step : shown.steps()) {
    if (step.call && call != calls.end()) step.text_for_console = secrets.redact((*call++)->text_for_console);
  }
}

/// A picture cannot be masked, so one that shows a secret is left out.
void keep_pictures(ServerResult& shown, const ServerResult& server, const Secrets& secrets) {
  if (!server.probe || !shown.probe) return;
  for (const auto& [caption, png, text] : server.probe->pictures) {
    shown.probe->pictures.push_back({secrets.redact(caption), secrets.redact(text) == text ? png : ""});
  }
}

auto unusable(const Path& file, std::string_view why) {
  return cannot_run("{} {}.\nUse the mcp-smoke-<timestamp>.json file that a run wrote, unchanged.", file.string(), why);
}

}  // namespace

// By way of JSON, so that a field that is added later is either masked or absent.
Report::Report(RunResult run, const Secrets& secrets, std::vector<History> histories)
    : run_(heading_from_json(masked(heading_to_json(run), secrets))), histories_(std::move(histories)) {
  histories_.resize(run.servers.size());
  run_.servers = std::move(run.servers);
  entries_.resize(run_.servers.size());
  // On every core: with the probes over, this is all that the user is waiting for.
  in_parallel(run_.servers.size(), std::thread::hardware_concurrency(), [&](size_t index) {
    ServerResult& server = run_.servers[index];
    if (server.tested_at.empty()) server.tested_at = run_.timestamp;
    Json entry = masked(server_to_json(server), secrets);
    restore_name(entry, server);
    entries_[index] = replace_all("\n" + dump_pretty(entry), "\n", "\n    ");
    ServerResult shown = server_from_json(entry).value();
    keep_for_console(shown, server, secrets);
    keep_pictures(shown, server, secrets);
    server = std::move(shown);
  });
}

Result<RunResult> read_report(const Path& file) { return report_in(TRY(read_document(file)), file); }

Result<Parsed<Json>> read_document(const Path& file) {
  return parse_json(TRY(read_text(file, /*most_mebibytes=*/1024)), /*most_values=*/SIZE_MAX);
}

Result<RunResult> report_in(const Parsed<Json>& document, const Path& file) {
  if (file.extension() == ".log") return unusable(file, "is the log, which is for people");
  if (!document) return unusable(file, "is damaged, or is not JSON: " + document.error().reason);
  const int64_t version = integer(at(*document, "schemaVersion")).value_or(0);
  if (version > schema_version) {
    return cannot_run(
        "{} is of a newer version: its schemaVersion is {}, and this mcp-smoke reads {}.\nUpdate mcp-smoke.",
        file.string(), version, schema_version);
  }
  if (version < 1 || !at(*document, "servers").is_array()) return unusable(file, "is not an mcp-smoke report");

  RunResult run = heading_from_json(*document);
  for (const Json& entry : list_at(*document, "servers")) {
    auto server = server_from_json(entry);
    if (!server)
      return unusable(file, fmt::format("is damaged: server {} has no name or status", run.servers.size() + 1));
    if (server->tested_at.empty()) server->tested_at = run.timestamp;
    if (run.gateway) server->identity.address = gateway_address(run.gateway->name, run.gateway->resource_group);
    run.servers.push_back(std::move(*server));
  }
  return run;
}

void write_json(const Report& report, std::ostream& out) {
  const std::string heading = dump_pretty(heading_to_json(*report));
  out << heading.substr(0, heading.rfind('\n')) << ",\n  \"servers\": [";
  for (const char* separator = ""; const std::string& entry : report.entries())
    out << std::exchange(separator, ",") << entry;
  out << "\n  ]\n}\n";
}

}  // namespace smoke::report
