// Holds what the user wrote about a server's tools to the tools that it lists.
#include "base/codes.hpp"
#include "base/patterns.hpp"
#include "probe/calls.hpp"
#include "probe/uri_template.hpp"

namespace smoke {
namespace {

/// Whether the pattern is probably that tool's name, mistyped: list_inbx or listInbox for list_inbox.
bool is_near_miss(const std::string& pattern, const std::string& tool) {
  constexpr size_t longest_compared = 200;
  if (tool.size() > longest_compared || pattern.find_first_of("*?") != std::string::npos) return false;
  return edit_distance(join(words(pattern), ""), join(words(tool), "")) <= 2;
}

bool is_uri(const std::string& pattern) { return contains(pattern, ":/"); }

void check_never_patterns(Session& session, const Texts& listed) {
  Texts& never = session.calls.user.never;
  for (const std::string& pattern : Texts(never)) {
    const auto fits = [&](const std::string& tool) { return fits_pattern(lower(tool), lower(pattern)); };
    if (std::ranges::any_of(listed, fits)) continue;
    Texts misspelt;
    std::ranges::copy_if(listed, std::back_inserter(misspelt), std::bind_front(is_near_miss, pattern));
    append(never, misspelt);
    if (misspelt.empty()) {
      session.unmatched_never.push_back(pattern);  // it may yet fit a resource or a prompt
    } else {
      session.notes.add_distinct(code::never_unmatched(
          R"("{}" under "never" matches none of its tools. In case it means {}, that was not called either.)", pattern,
          list_some(misspelt)));
    }
  }
}

void note_turned_off(Session& session, const Texts& listed) {
  Texts tools;
  std::set<std::string> settings;
  for (const std::string& tool : listed) {
    const auto setting = session.calls.turned_off(tool);
    if (!setting) continue;
    tools.push_back(tool);
    settings.insert(*setting);
  }
  if (tools.empty()) return;
  session.notes.add(code::tool_turned_off("Never called, because of {}: {}.", fmt::join(settings, " and "),
                                          excerpt(list_some(tools), 400)));
}

}  // namespace

void match_never_with_offer(Session& session, const std::string& name) {
  std::erase_if(session.unmatched_never, [&](const std::string& pattern) {
    return fits_pattern(lower(name), lower(pattern)) || (is_uri(pattern) && UriTemplate(name).fits(pattern));
  });
}

void warn_of_unmatched_never(Session& session) {
  const bool listed_resources = session.result.inventory.listed.contains(OfferKind::resource);
  for (const std::string& pattern : session.unmatched_never) {
    if (listed_resources || !is_uri(pattern))
      session.notes.add_distinct(
          code::never_unmatched(R"("{}" under "never" matches nothing that it listed.)", pattern));
  }
}

Result<void> compare_rules_with_tools(Session& session) {
  Texts listed;
  std::ranges::transform(session.tools, std::back_inserter(listed), &safe_tools::Tool::name);
  check_never_patterns(session, listed);
  note_turned_off(session, listed);

  Texts missing = session.calls.user.expect_tools;
  for (const std::string& tool : listed) std::erase(missing, tool);
  if (auto* expected = find_expectation(session.expectations, Expectation::Kind::tools_listed))
    expected->outcome = missing.empty() ? Expectation::Outcome::held : Expectation::Outcome::broken;
  if (missing.empty()) return {};
  return fail(code::expectation_failed("These expected tools are not listed: {}.", list_some(missing, 20)));
}

}  // namespace smoke
