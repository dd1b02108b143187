/* Colonnade: columns and tables on an NVIDIA GPU or the CPU. This header is the whole C API.
 *
 * Handles   Contexts, types, columns, tables and key sets are immutable and reference-counted.
 *           A handle written to an `out` argument belongs to the caller, who releases it. A handle
 *           returned by a getter is borrowed from its parent; retain it to keep it longer. Handles
 *           may be released in any order and from any thread. Releasing NULL does nothing.
 * Errors    A call that can fail returns a status, and cln_last_error() names the cause. It then
 *           leaves its `out` handles as they were, leaks nothing, and the context stays usable.
 * Streams   A call queues its work on the context's stream and returns when that work is done, so
 *           a result can be read at once from any stream, or any context on the same device.
 * Threads   Any number of threads may call into one context at once.
 * Options   A NULL options pointer means the defaults, and so does a zeroed struct.
 */
#ifndef COLONNADE_H
#define COLONNADE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define CLN_API __attribute__((visibility("default")))
#define CLN_CHECKED CLN_API __attribute__((warn_unused_result))

#define CLN_MAX_DEPTH 32        /* Levels of nesting in a type; a flat type has one. */
#define CLN_MAX_COLUMNS 1000000 /* Nodes in a table or a type, nested ones included. */

CLN_API const char *cln_version(void);

/* ---- Statuses ------------------------------------------------------------------------------- */

typedef enum cln_status {
  CLN_OK = 0,
  CLN_INVALID_ARGUMENT, /* A NULL handle, mismatched lengths, a column on another device. */
  CLN_TYPE_ERROR,       /* The operation has no meaning for this type. */
  CLN_OUT_OF_RANGE,     /* A row or column number that does not exist. */
  CLN_OVERFLOW,         /* A result that does not fit its type. */
  CLN_INVALID_DATA,     /* Malformed Arrow input, or text that does not parse. */
  CLN_NOT_SUPPORTED,    /* An Arrow type that Colonnade lacks, or input past a stated limit. */
  CLN_OUT_OF_MEMORY,    /* On the host, on the device, or under the context's limit. */
  CLN_NO_DEVICE,        /* The GPU that was asked for cannot be used. */
  CLN_DEVICE_ERROR,     /* CUDA reported a failure; the message has its name. */
  CLN_SOURCE_ERROR      /* An imported Arrow stream failed; the message has its words. */
} cln_status;

CLN_API const char *cln_status_name(cln_status status);
/* The message of this thread's latest failure. It stays valid until the thread's next call. */
CLN_API const char *cln_last_error(void);

/* ---- Contexts ------------------------------------------------------------------------------- */

typedef struct cln_context cln_context;

/* Supplies column memory, aligned to 64 bytes. `allocate` returns NULL when it has none. */
typedef struct cln_allocator {
  void *(*allocate)(void *state, size_t bytes, void *stream);
  void (*deallocate)(void *state, void *memory, size_t bytes, void *stream);
  void *state;
} cln_allocator;

typedef struct cln_context_options {
  /* "cpu", "cuda" or "cuda:N". NULL takes COLONNADE_DEVICE, else a working GPU, else the CPU. */
  const char *device;
  void *stream;                   /* A cudaStream_t that outlives the context; NULL makes one. */
  const cln_allocator *allocator; /* NULL uses the context's own pool. */
  size_t memory_limit;            /* Bytes of column and scratch memory; 0 sets no limit. */
  int32_t threads;                /* CPU threads for one call; 0 takes OpenMP's default. */
} cln_context_options;

/* Totals since the context was made. On the CPU, a launch is one run of a primitive. */
typedef struct cln_counters {
  int64_t launches;
  int64_t waits;
  int64_t copies;
  int64_t allocations;
  int64_t bytes_in_use;
  int64_t peak_bytes; /* The most in use at once, since cln_context_trim if that was called. */
} cln_counters;

CLN_CHECKED cln_status cln_context_create(const cln_context_options *options, cln_context **out);
CLN_API cln_context *cln_context_retain(const cln_context *context);
CLN_API void cln_context_release(cln_context *context);
CLN_API const char *cln_context_device(const cln_context *context); /* "cpu" or "cuda:N" */
CLN_API const char *cln_context_device_name(const cln_context *context);
/* Why a default context took the CPU; "" if it has a GPU or was asked for the CPU. */
CLN_API const char *cln_context_fallback_reason(const cln_context *context);
CLN_API void *cln_context_stream(const cln_context *context); /* NULL on the CPU */
CLN_API cln_counters cln_context_counters(const cln_context *context);
/* Waits for the context's stream, which matters only after queueing work of your own on it. */
CLN_CHECKED cln_status cln_context_synchronize(cln_context *context);
/* Gives the pool's idle memory back to the system. */
CLN_API void cln_context_trim(cln_context *context);

/* For tests: steers small inputs down rare paths. No setting changes an answer, and 0 restores
 * each. Do not call it while another thread uses the context.
 *   "plan"              1 direct addressing, 2 small table, 3 large table, 4 partitions,
 *                       5 generic comparer; where the keys allow it
 *   "text_plan"         for slicing and stripping: 1 split by bytes, 2 split by rows
 *   "wide_offsets"      1 makes new offsets and row numbers 64-bit
 *   "colliding_hashes"  1 leaves hashes a few bits
 *   "tiny_tiles"        1 shrinks tiles, batches and samples
 *   "shared_bytes"      caps a GPU block's shared memory
 *   "fail_allocation"   N fails the Nth allocation from now, host or device */
CLN_CHECKED cln_status cln_context_force(cln_context *context, const char *setting, int64_t value);

/* ---- Types ---------------------------------------------------------------------------------- */

typedef struct cln_type cln_type;

typedef enum cln_type_id {
  CLN_NULL,
  CLN_BOOL,
  CLN_INT8,
  CLN_INT16,
  CLN_INT32,
  CLN_INT64,
  CLN_UINT8,
  CLN_UINT16,
  CLN_UINT32,
  CLN_UINT64,
  CLN_FLOAT32,
  CLN_FLOAT64,
  CLN_DECIMAL32,
  CLN_DECIMAL64,
  CLN_DECIMAL128,
  CLN_DATE32,
  CLN_DATE64,
  CLN_TIME32,
  CLN_TIME64,
  CLN_TIMESTAMP,
  CLN_DURATION,
  CLN_STRING,
  CLN_BINARY,
  CLN_LIST,
  CLN_FIXED_LIST,
  CLN_STRUCT,
  CLN_MAP,
  CLN_DICTIONARY
} cln_type_id;

typedef enum cln_time_unit {
  CLN_SECONDS,
  CLN_MILLISECONDS,
  CLN_MICROSECONDS,
  CLN_NANOSECONDS
} cln_time_unit;

/* What Arrow says of a column or a child apart from its type. */
typedef struct cln_field {
  const char *name;     /* UTF-8; NULL is read as "". */
  const char *metadata; /* In the C Data Interface's encoding, or NULL. */
  int64_t metadata_size;
  bool required; /* Declared not nullable. */
} cln_field;

/* A type's parameters. Those that do not apply to `id` are 0. */
typedef struct cln_type_info {
  cln_type_id id;
  int32_t precision, scale; /* Decimals. */
  cln_time_unit unit;       /* Times, timestamps and durations. */
  const char *zone;         /* Timestamps; NULL for none. */
  int32_t list_size;        /* Fixed-size lists. */
  cln_type_id index;        /* Dictionaries: any integer type. */
  bool ordered;             /* Dictionaries, and maps with sorted keys. */
  bool large;               /* Strings, binaries and lists: exported with 64-bit offsets. */
  /* A list has its element, a map a struct of key and value, and a dictionary its keys. */
  int32_t child_count;
  const cln_type *const *children;
  const cln_field *fields; /* One for each child. NULL on input gives default names. */
} cln_type_info;

