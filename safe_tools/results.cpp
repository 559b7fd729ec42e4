#include "safe_tools/results.hpp"

#include "cause/classifier.hpp"
#include "safe_tools/vocabulary.hpp"

namespace smoke::safe_tools {
namespace {

constexpr size_t longest_complaint = 4 << 10;
constexpr size_t longest_envelope = 64 << 10;
constexpr size_t most_blocks = 3;
constexpr size_t most_errors = 3;
constexpr int most_wrappers = 3;

/// What the members of a JSON object say, once each is sorted by its name.
struct Envelope {
  std::string complaint;  ///< its error or message
  const Json* wrapped = nullptr;
  bool admits = false;     ///< it has an error, or says that it is one
  bool hints = false;      ///< it says "failed" or the like, perhaps of something else
  bool is_record = false;  ///< it describes a thing with an identity, such as a job
  bool is_down = false;    ///< it says "connected": false, or the like
  bool has_rows = false;
  int other_members = 0;
};

bool is_blank(const Json& value) {
  if (value.is_structured()) return std::ranges::all_of(value, is_blank);
  if (!value.is_string()) return value.is_null() || value == false || value == 0;
  return one_of(lower(trim(text_at(value))),
                {"", "-", "none", "null", "n/a", "ok", "success", "no error", "no errors"});
}

bool holds_rows(const Json& value) {
  return value.is_array() ? !is_blank(value) : value.is_object() && std::ranges::any_of(value, holds_rows);
}

Envelope open(const Json& object);

void add_error(Envelope& envelope, const Json& error) {
  const std::string complaint = error.is_object() ? open(error).complaint : text_at(error);
  envelope.admits |= error == true || !complaint.empty() || at(error, "code").is_number();
  envelope.complaint = envelope.complaint.empty() ? complaint : complaint + ": " + envelope.complaint;
}

/// A short list of errors may be the call's own, as in GraphQL.
void add_errors(Envelope& envelope, const Json& errors, const Json& object) {
  const Json& first = first_at(errors);
  if (errors.size() > most_errors || (first.is_object() && open(first).is_record)) {
    envelope.has_rows = true;
    return;
  }
  envelope.hints = true;
  envelope.admits |= object.contains("data") || first.contains("extensions");
  envelope.complaint += first.is_object() ? open(first).complaint : text_at(first);
}

void add_status(Envelope& envelope, const Json& status) {
  if (const auto found = cause::diagnose(text_at(status)); found.cause == Cause::outage && found.by_code) {
    envelope.hints = true;
    envelope.complaint = text_at(status) + ": " + envelope.complaint;
  }
  const auto code = integer(status);
  const std::string word = lower(text_at(status));
  envelope.admits |= word == "error" || (code >= 400 && code <= 599);
  envelope.hints |= one_of(word, {"fail", "failed", "failure", "unhealthy", "down", "disconnected", "unavailable"});
}

Envelope open(const Json& object) {
  Envelope envelope;
  for (const auto& [key, value] : members_at(object)) {
    const Words name = Words::opening(key);
    if (name.is_just(Sense::success_field) && value.is_boolean()) {
      (name.first().is({"ok", "success"}) ? envelope.admits : envelope.is_down) |= value == false;
      envelope.hints |= envelope.is_down;
    } else if (is_blank(value) || name.has(Sense::envelope_field)) {
      continue;
    } else if (name.first().is({"errors"}) && value.is_array()) {
      add_errors(envelope, value, object);
    } else if (name.is_just(Sense::error_field) && !value.is_number()) {
      add_error(envelope, value);
    } else if (name.is_just(Sense::status_field) && value.is_primitive()) {
      add_status(envelope, value);
    } else if (name.is_just(Sense::message_field) && value.is_string()) {
      envelope.complaint += (envelope.complaint.empty() ? "" : ": ") + text_at(value);
    } else {
      envelope.is_record |= name.last().is(Sense::record_field) && !contains(text_at(value), "Error");
      envelope.is_record |= name.first().is({"created", "updated"}) && name.last().is({"at", "on"});
      envelope.has_rows |= holds_rows(value);
      envelope.wrapped = name.is_just(Sense::wrapper_field) ? &value : envelope.wrapped;
      ++envelope.other_members;
    }
  }
  envelope.is_record &= !object.contains("jsonrpc");
  return envelope;
}

bool shows_symptom(std::string_view text) {
  static const Regex spelt_by_runtime(fmt::format("(?i){}", system_error));
  return one_of(cause::diagnose(text).cause, {Cause::outage, Cause::credentials}) ||
         spelt_by_runtime.test(text) == true;
}

/// Whether the first line may be the title of a document or of an item: no sentence or label, and what follows does not
/// go on as an error would.
bool opens_with_title(std::string_view text) {
  static const Regex title(fmt::format(R"((?i)^[\w#](?:[^\n:]*[^\n:.!])(?<!error|error\*\*)\n++(?!{}))", error_sequel));
  return title.test(text) == true && !shows_symptom(text.substr(text.find('\n')));
}

bool has_error_flag(const Json& result) {
  static const Regex flag("(?i)^is.?error$");
  return std::ranges::any_of(members_at(result), [](const auto& field) {
    return flag.test(field.first).value_or(false) && one_of(lower(as_text(field.second)), {"true", "1"});
  });
}

/// Reads the parts of one tool's result, and says whether each is work or an error.
class Appraiser {
 public:
  explicit Appraiser(const Tool& tool) : reads_failures_(Words::opening(tool.name).has(Sense::record_of_failures)) {}

