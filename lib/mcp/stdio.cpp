// stdio: a child process, one message a line.
#include "base/codes.hpp"
#include "base/credentials.hpp"
#include "base/regex.hpp"
#include "mcp/last_words.hpp"
#include "mcp/route.hpp"
#include "mcp/start_turn.hpp"

namespace smoke::mcp {
namespace {

bool looks_like_message(std::string_view line) {
  static const Regex has_result(R"("result"\s*+:\s*+\{)");
  return (line.starts_with('{') || line.starts_with("[{")) &&
         (contains(line, "\"jsonrpc\"") || (contains(line, "\"id\"") && has_result.matches(line)));
}

/// A line of standard output that holds other text and then a reply.
struct SharedLine {
  std::string noise;
  std::string reply;
  Deadline doubted_until;  ///< it may be only a log of the reply, with the real one right behind it
};

/// Noise with no line break of its own, such as a progress bar, ends up in front of the next reply.
std::optional<SharedLine> reply_behind_noise(std::string_view line, const Json& id, Millis doubt) {
  const size_t start = std::min(line.find("{\""), line.size());
  const Json reply = looks_like_message(line.substr(start)) ? json_or_null(line.substr(start)) : Json();
  if (!reply.contains("result") || at(reply, "id") != id) return std::nullopt;
  return SharedLine{std::string(line.substr(0, start)), std::string(line.substr(start)), after(doubt)};
}

/// A password that is a word may have been logged as that word.
bool logs_credential(const Command& command, std::string_view errors) {
  if (errors.empty()) return false;
  Texts given = secrets_in_arguments(command.argv);
  for (const auto& [name, value] : command.environment) append(given, secrets_in_variable(name, value));
  return std::ranges::any_of(given, [&](const auto& secret) {
    return !is_ordinary(secret) && secret.size() >= 6 && contains(errors, secret);
  });
}

/// The transport to a server that we started: one message on each line.
class Stdio : public Transport {
 public:
  Stdio(std::unique_ptr<Child> child, StartTurn turn, const Command& command, const Context& context)
      : child_(std::move(child)), turn_(std::move(turn)), command_(command), context_(context) {}

  Result<void> send(const Outgoing& outgoing, const TimeLimit& /*limit*/) override {
    if (context_.privacy.withholding() && !errors_before_content_) errors_before_content_ = child_->errors;
    child_->input += outgoing.text + "\n";
    if (!outgoing.is_request()) return {};
    dismiss_shared_line();
    awaited_id_ = at(outgoing.message, "id");
    bytes_since_request_ = 0;
    errors_at_request_ = child_->error_bytes();
    return {};
  }

  Result<Frame> receive(const TimeLimit& limit) override {
    Deadline deadline = limit.deadline;
    std::optional<Finding> framing;
    while (true) {
      while (auto line = next_line()) {
        if (looks_like_message(*line)) {
          if (framing && (child_->finished() || json_or_null(*line).is_null())) return fail(*framing);
          if (framing) context_.report("It writes a Content-Length header before a message.", {});
          return first_words(std::string(*line));
        }
        // Clients pass over such a header, and work if a line break follows the message.
        if (lower(line->substr(0, 15)) == "content-length:" && !framing) {
          framing =
              code::stdio_framing("{} wrote {}: it uses Content-Length framing.", name_, context_.privacy.quote(*line));
          deadline = std::min(deadline, after(1s));
          continue;
        }
        if (auto shared = reply_behind_noise(*line, awaited_id_, shares_lines_ ? 0s : 1s)) {
          shared_line_ = std::move(shared);
        } else {
          note_noise(*line);
        }
      }
      if (shared_line_ && (passed(std::min(shared_line_->doubted_until, deadline)) || child_->finished()))
        return take_shared_line(*std::exchange(shared_line_, std::nullopt));
      if (bytes_since_request_ > max_message_bytes) {
        return fail(code::limit_exceeded("{} wrote more than the limit of 32 MiB in a message.", name_));
      }
      if (context_.run.stop.stop_requested()) return fail(interruption());
      if (child_->finished()) return fail(exited());
      if (passed(deadline)) return fail(framing ? *framing : timed_out(limit));
      read_more(deadline);
    }
  }

  Millis time_without_core() const override { return child_->time_without_core(); }

  void close() override {
    turn_.end();
    dismiss_shared_line();
    if (child_->stop())
      context_.notes.add(
          code::force_killed("{} or a child of it outlived its input and SIGTERM, and had to be killed.", name_));
    if (logs_credential(command_, child_->errors))
      context_.notes.add(code::secret_logged("{} wrote a credential to stderr. It is masked in this report.", name_));
    trace_errors(/*has_ended=*/true);
    context_.recorder.keep_stderr(errors_before_content_.value_or(child_->errors));
  }

 private:
  void read_more(Deadline deadline) {
    child_->output.erase(0, line_start_);
    scanned_ -= std::exchange(line_start_, 0);
    const size_t before = child_->output.size();
    child_->pump(deadline);
    trace_errors(/*has_ended=*/false);
    turn_.end_if_idle(*child_);
    // Whoever holds the memory may be waiting for a turn.
    context_.memory.take(std::string_view(child_->output).substr(before), [&] { turn_.end(); });
    bytes_since_request_ += child_->output.size() - before;
    if (child_->finished()) child_->output += '\n';
  }

  /// Whole lines only, since half of a secret could not be masked.
  void trace_errors(bool has_ended) {
    if (!context_.run.console.is_tracing()) return;
    const std::string_view fresh = child_->errors_since(errors_traced_);
    const std::string_view lines = has_ended ? fresh : fresh.substr(0, fresh.rfind('\n') + 1);
    errors_traced_ = child_->error_bytes() - (fresh.size() - lines.size());
    for (const std::string& line : split(lines, '\n')) context_.recorder.trace_line("stderr:", line);
  }

