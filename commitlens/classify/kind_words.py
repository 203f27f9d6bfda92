"""The words that tell a commit's kind, and what each is worth.

A word worth 1 or 2 points is a hint that needs support; one worth 3 can decide if nothing speaks
against it. Entries are separated by spaces, and `_` joins the two words of a phrase. A word that
means something in only one project belongs in that project's `[[kinds]]` settings, not here.
"""

from commitlens.model import Kind

Vocabulary = dict[Kind, dict[int, str]]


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
        6: "implement introduce expose",
        5: "add support new export extend",
        4: "configure print",
        3: "initial offer enhance display enable",
        2: "expand integrate provide show allow stabilize",
        1: "create accept generate",
    },
    "fix": {
        7: "correct",
        6: "bugfix hotfix ensure prevent respect honor honour properly correctly",
        5: "fix repair handle preserve escape workaround guard keep restore",
        4: "don't dont catch reject stop address solve tolerate sanitize unbreak mitigate",
        3: "avoid resolve ignore throw never close strip treat exclude match fallback clear reset "
        "wait disallow suppress silence account propagate forward sort truncate work patch "
        "forbid omit trim protect recognize unescape decode encode await flush force quote "
        "retain recover clamp redact harden invalidate cancel abort",
        2: "only raise disable check fall filter limit require validate enforce delay initialize "
        "normalize emit call always relax tighten cast coerce align hide fail skip warn pass "
        "include detect run trigger register render mark wrap write bring",
        1: "adjust apply return set retry restrict convert read verify prefer parse infer",
    },
    "performance": {
        7: "speedup accelerate optimize optimise parallelize parallelise vectorize memoize faster",
        3: "cache",
        2: "defer reduce",
    },
    "refactor": {
        6: "refactor restructure simplify",
        5: "reorganize reorganise cleanup tidy consolidate extract",
        4: "move split standardize rework unify decouple inline port rename separate centralize",
        3: "reuse modernize delete switch",
        2: "rewrite reimplement migrate drop deprecate deduplicate dedupe remove replace",
        1: "use change make clean",
    },
    "docs": {7: "document clarify", 4: "explain describe mention reword"},
    "test": {4: "test cover"},
}

# Anywhere in the subject, as written here.
WORDS: Vocabulary = {
    "feature": {
        4: "ability_to",
        3: "support supports support_for option_to customize configurable option_for",
        2: "new experimental feature allow_to to_specify via by_default",
        1: "flag allow add adds added environment option",
    },
    "fix": {
        7: "add_missing add_back",
        5: "should shouldn't correct make_sure",
        4: "fix fixes fixed fixing bugfix bug bugs crash crashes crashing segfault panic panics "
        "leak leaks deadlock regression overflow incorrect incorrectly wrong race not_working "
        "correctly hang hangs infinite cve vulnerability on_windows prevent",
        3: "do_not don't doesn't does_not invalid missing workaround broken proper properly fails "
        "fail unexpected corrupt corruption malformed null undefined stale was work unhandled "
        "uncaught stuck accidentally spurious no_longer during before",
        2: "bad cannot can't error exception issues problem empty nil failure failures ensure "
        "handling escape escaping double even edge_case edge_cases when mismatch conflict "
        "conflicts inconsistent inconsistency after without non same paths relative "
        "compatibility ignored lost trailing circular not close windows macos match while "
        "errors different inside issue retry enabled urls",
        1: "only duplicate warning warnings failing avoid path absolute cases order compatible "
        "again still always never too twice multiple false true zero negative fallback nested "
        "timeout encoding unicode newline newlines quotes spaces symlink symlinks handle check "
        "platform",
    },
    "performance": {
        7: "speed_up speedup faster perf",
        5: "performance",
        4: "memory_usage memory_footprint overhead latency throughput allocations slow quadratic "
        "efficient efficiently efficiency speed optimization optimizations optimisation",
        3: "lazy lazily copies preallocate",
    },
    "refactor": {
        5: "readability",
        4: "refactor refactoring refactored dead_code cleanup simplify unnecessary",
        3: "unused clean_up",
        2: "unneeded redundant useless obsolete legacy helper helpers duplication rename in_favor "
        "typing logic code constants method methods abstract",
        1: "into internal constant consistency function",
    },
    "docs": {
        9: "spelling docstring docstrings doc_string doc_comments",
        7: "typo typos",
        6: "documentation documentations docs doc readme tutorial tutorials javadoc javadocs "
        "jsdoc scaladoc scaladocs godoc rustdoc doxygen sphinx example examples",
        4: "comment comments guide wording",
        3: "website walkthrough grammar document",
    },
    "test": {
        8: "flaky flakiness",
        6: "test_case test_cases unit_test unit_tests tests_for test_for",
        5: "test tests unittest unittests",
        3: "e2e coverage",
        2: "testing",
    },
    "build": {
        5: "cmake cmakelists build_system",
        3: "makefile build_error build_errors build_failure",
        2: "compilation dockerfile packaging build",
        1: "builds building",
    },
    "ci": {4: "ci", 3: "jenkins travis jenkinsfile", 2: "github_actions workflow nightly"},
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
    """Return the regular forms of a verb, along with misspellings that do no harm."""
    stem = verb.removesuffix("e")
    doubled = verb + verb[-1]
    return (
        verb, verb + "s", stem + "es", stem + "ed", stem + "ing", doubled + "ed", doubled + "ing",
        *((verb[:-1] + "ies", verb[:-1] + "ied") if verb.endswith("y") else ()),
    )  # fmt: skip


def by_word(vocabulary: Vocabulary) -> dict[str, tuple[Kind, int]]:
    """Return each word or phrase with its kind and points."""
    return {
        word.replace("_", " "): (kind, points)
        for kind, grades in vocabulary.items()
        for points, words in grades.items()
        for word in words.split()
    }


def by_form(verbs: Vocabulary) -> dict[str, tuple[Kind, int]]:
    """Return each form of each verb with its kind and points."""
    return {form: worth for verb, worth in by_word(verbs).items() for form in inflect(verb)}
