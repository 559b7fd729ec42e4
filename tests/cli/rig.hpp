// Drives the built binary against the simulated gateway, from machines that each have a home of their own.
#pragma once

#include <atomic>

#include "base/text.hpp"
#include "demo/simulated_gateway.hpp"
#include "platform/process.hpp"
#include "support/test.hpp"

namespace smoke::rig {

using Words = std::vector<std::string>;
using Answer = std::optional<net::Response>;

/// How one run of the binary ended, and all that it wrote.
struct Outcome {
  int exit = -1;  ///< -1 if a signal killed it
  std::string out;
  std::string err;
  Json report;        ///< the last one
  std::string files;  ///< all that it wrote to the report folder

  /// "keyless passed removed": the first server's classification, status and cleanup, then its finding codes.
  std::string verdict() const;
  /// The first server's finding codes, sorted.
  Words codes() const;
  /// What the first server's report says that the run created and kept.
  Words kept() const { return texts_at(first_at(report, "servers"), "kept"); }
  /// The consent link that it printed.
  std::string link() const;
  bool says(std::string_view text) const { return contains(out, text) || contains(err, text); }
};

/// One run of the binary, in a working folder of its own.
class Invocation {
 public:
  Invocation(const Words& arguments, Environment environment);

  /// Any thread may call this while it runs.
  void signal(int number) const;
  /// What it has printed, once that holds the text.
  Outcome await_output(std::string_view text);
  Outcome finish();

 private:
  TemporaryFolder folder_;
  std::unique_ptr<Child> child_;
};

/// The gateway, with one connector of each kind, and a log of the requests that reach it.
class Cloud : public demo::SimulatedGateway {
 public:
  Cloud();
  ~Cloud() { intercept(nullptr); }

  /// Like `intercept`, but keeps the log.
  void on_request(const Hook& hook);
  /// Answers only the requests whose "METHOD url" matches the pattern, ignoring case.
  void on(const std::string& pattern, const Hook& hook);
  size_t count(const std::string& pattern) const;

  /// Every connection and config, as "connection NAME" or "config NAME".
  Words resources() const;
  /// The name of the first config that starts with "smoke-".
  std::string config_of_ours() const;
  /// Opens a consent link, and returns where the browser would go next.
  std::string consent(const std::string& link);

 private:
  struct Log {
    std::mutex mutex;
    Words lines;
  };
  std::shared_ptr<Log> log_ = std::make_shared<Log>();
};

/// A home folder that has the gateway saved, and a token for it.
class Machine {
 public:
  explicit Machine(const Cloud& cloud);

  std::unique_ptr<Invocation> start(Words arguments) const;
  Outcome run(Words arguments) const { return start(std::move(arguments))->finish(); }
  Outcome test(const std::string& connector) const { return run({"--only", connector}); }
  /// Puts a shell script on the PATH.
  void install_program(const std::string& name, std::string_view script) const;

  /// These two replace the file. The record is for `teams`.
  void record_pending(const std::string& connection, int64_t saved_at = 0) const;
  void save_entry(const std::string& name, const std::string& url, const std::string& key) const;

  Json pending() const;
  Json copilot_servers() const;
  bool journal_is_empty() const;

  TemporaryFolder home;
  Path gateway_config;
  Path mcp_config;
  Environment environment;

 private:
  std::string arm_endpoint_;
};

/// Runs with those arguments, and signals the run at its nth request. Nothing if it made fewer.
std::optional<Outcome> signal_at(Cloud& cloud, const Machine& machine, const Words& arguments, int nth, int signal,
                                 bool request_lands);

/// A name of ours, as earlier releases gave it to both the connection and the config of `teams`.
inline const std::string old_install = "smoke-keep-20200101000000-abcdef-a365teamsmcp";

// The connectors of a Cloud.
inline const std::string keyless = "microsoftlearndocsmcpserver";
inline const std::string teams = "a365teamsmcp";  ///< needs consent
inline const std::string automatic = "d365automcp";
inline const std::string needs_parameters = "workiqvaultmcp";
inline const std::string partner = "partnermcp";
inline const std::string not_mcp = "ftp";

}  // namespace smoke::rig
