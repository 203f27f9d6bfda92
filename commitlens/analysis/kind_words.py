"""The words that tell a commit's kind, and what each is worth.

A word worth 1 or 2 points is a hint that needs support; one worth 3 can decide if nothing speaks
against it. Entries are separated by spaces, and `_` joins the two words of a phrase. A word that
means something in only one project belongs in that project's `[[kinds]]` settings, not here.
"""

from commitlens.model import Kind

Vocabulary = dict[Kind, dict[int, str]]

# The types of Conventional Commits. None: a real prefix that says only "routine work".
PREFIXES: dict[Kind | None, str] = {
    "feature": "feat feats feature features",
    "fix": "fix fixes fixed bugfix hotfix bug",
    "performance": "perf performance",
    "refactor": "refactor refactoring refac",
    "docs": "docs doc documentation",
    "test": "test tests testing",
    "build": "build",
    "ci": "ci",
    "dependency": "deps dep dependency dependencies",
    "revert": "revert",
    None: "chore chores style",
}

# The whole of a tag, as in "[BUGFIX] ...", or of a label, as in "cmake: ...".
TAGS: Vocabulary = {
    "feature": {12: "feat feature features new_feature", 5: "enh enhancement new"},
    "fix": {12: "fix fixes bugfix bugfixes bug_fix hotfix bug", 5: "security"},
    "performance": {12: "perf performance optimization optimisation"},
    "refactor": {12: "refactor refactoring cleanup", 5: "nfc"},
    "docs": {12: "doc docs documentation", 8: "readme website tutorial tutorials example examples"},
    "test": {12: "test tests tst testing unittest", 8: "flaky flaky_test e2e"},
    "build": {12: "build bld", 8: "cmake makefile make bazel meson gradle maven packaging"},
    "ci": {12: "ci cd ci_cd", 8: "travis jenkins"},
    "dependency": {12: "deps dependency dependencies", 8: "submodule"},
}

# The subject's first word, in any inflection.
VERBS: Vocabulary = {
    "feature": {
        5: "add implement introduce support",
        4: "expose new",
        3: "allow enable provide extend create initial accept offer configure export enhance",
        2: "show print display warn generate expand integrate",
    },
    "fix": {
        6: "fix bugfix hotfix",
        5: "correct repair prevent ensure handle resolve preserve respect honor honour escape "
        "workaround guard properly correctly",
        4: "avoid don't dont restore ignore keep catch throw raise reject stop address solve "
        "tolerate sanitize unbreak mitigate",
        3: "only never pass check apply disable adjust close strip treat exclude match return "
        "set fallback fall retry force quote validate clear reset wait disallow suppress "
        "silence account propagate forward sort filter limit truncate require work patch "
        "verify forbid omit restrict trim protect enforce recognize delay defer unescape decode "
        "encode "
        "initialize await flush",
        2: "skip include normalize convert emit call read detect always better map",
        1: "use change make improve",
    },
    "performance": {
        6: "speedup accelerate",
        5: "optimize optimise parallelize parallelise vectorize memoize faster",
        2: "reduce cache",
    },
    "refactor": {
        6: "refactor restructure reorganize reorganise",
        5: "simplify cleanup tidy consolidate",
        4: "rename extract unify deduplicate dedupe decouple inline clean",
        3: "move split standardize rework reuse modernize remove delete",
        2: "replace rewrite reimplement migrate port drop deprecate switch",
    },
    "docs": {5: "document clarify", 3: "explain describe mention reword"},
    "test": {3: "test"},
}

