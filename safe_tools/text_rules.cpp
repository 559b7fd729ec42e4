#include "base/text.hpp"
#include "cause/classifier.hpp"
#include "safe_tools/results.hpp"

namespace smoke::safe_tools {
namespace {

/// A pattern for the start of a text, past any emoji or Markdown. It may use these names in braces.
Regex compile_opening(Symptoms symptoms, std::string pattern) {
  using enum cause::Column;
  static const std::string outage = cause::pattern_of(Cause::outage, {codes, english});
  static const std::string locked_out = cause::pattern_of(Cause::credentials, {codes, english});
  static const std::string not_set_up = cause::pattern_of(Cause::needs_setup, {english});
  static const std::string failed = cause::pattern_of(Cause::unknown, {other_languages});
  static const std::string trouble = cause::pattern_of(Cause::outage, {other_languages}) + "|" +
                                     cause::pattern_of(Cause::credentials, {other_languages});
  const auto if_any = [&](std::string_view symptom) { return symptoms == Symptoms::some ? symptom : "(?!)"; };
  const std::pair<std::string_view, std::string_view> parts[] = {
      {"{few words}", R"((?:(?!(?:no|and|of|zero|last|latest|recent|previous|top|common)\b)[\w'`.-]*[a-z'`] ){0,3})"},
      {"{stop}", R"((?=[*\]]*+ ?(?:$|[\n.:;,!(]|- |(?:with|while|when|during|for|to|after|because|due|by|at)\b)))"},
      {"{could not}",
       R"((?:(?:sorry, )?(?:I|we) (?:was |were |am )?)?(?:unable to|could ?n.t|could not|cannot|can.t))"},
      {"{log line}", R"(\W?(?:\d{4}-\d\d-\d\d|\d\d:\d\d:\d\d|(?-i:INFO|WARN|WARNING|DEBUG|LOG)\b))"},
      {"{heading}", R"((?:#+ [^\n]{1,60}|[^\n]{1,60}(?::|\.\.\.))\n+)"},
      {"{short}", R"((?![\s\S]{600})(?!(?:[^\n]*\n){4}))"},
      {"{advice}", R"((?:please|make sure|ensure|check|verify|run|install|open|start|set|try)\b)"},
      {"{sequel}", error_sequel},
      {"{socket error}", if_any(system_error)},
      {"{outage}", if_any(outage)},
      {"{locked out}", if_any(locked_out)},
      {"{not set up}", if_any(not_set_up)},
      {"{failed, not in English}", failed},
      {"{trouble, not in English}", if_any(trouble)},
  };
  for (const auto& [name, part] : parts) pattern = replace_all(pattern, name, part);
  return Regex(R"((?i)^(?!\s*[-*] )[^\w"<]{0,16}(?:)" + pattern + ")");
}

std::vector<TextRule> compile_rules(Symptoms symptoms) {
  using enum ResultKind;
  const auto opening = std::bind_front(compile_opening, symptoms);
  return {
      {work,
       "a denial",
       opening(R"((?:error|exception)\W+(?:none|no|no errors?|0|null|n/a|false)\W*(?:\n|$|, '))"),
       {"Error: none", "error: 0\nwarning: 2"}},
      {work,
       "an explanation",
       opening(R"([^\n.,]{0,100}\b(?:how to|what to|explained|means|)"
               R"((?:occurs|happens|thrown|raised|returned) (?:when|if))\b)"),
       {"# Error: ENOENT explained", "401 Unauthorized means that the key is wrong.",
        "Failed to fetch: what to check"}},
      {work,
       "a log",
       opening(R"((?:[^\n]*\n)?{log line}[^\n]*\n|[^\n]*\n{log line})"),
       {"ERROR: connection refused\nINFO: retrying",
        "2025-01-01 ERROR connect ECONNREFUSED ::1:80\n2025-01-01 INFO up"}},
      {work,
       "lines of one form",
       opening(
           R"([^\n]*\(#\d+[^\n]*\n[^\n]*\(#\d|([45]\d\d) [^\n]*\n(?:[^#\n]*\n){0,9}?#* ?(?!\1)[45]\d\d (?-i:[A-Z])|)"
           R"((?![^\n]*(?:{socket error}|error \w+ing\b))(?:[^\n]*\)\n(?!{sequel})[^\n]*\)(?:\n|$)|)"
           R"([^\n]* ([-|]) [^\n]*\n(?!{sequel})[^\n]* \2 ))"),
       {"Connection refused on start (#4)\nError in the footer (#5)", "Access Denied (2019)\nCalm Seas (1999)",
        "Failed to pay the dock - due Monday\nPaint the hull - due Friday", "401 Unauthorized\n403 Forbidden",
        "## 401 Unauthorized\nNo token.\n\n## 403 Forbidden\nNo scope."}},
      {work,
       "an article",
       opening(
           R"([^\n:]{1,80}\n\n[^\n]*\bthis (?:guide|article|tutorial|page|section) (?:explains|describes|shows|covers))"),
       {"# Login failed\n\nCheck your key. This page shows where it is."}},
      {doubtful,
       "an empty answer called an error",
       opening(R"((?:error:? |failed to find )(?:no|any)(?: \w+)? (?:results?|matches|items|records|data)\b[^\n:]*$)"),
       {"Error: No results found for your search."}},
      {failure,
       "a label such as \"Error:\"",
       opening(R"({few words}[\w.]*(?:error|exception)(?: \[?(?:code:? )?-?\d{3,}\]?| \(\w[^\n)]*\))?[*\]']*+ ?)"
               R"((?::(?! ?\d\d?\b)|[!\n]|- |'[45]\d\d |$)|)"
               R"((?:error|fatal)\]|(?:fatal|panic|failed|failure):(?! ?\d)|Traceback \(most recent|)"
               R"(SQLSTATE\[|ORA-\d{5}:|(?:<\?xml[^>]*>\s*)?<Error(?:Response)?[ >]|)"
               R"((?:错误|エラー|오류|fehler|erreur|erro|ошибка|Ошибка) ?(?::|：))"),
       {"Error: fetch failed", "API error: 500 Internal Server Error", "❌ **Configuration Error**\n\nNo site is set.",
        "TypeError: x is undefined", "MCP error -32603: boom", "[ERROR] no workspace", "fatal: not a git repository",
        "Traceback (most recent call last):", "错误：请求超时", "SQLSTATE[HY000] [2002] Connection refused",
        "<?xml version=\"1.0\"?>\n<Error><Code>AccessDenied</Code></Error>"}},
      {failure,
       "a report of an error",
       opening(R"(error (?!(?:handl|track|report|logg|monitor|group|budget)ing\b)(?:\w+ing|while|during|when|from)\b|)"
               R"(error (?:in|on|with) [^\n:]{1,60}:|(?:sorry, |oops\W+)?something went wrong|)"
               R"((?:an? )?(?:(?!no )\w+ ){0,2}(?:error|exception) (?:has )?occurred|)"
               R"((?:there was|(?:I |we )?encountered) an? (?:\w+ )?(?:error|problem))"),
       {"Error listing boats: no dock", "Error in list_boats: boom", "An unexpected error occurred.",
        "Sorry, something went wrong."}},
      {failure,
       "a step that failed",
       opening(
           R"(failed to \w|{could not} (?:connect|reach|fetch|get|retrieve|list|load|read|search|query|access|open|)"
           R"(authenticate|execute|initiali[sz]e|start|launch|complete|process|obtain|make|establish)\b|)"
           R"({few words}(?:request|fetch|call|connection|query|search|lookup|operation|execution|initiali[sz]ation))"
           R"((?: to \S+)? (?:has )?failed{stop})"),
       {"Failed to list boats", "Could not retrieve the boats.", "Request failed with status code 401",
        "request to http://dock/boats failed, reason: closed", "Tool 'list_boats' execution failed: boom"}},
      {failure,
       "refused credentials",
       opening(
           R"((?:you are |you're )?{few words}{locked out}(?: (?:was )?(?:provided|found|set|configured))?{stop}|)"
           R"(please (?:log ?in|sign in|(?:re-?)?authenticate|(?:set|provide|configure) [^\n.]{0,40}(?:key|token))\b)"),
       {"Authentication failed. Check the API key.", "Invalid API key", "DOCK_API_KEY environment variable is not set",
        "Your session has expired.", "Please log in first."}},
      {failure,
       "an HTTP error",
       opening(
           R"((?:<[^\n]{0,200}?\s*<title>)?(?:HTTP\S* |status(?: code)?:? )?[45]\d\d\W{1,3})"
           R"((?:{outage}|{locked out}|bad request|not found|(?:client|server) error)|HTTP\S* [45]\d\d{stop}|)"
           R"({few words}(?:returned|responded with) (?:an? )?(?:HTTP |status |code |error )*[45]\d\d(?! (?-i:[a-z])))"),
       {"503 Service Unavailable", "HTTP 500: oops", "<html><head><title>502 Bad Gateway</title>",
        "The API returned status 404"}},
      {failure,
       "an outage",
       opening(
           R"({few words}{outage}{stop}|(?:not connected|no (?:active )?connection){stop}|)"
           R"({few words}(?:database|server|service|api|back.?end|upstream|client|browser) (?:is )?(?:\w+ly )?)"
           R"((?:down|offline|unavailable|unreachable|not (?:available|running|responding|connected|configured|initiali[sz]ed)){stop})"),
       {"socket hang up", "Rate limit exceeded. Try again later.", "The database is currently unavailable.",
        "Not connected to a cluster."}},
      {work,
       "a list or a record",
       opening(
           R"(found(?! 0| no)|(?:showing|here (?:is|are)|(?:search )?results?|title|subject|last|latest|recent|top|)"
           R"(troubleshooting|known issues|faq)\b(?![^\n]*\n[^\w*-]*error\b)|)"
           R"([1-9]\d*[.)]? |{log line}|[^\n]{0,40}(?:#|(?-i:[A-Z]{2})-)\d+\b)"),
       {"Found 1 issue: TypeError: fetch failed", "Last error: connect ECONNREFUSED 10.0.0.1:80",
        "WEB-1 TypeError: fetch failed (31 events)"}},
      {failure,
       "a network error",
       opening(R"((?![\s\S]{800})(?:[^\n]*\n+(?![-*|] |\d+[.)] )){0,6}?(?!if |when )[^\n`|]*?)"
               R"((?:(?<![,"]){socket error}|(?:error|failed|unable)\b[^\n`]*: "?(?:{socket error}|{outage})))"),
       {"connect ECONNREFUSED 127.0.0.1:5432", "This server is deprecated.\n\nFailed to list boats: fetch failed",
        "No boats (getaddrinfo ENOTFOUND dock.example)"}},
      {failure,
       "an error under a heading",
       opening(R"({heading}\W{0,4}(?:error:|failed to )[^\n]*(?:{outage}|{locked out})[^\n]*$)"),
       {"Boats:\n\nError: 401 Unauthorized", "# Boats\nError: the database is locked"}},
      {failure,
       "a problem and advice",
       opening(
           R"({short}(?!if |when )[^\n.]{0,100}?(?:{outage}|{locked out}|{not set up})[^\n.]{0,60}[.!]\s+{advice})"),
       {"The browser add-on is not connected. Make sure that it is running."}},
      {failure,
       "a first clause that tells of failure, in another language",
       opening(R"({short}(?:(?!：|，)[^\n:,]){0,200}?{failed, not in English})"),
       {"Erro ao listar barcos: fetch failed", "地图 API 请求失败：INVALID_USER_KEY", "船の取得に失敗しました"}},
      {doubtful,
       "words of failure in another language",
       opening(R"({short}[^\n]{0,200}?{failed, not in English})"),
       {"Tarefas: corrigir erro ao salvar, pintar o casco", "订单：已支付 120 单，3 单支付失败。"}},
      {doubtful,
       "a line that ends with an HTTP error",
       opening(R"([^\n]{1,200} (?:40[13]|50[0-4]) (?:{outage}|{locked out})\.?$)"),
       {"Die API antwortete mit 401 Unauthorized", "L'API a renvoyé 503 Service Unavailable"}},
      {doubtful,
       "a sign of trouble in a short text",
       opening(
           R"({short}(?:(?=[^\n]*[^\x00-\x7f]{9})[^\n]*?(?:{outage}|{locked out})|[^\n]*?(?:{trouble, not in English})))"),
       {"APIから 401 Unauthorized が返されました", "请先登录"}},
      {doubtful,
       "a page that asks to sign in",
       opening(R"(<(?:!doctype|html)[\s\S]*?<title>[^<]{0,40}\b(?:sign.?in|log.?in|access denied|just a moment)\b)"),
       {"<!DOCTYPE html>\n<html><head><title>Dock - Log in</title>"}},
      {doubtful,
       "the debug output of a program",
       opening(R"((?:undefined|object Object\])$|[\w/]*sh: [^\n]*not found$)"),
       {"undefined", "[object Object]", "/bin/sh: 1: dock: not found"}},
      {work, "an empty answer", opening(R"({could not} find (?:any|a match|results))"), {"Could not find any boats."}},
      {doubtful,
       "words of failure",
       opening(R"({could not} \w|(?:not found|invalid \w+|timed? ?out){stop}|{few words}not configured{stop})"),
       {"Could not compute the hull.", "Not found", "Invalid request: see the docs"}},
  };
}

}  // namespace

std::span<const TextRule> text_rules(Symptoms symptoms) {
  if (symptoms == Symptoms::some) {
    static const auto whole = compile_rules(symptoms);
    return whole;
  }
  static const auto shorter = compile_rules(symptoms);
  return shorter;
}

}  // namespace smoke::safe_tools
