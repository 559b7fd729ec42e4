#include "safe_tools/topics.hpp"

#include <set>

#include "safe_tools/vocabulary.hpp"

namespace smoke::safe_tools {
namespace {

constexpr size_t least_clear_support = 5;  // fewer tools on one subject do not make it the main one
constexpr size_t opening_bytes = 100;

}  // namespace

Texts subject_of(std::string_view name) {
  Texts things;
  for (const Word& word : Words::opening(name)) {
    if (word.is({"by", "for", "in", "of"})) break;
    if (!word.is(Sense::reads) || (word.ends_in_s && word.before())) things.push_back(singular(word.text));
  }
  return things;
}

Topics::Topics(std::span<const Tool> tools) {
  std::unordered_map<std::string, size_t> in_names;
  size_t on_side_topics = 0;
  for (const Tool& tool : tools) {
    std::set<std::string> things;
    for (const Word& word : Words::opening(tool.name)) {
      const bool is_filler = word.is(Sense::acts) || word.is(Sense::object) || word.is(Sense::reports_state);
      if (!is_filler && things.insert(singular(word.text)).second) ++in_names[singular(word.text)];
    }
    for (const std::string& word : words(std::string_view(tool.description).substr(0, opening_bytes)))
      things.insert(singular(word));
    for (const auto& parameter : members_at(tool.input_schema, "properties")) {
      for (const std::string& word : words(parameter.first)) things.insert(singular(word));
    }
    for (const std::string& thing : things) ++mentions_[thing];
    if (Words::opening(tool.name).has(Sense::side_topic)) ++on_side_topics;
  }
  side_topics_are_main_ = 2 * on_side_topics >= tools.size();
  // A word in nearly every name is the maker's prefix, and tells no tool from another.
  std::erase_if(mentions_, [&](const auto& entry) {
    const auto named = in_names.find(entry.first);
    return named == in_names.end() || 10 * named->second > 9 * tools.size();
  });
  for (const Tool& tool : tools) best_support_ = std::max(best_support_, support_for(tool));
}

size_t Topics::support_for(const Tool& tool) const {
  size_t support = 0;
  for (const std::string& thing : subject_of(tool.name)) {
    if (const auto found = mentions_.find(thing); found != mentions_.end()) support = std::max(support, found->second);
  }
  return support;
}

bool Topics::is_off_subject(const Tool& tool) const {
  return best_support_ >= least_clear_support && 3 * support_for(tool) < best_support_;
}

}  // namespace smoke::safe_tools
