"""Other libraries read our frames, and share our memory in the right stream order."""

import weakref

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from beside_pandas import assert_same, sample

import colonnade as cl

ROWS = 1 << 20
SPIN_CYCLES = 100_000_000  # Long enough that the host gets ahead of the stream.


def address_of(series):
    buffers = series._column.buffers
    return buffers.values + buffers.offset * series.dtype.itemsize


def only(protocol, source):
    """An object that offers nothing but this method of `source`."""
    return type("Only", (), {protocol: staticmethod(getattr(source, protocol))})()


@pytest.fixture
def torch(context):
    if context.device == "cpu":
        pytest.skip("needs a GPU")
    return pytest.importorskip("torch")


@pytest.fixture
def cupy(context):
    if context.device == "cpu":
        pytest.skip("needs a GPU")
    return pytest.importorskip("cupy")


def test_pyarrow_reads_frames_and_series():
    frame = sample().set_index("s")
    ours = cl.from_pandas(frame)
    assert_same(pa.table(ours).to_pandas(), frame)
    assert pa.schema(ours).names == pa.Schema.from_pandas(frame).names
    assert pa.array(ours["f"]).equals(pa.array(frame["f"]))
    assert (
        pa.chunked_array(only("__arrow_c_stream__", ours["i"])).to_pylist() == frame["i"].tolist()
    )
    assert_same(pd.DataFrame.from_arrow(ours), frame)


def test_polars_both_ways():
    polars = pytest.importorskip("polars")
    frame = sample()[["i", "f", "b", "s"]]
    theirs = polars.DataFrame(cl.from_pandas(frame))
    assert theirs.equals(polars.from_pandas(frame))
    assert polars.Series(cl.from_pandas(frame["s"])).to_list() == theirs["s"].to_list()
    assert_same(cl.from_arrow(theirs), frame)
    assert_same(cl.from_arrow(theirs["s"]), frame["s"])


def test_duckdb_both_ways():
    duckdb = pytest.importorskip("duckdb")
    ours = cl.from_pandas(sample())
    with duckdb.connect() as database:
        database.register("ours", ours)
        answer = cl.from_arrow(database.sql("select i, sum(f) f from ours group by i order by i"))
    assert_same(answer, sample().groupby("i", as_index=False)["f"].sum())


@pytest.mark.parametrize("form", ["stream", "device_array", "device_stream"])
def test_each_arrow_protocol_goes_both_ways(form):
    frame = sample().set_index("s")
    ours = cl.from_pandas(frame)
    back = cl.from_arrow(only(f"__arrow_c_{form}__", ours))
    series = cl.from_arrow(only(f"__arrow_c_{form}__", ours["i"]))
    assert_same(back, frame)
    assert series.tolist() == frame["i"].tolist()
    if form != "stream":
        assert address_of(back["i"]) == address_of(series) == address_of(ours["i"])


def test_plain_arrow_arrays():
    batch = pa.record_batch({"a": [1, 2]})
    assert_same(cl.from_arrow(only("__arrow_c_array__", batch)), batch.to_pandas())
    assert cl.from_arrow(only("__arrow_c_array__", cl.Series([1, 2]))).tolist() == [1, 2]
    with pytest.raises(TypeError, match="Arrow"):
        cl.from_arrow([1])


GRID = np.arange(24).reshape(6, 4)
ARRAYS = [
    np.arange(5, dtype="uint8"),
    np.arange(9.0)[::-2],
    np.array([True, False, True]),
    np.empty(0, "float32"),
    np.broadcast_to(np.int16(7), (3, 2)),
    GRID,
    GRID.T,
    GRID[::-2, 3:0:-1],
    GRID[:1],
    GRID[:0],
    GRID % 3 == 0,
]


@pytest.mark.parametrize("array", ARRAYS, ids=range(len(ARRAYS)))
def test_dlpack_with_numpy(array):
    ours = cl.from_dlpack(array)
    assert_same(ours, pd.Series(array) if array.ndim == 1 else pd.DataFrame(array))
    assert_same(np.from_dlpack(ours, device="cpu"), array)
    assert_same(cl.from_dlpack(ours, copy=True), ours.to_pandas())


def test_dlpack_shares_a_view_and_keeps_it_alive(context):
    series = cl.Series(np.arange(100.0))[10:]
    shared = cl.from_dlpack(series, copy=False)
    assert address_of(shared) == address_of(series) != address_of(cl.from_dlpack(series, copy=True))
    series.__dlpack__()  # A capsule that no one takes gives its column back too.
    del series
    assert cl.Series(np.zeros(100)).sum() == 0
    assert shared.sum() == sum(range(10, 100))


def test_numpy_gets_shared_memory_read_only_and_its_own_is_released(context):
    if context.device != "cpu":
        pytest.skip("NumPy shares only the host's memory")
    array = np.arange(4)
    series, alive = cl.from_dlpack(array), weakref.ref(array)
    view = np.from_dlpack(series)
    assert (view.ctypes.data, view.flags.writeable) == (array.ctypes.data, False)
    assert not hasattr(series, "__cuda_array_interface__")
    del array, series
    assert alive() is not None
    del view
    assert alive() is None


