#include "config/variables.hpp"

#include "base/codes.hpp"
#include "base/credentials.hpp"
#include "base/regex.hpp"
#include "config/env_file.hpp"

namespace smoke::config {
namespace {

constexpr const char* path_separator = on_windows ? "\\" : "/";

bool is_ours(std::string_view name) { return upper(name).starts_with("MCP_SMOKE_"); }

/// The name that the text around a value gives it: `?api_key=VALUE`, `Bearer VALUE`, `://user:VALUE@host`.
std::string_view name_from_context(std::string_view before, std::string_view after) {
  static const Regex after_user(R"(://[^/\s]*:$)");
  static const Regex before_host(R"(^[^/\s]*@)");
  static const Regex scheme(R"((?i)\bbearer\s+$)");
  static const Regex key(R"((?i)(?<![\w./@-])([\w.-]+)["']?\s*[=:]\s*["']?(?:(?:basic|token)\s+)?$)");
  constexpr size_t reach = 200;
  before.remove_prefix(before.size() - std::min(before.size(), reach));
  if (before.empty()) return {};
  if (after_user.matches(before)) return before_host.matches(after.substr(0, reach)) ? "password" : "";
  if (scheme.matches(before)) return "token";
  const auto match = key.find(before);
  return match ? (*match)[1] : "";
}

/// Where in a script each of its own variables first has its value. `KEY=$KEY server` only passes one on.
std::map<std::string, size_t> variables_set_in(std::string_view script) {
  static const Regex setting(R"re((?x) (?<![^\s;&|("'])
      (?| (\w++) = (?! ["']?\$\{?\1\}?["']? (?![^\s;&|]) ) (?= ((?:"[^"]*+"|'[^']*+'|[^\s;&|"']++){0,16}+) )
        | (?:for|read) (?:\s++-\w++)*+ \s++ (\w++) () ))re");
  std::map<std::string, size_t> places{{"PWD", 0}, {"OLDPWD", 0}};
  for (const auto& match : setting.find_all(script))
    places.emplace(match[1], offset_of(match[2], script) + match[2].size());
  return places;
}

}  // namespace

struct Variables::Reference {
  std::string_view spelling;
  std::string_view opening;  ///< all before the name: "${env:"
  std::string name;
  std::optional<std::string_view> fallback;

  bool is_input() const { return opening == "${input:"; }
  bool is_file() const { return opening.ends_with("{file:"); }
  bool has_braces() const { return spelling.ends_with('}'); }
};

Variables::Variables(Environment environment, Secrets& secrets)
    : secrets_(&secrets),
      values_(std::move(environment)),
      predefined_{{"pathSeparator", path_separator}, {"/", path_separator}} {
  if (values_.contains(home_variable)) predefined_["userHome"] = home();
}

Result<void> Variables::load(std::span<const std::string> assignments, std::span<const Path> env_files) {
  std::set<std::string> from_flags;
  for (const std::string& assignment : assignments) {
    const size_t equals = assignment.find('=');
    if (equals == 0 || equals == std::string::npos) return cannot_run("--var takes NAME=VALUE, as in --var STAGE=dev.");
    const std::string name = assignment.substr(0, equals);
    assign(name, assignment.substr(equals + 1));
    from_flags.insert(name);
  }
  for (const Path& file : env_files) {
    for (const auto& [name, text, literal] : TRY(read_env_file(file))) {
      if (from_flags.contains(name)) continue;
      const Placement place{.description = fmt::format("{} in {}", name, file.string()), .name = name};
      if (const auto value = literal || !contains(text, "${") ? text : expand_into(text, place)) {
        assign(name, *value);
      } else {
        values_.erase(name);
        unresolved_.insert_or_assign(name, value.error());
      }
    }
  }
  return {};
}

void Variables::assign(const std::string& name, const std::string& value) {
  secrets_->add(secrets_in_variable(name, value));
  if (!values_.contains(name)) added_.insert(name);
  values_[name] = given_[name] = value;
  unresolved_.erase(name);
}

Result<void> Variables::check_resolved() const {
  return unresolved_.empty() ? Result<void>() : fail(unresolved_.begin()->second);
}

Environment Variables::to_pass_on() const {
  Environment passed = values_;
  std::erase_if(passed, [](const auto& variable) { return is_ours(variable.first); });
  return passed;
}

Variables Variables::unrecorded() const {
  Variables copy = *this;
  copy.uses_ = nullptr;
  return copy;
}

Variables Variables::within(const Path& workspace, const Json::array_t& inputs, const Environment& predefined) const {
  Variables scoped = *this;
  scoped.workspace_ = workspace;
  scoped.predefined_.insert(predefined.begin(), predefined.end());
  scoped.predefined_["workspaceFolder"] = workspace.string();
  scoped.predefined_["workspaceFolderBasename"] = workspace.filename().string();
  for (const Json& input : inputs) {
    const Json& fallback = at(input, "default");
    scoped.inputs_[text_at(input, "id")] = {
        .fallback = fallback.is_null() ? std::nullopt : std::optional(as_text(fallback)),
        .password = at(input, "password") == true};
  }
  return scoped;
}

std::optional<std::string> Variables::lookup(const Reference& reference) const {
  const std::string& name = reference.name;
  if (values_.contains(name)) return values_.at(name);
  if (reference.is_input()) return inputs_.contains(name) ? inputs_.at(name).fallback : std::nullopt;
  if (reference.has_braces() && predefined_.contains(name)) return predefined_.at(name);
  return std::nullopt;
}

/// A pasted value could run as code, or stand in for a variable that the script sets itself and then acts on.
bool Variables::is_left_to_shell(const Reference& reference, const Placement& place, bool is_set_by_script) const {
  const std::string& name = reference.name;
  if (place.filled_in_script == nullptr || !one_of(reference.opening, {"$", "${"})) return false;
  const Environment& own = *place.left_to_program;
  if (is_set_by_script || (own.contains(name) && own.at(name) != value_of(name))) return true;
  if (given_.contains(name) || (reference.has_braces() && predefined_.contains(name))) return false;
  return !has(*place.filled_in_script, reference.has_braces() ? "${NAME}" : "$NAME");
}

void Variables::record(const Reference& reference, const Placement& place) const {
  const std::string& name = reference.name;
  const bool programs_own = place.left_to_program != nullptr && place.left_to_program->contains(name);
  if (uses_ == nullptr || programs_own || (!reference.has_braces() && !lookup(reference))) return;
  // A fallback may be a secret.
  const std::string shown =
      reference.fallback ? fmt::format("{}{}:-default}}", reference.opening, name) : std::string(reference.spelling);
  const bool is_predefined = reference.opening == "${" && (predefined_.contains(name) || has(name, ':'));
  const std::string_view opening = reference.opening.ends_with("Env:") ? "${env:" : reference.opening;
  const auto rest = std::string_view(shown).substr(reference.opening.size() + name.size());
  uses_->push_back({is_predefined ? "${" + name + "}" : fmt::format("{}NAME{}", opening, rest), shown});
}

/// Such a file holds a secret. The error leaves out its name, in case the secret itself was written in its place.
Result<std::string> Variables::read_file(const Reference& reference, const Placement& place) const {
  const std::string& name = reference.name;
  const Path file = name.starts_with("~/") ? Path(home() + name.substr(1)) : workspace_ / name;
  std::error_code ignored;
  std::string text(trim(is_regular_file(file, ignored) ? read_text(file, 1).value_or("") : ""));
  if (text.empty())
    return fail(code::entry_invalid("The file that {} names is unreadable or empty.", place.description));
  secrets_->add(text);
  return text;
}

Result<std::string> Variables::resolve(const Reference& reference, const Placement& place) const {
  const std::string& name = reference.name;
  const bool in_config = !workspace_.empty();
  record(reference, place);
  if (reference.is_file()) return in_config ? read_file(reference, place) : std::string(reference.spelling);
  if (in_config && is_ours(name)) {
    return fail(code::entry_invalid("{} is mcp-smoke's own variable, and is never passed on; {} asks for it.", name,
                                    place.description)
                    .with_hint("Use a variable whose name does not start with MCP_SMOKE_."));
  }
  const auto value = lookup(reference);
  if (reference.fallback && value.value_or("").empty()) return expand_into(*reference.fallback, place);
  if (!value) {
    if (unresolved_.contains(name)) return fail(unresolved_.at(name));
    const bool passed_on = place.left_to_program != nullptr && place.left_to_program->contains(name);
    if (passed_on || !reference.has_braces()) return std::string(reference.spelling);
  }

  const bool password = reference.is_input() && inputs_.contains(name) && inputs_.at(name).password;
  const bool credential = password || names_credential(name) || names_credential(place.name);
  if (!value || (credential && trim(*value).empty())) {
    Finding unset = code::variable_unset("The {} {} is {}; {} needs it.", reference.is_input() ? "input" : "variable",
                                         reference.is_input() ? '"' + name + '"' : name, value ? "empty" : "not set",
                                         place.description);
    if (reference.is_input())
      unset.hint =
          fmt::format("A client would ask you for it. Give it with --var {}=VALUE, or in an --env-file.", name);
    return fail(unset);
  }
  if (predefined_.contains(name) || one_of(lower(*value), {"basic", "bearer"})) return *value;
  if (password) secrets_->add(*value);
  if (place.is_header) secrets_->add(secrets_in_header(place.name, *value));
  secrets_->add(secrets_in_variable(place.name, *value));
  secrets_->add(secrets_in_variable(name, *value));
  return *value;
}

Result<std::string> Variables::expand_into(std::string_view text, const Placement& place) const {
  // The groups are the opening, the name and the fallback.
  static const Regex reference(R"((?x) (?|
        (\$\{input: | \$?\{file:) ([^{}]++) \}
      | (\$\{ (?:(?:env|localEnv|containerEnv):(?!-))?)
        ( workspaceFolder:(?!-)[^{}]++ | (?:command:|config:)?[A-Za-z_][\w.-]*+ | / ) (?: :- ((?:[^{}]++|\{[^{}]*+\})*+) )? \}
      | (\$\{\{ \s*+ (?:secrets|inputs|env)\. | \{\{ \s*+) ([A-Za-z_][\w.-]*+) \s*+ \}\}
      | (\{env:) ([A-Za-z_]\w*+) \}
      | (\$) ([A-Za-z_]\w*+) ))");
  const auto set_there = place.filled_in_script == nullptr ? std::map<std::string, size_t>() : variables_set_in(text);
  std::string out;
  size_t copied = 0;
  for (const auto& match : reference.find_all(text)) {
    out += text.substr(copied, offset_of(match[0], text) - copied);
    copied = offset_of(match[0], text) + match[0].size();
    Placement here = place;
    const auto nearer_name = name_from_context(out, text.substr(copied));
    if (names_credential(nearer_name)) here.name = nearer_name;
    const auto fallback = match[3].data() == nullptr ? std::nullopt : std::optional(match[3]);
    const Reference found{match[0], match[1], std::string(match[2]), fallback};
    const bool is_set = set_there.contains(found.name) && set_there.at(found.name) < copied;
    out += is_left_to_shell(found, place, is_set) ? std::string(found.spelling) : TRY(resolve(found, here));
  }
  return out.append(text.substr(copied));
}

Result<std::string> Variables::expand(std::string_view text, std::string_view field) const {
  return expand_into(text, {.description = std::string(field)});
}

Result<std::string> Variables::expand_argument(const std::string& key, const std::string& text) const {
  std::string filled = TRY(expand_into(text, {.description = "the argument " + key, .name = key}));
  secrets_->add(secrets_in_variable(key, filled));
  return filled;
}

}  // namespace smoke::config
