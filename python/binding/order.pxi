# Sorting, ranking and distinct rows. `order` has a pair (descending, nulls_first) for each key.

cdef extern from "colonnade.h" nogil:
    ctypedef int cln_ties
    ctypedef int cln_rank_method
    ctypedef int cln_keep
    ctypedef int cln_count_order
    ctypedef struct cln_rank_options:
        cln_rank_method method
        cln_sort_key order
        c_bool rank_nulls, fraction, drop_null_keys, nan_is_null
    cln_status cln_sort(cln_context *, const cln_table *, const cln_table *, const cln_sort_key *,
                        c_bool, cln_table **)
    cln_status cln_is_sorted(cln_context *, const cln_table *, const cln_sort_key *, c_bool,
                             c_bool *)
    cln_status cln_top_k(cln_context *, const cln_table *, const cln_sort_key *, c_bool, int64_t,
                         cln_ties, cln_column **)
    cln_status cln_search_sorted(cln_context *, const cln_table *, const cln_table *,
                                 const cln_sort_key *, c_bool, c_bool, cln_column **)
    cln_status cln_rank(cln_context *, const cln_table *, const cln_table *,
                        const cln_rank_options *, cln_table **)
    cln_status cln_distinct(cln_context *, const cln_table *, const cln_table *, cln_keep, c_bool,
                            cln_table **)
    cln_status cln_duplicated(cln_context *, const cln_table *, cln_keep, c_bool, cln_column **)
    cln_status cln_value_counts(cln_context *, const cln_table *, cln_count_order,
                                const cln_groupby_options *, cln_table **, cln_column **)
    cln_status cln_factorize(cln_context *, const cln_table *, const cln_groupby_options *,
                             cln_column **, cln_table **)

cdef tuple TIES = ("first", "last", "all")
cdef tuple RANK_METHODS = ("average", "min", "max", "first", "dense")
cdef tuple KEEPS = ("first", "last", "none", "any")
cdef tuple COUNT_ORDERS = ("commonest", "rarest", "unsorted")


cdef Scratch sort_key_array(Table keys, object order):
    cdef Scratch array = scratch(cln_table_column_count(keys.handle), sizeof(cln_sort_key))
    cdef cln_sort_key *each = <cln_sort_key *>array.data
    if order is not None:
        if len(order) != array.count:
            raise ValueError(f"{len(order)} orders were given for {array.count} keys")
        for i in range(array.count):
            each[i].descending, each[i].nulls_first = order[i]
    return array


def sort(Context context not None, Table table not None, Table keys not None, order=None, *,
         bint nan_is_null=False):
    cdef Scratch each = sort_key_array(keys, order)
    cdef Table out = new_table(context)
    with nogil:
        check(cln_sort(context.handle, table.handle, keys.handle, <cln_sort_key *>each.data,
                       nan_is_null, &out.handle))
    return out


def is_sorted(Context context not None, Table keys not None, order=None, *, bint nan_is_null=False):
    cdef Scratch each = sort_key_array(keys, order)
    cdef c_bool out = False
    with nogil:
        check(cln_is_sorted(
            context.handle, keys.handle, <cln_sort_key *>each.data, nan_is_null, &out))
    return out


def top_k(Context context not None, Table keys not None, int64_t k, order=None, *, ties="first",
          bint nan_is_null=False):
    cdef Scratch each = sort_key_array(keys, order)
    cdef cln_ties rule = enumerator(TIES, ties)
    cdef Column out = new_column(context)
    with nogil:
        check(cln_top_k(context.handle, keys.handle, <cln_sort_key *>each.data, nan_is_null, k,
                        rule, &out.handle))
    return out


def search_sorted(Context context not None, Table haystack not None, Table needles not None,
                  order=None, *, bint after_equal=False, bint nan_is_null=False):
    cdef Scratch each = sort_key_array(haystack, order)
    cdef Column out = new_column(context)
    with nogil:
        check(cln_search_sorted(context.handle, haystack.handle, needles.handle,
                                <cln_sort_key *>each.data, nan_is_null, after_equal, &out.handle))
    return out


def rank(Context context not None, Table values not None, Table keys=None, *, method="average",
         bint descending=False, bint nulls_first=False, bint rank_nulls=False, bint fraction=False,
         bint drop_null_keys=False, bint nan_is_null=False):
    cdef cln_rank_options options = cln_rank_options(
        enumerator(RANK_METHODS, method), cln_sort_key(descending, nulls_first), rank_nulls,
        fraction, drop_null_keys, nan_is_null)
    cdef cln_table *groups = NULL if keys is None else keys.handle
    cdef Table out = new_table(context)
    with nogil:
        check(cln_rank(context.handle, values.handle, groups, &options, &out.handle))
    return out


def distinct(Context context not None, Table table not None, Table keys not None, keep="first", *,
             bint nan_is_null=False):
    cdef cln_keep rule = enumerator(KEEPS, keep)
    cdef Table out = new_table(context)
    with nogil:
        check(cln_distinct(
            context.handle, table.handle, keys.handle, rule, nan_is_null, &out.handle))
    return out


def duplicated(Context context not None, Table keys not None, keep="first", *,
               bint nan_is_null=False):
    cdef cln_keep rule = enumerator(KEEPS, keep)
    cdef Column out = new_column(context)
    with nogil:
        check(cln_duplicated(context.handle, keys.handle, rule, nan_is_null, &out.handle))
    return out


def value_counts(Context context not None, Table keys not None, by_count="commonest", *,
                 order="first_seen", bint drop_null_keys=False, bint nan_is_null=False):
    cdef cln_groupby_options options = cln_groupby_options(
        enumerator(GROUP_ORDERS, order), drop_null_keys, False, nan_is_null)
    cdef cln_count_order rule = enumerator(COUNT_ORDERS, by_count)
    cdef Table values = new_table(context)
    cdef Column counts = new_column(context)
    with nogil:
        check(cln_value_counts(
            context.handle, keys.handle, rule, &options, &values.handle, &counts.handle))
    return values, counts


def factorize(Context context not None, Table keys not None, *, order="first_seen",
              bint drop_null_keys=False, bint nan_is_null=False):
    cdef cln_groupby_options options = cln_groupby_options(
        enumerator(GROUP_ORDERS, order), drop_null_keys, False, nan_is_null)
    cdef Column codes = new_column(context)
    cdef Table values = new_table(context)
    with nogil:
        check(cln_factorize(context.handle, keys.handle, &options, &codes.handle, &values.handle))
    return codes, values