def test_missing_floats_become_nan_and_mixed_columns_are_promoted():
    frame = sample()[["i", "f", "h"]]
    assert_same(np.from_dlpack(cl.from_pandas(frame), device="cpu"), frame.to_numpy())


def test_what_an_array_cannot_hold_is_refused():
    for call in (
        lambda: cl.Series(["a"]).__dlpack__(),
        lambda: cl.Series([1, None], dtype="Int64").__dlpack__(),
        lambda: cl.Series([True]).__dlpack__(copy=False),
        lambda: cl.Series([1]).__dlpack__(dl_device=(4, 0)),
        lambda: cl.from_dlpack(np.ones(2, "float16")),
        lambda: cl.from_dlpack(GRID, copy=False),
    ):
        with pytest.raises(BufferError):
            call()
    with pytest.raises(ValueError, match="dimensions"):
        cl.from_dlpack(np.ones((1, 1, 1)))


def test_torch_shares_both_ways(torch):
    series = cl.Series(np.arange(100.0))[3:]
    for tensor in (torch.from_dlpack(series), torch.as_tensor(series, device="cuda")):
        assert (tensor.data_ptr(), tensor.sum().item()) == (address_of(series), series.sum())
    matrix = torch.arange(12, device="cuda").reshape(3, 4)
    assert address_of(cl.from_dlpack(matrix.T)[1]) == matrix[1].data_ptr()
    assert address_of(cl.from_cuda_array(matrix[2])) == matrix[2].data_ptr()
    assert torch.equal(torch.from_dlpack(cl.from_dlpack(matrix)), matrix)
    assert torch.from_dlpack(series > 50).sum().item() == 49


def test_cupy_shares_both_ways(cupy):
    series = cl.Series(np.arange(100.0))[3:]
    for array in (cupy.from_dlpack(series), cupy.asarray(series)):
        assert (array.data.ptr, array.get().tolist()) == (address_of(series), series.tolist())
    array = cupy.asarray(GRID)
    for take in (cl.from_dlpack, cl.from_cuda_array):
        assert address_of(take(array[1])) == array[1].data.ptr
        assert_same(take(array[::2, 1:]), pd.DataFrame(GRID[::2, 1:]))
    copied = cl.Series(array[1])
    assert (address_of(copied) != array[1].data.ptr, copied.tolist()) == (True, [4, 5, 6, 7])


def test_a_context_on_the_cpu_copies_from_the_gpu(torch):
    cl.set_context(cl.Context("cpu"))
    for take in (cl.from_dlpack, cl.from_cuda_array):
        assert take(torch.arange(3, device="cuda")).tolist() == [0, 1, 2]


def busy_stream(torch):
    """A stream on which anything queued now is late. Kernels are loaded first, as loading waits."""
    stream = torch.cuda.Stream()
    with torch.cuda.stream(stream):
        torch.zeros(ROWS, dtype=torch.float64, device="cuda").fill_(1).clone().sum().item()
        torch.cuda._sleep(SPIN_CYCLES)
    return stream


@pytest.mark.parametrize("take", [cl.from_dlpack, cl.from_cuda_array])
def test_an_import_follows_the_producers_stream(torch, take):
    tensor = torch.zeros(ROWS, dtype=torch.float64, device="cuda")
    assert take(tensor).sum() == 0
    stream = busy_stream(torch)
    with torch.cuda.stream(stream):
        tensor.fill_(1)
        assert not stream.query()
        assert take(tensor).sum() == ROWS


@pytest.mark.parametrize("take", [cl.from_dlpack, cl.from_cuda_array])
def test_an_import_follows_cupys_stream(torch, cupy, take):
    array, ones = cupy.asarray(np.zeros(ROWS)), cupy.asarray(np.ones(ROWS))
    assert take(array).sum() == 0
    with cupy.cuda.ExternalStream(busy_stream(torch).cuda_stream) as stream:
        array.data.copy_from_device_async(ones.data, ones.nbytes, stream)
        assert not stream.done
        assert take(array).sum() == ROWS


@pytest.mark.parametrize("way", ["from_dlpack", "as_tensor"])
def test_lent_memory_is_not_reused_while_its_reader_is_queued(torch, context, way):
    def filled(value):
        return cl.Series(value, index=range(ROWS))

    series, _ = filled(1.0), filled(2.0).sum()
    address, stream = address_of(series), busy_stream(torch)
    with torch.cuda.stream(stream):
        tensor = (
            torch.from_dlpack(series)
            if way == "from_dlpack"
            else torch.as_tensor(series, device="cuda")
        )
        total = tensor.sum()
    assert not stream.query()
    del tensor, series
    reused = filled(2.0)
    stream.synchronize()
    assert (address_of(reused), total.item()) == (address, ROWS)
