// Holds the source tree to what CMakeLists.txt and the docs say about it.
import assert from 'node:assert/strict';
import { existsSync, readFileSync, readdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { test } from 'node:test';

const root = new URL('../../', import.meta.url);
const read = (path) => readFileSync(new URL(path, root), 'utf8');
const captures = (text, pattern) => [...text.matchAll(pattern)].map((match) => match.slice(1));

const sourcesIn = (folder) =>
  readdirSync(new URL(folder, root))
    .filter((name) => /\.[ch]pp$/.test(name))
    .map((name) => `${folder}/${name}`);

const cmake = read('CMakeLists.txt');
const libraries = new Map(
  captures(cmake, /^smoke_library\((\S+)(?: USES ([a-z_ ]+))?([^)]*)\)/gm).map(([folder, uses = '', packages]) => [
    basename(folder),
    { folder, uses: uses.split(' ').filter(Boolean), packages },
  ]),
);
const reach = (name) => [name, ...libraries.get(name).uses.flatMap(reach)];

test('every folder under lib is a library', () => {
  const declared = [...libraries.values()].map(({ folder }) => folder);
  const present = [...readdirSync(new URL('lib', root)).map((name) => `lib/${name}`), 'safe_tools'];
  assert.deepEqual(declared.sort(), present.sort());
});

test('a folder includes only the folders that it may use', () => {
  const strays = [...libraries].flatMap(([name, { folder }]) =>
    sourcesIn(folder).flatMap((file) =>
      captures(read(file), /^#include "([^"/]+)\//gm)
        .filter(([included]) => !reach(name).includes(included))
        .map(([included]) => `${file} includes ${included}`),
    ),
  );
  assert.deepEqual(strays, []);
});

// System headers are visible everywhere, so the compiler cannot enforce this.
test('a folder includes only the packages that it names', () => {
  const packageOf = {
    'CLI/': 'CLI11',
    'curl/': 'CURL',
    httplib: 'httplib',
    'openssl/': 'OpenSSL',
    pcre2: 'pcre2',
    pugixml: 'pugixml',
    'spdlog/': 'spdlog',
    'toml++/': 'tomlplusplus',
    zlib: 'ZLIB',
    'yaml-cpp/': 'yaml',
  };
  const strays = [...libraries.values()].flatMap(({ folder, packages }) =>
    sourcesIn(folder).flatMap((file) =>
      Object.entries(packageOf)
        .filter(([header, name]) => read(file).includes(`#include <${header}`) && !packages.includes(name))
        .map(([, name]) => `${file} includes ${name}`),
    ),
  );
  assert.deepEqual(strays, []);
});

const sources = ['cmd', ...[...libraries.values()].map(({ folder }) => folder)].flatMap(sourcesIn);
const matching = (pattern) => sources.filter((file) => pattern.test(read(file)));

test("only the platform's own files include the system's headers", () => {
  const system = /^#include <(?:(?:sys|arpa|netinet)\/\w+|unistd|fcntl|spawn|poll|signal|pthread|windows|winsock2|libproc|dlfcn)\.h>/m;
  assert.deepEqual(matching(system).filter((file) => !/^lib\/platform\/(\w+_(posix|linux|macos|windows)\.cpp|sockets\.cpp|windows_api\.hpp)$/.test(file)), []);
});

test('only what writes output redacts', () => {
  assert.deepEqual(matching(/\.redact(_json)?\(/), ['cmd/dry_run.cpp', 'lib/base/console.hpp', 'lib/model/model.cpp', 'lib/baseline/file.cpp', 'lib/baseline/offers.cpp', 'lib/report/report.cpp']);
});

const codes = captures(read('lib/base/codes.inc'), /^CODE\((\w+), "([^"]+)"/gm);

test('docs/findings.md lists each finding code once, and no other', () => {
  const documented = captures(read('docs/findings.md'), /^\| *`([a-z0-9-]+)` *\|/gm).flat();
  assert.deepEqual(documented.sort(), codes.map(([, id]) => id).sort());
});

test('every finding code is used', () => {
  const used = new Set(captures(sources.map(read).join('\n'), /\bcode::(\w+)/g).flat());
  assert.ok(codes.length > 0);
  const inRules = captures(read('lib/clients/rules.jsonc'), /"code": "([\w-]+)"/g).flat();
  assert.deepEqual(codes.filter(([name, id]) => !used.has(name) && !inRules.includes(id)), []);
});

test('every link in the manual leads to a file, and to a heading that it has', () => {
  const folders = ['.', 'docs', ...[...libraries.values()].map(({ folder }) => folder)];
  const files = folders.flatMap((folder) => readdirSync(new URL(folder, root)).map((name) => join(folder, name)));
  const anchorOf = ([, heading]) => heading.toLowerCase().replace(/[^\w -]/g, '').replaceAll(' ', '-');
  const anchorsIn = (page) => [...read(page).matchAll(/^#+ (.*)$/gm)].map(anchorOf);
  for (const page of files.filter((name) => name.endsWith('.md'))) {
    for (const [link, file, anchor] of read(page).matchAll(/\]\((?!http)([^)#]*)(?:#([^)]*))?\)/g)) {
      const target = file ? join(dirname(page), file) : page;
      assert.ok(existsSync(new URL(target, root)), `${page}: ${link}`);
      assert.ok(!anchor || anchorsIn(target).includes(anchor), `${page}: ${link}`);
    }
  }
});
