"""Settings that steer small inputs down every path. None of them may change an answer."""

import itertools
import os

TINY = {"tiny_tiles": 1, "shared_bytes": 4096}
STRAINS = {"plain": {}, "tiny": TINY, "harsh": TINY | {"colliding_hashes": 1, "wide_offsets": 1}}
PLANS = {
    f"{plan}-{strain}": {"plan": number} | settings
    for number, plan in enumerate(["auto", "direct", "small", "large", "partitions", "generic"])
    for strain, settings in STRAINS.items()
}
UNSTRAINED = {name: settings for name, settings in PLANS.items() if name.endswith("plain")}
SETTINGS = [*PLANS["auto-harsh"], "text_plan", "fail_allocation"]
# 65536 gives every test the shared memory of a compute capability 7.5 card.
DEFAULTS = {"shared_bytes": int(os.environ.get("COLONNADE_TEST_SHARED_BYTES", "0"))}


def some(rng, count):
    return dict(rng.sample(list(PLANS.items()), count))


def force(context, settings):
    for setting in SETTINGS:
        context.force(setting, (DEFAULTS | settings).get(setting, 0))


def each(context, choices=PLANS):
    """Forces each choice in turn, so that a test works out its expected answer only once."""
    for name, settings in choices.items():
        print("forcing", name)
        force(context, settings)
        yield name
    force(context, {})


def survive_allocation_failures(context, operation):
    """Fails the first allocation, then the second, and so on. Gives the first result."""
    before = context.counters().bytes_in_use
    for failing in itertools.count(1):
        context.force("fail_allocation", failing)
        try:
            result = operation()
        except MemoryError:
            assert context.counters().bytes_in_use == before, f"allocation {failing} leaked"
        else:
            context.force("fail_allocation", 0)
            assert failing > 1
            return result
