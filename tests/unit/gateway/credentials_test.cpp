#include "gateway/credentials.hpp"

#include "support/test.hpp"

namespace smoke::gateway {
namespace {

TEST_CASE("az is asked for its cached token, unless another audience is needed") {
  const auto [audience, words] = GENERATE(table<std::string, std::string>({
      {"https://management.azure.com/", ""},
      {"https://management.usgovcloudapi.net/", "--resource https://management.usgovcloudapi.net/ "},
      {"https://apihub.azure.com/.default", "--scope https://apihub.azure.com/.default "},
  }));
  CHECK(join(az_command({audience, "s1"}), " ") ==
        "az account get-access-token " + words + "--subscription s1 --output json --only-show-errors");
}

}  // namespace
}  // namespace smoke::gateway
