// Connections that one probe leaves open for the next on its thread, which spares a gateway most handshakes.
#pragma once

#include <memory>
#include <string>
#include <utility>

namespace smoke::net {

/// A libcurl multi handle, which owns the connections of its transfers.
using Pool = std::shared_ptr<void>;
Pool new_pool();

/// The open connections to the last origin that a thread talked to.
class Connections {
 public:
  /// Those to any other origin are closed.
  Pool to(const std::string& origin) {
    if (std::exchange(origin_, origin) != origin) pool_ = new_pool();
    return pool_;
  }
  void close() { *this = {}; }

 private:
  std::string origin_;
  Pool pool_;
};

}  // namespace smoke::net
