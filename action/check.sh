#!/usr/bin/env bash
# Run the gate on this job's pull request or push, or on the range given.
set -euo pipefail
source "$GITHUB_ACTION_PATH/action/libpython.sh"

# Fetch this server's SSH URLs over HTTPS, as actions/checkout does, unless the job has set up SSH.
if [[ -z ${SSH_AUTH_SOCK:-}${GIT_SSH_COMMAND:-} ]]; then
  server=${GITHUB_SERVER_URL:-https://github.com}
  host=${server#*://}
  host=${host%%[:/]*}
  for prefix in "git@$host:" "ssh://git@$host/"; do
    slot=${GIT_CONFIG_COUNT:-0}
    export "GIT_CONFIG_KEY_$slot=url.$server/.insteadOf" "GIT_CONFIG_VALUE_$slot=$prefix"
    export GIT_CONFIG_COUNT=$((slot + 1))
  done
fi

rules=${FAIL_ON//[[:space:]]/,}
[[ $rules == *[!,]* ]] || rules=none
options=(--format github "--fail-on=$rules" "--timeout=$TIMEOUT")
[[ $FETCH == false ]] || options+=(--fetch)
[[ ${NESTED:-false} == false ]] || options+=(--nested)
[[ ${IMPACT:-false} == false ]] || options+=(--impact)
command=submodules
[[ ${PINS:-false} == false ]] || command=pins
while read -r path; do
  [[ -z $path ]] || options+=("--allow=$path")
done <<<"$ALLOW"
[[ -z ${RANGE:-} ]] || options+=(-- "$RANGE")

status=0
"$PYTHON" -I -m commitlens "$command" "${options[@]}" || status=$?
if ((status > 1)); then
  echo "failed=true" >>"$GITHUB_OUTPUT"
fi
exit "$status"
