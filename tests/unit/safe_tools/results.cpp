#include "safe_tools/results.hpp"

#include "tools.hpp"

namespace smoke::safe_tools {
namespace {

Json result_of(const std::vector<std::string>& texts) {
  Json result = {{"content", Json::array()}};
  for (const std::string& text : texts) result["content"].push_back({{"type", "text"}, {"text", text}});
  return result;
}

ResultKind reading_of(const std::string& text, const std::string& name = "list_boats") {
  return appraise(tool(name), result_of({text})).reading;
}

}  // namespace

TEST_CASE("each rule for text decides its own examples") {
  for (const TextRule& rule : text_rules()) {
    for (const TextForm& form : rule.forms) {
      const std::string_view example = form.example;
      CAPTURE(example);
      CHECK(compile_forms({&form, 1}).matches(example));
      const Appraisal appraisal = appraise(tool("list_boats"), result_of({std::string(example)}));
      CHECK(appraisal.reading == rule.reading);
      CHECK(std::ranges::find_if(text_rules(), [&](const TextRule& one) {
              return one.pattern.matches(example);
            })->sign == rule.sign);
    }
  }
}

TEST_CASE("more texts of each form") {
  using enum ResultKind;
  const auto [reading, texts] = GENERATE(table<ResultKind, Texts>({
      {work,
       {"error: 0\nwarning: 2", "# Error: ENOENT explained", "Failed to fetch: what to check",
        "401 Unauthorized\n403 Forbidden"}},
      {doubtful,
       {"订单：已支付 120 单，3 单支付失败。", "L'API a renvoyé 503 Service Unavailable", "undefined", "Not found"}},
      {failure,
       {"Error: fetch failed", "API error: 500 Internal Server Error", "❌ **Configuration Error**\n\nNo site is set.",
        "TypeError: x is undefined", "Request failed with status code 401", "Invalid API key",
        "DOCK_API_KEY environment variable is not set", "Your session has expired.", "503 Service Unavailable",
        "socket hang up", "connect ECONNREFUSED 127.0.0.1:5432", "# Boats\nError: the database is locked",
        "Erro ao listar barcos: fetch failed", "船の取得に失敗しました"}},
  }));
  for (const std::string& text : texts) {
    CAPTURE(text);
    CHECK(reading_of(text) == reading);
  }
}

TEST_CASE("a result that is plainly a failure") {
  const std::string text = GENERATE(
      "### Error\nThe browser is gone.", "Dock API Error (401): bad key", "Error 500: oops", "Search failed: no index",
      "requests.exceptions.ConnectionError: HTTPSConnectionPool(host='dock')", "401 Unauthorized", "Unauthorized",
      "Access denied for user 'app'", "No API key provided.", "API key not configured. Set DOCK_KEY.",
      "Error: cannot list boats.\n\nTry this:\n1. Check the key\n2. Check the network", "Connection refused",
      "Error: fetch failed. This usually means that the network is down.", "Internal Server Error",
      "<urlopen error [Errno -3] Temporary failure in name resolution>", "timeout of 5000ms exceeded",
      "Get \"https://dock/boats\": dial tcp: lookup dock: no such host", "Database connection failed",
      "Found 0 boats. Error: connect ECONNREFUSED 127.0.0.1:80", "Results for test:\n\nError: fetch failed",
      "Results:\n{\"error\": \"getaddrinfo ENOTFOUND dock\"}", "Client error '401 Unauthorized' for url 'http://dock'",
      "no healthy upstream", "database is locked", "sorry, too many clients already", "certificate has expired",
      "You have exceeded your daily quota.",
      "upstream connect error or disconnect/reset before headers. reset reason: overflow",
      "The connection to the server dock:8080 was refused - is it up?",
      "The security token included in the request is expired", "Failed to list boats\nconnect ECONNREFUSED ::1:80",
      "Error: no dock (7)\n    at list (boats.js:1:2)", "Authentication failed\n\nPlease check the key.",
      R"({"errno": -111, "code": "ECONNREFUSED", "syscall": "connect", "address": "::1", "port": 80})",
      "{'error': 'no dock'}", R"("Error: no dock")", R"({"error": "fetch failed"})", R"([{"error": "no dock"}])",
      R"({"error": {"code": 401, "message": "Who?"}})", R"({"ok": false, "error": "invalid_auth"})",
      R"({"success": false, "message": "No dock", "data": null, "requestId": "7"})", R"({"success": false})",
      R"({"status": "error", "message": "No dock"})", R"({"statusCode": 503, "message": "Later"})",
      R"({"title": "Unauthorized", "status": 401, "detail": "Who?"})", R"({"message": "Bad credentials"})",
      R"({"error": "fetch failed", "query": "test", "results": [], "total": 0})", R"({"result": "Error: no dock"})",
      R"({"data": null, "errors": [{"message": "No dock"}]})", R"({"success": true, "data": {"error": "no dock"}})",
      R"({"name": "AxiosError", "message": "Network Error", "code": "ERR_NETWORK"})", R"({"error": "找不到码头"})",
      R"({"jsonrpc": "2.0", "id": 1, "error": {"code": -32603, "message": "boom"}})",
      R"({"boats": [], "summary": {"boats": 0}, "errors": ["boats: Error: fetch failed"]})",
      R"({"imap": {"connected": false, "error": "ECONNREFUSED"}, "version": "1"})",
      R"({"content": [], "isError": true})",
      R"({"status": "unhealthy", "message": "connect ECONNREFUSED 127.0.0.1:5432", "pool": 4, "region": "eu"})");
  CAPTURE(text);
  CHECK(reading_of(text) == ResultKind::failure);
}

TEST_CASE("a result that is only about failures, or is empty") {
  const std::string text = GENERATE(
      "", "[]", "{}", "No boats found.", "No errors.", "No error occurred.", "Errors: 0", "Error rate: 0.2%",
      "Error handling in Go: a guide", "Error tracking is on.", "Error budget: 99%", "Failed jobs: 3",
      "Failed: 2\nPassed: 9", "3 tests failed.", "Build failed: 3 tests are red", "Last request failed: yesterday",
      "500 boats", "404 pages found", "The search returned 500 boats.", "Connection refused errors fell by half.",
      "Forbidden City, Beijing", "Unauthorized access attempts: 0", "Exception reports are sent weekly.",
      "Standard error: 0.03", "Trial and Error: a memoir", "Mean squared error: 1.5", "Fix ECONNREFUSED on start",
      "失败：3", "服务运行正常，未发现异常。", "错误处理指南：如何重试", "找到 2 个问题：\n1. 登录失败：密码错误",
      "Erros comuns: 12", "# Set-up\nIf you see connect ECONNREFUSED, start the database.",
      "Found 2 pages.\n1. Fixing \"Authentication failed\" on push\n2. What ECONNREFUSED means",
      "Open issues:\n- TypeError: fetch failed\n- connect ECONNREFUSED 10.0.0.1:80", "- Error: a\n- Error: b",
      "Title: Error: connect ECONNREFUSED\nURL: https://example.com/1",
      "| id | title |\n| 1 | TypeError: fetch failed |", "If you see `connect ECONNREFUSED`, start the database.",
      "id,error\n1,connect ECONNREFUSED ::1:80\n2,none",
      R"({"issues": [{"id": "WEB-1", "title": "TypeError: fetch failed"}], "error": null})",
      R"({"id": "job-7", "status": "failed", "error": "connect ECONNREFUSED 10.0.0.1:80"})",
      R"({"status": "error", "message": "Out of memory", "createdAt": 1})", R"({"jobId": 7, "success": false})",
      R"({"error": 3, "warning": 5})", R"({"error": "", "boats": []})", R"({"error": "none"})", R"({"errors": []})",
      R"({"errors": [{"id": 1, "message": "fetch failed"}]})", R"({"status": "failed", "passed": 10, "failed": 2})",
      R"({"error": {"count": 3}, "info": {"count": 9}})", R"({"level": "error", "message": "fetch failed"})",
      R"([{"error": "a"}, {"error": "b"}])",
      R"({"results": [{"title": "Authentication failed", "url": "https://example.com"}]})",
      R"({"data": [{"message": "Error: no dock"}]})", R"({"code": 200, "message": "OK"})");
  CAPTURE(text);
  CHECK(reading_of(text) == ResultKind::work);
}

TEST_CASE("a result that may be either") {
  const std::string text = GENERATE(
      std::string(R"({"boats": ["Ada"], "error": "one dock did not answer"})"), R"({"status": "unhealthy"})",
      R"({"connected": false})", R"({"boats": ["Ada"], "lastRun": {"status": "failed", "error": "ECONNREFUSED"}})",
      R"({"imap": {"name": "imap", "connected": false, "error": "ECONNREFUSED"}})",
      R"({"checks": [{"name": "imap", "connected": false, "error": "ECONNREFUSED"}]})",
      "Failed to pay the dock\nPaint the hull", "Rate limit exceeded\n\nEach key may make 60 requests a minute.",
      "Error: no such file\n\n" + std::string(5000, 'a'));
  CAPTURE(text);
  CHECK(reading_of(text) == ResultKind::doubtful);
}

TEST_CASE("of a part that reports an outage, only the error is quoted") {
  const std::string text = R"({"bank": {"connected": false, "error": "Invalid credentials", "iban": "DE44"}})";
  const Appraisal appraisal = appraise(tool("get_status"), result_of({text}));
  CHECK(appraisal.reading == ResultKind::failure);
  CHECK(appraisal.said == "Invalid credentials");
}

TEST_CASE("a tool that reads failures gets the benefit of the doubt, but not for an outage") {
  CHECK(reading_of("TypeError: x is undefined", "get_last_error") == ResultKind::doubtful);
  CHECK(reading_of(R"({"errors": [{"message": "TypeError: fetch failed"}]})", "list_errors") == ResultKind::work);
  CHECK(reading_of("Traceback (most recent call last):", "get_traceback") == ResultKind::doubtful);
  CHECK(reading_of("Error: fetch failed", "list_errors") == ResultKind::failure);
  CHECK(reading_of(R"({"error": "no dock"})", "list_errors") == ResultKind::failure);
}

TEST_CASE("structured content and later blocks are read, but not the items of a list") {
  const auto reading = [](const Json& result) { return appraise(tool("list_boats"), result).reading; };
  CHECK(reading(json(R"({"content": [], "structuredContent": {"error": "no dock"}})")) == ResultKind::failure);
  CHECK(reading(json(R"({"content": [{"resource": {"text": "Error: no dock"}}]})")) == ResultKind::failure);
  CHECK(reading(json(R"({"content": [], "is_error": true})")) == ResultKind::failure);
  CHECK(reading(json(R"({"content": [], "is_error": false})")) == ResultKind::work);
  CHECK(reading(result_of({"This server is deprecated.", "Failed to list boats"})) == ResultKind::failure);
  CHECK(reading(result_of({"Found 1 issue:", "TypeError: fetch failed"})) == ResultKind::work);
  CHECK(reading(result_of({"Ada", "Bea", "Error: Cy", "Di"})) == ResultKind::work);
}

TEST_CASE("a failure's place decides what it is") {
  std::vector<std::string> failures;
  for (const TextRule& rule : text_rules()) {
    for (const TextForm& form : rule.forms) {
      if (rule.reading == ResultKind::failure) failures.emplace_back(form.example);
    }
  }
  check_property("alone or wrapped it fails, and as a row it does not", [&](const std::string& noise) {
    const std::string failure = *rc::gen::elementOf(failures);
    const std::string field = *rc::gen::element<std::string>("error", "message", "result", "text");
    RC_ASSERT(reading_of(dump({{field, failure}})) == ResultKind::failure);
    const Json row = {{"id", 1}, {field, failure}, {"note", noise}};
    RC_ASSERT(reading_of(dump(row)) == ResultKind::work);
    RC_ASSERT(reading_of(dump({{"rows", Json::array({row})}})) == ResultKind::work);
    RC_ASSERT(reading_of("Found 2 issues:\n1. " + failure + "\n2. " + noise) == ResultKind::work);
  });
}

}  // namespace smoke::safe_tools
