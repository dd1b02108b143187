# Reshaping and covariance.

cdef extern from "colonnade.h" nogil:
    ctypedef struct cln_grid:
        int64_t outer, inner, start, outer_step, inner_step
    ctypedef struct cln_covariance_options:
        c_bool correlation, skip_infinite
        int64_t ddof, min_count

    cln_status cln_grid_sequence(cln_context *, cln_grid, cln_column **)
    cln_status cln_one_hot(
        cln_context *, const cln_table *, const cln_range *, const cln_type *, cln_table **)
    cln_status cln_covariance(
        cln_context *, const cln_table *, const cln_covariance_options *, cln_table **)


def grid_sequence(Context context not None, int64_t outer, int64_t inner, int64_t outer_step,
                  int64_t inner_step, int64_t start=0):
    cdef cln_grid grid = cln_grid(outer, inner, start, outer_step, inner_step)
    cdef Column out = new_column(context)
    with nogil:
        check(cln_grid_sequence(context.handle, grid, &out.handle))
    return out


def one_hot(Context context not None, Table codes not None, ranges, type):
    cdef Scratch spans = range_array(ranges)
    cdef Type of = as_type(type)
    cdef Table out = new_table(context)
    if spans.count != codes.column_count:
        raise ValueError(f"{spans.count} ranges were given for {codes.column_count} columns")
    with nogil:
        check(cln_one_hot(
            context.handle, codes.handle, <cln_range *>spans.data, of.handle, &out.handle))
    return out


def covariance(Context context not None, Table table not None, *, bint correlation=False,
               bint skip_infinite=False, int64_t ddof=0, int64_t min_count=0):
    cdef cln_covariance_options options = cln_covariance_options(
        correlation, skip_infinite, ddof, min_count)
    cdef Table out = new_table(context)
    with nogil:
        check(cln_covariance(context.handle, table.handle, &options, &out.handle))
    return out


include "tensors.pxi"
include "streams.pxi"
