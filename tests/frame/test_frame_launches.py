"""No method's launches grow with the column count."""

import sys
from pathlib import Path

import pytest

import colonnade as cl

sys.path.append(str(Path(__file__).parents[2] / "bench" / "python"))

from method_cases import FRAMES, Inputs
from methods import launches


@pytest.mark.parametrize("name", FRAMES)
def test_launches_do_not_grow_with_the_columns(name):
    case, counts = FRAMES[name], []
    for columns in (80, 200):
        inputs = Inputs(cl, 100, columns)
        case(inputs)  # This makes the inputs.
        counts.append(launches(case, inputs))
    assert counts[1] <= counts[0] + 2