  Appraisal of(const Json& value, int wrappers = 0) const {
    if (wrappers > most_wrappers) return {};
    if (value.is_array()) return value.size() == 1 && value[0].size() <= 2 ? of(value[0], wrappers + 1) : Appraisal();
    if (value.is_object()) return of_object(value, wrappers);
    if (!value.is_string()) return {};
    const std::string_view text = trim(value.get_ref<const std::string&>());
    const Json parsed = text.size() <= longest_envelope ? json_or_null(text) : Json();
    if (!parsed.is_null()) return of(parsed, wrappers + 1);
    return text.starts_with("{\"") || text.starts_with("{\n") || text.starts_with("[{") ? Appraisal() : of_text(text);
  }

 private:
  Appraisal of_text(std::string_view text) const {
    if (text.empty()) return {};
    const std::string_view start = text.substr(0, longest_complaint);
    const bool has_sign = cause::diagnose(start).is_servers_own() || shows_symptom(start);
    for (const TextRule& rule : text_rules(has_sign ? Symptoms::some : Symptoms::none)) {
      if (rule.pattern.test(start) != true) continue;
      // An article may open with an error as its title, and a log with its oldest entry.
      const bool may_quote = reads_failures_ || text.size() > longest_complaint;
      const bool in_doubt = (may_quote && !shows_symptom(start.substr(0, start.find('\n')))) || opens_with_title(start);
      return {in_doubt ? std::min(rule.reading, ResultKind::doubtful) : rule.reading, rule.sign, std::string(text),
              excerpt(start.substr(0, start.find('\n')), 120)};
    }
    return {};
  }

  Appraisal of_object(const Json& object, int wrappers) const {
    const Envelope envelope = open(object);
    if (has_error_flag(object) && !envelope.is_record)
      return {ResultKind::failure, "isError inside it", dump(object), envelope.complaint};
    if (envelope.is_record || (reads_failures_ && !envelope.admits && !envelope.wrapped)) return {};
    const bool is_bare = envelope.other_members <= (envelope.admits ? 2 : 1);
    const bool complains = of_text(envelope.complaint).reading == ResultKind::failure;
    const auto found = [&](ResultKind reading, std::string_view sign) {
      return Appraisal{reading, sign, dump(object), envelope.complaint};
    };

    if (envelope.has_rows && (envelope.admits || (envelope.hints && complains))) {
      return found(ResultKind::doubtful, "an error beside data");
    }
    if (envelope.admits)
      return found(is_bare || complains ? ResultKind::failure : ResultKind::doubtful, "an error and no data");
    if (complains && !envelope.has_rows && (is_bare || envelope.hints)) {
      return found(ResultKind::failure, "an error for a message");
    }
    if (envelope.hints && envelope.other_members == 0) return found(ResultKind::doubtful, "a bad status");
    if (envelope.wrapped && is_bare && !envelope.has_rows) return of(*envelope.wrapped, wrappers + 1);
    Appraisal of_part = of_parts(object, wrappers);
    if (envelope.has_rows) of_part.reading = std::min(of_part.reading, ResultKind::doubtful);
    return of_part;
  }

  /// A health report, such as {"imap": {"connected": false, "error": "ECONNREFUSED"}}.
  Appraisal of_parts(const Json& parts, int depth) const {
    if (depth > most_wrappers || !parts.is_structured()) return {};
    for (const Json& part : parts) {
      // A list may be long, so only the rows that could say "connected": false are opened.
      if (parts.is_array() && std::ranges::none_of(part, [](const Json& value) { return value == false; })) continue;
      const Envelope envelope = open(part);
      // A row may describe any device or job, so it counts only if it says that it is down, and only as a doubt.
      const bool is_row = envelope.is_record || parts.is_array();
      if (is_row && !envelope.is_down) continue;
      if ((envelope.admits || envelope.hints) && shows_symptom(envelope.complaint)) {
        return {envelope.hints && !is_row ? ResultKind::failure : ResultKind::doubtful, "a part that reports an outage",
                envelope.complaint, envelope.complaint, /*is_part=*/true};
      }
      if (Appraisal inner = of_parts(part, depth + 1); inner.reading != ResultKind::work) return inner;
    }
    return {};
  }

  bool reads_failures_;
};

}  // namespace

Appraisal appraise(const Tool& tool, const Json& result) {
  if (has_error_flag(result))
    return {ResultKind::failure, "that flag in a spelling that clients ignore",
            text_at(first_at(result, "content"), "text")};
  const Appraiser appraiser(tool);
  Appraisal gravest = appraiser.of(at(result, "structuredContent"));
  const auto& blocks = list_at(result, "content");
  // Many blocks are the items of a list, and any of them may be about a failure.
  if (blocks.size() > most_blocks) return gravest;
  for (const Json& block : blocks) {
    if (text_at(block, "type") == "error") return {ResultKind::failure, "a block of the type \"error\"", dump(block)};
    Appraisal appraisal = appraiser.of(block.contains("resource") ? at(block, "resource", "text") : at(block, "text"));
    if (appraisal.reading > gravest.reading)
      gravest = std::move(appraisal);
    else if (appraisal.reading == ResultKind::work && !appraisal.sign.empty())
      break;  // what follows is of the same list
  }
  return gravest;
}

bool is_error_result(const Tool& tool, const Json& result) {
  return at(result, "isError") == true || appraise(tool, result).reading == ResultKind::failure;
}

void prepare_to_judge() { Appraiser({.name = "list"}).of("text"); }

}  // namespace smoke::safe_tools
