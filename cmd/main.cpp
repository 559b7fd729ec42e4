#include "base/codes.hpp"
#include "base/credentials.hpp"
#include "base/regex.hpp"
#include "cmd/answerers.hpp"
#include "cmd/commands.hpp"
#include "platform/system.hpp"
#include "report/wording.hpp"

namespace smoke::cmd {
namespace {

Result<Exit> dispatch(Run& run, const Texts& arguments, Options& options) try {
  // In the order of Verb.
  constexpr std::array verbs{test, demo, login, logout, call, ask, pick, replay, report, cleanup, configs, generate};
  for (const auto& [name, value] : our_environment()) run.secrets.add(secrets_in_variable(name, value));
  const Then then = TRY(parse_flags(run, arguments, options));
  TRY(connect_answerers(run, options));
  const Exit exit = then == Then::run ? TRY(verbs.at(static_cast<size_t>(options.verb))(run, options)) : Exit::passed;
  if (!run.console.out.text.flush()) return cannot_run("Cannot write to standard output.");
  return exit;
} catch (const std::bad_alloc&) {
  return fail(out_of_memory());
} catch (const std::exception& error) {
  return fail(code::internal_error("{}", error.what()));
}

void explain(Run& run, const Finding& error, Texts arguments, const report::Outputs& outputs) {
  // The name of a variable is no secret, and the error may be about it.
  static const Regex reference(R"((?<![^\s=:/])(?:\$\{\w+\}|\{\{\w+\}\})(?![^&/@]))");
  for (std::string& argument : arguments) argument = reference.replace(argument, "x");
  // On a command line that has gone wrong, any word may be a secret that has lost its place.
  run.secrets.add(secrets_in_arguments(arguments));
  for (std::string_view previous; const std::string& argument : arguments) {
    const bool is_a_name = std::exchange(previous, argument) == "--only" || argument.starts_with("--only=");
    if (!is_a_name) run.secrets.add(opaque_parts(argument));
  }
  run.console.print(run.console.err, "mcp-smoke: " + error.message);
  for (const auto& line : split(error.hint, '\n')) run.console.print(run.console.err, "  " + line);

  if (!run.outputs_are_final) {
    RunResult refused = begin_result();
    refused.findings = {code::run_refused("{}", error.message).with_hint(error.hint)};
    report::publish_refusal({std::move(refused), run.secrets}, outputs);
  }
}

}  // namespace

Exit print_findings(Run& run, const Findings& findings) {
  for (const Finding& finding : findings) {
    run.console.print(run.console.err,
                      fmt::format("{} {}: {}", report::severity(finding), finding.code, finding.message));
    run.console.print(run.console.err, "  " + finding.hint);
  }
  return findings.empty() ? Exit::passed : exit_for(*std::ranges::max_element(findings, {}, &Finding::effect));
}

}  // namespace smoke::cmd

int main(int argc, char** argv) try {
  using namespace smoke;
  Run run(standard_output(), standard_error(), claim_limits());
  const InterruptWatch watch(run.interrupt, [&run] {
    run.console.err.text
        << "\nmcp-smoke: stopped before cleanup ended. The next run removes anything left on a gateway.\n";
    run.processes.kill_all();
    run.scratch.remove_all();
  });
  const Texts arguments(argv + 1, argv + argc);
  cmd::Options options;
  const auto exit = cmd::dispatch(run, arguments, options);
  if (!exit) cmd::explain(run, exit.error(), arguments, options.outputs);
  run.processes.kill_all();
  return watch.exit_code() != 0 ? watch.exit_code() : static_cast<int>(exit.value_or(Exit::unusable));
} catch (const std::system_error& error) {  // not even one thread can be started
  smoke::standard_error().text << "mcp-smoke: Cannot start: " << error.what() << '\n';
  return static_cast<int>(smoke::Exit::unusable);
}
