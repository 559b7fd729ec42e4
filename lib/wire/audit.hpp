// Checks the messages of one request, or of all the pages of a list, as the official clients do. No I/O.
#pragma once

#include "wire/breach.hpp"
#include "wire/flaw.hpp"

namespace smoke::wire {

/// Gathers what is wrong with the messages of one request.
class Audit {
 public:
  explicit Audit(MessageContext context) : context_(std::move(context)) {}

  /// The JSON-RPC around a result; or a notification or a request from the server.
  void check_envelope(const Json& message);
  /// A result of the context's method, and any tools in it. `tool` is the one that was called.
  void check_result(const Json& result, const std::string& tool = "");
  /// A successful result of `tool`, against its outputSchema.
  void check_output(const std::string& tool, const Json& output_schema, const Json& result);

  /// Like breaches are gathered into one.
  const std::vector<Breach>& breaches() const { return breaches_; }
  /// One for each breach, the gravest first.
  Findings findings() const;

 private:
  /// What flaws are found in.
  struct Subject {
    const Json& root;
    std::string tool;
    std::string prefix;            ///< of every pointer
    const Json* schema = nullptr;  ///< if it is content, whose keys may be data: the schema that names the others
  };

  void check_tool(const Json& tool);
  void gather(const Subject& subject, std::vector<Flaw> flaws);
  std::string describe(const Flaw& flaw) const;
  Place locate(const Subject& subject, const Flaw& flaw) const;

  MessageContext context_;
  std::vector<Breach> breaches_;
  Findings unchecked_;
};

}  // namespace smoke::wire
