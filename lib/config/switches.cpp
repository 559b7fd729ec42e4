#include "config/switches.hpp"

#include "base/patterns.hpp"
#include "base/regex.hpp"
#include "base/table.hpp"
#include "config/fields.hpp"

namespace smoke::config {

/// A row of switches.jsonc, which explains the fields.
struct Switches::Spelling {
  enum class Form { off, only, map };

  explicit Spelling(const Json& row)
      : scope(at(row, "in") == "entry" ? Scope::entry : Scope::file),
        path(texts_at(row, "at")),
        form(named_in<Form>(std::array<std::string_view, 3>{"off", "only", "map"}, text_at(row, "form")).value()),
        of_servers(row.contains("servers")),
        names(row.contains("names") ? texts_at(row, "names") : Texts{of_servers ? "{server}" : "{tool}"}),
        files(text_at(row, "files")),
        empty_means_all(text_at(row, "emptyMeansAll")) {}

  Scope scope;
  Texts path;
  Form form;
  bool of_servers;
  Texts names;
  std::string files;
  std::string empty_means_all;
};

namespace {

bool says_off(const Json& value) {
  const auto is_off = [](const Json& word) { return word == false || word == "deny"; };
  return is_off(value) || is_off(at(value, "enabled")) || is_off(at(value, "default")) || is_off(at(value, "*"));
}

/// As clients rewrite a name for the model.
std::string plain_name(const std::string& name) {
  static const Regex odd(R"([^\w-])");
  return odd.replace(name, "_");
}

}  // namespace

void Switches::read(Scope scope, const Json& holder, const Path& file) {
  static const auto spellings = [] {
    const Json rows = load_table(
#include "switches.jsonc.inc"
    );
    return std::vector<Spelling>(rows.begin(), rows.end());
  }();
  for (const Spelling& spelling : spellings) {
    if (spelling.scope == scope) follow(spelling, spelling.path, holder, file);
  }
}

void Switches::follow(const Spelling& spelling, std::span<const std::string> path, const Json& holder,
                      const Path& file) {
  if (path.empty()) return add(spelling, holder, file);
  const std::string_view wanted = filled_in(path.front());
  for (const auto& [key, value] : members_at(holder)) {
    if (wanted == "*" || is_same_key(key, wanted)) follow(spelling, path.subspan(1), value, file);
  }
}

std::string_view Switches::filled_in(std::string_view key) const {
  return key == "{server}" ? server_ : key == "{workspace}" ? workspace_ : key;
}

void Switches::add(const Spelling& spelling, const Json& value, const Path& file) {
  using enum Spelling::Form;
  if (!spelling.files.empty() && !fits_pattern(file.generic_string(), spelling.files)) return;
  const auto keys = spelling.path | std::views::transform([&](const std::string& key) { return filled_in(key); });
  Setting setting{
      .origin = keys.empty() ? file.string() : fmt::format("\"{}\" in {}", fmt::join(keys, "."), file.string()),
      .of_servers = spelling.of_servers,
      .names = spelling.names,
      .on_unless_named = spelling.form != only};
  if (spelling.form == map) {
    if (value.is_string()) setting.positions.push_back({"*", !says_off(value)});
    for (const auto& [pattern, state] : members_at(value)) setting.positions.push_back({pattern, !says_off(state)});
  } else {
    if (!value.is_array() && !value.is_string()) return;
    if (value.empty() && fits_pattern(file.generic_string(), spelling.empty_means_all)) return;
    Texts patterns = value.is_string() ? split(as_text(value), ',') : Texts();
    for (const Json& item : list_at(value))
      patterns.push_back(item.is_object() ? text_at(item, "name") : as_text(item));
    for (std::string& pattern : patterns) setting.positions.push_back({std::move(pattern), spelling.form == only});
  }
  settings_.push_back(std::move(setting));
}

void Switches::distrust(const Finding& why_unread) {
  settings_.push_back(
      {.origin = fmt::format("settings that cannot be read ({})", why_unread.message), .on_unless_named = false});
}

std::optional<std::string> Switches::against(const std::string& tool, bool servers) const {
  for (const Setting& setting : settings_) {
    if (setting.of_servers != servers) continue;
    Texts names;
    for (const std::string& form : setting.names) {
      names.push_back(replace_all(replace_all(form, "{server}", server_), "{tool}", tool));
      if (setting.on_unless_named)
        names.push_back(replace_all(replace_all(form, "{server}", plain_name(server_)), "{tool}", plain_name(tool)));
    }
    bool on = setting.on_unless_named;
    for (const Position& position : setting.positions) {
      // Gemini CLI takes `name(arguments)`. Only what turns off is matched whatever its case.
      const auto is_meant = [&](const std::string& name) {
        return position.pattern.starts_with(name + '(') ||
               (position.on ? fits_pattern(name, position.pattern)
                            : fits_pattern(lower(name), lower(position.pattern)));
      };
      if (std::ranges::any_of(names, is_meant)) on = position.on;
    }
    if (!on) return setting.origin;
  }
  return std::nullopt;
}

}  // namespace smoke::config
