import pytest

import colonnade as cl


@pytest.fixture(autouse=True)
def default_context(context):
    cl.set_context(context)
    yield
    cl.set_context(None)
