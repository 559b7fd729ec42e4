#include "probe/offers.hpp"

#include <ranges>

#include "base/codes.hpp"
#include "base/regex.hpp"
#include "cause/classifier.hpp"
#include "probe/uri_template.hpp"

namespace smoke {
namespace {

constexpr size_t max_reads = 50;  ///< of each kind
constexpr size_t max_templates_matched = 200;
constexpr size_t max_suggestions = 50;
constexpr int resource_not_found = -32002;

/// How to list one kind of offer.
struct Listing {
  OfferKind kind;
  StepKind step;
  const char* capability;
  const char* method;
  const char* key;
};
constexpr Listing resource_listing{OfferKind::resource, StepKind::resources_list, "resources", "resources/list",
                                   "resources"};
constexpr Listing template_listing{OfferKind::resource_template, StepKind::resource_templates_list, "resources",
                                   "resources/templates/list", "resourceTemplates"};
constexpr Listing prompt_listing{OfferKind::prompt, StepKind::prompts_list, "prompts", "prompts/list", "prompts"};

/// One request for a resource or a prompt.
struct Read {
  /// Where its arguments came from, the surest first.
  enum class Origin { listed, matched, made_up };

  OfferKind kind = OfferKind::resource;
  std::string name;  ///< of its offer, so never a URI that we filled in
  Json params;
  Origin origin = Origin::listed;
  Texts taken;
};

Texts required_arguments(const Json& prompt) {
  Texts names;
  for (const Json& argument : list_at(prompt, "arguments")) {
    if (at(argument, "required") == true) names.push_back(text_at(argument, "name"));
  }
  return names;
}

/// A value that we matched by its name may have been the wrong one, but that excuses no crash.
bool is_our_mistake(const Read& read, const Evidence& refusal) {
  static const Regex has_none(R"((?i)not found|not exist|no such|unknown resource)");
  const std::string said = excerpt(refusal.said(), 2000);
  const cause::Diagnosis found = cause::diagnose(said);
  if (read.origin == Read::Origin::listed || found.is_servers_own()) return false;
  return read.origin == Read::Origin::made_up || found.cause != Cause::unknown || has_none.matches(said) ||
         refusal.has_rpc_code(resource_not_found) || refusal.has_rpc_code(mcp::rpc_code::invalid_params);
}

Finding missing_method(const Finding& refusal) {
  return code::method_missing("A method that it should have is missing. {}", refusal.message);
}

/// A report has one step of each kind, so many reads become one. False if there were none.
bool fold_steps(std::vector<Step>& steps, StepKind kind, size_t listed) {
  Step all{.kind = kind};
  size_t passed = 0;
  for (const Step& step : steps) {
    if (step.kind != kind) continue;
    all.ending = std::max(all.ending, step.ending);
    all.latency_ms += step.latency_ms;
    append(all.findings, step.findings);
    passed += step.status() == Status::passed ? 1 : 0;
  }
  const size_t tried = std::erase_if(steps, [&](const Step& step) { return step.kind == kind; });
  if (tried == 0) return false;
  std::ranges::stable_sort(all.findings, {}, &Finding::is_error);  // an unanswered step ends with its cause
  all.result = fmt::format("{} of {} reads passed, {} listed", passed, tried, listed);
  steps.push_back(std::move(all));
  return true;
}

/// Lists and reads the resources, templates and prompts of one session.
class OfferReader {
 public:
  explicit OfferReader(Session& session) : session_(session), inventory_(session.result.inventory) {}

  void list_resources() {
    resources_ = list(resource_listing);
    templates_ = list(template_listing);
    for (const Json& entry : templates_) enter(OfferKind::resource_template, text_at(entry, "uriTemplate"));
    std::vector<UriTemplate> forms;
    for (const Json& entry : templates_ | std::views::take(max_templates_matched))
      forms.emplace_back(view_at(entry, "uriTemplate"));
    // shop://orders/O-7 under shop://orders/{id} is data, which comes and goes. Its template stands for it.
    for (const Json& entry : resources_) {
      const std::string uri = text_at(entry, "uri");
      if (std::ranges::any_of(forms, [&](const auto& form) { return form.fits(uri); })) {
        match_never_with_offer(session_, uri);
      } else {
        enter(OfferKind::resource, uri);
      }
    }
  }

  void list_prompts() {
    prompts_ = list(prompt_listing);
    for (const Json& prompt : prompts_) enter(OfferKind::prompt, text_at(prompt, "name"), required_arguments(prompt));
  }

  void read_resources() {
    const size_t listed = resources_.size() + templates_.size();
    std::erase_if(resources_, [&](const Json& entry) { return !may_read(text_at(entry, "uri"), entry); });
    if (reads_all()) {
      read_each(templates_, [&](const Json& entry) { return read_of_template(entry); });
      read_each(resources_, read_of_resource);
      if (fold_steps(session_.result.steps, StepKind::resources_read, listed)) return;
    } else if (!resources_.empty()) {
      const auto size = [](const Json& resource) { return integer(at(resource, "size")).value_or(1 << 20); };
      return send(read_of_resource(*std::ranges::min_element(resources_, {}, size)));
    }
    skip(StepKind::resources_read, "no resource is safe to read");
  }

