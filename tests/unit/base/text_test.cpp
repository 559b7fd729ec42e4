// JSON, text, encodings and patterns.
#include "base/text.hpp"

#include "base/clock.hpp"
#include "base/encoding.hpp"
#include "base/json.hpp"
#include "base/regex.hpp"
#include "base/shell.hpp"
#include "support/generators.hpp"

namespace smoke {
namespace {

using Texts = std::vector<std::string>;

std::string any_string() {
  return text_of({"a", "\"", "\\", "//", "/*", "*/", ",]", ",}", "\n", "é", "##", "\u009b", "\u2028"}, 0, 6);
}

Json any_json(int depth = 3) {
  const int kind = *rc::gen::element(0, 1, 2, 3, depth > 0 ? 4 : 3, depth > 0 ? 5 : 3);
  if (kind == 0) return *rc::gen::element<Json>(nullptr, true, false, 0.5, -1e300);
  if (kind == 1) return *rc::gen::arbitrary<int64_t>();
  if (kind <= 3) return any_string();
  Json value = kind == 4 ? Json::array() : Json::object();
  for (int left = *rc::gen::element(0, 1, 2, 4); left > 0; --left) {
    (kind == 4 ? value[value.size()] : value[any_string()]) = any_json(depth - 1);
  }
  return value;
}

/// The value as a person might write it.
std::string with_extras(const Json& value) {
  const auto gap = [] { return text_of({" ", "\r\n", "/* \" ,] */", "// \" /*\n", "/**/"}, 0, 2); };
  if (!value.is_structured()) return gap() + dump(value) + gap();
  Texts parts;
  for (const auto& item : value.items()) {
    parts.push_back((value.is_object() ? with_extras(item.key()) + ":" : "") + with_extras(item.value()));
  }
  const bool trailing_comma = !parts.empty() && *rc::gen::arbitrary<bool>();
  const std::string inside = list_some(parts, parts.size()) + (trailing_comma ? "," : "") + gap();
  return value.is_object() ? "{" + inside + "}" : "[" + inside + "]";
}

TEST_CASE("JSON survives a round trip") {
  check_property("compact, pretty, or with comments and trailing commas", [] {
    const Json value = any_json();
    RC_ASSERT(dump(parse_json(dump(value)).value()) == dump(value));
    RC_ASSERT(dump(parse_json(dump_pretty(value)).value()) == dump(value));
    RC_ASSERT(dump(parse_relaxed_json(with_extras(value)).value().value) == dump(value));
    for (const auto* active : {"##", "\u009b", "\u2028"}) RC_ASSERT(!contains(dump_pretty(value), active));
  });
}

TEST_CASE("JSON has values up to the limit and no more") {
  CHECK(parse_json("[1, {}]", 3));
  CHECK(parse_json("[1, {}]", 2).error().kind == JsonError::Kind::too_many);
}

TEST_CASE("a pattern finds the same once it is machine code") {
  const Regex pair(R"((\w+)=(?:(\d+)|x))");
  for (int use = 0; use < 500; ++use) {
    const Regex::Match match = pair.find(use % 2 == 0 ? "? a=x" : "b=12").value();
    REQUIRE(match == (use % 2 == 0 ? Regex::Match{"a=x", "a", {}} : Regex::Match{"b=12", "b", "12"}));
  }
  CHECK(Regex("^(?:a|b)*$").matches(std::string(50'000, 'a')));  // deeper than machine code's stack
}

TEST_CASE("words are quoted for PowerShell") {
  const Texts command{R"(C:\a b\x.exe)", "--only", "--", "-a.b", "it's $x", "@scope", "‘", R"(C:\plain)"};
  CHECK(shell_join(command, Shell::powershell) ==
        R"(& 'C:\a b\x.exe' --only '--' '-a.b' 'it''s $x' '@scope' '‘‘' C:\plain)");
}

TEST_CASE("JSON nests to the limit and no further") {
  const auto nested = [](size_t depth) { return std::string(depth, '[') + std::string(depth, ']'); };
  CHECK(parse_json(nested(max_nesting)));
  CHECK(parse_json('"' + nested(1000) + '"'));
  for (const size_t depth : {max_nesting + 1, size_t{200'000}}) {
    const auto parsed = parse_relaxed_json(nested(depth));
    REQUIRE_FALSE(parsed);
    CHECK(parsed.error().kind == JsonError::Kind::too_deep);
  }
}

TEST_CASE("an object keeps its order, and a repeated key its last value") {
  for (const size_t size : {3, 40}) {
    std::string text = "{";
    for (size_t i = size; i > 0; --i) text += fmt::format("\"k{0}\":{0},", i);
    const Json object = json_or_null(text + R"("k2":"last"})");
    REQUIRE(object.size() == size);
    CHECK(object.begin().key() == fmt::format("k{}", size));
    CHECK(text_at(object, "k2") == "last");
  }
}

TEST_CASE("only relaxed JSON takes comments and trailing commas, and it says where they are") {
  const std::string text = "\xEF\xBB\xBF{\n  \"a\": \"http://x\",\n  // why\n  \"b\": [1,\n],\n}";
  CHECK_FALSE(parse_json(text));
  const RelaxedJson relaxed = parse_relaxed_json(text).value();
  CHECK(dump(relaxed.value) == R"({"a":"http://x","b":[1]})");
  CHECK(relaxed.comment_line == 3U);
  CHECK(relaxed.trailing_comma_line == 4U);
  for (const auto* bad :
       {"", "[,]", "{,}", "[1,,]", "{\"a\":,}", "1,", "[1] /* open", "[1/**/2]", "/", "\"\\", "{} x"}) {
    CAPTURE(bad);
    CHECK_FALSE(parse_relaxed_json(bad));
  }
  CHECK_FALSE(parse_json(std::string_view("{}\0 x", 5)));
}

TEST_CASE("a JSON error gives its place and quotes nothing") {
  const auto missing_comma = parse_relaxed_json("/* a\n b */ {\n  \"a\": 1\n  x}");
  REQUIRE_FALSE(missing_comma);
  CHECK(missing_comma.error().line == 4);
  CHECK(missing_comma.error().column == 3);
  for (const auto* text : {R"({"k": "4242)", R"({"k": 4242x})", R"({"k" "4242"})", "\"4242\n\"", R"("4242\q")",
                           "4242e9999", R"("a - 4242\ud800")", "\"4242\xff\"", "[4242 4242]"}) {
    CAPTURE(text);
    const auto parsed = parse_json(text);
    REQUIRE_FALSE(parsed);
    CHECK_FALSE(parsed.error().reason.empty());
    CHECK_FALSE(contains(parsed.error().reason, "4242"));
  }
}

TEST_CASE("JSON of the wrong shape reads as empty") {
  const Json value = json_or_null(R"({"a": {"list": ["x", 1, "y"]}, "n": 3})");
  CHECK(texts_at(value, "a", "list") == Texts{"x", "y"});
  CHECK(at(value, "n", "deeper").is_null());
  CHECK(text_at(value, "n").empty());
  CHECK(first_at(value, "a").is_null());
  CHECK(dump(map_strings(value, [](const auto& text, auto /*key*/) { return upper(text); })) ==
        R"({"A":{"LIST":["X",1,"Y"]},"N":3})");
  for (const auto* whole : {"42", "42.0", "\"42\""}) CHECK(integer(json_or_null(whole)) == 42);
  for (const auto* other : {"4.5", "\"4 s\"", "\"\"", "true", "1e30"}) CHECK_FALSE(integer(json_or_null(other)));
}

TEST_CASE("printable text is one inert line") {
  CHECK(printable("naïve #1 a::b 😀") == "naïve #1 a::b 😀");
  CHECK(printable("a\r\n\tb") == "a b");
  CHECK(printable("\x1b[2J\xff") == "\uFFFD[2J\uFFFD");
  check_property("whatever the bytes", [] {
    const std::string line = printable(text_of(
        {":", "::", "#", "##", "[", "vso[", " ", "\u00a0", "\n", "\r", "\x1b", "\x7f", "\xc2", "\x9b", {'\0'}}, 0, 12));
    RC_ASSERT(valid_utf8(line) == line);
    RC_ASSERT(std::ranges::none_of(line, [](unsigned char c) { return c < ' ' || c == 0x7F; }));
    for (const auto* active : {"##[", "##vso[", "\u009b"}) RC_ASSERT(!contains(line, active));
    RC_ASSERT(!trim(replace_all(line, "\u00a0", " ")).starts_with("::"));
  });
}

TEST_CASE("names split into words in any style") {
  CHECK(words("getHTTPStatus_v2") == Texts{"get", "http", "status", "v2"});
  CHECK(words("listUserIDs") == Texts{"list", "user", "ids"});
  CHECK(words("--DELETE.all items") == Texts{"delete", "all", "items"});
  CHECK(words("s3Upload") == Texts{"s3", "upload"});
  CHECK(words("_-").empty());
}

TEST_CASE("lists, counts and times read well") {
  CHECK(split(" a, ,b c,", ',') == Texts{"a", "b c"});
  CHECK(replace_all("aaa", "a", "aa") == "aaaaaa");
  CHECK(list_some(Texts{"a", "b", "c"}, 2) == "a, b and 1 more");
  CHECK(count_of(1, "tool") + ", " + count_of(0, "tool") == "1 tool, 0 tools");
  CHECK(describe(41ms) + ", " + describe(2540ms) + ", " + describe(45s) == "41 ms, 2.5 s, 45 s");
  CHECK(excerpt("üüüü", 4) + " " + excerpt("üüüüü", 4) == "üüüü üüü…");
  CHECK(iso_time(1'000'000'000'007) == "2001-09-09T01:46:40.007Z");
}

TEST_CASE("encodings agree with their standards and reverse") {
  CHECK(base64("fooba") == "Zm9vYmE=");
  CHECK(base64url("\xfb\xff") == "-_8");
  CHECK(from_base64("not base64!").empty());
  CHECK(percent_encode("a b/é~") == "a%20b%2F%C3%A9~");
  CHECK(percent_decode("%zz%4%-1%41%") == "%zz%4%-1A%");
  CHECK(hex(sha256("abc")).starts_with("ba7816bf8f01cfea"));
  check_property("any bytes", [](const std::string& bytes) {
    RC_ASSERT(from_base64(base64(bytes)) == bytes);
    RC_ASSERT(from_base64(base64url(bytes)) == bytes);
    RC_ASSERT(percent_decode(percent_encode(bytes)) == bytes);
  });
}

TEST_CASE("a pattern that is invalid or runs away gives no answer") {
  CHECK(Regex(R"(\d+)").replace("a1b22", "<$0>") == "a<1>b<22>");
  CHECK_THROWS_AS(Regex("("), std::logic_error);
  CHECK_FALSE(Regex("(", Regex::Mode::ecmascript).test("(").has_value());
  const Regex runaway("^(a+)+$");
  const std::string subject = std::string(60, 'a') + "!";
  CHECK_FALSE(runaway.test(subject).has_value());
  CHECK_THROWS_AS(runaway.matches(subject), Regex::Undecided);
  CHECK_THROWS_AS(runaway.replace(subject, ""), Regex::Undecided);
}

}  // namespace
}  // namespace smoke
