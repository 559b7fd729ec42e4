#include "cmd/forms.hpp"

#include "base/codes.hpp"
#include "base/credentials.hpp"
#include "platform/system.hpp"
#include "schema/validate.hpp"

namespace smoke::cmd {
namespace {

std::optional<bool> yes_or_no(std::string_view text) {
  const std::string word = lower(trim(text));
  if (one_of(word, {"y", "yes"})) return true;
  return one_of(word, {"n", "no"}) ? std::optional(false) : std::nullopt;
}

Texts choices_of(const Json& field) {
  const Json& one = field.contains("items") ? at(field, "items") : field;
  Texts choices;
  for (const Json& value : list_at(one, "enum")) choices.push_back(excerpt(as_text(value), 60));
  for (const auto* keyword : {"oneOf", "anyOf"}) {
    for (const Json& option : list_at(one, keyword)) {
      if (option.contains("const")) choices.push_back(excerpt(as_text(at(option, "const")), 60));
    }
  }
  return choices;
}

/// "size (integer, default 3): How many to order".
std::string describe_field(const std::string& name, const Json& field, bool is_required) {
  Texts facts;
  if (field.contains("type")) facts.push_back(excerpt(as_text(at(field, "type"))));
  if (const Texts choices = choices_of(field); !choices.empty()) facts.push_back("from " + list_some(choices, 20));
  facts.push_back(field.contains("default") ? "default " + excerpt(as_text(at(field, "default")))
                  : is_required             ? "required"
                                            : "optional");
  const auto about = view_at(field, field.contains("description") ? "description" : "title");
  return fmt::format("  {} ({}){}{}", excerpt(name), join(facts, ", "), about.empty() ? "" : ": ", excerpt(about));
}

/// The first reading of a line that the field accepts: as text, as JSON, as yes or no, or as a list with commas.
/// The error says why the likeliest reading is wrong.
tl::expected<Json, std::string> value_for(const Json& form, Json field, const std::string& line) {
  if (!field.is_object()) return Json(line);
  for (const auto* definitions : {"$defs", "definitions"}) {
    if (form.contains(definitions)) field[definitions] = at(form, definitions);
  }
  Json::array_t readings(1, line);
  if (const auto parsed = parse_json(line)) readings.push_back(*parsed);
  if (const auto said = yes_or_no(line)) readings.emplace_back(*said);
  if (at(field, "type") == "array" && !line.starts_with('[')) readings.emplace_back(split(line, ','));
  for (const Json& reading : readings) {
    if (schema::validate(field, reading).outcome != schema::Validity::invalid) return reading;
  }
  return fail(schema::validate(field, at(field, "type") == "string" ? readings.front() : readings.back()).reason);
}

}  // namespace

Forms::Answer<std::string> Forms::read_answer() {
  run_.console.err.text << "  > " << std::flush;
  auto line = input_.next();
  if (!line || !standard_input_is_terminal()) run_.console.print(run_.console.err, "");
  if (!line) return fail(Abandoned::input_ended);
  if (*line == "/decline") return fail(Abandoned::declined);
  if (*line == "/cancel") return fail(Abandoned::cancelled);
  return std::move(*line);
}

Forms::Answer<std::optional<Json>> Forms::ask_field(const Json& form, const std::string& name) {
  Console& console = run_.console;
  const Json& field = at(form, "properties", name);
  const bool is_required = has(texts_at(form, "required"), name);
  console.print(console.err, describe_field(name, field, is_required));
  while (true) {
    const std::string line = TRY(read_answer());
    if (line.empty() && field.contains("default")) return std::optional<Json>(at(field, "default"));
    if (line.empty() && !is_required) return std::optional<Json>();
    run_.secrets.add(secrets_in_variable(name, line));
    const auto value = value_for(form, field, line);
    if (!line.empty() && value) return std::optional<Json>(*value);
    console.print(console.err, fmt::format("  Try again: {}.", line.empty() ? "a value is required" : value.error()));
  }
}

Forms::Answer<Json> Forms::ask_form(const Json& params) {
  Console& console = run_.console;
  const bool by_url = at(params, "mode") == "url";
  const Json& form = at(params, "requestedSchema");
  if (by_url) console.print(console.err, "  It asks you to visit " + excerpt(view_at(params, "url"), 4000));
  if (by_url || members_at(form, "properties").empty()) {
    console.print(console.err, "  Accept? (y/N)");
    if (!yes_or_no(TRY(read_answer())).value_or(false)) return fail(Abandoned::declined);
    if (by_url) return object_of({{"action", "accept"}});
  } else {
    console.print(console.err, "  To give no answer, type /decline or /cancel.");
  }
  Json content = Json::object();
  for (const auto& [name, field] : members_at(form, "properties")) {
    if (auto value = TRY(ask_field(form, name))) content[name] = std::move(*value);
  }
  return object_of({{"action", "accept"}, {"content", std::move(content)}});
}

Json Forms::elicit(const Json& params, const mcp::Context& context) {
  const Clock::Halt halt;  // a server that waits for a person is not slow
  const std::scoped_lock lock(mutex_);
  run_.console.print(run_.console.err, fmt::format("The server {} asks: {}", context.recorder.server_name,
                                                   excerpt(view_at(params, "message"), 2000)));
  auto result = ask_form(params);
  if (result) return std::move(*result);
  // On a terminal, the end of the input is Ctrl-D, and so a person's choice.
  if (result.error() == Abandoned::input_ended && !standard_input_is_terminal() && !run_.stop.stop_requested())
    context.notes.add(code::input_ended("Standard input ended before the server's question was answered."));
  return object_of({{"action", result.error() == Abandoned::declined ? "decline" : "cancel"}});
}

Result<Json> Forms::complete_arguments(const std::string& tool, const Json& input_schema, Json arguments) {
  const std::scoped_lock lock(mutex_);
  Texts missing = texts_at(input_schema, "required");
  std::erase_if(missing, [&](const std::string& name) { return arguments.contains(name); });
  if (missing.empty() || !(arguments.is_null() || arguments.is_object())) return arguments;
  run_.console.print(run_.console.err, fmt::format("{} needs more arguments. To send nothing, type /cancel.", tool));
  for (const std::string& name : missing) {
    const auto value = ask_field(input_schema, name);
    if (!value) return fail(code::input_ended("{} was not called: it needs the argument {}.", tool, excerpt(name)));
    arguments[name] = value->value_or(Json());
  }
  return arguments;
}

}  // namespace smoke::cmd
