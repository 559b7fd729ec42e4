// How a text begins if it is an error, and how it begins if it is only about errors.
#include "base/text.hpp"
#include "cause/classifier.hpp"
#include "safe_tools/results.hpp"

namespace smoke::safe_tools {
namespace {

/// A part that a form may use by its name.
struct NamedPart {
  std::string_view name;
  std::string_view pattern;
};

constexpr auto named_parts = std::to_array<NamedPart>({
    // "Dock API ", but not "No " or "Last "
    {"{few words}", R"((?:(?!(?:no|and|of|zero|last|latest|recent|previous|top|common)\b)[\w'`.-]*[a-z'`] ){0,3})"},
    // The end of a phrase: "." or "while"
    {"{stop}", R"((?=[*\]]*+ ?(?:$|[\n.:;,!(]|- |(?:with|while|when|during|for|to|after|because|due|by|at)\b)))"},
    // "Sorry, I was unable to"
    {"{could not}", R"((?:(?:sorry, )?(?:I|we) (?:was |were |am )?)?(?:unable to|could ?n.t|could not|cannot|can.t))"},
    // "TypeError", "error -32603", "Error (timeout)"
    {"{error name}", R"([\w.]*(?:error|exception)(?: \[?(?:code:? )?-?\d{3,}\]?| \(\w[^\n)]*\))?[*\]']*+ ?)"},
    // "HTTP 503 ", "<title>502 "
    {"{status}", R"((?:<[^\n]{0,200}?\s*<title>)?(?:HTTP\S* |status(?: code)?:? )?[45]\d\d\W{1,3})"},
    // "The database is currently "
    {"{service is}", R"((?:database|server|service|api|back.?end|upstream|client|browser) (?:is )?(?:\w+ly )?)"},
    // A timestamp, or "INFO"
    {"{log line}", R"(\W?(?:\d{4}-\d\d-\d\d|\d\d:\d\d:\d\d|(?-i:INFO|WARN|WARNING|DEBUG|LOG)\b))"},
    // "# Boats" or "Boats:", on a line of its own
    {"{heading}", R"((?:#+ [^\n]{1,60}|[^\n]{1,60}(?::|\.\.\.))\n+)"},
    // The text has under 600 bytes, and at most 4 lines
    {"{short}", R"((?![\s\S]{600})(?!(?:[^\n]*\n){4}))"},
    // Any place in the first 7 lines of a short text that is not in a list, a table or code
    {"{early on}", R"((?![\s\S]{800})(?:[^\n]*\n+(?![-*|] |\d+[.)] )){0,6}?(?!if |when )[^\n`|]*?)"},
    {"{no error in line}", R"((?![^\n]*(?:{socket error}|error \w+ing\b)))"},
    {"{no error below}", R"((?![^\n]*\n[^\w*-]*error\b))"},
    {"{advice}", R"((?:please|make sure|ensure|check|verify|run|install|open|start|set|try)\b)"},
    {"{sequel}", error_sequel},
});

std::vector<TextRule> compile_rules(Symptoms symptoms) {
  using enum ResultKind;
  const auto rule = [&](ResultKind reading, std::string_view sign, const std::vector<TextForm>& forms) {
    return TextRule{reading, sign, forms, compile_forms(forms, symptoms)};
  };
  // clang-format off
  return {
    rule(work, "a denial", {
      {R"((?:error|exception)\W+(?:none|no|no errors?|0|null|n/a|false)\W*(?:\n|$|, '))", "Error: none"}}),
    rule(work, "an explanation", {
      {R"([^\n.,]{0,100}\b(?:how to|what to|explained|means)\b)", "401 Unauthorized means that the key is wrong."},
      {R"([^\n.,]{0,100}\b(?:occurs|happens|thrown|raised|returned) (?:when|if)\b)", "Error 500 occurs when it is full."}}),
    rule(work, "a log", {
      {R"((?:[^\n]*\n)?{log line}[^\n]*\n)", "2025-01-01 ERROR connect ECONNREFUSED ::1:80\n2025-01-01 INFO up"},
      {R"([^\n]*\n{log line})", "ERROR: connection refused\nINFO: retrying"}}),
    rule(work, "lines of one form", {
      {R"([^\n]*\(#\d+[^\n]*\n[^\n]*\(#\d)", "Connection refused on start (#4)\nError in the footer (#5)"},
      {R"(([45]\d\d) [^\n]*\n(?:[^#\n]*\n){0,9}?#* ?(?!\g-1)[45]\d\d (?-i:[A-Z]))",
       "## 401 Unauthorized\nNo token.\n\n## 403 Forbidden\nNo scope."},
      {R"({no error in line}[^\n]*\)\n(?!{sequel})[^\n]*\)(?:\n|$))", "Access Denied (2019)\nCalm Seas (1999)"},
      {R"({no error in line}[^\n]* ([-|]) [^\n]*\n(?!{sequel})[^\n]* \g-1 )",
       "Failed to pay the dock - due Monday\nPaint the hull - due Friday"}}),
    rule(work, "an article", {
      {R"([^\n:]{1,80}\n\n[^\n]*\bthis (?:guide|article|tutorial|page|section) (?:explains|describes|shows|covers))",
       "# Login failed\n\nCheck your key. This page shows where it is."}}),
    rule(doubtful, "an empty answer called an error", {
      {R"((?:error:? |failed to find )(?:no|any)(?: \w+)? (?:results?|matches|items|records|data)\b[^\n:]*$)",
       "Error: No results found for your search."}}),
    rule(failure, "a label such as \"Error:\"", {
      {R"({few words}{error name}(?::(?! ?\d\d?\b)|[!\n]|- |'[45]\d\d |$))", "MCP error -32603: boom"},
      {R"((?:error|fatal)\])", "[ERROR] no workspace"},
      {R"((?:fatal|panic|failed|failure):(?! ?\d))", "fatal: not a git repository"},
      {R"(Traceback \(most recent)", "Traceback (most recent call last):"},
      {R"(SQLSTATE\[|ORA-\d{5}:)", "SQLSTATE[HY000] [2002] Connection refused"},
      {R"((?:<\?xml[^>]*>\s*)?<Error(?:Response)?[ >])", "<?xml version=\"1.0\"?>\n<Error><Code>AccessDenied</Code></Error>"},
      {R"((?:错误|エラー|오류|fehler|erreur|erro|ошибка|Ошибка) ?(?::|：))", "错误：请求超时"}}),
    rule(failure, "a report of an error", {
      {R"(error (?!(?:handl|track|report|logg|monitor|group|budget)ing\b)\w+ing\b)", "Error listing boats: no dock"},
      {R"(error (?:while|during|when|from)\b)", "Error from the dock"},
      {R"(error (?:in|on|with) [^\n:]{1,60}:)", "Error in list_boats: boom"},
      {R"((?:sorry, |oops\W+)?something went wrong)", "Sorry, something went wrong."},
      {R"((?:an? )?(?:(?!no )\w+ ){0,2}(?:error|exception) (?:has )?occurred)", "An unexpected error occurred."},
      {R"((?:there was|(?:I |we )?encountered) an? (?:\w+ )?(?:error|problem))", "There was a problem with the dock."}}),
    rule(failure, "a step that failed", {
      {R"(failed to \w)", "Failed to list boats"},
      {R"({could not} (?:fetch|get|retrieve|list|load|read|search|query|obtain)\b)", "Could not retrieve the boats."},
      {R"({could not} (?:connect|reach|access|open|authenticate|establish)\b)", "Unable to reach the dock."},
      {R"({could not} (?:execute|initiali[sz]e|start|launch|complete|process|make)\b)", "I couldn't start the browser."},
      {R"({few words}(?:request|fetch|call|connection|query|search|lookup)(?: to \S+)? (?:has )?failed{stop})",
       "request to http://dock/boats failed, reason: closed"},
      {R"({few words}(?:operation|execution|initiali[sz]ation)(?: to \S+)? (?:has )?failed{stop})",
       "Tool 'list_boats' execution failed: boom"}}),
    rule(failure, "refused credentials", {
      {R"((?:you are |you're )?{few words}{locked out}(?: (?:was )?(?:provided|found|set|configured))?{stop})",
       "Authentication failed. Check the API key."},
      {R"(please (?:log ?in|sign in|(?:re-?)?authenticate)\b)", "Please log in first."},
      {R"(please (?:set|provide|configure) [^\n.]{0,40}(?:key|token)\b)", "Please set your API key."}}),
    rule(failure, "an HTTP error", {
      {R"({status}(?:{outage}|{locked out}|bad request|not found|(?:client|server) error))",
       "<html><head><title>502 Bad Gateway</title>"},
      {R"(HTTP\S* [45]\d\d{stop})", "HTTP 500: oops"},
      {R"({few words}(?:returned|responded with) (?:an? )?(?:HTTP |status |code |error )*[45]\d\d(?! (?-i:[a-z])))",
       "The API returned status 404"}}),
    rule(failure, "an outage", {
      {R"({few words}{outage}{stop})", "Rate limit exceeded. Try again later."},
      {R"((?:not connected|no (?:active )?connection){stop})", "Not connected to a cluster."},
      {R"({few words}{service is}(?:down|offline|unavailable|unreachable){stop})", "The database is currently unavailable."},
      {R"({few words}{service is}not (?:available|running|responding|connected|configured|initiali[sz]ed){stop})",
       "The browser is not running."}}),
    rule(work, "a list or a record", {
      {R"(found(?! 0| no))", "Found 1 issue: TypeError: fetch failed"},
      {R"((?:showing|here (?:is|are)|(?:search )?results?|title|subject)\b{no error below})", "Subject: dial tcp is slow"},
      {R"((?:last|latest|recent|top|troubleshooting|known issues|faq)\b{no error below})",
       "Last error: connect ECONNREFUSED 10.0.0.1:80"},
      {R"([1-9]\d*[.)]? |{log line})", "1. Look into connect ECONNREFUSED"},
      {R"([^\n]{0,40}(?:#|(?-i:[A-Z]{2})-)\d+\b)", "WEB-1 TypeError: fetch failed (31 events)"}}),
    rule(failure, "a network error", {
      {R"({early on}(?<![,"]){socket error})", "No boats (getaddrinfo ENOTFOUND dock.example)"},
      {R"({early on}(?:error|failed|unable)\b[^\n`]*: "?(?:{socket error}|{outage}))",
       "This server is deprecated.\n\nFailed to list boats: fetch failed"}}),
    rule(failure, "an error under a heading", {
      {R"({heading}\W{0,4}(?:error:|failed to )[^\n]*(?:{outage}|{locked out})[^\n]*$)", "Boats:\n\nError: 401 Unauthorized"}}),
    rule(failure, "a problem and advice", {
      {R"({short}(?!if |when )[^\n.]{0,100}?(?:{outage}|{locked out}|{not set up})[^\n.]{0,60}[.!]\s+{advice})",
       "The browser add-on is not connected. Make sure that it is running."}}),
    rule(failure, "a first clause that tells of failure, in another language", {
      {R"({short}(?:(?!：|，)[^\n:,]){0,200}?{failed, not in English})", "地图 API 请求失败：INVALID_USER_KEY"}}),
    rule(doubtful, "words of failure in another language", {
      {R"({short}[^\n]{0,200}?{failed, not in English})", "Tarefas: corrigir erro ao salvar, pintar o casco"}}),
    rule(doubtful, "a line that ends with an HTTP error", {
      {R"([^\n]{1,200} (?:40[13]|50[0-4]) (?:{outage}|{locked out})\.?$)", "Die API antwortete mit 401 Unauthorized"}}),
    rule(doubtful, "a sign of trouble in a short text", {
      {R"({short}(?=[^\n]*[^\x00-\x7f]{9})[^\n]*?(?:{outage}|{locked out}))", "APIから 401 Unauthorized が返されました"},
      {R"({short}[^\n]*?{trouble, not in English})", "请先登录"}}),
    rule(doubtful, "a page that asks to sign in", {
      {R"(<(?:!doctype|html)[\s\S]*?<title>[^<]{0,40}\b(?:sign.?in|log.?in|access denied|just a moment)\b)",
       "<!DOCTYPE html>\n<html><head><title>Dock - Log in</title>"}}),
    rule(doubtful, "the debug output of a program", {
      {R"((?:undefined|object Object\])$)", "[object Object]"},
      {R"([\w/]*sh: [^\n]*not found$)", "/bin/sh: 1: dock: not found"}}),
    rule(work, "an empty answer", {
      {R"({could not} find (?:any|a match|results))", "Could not find any boats."}}),
    rule(doubtful, "words of failure", {
      {R"({could not} \w)", "Could not compute the hull."},
      {R"((?:not found|invalid \w+|timed? ?out){stop})", "Invalid request: see the docs"},
      {R"({few words}not configured{stop})", "Dock search not configured."}}),
  };
  // clang-format on
}

}  // namespace