  void get_prompts() {
    const size_t listed = prompts_.size();
    std::erase_if(prompts_, [&](const Json& prompt) { return session_.calls.user.forbids(text_at(prompt, "name")); });
    if (prompts_.empty()) return skip(StepKind::prompts_get, "there is no prompt");
    if (reads_all()) {
      read_each(prompts_, [&](const Json& prompt) { return read_of_prompt(prompt); });
      fold_steps(session_.result.steps, StepKind::prompts_get, listed);
    } else {
      const auto needs = [](const Json& prompt) { return required_arguments(prompt).size(); };
      send(read_of_prompt(*std::ranges::min_element(prompts_, {}, needs)));
    }
  }

 private:
  bool reads_all() const { return inventory_.tried_all.contains(OfferKind::resource); }
  void skip(StepKind kind, const std::string& why) { session_.result.steps.push_back({.kind = kind, .result = why}); }

  bool may_read(const std::string& uri, const Json& entry) const {
    return !may_hold_secrets({{"uri", uri}, {"name", at(entry, "name")}}) && !session_.calls.user.forbids(uri);
  }

  void enter(OfferKind kind, const std::string& name, Texts required = {}) {
    match_never_with_offer(session_, name);
    if (inventory_.listed.contains(kind) && !name.empty()) inventory_.listed[kind][name].required = std::move(required);
  }

  /// A list that is not advertised, or whose method is missing, is known to be empty. One that failed is not known.
  Json::array_t list(const Listing& listing) {
    Json::array_t items;
    if (!session_.client.server().offers(listing.capability)) {
      inventory_.listed[listing.kind];
    } else if (!session_.connection_failed()) {
      session_.step(listing.step, [&](Step& made) -> Result<void> {
        auto reply = session_.client.list(listing.method, listing.key);
        if (!reply && !reply.error().evidence.has_rpc_code(mcp::rpc_code::method_not_found)) return fail(reply.error());
        inventory_.listed[listing.kind];
        if (!reply && session_.options.deep) return fail(missing_method(reply.error()));
        items = std::move(reply).value_or(Json::array_t());
        made.result = fmt::format("{} listed", items.size());
        return {};
      });
    }
    return items;
  }

  void read_each(const Json::array_t& entries, const std::function<std::optional<Read>(const Json&)>& read_of) {
    for (size_t sent = 0; const Json& entry : entries) {
      if (sent == max_reads || session_.connection_failed()) return;
      const auto read = read_of(entry);
      if (!read || !done_.insert(dump(read->params)).second) continue;
      send(*read);
      ++sent;
    }
  }

  static Read read_of_resource(const Json& entry) {
    return {OfferKind::resource, text_at(entry, "uri"), {{"uri", at(entry, "uri")}}};
  }

  std::optional<Read> read_of_template(const Json& entry) {
    Read read{OfferKind::resource_template, text_at(entry, "uriTemplate")};
    if (!may_read(read.name, entry)) return std::nullopt;
    const UriTemplate form(read.name);
    const auto listed =
        std::ranges::find_if(resources_, [&](const Json& one) { return form.fits(view_at(one, "uri")); });
    const auto lookup = [&](const std::string& name, const std::string& thing) {
      return value_for({{"type", "ref/resource"}, {"uri", read.name}}, name, "get_" + thing, read);
    };
    const auto uri = listed == resources_.end() ? form.fill(lookup) : text_at(*listed, "uri");
    if (!uri || !may_read(*uri, entry)) return std::nullopt;
    read.params = {{"uri", *uri}};
    return read;
  }

  Read read_of_prompt(const Json& prompt) {
    Read read{OfferKind::prompt, text_at(prompt, "name")};
    const Json reference{{"type", "ref/prompt"}, {"name", read.name}};
    Json arguments = Json::object();
    for (const std::string& name : required_arguments(prompt)) {
      const auto value = reads_all() ? value_for(reference, name, read.name, read) : std::nullopt;
      if (!value) read.origin = Read::Origin::made_up;
      arguments[name] = value.value_or("example");
    }
    read.params = {{"name", read.name}, {"arguments", arguments}};
    return read;
  }

  /// What the server suggests for an argument, else what its tools' results have shown. Both pass through
  /// Identifiers, which gives no address and no credential.
  std::optional<std::string> value_for(const Json& reference, const std::string& name, const std::string& subject,
                                       Read& read) {
    safe_tools::Identifiers suggested;
    const Json suggestion = suggestion_for(reference, name);
    suggested.learn(subject, {{name, suggestion}});
    suggested.learn(name, Json::array({suggestion}));
    Json value = suggested.find(subject, name);
    if (value.is_null()) value = session_.identifiers.find(subject, name);
    if (value.is_null()) return std::nullopt;
    read.origin = std::max(read.origin, Read::Origin::matched);
    return read.taken.emplace_back(as_text(value));
  }

