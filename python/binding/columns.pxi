# Columns and tables. An operation makes an empty wrapper first and has C fill in its handle, so
# that no failure can come between making a handle and owning it.

cdef extern from "colonnade.h" nogil:
    cln_status cln_table_to_host(cln_context *, const cln_table *, const cln_scalar *, void *)
    cln_status cln_table_from_host(
        cln_context *, const cln_scalar *, int64_t, int64_t, c_bool, const void *, cln_table **)

Buffers = namedtuple("Buffers", "validity values offsets offset_width offset")


@cython.final
@cython.no_gc
cdef class Column:
    cdef cln_column *handle
    cdef readonly Context context

    def __cinit__(self, Context context not None):
        self.context = context

    def __init__(self, context):
        raise TypeError("columns come from functions such as column_import")

    def __dealloc__(self):
        cln_column_release(self.handle)

    def __len__(self):
        return cln_column_length(self.handle)

    def __arrow_c_schema__(self):
        return self.type.__arrow_c_schema__()

    def __arrow_c_array__(self, requested_schema=None):
        return export_array(self.context, self.handle, NULL)

    def __arrow_c_device_array__(self, requested_schema=None):
        return export_device_array(self.context, self.handle, NULL)

    def to_arrow(self):
        import pyarrow
        return pyarrow.Array._import_from_c_capsule(*self.__arrow_c_array__())

    @property
    def type(self):
        return borrowed_type(cln_column_type(self.handle))

    @property
    def kind(self):
        return kind_of(cln_column_type(self.handle))

    @property
    def null_count(self):
        return cln_column_null_count(self.handle)

    @property
    def buffers(self):
        cdef cln_buffers held = cln_column_buffers(self.handle)
        return Buffers(<uintptr_t>held.validity, <uintptr_t>held.values, <uintptr_t>held.offsets,
                       held.offset_width, held.offset)

    def child(self, int32_t index):
        return borrowed_column(self.context, cln_column_child(self.handle, index), index)


@cython.final
@cython.no_gc
cdef class Table:
    cdef cln_table *handle
    cdef readonly Context context
    cdef public object dtypes  # Kept here by the frames that share this table.

    def __cinit__(self, Context context not None):
        self.context = context

    def __init__(self, context):
        raise TypeError("tables come from functions such as table_create")

    def __dealloc__(self):
        cln_table_release(self.handle)

    def __arrow_c_schema__(self):
        cdef Table empty = slice(self.context, self, [(0, 0)])[0]
        return empty.__arrow_c_array__()[0]

    def __arrow_c_array__(self, requested_schema=None):
        return export_array(self.context, NULL, self.handle)

    def __arrow_c_device_array__(self, requested_schema=None):
        return export_device_array(self.context, NULL, self.handle)

    def __arrow_c_stream__(self, requested_schema=None):
        capsule = new_stream_capsule()
        cdef ArrowArrayStream *stream = stream_in(capsule)
        with nogil:
            check(cln_table_export_stream(self.context.handle, self.handle, stream))
        return capsule

    def to_arrow(self):
        import pyarrow
        return pyarrow.RecordBatchReader.from_stream(self).read_all()

    @property
    def rows(self):
        return cln_table_rows(self.handle)

    @property
    def column_count(self):
        return cln_table_column_count(self.handle)

    @property
    def names(self):
        return [decoded(cln_table_field(self.handle, i).name)
                for i in range(cln_table_column_count(self.handle))]

    @property
    def kinds(self):
        return [kind_of(cln_column_type(cln_table_column(self.handle, i)))
                for i in range(cln_table_column_count(self.handle))]

    @property
    def types(self):
        return [borrowed_type(cln_column_type(cln_table_column(self.handle, i)))
                for i in range(cln_table_column_count(self.handle))]

    @property
    def null_counts(self):
        return [cln_column_null_count(cln_table_column(self.handle, i))
                for i in range(cln_table_column_count(self.handle))]

    @property
    def columns(self):
        return [borrowed_column(self.context, cln_table_column(self.handle, i), i)
                for i in range(cln_table_column_count(self.handle))]

    def column(self, int64_t index):
        return borrowed_column(self.context, cln_table_column(self.handle, index), index)


cdef Column new_column(Context context):
    return Column.__new__(Column, context)


cdef Table new_table(Context context):
    return Table.__new__(Table, context)


