#include "model/model.hpp"

#include "base/codes.hpp"
#include "base/credentials.hpp"
#include "net/http.hpp"

namespace smoke::model {
namespace {

/// As in both official SDKs.
constexpr int most_retries = 2;
constexpr Millis longest_retry_wait = 60s;

bool is_worth_retrying(const net::Response& response) {
  // OpenAI also answers 429 when the account has no credit, which no wait cures.
  if (at(json_or_null(response.body), "error", "code") == "insufficient_quota") return false;
  return one_of(response.status, {408, 409, 429}) || response.status >= 500;
}

/// What the model itself wrote is left alone: it has seen no secret.
void mask_secrets(Chat& chat, const Secrets& secrets) {
  const auto mask_text = [&](std::string& text) { text = secrets.redact(text); };
  mask_text(chat.system);
  std::ranges::for_each(chat.stop_sequences, mask_text);
  for (Message& message : chat.messages) {
    mask_text(message.content.text);
    for (ToolOutcome& outcome : message.outcomes) mask_text(outcome.content.text);
  }
  for (ToolOffer& tool : chat.tools) {
    mask_text(tool.description);
    tool.input_schema = secrets.redact_json(tool.input_schema);
    tool.name = replace_all(secrets.redact(tool.name), mask, "redacted");
  }
}

Result<net::Url> address_of(const Api& api, Secrets& secrets) {
  const std::string given(trim(environment(std::string(api.url_variable))));
  secrets.add(secrets_in_url(given));
  std::string text = given.empty() ? std::string(api.default_url) : given;
  const size_t query = std::min(text.find('?'), text.size());
  const auto url = net::Url::parse(net::without_slash(text.substr(0, query)).append(api.path) + text.substr(query));
  if (!url) return cannot_run("{} is not a URL.\nIt should look like {}.", api.url_variable, api.default_url);
  if (!url->is_secure()) {
    return cannot_run("{} is not a safe place to send a key to.\nUse https, or http on localhost, with no user name.",
                      api.url_variable);
  }
  return *url;
}

}  // namespace

std::string error_message_in(const std::string& body) {
  const Json parsed = json_or_null(body);
  const Json& message = at(parsed, "error", "message");
  return message.is_string() ? as_text(message) : body;
}

Result<Model> Model::open(Run& run, const ModelSettings& settings) {
  for (const Api* api : {&openai_api, &anthropic_api}) {
    const std::string prefix = fmt::format("{}/", api->prefix);
    if (!settings.name.starts_with(prefix) || settings.name == prefix) continue;
    const std::string key(trim(environment(std::string(api->key_variable))));
    if (key.empty()) {
      return cannot_run(
          "--model needs a key, and {0} is not set.\nSet {0}. If the model needs no key, any value will do.",
          api->key_variable);
    }
    run.secrets.add(key);
    net::Request request{.method = "POST",
                         .url = TRY(address_of(*api, run.secrets)),
                         .headers = {{"Content-Type", "application/json"}, {"Accept", "application/json"}},
                         .credentials = api->headers(key),
                         .follow_redirects = false};  // the body is the user's data
    if (!std::ranges::all_of(request.credentials, net::is_valid_header))
      return cannot_run("{} has a line break in it.\nSet it to the key alone.", api->key_variable);
    return Model(run, *api, settings.name.substr(prefix.size()), std::move(request), settings);
  }
  return cannot_run(
      "--model takes openai/NAME or anthropic/NAME.\n"
      "For Azure OpenAI, Ollama or llama.cpp, use openai/NAME and set OPENAI_BASE_URL.");
}

Result<Reply> Model::complete(Chat chat) const {
  mask_secrets(chat, run_->secrets);
  if (const auto limit = settings_.max_tokens) chat.max_tokens = std::min(chat.max_tokens.value_or(*limit), *limit);
  const net::Response response = TRY(post(dump(api_->write(name_, chat))));
  if (!response.ok()) return fail(explain_refusal(response));
  if (auto reply = api_->read(json_or_null(response.body))) return std::move(*reply);
  return fail(code::model_unusable("{} did not answer as the {} API does: {}", request_.url.text, api_->prefix,
                                   excerpt(error_message_in(response.body)))
                  .with_hint(fmt::format("Check {}. It should look like {}.", api_->url_variable, api_->default_url)));
}

Result<net::Response> Model::post(const std::string& body) const {
  const Clock::Halt halt;  // a server that waits for the model is not slow
  net::HttpClient http(run_->network, run_->stop);
  net::Request request = request_;
  request.body = body;
  for (int retries = 0;; ++retries) {
    run_->console.trace("model", ">", body);
    auto response = http.fetch(request, settings_.timeout);
    if (run_->stop.stop_requested()) return fail(interruption());
    if (!response) {
      const Finding& cause = response.error();
      const std::string advice = cause.is(code::connection_refused) ? "Start the model's server." : cause.hint;
      return fail(code::model_unusable("The model did not answer. {}", cause.message)
                      .with_hint(fmt::format("Check {}. {}", api_->url_variable, advice)));
    }
    run_->console.trace("model", "<", response->body);
    const Millis wait = net::retry_after(response->headers).value_or(500ms * (1 + retries));
    if (retries == most_retries || !is_worth_retrying(*response) || wait > longest_retry_wait) return response;
    run_->console.info("The model's API answered {}. Trying again in {}.", response->status, describe(wait));
    if (!pause(wait, run_->stop)) return fail(interruption());
  }
}

Finding Model::explain_refusal(const net::Response& response) const {
  const int status = response.status;
  Finding refusal = code::model_unusable("{} answered {}: {}", request_.url.text, status,
                                         excerpt(error_message_in(response.body), 500));
  if (one_of(status, {401, 403})) refusal.hint = fmt::format("Check {}.", api_->key_variable);
  if (status == 429) refusal.hint = "Wait, or check the account's rate limit and credit.";
  if (status >= 500) refusal.hint = "The model's API has failed. Try again later.";
  if (status < 400 || one_of(status, {404, 405}))
    refusal.hint = fmt::format("Check the name in --model, and {}.", api_->url_variable);
  return refusal.with_evidence({.status = status, .body = response.body});
}

}  // namespace smoke::model
