// Which of a server's tools a model is offered, and which of its calls are run. No I/O.
#pragma once

#include "model/chat.hpp"
#include "safe_tools/chooser.hpp"

namespace smoke::model {

/// One tool that the model may ask for.
struct OfferedTool {
  safe_tools::Tool tool;
  std::string alias;                   ///< its name for the model
  std::optional<std::string> refusal;  ///< why it is never run
  bool allowed_by_name = false;        ///< by --allow, and so with any arguments

  /// Why this call is not run. Only the tool's definition, the arguments and the user's flags decide that.
  std::optional<std::string> why_not_run(const Json& arguments) const;
};

/// The tools that are visible to models.
class Toolbox {
 public:
  Toolbox(const Json::array_t& definitions, const safe_tools::CallPolicy& policy, const Texts& allowed);

  std::vector<ToolOffer> offers() const;
  /// In the order of the offers.
  const std::vector<OfferedTool>& tools() const { return tools_; }
  /// These two give null if there is none.
  const OfferedTool* by_alias(std::string_view alias) const;
  const OfferedTool* by_name(std::string_view name) const;

 private:
  std::vector<OfferedTool> tools_;
};

}  // namespace smoke::model
