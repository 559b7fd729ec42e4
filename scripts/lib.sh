# What the scripts share. Source it; it leaves the current folder alone and writes only to standard error.
# shellcheck shell=bash
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

say() { echo "mcp-smoke: $*" >&2; }
die() {
  say "$@"
  exit 2
}
have() { command -v "$1" >/dev/null; }

is_installed() { [[ $'\n'$(dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null) == *$'\ninstalled'* ]]; }

# need_packages NAME...: installs the Debian packages that are missing. "NEW|OLD" names one that was renamed.
need_packages() {
  if ! have apt-get; then
    say "there is no apt-get here, so install your system's own $*"
    return
  fi
  local name missing=() as_root=(env)
  for name in "$@"; do
    is_installed "${name%|*}" || is_installed "${name#*|}" || missing+=("$name")
  done
  ((${#missing[@]})) || return 0

  if ((EUID != 0)); then
    have sudo || die "as root, run: apt-get install ${missing[*]#*|}"
    as_root=(sudo env)
  fi
  say "some packages are missing; running apt-get update"
  "${as_root[@]}" apt-get update -qq || say "apt-get update failed; trying the package lists as they are"
  for name in "${!missing[@]}"; do
    if apt-cache show "${missing[name]%|*}" 2>/dev/null | grep '^Version:' >/dev/null; then
      missing[name]=${missing[name]%|*}
    fi
  done
  say "installing with apt-get: ${missing[*]#*|}"
  "${as_root[@]}" DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]#*|}" ||
    die "could not install ${missing[*]#*|}. The scripts need Debian 12 or Ubuntu 24.04, or later."
} >&2 </dev/null

node_is_at_least() {
  have node && have npm && printf '%s\n' "v$1" "$(node --version)" | sort --version-sort --check=quiet
}

# need_node VERSION: puts Node.js of that version or later (up to 22) on the PATH, with npm. If the machine's is too
# old, one is installed under build/.
need_node() {
  node_is_at_least "$1" && return
  local own=$root/build/node
  export PATH=$own/conda/bin:$own/node_modules/.bin:$PATH
  node_is_at_least "$1" && return

  if have micromamba; then
    say "installing Node.js 22 from conda-forge into $own"
    micromamba create --yes --quiet --prefix "$own/conda" --override-channels --channel conda-forge 'nodejs=22.22' ||
      say "micromamba failed"
  fi
  hash -r
  have npm || need_packages ca-certificates nodejs npm
  node_is_at_least "$1" && return

  say "installing Node.js 22 from npm into $own"
  # With an npm of its own, because Debian's finds its modules only under Debian's node.
  mkdir -p "$own"
  npm install --prefix "$own" --no-save --no-audit --no-fund node@22.23.3 npm@10.9.4 || say "npm failed"
  hash -r
  node_is_at_least "$1" || die "install Node.js $1 or later, with npm, and put it on the PATH (https://nodejs.org/)"
} >&2 </dev/null

# need_npm_packages [FOLDER]: installs what the lock file in tests/, or in FOLDER, pins.
# shellcheck disable=SC2120
need_npm_packages() {
  local folder=$root/${1:-tests}
  local installed=$folder/node_modules/.installed-lock.json
  cmp -s "$folder/package-lock.json" "$installed" && return
  say "installing npm packages into $folder"
  (cd "$folder" && npm ci --ignore-scripts --no-audit --no-fund)
  cp "$folder/package-lock.json" "$installed"
} >&2 </dev/null

conda_installer() { type -P micromamba mamba conda | sed -n 1p || true; }

# need_conda_packages FOLDER PIN... [--platform=PLATFORM]: installs them from conda-forge into FOLDER.
need_conda_packages() {
  [[ $(cat "$1/.installed-pins" 2>/dev/null) != "${*:2}" ]] || return 0
  [[ -n $(conda_installer) ]] || die "install micromamba, mamba or conda, which is needed to get ${*:2}"
  say "installing ${*:2} from conda-forge into $1"
  rm -rf "$1"
  "$(conda_installer)" create --yes --quiet --prefix "$1" --override-channels --channel conda-forge "${@:2}" ||
    die "could not install ${*:2}"
  echo "${*:2}" >"$1/.installed-pins"
} >&2 </dev/null

# need_python_packages: exports SMOKE_PYTHON, a Python that has the MCP SDK and FastMCP, unless it is set already.
# Debian and npm have no installer for conda-forge, so without one it stays unset and the tests that need it are skipped.
need_python_packages() {
  [[ -z ${SMOKE_PYTHON:-} ]] || return 0
  local own=$root/build/python pins=(python=3.12 mcp=1.28.1 fastmcp=3.1.0 uvicorn=0.54.0)
  if [[ -z $(conda_installer) && ! -x $own/bin/python ]]; then
    say "SKIPPING the tests against Python's MCP SDK. To run them, install micromamba, mamba or conda,"
    say "or set SMOKE_PYTHON to a Python that has ${pins[*]:1}."
    return
  fi
  need_conda_packages "$own" "${pins[@]}"
  export SMOKE_PYTHON=$own/bin/python
} >&2 </dev/null

# Puts nginx on the PATH. Debian's package is only unpacked, since installing it would start a web server.
need_nginx() {
  local own=$root/build/nginx
  export PATH=$PATH:/usr/sbin:$own/usr/sbin
  have nginx && return
  say "unpacking nginx into $own"
  mkdir -p "$own"
  (cd "$own" && apt-get download -qq nginx && dpkg-deb --extract nginx_*.deb . && rm nginx_*.deb) ||
    die "could not fetch nginx. Run apt-get update, or install nginx."
} >&2 </dev/null

# Puts promtool on the PATH, likewise. Before it had a package of its own, it was in prometheus.
need_promtool() {
  local own=$root/build/promtool
  export PATH=$PATH:$own/usr/bin
  have promtool && return
  say "unpacking promtool into $own"
  mkdir -p "$own"
  (cd "$own" && { apt-get download -qq promtool 2>/dev/null || apt-get download -qq prometheus; } &&
    dpkg-deb --extract prom*.deb . && rm prom*.deb) || die "could not fetch promtool. Run apt-get update, or install it."
} >&2 </dev/null

need_build_packages() {
  need_packages ca-certificates cmake g++ ninja-build 'pkgconf|pkg-config' libcli11-dev libcpp-httplib-dev \
    libcurl4-openssl-dev libexpected-dev libfmt-dev libkainjow-mustache-dev libpcre2-dev libpugixml-dev \
    libspdlog-dev libssl-dev libtomlplusplus-dev libyaml-cpp-dev nlohmann-json3-dev libbrotli-dev zlib1g-dev
}

# configure FOLDER [CMAKE_ARGUMENT...]: settings that are not named stay as they were, so one script never undoes
# another's work. Each source folder is compiled as one unit, which shares the cost of the JSON templates.
configure() {
  need_build_packages
  cmake -S "$root" -B "$root/$1" -G Ninja --log-level=WARNING -DCMAKE_UNITY_BUILD=ON "${@:2}"
} >&2 </dev/null

configure_with_tests() {
  need_packages 'libcatch2-dev|catch2' librapidcheck-dev
  configure "$@" -DSMOKE_TESTS=ON
}

# configure_sanitized FOLDER SANITIZERS [CMAKE_ARGUMENT...]
configure_sanitized() {
  configure_with_tests "$1" -DSMOKE_SANITIZE="$2" -DCMAKE_BUILD_TYPE=Sanitize "${@:3}"
}

# build FOLDER TARGET: silent when there is nothing to do. Two builds of one folder take turns.
build() {
  flock "$root/$1" cmake --build "$root/$1" --target "$2" --parallel "$(nproc)" |
    sed -u -e '/Re-checking globbed directories/d' -e '/^ninja: no work to do/d'
} >&2 </dev/null

# Builds build/mcp-smoke, optimised.
build_release() {
  if [[ ! -f $root/build/build.ninja ]]; then
    say "building; the first time takes a few minutes"
    configure build
  else
    need_build_packages
  fi
  build build mcp-smoke
}

need_test_tools() {
  need_packages chromium curl fish iproute2 openssl procps time tinyproxy-bin zsh
  need_nginx
  need_promtool
  need_node 20.19
  need_npm_packages
}

# run_tests FOLDER SUITE...: builds everything in FOLDER, then runs ctest and the Node tests in each tests/SUITE.
run_tests() {
  need_test_tools
  need_python_packages
  build "$1" all
  export MCP_SMOKE=$root/$1/mcp-smoke
  ctest --test-dir "$root/$1" --output-on-failure --no-tests=error --parallel "$(nproc)"
  local suite files=()
  for suite in "${@:2}"; do files+=("$root/tests/$suite"/*.test.mjs); done
  (cd "$root/tests" && node --test --test-reporter=spec "${files[@]}")
}