CLN_CHECKED cln_status cln_type_create(const cln_type_info *info, cln_type **out);
/* A type without parameters, which needs no release; NULL if `id` takes parameters. */
CLN_API const cln_type *cln_type_of(cln_type_id id);
CLN_API cln_type *cln_type_retain(const cln_type *type);
CLN_API void cln_type_release(cln_type *type);
CLN_API const cln_type_info *cln_type_describe(const cln_type *type);
CLN_API const char *cln_type_name(const cln_type *type); /* Such as "int32" or "list". */
/* Whether values mean the same. Ignores `large`, metadata, and names other than struct fields'. */
CLN_API bool cln_type_equal(const cln_type *a, const cln_type *b);

/* ---- Scalars -------------------------------------------------------------------------------- */

/* One value of a flat, string or binary type, in host memory. A scalar that you fill in borrows
 * its type and bytes. One that Colonnade fills in owns them until cln_scalar_clear. */
typedef struct cln_scalar {
  const cln_type *type;
  bool valid;
  union {
    bool boolean;
    int64_t i64;      /* Signed integers, decimal32, decimal64, dates and times. */
    uint64_t u64;     /* Unsigned integers. */
    double f64;       /* Both float types. */
    uint64_t i128[2]; /* decimal128, low word first. */
    struct {
      const char *data;
      int64_t size;
    } bytes;
  } value;
} cln_scalar;

CLN_API void cln_scalar_clear(cln_scalar *scalar);

/* ---- Columns -------------------------------------------------------------------------------- */

typedef struct cln_column cln_column;

/* A column's Arrow buffers, in the memory of its device. Row i is element `offset + i`. */
typedef struct cln_buffers {
  const uint8_t *validity; /* May be NULL where no row is null. */
  const void *values;      /* Values, bits, characters or dictionary indices. */
  const void *offsets;
  int32_t offset_width; /* 4 or 8, whatever the type's `large` says. */
  int64_t offset;
} cln_buffers;

/* Copies `length` values of a flat type from host memory. Booleans and `validity` are bitmaps,
 * and `validity` may be NULL. */
CLN_CHECKED cln_status cln_column_from_host(cln_context *context, const cln_type *type,
                                            int64_t length, const void *values,
                                            const uint8_t *validity, cln_column **out);
/* The reverse. Either destination may be NULL. A dictionary column gives its indices. */
CLN_CHECKED cln_status cln_column_to_host(cln_context *context, const cln_column *column,
                                          void *values, uint8_t *validity);
CLN_CHECKED cln_status cln_column_from_scalar(cln_context *context, const cln_scalar *scalar,
                                              int64_t length, cln_column **out);
/* The int64 values start, start + step, and so on. */
CLN_CHECKED cln_status cln_sequence(cln_context *context, int64_t start, int64_t step,
                                    int64_t length, cln_column **out);
CLN_CHECKED cln_status cln_column_get(cln_context *context, const cln_column *column, int64_t row,
                                      cln_scalar *out);

CLN_API cln_column *cln_column_retain(const cln_column *column);
CLN_API void cln_column_release(cln_column *column);
CLN_API const cln_type *cln_column_type(const cln_column *column);
CLN_API cln_context *cln_column_context(const cln_column *column);
CLN_API int64_t cln_column_length(const cln_column *column);
/* Always known, for every node: it never touches the device. For a dictionary it counts null
 * indices, as Arrow does; operations also treat an index of a null key as null. */
CLN_API int64_t cln_column_null_count(const cln_column *column);
CLN_API cln_buffers cln_column_buffers(const cln_column *column);
/* A child as it is stored, or NULL if there is none: a struct's field without the struct's own
 * nulls, all of a list's elements, or a dictionary's keys. */
CLN_API const cln_column *cln_column_child(const cln_column *column, int32_t index);

/* The bytes that a column's rows take, with its children's, found without touching the device. A
 * dictionary counts all its keys, and a slice of lists its share of the elements' bytes. */
CLN_API int64_t cln_column_bytes(const cln_column *column);

/* ---- Tables --------------------------------------------------------------------------------- */

typedef struct cln_table cln_table;

/* Columns of one length, on one device. `fields` may be NULL, for empty names. */
CLN_CHECKED cln_status cln_table_create(cln_context *context, const cln_column *const *columns,
                                        const cln_field *fields, int64_t count, cln_table **out);
/* The chosen columns with their fields. The row count is kept even if none is chosen. */
CLN_CHECKED cln_status cln_table_select(cln_context *context, const cln_table *table,
                                        const int64_t *indices, int64_t count, cln_table **out);
CLN_API cln_table *cln_table_retain(const cln_table *table);
CLN_API void cln_table_release(cln_table *table);
CLN_API int64_t cln_table_rows(const cln_table *table);
CLN_API int64_t cln_table_column_count(const cln_table *table);
/* Both give NULL for an index that is out of range. */
CLN_API const cln_column *cln_table_column(const cln_table *table, int64_t index);
CLN_API const cln_field *cln_table_field(const cln_table *table, int64_t index);
/* Writes a table's columns end to end, each cast to the type of `missing`, which has a fixed width
 * and stands in for nulls. `values` is aligned for that type. */
CLN_CHECKED cln_status cln_table_to_host(cln_context *context, const cln_table *table,
                                         const cln_scalar *missing, void *values);
/* The reverse, from `count` columns end to end or, with `by_row`, from `rows` rows end to end. If
 * `missing` is valid, the values that equal it become null, and a NaN stands for every NaN. */
CLN_CHECKED cln_status cln_table_from_host(cln_context *context, const cln_scalar *missing,
                                           int64_t rows, int64_t count, bool by_row,
                                           const void *values, cln_table **out);

/* ---- Arrow ---------------------------------------------------------------------------------- */

/* Declared by the Arrow C Data, Stream and Device specifications; see colonnade_arrow.h. */
struct ArrowSchema;
struct ArrowArray;
struct ArrowArrayStream;
struct ArrowDeviceArray;

typedef struct cln_import_options {
  bool copy;    /* Copy even where sharing is possible, because the owner may still write. */
  bool trusted; /* Skip the pass that checks offsets and dictionary indices. */
} cln_import_options;

/* An import takes over the array or stream and releases it, also on failure; the schema is only
 * read. Memory that is already on the context's device is shared, and the rest is copied. A table
 * is a struct array without nulls. A stream's batches become one table. */
CLN_CHECKED cln_status cln_column_import(cln_context *context, const struct ArrowSchema *schema,
                                         struct ArrowArray *array,
                                         const cln_import_options *options, cln_column **out);
CLN_CHECKED cln_status cln_table_import(cln_context *context, const struct ArrowSchema *schema,
                                        struct ArrowArray *array, const cln_import_options *options,
                                        cln_table **out);
CLN_CHECKED cln_status cln_table_import_stream(cln_context *context,
                                               struct ArrowArrayStream *stream,
                                               const cln_import_options *options, cln_table **out);
CLN_CHECKED cln_status cln_column_import_device(cln_context *context,
                                                const struct ArrowSchema *schema,
                                                struct ArrowDeviceArray *array,
                                                const cln_import_options *options,
                                                cln_column **out);
CLN_CHECKED cln_status cln_table_import_device(cln_context *context,
                                               const struct ArrowSchema *schema,
                                               struct ArrowDeviceArray *array,
                                               const cln_import_options *options, cln_table **out);
CLN_CHECKED cln_status cln_type_import(const struct ArrowSchema *schema, cln_type **out);

/* The plain exports give host memory: shared on the CPU, downloaded from a GPU. The device exports
 * share. `schema` may be NULL. The schema depends on the type alone, so data too long for a type's
 * 32-bit offsets is CLN_OVERFLOW, except in a stream, which cuts it into batches. */
CLN_CHECKED cln_status cln_column_export(cln_context *context, const cln_column *column,
                                         struct ArrowSchema *schema, struct ArrowArray *array);
CLN_CHECKED cln_status cln_table_export(cln_context *context, const cln_table *table,
                                        struct ArrowSchema *schema, struct ArrowArray *array);
CLN_CHECKED cln_status cln_table_export_stream(cln_context *context, const cln_table *table,
                                               struct ArrowArrayStream *stream);
CLN_CHECKED cln_status cln_column_export_device(cln_context *context, const cln_column *column,
                                                struct ArrowSchema *schema,
                                                struct ArrowDeviceArray *array);
CLN_CHECKED cln_status cln_table_export_device(cln_context *context, const cln_table *table,
                                               struct ArrowSchema *schema,
                                               struct ArrowDeviceArray *array);
