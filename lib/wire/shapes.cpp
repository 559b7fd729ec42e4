#include "wire/shapes.hpp"

namespace smoke::wire {
namespace {

class Shapes {
 public:
  explicit Shapes(std::string_view text) : root(parse_table(text)), validator_(root, {.as_ajv = true}) {}

  void apply(const Json& shape, const Json& value, std::span<const std::string_view> tags, const Readers& readers,
             std::vector<Flaw>& flaws) const {
    validator_.explain(shape, value, [&](const schema::Violation& violation) {
      if (flaws.size() == max_flaws) return;
      if (auto flaw = annotated_flaw(violation, tags, readers)) flaws.push_back(std::move(*flaw));
    });
  }

  const Json root;

 private:
  schema::Validator validator_;
};

/// A reference to a meta-schema leads out of the schema, but to something that every validator carries.
bool is_lost(const schema::Subschema& subschema) {
  return subschema.dangles() && !contains(text_at(*subschema.schema, "$ref"), "//json-schema.org/");
}

}  // namespace

void prepare_shapes() {
  flaws_of_message("", {}, {});
  flaws_of_schema({}, Side::input);
}

std::vector<Flaw> flaws_of_message(std::string_view shape, const Json& message, const Occasion& occasion) {
  static const Shapes& messages = *new Shapes(  // freeing it would only delay the exit
#include "messages.jsonc.inc"
  );
  std::vector<Flaw> flaws;
  const std::string_view tags[] = {occasion.revision, occasion.stateless ? "stateless" : "handshake"};
  messages.apply(at(messages.root, "properties", shape), message, tags, official, flaws);
  return flaws;
}

std::vector<Flaw> flaws_of_schema(const Json& root, Side side) {
  static const Shapes& meta = *new Shapes(
#include "metaschema.jsonc.inc"
  );
  if (!root.is_object()) return {};
  const bool is_2020 = schema::dialect_of(root) == schema::Dialect::draft2020;
  const std::string_view tags[] = {is_2020 ? "2020-12" : "draft-07", side == Side::output ? "output" : "input"};
  Readers readers = side == Side::output ? official : Readers{Reader::vscode};
  if (side == Side::input && is_2020) readers.insert(Reader::claude_code);
  const Readers of_unused = side == Side::output ? Readers{Reader::python} : readers;
  const Readers resolving = side == Side::output ? typescript : Readers{Reader::model};

  std::vector<Flaw> flaws;
  for (const schema::Subschema& subschema : schema::subschemas_of(root)) {
    meta.apply(meta.root, *subschema.schema, tags, subschema.used ? readers : of_unused, flaws);
    if (is_lost(subschema) && flaws.size() < max_flaws) {
      flaws.push_back({.value = &at(*subschema.schema, "$ref"),
                       .due = "must lead to a part of the schema",
                       .harm = {.refused_by = subschema.used ? resolving : Readers{},
                                .taken_by = {Reader::copilot_cli, Reader::gemini, Reader::opencode}},
                       .hint = "Put the definitions in the root of the tool's schema, or write them out in place."});
    }
  }
  return flaws;
}

}  // namespace smoke::wire
