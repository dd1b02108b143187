# Scatter, row hashes, partitions and packing.

cdef extern from "colonnade.h" nogil:
    enum: CLN_MAX_PARTS
    ctypedef struct cln_hash_options:
        uint64_t seed
    cln_status cln_scatter(
        cln_context *, const cln_table *, const cln_column *, const cln_table *, cln_table **)
    cln_status cln_hash_rows(
        cln_context *, const cln_table *, const cln_hash_options *, cln_column **)
    cln_status cln_hash_partition(cln_context *, const cln_table *, const cln_table *, int64_t,
                                  const cln_hash_options *, cln_table **, int64_t *)
    cln_status cln_partition(
        cln_context *, const cln_table *, const cln_column *, int64_t, cln_table **, int64_t *)
    cln_status cln_pack(cln_context *, const cln_table *, cln_column **)
    cln_status cln_unpack(cln_context *, const cln_column *, cln_table **)


def scatter(Context context not None, Table target not None, Column map not None,
            Table source not None):
    cdef Table out = new_table(context)
    with nogil:
        check(cln_scatter(context.handle, target.handle, map.handle, source.handle, &out.handle))
    return out


def hash_rows(Context context not None, Table keys not None, *, uint64_t seed=0):
    cdef cln_hash_options options = cln_hash_options(seed)
    cdef Column out = new_column(context)
    with nogil:
        check(cln_hash_rows(context.handle, keys.handle, &options, &out.handle))
    return out


cdef Scratch room_for_starts(int64_t parts):
    """C refuses a count that is out of range before it writes any."""
    return scratch(parts + 1 if 0 < parts <= CLN_MAX_PARTS else 0, sizeof(int64_t))


cdef list listed_starts(Scratch starts):
    return [(<int64_t *>starts.data)[i] for i in range(starts.count)]


def hash_partition(Context context not None, Table table not None, Table keys not None,
                   int64_t parts, *, uint64_t seed=0):
    """The reordered table, and the `parts + 1` rows at which its parts start."""
    cdef cln_hash_options options = cln_hash_options(seed)
    cdef Scratch starts = room_for_starts(parts)
    cdef Table out = new_table(context)
    with nogil:
        check(cln_hash_partition(context.handle, table.handle, keys.handle, parts, &options,
                                 &out.handle, <int64_t *>starts.data))
    return out, listed_starts(starts)


def partition(Context context not None, Table table not None, Column numbers not None,
              int64_t parts):
    cdef Scratch starts = room_for_starts(parts)
    cdef Table out = new_table(context)
    with nogil:
        check(cln_partition(context.handle, table.handle, numbers.handle, parts, &out.handle,
                            <int64_t *>starts.data))
    return out, listed_starts(starts)


def pack(Context context not None, Table table not None):
    cdef Column out = new_column(context)
    with nogil:
        check(cln_pack(context.handle, table.handle, &out.handle))
    return out


def unpack(Context context not None, Column packed not None):
    cdef Table out = new_table(context)
    with nogil:
        check(cln_unpack(context.handle, packed.handle, &out.handle))
    return out
