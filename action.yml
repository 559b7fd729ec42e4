name: mcp-smoke
description: Proves that MCP servers work, with a job summary, annotations and a report.
branding: { icon: check-circle, color: green }

inputs:
  args:
    description: >-
      What to test and how, as on the command line. Quotes group words, and nothing is expanded, so mcp-smoke itself
      fills in a variable and masks it.
    required: true
  report-dir:
    description: Where the .log and .json reports go.
    default: mcp-smoke-reports
  artifact:
    description: The name under which to upload them. Empty uploads nothing. Each job of a matrix needs its own.
    default: mcp-smoke-reports
  sha256:
    description: >-
      The hash that this system's archive must have.
      The default, from the release's SHA256SUMS, catches damage but not tampering.
    default: ''
  download-url:
    description: The folder that holds the archives. By default, the release of this version of the action.
    default: ''
  token:
    description: >-
      A token that can read the release, if its repository is private or it is still a draft. The runner then needs the
      GitHub CLI. The token is not passed to mcp-smoke, and is not used with download-url.
    default: ''

outputs:
  report:
    description: The path of the JSON report.
    value: ${{ steps.run.outputs.report }}
  program:
    description: The path of the program, for later steps.
    value: ${{ steps.run.outputs.program }}

runs:
  using: composite
  steps:
    - id: run
      shell: bash
      run: exec bash "$GITHUB_ACTION_PATH/release/action.sh"
      env:
        MCP_SMOKE_ARGS: ${{ inputs.args }}
        MCP_SMOKE_REPORT_DIR: ${{ inputs.report-dir }}
        MCP_SMOKE_SHA256: ${{ inputs.sha256 }}
        MCP_SMOKE_DOWNLOAD_URL: ${{ inputs.download-url }}
        MCP_SMOKE_TOKEN: ${{ inputs.token }}
        MCP_SMOKE_REPOSITORY: ${{ github.action_repository }}
    - if: ${{ !cancelled() && inputs.artifact != '' && steps.run.outputs.report != '' }}
      uses: actions/upload-artifact@v6
      with:
        name: ${{ inputs.artifact }}
        path: ${{ inputs.report-dir }}/mcp-smoke-*
