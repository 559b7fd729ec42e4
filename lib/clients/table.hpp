// The one table of clients: the apps that --client names, the SDKs that many are built on, and the services behind
// them.
#pragma once

#include <array>

#include "base/finding.hpp"

namespace smoke::clients {

/// How an app opens a session and calls a tool. The defaults are those of the official TypeScript SDK.
struct Manners {
  int first_id = 0;
  bool roots = false;  ///< these four are the capabilities that it announces
  bool sampling = false;
  bool elicitation = false;
  bool apps = false;
  std::string_view call_meta = "{}";  ///< what it puts in the `_meta` of a call, besides a progress token
  bool starts_in_root = false;        ///< it starts a command in the root folder, and ignores "cwd"
};

/// One row of the table.
struct ClientInfo {
  enum class Role {
    app,      ///< people use it, and --client can name it
    library,  ///< we cannot list all the apps that depend on it, so what it refuses is always worth a warning
    service,  ///< a model API or a directory. Its rules are shown when --client names an app that it serves
  };

  ClientKind kind;
  std::string_view name;  ///< in --client, in the JSON report and in the tables of rules
  std::string_view label;
  Role role = Role::app;
  Manners manners;
  std::optional<ClientKind> built_on;  ///< it refuses what that one refuses, unless it is known to cope
  std::string_view serves;             ///< the names of a service's apps
};

const ClientInfo& info_of(ClientKind client);
std::optional<ClientKind> client_named(std::string_view name);
/// The clients in a text such as "ts1 claude-code". Throws on an unknown name.
Clients clients_named(std::string_view names);
/// What `--client all` stands for.
Clients all_apps();
Texts names_of(const Clients& clients);
/// "Codex", or "Codex, Cursor and opencode".
std::string list_labels(const Clients& clients);

inline const Clients typescript{ClientKind::ts1, ClientKind::ts2};
inline const Clients official{ClientKind::ts1, ClientKind::ts2, ClientKind::python};

}  // namespace smoke::clients
