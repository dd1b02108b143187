# Semi joins, anti joins and contains. `**match` holds the fields of cln_match_options.

cdef tuple MEMBERSHIPS = ("semi", "anti", "not_in")


cdef cln_match_options match_options(dict match) except *:
    cdef cln_match_options options = cln_match_options(
        match.pop("nulls_match", False), match.pop("nans_differ", False),
        match.pop("nan_is_null", False))
    if match:
        raise TypeError(f"unknown match options: {', '.join(match)}")
    return options


@cython.final
cdef class KeySet:
    """The build side of a join, to be probed many times."""
    cdef cln_key_set *handle
    cdef readonly Context context

    def __cinit__(self, Context context not None, Table keys not None, **match):
        cdef cln_match_options options = match_options(match)
        self.context = context
        with nogil:
            check(cln_key_set_create(context.handle, keys.handle, &options, &self.handle))

    def __dealloc__(self):
        cln_key_set_release(self.handle)

    def join(self, Table keys not None, kind):
        cdef cln_membership which = enumerator(MEMBERSHIPS, kind)
        cdef Column out = new_column(self.context)
        with nogil:
            check(cln_key_set_join(
                self.context.handle, self.handle, keys.handle, which, &out.handle))
        return out

    def contains(self, Table keys not None):
        cdef Column out = new_column(self.context)
        with nogil:
            check(cln_key_set_contains(self.context.handle, self.handle, keys.handle, &out.handle))
        return out


def membership_join(Context context not None, Table left not None, Table right not None, kind,
                    **match):
    cdef cln_match_options options = match_options(match)
    cdef cln_membership which = enumerator(MEMBERSHIPS, kind)
    cdef Column out = new_column(context)
    with nogil:
        check(cln_membership_join(
            context.handle, left.handle, right.handle, which, &options, &out.handle))
    return out


def table_contains(Context context not None, Table haystack not None, Table needles not None,
                   **match):
    cdef cln_match_options options = match_options(match)
    cdef Column out = new_column(context)
    with nogil:
        check(cln_table_contains(
            context.handle, haystack.handle, needles.handle, &options, &out.handle))
    return out


def column_contains(Context context not None, Column haystack not None, Column needles not None,
                    **match):
    cdef cln_match_options options = match_options(match)
    cdef Column out = new_column(context)
    with nogil:
        check(cln_column_contains(
            context.handle, haystack.handle, needles.handle, &options, &out.handle))
    return out


def scalar_contains(Context context not None, Column haystack not None, needle, **match):
    cdef cln_match_options options = match_options(match)
    cdef Scalar held = as_scalar(needle)
    cdef cln_scalar scalar = lent_scalar(held)
    cdef c_bool found = False
    with nogil:
        check(cln_scalar_contains(context.handle, haystack.handle, &scalar, &options, &found))
    return found
