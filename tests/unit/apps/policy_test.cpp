#include "apps/policy.hpp"

#include "support/test.hpp"

namespace smoke::apps {
namespace {

Policy declaring(const Texts& origins) { return Policy::read({{"connectDomains", origins}}, "ui://a").value(); }
bool reaches(const Policy& policy, const std::string& url) { return policy.declares(net::Url::parse(url).value()); }

TEST_CASE("an origin covers its own host, scheme and port, and no other") {
  const Policy policy = declaring({"https://a.example", "https://*.b.example:8443"});
  CHECK(reaches(policy, "https://a.example/x"));
  CHECK(reaches(policy, "https://c.b.example:8443/"));
  for (const auto* url : {"http://a.example/", "https://a.example:444/", "https://xa.example/",
                          "https://b.example:8443/", "https://xb.example:8443/", "https://a.example.test/"}) {
    CAPTURE(url);
    CHECK_FALSE(reaches(policy, url));
  }
}

TEST_CASE("a remote server's app does not reach this machine, whatever it declares") {
  Policy policy = declaring({"*", "http://localhost:3000", "http://127.0.0.1:3000"});
  CHECK(reaches(policy, "http://localhost:3000/"));
  policy.keep_from_local_network();
  for (const auto* url :
       {"http://localhost:3000/", "http://a.localhost./", "http://127.0.0.1:3000/", "http://[::1]/"}) {
    CAPTURE(url);
    CHECK_FALSE(reaches(policy, url));
  }
  CHECK(reaches(policy, "https://a.example/"));
  CHECK_FALSE(contains(policy.header(), ":3000"));
  CHECK_FALSE(contains(policy.proxy_bypass(), ":3000"));
}

TEST_CASE("a policy cannot open files, or add a directive") {
  CHECK_FALSE(contains(declaring({"file:", "file:///a"}).header(), "file:"));
  CHECK_FALSE(Policy::read({{"connectDomains", Texts{"a.example; script-src *"}}}, "ui://a").has_value());
}

}  // namespace
}  // namespace smoke::apps
