# The declarations of colonnade.h and colonnade_arrow.h.

from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t, uintptr_t

cdef extern from "colonnade_arrow.h" nogil:
    struct ArrowSchema:
        void (*release)(ArrowSchema *) noexcept
    struct ArrowArray:
        void (*release)(ArrowArray *) noexcept
    struct ArrowArrayStream:
        void (*release)(ArrowArrayStream *) noexcept
    struct ArrowDeviceArray:
        ArrowArray array

cdef extern from "colonnade.h" nogil:
    ctypedef bint c_bool "bool"
    ctypedef int cln_status
    ctypedef int cln_type_id
    ctypedef int cln_time_unit
    ctypedef int cln_membership
    ctypedef int cln_aggregate_op
    ctypedef int cln_group_order
    ctypedef int cln_comparison
    ctypedef int cln_logic_op
    enum:
        CLN_OK, CLN_INVALID_ARGUMENT, CLN_TYPE_ERROR, CLN_OUT_OF_RANGE, CLN_OVERFLOW
        CLN_INVALID_DATA, CLN_NOT_SUPPORTED, CLN_OUT_OF_MEMORY, CLN_SOURCE_ERROR
    enum:
        CLN_NULL, CLN_BOOL, CLN_INT64, CLN_UINT8, CLN_UINT64, CLN_FLOAT32, CLN_FLOAT64
        CLN_DECIMAL32, CLN_DECIMAL128, CLN_DATE32, CLN_TIME32, CLN_DURATION, CLN_STRING
        CLN_BINARY, CLN_DICTIONARY

    ctypedef struct cln_context
    ctypedef struct cln_allocator
    ctypedef struct cln_type
    ctypedef struct cln_column
    ctypedef struct cln_table
    ctypedef struct cln_key_set

    ctypedef struct cln_context_options:
        const char *device
        void *stream
        const cln_allocator *allocator
        size_t memory_limit
        int32_t threads
    ctypedef struct cln_counters:
        int64_t launches, waits, copies, allocations, bytes_in_use, peak_bytes
    ctypedef struct cln_field:
        const char *name
    ctypedef struct cln_type_info:
        cln_type_id id, index
        int32_t precision, scale, child_count
        cln_time_unit unit
        const char *zone
        c_bool ordered
        const cln_type *const *children
    ctypedef struct cln_scalar:
        const cln_type *type
        c_bool valid
        c_bool boolean "value.boolean"
        int64_t i64 "value.i64"
        uint64_t u64 "value.u64"
        double f64 "value.f64"
        uint64_t low "value.i128[0]"
        uint64_t high "value.i128[1]"
        const char *data "value.bytes.data"
        int64_t size "value.bytes.size"
    ctypedef struct cln_buffers:
        const uint8_t *validity
        const void *values
        const void *offsets
        int32_t offset_width
        int64_t offset
    ctypedef struct cln_import_options:
        c_bool copy, trusted
    ctypedef struct cln_range:
        int64_t begin, end
    ctypedef struct cln_match_options:
        c_bool nulls_match, nans_differ, nan_is_null
    ctypedef struct cln_aggregate:
        int64_t column
        cln_aggregate_op op
        c_bool population, or_identity, keep_nulls
        int64_t min_count
        double quantile
        int interpolation
        int64_t nth
    ctypedef struct cln_groupby_options:
        cln_group_order order
        c_bool drop_null_keys, nulls_first, nan_is_null
    ctypedef struct cln_reduce_options:
        c_bool nan_is_null
    ctypedef struct cln_sort_key:
        c_bool descending, nulls_first
    ctypedef struct cln_explode_options:
        c_bool outer, positions
    ctypedef struct cln_cast_options:
        c_bool null_on_error, nan_is_null

    const char *cln_version()
    const char *cln_last_error()
    cln_status cln_context_create(const cln_context_options *, cln_context **)
    void cln_context_release(cln_context *)
    const char *cln_context_device(const cln_context *)
    const char *cln_context_device_name(const cln_context *)
    const char *cln_context_fallback_reason(const cln_context *)
    void *cln_context_stream(const cln_context *)
    cln_counters cln_context_counters(const cln_context *)
    cln_status cln_context_synchronize(cln_context *)
    void cln_context_trim(cln_context *)
    cln_status cln_context_force(cln_context *, const char *, int64_t)
    const cln_type *cln_type_of(cln_type_id)
    cln_type *cln_type_retain(const cln_type *)
    void cln_type_release(cln_type *)
    const cln_type_info *cln_type_describe(const cln_type *)
    const char *cln_type_name(const cln_type *)
    c_bool cln_type_equal(const cln_type *, const cln_type *)
    void cln_scalar_clear(cln_scalar *)
    cln_status cln_column_from_host(cln_context *, const cln_type *, int64_t, const void *,
        const uint8_t *, cln_column **)
    cln_status cln_column_to_host(cln_context *, const cln_column *, void *, uint8_t *)
    cln_status cln_column_from_scalar(cln_context *, const cln_scalar *, int64_t, cln_column **)
    cln_status cln_sequence(cln_context *, int64_t, int64_t, int64_t, cln_column **)
    cln_status cln_column_get(cln_context *, const cln_column *, int64_t, cln_scalar *)
    cln_column *cln_column_retain(const cln_column *)
    void cln_column_release(cln_column *)
    const cln_type *cln_column_type(const cln_column *)
    int64_t cln_column_length(const cln_column *)
    int64_t cln_column_null_count(const cln_column *)
    cln_buffers cln_column_buffers(const cln_column *)
    const cln_column *cln_column_child(const cln_column *, int32_t)
    cln_status cln_table_create(cln_context *, const cln_column *const *, const cln_field *,
        int64_t, cln_table **)
    cln_status cln_table_select(cln_context *, const cln_table *, const int64_t *, int64_t,
        cln_table **)
    void cln_table_release(cln_table *)
    int64_t cln_table_rows(const cln_table *)
    int64_t cln_table_column_count(const cln_table *)
    const cln_column *cln_table_column(const cln_table *, int64_t)
    const cln_field *cln_table_field(const cln_table *, int64_t)
    cln_status cln_column_import(cln_context *, const ArrowSchema *, ArrowArray *,
        const cln_import_options *, cln_column **)
    cln_status cln_table_import(cln_context *, const ArrowSchema *, ArrowArray *,
        const cln_import_options *, cln_table **)
    cln_status cln_table_import_stream(cln_context *, ArrowArrayStream *,
        const cln_import_options *, cln_table **)
    cln_status cln_column_import_device(cln_context *, const ArrowSchema *, ArrowDeviceArray *,
        const cln_import_options *, cln_column **)
    cln_status cln_table_import_device(cln_context *, const ArrowSchema *, ArrowDeviceArray *,
        const cln_import_options *, cln_table **)
    cln_status cln_type_import(const ArrowSchema *, cln_type **)
    cln_status cln_column_export(cln_context *, const cln_column *, ArrowSchema *, ArrowArray *)
    cln_status cln_table_export(cln_context *, const cln_table *, ArrowSchema *, ArrowArray *)
    cln_status cln_table_export_stream(cln_context *, const cln_table *, ArrowArrayStream *)
    cln_status cln_column_export_device(cln_context *, const cln_column *, ArrowSchema *,
        ArrowDeviceArray *)
    cln_status cln_table_export_device(cln_context *, const cln_table *, ArrowSchema *,
        ArrowDeviceArray *)
    cln_status cln_type_export(const cln_type *, ArrowSchema *)
    cln_status cln_column_slice(cln_context *, const cln_column *, cln_range, cln_column **)
    cln_status cln_slice(cln_context *, const cln_table *, const cln_range *, int64_t, cln_table **)
    cln_status cln_split(cln_context *, const cln_table *, const int64_t *, int64_t, cln_table **)
    cln_status cln_count_nulls(cln_context *, const cln_column *, const cln_range *, int64_t,
        int64_t *)
    cln_status cln_count_valid(cln_context *, const cln_column *, const cln_range *, int64_t,
        int64_t *)
    cln_status cln_gather(cln_context *, const cln_table *, const cln_column *, cln_table **)
    cln_status cln_filter(cln_context *, const cln_table *, const cln_column *, cln_table **)
    cln_status cln_true_rows(cln_context *, const cln_column *, cln_column **)
    cln_status cln_concatenate(cln_context *, const cln_table *const *, int64_t, cln_table **)
    cln_status cln_key_set_create(cln_context *, const cln_table *, const cln_match_options *,
        cln_key_set **)
    void cln_key_set_release(cln_key_set *)
    cln_status cln_key_set_join(cln_context *, const cln_key_set *, const cln_table *,
        cln_membership, cln_column **)
    cln_status cln_key_set_contains(cln_context *, const cln_key_set *, const cln_table *,
        cln_column **)
    cln_status cln_membership_join(cln_context *, const cln_table *, const cln_table *,
        cln_membership, const cln_match_options *, cln_column **)
    cln_status cln_table_contains(cln_context *, const cln_table *, const cln_table *,
        const cln_match_options *, cln_column **)
    cln_status cln_column_contains(cln_context *, const cln_column *, const cln_column *,
        const cln_match_options *, cln_column **)
    cln_status cln_scalar_contains(cln_context *, const cln_column *, const cln_scalar *,
        const cln_match_options *, c_bool *)
    cln_status cln_groupby(cln_context *, const cln_table *, const cln_table *,
        const cln_aggregate *, int64_t, const cln_groupby_options *, cln_table **, cln_table **)
    cln_status cln_reduce(cln_context *, const cln_table *, const cln_aggregate *, int64_t,
        const cln_reduce_options *, cln_scalar *)
    cln_status cln_column_reduce(cln_context *, const cln_column *, cln_aggregate_op,
        const cln_reduce_options *, cln_scalar *)
    cln_status cln_segmented_reduce(cln_context *, const cln_table *, const cln_column *,
        const cln_aggregate *, int64_t, const cln_reduce_options *, cln_table **)
    cln_status cln_list_reduce(cln_context *, const cln_column *, const cln_aggregate *, int64_t,
        const cln_reduce_options *, cln_table **)
    cln_status cln_sorted_order(cln_context *, const cln_table *, const cln_sort_key *, c_bool,
        cln_column **)
    cln_status cln_explode(cln_context *, const cln_table *, int64_t, const cln_explode_options *,
        cln_table **)
    cln_status cln_list_length(cln_context *, const cln_column *, cln_column **)
    cln_status cln_list_get(cln_context *, const cln_column *, int64_t, cln_column **)
    cln_status cln_list_contains(cln_context *, const cln_column *, const cln_scalar *,
        const cln_match_options *, cln_column **)
    cln_status cln_list_leaves(cln_context *, const cln_column *, cln_column **)
    cln_status cln_struct_fields(cln_context *, const cln_column *, cln_table **)
    cln_status cln_dictionary_encode(cln_context *, const cln_column *, cln_type_id, c_bool,
        cln_column **)
    cln_status cln_dictionary_decode(cln_context *, const cln_column *, cln_column **)
    cln_status cln_dictionary_create(cln_context *, const cln_column *, const cln_column *, c_bool,
        cln_column **)
    cln_status cln_dictionary_indices(cln_context *, const cln_column *, cln_column **)
    cln_status cln_dictionary_unify(cln_context *, const cln_column *const *, int64_t,
        cln_column **)
    cln_status cln_compare(cln_context *, const cln_column *, cln_comparison, const cln_column *,
        c_bool, cln_column **)
    cln_status cln_logic(cln_context *, const cln_column *, cln_logic_op, const cln_column *,
        cln_column **)
    cln_status cln_is_null(cln_context *, const cln_column *, c_bool, cln_column **)
    cln_status cln_fill_null(cln_context *, const cln_column *, const cln_column *, c_bool,
        cln_column **)
    cln_status cln_cast(cln_context *, const cln_column *, const cln_type *,
        const cln_cast_options *, cln_column **)
