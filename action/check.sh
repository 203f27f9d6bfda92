#!/usr/bin/env bash
# Run the gate on this job's pull request or push.
set -euo pipefail

# The checkout's own settings come from the pull request, which could permit itself anything.
settings=$(mktemp "$RUNNER_TEMP/commitlens-settings.XXXXXX")
options=(--format github --config "$settings" "--fail-on=$FAIL_ON" "--timeout=$TIMEOUT")
[[ $FETCH == false ]] || options+=(--fetch)
while read -r path; do
  [[ -z $path ]] || options+=("--allow=$path")
done <<<"$ALLOW"

status=0
"$PYTHON" -I -m commitlens submodules "${options[@]}" || status=$?
if ((status > 1)); then
  echo "failed=true" >>"$GITHUB_OUTPUT"
fi
exit "$status"
