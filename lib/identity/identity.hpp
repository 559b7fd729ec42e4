// What tells one server from another, in a run, a baseline and a saved report.
#pragma once

#include "base/encoding.hpp"

namespace smoke {

/// A server is its name and its address. In a saved file, any field but `name` may be empty.
struct ServerIdentity {
  std::string id;    ///< a hash of its name; for a URL or command with no name, a hash of that
  std::string name;  ///< a config entry's key, a connector's name, a URL or a program's name
  std::string display_name;
  std::string address;                 ///< its URL, its command line or its gateway; empty if that cannot be read
  std::string address_id;              ///< a hash of the address, which stays the same when a credential in it changes
  bool name_may_hold_secrets = false;  ///< it is a URL or a command. Any other name is never masked
};

/// The same for one text in every run.
inline std::string id_for(std::string_view text) { return hex(sha256(text).substr(0, 7)); }

/// The address of every server of an Azure connector gateway, whose endpoints change with each install.
inline std::string gateway_address(const std::string& gateway, const std::string& resource_group) {
  return "gateway " + gateway + " in " + resource_group;
}

}  // namespace smoke