CLN_CHECKED cln_status cln_type_export(const cln_type *type, struct ArrowSchema *schema);

/* ---- Sharing memory with other GPU libraries ------------------------------------------------ */

/* Both order the context's later work after work that is already queued elsewhere, and do nothing
 * on the CPU. The first follows one cudaStream_t, whose results are about to be imported. The
 * second follows every stream of the device: call it before releasing a column that another
 * library may still be reading, because the pool hands a freed block out again at once. */
CLN_CHECKED cln_status cln_context_follow_stream(cln_context *context, void *stream);
CLN_CHECKED cln_status cln_context_follow_device(cln_context *context);
/* The number of the GPU that holds an address, or -1 if none does. */
CLN_API int32_t cln_device_of_memory(const void *address);

/* ---- Choosing rows -------------------------------------------------------------------------- */

typedef struct cln_range {
  int64_t begin, end; /* Rows begin to end - 1. */
} cln_range;

/* Views, which share the source's memory. All their null counts come from one launch. */
CLN_CHECKED cln_status cln_column_slice(cln_context *context, const cln_column *column,
                                        cln_range range, cln_column **out);
/* Writes `count` tables, one for each range. */
CLN_CHECKED cln_status cln_slice(cln_context *context, const cln_table *table,
                                 const cln_range *ranges, int64_t count, cln_table **out);
/* Cuts before each of `count` ascending row numbers, and writes `count + 1` tables. */
CLN_CHECKED cln_status cln_split(cln_context *context, const cln_table *table, const int64_t *cuts,
                                 int64_t count, cln_table **out);
/* A table's columns, which have one type, end to end. */
CLN_CHECKED cln_status cln_stack_columns(cln_context *context, const cln_table *table,
                                         cln_column **out);
/* The reverse: a table of `count` views of equal length. */
CLN_CHECKED cln_status cln_unstack_column(cln_context *context, const cln_column *column,
                                          int64_t count, cln_table **out);
/* The null or valid rows in each range of a column's validity mask. `out` has `count` entries. */
CLN_CHECKED cln_status cln_count_nulls(cln_context *context, const cln_column *column,
                                       const cln_range *ranges, int64_t count, int64_t *out);
CLN_CHECKED cln_status cln_count_valid(cln_context *context, const cln_column *column,
                                       const cln_range *ranges, int64_t count, int64_t *out);

/* Row i of the result is row map[i]. `map` has any integer type. A null gives a null row, and a
 * number that is negative or too large is CLN_OUT_OF_RANGE. */
CLN_CHECKED cln_status cln_gather(cln_context *context, const cln_table *table,
                                  const cln_column *map, cln_table **out);
/* The rows where the boolean `mask` is true, in order. A null counts as false. */
CLN_CHECKED cln_status cln_filter(cln_context *context, const cln_table *table,
                                  const cln_column *mask, cln_table **out);
/* The ascending numbers of the rows that cln_filter keeps, as int64. */
CLN_CHECKED cln_status cln_true_rows(cln_context *context, const cln_column *mask,
                                     cln_column **out);
/* Tables with equal types, end to end, with the first one's fields. Dictionaries are unified. */
CLN_CHECKED cln_status cln_concatenate(cln_context *context, const cln_table *const *tables,
                                       int64_t count, cln_table **out);

/* ---- Moving rows ---------------------------------------------------------------------------- */

/* `target` with row map[i] replaced by row i of `source`, whose columns have the same types. A
 * source of one row stands for that row every time. `map` has any integer type. A null replaces
 * nothing, a number that is negative or too large is CLN_OUT_OF_RANGE, and of repeated numbers the
 * last wins. Dictionaries are unified. */
CLN_CHECKED cln_status cln_scatter(cln_context *context, const cln_table *target,
                                   const cln_column *map, const cln_table *source, cln_table **out);

typedef struct cln_hash_options {
  uint64_t seed; /* Another seed gives unrelated hashes, for splitting a part again. */
} cln_hash_options;

/* A uint64, never null, for each row of `keys`. Keys that can match hash alike: on any device, in
 * any numeric type or time unit, and with or without a dictionary. NaN hashes as null does. Hashes
 * may change from one version to the next, so do not store them. */
CLN_CHECKED cln_status cln_hash_rows(cln_context *context, const cln_table *keys,
                                     const cln_hash_options *options, cln_column **out);

#define CLN_MAX_PARTS (1 << 24)

/* Both reorder `table` by part, and keep the order within a part. `starts` (host) gets `parts + 1`
 * numbers: part p is rows starts[p] to starts[p + 1] - 1, which cln_slice cuts without copying.
 * In the first, a row's part is `hash * parts / 2^64`, with the hash of cln_hash_rows. In the
 * second, `numbers` is an integer column, without nulls, of values from 0 to `parts - 1`. */
CLN_CHECKED cln_status cln_hash_partition(cln_context *context, const cln_table *table,
                                          const cln_table *keys, int64_t parts,
                                          const cln_hash_options *options, cln_table **out,
                                          int64_t *starts);
CLN_CHECKED cln_status cln_partition(cln_context *context, const cln_table *table,
                                     const cln_column *numbers, int64_t parts, cln_table **out,
                                     int64_t *starts);

/* A table's fields and rows as one buffer, a uint8 column, to be sent to a process that runs the
 * same version of Colonnade on either device. It is not a storage format: store Arrow or Parquet.
 * A view packs its own rows only, and a dictionary all its keys. */
CLN_CHECKED cln_status cln_pack(cln_context *context, const cln_table *table, cln_column **out);
/* The reverse, which shares the buffer's memory. Every size, offset and index is checked, so the
 * buffer may come from anywhere: one that is malformed is CLN_INVALID_DATA. */
CLN_CHECKED cln_status cln_unpack(cln_context *context, const cln_column *packed, cln_table **out);

/* ---- Membership ----------------------------------------------------------------------------- */

/* Keys compare by value: -0.0 equals 0.0, numbers of different types compare exactly, and
 * dictionaries compare by their keys. Nulls and NaNs inside a list or struct always match. */
typedef struct cln_match_options {
  bool nulls_match;
  bool nans_differ; /* A NaN matches nothing, not even a NaN. */
  bool nan_is_null;
} cln_match_options;

typedef enum cln_membership {
  CLN_SEMI,  /* Rows with a match. */
  CLN_ANTI,  /* Rows without one. */
  CLN_NOT_IN /* SQL's NOT IN: rows that differ from every build row, whatever the nulls hold. */
} cln_membership;

/* The build side of a join, to be probed many times. It keeps its key columns alive. */
typedef struct cln_key_set cln_key_set;

CLN_CHECKED cln_status cln_key_set_create(cln_context *context, const cln_table *keys,
                                          const cln_match_options *options, cln_key_set **out);
CLN_API void cln_key_set_release(cln_key_set *set);
/* The ascending numbers of the chosen rows of `keys`: int32, or int64 past 2^31 - 1 rows. */
CLN_CHECKED cln_status cln_key_set_join(cln_context *context, const cln_key_set *set,
                                        const cln_table *keys, cln_membership kind,
                                        cln_column **out);
/* One boolean, never null, for each row of `keys`. */
CLN_CHECKED cln_status cln_key_set_contains(cln_context *context, const cln_key_set *set,
                                            const cln_table *keys, cln_column **out);

/* The same in one step, building on `right` or `haystack`. */
CLN_CHECKED cln_status cln_membership_join(cln_context *context, const cln_table *left,
                                           const cln_table *right, cln_membership kind,
                                           const cln_match_options *options, cln_column **out);
CLN_CHECKED cln_status cln_table_contains(cln_context *context, const cln_table *haystack,
                                          const cln_table *needles,
                                          const cln_match_options *options, cln_column **out);
CLN_CHECKED cln_status cln_column_contains(cln_context *context, const cln_column *haystack,
                                           const cln_column *needles,
                                           const cln_match_options *options, cln_column **out);
CLN_CHECKED cln_status cln_scalar_contains(cln_context *context, const cln_column *haystack,
                                           const cln_scalar *needle,
                                           const cln_match_options *options, bool *out);

