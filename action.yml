name: commitlens submodules
description: Fail a pull request or push that rewinds a submodule, and say what each bump brings.
branding:
  icon: git-commit
  color: blue

inputs:
  fail-on:
    description: >-
      The rules, separated by commas: any, added, removed, rewind, diverged, dropped, impact,
      unpublished, off-branch, unmentioned, url-changed. Empty to report only.
    default: rewind,diverged
  allow:
    description: Paths of submodules that may go back, one a line.
    default: ""
  range:
    description: >-
      What to check in place of the event's own change, as A..B or one commit. Events such as
      workflow_dispatch and schedule need it on the default branch.
    default: ""
  nested:
    description: Whether the rules also apply to the submodules of a submodule.
    default: "false"
  pins:
    description: Whether to check every pinned git commit or tag, and not only submodules.
    default: "false"
  impact:
    description: Whether to report where this project uses what a bump breaks.
    default: "false"
  fetch:
    description: >-
      Whether to fetch the submodules' commits where the checkout lacks them. Needs git 2.31.
    default: "true"
  timeout:
    description: Seconds for fetching each submodule.
    default: "120"
  working-directory:
    description: The checkout of the superproject.
    default: .

outputs:
  changed:
    description: Whether any submodule changed, true or false.
    value: ${{ steps.check.outputs.changed }}
  failed:
    description: Whether the check failed or could not be made, true or false.
    value: ${{ steps.check.outputs.failed }}
  paths:
    description: The paths of the changed submodules, as a JSON array.
    value: ${{ steps.check.outputs.paths }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v7
      with:
        python-version: "3.12"
        update-environment: false

    - id: install
      name: Install commitlens
      shell: bash
      env:
        BASE_PYTHON: ${{ steps.python.outputs.python-path }}
      run: bash "$GITHUB_ACTION_PATH/action/install.sh"

    - id: deepen
      name: Deepen the checkout
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        PULL_BASE: ${{ github.event.pull_request.base.sha }}
        PULL_HEAD: ${{ github.event.pull_request.head.sha }}
        PULL_COMMITS: ${{ github.event.pull_request.commits }}
        BEFORE: ${{ github.event.merge_group.base_sha || github.event.before }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
        RANGE: ${{ inputs.range }}
      run: bash "$GITHUB_ACTION_PATH/action/deepen.sh"

    - id: check
      name: Check the submodules
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        BASE_PYTHON: ${{ steps.python.outputs.python-path }}
        PYTHON: ${{ steps.install.outputs.python }}
        FAIL_ON: ${{ inputs.fail-on }}
        ALLOW: ${{ inputs.allow }}
        RANGE: ${{ inputs.range }}
        NESTED: ${{ inputs.nested }}
        PINS: ${{ inputs.pins }}
        IMPACT: ${{ inputs.impact }}
        FETCH: ${{ inputs.fetch }}
        TIMEOUT: ${{ inputs.timeout }}
      run: bash "$GITHUB_ACTION_PATH/action/check.sh"
