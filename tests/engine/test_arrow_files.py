"""Apache Arrow's integration files, from the folder that ARROW_TESTING names.

Each round-trips with its values, names and metadata, or is refused with the name of its type.
"""

import os
from pathlib import Path

import pyarrow as pa
import pytest

from colonnade import _core
from support import data

BESIDE_THE_PROJECT = Path(__file__).resolve().parents[3] / "shared" / "arrow-testing"
FILES = sorted(Path(os.environ.get("ARROW_TESTING", BESIDE_THE_PROJECT)).glob("*.stream"))
LACKING = {
    "fixed_size_binary": "fixed-size binary",
    "extension<arrow.uuid>": "fixed-size binary",
    "decimal256": "decimal256",
    "interval": "interval",
    "list_view": "list view",
    "union": "union",
    "run_end_encoded": "run-end encoded",
}
CONVERTED = {pa.string_view(): pa.string(), pa.binary_view(): pa.binary()}


def lacking_name(field):
    return next((name for part, name in LACKING.items() if part in str(field.type)), None)


def assert_round_trips(context, table):
    result = _core.table_import_stream(context, table).to_arrow()
    result.validate(full=True)
    # Arrow's own C interface renames a map's fields, so the expected schema goes through it too.
    schema = pa.Schema._import_from_c_capsule(table.schema.__arrow_c_schema__())
    fields = [field.with_type(CONVERTED.get(field.type, field.type)) for field in schema]
    assert result.schema.equals(pa.schema(fields, schema.metadata), check_metadata=True)
    for found, expected in zip(result.columns, table.columns, strict=True):
        assert data.spelled(data.plain(found)) == data.spelled(data.plain(expected))


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_integration_file(context, path):
    table = pa.ipc.open_stream(path.read_bytes()).read_all()
    names = [lacking_name(field) for field in table.schema]
    if any(names):
        with pytest.raises(NotImplementedError, match=next(filter(None, names))):
            _core.table_import_stream(context, table)
    assert_round_trips(context, table.select([i for i, name in enumerate(names) if not name]))