/* ---- Joins ---------------------------------------------------------------------------------- */

typedef enum cln_join_kind {
  CLN_INNER_JOIN,
  CLN_LEFT_JOIN,  /* Also each left row without a match, beside a null. */
  CLN_RIGHT_JOIN, /* Also each right row without one. */
  CLN_FULL_JOIN,  /* Also both. */
  CLN_CROSS_JOIN, /* Every pair. The keys are only counted. */
  CLN_SEMI_JOIN,  /* The left rows with a match, in order. The right map is NULL. */
  CLN_ANTI_JOIN   /* The same for those without one. */
} cln_join_kind;

struct cln_expression;

typedef struct cln_join_options {
  cln_match_options match; /* A join index keeps its own, and ignores these. */
  /* Orders by left row, then right row, with null last; by right row first in a right join. */
  bool ordered;
  /* Lets a map be NULL where it would list every row of its side once, in order. */
  bool skip_identity;
  /* If set, rows with equal keys match only where this is true. Its columns are those of
   * `left_values`, then those of `right_values`. Either table may be NULL. With a condition the
   * keys may have no columns, and every pair is then tried. */
  const struct cln_expression *condition;
  const cln_table *left_values, *right_values;
} cln_join_options;

/* Pairs the rows whose keys are equal, and gives their numbers as two maps for cln_gather: int32,
 * or int64 if a side has more than 2^31 - 1 rows. The pairs are counted first, so a result that
 * does not fit is CLN_OUT_OF_MEMORY before any of it is written. */
CLN_CHECKED cln_status cln_join(cln_context *context, const cln_table *left, const cln_table *right,
                                cln_join_kind kind, const cln_join_options *options,
                                cln_column **out_left, cln_column **out_right);
/* The rows that cln_join would give, without the memory for them. */
CLN_CHECKED cln_status cln_join_size(cln_context *context, const cln_table *left,
                                     const cln_table *right, cln_join_kind kind,
                                     const cln_join_options *options, int64_t *out);

/* The right side of a join, built once to be probed many times. It keeps its key columns alive. */
typedef struct cln_join_index cln_join_index;

CLN_CHECKED cln_status cln_join_index_create(cln_context *context, const cln_table *right,
                                             const cln_match_options *options,
                                             cln_join_index **out);
CLN_API void cln_join_index_release(cln_join_index *index);
/* Whether no two rows have keys that match. */
CLN_API bool cln_join_index_is_unique(const cln_join_index *index);
CLN_CHECKED cln_status cln_join_index_join(cln_context *context, const cln_join_index *index,
                                           const cln_table *left, cln_join_kind kind,
                                           const cln_join_options *options, cln_column **out_left,
                                           cln_column **out_right);
CLN_CHECKED cln_status cln_join_index_size(cln_context *context, const cln_join_index *index,
                                           const cln_table *left, cln_join_kind kind,
                                           const cln_join_options *options, int64_t *out);

/* ---- Aggregates ----------------------------------------------------------------------------- */

/* Aggregates skip nulls, and give null where there is no value (counts give 0). A result that does
 * not fit is CLN_OVERFLOW. NaN is the greatest float. Dictionaries aggregate by value. */
typedef enum cln_aggregate_op {
  CLN_SUM,            /* int64, uint64, float64, decimal128 or duration. Booleans count as 0, 1. */
  CLN_PRODUCT,        /* int64 or uint64; float64 for floats and decimals. */
  CLN_SUM_OF_SQUARES, /* As the sum; a decimal's scale doubles. */
  CLN_MEAN,           /* float64; times, timestamps and durations keep their type, truncated. */
  CLN_VAR,
  CLN_STD, /* float64 */
  CLN_MIN,
  CLN_MAX,   /* The value's type: any but a list, struct or map. */
  CLN_COUNT, /* int64: values that are not null. */
  CLN_SIZE,  /* int64: rows. */
  CLN_ANY,
  CLN_ALL, /* bool: whether values are other than 0. */
  CLN_FIRST,
  CLN_LAST, /* The value's type: any. */
  CLN_ARGMIN,
  CLN_ARGMAX, /* int64: the first row that holds the extreme. */
  /* These need a group's values together. They cost the others in a request nothing. */
  CLN_MEDIAN,
  CLN_QUANTILE, /* float64. Times keep their type, and so do integers that are not interpolated. */
  CLN_COUNT_DISTINCT, /* int64. With `keep_nulls`, null counts as one value. */
  CLN_NTH,            /* The value in row `nth`, null or not. */
  CLN_COLLECT,        /* A list of the rows' values in order, nulls included. */
  /* The integer, float or time in place `nth` of the sorted values, or the nearest place there is.
   */
  CLN_NTH_LEAST
} cln_aggregate_op;

/* What a quantile is when it falls between two values. */
typedef enum cln_interpolation {
  CLN_LINEAR,
  CLN_LOWER,
  CLN_HIGHER,
  CLN_MIDPOINT,
  CLN_NEAREST /* Halfway, the one whose place in order is even. */
} cln_interpolation;

typedef struct cln_aggregate {
  int64_t column; /* In the table of values. CLN_SIZE ignores it. */
  cln_aggregate_op op;
  bool population;  /* Variance divides by n, not n - 1. */
  bool or_identity; /* With no values, sums give 0, products 1, any false and all true. */
  /* First and last take their row even if it is null; others give null if any is. */
  bool keep_nulls;
  /* Null with fewer values than this. Counts ignore it. First and last with `keep_nulls` count
   * rows. */
  int64_t min_count;
  double quantile; /* From 0 to 1. */
  cln_interpolation interpolation;
  int64_t nth; /* From 0, or from the end if negative. */
} cln_aggregate;

typedef enum cln_group_order {
  CLN_ANY_ORDER,
  CLN_KEY_ORDER, /* Ascending by key. */
  CLN_FIRST_SEEN /* By each group's first row. */
} cln_group_order;

typedef struct cln_groupby_options {
  cln_group_order order;
  bool drop_null_keys; /* Leave out rows in which any key is null. */
  bool nulls_first;    /* In key order. */
  bool nan_is_null;    /* In keys and in values. */
} cln_groupby_options;

/* One row a group: `out_keys` has its keys, and `out_values` a column for each aggregate. All
 * aggregates share one grouping and one read of each column. `values` may be NULL if unused. */
CLN_CHECKED cln_status cln_groupby(cln_context *context, const cln_table *keys,
                                   const cln_table *values, const cln_aggregate *aggregates,
                                   int64_t count, const cln_groupby_options *options,
                                   cln_table **out_keys, cln_table **out_values);

typedef struct cln_reduce_options {
  bool nan_is_null;
} cln_reduce_options;

/* Aggregates whole columns in one launch, and fills in `count` scalars. */
CLN_CHECKED cln_status cln_reduce(cln_context *context, const cln_table *table,
                                  const cln_aggregate *aggregates, int64_t count,
                                  const cln_reduce_options *options, cln_scalar *out);
CLN_CHECKED cln_status cln_column_reduce(cln_context *context, const cln_column *column,
                                         cln_aggregate_op op, const cln_reduce_options *options,
                                         cln_scalar *out);
/* Aggregates each segment: rows offsets[i] to offsets[i + 1] - 1. `offsets` is an int32 or int64
 * column that never falls. Argmin and argmax count from the segment's start. */
CLN_CHECKED cln_status cln_segmented_reduce(cln_context *context, const cln_table *table,
                                            const cln_column *offsets,
                                            const cln_aggregate *aggregates, int64_t count,
                                            const cln_reduce_options *options, cln_table **out);
/* Aggregates each list's elements, which are column 0. A null list gives null. */
CLN_CHECKED cln_status cln_list_reduce(cln_context *context, const cln_column *lists,
                                       const cln_aggregate *aggregates, int64_t count,
                                       const cln_reduce_options *options, cln_table **out);

/* ---- Windows -------------------------------------------------------------------------------- */

/* These give a result for every row, in the input's order. A row that `drop_null_keys` leaves out
 * gives null. */

