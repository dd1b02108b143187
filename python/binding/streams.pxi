# Arrow's device streams, and imports that take whichever protocol a source offers.

from libc.errno cimport EIO
from libc.string cimport strcmp

cdef extern from "colonnade_arrow.h" nogil:
    struct SchemaFormat "ArrowSchema":
        const char *format
    struct StreamFunctions "ArrowArrayStream":
        int (*get_schema)(ArrowArrayStream *, ArrowSchema *) noexcept nogil
        const char *(*get_last_error)(ArrowArrayStream *) noexcept

# The layout of ArrowDeviceArrayStream.
cdef struct device_stream:
    int32_t device_type
    int (*get_schema)(device_stream *, ArrowSchema *) noexcept nogil
    int (*get_next)(device_stream *, ArrowDeviceArray *) noexcept nogil
    const char *(*get_last_error)(device_stream *) noexcept nogil
    void (*release)(device_stream *) noexcept nogil
    void *private_data


@cython.final
@cython.internal
cdef class Exported:
    """Capsules that were taken from a source, offered again."""
    cdef object capsules

    def __cinit__(self, capsules):
        self.capsules = capsules

    def __arrow_c_array__(self):
        return self.capsules

    def __arrow_c_device_array__(self):
        return self.capsules

    def __arrow_c_stream__(self, requested_schema=None):
        return self.capsules


cdef bint holds_struct(object schema) except -1:
    cdef const char *format = (<SchemaFormat *>schema_in(schema)).format
    return schema_in(schema).release != NULL and format != NULL and strcmp(format, "+s") == 0


cdef int check_source(int code, const char *words) except -1:
    if code:
        raise OSError(code, "the Arrow stream failed: " + (decoded(words) if words else ""))
    return 0


def import_any(Context context not None, source):
    """A Table from a struct, and a Column from anything else. A device's memory is preferred."""
    if hasattr(source, "__arrow_c_device_array__"):
        return import_capsules(context, source.__arrow_c_device_array__())
    if hasattr(source, "__arrow_c_device_stream__"):
        return import_device_stream(context, source.__arrow_c_device_stream__())
    if hasattr(source, "__arrow_c_stream__"):
        return import_host_stream(context, source.__arrow_c_stream__())
    if not hasattr(source, "__arrow_c_array__"):
        raise TypeError(f"expected Arrow data, not {type(source).__name__}")
    capsules = source.__arrow_c_array__()
    return (table_import if holds_struct(capsules[0]) else column_import)(
        context, Exported(capsules))


cdef object import_capsules(Context context, capsules):
    return (table_import_device if holds_struct(capsules[0]) else column_import_device)(
        context, Exported(capsules))


cdef object import_host_stream(Context context, capsule):
    cdef ArrowArrayStream *stream = stream_in(capsule)
    cdef StreamFunctions *functions = <StreamFunctions *>stream
    if stream.release == NULL:
        raise ValueError("the Arrow stream was released")
    schema = new_schema_capsule()
    cdef ArrowSchema *described = schema_in(schema)
    with nogil:
        code = functions.get_schema(stream, described)
    check_source(code, functions.get_last_error(stream) if code else NULL)
    if holds_struct(schema):
        return table_import_stream(context, Exported(capsule))
    import pyarrow
    chunks = pyarrow.table([pyarrow.chunked_array(Exported(capsule))], [""])
    return table_import_stream(context, chunks).column(0)


cdef object import_device_stream(Context context, capsule):
    cdef device_stream *stream = <device_stream *>PyCapsule_GetPointer(
        capsule, "arrow_device_array_stream")
    if stream.release == NULL:
        raise ValueError("the Arrow stream was released")
    schema = new_schema_capsule()
    cdef ArrowSchema *described = schema_in(schema)
    cdef ArrowDeviceArray *array
    with nogil:
        code = stream.get_schema(stream, described)
    parts = []
    while code == 0:
        batch = new_capsule(sizeof(ArrowDeviceArray), "arrow_device_array", destroy_array)
        array = device_array_in(batch)
        with nogil:
            code = stream.get_next(stream, array)
        if code or array.array.release == NULL:
            break
        parts.append(import_capsules(context, (schema, batch)))
    check_source(code, stream.get_last_error(stream) if code else NULL)
    if not parts:
        import pyarrow
        return import_any(context, pyarrow.nulls(0, pyarrow.Field._import_from_c_capsule(schema).type))
    if len(parts) == 1:
        return parts[0]
    if isinstance(parts[0], Table):
        return concatenate(context, parts)
    return concatenate(context, [table_create(context, [part]) for part in parts]).column(0)


@cython.final
@cython.internal
cdef class OneBatch:
    cdef object source, array
    cdef bytes error  # None at first: Cython 3.3.0 miscompiles a module whose only bytes are empty.


cdef int give_schema(device_stream *stream, ArrowSchema *out) noexcept with gil:
    cdef OneBatch state = <OneBatch>stream.private_data
    try:
        capsule = state.source.__arrow_c_schema__()
        out[0] = schema_in(capsule)[0]
        schema_in(capsule).release = NULL
    except Exception as error:
        state.error = str(error).encode()
        return EIO
    return 0


cdef int give_batch(device_stream *stream, ArrowDeviceArray *out) noexcept with gil:
    cdef ArrowDeviceArray *array = <ArrowDeviceArray *>contents((<OneBatch>stream.private_data).array)
    out[0] = array[0]
    array.array.release = NULL  # Which also marks the end, for the next call.
    return 0


cdef const char *give_error(device_stream *stream) noexcept with gil:
    cdef OneBatch state = <OneBatch>stream.private_data
    if state.error is None:
        return NULL
    return state.error


cdef void release_device_stream(device_stream *stream) noexcept nogil:
    stream.release = NULL
    drop_reference(stream.private_data)


cdef void destroy_device_stream(object capsule) noexcept:
    cdef device_stream *stream = <device_stream *>contents(capsule)
    if stream.release != NULL:
        stream.release(stream)
    free(stream)


def device_stream_of(source, int32_t device_type):
    """A capsule whose one batch is the device array of `source`."""
    cdef OneBatch state = OneBatch.__new__(OneBatch)
    state.source, state.array = source, source.__arrow_c_device_array__()[1]
    capsule = new_capsule(sizeof(device_stream), "arrow_device_array_stream", destroy_device_stream)
    (<device_stream *>contents(capsule))[0] = device_stream(
        device_type, give_schema, give_batch, give_error, release_device_stream, <void *>state)
    Py_INCREF(state)
    return capsule
