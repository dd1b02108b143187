"""The tests of failed allocations, threads and soaking must reach every public call."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
TESTED_APART = {"cln_context_create", "cln_context_force"}


def names(pattern, paths):
    return {name for path in paths for name in re.findall(pattern, path.read_text())}


def test_every_call_that_can_fail_is_in_an_operation():
    declared = names(r"cln_status\s+(cln_\w+)\(", ROOT.glob("include/**/*.h"))
    sources = set(ROOT.glob("tests/c/operations/*")) - {ROOT / "tests/c/operations/outcome.c"}
    assert declared - names(r"\bcln_\w+", sources) == TESTED_APART