/* As cln_groupby, but every row gets its group's aggregates. */
CLN_CHECKED cln_status cln_transform(cln_context *context, const cln_table *keys,
                                     const cln_table *values, const cln_aggregate *aggregates,
                                     int64_t count, const cln_groupby_options *options,
                                     cln_table **out);

typedef enum cln_window_op {
  CLN_CUMULATIVE,    /* The aggregate of the rows so far; null where the row's own value is. */
  CLN_ROLLING,       /* The aggregate of the `rows` rows that end `lead` rows after this one. */
  CLN_SHIFT,         /* The value `rows` rows before, or after if that is negative. */
  CLN_FILL_FORWARD,  /* The latest value that is not null, from at most `rows` rows before. */
  CLN_FILL_BACKWARD, /* The next one. For both, CLN_NO_LIMIT looks any distance. */
  CLN_ROWS_BEFORE,   /* int64: the rows before this one. These two read no column. */
  CLN_ROWS_AFTER
} cln_window_op;

typedef struct cln_window_function {
  cln_window_op op;
  bool finite_floats; /* The aggregate reads numbers as float64, and infinities as null. */
  /* Names the column. Only the first two ops read the rest, and take the aggregates up to CLN_LAST.
   * Their time does not depend on `rows`, and a value that has left a window leaves no error. */
  cln_aggregate aggregate;
  int64_t rows;
  int64_t lead; /* It must be 0 where there are keys. */
} cln_window_function;

/* A column for each function, worked out along the rows of each group. NULL `keys` make all rows
 * one group. `values` may be NULL if there are keys and no function reads a column. */
CLN_CHECKED cln_status cln_window(cln_context *context, const cln_table *keys,
                                  const cln_table *values, const cln_window_function *functions,
                                  int64_t count, const cln_groupby_options *options,
                                  cln_table **out);

/* Aggregates each row across the table's columns, of which there must be at least one. They have
 * one type, or are booleans, integers and floats, which are read as the widest kind among them.
 * Argmin and argmax give a column's number. The aggregate's `column` is ignored. */
CLN_CHECKED cln_status cln_reduce_rows(cln_context *context, const cln_table *table,
                                       const cln_aggregate *aggregate,
                                       const cln_reduce_options *options, cln_column **out);

/* ---- Covariance ----------------------------------------------------------------------------- */

typedef struct cln_covariance_options {
  bool correlation;   /* Pearson's coefficient in place of the covariance. */
  bool skip_infinite; /* Infinities count as missing, as nulls and NaNs do. */
  int64_t ddof;       /* The covariance divides by n - ddof. */
  int64_t min_count;  /* NaN for a pair with fewer rows than this. */
} cln_covariance_options;

/* A square table of float64 for columns of booleans, integers and floats. Each pair of columns uses
 * the rows in which both have a value. A result that is not defined is NaN. */
CLN_CHECKED cln_status cln_covariance(cln_context *context, const cln_table *table,
                                      const cln_covariance_options *options, cln_table **out);

/* ---- Sorting and ranking -------------------------------------------------------------------- */

typedef struct cln_sort_key {
  bool descending;
  bool nulls_first;
} cln_sort_key;

/* In these, `order` has an entry for each key or is NULL, and row numbers are int32, or int64 past
 * 2^31 - 1 rows. */

/* The row numbers in stable sorted order. */
CLN_CHECKED cln_status cln_sorted_order(cln_context *context, const cln_table *keys,
                                        const cln_sort_key *order, bool nan_is_null,
                                        cln_column **out);
/* The rows of `table` in the stable sorted order of `keys`, which has as many rows. */
CLN_CHECKED cln_status cln_sort(cln_context *context, const cln_table *table, const cln_table *keys,
                                const cln_sort_key *order, bool nan_is_null, cln_table **out);
/* Whether no row comes after the next one. */
CLN_CHECKED cln_status cln_is_sorted(cln_context *context, const cln_table *keys,
                                     const cln_sort_key *order, bool nan_is_null, bool *out);

typedef enum cln_ties {
  CLN_TIES_FIRST, /* Of equal rows, the earlier comes first. */
  CLN_TIES_LAST,  /* The later comes first. */
  CLN_TIES_ALL    /* The earlier comes first, and all that equal the last one chosen are added. */
} cln_ties;

/* The numbers of the first `k` rows in sorted order, found without sorting the rest. */
CLN_CHECKED cln_status cln_top_k(cln_context *context, const cln_table *keys,
                                 const cln_sort_key *order, bool nan_is_null, int64_t k,
                                 cln_ties ties, cln_column **out);

/* For each needle, as int64: how many rows of the sorted `haystack` come before it, and with
 * `after_equal` also those that equal it. The two tables have equal types. */
CLN_CHECKED cln_status cln_search_sorted(cln_context *context, const cln_table *haystack,
                                         const cln_table *needles, const cln_sort_key *order,
                                         bool nan_is_null, bool after_equal, cln_column **out);

/* What equal values get. */
typedef enum cln_rank_method {
  CLN_RANK_AVERAGE, /* The mean of their places. */
  CLN_RANK_MIN,
  CLN_RANK_MAX,
  CLN_RANK_FIRST, /* Each its own place, in row order. */
  CLN_RANK_DENSE  /* One more than the value before them. */
} cln_rank_method;

typedef struct cln_rank_options {
  cln_rank_method method;
  cln_sort_key order;
  bool rank_nulls;     /* Nulls are ranked as equal values. Otherwise their rank is null. */
  bool fraction;       /* Divides by the number of ranked rows, or of ranked values if dense. */
  bool drop_null_keys; /* A row with a null group key has a null rank. */
  bool nan_is_null;    /* In keys and in values. */
} cln_rank_options;

/* Ranks each column of `values` from 1, within each group of equal `keys` if those are not NULL.
 * Averages and fractions are float64, and other ranks int64. */
CLN_CHECKED cln_status cln_rank(cln_context *context, const cln_table *values,
                                const cln_table *keys, const cln_rank_options *options,
                                cln_table **out);

/* ---- Distinct rows -------------------------------------------------------------------------- */

/* Which of the rows with equal keys is kept. Nulls are equal, and so are NaNs. */
typedef enum cln_keep {
  CLN_KEEP_FIRST,
  CLN_KEEP_LAST,
  CLN_KEEP_NONE, /* Only rows that equal no other. */
  CLN_KEEP_ANY   /* One of them, which is fastest. */
} cln_keep;

/* The kept rows of `table`, in their order. `keys` has as many rows, and may be `table`. */
CLN_CHECKED cln_status cln_distinct(cln_context *context, const cln_table *table,
                                    const cln_table *keys, cln_keep keep, bool nan_is_null,
                                    cln_table **out);
/* One boolean, never null, for each row: true if cln_distinct drops it. */
CLN_CHECKED cln_status cln_duplicated(cln_context *context, const cln_table *keys, cln_keep keep,
                                      bool nan_is_null, cln_column **out);

typedef enum cln_count_order {
  CLN_COMMONEST_FIRST,
  CLN_RAREST_FIRST,
  CLN_COUNTS_UNSORTED
} cln_count_order;

/* The distinct rows of `keys`, and how often each occurs, as int64. Rows that `order` leaves tied
 * come in the order of groups that `options` asks for. */
CLN_CHECKED cln_status cln_value_counts(cln_context *context, const cln_table *keys,
                                        cln_count_order order, const cln_groupby_options *options,
                                        cln_table **out_keys, cln_column **out_counts);
/* Numbers the distinct rows from 0, in the order that `options` asks for. `out_codes` has each
 * row's number, or null for a dropped row, and `out_keys` has a row for each number. */
CLN_CHECKED cln_status cln_factorize(cln_context *context, const cln_table *keys,
                                     const cln_groupby_options *options, cln_column **out_codes,
                                     cln_table **out_keys);

/* ---- Lists and structs ---------------------------------------------------------------------- */

typedef struct cln_explode_options {
  bool outer;     /* A null or empty list gives one null row, not none. */
  bool positions; /* Adds "pos" before the elements: each one's place in its list, as int64. */
} cln_explode_options;

/* One row for each element of the list, fixed-size list or map in `column`, in order. */
CLN_CHECKED cln_status cln_explode(cln_context *context, const cln_table *table, int64_t column,
                                   const cln_explode_options *options, cln_table **out);