# Anywhere in the subject, as written here.
WORDS: Vocabulary = {
    "feature": {
        4: "support_for ability_to option_to",
        3: "support supports",
        2: "new option flag allow experimental customize configurable implementation "
        "add adds added feature",
    },
    "fix": {
        7: "add_missing add_back",
        5: "fix fixes fixed fixing bugfix",
        4: "bug bugs crash crashes crashing segfault panic panics "
        "leak leaks deadlock regression overflow incorrect incorrectly wrong broken race "
        "not_working correctly properly hang hangs infinite cve vulnerability",
        3: "should shouldn't do_not don't doesn't does_not correct invalid missing workaround "
        "failure failures fails failing fail unexpected corrupt corruption malformed",
        2: "not bad cannot can't error errors exception issue issues problem empty nil null "
        "undefined avoid prevent ensure handle handling escape double was even edge_case "
        "edge_cases stale when on_windows mismatch conflict conflicts inconsistent inconsistency",
        1: "if after before without during only non same duplicate work warning warnings "
        "path paths relative absolute case cases order compatible compatibility check "
        "again still always never too twice multiple proper false true zero negative",
    },
    "performance": {
        7: "speed_up speedup faster performance perf",
        4: "memory_usage memory_footprint overhead latency throughput allocations slow "
        "quadratic efficient efficiently efficiency speed",
        3: "optimization optimizations optimisation lazy lazily copies preallocate",
    },
    "refactor": {
        4: "refactor refactoring refactored dead_code clean_up cleanup readability",
        3: "unused simplify",
        2: "unnecessary unneeded redundant useless obsolete deprecated legacy helper helpers "
        "duplication rename in_favor typing",
        1: "into logic code internal constant constants consistency",
    },
    "docs": {
        9: "typo typos spelling docstring docstrings doc_string doc_comments",
        6: "documentation documentations docs doc readme tutorial tutorials javadoc javadocs "
        "jsdoc scaladoc scaladocs godoc rustdoc doxygen sphinx",
        5: "examples",
        4: "example",
        3: "comment comments guide wording website walkthrough grammar document",
    },
    "test": {
        8: "flaky flakiness",
        6: "test_case test_cases unit_test unit_tests tests_for test_for",
        4: "test tests unittest unittests e2e",
        2: "testing coverage",
    },
    "build": {
        5: "cmake makefile cmakelists build_system build_error build_errors build_failure",
        3: "compilation dockerfile packaging",
        1: "build builds building",
    },
    "ci": {4: "ci", 3: "jenkins travis jenkinsfile github_actions", 1: "workflow nightly"},
}

# Early in the body. They only add to a kind for which the subject or the files give some evidence.
BODY_WORDS: Vocabulary = {
    "feature": {1: "adds introduces implements allows new support option"},
    "fix": {
        1: "fixes bug crash crashes regression fails failing failed incorrect incorrectly wrong "
        "broken caused causes causing error wrongly instead didn't wasn't couldn't"
    },
    "performance": {2: "faster speedup"},
    "refactor": {1: "refactor refactoring readability"},
}

# "Update X to 2.1" moves a dependency if these verbs lead and the files agree.
BUMP_VERBS = "bump update upgrade downgrade pin unpin"
BUMP_OBJECTS = "submodule submodules subrepo dependency dependencies deps dep lockfile"
# Changes of form alone, which are no fix for a user even when the subject says "fix".
ROUTINE = "lint lints linting pylint cpplint clippy gofmt whitespace indentation copyright"
# The words that end the object of the verb: "Add tests | for pooling", "Add pooling | with tests".
PREPOSITIONS = "for in on of to from when if by at and with"
# Words that may come before the verb.
FILLERS = "a an the also some minor small quick wip re temporarily partially initially actually"


def inflect(verb: str) -> tuple[str, ...]:
    """The regular forms of a verb, along with misspellings that do no harm."""
    stem = verb.removesuffix("e")
    doubled = verb + verb[-1]
    return (
        verb, verb + "s", stem + "es", stem + "ed", stem + "ing", doubled + "ed", doubled + "ing",
        *((verb[:-1] + "ies", verb[:-1] + "ied") if verb.endswith("y") else ()),
    )  # fmt: skip


def by_word(vocabulary: Vocabulary) -> dict[str, tuple[Kind, int]]:
    """Each word or phrase with its kind and points."""
    return {
        word.replace("_", " "): (kind, points)
        for kind, grades in vocabulary.items()
        for points, words in grades.items()
        for word in words.split()
    }


def by_form(verbs: Vocabulary) -> dict[str, tuple[Kind, int]]:
    """Each form of each verb with its kind and points."""
    return {form: worth for verb, worth in by_word(verbs).items() for form in inflect(verb)}
