#include "cmd/answerers.hpp"

#include "cmd/forms.hpp"
#include "model/sampling.hpp"

namespace smoke::cmd {

Result<void> connect_answerers(Run& run, Options& options) {
  mcp::Answers& answers = options.run.probe.client.answers;
  if (options.elicitation == Elicitation::cancel)
    answers.on_elicitation = [](const Json&, const mcp::Context&) { return object_of({{"action", "cancel"}}); };
  if (options.elicitation == Elicitation::ask)
    answers.on_elicitation = std::bind_front(&Forms::elicit, std::make_shared<Forms>(run));
  if (options.model.name.empty()) return {};
  answers.advertised = true;
  const model::Model sampler = TRY(model::Model::open(run, options.model));
  answers.on_sampling = std::bind_front(model::sample, sampler);
  return {};
}

}  // namespace smoke::cmd
