#include "schema/validate.hpp"

#include "base/text.hpp"
#include "support/test.hpp"

namespace smoke::schema {
namespace {

using enum Validity;

Json json(std::string_view text) { return parse_json(text).value(); }
Validation judge(std::string_view schema, std::string_view instance) { return validate(json(schema), json(instance)); }

Validity as_draft7(std::string_view text, std::string_view instance) {
  Json schema = json(text);
  schema["$schema"] = "http://json-schema.org/draft-07/schema#";
  return validate(schema, json(instance)).outcome;
}

struct Contrast {
  std::string_view schema, accepted, refused;
};

void check_contrasts(std::initializer_list<Contrast> contrasts) {
  for (const auto& contrast : contrasts) {
    CAPTURE(contrast.schema);
    CHECK(judge(contrast.schema, contrast.accepted).outcome == valid);
    CHECK(judge(contrast.schema, contrast.refused).outcome == invalid);
  }
}

TEST_CASE("integers beyond a double's precision are compared exactly") {
  for (const auto& [schema, accepted, refused] : std::initializer_list<Contrast>{
           {R"({"maximum": 9007199254740992})", "9007199254740992.0", "9007199254740993"},
           {R"({"minimum": -9223372036854775807})", "-9223372036854775807", "-9223372036854775808"},
           {R"({"exclusiveMaximum": 18446744073709551616.0})", "18446744073709551615", "18446744073709551616.0"},
           {R"({"const": 9007199254740993})", "9007199254740993", "9007199254740992"},
           {R"({"const": 0})", "-0.0", "1e-300"}}) {
    CAPTURE(schema);
    CHECK(judge(schema, accepted).outcome == valid);
    CHECK(judge(schema, refused).outcome == invalid);
  }
}

TEST_CASE("numbers are judged by value, exactly") {
  check_contrasts({
      {R"({"type":"integer"})", "7.0", "7.5"},
      {R"({"type":["integer","null"]})", "1e200", "true"},
      {R"({"maximum":9007199254740992.0})", "9007199254740992", "9007199254740993"},
      {R"({"minimum":-4})", "18446744073709551615", "-5"},
      {R"({"exclusiveMinimum":0})", "1e-300", "-0.0"},
      {R"({"exclusiveMaximum":6})", "5.9", "6.0"},
      {R"({"multipleOf":0.01})", "19.99", "19.999"},
      {R"({"multipleOf":0.25})", "1e300", "1e-300"},
      {R"({"multipleOf":3})", "18446744073709551615", "1e300"},
      {R"({"enum":[0,-1]})", "-0.0", "18446744073709551615"},
  });
}

TEST_CASE("strings are code points, and patterns are ECMAScript's") {
  check_contrasts({
      {R"({"maxLength":2})", R"("é🙂")", R"("abc")"},
      {R"({"minLength":2.0,"format":"email"})", R"("ab")", R"("🙂")"},
      {R"({"pattern":"b+c"})", R"("a\nbbcd")", R"("ac")"},
      {R"({"pattern":"^a|z$"})", R"("xyz")", R"("xaz\n")"},
      {R"({"pattern":"^(?!_)(\\w)\\1$"})", R"("aa")", R"("__")"},
      {R"({"pattern":"^\\S+$"})", R"("é🙂")", R"("a\u00a0b")"},
      {R"({"pattern":"^[\\s-]+$"})", R"("\ufeff- ")", R"("a")"},
      {R"({"pattern":"^.[.]\\.$"})", R"("🙂..")", R"("\r..")"},
      {R"({"pattern":"^\\v$"})", R"("\u000b")", R"("\n")"},
  });
}

TEST_CASE("arrays and objects") {
  check_contrasts({
      {R"({"minItems":1,"items":{"type":"null"}})", "[null]", "[]"},
      {R"({"maxItems":1})", R"("not an array")", "[1,2]"},
      {R"({"prefixItems":[{"type":"string"}],"items":false})", R"(["a"])", R"(["a","b"])"},
      {R"({"contains":{"const":4}})", "[3,4]", "[3]"},
      {R"({"contains":{"const":4},"minContains":0,"maxContains":1})", "[]", "[4,4]"},
      {R"({"uniqueItems":true})", R"([1,true,"1",[1],[[1]]])", R"([{"a":1,"b":2},{"b":2.0,"a":1}])"},
      {R"({"required":["id"]})", R"({"id":null})", "{}"},
      {R"({"minProperties":1,"maxProperties":1})", R"({"a":1})", R"({"a":1,"b":1})"},
      {R"({"patternProperties":{"^x-":{"type":"string"}}})", R"({"x-a":"","b":1})", R"({"x-a":1})"},
      {R"({"patternProperties":{"^x-":true},"additionalProperties":false})", R"({"x-a":1})", R"({"b":1})"},
      {R"({"propertyNames":{"maxLength":2}})", R"({"ab":"long"})", R"({"abc":1})"},
      {R"({"dependentRequired":{"card":["cvc"]}})", R"({"cvc":1})", R"({"card":1})"},
      {R"({"dependentSchemas":{"card":{"maxProperties":1}}})", R"({"a":1,"b":1})", R"({"card":1,"b":1})"},
  });
}

TEST_CASE("subschemas combine") {
  check_contrasts({
      {R"({"allOf":[{"minimum":1},{"maximum":3}]})", "2", "4"},
      {R"({"anyOf":[{"type":"string"},{"type":"null"}]})", "null", "0"},
      {R"({"oneOf":[{"minimum":1},{"maximum":3}]})", "4", "2"},
      {R"({"not":{"type":"string"}})", "0", R"("")"},
      {R"({"if":{"minimum":0},"then":{"const":5},"else":{"const":-5}})", "-5", "6"},
  });
}

TEST_CASE("references lead to pointers, anchors and identifiers inside the schema") {
  check_contrasts({
      {R"({"type":"array","items":{"$ref":"#"}})", "[[[]]]", "[[0]]"},
      {R"({"$ref":"#/$defs/n","$defs":{"n":{"const":1}}})", "1", "2"},
      {R"({"$ref":"#/components/a","components":{"a":{"$ref":"#/components/b"},"b":{"const":1}}})", "1", "2"},
      {R"({"$ref":"#one","$defs":{"n":{"$anchor":"one","const":1}}})", "1", "2"},
      {R"({"$id":"https://a.test/x/y","$ref":"../z","$defs":{"n":{"$id":"https://a.test/z","const":1}}})", "1", "2"},
      {R"({"$ref":"inner","$defs":{"n":false,"i":{"$id":"inner","$ref":"#/$defs/n","$defs":{"n":{"const":1}}}}})", "1",
       "2"},
  });
}

TEST_CASE("resolve_pointer undoes both kinds of escape") {
  const Json root = json(R"({"a/b":{"~1":[10,11]},"x y":2,"":3})");
  CHECK(resolve_pointer(root, "#") == &root);
  CHECK(resolve_pointer(root, "#/a~1b/~01/1") == &root["a/b"]["~1"][1]);
  CHECK(resolve_pointer(root, "#/x%20y") == &root["x y"]);
  CHECK(resolve_pointer(root, "#/") == &root[""]);
  for (const char* nowhere : {"", "/x y", "#x y", "other#/", "#/a~1b/~01/01", "#/a~1b/~01/2", "#/x y/0"}) {
    CAPTURE(nowhere);
    CHECK(resolve_pointer(root, nowhere) == nullptr);
  }
}

TEST_CASE("each dialect has its own keywords") {
  const auto ref_with_sibling = R"({"$ref":"#/definitions/any","type":"string","definitions":{"any":{}}})";
  CHECK(as_draft7(ref_with_sibling, "1") == valid);
  CHECK(judge(ref_with_sibling, "1").outcome == invalid);
  CHECK(as_draft7(R"({"items":[{}],"additionalItems":false})", "[1]") == valid);
  CHECK(as_draft7(R"({"items":[{}],"additionalItems":false})", "[1,2]") == invalid);
  CHECK(as_draft7(R"({"prefixItems":[false],"unevaluatedItems":false})", "[1]") == valid);
  CHECK(as_draft7(R"({"contains":true,"minContains":0})", "[]") == invalid);
  CHECK(as_draft7(R"({"dependencies":{"a":["b"]}})", R"({"a":1})") == invalid);
  CHECK(as_draft7(R"({"$ref":"#no","definitions":{"n":{"$id":"#no","not":{}}}})", "1") == invalid);
}

TEST_CASE("what cannot be judged names its keyword") {
  const auto [schema, instance, keyword] = GENERATE(table<std::string, std::string, std::string>({
      {R"({"$schema":"http://json-schema.org/draft-04/schema#"})", "1", "$schema"},
      {R"({"items":{"$schema":"http://json-schema.org/draft-07/schema#"}})", "[1]", "$schema"},
      {R"({"unevaluatedProperties":false})", R"({"a":1})", "unevaluatedProperties"},
      {R"({"$dynamicRef":"#node"})", "1", "$dynamicRef"},
      {R"({"$ref":"https://elsewhere.test/schema"})", "1", "$ref"},
      {R"({"$ref":"#/$defs/missing"})", "1", "$ref"},
      {R"({"$ref":"#twice","$defs":{"a":{"$anchor":"twice"},"b":{"$anchor":"twice"}}})", "1", "$ref"},
      {R"({"type":"str"})", "1", "type"},
      {R"({"required":true})", "1", "required"},
      {R"({"items":[{}]})", "[1]", "items"},
      {R"({"multipleOf":0})", "1", "multipleOf"},
      {R"({"multipleOf":1024})", "18446744073709551616", "multipleOf"},
      {R"({"properties":["a"],"additionalProperties":false})", R"({"a":1})", "properties"},
      {R"x({"pattern":"a)(b"})x", R"("ab")", "pattern"},
      {R"({"pattern":"^(a+)+$"})", R"("aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa!")", "pattern"},
      {R"({"patternProperties":{"(":true},"additionalProperties":false})", R"({"a":1})", "patternProperties"},
  }));
  CAPTURE(schema);
  const Validation verdict = judge(schema, instance);
  CHECK(verdict.outcome == not_checked);
  CHECK(verdict.keyword == keyword);
}

TEST_CASE("a doubt that cannot change the verdict is passed over") {
  const auto outcome = [](std::string_view schema) {
    return judge(replace_all(schema, "?", R"({"$ref":"missing"})"), "[1]").outcome;
  };
  CHECK(outcome(R"({"anyOf":[?,true]})") == valid);
  CHECK(outcome(R"({"allOf":[?,false]})") == invalid);
  CHECK(outcome(R"({"oneOf":[?,true,true]})") == invalid);
  CHECK(outcome(R"({"if":?,"then":true})") == valid);
  CHECK(outcome(R"({"contains":?,"minContains":2})") == invalid);
}

TEST_CASE("a failure says where and why, without the value") {
  const auto schema = R"({"properties":{"a/b":{"items":{"type":"integer"}}},"additionalProperties":false})";
  const Validation wrong_type = judge(schema, R"({"a/b":[1,"private"]})");
  CHECK(wrong_type.pointer == "/a~1b/1");
  CHECK(wrong_type.keyword == "type");
  CHECK(wrong_type.reason == "expected integer, got string");

  const Validation extra = judge(schema, R"({"c":1})");
  CHECK(extra.pointer == "/c");
  CHECK(extra.keyword == "additionalProperties");

  for (const char* strict : {R"({"const":1})", R"({"enum":[1]})", R"({"pattern":"^x"})", R"({"maxLength":1})"}) {
    const Validation verdict = judge(strict, R"("private")");
    CHECK(verdict.outcome == invalid);
    CHECK_FALSE(contains(verdict.reason, "private"));
  }
}

TEST_CASE("a failed union explains the alternative that was meant") {
  const Validation verdict =
      judge(R"({"anyOf":[{"type":"null"},{"properties":{"age":{"minimum":0}}}]})", R"({"age":-3})");
  CHECK(verdict.keyword == "anyOf");
  CHECK(verdict.reason == "matches none of the alternatives; the closest fails at ./age: expected at least 0");
}

}  // namespace
}  // namespace smoke::schema
