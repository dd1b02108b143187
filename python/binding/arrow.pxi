# Arrow's PyCapsule protocols, in and out.

from cpython.pycapsule cimport PyCapsule_GetName, PyCapsule_GetPointer, PyCapsule_New


cdef void *contents(object capsule) noexcept:
    return PyCapsule_GetPointer(capsule, PyCapsule_GetName(capsule))


cdef void destroy_schema(object capsule) noexcept:
    cdef ArrowSchema *schema = <ArrowSchema *>contents(capsule)
    if schema.release != NULL:
        schema.release(schema)
    free(schema)


# A device array starts with its array, so this serves both.
cdef void destroy_array(object capsule) noexcept:
    cdef ArrowArray *array = <ArrowArray *>contents(capsule)
    if array.release != NULL:
        array.release(array)
    free(array)


cdef void destroy_stream(object capsule) noexcept:
    cdef ArrowArrayStream *stream = <ArrowArrayStream *>contents(capsule)
    if stream.release != NULL:
        stream.release(stream)
    free(stream)


cdef object new_capsule(size_t size, const char *name, void (*destroy)(object) noexcept):
    cdef Scratch memory = scratch(0, size)
    capsule = PyCapsule_New(memory.data, name, destroy)
    memory.data = NULL
    return capsule


cdef object new_schema_capsule():
    return new_capsule(sizeof(ArrowSchema), "arrow_schema", destroy_schema)


cdef object new_stream_capsule():
    return new_capsule(sizeof(ArrowArrayStream), "arrow_array_stream", destroy_stream)


cdef ArrowSchema *schema_in(object capsule) except NULL:
    return <ArrowSchema *>PyCapsule_GetPointer(capsule, "arrow_schema")


cdef ArrowArray *array_in(object capsule) except NULL:
    return <ArrowArray *>PyCapsule_GetPointer(capsule, "arrow_array")


cdef ArrowDeviceArray *device_array_in(object capsule) except NULL:
    return <ArrowDeviceArray *>PyCapsule_GetPointer(capsule, "arrow_device_array")


cdef ArrowArrayStream *stream_in(object capsule) except NULL:
    return <ArrowArrayStream *>PyCapsule_GetPointer(capsule, "arrow_array_stream")


cdef tuple export_array(Context context, const cln_column *column, const cln_table *table):
    """Exports whichever of `column` and `table` is given."""
    capsules = new_schema_capsule(), new_capsule(sizeof(ArrowArray), "arrow_array", destroy_array)
    cdef ArrowSchema *schema = schema_in(capsules[0])
    cdef ArrowArray *array = array_in(capsules[1])
    with nogil:
        check(cln_column_export(context.handle, column, schema, array) if column != NULL
              else cln_table_export(context.handle, table, schema, array))
    return capsules


cdef tuple export_device_array(Context context, const cln_column *column, const cln_table *table):
    capsules = (new_schema_capsule(),
                new_capsule(sizeof(ArrowDeviceArray), "arrow_device_array", destroy_array))
    cdef ArrowSchema *schema = schema_in(capsules[0])
    cdef ArrowDeviceArray *array = device_array_in(capsules[1])
    with nogil:
        check(cln_column_export_device(context.handle, column, schema, array) if column != NULL
              else cln_table_export_device(context.handle, table, schema, array))
    return capsules


cdef object import_array(Context context, source, cln_import_options options, out):
    """Fills in `out`, a new Column or Table."""
    cdef cln_column **column = &(<Column>out).handle if isinstance(out, Column) else NULL
    cdef cln_table **table = &(<Table>out).handle if column == NULL else NULL
    capsules = source.__arrow_c_array__()
    cdef ArrowSchema *schema = schema_in(capsules[0])
    cdef ArrowArray *array = array_in(capsules[1])
    with nogil:
        check(cln_column_import(context.handle, schema, array, &options, column) if column != NULL
              else cln_table_import(context.handle, schema, array, &options, table))
    return out


cdef object import_device_array(Context context, source, cln_import_options options, out):
    cdef cln_column **column = &(<Column>out).handle if isinstance(out, Column) else NULL
    cdef cln_table **table = &(<Table>out).handle if column == NULL else NULL
    capsules = source.__arrow_c_device_array__()
    cdef ArrowSchema *schema = schema_in(capsules[0])
    cdef ArrowDeviceArray *array = device_array_in(capsules[1])
    with nogil:
        check(cln_column_import_device(context.handle, schema, array, &options, column)
              if column != NULL
              else cln_table_import_device(context.handle, schema, array, &options, table))
    return out


def column_import(Context context not None, source, *, bint copy=False, bint trusted=False):
    return import_array(context, source, cln_import_options(copy, trusted), new_column(context))


def table_import(Context context not None, source, *, bint copy=False, bint trusted=False):
    """Takes a struct array or record batch, or else a stream."""
    if not hasattr(source, "__arrow_c_array__"):
        return table_import_stream(context, source, copy=copy, trusted=trusted)
    return import_array(context, source, cln_import_options(copy, trusted), new_table(context))


def table_import_stream(Context context not None, source, *, bint copy=False, bint trusted=False):
    cdef cln_import_options options = cln_import_options(copy, trusted)
    cdef Table out = new_table(context)
    capsule = source.__arrow_c_stream__()
    cdef ArrowArrayStream *stream = stream_in(capsule)
    with nogil:
        check(cln_table_import_stream(context.handle, stream, &options, &out.handle))
    return out


def column_import_device(Context context not None, source, *, bint copy=False, bint trusted=False):
    return import_device_array(
        context, source, cln_import_options(copy, trusted), new_column(context))


def table_import_device(Context context not None, source, *, bint copy=False, bint trusted=False):
    return import_device_array(
        context, source, cln_import_options(copy, trusted), new_table(context))