CLN_CHECKED cln_status cln_list_length(cln_context *context, const cln_column *lists,
                                       cln_column **out); /* int64 */
/* Each list's element at `index`, which counts from the end if negative; null if there is none. */
CLN_CHECKED cln_status cln_list_get(cln_context *context, const cln_column *lists, int64_t index,
                                    cln_column **out);
/* Whether each list holds `needle`; null for a null list. */
CLN_CHECKED cln_status cln_list_contains(cln_context *context, const cln_column *lists,
                                         const cln_scalar *needle, const cln_match_options *options,
                                         cln_column **out);
/* The elements of the lists that are not null, through every level of lists. */
CLN_CHECKED cln_status cln_list_leaves(cln_context *context, const cln_column *lists,
                                       cln_column **out);
/* A struct's fields as columns, each null wherever the struct is. */
CLN_CHECKED cln_status cln_struct_fields(cln_context *context, const cln_column *structs,
                                         cln_table **out);

/* ---- Reshaping ------------------------------------------------------------------------------ */

/* Row `o * inner + i` of a grid holds `start + o * outer_step + i * inner_step`. */
typedef struct cln_grid {
  int64_t outer, inner;
  int64_t start, outer_step, inner_step;
} cln_grid;

/* A grid's numbers, as int32 if they all fit and else as int64. As a map for cln_gather it repeats
 * each row, repeats all the rows, or transposes columns that lie end to end. */
CLN_CHECKED cln_status cln_grid_sequence(cln_context *context, cln_grid grid, cln_column **out);

/* For each integer column of `codes`, and each number in that column's range, a column of `type`
 * that is 1 where the code is that number and 0 elsewhere. `type` is bool, an integer or a float.
 */
CLN_CHECKED cln_status cln_one_hot(cln_context *context, const cln_table *codes,
                                   const cln_range *ranges, const cln_type *type, cln_table **out);

/* ---- Dictionaries --------------------------------------------------------------------------- */

/* Keys are the distinct values in ascending order, without null. `index` is an integer type, or
 * CLN_NULL for the narrowest signed one that fits. */
CLN_CHECKED cln_status cln_dictionary_encode(cln_context *context, const cln_column *column,
                                             cln_type_id index, bool nan_is_null, cln_column **out);
CLN_CHECKED cln_status cln_dictionary_decode(cln_context *context, const cln_column *column,
                                             cln_column **out);
/* Joins integer indices to keys, after checking that they are in range. */
CLN_CHECKED cln_status cln_dictionary_create(cln_context *context, const cln_column *indices,
                                             const cln_column *keys, bool ordered,
                                             cln_column **out);
CLN_CHECKED cln_status cln_dictionary_indices(cln_context *context, const cln_column *column,
                                              cln_column **out);
/* Writes `count` columns with the same values and one set of keys, in order of first appearance.
 * The index type is the first column's, widened if the keys need it. */
CLN_CHECKED cln_status cln_dictionary_unify(cln_context *context, const cln_column *const *columns,
                                            int64_t count, cln_column **out);

/* cln_dictionary_create for `count` pairs, in one launch. A dictionary stands for its indices, and
 * is not read if it gets at least as many keys as it had. */
CLN_CHECKED cln_status cln_dictionary_create_many(cln_context *context,
                                                  const cln_column *const *indices,
                                                  const cln_column *const *keys, int64_t count,
                                                  bool ordered, cln_column **out);

/* ---- Expressions ---------------------------------------------------------------------------- */

/* An expression is a tree of your own structs, which Colonnade only reads. A node may be shared,
 * and then counts, and is computed, once for each use. One past these limits gives
 * CLN_NOT_SUPPORTED, as does a tree so bushy that it holds over 26 words of a row at once. */
#define CLN_MAX_EXPRESSION_DEPTH 1000
#define CLN_MAX_EXPRESSION_NODES 10000 /* In one expression. */
#define CLN_MAX_CALL_NODES 4000000     /* In all those of a call. */

/* A null operand gives null unless a comment says otherwise. A dictionary stands for its values.
 * Operands are brought to one type as in NumPy, except that a signed integer with uint64 gives
 * int64, an integer with a decimal gives a decimal, and times take the finer unit.
 *
 * Integers, decimals and times are exact, and a result that does not fit is CLN_OVERFLOW. A decimal
 * result has the digits that any operands could need, up to 38. An error does not count in a branch
 * that is not taken, or in a side of AND or OR when the other side decides. */
typedef enum cln_operator {
  /* No operand. */
  CLN_OP_COLUMN,  /* The table's column number `column`. */
  CLN_OP_VALUES,  /* `values`, which has the table's rows, or one row that stands for all. */
  CLN_OP_LITERAL, /* `literal` */

  /* One operand. */
  CLN_OP_CAST, /* To `type`, as cln_cast converts. */
  CLN_OP_TRY,  /* Null where the operand fails. */
  CLN_OP_NAN_TO_NULL,
  CLN_OP_IS_NULL, /* Never null. */
  CLN_OP_IS_NAN,
  CLN_OP_NOT, /* Of a boolean, or of an integer's bits. */
  CLN_OP_NEGATE,
  CLN_OP_ABS,
  CLN_OP_SIGN,
  /* These five keep `digits` places after the point, or clear places before it if that is negative.
   * The type stays, and a decimal gains a digit. A float is scaled first, as in NumPy. */
  CLN_OP_FLOOR,
  CLN_OP_CEIL,
  CLN_OP_TRUNCATE,
  CLN_OP_ROUND,      /* Halves go away from zero, as in SQL. */
  CLN_OP_ROUND_EVEN, /* Halves go to the even neighbour, as in Python. */
  /* C's functions. They give float32 for float32, and otherwise float64. */
  CLN_OP_SQRT,
  CLN_OP_CBRT,
  CLN_OP_EXP,
  CLN_OP_EXP2,
  CLN_OP_EXPM1,
  CLN_OP_LOG,
  CLN_OP_LOG2,
  CLN_OP_LOG10,
  CLN_OP_LOG1P,
  CLN_OP_SIN,
  CLN_OP_COS,
  CLN_OP_TAN,
  CLN_OP_ASIN,
  CLN_OP_ACOS,
  CLN_OP_ATAN,
  CLN_OP_SINH,
  CLN_OP_COSH,
  CLN_OP_TANH,
  CLN_OP_ASINH,
  CLN_OP_ACOSH,
  CLN_OP_ATANH,

  /* Two operands. */
  CLN_OP_ATAN2,
  CLN_OP_HYPOT,
  CLN_OP_COPYSIGN,
  /* Also a timestamp, date or time with a duration, a date with a number of days, two durations,
   * and the difference of two points in time. A date with a duration gives a timestamp. */
  CLN_OP_ADD,
  CLN_OP_SUBTRACT,
  CLN_OP_MULTIPLY, /* Also a duration by a number, cut towards zero. */
  CLN_OP_DIVIDE,   /* Gives a float. A duration over a number gives a duration. */
  /* In these four, an integer, decimal or duration divided by zero is null. */
  CLN_OP_FLOOR_DIVIDE, /* Python's // */
  CLN_OP_MODULO,       /* Python's %, which has the divisor's sign. */
  CLN_OP_QUOTIENT,     /* SQL's division, cut towards zero. */
  CLN_OP_REMAINDER,    /* SQL's %, which has the dividend's sign. */
  CLN_OP_POWER,        /* Decimals give float64. Integers fail on a negative exponent. */
  /* Exact, on any values that can be keys together. NaN is the greatest float. With
   * `missing_is_false` a null or NaN gives false, or true for CLN_OP_NOT_EQUAL. Nested values are
   * ordered only within one type, and nulls inside them are equal and come last. */
  CLN_OP_EQUAL,
  CLN_OP_NOT_EQUAL,
  CLN_OP_LESS,
  CLN_OP_LESS_EQUAL,
  CLN_OP_GREATER,
  CLN_OP_GREATER_EQUAL,
  /* Three-valued logic on booleans, or the bits of integers. */
  CLN_OP_AND,
  CLN_OP_OR,
  CLN_OP_XOR,
  CLN_OP_SHIFT_LEFT, /* Both fail on a negative count. */
  CLN_OP_SHIFT_RIGHT,
  /* These three and IF_ELSE take any type. COALESCE and IF_ELSE keep a shared dictionary type. */
  CLN_OP_COALESCE, /* The first that is not null. */
  CLN_OP_LEAST,    /* Both skip a null. */
  CLN_OP_GREATEST,

  /* Three operands. */
  CLN_OP_IF_ELSE /* The second where the first is true; the third where it is false or null. */
} cln_operator;

