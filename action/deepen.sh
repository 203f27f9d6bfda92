#!/usr/bin/env bash
# Fetch as much of the superproject's history as the check needs, and little more.
# If a fetch fails, go on: the check says what it lacks, and does not pass.
set -euo pipefail

is_shallow() { [[ $(git rev-parse --is-shallow-repository) == true ]]; }
has() { git cat-file -e "$1^{commit}" 2>/dev/null; }
fetch() { git fetch --quiet --no-tags --no-recurse-submodules "$@"; }
parents_of() { git cat-file commit "$1" | sed -n '/^$/q; s/^parent //p'; }

head=$(git rev-parse HEAD)
read -r -d '' -a parents < <(parents_of HEAD) || true
dots=...   # from the merge base, which takes both sides down to it
commits='' # how many lie between base and head, if known
trial=''   # the trial merge, if that is the checkout

if [[ -n ${RANGE:-} ]]; then # it may name any branch, tag or commit
  all=(origin "$head" '+refs/heads/*:refs/remotes/origin/*' '+refs/tags/*:refs/tags/*')
  if is_shallow; then fetch --unshallow "${all[@]}" || true; else fetch "${all[@]}" || true; fi
  base=${RANGE%%..*} head=${RANGE##*..}
  [[ $RANGE == *..* ]] || base=$RANGE^
  base=${base:-HEAD} head=${head:-HEAD}
  [[ $base != -* && $head != -* ]] || exit 0
  for end in "$base" "$head"; do
    if [[ $end =~ ^[0-9a-f]{40,64}$ ]] && ! has "$end"; then fetch origin "$end" || true; fi
  done
  wanted=(HEAD)
elif [[ -n $PULL_HEAD && ${parents[1]:-} == "$PULL_HEAD" ]]; then # the trial merge
  base=${parents[0]} dots=.. commits=$((${PULL_COMMITS:-0} + 1)) trial=$head
  wanted=("$head")
elif [[ -n $PULL_HEAD ]]; then
  base=$PULL_BASE head=$PULL_HEAD
  wanted=("$base" "$head")
elif [[ $BEFORE == *[1-9a-f]* ]]; then
  base=$BEFORE dots=..
  wanted=("$base" "$head")
elif [[ -n $DEFAULT_BRANCH ]]; then # a new branch, or an event without commits
  base=refs/remotes/origin/$DEFAULT_BRANCH
  wanted=("+refs/heads/$DEFAULT_BRANCH:$base" "$head")
else
  exit 0
fi

# Where the checkout ends, git shows a commit without parents.
ends_in() { git rev-list --max-parents=0 "$1"; }

# Whether each merge in the range has its parents, and their history down to their merge base.
has_merges() {
  local commit first others other
  for commit in $(ends_in "$base..$head"); do
    (($(parents_of "$commit" | wc -l) < 2)) || return 1
  done
  while read -r commit first others; do
    [[ $commit != "$trial" ]] || continue
    for other in $others; do
      [[ -z $(ends_in "$first...$other") ]] || return 1
    done
  done < <(git rev-list --merges --parents "$base..$head")
}

is_enough() {
  has "$base" && has "$head" || return 1
  is_shallow || return 0
  has_merges || return 1
  [[ $(git rev-list --count "$base..$head") == "$commits" && -n $PULL_COMMITS ]] && return 0
  [[ -z $(ends_in "$base$dots$head") ]]
}

# Start beyond what the checkout has, since a smaller depth would take history away from the job.
depth=$(($(git rev-list --count HEAD) + ${PULL_COMMITS:-1}))
for round in 1 2 3 4 5; do
  is_enough && break
  if ! is_shallow; then
    fetch origin "${wanted[@]}" || true
    break
  fi
  if ((round < 5)); then how=--depth=$depth; else how=--unshallow; fi
  fetch "$how" origin "${wanted[@]}" || break
  depth=$((depth * 8))
done

# A partial clone fetches these now. commitlens itself never makes it fetch.
merges=$(git rev-list --merges --parents "$base..$head" 2>/dev/null) || true
for commit in "$base" "$head" $(git merge-base --all "$base" "$head" 2>/dev/null) $merges; do
  for file in .gitmodules .commitlens.toml pyproject.toml; do
    git cat-file -e "$commit:$file" 2>/dev/null || true
  done
done
