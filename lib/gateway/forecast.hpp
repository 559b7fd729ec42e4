// What a run would do on the gateway, for --dry-run. Nothing here writes a file, or sends ARM anything but a GET.
#pragma once

#include "gateway/context.hpp"
#include "plan/source.hpp"

namespace smoke::gateway {

/// What `Installer::prepare` would do for the connector. Any thread may call it.
Result<Forecast> forecast_install(GatewayContext& context, const std::string& api_name);

}  // namespace smoke::gateway
