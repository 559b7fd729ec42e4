#include "wire/shapes.hpp"

#include "base/table.hpp"

namespace smoke::wire {
namespace {

/// One of the two tables, ready to be applied.
class Shapes {
 public:
  explicit Shapes(std::string_view text) : root(load_table(text)), validator_(root, {.as_ajv = true}) {}

  void apply(const Json& shape, const Json& value, std::span<const std::string_view> tags, const Clients& readers,
             std::vector<Flaw>& flaws) const {
    validator_.explain(shape, value, [&](const schema::Violation& violation) {
      if (auto flaw = annotated_flaw(violation, tags, readers)) add_flaw(flaws, std::move(*flaw));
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

std::vector<Flaw> flaws_of_message(std::string_view shape, const Json& message, const MessageContext& context) {
  static const Shapes messages(
#include "messages.jsonc.inc"
  );
  std::vector<Flaw> flaws;
  const std::string_view tags[] = {context.revision, context.stateless ? "stateless" : "handshake"};
  messages.apply(at(messages.root, "properties", shape), message, tags, official, flaws);
  return flaws;
}

std::vector<Flaw> flaws_of_schema(const Json& root, Side side) {
  static const Shapes meta(
#include "metaschema.jsonc.inc"
  );
  if (!root.is_object()) return {};
  const bool is_2020 = schema::dialect_of(root) == schema::Draft::draft2020;
  const std::string_view tags[] = {is_2020 ? "2020-12" : "draft-07", side == Side::output ? "output" : "input"};
  Clients readers = side == Side::output ? official : Clients{ClientKind::vscode};
  if (side == Side::input && is_2020) readers.insert(ClientKind::claude_code);
  const Clients of_unused = side == Side::output ? Clients{ClientKind::python} : readers;
  const Clients resolving = side == Side::output ? typescript : Clients{ClientKind::model};

  std::vector<Flaw> flaws;
  for (const schema::Subschema& subschema : schema::subschemas_of(root)) {
    meta.apply(meta.root, *subschema.schema, tags, subschema.used ? readers : of_unused, flaws);
    if (is_lost(subschema)) {
      add_flaw(flaws, {.value = &at(*subschema.schema, "$ref"),
                       .due = "must lead to a part of the schema",
                       .impact = {.stops = subschema.used ? resolving : Clients{},
                                  .copes = {ClientKind::copilot_cli, ClientKind::gemini, ClientKind::opencode}},
                       .hint = "Put the definitions in the root of the tool's schema, or write them out in place."});
    }
  }
  return flaws;
}

}  // namespace smoke::wire
