// The identifiers that a server has shown in its own answers, for the tools that need one.
#pragma once

#include "base/json.hpp"
#include "base/text.hpp"
#include "safe_tools/paths.hpp"

namespace smoke::safe_tools {

/// The values that tools' parameters may be given. It never gives an address, a credential or code.
class Identifiers {
 public:
  /// Keeps what may identify the first item of each list in `data`. `source` is the name of the tool that gave it,
  /// and `arguments` are those of its call.
  void learn(std::string_view source, const Json& data, const Json& arguments = {});
  /// Keeps the identifiers among the arguments of a curated call, for other tools' parameters of the same name.
  void reuse(const Json& arguments);
  void set_working_folder(const std::string& path) { paths_.set_working_folder(path); }

  /// The value for that parameter of that tool, or null. `explanation` is the parameter's description.
  Json find(std::string_view tool, std::string_view parameter, std::string_view explanation = "") const;

 private:
  /// One value of an answer, and where it stood.
  struct Known {
    Texts field;   ///< in words, singular; none for an item of a list of plain values
    Texts things;  ///< what it is a field of
    bool in_list = false;
    Json value;
  };

  void gather(const Json& data, const Known& place, int depth);

  std::vector<Known> known_;
  Json reused_;
  Paths paths_;
};

}  // namespace smoke::safe_tools