/* Fields that `op` does not use are ignored. */
typedef struct cln_expression {
  cln_operator op;
  const struct cln_expression *operands[3];
  int64_t column;
  const cln_column *values;
  cln_scalar literal;
  const cln_type *type;
  int32_t digits;
  bool missing_is_false;
} cln_expression;

/* One unnamed column for each expression, with the table's rows. Launches do not grow with `count`,
 * and numbers, booleans and times pass through no temporary column. */
CLN_CHECKED cln_status cln_evaluate(cln_context *context, const cln_table *table,
                                    const cln_expression *const *expressions, int64_t count,
                                    cln_table **out);
/* One expression for each column of `tables[0]`. In expression i, column k is column i of
 * `tables[k]`. The other tables have the first one's rows, or one row that stands for all. Columns
 * that share an expression and their types share its checking and its bytecode. */
CLN_CHECKED cln_status cln_evaluate_each(cln_context *context, const cln_table *const *tables,
                                         int64_t count, const cln_expression *const *expressions,
                                         cln_table **out);
/* The type that cln_evaluate would give, without reading a row. `table` may be NULL if unused. */
CLN_CHECKED cln_status cln_expression_type(cln_context *context, const cln_table *table,
                                           const cln_expression *expression, cln_type **out);

/* ---- Values --------------------------------------------------------------------------------- */

/* In these, a column of one row stands for that value in every row. */

typedef enum cln_comparison {
  CLN_EQUAL,
  CLN_NOT_EQUAL,
  CLN_LESS,
  CLN_LESS_EQUAL,
  CLN_GREATER,
  CLN_GREATER_EQUAL
} cln_comparison;

/* Compares exactly. With SQL's rules a null gives null and NaN is the greatest float. With
 * `missing_is_false` a null or NaN gives false, or true for CLN_NOT_EQUAL. */
CLN_CHECKED cln_status cln_compare(cln_context *context, const cln_column *left,
                                   cln_comparison comparison, const cln_column *right,
                                   bool missing_is_false, cln_column **out);

typedef enum cln_logic_op { CLN_AND, CLN_OR, CLN_XOR, CLN_NOT } cln_logic_op;

/* Three-valued logic on booleans. `right` is NULL for CLN_NOT. */
CLN_CHECKED cln_status cln_logic(cln_context *context, const cln_column *left, cln_logic_op op,
                                 const cln_column *right, cln_column **out);
CLN_CHECKED cln_status cln_is_null(cln_context *context, const cln_column *column, bool nan_is_null,
                                   cln_column **out);
/* Replaces each null with the same row of `fill`, which has the column's type. */
CLN_CHECKED cln_status cln_fill_null(cln_context *context, const cln_column *column,
                                     const cln_column *fill, bool nan_is_null, cln_column **out);

typedef struct cln_cast_options {
  bool null_on_error; /* Null, not an error, for a value that does not fit or parse. */
  bool nan_is_null;
} cln_cast_options;

/* Converts among booleans, integers, floats, decimals and strings, between time units (rounding
 * down), and between a time and its integer count. A fraction is cut towards zero for an integer,
 * and rounded half away from zero for a decimal. Text is read as Python's int, float and Decimal
 * read ASCII, and written as its str writes; booleans are read from true, false, 1 and 0, in any
 * case. A dictionary converts by its keys. An error names the row, and its text. */
CLN_CHECKED cln_status cln_cast(cln_context *context, const cln_column *column,
                                const cln_type *type, const cln_cast_options *options,
                                cln_column **out);

/* ---- Strings -------------------------------------------------------------------------------- */

/* These take a string column, or a dictionary of strings, which is worked on through its keys. A
 * null row gives null. Positions and widths count characters, and results follow Python's `str`.
 * Bytes that are not valid UTF-8 give unspecified text, but are always safe to pass. */

/* UTF-8 in host memory. It need not end in a zero. */
typedef struct cln_text {
  const char *data;
  int64_t size;
} cln_text;

typedef struct cln_target {
  cln_text text;
  bool at_start, at_end; /* It matches only at that end of a row. */
} cln_target;

/* Alternatives. The leftmost match wins, then the earlier target. Matches never overlap. */
typedef struct cln_pattern {
  const cln_target *targets;
  int64_t count;
  bool ignore_case; /* By Unicode's simple case folding. */
} cln_pattern;

typedef enum cln_side { CLN_LEFT, CLN_RIGHT, CLN_BOTH_SIDES } cln_side;

#define CLN_NO_LIMIT (-1) /* Any negative limit means the same. */

/* The version of the Unicode tables in this build, such as "15.0.0". */
CLN_API const char *cln_unicode_version(void);

/* Replaces each row's first `limit` matches. An empty target matches around every character. */
CLN_CHECKED cln_status cln_text_replace(cln_context *context, const cln_column *column,
                                        cln_text target, cln_text replacement, int64_t limit,
                                        cln_column **out);
/* Replaces all the targets in one pass, each by its own replacement. None may be empty. */
CLN_CHECKED cln_status cln_text_replace_many(cln_context *context, const cln_column *column,
                                             const cln_pattern *pattern,
                                             const cln_text *replacements, int64_t limit,
                                             cln_column **out);
/* Replaces the characters that cln_text_slice would give. */
CLN_CHECKED cln_status cln_text_replace_slice(cln_context *context, const cln_column *column,
                                              int64_t start, int64_t stop, cln_text replacement,
                                              cln_column **out);

/* Both give int64. */
CLN_CHECKED cln_status cln_text_length(cln_context *context, const cln_column *column,
                                       cln_column **out);
CLN_CHECKED cln_status cln_text_byte_length(cln_context *context, const cln_column *column,
                                            cln_column **out);

/* These five give booleans. */
CLN_CHECKED cln_status cln_text_contains(cln_context *context, const cln_column *column,
                                         cln_text target, cln_column **out);
CLN_CHECKED cln_status cln_text_starts_with(cln_context *context, const cln_column *column,
                                            cln_text prefix, cln_column **out);
CLN_CHECKED cln_status cln_text_ends_with(cln_context *context, const cln_column *column,
                                          cln_text suffix, cln_column **out);
CLN_CHECKED cln_status cln_text_matches(cln_context *context, const cln_column *column,
                                        const cln_pattern *pattern, cln_column **out);
/* SQL's LIKE: `%` is any text and `_` any character. `escape` is one character, or empty. */
CLN_CHECKED cln_status cln_text_like(cln_context *context, const cln_column *column,
                                     cln_text pattern, cln_text escape, cln_column **out);

/* int64: the position of the first occurrence, or with `last` the last one; -1 if there is none. */
CLN_CHECKED cln_status cln_text_find(cln_context *context, const cln_column *column,
                                     cln_text target, bool last, cln_column **out);
/* int64: the number of matches. A target may be empty only if it is alone and has no anchor. */
CLN_CHECKED cln_status cln_text_count(cln_context *context, const cln_column *column,
                                      const cln_pattern *pattern, cln_column **out);

typedef enum cln_text_class {
  CLN_IS_ALNUM,
  CLN_IS_ALPHA,
  CLN_IS_ASCII,
  CLN_IS_DECIMAL,
  CLN_IS_DIGIT,
  CLN_IS_NUMERIC,
  CLN_IS_SPACE,
  CLN_IS_LOWER,
  CLN_IS_UPPER,
  CLN_IS_TITLE
} cln_text_class;

CLN_CHECKED cln_status cln_text_is(cln_context *context, const cln_column *column,
                                   cln_text_class kind, cln_column **out);

/* Characters `start` to `stop - 1`. Negative numbers count from the end; INT64_MAX is the end. */
CLN_CHECKED cln_status cln_text_slice(cln_context *context, const cln_column *column, int64_t start,
                                      int64_t stop, cln_column **out);
