#!/usr/bin/env bash
# The step of action.yml: fetches this system's program, checks its hash, and runs it. macOS has only bash 3.2.
set -euo pipefail

die() {
  echo "::error title=mcp-smoke::$*"
  exit 2
}

case $RUNNER_OS-$RUNNER_ARCH in
  Linux-X64) target=linux-x64 ;;
  Linux-ARM64) target=linux-arm64 ;;
  macOS-X64) target=macos-x64 ;;
  macOS-ARM64) target=macos-arm64 ;;
  Windows-X64 | Windows-ARM64) target=windows-x64 ;;
  *) die "There is no mcp-smoke for $RUNNER_OS on $RUNNER_ARCH." ;;
esac
archive=mcp-smoke-$target.tar.gz program=mcp-smoke-$target/mcp-smoke
[[ $target != windows-* ]] || archive=mcp-smoke-$target.zip program+=.exe

[[ -n $MCP_SMOKE_DOWNLOAD_URL$MCP_SMOKE_REPOSITORY ]] || die "An action in your own checkout needs download-url."
version=$(sed -n 's/^project(mcp-smoke VERSION \([0-9.]*\).*/\1/p' "$GITHUB_ACTION_PATH/CMakeLists.txt")
url=${MCP_SMOKE_DOWNLOAD_URL:-$GITHUB_SERVER_URL/$MCP_SMOKE_REPOSITORY/releases/download/v$version}
token=${MCP_SMOKE_TOKEN:-}
unset MCP_SMOKE_TOKEN
fetch() {
  if [[ -n $token && -z $MCP_SMOKE_DOWNLOAD_URL ]]; then
    GH_TOKEN=$token GH_ENTERPRISE_TOKEN=$token gh release download "v$version" --pattern "$1" \
      --repo "${GITHUB_SERVER_URL#*://}/$MCP_SMOKE_REPOSITORY" || die "Could not download $1 with the token."
  else
    curl --fail --silent --show-error --location --retry 3 "$url/$1" >"$1" ||
      die "Could not download $1. A private repository or a draft release needs token, and no download-url."
  fi
}

folder=$(mktemp -d "$RUNNER_TEMP/mcp-smoke.XXXXXX")
(
  cd "$folder"
  fetch "$archive"
  expected=$MCP_SMOKE_SHA256
  if [[ -z $expected ]]; then
    fetch SHA256SUMS
    expected=$(awk -v name="$archive" '$2 == name { print $1 }' SHA256SUMS)
  fi
  if [[ $RUNNER_OS == macOS ]]; then actual=$(shasum -a 256 <"$archive"); else actual=$(sha256sum <"$archive"); fi
  [[ ${actual%% *} == "$expected" ]] || die "$archive has the SHA-256 ${actual%% *}, and not \"$expected\". It was not run."
  if [[ $archive == *.zip ]]; then unzip -q "$archive"; else tar -xzf "$archive"; fi
)
echo "program=$folder/$program" >>"$GITHUB_OUTPUT"

# xargs splits at spaces, groups by quotes and expands nothing. It would drop the backslashes of a Windows path, so
# they pass through it as another character.
tr '\134' '\001' <<<"$MCP_SMOKE_ARGS" | xargs printf '%s\0' | tr '\001' '\134' >"$folder/arguments" ||
  die "args has a quote that is not closed."
arguments=(--report-dir "$MCP_SMOKE_REPORT_DIR" --markdown "$GITHUB_STEP_SUMMARY")
if [[ $MCP_SMOKE_ARGS == *[![:space:]]* ]]; then
  while IFS= read -r -d '' word; do arguments+=("$word"); done <"$folder/arguments"
fi

newest_report() { find "$MCP_SMOKE_REPORT_DIR" -maxdepth 1 -name 'mcp-smoke-*.json' 2>/dev/null | sort | tail -n 1; }
before=$(newest_report) || true
# In the background, so that a job that is cancelled can tell it to tidy up. Git's bash must not take a key that begins
# with a slash for a path, nor use its kill, which ends a program at once; there the program gets the Ctrl-C itself.
MSYS2_ARG_CONV_EXCL='*' MSYS2_ENV_CONV_EXCL='*' "$folder/$program" "${arguments[@]}" &
trap '[[ $RUNNER_OS == Windows ]] || kill -TERM $!' INT TERM
status=0
wait $! || status=$?
if kill -0 $! 2>/dev/null; then wait $! || status=$?; fi
report=$(newest_report) || true
[[ $report == "$before" ]] || echo "report=$report" >>"$GITHUB_OUTPUT"
exit "$status"
