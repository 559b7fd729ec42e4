// What a tool's name and description say that it does.
#pragma once

#include <string>
#include <vector>

#include "safe_tools/dangers.hpp"
#include "safe_tools/refusal.hpp"
#include "safe_tools/tool.hpp"

namespace smoke::safe_tools {

/// The words of one tool, ready to be searched.
class Wording {
 public:
  explicit Wording(const Tool& tool);

  /// Refuses a name or a title that speaks of acting, or of secrets.
  Clearance check_name(Dangers dangers = dangers_in_names()) const;
  /// Refuses a description that does.
  Clearance check_description(Dangers dangers = dangers_in_descriptions()) const;
  /// Whether it says clearly enough that it reads to be trusted without an annotation.
  bool plainly_reads() const { return name_reads() || opens_by_reading(); }
  /// Whether the name says so, and not the description alone.
  bool name_reads() const;

  const Words& name() const { return name_.words; }
  enum class Reach { start, whole };
  /// Whether the name or that much of the description has a word of that sense.
  bool mentions(Sense sense, Reach reach = Reach::start) const;

 private:
  bool names_things(const Words& label) const;
  bool description_reads() const;
  bool opens_by_reading() const;

  Passage name_;
  Passage title_;
  std::vector<Passage> sentences_;
  std::string admission_;
  std::string name_admission_;
  bool too_long_;
};

}  // namespace smoke::safe_tools