Regex compile_forms(std::span<const TextForm> forms, Symptoms symptoms) {
  using enum cause::Column;
  static const std::string outage = cause::pattern_of(Cause::outage, {codes, english});
  static const std::string locked_out = cause::pattern_of(Cause::credentials, {codes, english});
  static const std::string not_set_up = cause::pattern_of(Cause::needs_setup, {english});
  static const std::string failed = cause::pattern_of(Cause::unknown, {other_languages});
  static const std::string trouble = fmt::format("(?:{}|{})", cause::pattern_of(Cause::outage, {other_languages}),
                                                 cause::pattern_of(Cause::credentials, {other_languages}));
  const auto if_any = [&](std::string_view symptom) { return symptoms == Symptoms::some ? symptom : "(?!)"; };
  const NamedPart signs[] = {
      {"{socket error}", if_any(system_error)}, {"{outage}", if_any(outage)},
      {"{locked out}", if_any(locked_out)},     {"{not set up}", if_any(not_set_up)},
      {"{failed, not in English}", failed},     {"{trouble, not in English}", if_any(trouble)},
  };
  std::string pattern = fmt::format("{}", fmt::join(forms | std::views::transform(&TextForm::pattern), "|"));
  for (const auto& [name, part] : named_parts) pattern = replace_all(pattern, name, part);
  for (const auto& [name, part] : signs) pattern = replace_all(pattern, name, part);
  return Regex(R"((?i)^(?!\s*[-*] )[^\w"<]{0,16}(?:)" + pattern + ")");
}

std::span<const TextRule> text_rules(Symptoms symptoms) {
  if (symptoms == Symptoms::some) {
    static const auto whole = compile_rules(symptoms);
    return whole;
  }
  static const auto shorter = compile_rules(symptoms);
  return shorter;
}

}  // namespace smoke::safe_tools
