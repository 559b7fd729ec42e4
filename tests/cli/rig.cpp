#include "cli/rig.hpp"

#include <csignal>
#include <future>

#include "base/regex.hpp"

namespace smoke::rig {
namespace {

constexpr Millis patience = 60s;  // only a hang reaches it

Json json_in(const Path& file) { return json_or_null(read_text(file).value_or("")); }

std::string line_of(const net::Request& request) { return request.method + " " + request.url.text; }

std::vector<demo::SimulatedConnector> catalog() {
  using demo::SignIn;
  const std::vector<demo::SimulatedTool> items{{"delete_item", "id"}, {"list_items"}};
  return {{keyless, "Microsoft Learn Docs MCP", SignIn::none, {{"microsoft_docs_search", "query"}}},
          {teams,
           "Work IQ Teams MCP",
           SignIn::oauth,
           {{"PostMessage", "text"}, {"ListTeams"}},
           "private team",
           false,
           true},
          {not_mcp, "FTP", SignIn::none},
          {partner, "Partner MCP", SignIn::none, items},
          {automatic, "Dynamics 365 Auto MCP", SignIn::automatic, items},
          {needs_parameters, "Work IQ Vault MCP", SignIn::parameters, items}};
}

}  // namespace

std::string Outcome::verdict() const {
  const Json& server = first_at(report, "servers");
  if (server.is_null()) return fmt::format("no report; exit {}: {}", exit, err);
  std::string text = as_text(at(server, "classification")) + " " + text_at(server, "status");
  if (at(server, "cleanup") == true) text += " removed";
  for (const Json& finding : list_at(server, "findings")) text += " " + text_at(finding, "code");
  return text;
}

Words Outcome::codes() const {
  Words all;
  for (const Json& finding : list_at(first_at(report, "servers"), "findings")) all.push_back(text_at(finding, "code"));
  std::ranges::sort(all);
  return all;
}

std::string Outcome::link() const {
  static const Regex link(R"(http://\S+/consent/\S+)");
  const std::string printed = out + err;
  const auto match = link.find(printed);
  return match ? std::string(match->front()) : "";
}

Invocation::Invocation(const Words& arguments, Environment environment) {
  for (const char* name : {"ASAN_OPTIONS", "LSAN_OPTIONS", "TSAN_OPTIONS", "UBSAN_OPTIONS"}) {
    environment[name] = smoke::environment(name);
  }
  const std::string named = smoke::environment("MCP_SMOKE");
  Words argv{"/bin/sh", "-c", R"(echo $$ >pid && exec "$@")", "sh", named.empty() ? SMOKE_BINARY : named};
  argv.insert(argv.end(), arguments.begin(), arguments.end());
  require(make_folders(folder_.path()));
  child_ = require(Processes().spawn({argv, std::move(environment), folder_.path()}));
}

void Invocation::signal(int number) const {
  kill(static_cast<pid_t>(integer(json_in(folder_.path() / "pid")).value()), number);
}

Outcome Invocation::await_output(std::string_view text) {
  for (const Deadline deadline = after(patience); !contains(child_->output + child_->errors, text);) {
    if (passed(deadline) || child_->finished()) FAIL("It never printed " << text << ":\n" << child_->errors);
    child_->pump(deadline);
  }
  return {.out = child_->output, .err = child_->errors};
}

Outcome Invocation::finish() {
  for (const Deadline deadline = after(patience); !child_->finished() || !child_->ending(); child_->pump(after(2ms))) {
    if (passed(deadline)) FAIL("It hangs:\n" << child_->errors);
  }
  child_->pump(Clock::now());
  const std::string ending = child_->ending().value();
  Outcome outcome{.exit = ending.starts_with("exited") ? std::stoi(ending.substr(ending.rfind(' '))) : -1,
                  .out = child_->output,
                  .err = child_->errors};
  std::error_code no_folder;
  const std::set<Path> files(std::filesystem::directory_iterator(folder_.path() / "reports", no_folder), {});
  for (const Path& file : files) {
    outcome.files += require(read_text(file));
    if (file.extension() == ".json") outcome.report = json_in(file);
  }
  return outcome;
}

Cloud::Cloud() {
  require(start(catalog()));
  on_request(nullptr);
}

void Cloud::on_request(const Hook& hook) {
  intercept([log = log_, hook](const net::Request& request) {
    std::unique_lock lock(log->mutex);
    log->lines.push_back(line_of(request));
    lock.unlock();
    return hook ? hook(request) : std::nullopt;
  });
}

void Cloud::on(const std::string& pattern, const Hook& hook) {
  on_request([wanted = Regex("(?i)" + pattern), hook](const net::Request& request) {
    return wanted.matches(line_of(request)) ? hook(request) : std::nullopt;
  });
}

size_t Cloud::count(const std::string& pattern) const {
  const Regex wanted("(?i)" + pattern);
  const std::scoped_lock lock(log_->mutex);
  return std::ranges::count_if(log_->lines, [&](const std::string& line) { return wanted.matches(line); });
}

Words Cloud::resources() const {
  const demo::State now = state();
  Words names;
  for (const auto& [name, connection] : now.connections) names.push_back("connection " + name);
  for (const auto& [name, config] : now.configs) names.push_back("config " + name);
  return names;
}

std::string Cloud::config_of_ours() const {
  const Words all = resources();
  const auto ours = std::ranges::find_if(all, [](const std::string& one) { return one.starts_with("config smoke-"); });
  REQUIRE(ours != all.end());
  return split(*ours, ' ').at(1);
}

std::string Cloud::consent(const std::string& link) {
  const net::Response page = serve({.url = net::Url::parse(link).value()});
  REQUIRE(page.status == 302);
  return page.header("Location");
}

Machine::Machine(const Cloud& cloud)
    : gateway_config(require(Cloud::save_choice(home.path() / ".copilot"))),
      mcp_config(home.path() / ".copilot/mcp-config.json"),
      environment{{"HOME", home.path()}, {"PATH", home.path() / "bin"}, {"MCP_SMOKE_ARM_TOKEN", cloud.state().token}},
      arm_endpoint_(cloud.origin()) {}

std::unique_ptr<Invocation> Machine::start(Words arguments) const {
  arguments.insert(arguments.end(), {"--arm-endpoint", arm_endpoint_});
  return std::make_unique<Invocation>(arguments, environment);
}

void Machine::install_program(const std::string& name, std::string_view script) const {
  const Path file = home.path() / "bin" / name;
  require(write_atomically(file, fmt::format("#!/bin/sh\n{}\n", script)));
  permissions(file, std::filesystem::perms::owner_all);
}

Json Machine::pending() const { return json_in(gateway_config.parent_path() / "smoke-pending-consent.json"); }

Json Machine::copilot_servers() const { return at(json_in(mcp_config), "mcpServers"); }

bool Machine::journal_is_empty() const {
  const Path journal = gateway_config.parent_path() / "smoke-journal";
  return !exists(journal) || is_empty(journal);
}

void Machine::record_pending(const std::string& connection, int64_t saved_at) const {
  const Path file = gateway_config.parent_path() / "smoke-pending-consent.json";
  require(write_atomically(file, dump({{teams, {{"connName", connection}, {"savedAt", saved_at}}}})));
}

void Machine::save_entry(const std::string& name, const std::string& url, const std::string& key) const {
  Json file;
  file["mcpServers"][name] = {{"url", url}, {"headers", {{"X-API-Key", key}}}};
  require(write_atomically(mcp_config, dump(file)));
}

std::optional<Outcome> signal_at(Cloud& cloud, const Machine& machine, const Words& arguments, int nth, int signal,
                                 bool request_lands) {
  struct Shared {
    std::promise<Invocation*> started;
    std::shared_future<Invocation*> run = started.get_future();
    std::mutex mutex;
    int seen = 0;
  };
  const auto shared = std::make_shared<Shared>();
  cloud.on_request([=, &cloud](const net::Request& request) -> Answer {
    const std::scoped_lock lock(shared->mutex);
    if (++shared->seen != nth) return cloud.serve(request);
    net::Response response = request_lands ? cloud.serve(request) : net::Response{.status = 503};
    shared->run.get()->signal(signal);
    return response;
  });
  const auto run = machine.start(arguments);
  shared->started.set_value(run.get());
  const Outcome outcome = run->finish();
  cloud.on_request(nullptr);
  const std::scoped_lock lock(shared->mutex);
  return std::exchange(shared->seen, nth) < nth ? std::nullopt : std::optional(outcome);
}

}  // namespace smoke::rig