  std::optional<std::string_view> next_line() {
    const std::string_view output = child_->output;
    const size_t end = output.find('\n', scanned_);
    scanned_ = end == std::string_view::npos ? output.size() : end + 1;
    if (end == std::string_view::npos) return std::nullopt;
    const size_t start = std::exchange(line_start_, scanned_);
    return trim(output.substr(start, end - start));
  }

  void note_noise(std::string_view line) {
    if (line.empty()) return;
    context_.recorder.trace_line("stdout:", line);
    if (std::exchange(noisy_, true)) return;
    context_.notes.add(
        code::stdout_noise("It wrote a line to stdout that is not JSON-RPC: {}.", context_.privacy.quote(line))
            .with_evidence({.body = excerpt(line)}));
  }

  void dismiss_shared_line() {
    if (const auto logged = std::exchange(shared_line_, std::nullopt)) note_noise(logged->noise + logged->reply);
  }

  Frame take_shared_line(SharedLine line) {
    shares_lines_ = true;
    const std::string shown = line.noise == byte_order_mark ? "a byte order mark" : context_.privacy.quote(line.noise);
    context_.report(fmt::format("It wrote {} to stdout on the same line as a reply.", shown),
                    {.stops = wire::official, .copes = {ClientKind::copilot_cli}},
                    "Send all but the messages to stderr.");
    return first_words(std::move(line.reply));
  }

  Frame first_words(std::string line) {
    context_.recorder.logged_meanwhile = child_->errors_since(errors_at_request_);
    has_spoken_ = true;
    turn_.end();
    return Frame(std::move(line), Channel::line);
  }

  /// Adds what its standard error says of the fault.
  Finding with_last_words(Finding fault) {
    constexpr size_t most_read = 20'000;
    const Privacy& privacy = context_.privacy;
    context_.recorder.logged_meanwhile = child_->errors_since(errors_at_request_);
    // A server may log its results. So once content was asked for, only what it logged in this request is shown.
    const std::string_view errors = trim(!errors_before_content_        ? child_->errors
                                         : privacy.withholding_errors() ? *errors_before_content_
                                                                        : context_.recorder.logged_meanwhile);
    if (!errors.empty()) fault.message += " Its stderr says: " + join(telling_lines(errors), "\n| ");
    if (errors.empty() && !privacy.withholding()) fault.message += " It wrote nothing to stderr.";
    return fault.with_evidence({.body = std::string(errors.substr(errors.size() - std::min(errors.size(), most_read))),
                                .exit_status = child_->exit_status()});
  }

  Finding exited() {
    for (const Deadline deadline = after(300ms); !child_->ending() && !passed(deadline);) child_->pump(after(2ms));
    child_->pump(Clock::now());
    return with_last_words(
        code::process_exited("{} {} before it replied.", name_, child_->ending().value_or("closed its stdout")));
  }

  Finding timed_out(const TimeLimit& limit) {
    const Code& kind = has_spoken_ ? code::timeout : code::startup_timeout;
    const Finding fault =
        with_last_words(kind("{} timed out after {}: it is alive, and wrote {} to stdout but no reply.", name_,
                             describe(limit.length), count_of(bytes_since_request_, "byte")));
    return has_spoken_ ? fault : explain_silence(fault);
  }

  /// Two harmless experiments on a server that has never replied, and will not be used again.
  Finding explain_silence(const Finding& fault) {
    const auto ids_answered = [&] {
      Json::array_t ids;
      for (const Deadline deadline = after(250ms); !passed(deadline) && !child_->finished();) read_more(deadline);
      while (const auto line = next_line()) ids.push_back(at(json_or_null(*line), "id"));
      return ids;
    };
    child_->input += R"({"jsonrpc":"2.0","id":1,"method":"ping"})"
                     "\n";
    const Json::array_t to_ping = ids_answered();
    if (has(to_ping, awaited_id_)) return fault;  // it was only slow
    if (has(to_ping, 1) && awaited_id_ == 0) {
      return fault.with_hint(
          "The server answers a request with id 1, and ignores id 0, which TypeScript clients begin with. "
          "Tell a notification by a missing id, and not by `!id`.");
    }
    child_->close_input();
    if (!has(ids_answered(), awaited_id_)) return fault;
    return fault.with_hint(
        "The server replied only once its input was closed, so it buffers its input or its output. "
        "Read line by line, and flush stdout after each message.");
  }

  std::unique_ptr<Child> child_;
  StartTurn turn_;
  const Command& command_;
  std::string name_ = Path(command_.argv.front()).filename().string();
  Context context_;
  std::optional<std::string> errors_before_content_;
  size_t line_start_ = 0;  ///< in the child's output
  size_t scanned_ = 0;
  size_t bytes_since_request_ = 0;
  size_t errors_at_request_ = 0;  ///< these two count all bytes of stderr so far
  size_t errors_traced_ = 0;
  bool has_spoken_ = false;
  bool noisy_ = false;
  bool shares_lines_ = false;
  Json awaited_id_;
  std::optional<SharedLine> shared_line_;
};

}  // namespace

Result<std::unique_ptr<Transport>> open_stdio(const Command& command, const Context& context) {
  StartTurn turn(context.run.budgets.starts);
  if (context.run.stop.stop_requested()) return fail(interruption());
  auto child = TRY(context.run.processes.spawn(command));
  return std::make_unique<Stdio>(std::move(child), std::move(turn), command, context);
}

}  // namespace smoke::mcp
