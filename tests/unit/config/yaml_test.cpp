#include "config/yaml.hpp"

#include "support/generators.hpp"

using namespace smoke;
using namespace smoke::config;

TEST_CASE("YAML becomes JSON, and numbers keep their spelling") {
  const auto [text, json] = GENERATE(table<std::string, std::string>({
      {"z: [007, 1.10, no, true, 'true', ~]\na:", R"({"z":["007","1.10","no",true,"true",null],"a":null})"},
      {"b: &b {x: 1, y: 2}\nc:\n  <<: *b\n  y: 3", R"({"b":{"x":"1","y":"2"},"c":{"y":"3","x":"1"}})"},
      {"---\r\na: |\r\n  two\r\n  lines\r\n...\r\n---\r\n", R"({"a":"two\nlines\n"})"},
      {"a:\r  b: c\r", R"({"a":{"b":"c"}})"},
      {"# nothing", "null"},
  }));
  CHECK(dump(require(parse_yaml(text, "x.yaml")).value) == json);
  CHECK(require(parse_yaml("top:\n  a: 1\n  a: 2", "x.yaml")).repeated_keys.at(0).path == Texts{"top", "a"});
}

TEST_CASE("YAML that would never end is refused") {
  std::string bomb = "a0: &a0 [x]\n";
  std::string tower = bomb;
  for (int i = 1; i < 200; ++i) {
    bomb += fmt::format("a{0}: &a{0} [*a{1}, *a{1}, *a{1}]\n", i, i - 1);
    tower += fmt::format("a{0}: &a{0} [*a{1}]\n", i, i - 1);
  }
  const auto why = [](const std::string& text) {
    const auto parsed = parse_yaml(text, "x.yaml");
    return parsed ? "" : parsed.error().message;
  };
  CHECK(contains(why(bomb), "aliases expand beyond"));
  CHECK(contains(why(tower), "nested deeper"));
  CHECK(contains(why(std::string(20'000, '[')), "nested deeper"));
  CHECK(contains(why("a: &a [*a]"), "inside its own anchor"));
  CHECK(contains(why(","), "stray comma"));
  CHECK(contains(why("a: 1\n---\nb: 2"), "second document"));
  CHECK(contains(why(std::string(2 << 20, 'x')), "1 MiB"));
}

TEST_CASE("no error quotes the YAML") {
  check_property("whatever its pieces", [] {
    const std::string text =
        text_of({"SECRET", ": ", "\n", "  ", "- ", "[",      "]",     "{",  "}",  ",",   "\"", "'",
                 "\\",     "&",  "*",  "!",  "|",  "%YAML ", "%TAG ", "? ", "\t", "---", "<<", "\\x"},
                1, 12);
    const auto parsed = parse_yaml(text, "x.yaml");
    RC_ASSERT(!contains(parsed ? "" : parsed.error().message, "SE"));
  });
}
