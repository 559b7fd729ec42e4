#include "config/started.hpp"

#include "base/regex.hpp"
#include "base/shell.hpp"
#include "net/http.hpp"

namespace smoke::config {
namespace {

constexpr size_t most_output_kept = 64 << 10;
constexpr size_t most_lines_shown = 10;
constexpr Millis longest_knock = 2s;

/// The command of --start while it runs. A thread reads its output, since a full pipe would halt it.
class StartedServer {
 public:
  StartedServer(Run& run, std::unique_ptr<Child> child, std::string name)
      : run_(run), child_(std::move(child)), name_(std::move(name)) {}

  /// Cancels whatever waits for the server, once the command has exited.
  std::stop_token exit_signal() const { return exited_.get_token(); }

  /// How it ended, if it did so by itself. Call it before `last_output`.
  std::optional<std::string> stop() {
    reader_ = {};
    auto ending = child_->ending();
    child_->stop();
    return ending;
  }

  std::string last_output() const {
    static const Regex stack_frame(R"(^at \S)");
    Texts lines = split(log_ + child_->output + "\n" + std::string(child_->errors_since(errors_read_)), '\n');
    std::erase_if(lines, [](const std::string& line) { return stack_frame.matches(line); });
    if (lines.empty()) return "It wrote nothing.";
    std::string text = "Its output ends:";
    for (const std::string& line : std::span(lines).last(std::min(lines.size(), most_lines_shown)))
      text += "\n| " + excerpt(line);
    return text;
  }

 private:
  void read_until(const std::stop_token& done) {
    while (!done.stop_requested()) {
      child_->pump(after(20ms));
      child_->output.erase(0, take_lines("stdout:", child_->output));
      errors_read_ = child_->error_bytes() - child_->errors_since(errors_read_).size();
      errors_read_ += take_lines("stderr:", child_->errors_since(errors_read_));
      if (child_->output.size() > max_message_bytes) child_->output.clear();
      if (child_->ending() && child_->finished()) exited_.request_stop();
    }
  }

  /// Whole lines only, since half of a secret could not be masked. Returns how many bytes it took.
  size_t take_lines(std::string_view stream, std::string_view fresh) {
    const std::string_view lines = fresh.substr(0, fresh.rfind('\n') + 1);
    for (const std::string& line : run_.console.is_tracing() ? split(lines, '\n') : Texts())
      run_.console.trace(name_, stream, line);
    log_ += lines;
    if (log_.size() > 2 * most_output_kept) log_.erase(0, log_.rfind('\n', log_.size() - most_output_kept) + 1);
    return lines.size();
  }

  Run& run_;
  std::unique_ptr<Child> child_;
  std::string name_;
  std::string log_;  ///< the latest lines of both streams
  size_t errors_read_ = 0;
  std::stop_source exited_;
  std::jthread reader_{[this](const std::stop_token& done) { read_until(done); }};
};

/// Whether a server is there. OPTIONS changes nothing and opens no stream, and any reply to it will do.
bool is_answering(const Run& run, const net::Url& url, const std::stop_token& stop) {
  const auto reply = net::HttpClient(run.network, stop)
                         .fetch({.method = "OPTIONS", .url = url, .follow_redirects = false}, longest_knock);
  if (reply) return !one_of(reply->status, {502, 503, 504});
  // Any other fault, such as a bad certificate, is for the probe to explain.
  return !reply.error().is(code::connection_refused, code::connection_lost, code::dns_failed, code::host_unreachable,
                           code::timeout, code::interrupted, code::proxy_failed);
}

/// A URL as any other, but for the command that runs while its server is leased.
class StartedSource : public Source {
 public:
  StartedSource(Run& run, std::shared_ptr<Source> url, Texts argv, Millis patience,
                std::shared_ptr<SharedSettings> shared)
      : run_(run), url_(std::move(url)), argv_(std::move(argv)), patience_(patience), shared_(std::move(shared)) {}

  Result<std::vector<ServerSpec>> servers() override {
    const ServerSpec as_server = TRY(spec_for_command(argv_, shared_->variables));
    if (as_server.endpoint) command_ = std::get<Command>(*as_server.endpoint);
    name_ = as_server.identity.name;
    auto all = TRY(url_->servers());
    for (ServerSpec& server : all) {
      server.rerun.emplace_back("--");
      append(server.rerun, argv_);
    }
    return all;
  }

  Result<Forecast> forecast(const PlannedServer& planned) override {
    Forecast all = TRY(url_->forecast(planned));
    all.starts = shell_join(argv_);
    return all;
  }

  Lease prepare(const PlannedServer& planned) override {
    Lease lease = url_->prepare(planned);
    const auto* http = http_of(lease.endpoint);
    if (http == nullptr) return lease;
    const auto started = start(http->url);
    if (!started) return {.findings = {started.error()}};
    lease.release = [this, server = *started](LeaseOutcome use) {
      // A crash breaks the connection a moment before the process is seen to have gone.
      if (use == LeaseOutcome::failed) pause(200ms, server->exit_signal());
      const auto ending = server->stop();
      if (!ending) return Release{};
      // By now its output may hold results, which no report may.
      return Release{.findings = {code::process_exited("{} {} while it was being tested.", name_, *ending)
                                      .with_hint("Run again with --trace to see its output.")}};
    };
    return lease;
  }

 private:
  Result<std::shared_ptr<StartedServer>> start(const net::Url& url) {
    if (is_answering(run_, url, run_.stop)) {
      return fail(code::port_in_use("Something already answers at {}, so {} was not started.", url.origin(), name_)
                      .with_hint("Stop it, so that the new server is the one that is tested. Or leave out --start."));
    }
    if (run_.stop.stop_requested()) return fail(interruption());
    auto server = std::make_shared<StartedServer>(run_, TRY(run_.processes.spawn(command_)), name_);
    std::stop_source give_up;
    const auto stop_waiting = [&] { give_up.request_stop(); };
    const std::stop_callback on_exit(server->exit_signal(), stop_waiting);
    const std::stop_callback on_interrupt(run_.stop, stop_waiting);
    for (const Deadline deadline = after(patience_); !passed(deadline) && pause(25ms, give_up.get_token());) {
      if (is_answering(run_, url, give_up.get_token())) return server;
    }
    const auto ending = server->stop();
    if (run_.out_of_time) {
      return fail(code::deadline_passed("{} is running, but nothing answered at {} before --deadline. {}", name_,
                                        url.origin(), server->last_output())
                      .with_hint("Check that it listens on that host and port, or raise --deadline."));
    }
    if (run_.stop.stop_requested()) return fail(interruption());
    if (ending) {
      return fail(
          code::process_exited("{} {} before {} answered. {}", name_, *ending, url.origin(), server->last_output())
              .with_hint("Run the command by hand. It must keep running, and not go into the background."));
    }
    return fail(code::startup_timeout("{} is running, but nothing answered at {} in {}. {}", name_, url.origin(),
                                      describe(patience_), server->last_output())
                    .with_hint("Check that it listens on that host and port, or raise --startup-timeout."));
  }

  Run& run_;
  std::shared_ptr<Source> url_;
  Texts argv_;
  Millis patience_;
  std::shared_ptr<SharedSettings> shared_;
  Command command_;
  std::string name_;
};

}  // namespace

std::shared_ptr<Source> started_source(Run& run, const std::string& url, const Texts& argv, Millis patience,
                                       std::shared_ptr<SharedSettings> shared) {
  auto direct = url_source(url, shared);
  return std::make_shared<StartedSource>(run, std::move(direct), argv, patience, std::move(shared));
}

}  // namespace smoke::config