  /// Null if there is none, which is no fault.
  Json suggestion_for(const Json& reference, const std::string& name) {
    if (!session_.client.server().offers("completions") || suggestions_ == max_suggestions) return {};
    ++suggestions_;
    const Json params{{"ref", reference}, {"argument", {{"name", name}, {"value", ""}}}};
    const auto reply = session_.client.request({"completion/complete", params});
    if (!reply && reply.error().evidence.rpc_error.is_null()) suggestions_ = max_suggestions;  // each might time out
    return reply ? first_at(*reply, "completion", "values") : Json();
  }

  void send(const Read& read) {
    if (session_.connection_failed()) return;
    const bool is_prompt = read.kind == OfferKind::prompt;
    session_.step(is_prompt ? StepKind::prompts_get : StepKind::resources_read, [&](Step& made) -> Result<void> {
      const auto result =
          request_content(session_, {is_prompt ? "prompts/get" : "resources/read", read.params}, read.taken);
      if (!result) return fail(fault_of(read, result.error()));
      keep_preview(session_, *result, made);
      // A resource that its template stands for has no entry, and must get none.
      if (offer_of(read) != nullptr) keep_shape(session_, read.kind, read.name, *result);
      return {};
    });
    if (Offer* offer = offer_of(read)) offer->failed = session_.result.steps.back().error() != nullptr;
  }

  Offer* offer_of(const Read& read) {
    const auto offers = inventory_.listed.find(read.kind);
    return offers != inventory_.listed.end() && offers->second.contains(read.name) ? &offers->second[read.name]
                                                                                   : nullptr;
  }

  /// Says which read it was, and whose fault.
  Finding fault_of(const Read& read, Finding fault) const {
    if (fault.is_ours()) return fault;
    if (fault.evidence.has_rpc_code(mcp::rpc_code::method_not_found)) return missing_method(fault);
    const bool is_content = read.kind == OfferKind::resource && session_.privacy.withholding_errors();
    const std::string subject = fmt::format("The {} {}", name_in(offer_nouns, read.kind),
                                            is_content ? mcp::withheld(read.name.size()) : excerpt(read.name));
    if (!fault.evidence.rpc_error.is_null() && is_our_mistake(read, fault.evidence)) {
      return code::arguments_rejected("{} rejected the arguments that we {}. {}", subject,
                                      read.origin == Read::Origin::made_up ? "made up" : "chose", fault.message)
          .with_hint("Give it real ones in a check of a --safe-tools file, or with mcp-smoke call.");
    }
    fault.message = fmt::format("{} could not be read. {}", subject, fault.message);
    return fault;
  }

  Session& session_;
  Inventory& inventory_;
  Json::array_t resources_, templates_, prompts_;
  std::set<std::string> done_;  ///< the params of each read so far
  size_t suggestions_ = 0;
};

}  // namespace

void take_inventory(Session& session, Breadth breadth) {
  using enum OfferKind;
  if (breadth != Breadth::as_asked) return;
  Inventory& inventory = session.result.inventory;
  const safe_tools::CallPolicy& calls = session.calls;
  const bool is_skipped =
      calls.user.skip || (!calls.user.has_calls() && calls.built_in != nullptr && calls.built_in->skip);
  if (calls.enabled && !is_skipped && session.options.every_tool) {
    inventory.tried_all = {tool};
    if (session.options.deep) inventory.tried_all.insert({resource, resource_template, prompt});
  }
  if (!session.options.keep_definitions) return;

  Offers& tools = inventory.listed[tool];
  for (const safe_tools::Tool& listed : session.tools) tools[listed.name];
  for (const Step& step : session.result.steps) {
    if (step.call && step.error() != nullptr) tools[step.call->tool].failed = true;
  }
  if (session.options.deep) return;
  OfferReader reader(session);
  reader.list_resources();
  reader.list_prompts();
}

void read_offers(Session& session) {
  OfferReader reader(session);
  reader.list_resources();
  if (session.client.server().offers("resources")) reader.read_resources();
  reader.list_prompts();
  if (session.client.server().offers("prompts")) reader.get_prompts();
}

Result<Json> request_content(Session& session, const mcp::RpcRequest& request, const Texts& taken) {
  session.privacy.identifiers = taken;
  if (session.privacy.preview == mcp::Preview::none) session.run.secrets.add(taken);  // an error may repeat them
  auto result = session.client.request(request);
  session.privacy.identifiers.clear();
  return result;
}

void keep_shape(Session& session, OfferKind kind, const std::string& name, const Json& result) {
  if (!session.options.keep_definitions) return;
  Json& shape = session.result.inventory.listed[kind][name].result;
  if (shape.is_null()) shape = shape_of_result(result);
}

}  // namespace smoke
