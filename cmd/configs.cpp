// mcp-smoke configs [FILE ...] [--json]
#include "base/codes.hpp"
#include "base/shell.hpp"
#include "cmd/commands.hpp"
#include "config/specs.hpp"
#include "report/wording.hpp"

namespace smoke::cmd {
namespace {

/// A config file that was found, with its servers or why it cannot be read.
struct ListedFile {
  Path path;
  Result<config::Config> config;
};

/// How a server is reached, as the list shows it.
struct Address {
  std::string transport;  ///< "auto" if it would be detected
  std::string endpoint;
};

std::optional<Address> address_of(const ServerSpec& server) {
  if (!server.endpoint) return std::nullopt;
  if (const auto* command = std::get_if<Command>(&*server.endpoint)) return Address{"stdio", shell_join(command->argv)};
  const auto& http = std::get<mcp::HttpEndpoint>(*server.endpoint);
  return Address{std::string(http.transport ? name_of(*http.transport) : "auto"), http.url.text};
}

Json findings_json(const Findings& findings) {
  Json list = Json::array();
  for (const Finding& finding : findings) {
    list.push_back({{"code", finding.code},
                    {"severity", report::severity(finding)},
                    {"message", finding.message},
                    {"hint", finding.hint}});
  }
  return list;
}

Json listing_json(const ListedFile& file) {
  const config::Config config = file.config.value_or(config::Config());
  Json servers = Json::array();
  for (const ServerSpec& server : config.servers) {
    const auto address = address_of(server);
    servers.push_back({{"name", server.identity.name},
                       {"displayName", server.identity.display_name},
                       {"transport", address ? Json(address->transport) : Json()},
                       {"endpoint", address ? Json(address->endpoint) : Json()},
                       {"findings", findings_json(server.findings)}});
  }
  return {{"path", file.path.string()},
          {"client", config.client.empty() ? Json() : Json(config.client)},
          {"findings", findings_json(file.config ? Findings() : Findings{file.config.error()})},
          {"servers", std::move(servers)}};
}

void show_file(Console& console, const ListedFile& file) {
  const auto show = [&](std::string_view indent, const Finding& finding) {
    if (finding.effect == Effect::note) return console.say("{}{}", indent, finding.message);
    console.say("{}{}: {}", indent, report::severity(finding), finding.message);
    if (!finding.hint.empty()) console.say("{}{}", indent, finding.hint);
  };
  const std::string client = file.config ? file.config->client : "";
  console.say("{}{}", file.path.string(), client.empty() ? "" : fmt::format("  ({})", client));
  if (!file.config) return show("  ", file.config.error());

  size_t width = 0;
  for (const ServerSpec& server : file.config->servers) width = std::max(width, server.identity.display_name.size());
  for (const ServerSpec& server : file.config->servers) {
    const auto address = address_of(server).value_or(Address{"-"});
    console.say("  {}", trim(fmt::format("{:<{}}  {:<5}  {}", server.identity.display_name, std::min<size_t>(width, 24),
                                         address.transport, excerpt(address.endpoint))));
    for (const Finding& finding : server.findings) show("      ", finding);
  }
}

}  // namespace

Result<Exit> configs(Run& run, const Options& options) {
  if (!options.command.empty()) return cannot_run("configs takes files, and starts no command.");
  config::Variables variables(our_environment(), run.secrets);
  TRY(variables.load(options.variables, options.env_files));
  const bool named = !options.operands.empty();
  if (!std::ranges::all_of(options.operands, [](const std::string& operand) { return file_exists(operand); }))
    return cannot_run("One of the arguments is not a file.\nconfigs takes config files, or nothing to look for them.");

  // Nothing is printed until every file has been read, and so every secret is known.
  std::vector<ListedFile> files;
  for (const Path& path : named ? std::vector<Path>(options.operands.begin(), options.operands.end())
                                : config::usual_config_files(variables)) {
    auto config = config::read_config_file(path, variables);
    const bool has_no_servers = !config && config.error().is(code::run_refused);
    if (named || !has_no_servers) files.push_back({path, std::move(config)});
  }

  if (options.outputs.json) {
    Json list = Json::array();
    for (const ListedFile& file : files) list.push_back(listing_json(file));
    run.console.print_json({{"files", std::move(list)}});
  } else {
    for (const ListedFile& file : files) {
      show_file(run.console, file);
      run.console.say("");
    }
    run.console.say("{}", files.empty() ? "No client's config with MCP servers is in this folder or your home folder."
                                        : "Nothing was started or contacted. To test a file's servers: mcp-smoke FILE");
  }
  const bool all_read = std::ranges::all_of(files, [](const ListedFile& file) { return file.config.has_value(); });
  return all_read || !named ? Exit::passed : Exit::unusable;
}

}  // namespace smoke::cmd