cdef Column borrowed_column(Context context, const cln_column *handle, int64_t index):
    if handle == NULL:
        raise IndexError(f"there is no column {index}")
    cdef Column result = new_column(context)
    result.handle = cln_column_retain(handle)
    return result


ctypedef cln_status (*column_function)(
    cln_context *, const cln_column *, cln_column **) noexcept nogil


cdef Column derive_column(Context context, column_function function, Column column):
    cdef Column out = new_column(context)
    with nogil:
        check(function(context.handle, column.handle, &out.handle))
    return out


cdef Scratch column_handles(tuple columns):
    cdef Scratch array = scratch(len(columns), sizeof(void *))
    for i in range(array.count):
        if not isinstance(columns[i], Column):
            raise TypeError(f"expected a Column, not {type(columns[i]).__name__}")
        (<cln_column **>array.data)[i] = (<Column>columns[i]).handle
    return array


cdef Scratch table_handles(tuple tables):
    cdef Scratch array = scratch(len(tables), sizeof(void *))
    for i in range(array.count):
        if not isinstance(tables[i], Table):
            raise TypeError(f"expected a Table, not {type(tables[i]).__name__}")
        (<cln_table **>array.data)[i] = (<Table>tables[i]).handle
    return array


def table_create(Context context not None, columns, names=None):
    cdef tuple held = tuple(columns)
    cdef Scratch handles = column_handles(held)
    cdef Scratch named = scratch(handles.count, sizeof(cln_field))
    cdef cln_field *fields = NULL
    cdef Table out = new_table(context)
    if names is not None:
        encoded = [c_string(name) for name in names]
        if len(encoded) != handles.count:
            raise ValueError(f"{len(encoded)} names were given for {handles.count} columns")
        fields = <cln_field *>named.data
        for i in range(handles.count):
            fields[i].name = encoded[i]
    check(cln_table_create(
        context.handle, <const cln_column **>handles.data, fields, handles.count, &out.handle))
    return out


def table_select(Context context not None, Table table not None, indices):
    cdef Scratch chosen = int64_array(indices)
    cdef Table out = new_table(context)
    check(cln_table_select(
        context.handle, table.handle, <int64_t *>chosen.data, chosen.count, &out.handle))
    return out


def column_from_host(Context context not None, type, int64_t length, uintptr_t values,
                     uintptr_t validity=0):
    """`values` and `validity` are addresses."""
    cdef Type of = as_type(type)
    cdef Column out = new_column(context)
    with nogil:
        check(cln_column_from_host(
            context.handle, of.handle, length, <void *>values, <uint8_t *>validity, &out.handle))
    return out


def column_to_host(Context context not None, Column column not None, uintptr_t values,
                   uintptr_t validity=0):
    """`values` and `validity` are addresses."""
    with nogil:
        check(cln_column_to_host(
            context.handle, column.handle, <void *>values, <uint8_t *>validity))


def table_to_host(Context context not None, Table table not None, missing, uintptr_t values):
    """`values` is an address."""
    cdef Scalar held = as_scalar(missing)
    cdef cln_scalar scalar = lent_scalar(held)
    with nogil:
        check(cln_table_to_host(context.handle, table.handle, &scalar, <void *>values))


def table_from_host(Context context not None, missing, int64_t rows, int64_t count,
                    uintptr_t values, *, bint by_row=False):
    """`values` is an address."""
    cdef Scalar held = as_scalar(missing)
    cdef cln_scalar scalar = lent_scalar(held)
    cdef Table out = new_table(context)
    with nogil:
        check(cln_table_from_host(
            context.handle, &scalar, rows, count, by_row, <void *>values, &out.handle))
    return out


def column_from_scalar(Context context not None, value, int64_t length):
    cdef Scalar held = as_scalar(value)
    cdef cln_scalar scalar = lent_scalar(held)
    cdef Column out = new_column(context)
    with nogil:
        check(cln_column_from_scalar(context.handle, &scalar, length, &out.handle))
    return out


def sequence(Context context not None, int64_t start, int64_t step, int64_t length):
    cdef Column out = new_column(context)
    with nogil:
        check(cln_sequence(context.handle, start, step, length, &out.handle))
    return out


def column_get(Context context not None, Column column not None, int64_t row):
    cdef cln_scalar out
    with nogil:
        check(cln_column_get(context.handle, column.handle, row, &out))
    return taken_scalars(&out, 1)[0]