/* One character, or null if the row is too short. */
CLN_CHECKED cln_status cln_text_get(cln_context *context, const cln_column *column, int64_t index,
                                    cln_column **out);
/* Removes any of `characters` from the ends, or white space if that is NULL. */
CLN_CHECKED cln_status cln_text_strip(cln_context *context, const cln_column *column, cln_side side,
                                      const cln_text *characters, cln_column **out);
/* Adds `fill`, one character, on `side` until a row has `width` characters. */
CLN_CHECKED cln_status cln_text_pad(cln_context *context, const cln_column *column, int64_t width,
                                    cln_side side, cln_text fill, cln_column **out);
/* Pads on the left with zeros, after any sign. */
CLN_CHECKED cln_status cln_text_zfill(cln_context *context, const cln_column *column, int64_t width,
                                      cln_column **out);
CLN_CHECKED cln_status cln_text_upper(cln_context *context, const cln_column *column,
                                      cln_column **out);
CLN_CHECKED cln_status cln_text_lower(cln_context *context, const cln_column *column,
                                      cln_column **out);

/* Cuts each row at its first `limit` separators, into a list of strings. A NULL separator cuts at
 * runs of white space, and gives no empty piece. */
CLN_CHECKED cln_status cln_text_split(cln_context *context, const cln_column *column,
                                      const cln_text *separator, int64_t limit, cln_column **out);
/* The same, with a column for each piece of the longest list. Shorter ones end in nulls. */
CLN_CHECKED cln_status cln_text_split_columns(cln_context *context, const cln_column *column,
                                              const cln_text *separator, int64_t limit,
                                              cln_table **out);
/* Joins each list of strings; a column of strings is joined into one row. A null string reads as
 * `null_text`, or makes the result null if that is NULL. */
CLN_CHECKED cln_status cln_text_join(cln_context *context, const cln_column *lists,
                                     cln_text separator, const cln_text *null_text,
                                     cln_column **out);
/* Joins the columns row by row, with nulls as in cln_text_join. A column of one row stands for that
 * value in every row. */
CLN_CHECKED cln_status cln_text_concatenate(cln_context *context, const cln_column *const *columns,
                                            int64_t count, cln_text separator,
                                            const cln_text *null_text, cln_column **out);

/* ---- Dates and times ------------------------------------------------------------------------ */

/* The calendar is the Gregorian one, in every year from -1,000,000 to 1,000,000; a value outside
 * them is CLN_OVERFLOW. A timestamp with a zone is read on that zone's clock. A zone is "UTC", an
 * offset such as "+05:30", or a name such as "Europe/Oslo" in the folder TZDIR, by default
 * /usr/share/zoneinfo. A null gives null, and a dictionary is worked on through its keys. */

typedef enum cln_time_field {
  CLN_TIME_YEAR,
  CLN_TIME_QUARTER, /* This and the next four count from 1. */
  CLN_TIME_MONTH,
  CLN_TIME_DAY,
  CLN_TIME_DAY_OF_YEAR,
  CLN_TIME_ISO_WEEK,
  CLN_TIME_ISO_YEAR,
  CLN_TIME_WEEKDAY, /* Monday is 0. */
  CLN_TIME_DAYS_IN_MONTH,
  CLN_TIME_DAYS_IN_YEAR,
  CLN_TIME_UTC_OFFSET, /* In seconds. */
  CLN_TIME_DAYS,       /* Whole days, rounded down: of a duration, or since 1970. */
  CLN_TIME_SECOND_OF_DAY,
  CLN_TIME_HOUR,
  CLN_TIME_MINUTE,
  CLN_TIME_SECOND,
  CLN_TIME_MICROSECOND, /* Within the second. */
  CLN_TIME_NANOSECOND   /* Within the microsecond. */
} cln_time_field;

/* One field of each date or timestamp, as int32. Times of day and durations have those from
 * CLN_TIME_DAYS on. */
CLN_CHECKED cln_status cln_time_get(cln_context *context, const cln_column *column,
                                    cln_time_field field, cln_column **out);

/* What becomes of a clock time that a zone passes twice, or skips. */
typedef enum cln_clock_choice {
  CLN_CLOCK_FAIL, /* CLN_INVALID_DATA, naming the row. */
  CLN_CLOCK_NULL,
  CLN_CLOCK_EARLIER, /* The first passing, or the last moment before the skip. */
  CLN_CLOCK_LATER    /* The second passing, or the first moment after the skip. */
} cln_clock_choice;

typedef struct cln_clock_options {
  cln_clock_choice repeated, skipped;
} cln_clock_options;

typedef enum cln_time_rounding {
  CLN_TIME_FLOOR,
  CLN_TIME_CEIL,
  CLN_TIME_NEAREST /* A tie goes to the even multiple. */
} cln_time_rounding;

/* One of the two numbers is above 0. A quarter is 3 months and a year is 12. */
typedef struct cln_period {
  int64_t nanoseconds; /* Multiples count from the start of 1970, a Thursday. */
  int32_t months;      /* Up to 120,000. Multiples count from January of the year 0. */
  bool from_monday;    /* For weeks: multiples of `nanoseconds` count from a Monday. */
} cln_period;

/* Moves each date, time, timestamp or duration to a multiple of `period`, keeping its type. */
CLN_CHECKED cln_status cln_time_round(cln_context *context, const cln_column *column,
                                      cln_period period, cln_time_rounding rounding,
                                      const cln_clock_options *options, cln_column **out);
/* Moves dates or timestamps by `months` and then by `days`, and keeps the time on the clock. A day
 * that the new month lacks becomes its last. `months` is an integer column, in which one row stands
 * for every row. */
CLN_CHECKED cln_status cln_time_add_months(cln_context *context, const cln_column *column,
                                           const cln_column *months, int32_t days,
                                           const cln_clock_options *options, cln_column **out);
/* Timestamps that show the same time on the clock of `zone`, or without a zone if that is NULL. */
CLN_CHECKED cln_status cln_time_localize(cln_context *context, const cln_column *column,
                                         const char *zone, const cln_clock_options *options,
                                         cln_column **out);
/* The same moments in another zone, with no copy. No zone, on either side, stands for UTC. */
CLN_CHECKED cln_status cln_time_convert(cln_context *context, const cln_column *column,
                                        const char *zone, cln_column **out);

/* A format has up to 256 bytes and strftime's %Y %y %m %d %j %H %I %p %M %S %z %a %A %b %B %F %T %D
 * %R and %%, in English. Writing also takes %e %G %V %u %w %U %W %Z, %:z for an offset with a
 * colon, and %-d and the like for no padding. %L, %f and %N write 3, 6 and 9 digits of a second,
 * and read any number. Reading ignores case, and a space stands for any white space. */

/* Writes dates, times or timestamps as strings. */
CLN_CHECKED cln_status cln_time_format(cln_context *context, const cln_column *column,
                                       cln_text format, cln_column **out);

/* How the strings that parsed were spelled, for choosing a unit and a zone. */
typedef struct cln_time_spelling {
  int32_t fraction_digits; /* The most, up to 9. */
  bool with_offset, without_offset;
  int32_t least_offset, greatest_offset; /* In seconds. */
} cln_time_spelling;

typedef struct cln_time_parse_options {
  bool null_on_error;          /* Null, not an error, for text that does not parse or fit. */
  cln_clock_options clock;     /* For text without an offset, which is read in the type's zone. */
  cln_time_spelling *spelling; /* Filled in, if not NULL. A dictionary's unused keys may count. */
} cln_time_parse_options;

/* Reads strings as a date, time, timestamp or duration type, rounding down. An empty format reads
 * ISO 8601, or for a duration, which takes no other, text such as "1 days 02:03:04" and "1h 30min".
 * "", "NaT" and "NaN" are null. Text with an offset gives UTC for a timestamp without a zone. An
 * error names the row, its text and the cause. */
CLN_CHECKED cln_status cln_time_parse(cln_context *context, const cln_column *column,
                                      cln_text format, const cln_type *type,
                                      const cln_time_parse_options *options, cln_column **out);

#ifdef __cplusplus
}
#endif
#endif
