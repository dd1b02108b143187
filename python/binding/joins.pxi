# Joins. `**options` holds the fields of cln_join_options and of cln_match_options.

cdef extern from "colonnade.h" nogil:
    ctypedef struct cln_join_index:
        pass
    ctypedef enum cln_join_kind:
        pass
    ctypedef struct cln_join_options:
        cln_match_options match
        c_bool ordered, skip_identity
        const cln_expression *condition
        const cln_table *left_values
        const cln_table *right_values

    cln_status cln_join(cln_context *, const cln_table *, const cln_table *, cln_join_kind,
                        const cln_join_options *, cln_column **, cln_column **)
    cln_status cln_join_size(cln_context *, const cln_table *, const cln_table *, cln_join_kind,
                             const cln_join_options *, int64_t *)
    cln_status cln_join_index_create(cln_context *, const cln_table *, const cln_match_options *,
                                     cln_join_index **)
    void cln_join_index_release(cln_join_index *)
    c_bool cln_join_index_is_unique(const cln_join_index *)
    cln_status cln_join_index_join(cln_context *, const cln_join_index *, const cln_table *,
                                   cln_join_kind, const cln_join_options *, cln_column **,
                                   cln_column **)
    cln_status cln_join_index_size(cln_context *, const cln_join_index *, const cln_table *,
                                   cln_join_kind, const cln_join_options *, int64_t *)


cdef tuple JOINS = ("inner", "left", "right", "full", "cross", "semi", "anti")


@cython.final
@cython.internal
cdef class JoinRequest:
    """A kind and options, with the objects that they point to."""
    cdef cln_join_kind kind
    cdef cln_join_options options
    cdef tuple held

    def __cinit__(self, kind, *, bint ordered=False, bint skip_identity=False,
                  Expression condition=None, Table left_values=None, Table right_values=None,
                  **match):
        self.kind = <cln_join_kind>enumerator(JOINS, kind)
        self.held = (condition, left_values, right_values)
        self.options.match = match_options(match)
        self.options.ordered = ordered
        self.options.skip_identity = skip_identity
        if condition is not None:
            self.options.condition = &condition.node
        if left_values is not None:
            self.options.left_values = left_values.handle
        if right_values is not None:
            self.options.right_values = right_values.handle


cdef tuple given_maps(Column left, Column right):
    return left if left.handle else None, right if right.handle else None


@cython.final
cdef class JoinIndex:
    """The right side of a join, to be probed many times."""
    cdef cln_join_index *handle
    cdef readonly Context context

    def __cinit__(self, Context context not None, Table right not None, **match):
        cdef cln_match_options options = match_options(match)
        self.context = context
        with nogil:
            check(cln_join_index_create(context.handle, right.handle, &options, &self.handle))

    def __dealloc__(self):
        cln_join_index_release(self.handle)

    @property
    def is_unique(self):
        return cln_join_index_is_unique(self.handle)

    def join(self, Table left not None, kind, **options):
        cdef JoinRequest request = JoinRequest(kind, **options)
        cdef Column out_left = new_column(self.context), out_right = new_column(self.context)
        with nogil:
            check(cln_join_index_join(self.context.handle, self.handle, left.handle, request.kind,
                                      &request.options, &out_left.handle, &out_right.handle))
        return given_maps(out_left, out_right)

    def size(self, Table left not None, kind, **options):
        cdef JoinRequest request = JoinRequest(kind, **options)
        cdef int64_t rows = 0
        with nogil:
            check(cln_join_index_size(self.context.handle, self.handle, left.handle, request.kind,
                                      &request.options, &rows))
        return rows


def join(Context context not None, Table left not None, Table right not None, kind, **options):
    cdef JoinRequest request = JoinRequest(kind, **options)
    cdef Column out_left = new_column(context), out_right = new_column(context)
    with nogil:
        check(cln_join(context.handle, left.handle, right.handle, request.kind, &request.options,
                       &out_left.handle, &out_right.handle))
    return given_maps(out_left, out_right)


def join_size(Context context not None, Table left not None, Table right not None, kind, **options):
    cdef JoinRequest request = JoinRequest(kind, **options)
    cdef int64_t rows = 0
    with nogil:
        check(cln_join_size(
            context.handle, left.handle, right.handle, request.kind, &request.options, &rows))
    return rows
