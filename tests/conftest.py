"""Fixtures for every suite.

Tests run on COLONNADE_DEVICE, or else on the CPU and on a GPU if one works. With
COLONNADE_REQUIRE_GPU=1, a run that has no GPU fails.
"""

import functools
import gc
import os
import random
import re

import pytest

pytest.register_assert_rewrite("support")

from colonnade import _core  # noqa: E402
from support import plans  # noqa: E402

FAILED = pytest.StashKey[bool]()


@functools.cache
def context_on(device):
    return _core.Context(device)


@functools.cache
def devices():
    if chosen := os.environ.get("COLONNADE_DEVICE"):
        return [chosen]
    return sorted({"cpu", context_on(None).device})


def pytest_configure(config):
    config.addinivalue_line("markers", "sanitize: a quick subset that runs every kernel and plan")
    if os.environ.get("COLONNADE_REQUIRE_GPU") == "1" and context_on(None).device == "cpu":
        reason = context_on(None).fallback_reason or "COLONNADE_DEVICE asks for the CPU"
        raise pytest.UsageError(f"COLONNADE_REQUIRE_GPU is set, but there is no GPU: {reason}")


def pytest_generate_tests(metafunc):
    if "device" in metafunc.fixturenames:
        metafunc.parametrize("device", devices())


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    item.stash[FAILED] = report.failed
    return report


@pytest.fixture
def context(device, request):
    """A context with nothing forced. The test must give back all the memory that it took."""
    context = context_on(device)
    plans.force(context, {})
    before = context.counters().bytes_in_use
    yield context
    plans.force(context, {})
    if request.node.stash[FAILED]:  # Its traceback still holds columns.
        return
    if context.counters().bytes_in_use > before:
        gc.collect()
    assert context.counters().bytes_in_use <= before, "the test leaked device memory"


@pytest.fixture(params=plans.PLANS)
def planned(context, request):
    """The context with each plan of joins and groupby forced, under each strain."""
    plans.force(context, plans.PLANS[request.param])
    return context


@pytest.fixture(params=plans.STRAINS)
def strained(context, request):
    """The context as it is, with tiny tiles, and with every rare path forced."""
    plans.force(context, plans.STRAINS[request.param])
    return context


@pytest.fixture
def rng(request):
    """Seeded by the test's name and by COLONNADE_SEED, and alike on every device."""
    name = re.sub(r"cuda(:\d+)?", "cpu", request.node.name)
    return random.Random(name + os.environ.get("COLONNADE_SEED", ""))
