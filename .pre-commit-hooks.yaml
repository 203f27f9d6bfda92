# pre-commit passes no submodule to a hook as a file, so these have to run always.
- id: submodules
  name: no submodule goes back
  description: Refuse a commit that rewinds a submodule or moves it to another line of history.
  entry: commitlens submodules --staged --fail-on rewind,diverged
  language: python
  stages: [pre-commit, pre-merge-commit]
  always_run: true
  pass_filenames: false
  minimum_pre_commit_version: "3.2.0"

# The message's file follows `args`, unless a top-level `files` or `exclude` filters it out.
- id: submodules-message
  name: no submodule goes back without a trailer
  description: The same, once the message is written, so that a trailer can permit a rewind.
  entry: commitlens submodules --staged --commit-msg --fail-on rewind,diverged
  language: python
  stages: [commit-msg]
  always_run: true
  minimum_pre_commit_version: "3.2.0"

# A pin in a file has no checkout, so give `args: [--fetch]`, or its history in the settings.
- id: pins
  name: no pin goes back
  description: The same as submodules-message, for every pinned git commit or tag.
  entry: commitlens pins --staged --commit-msg --fail-on rewind,diverged
  language: python
  stages: [commit-msg]
  always_run: true
  minimum_pre_commit_version: "3.2.0"
