/* The primitives that a back end supplies. Operations in src/ops/ are written on these alone.
 *
 * A primitive may only queue its work. Memory is the device's unless a comment says "host". Job
 * arrays are host memory and are read before the primitive returns. A host address that "gets" a
 * result must stay alive until the next call_wait, and holds the result only after it. Any count
 * of rows or jobs may be 0. A bitmap that a primitive writes starts at bit 0 of a word-aligned
 * buffer padded to whole 64-bit words.
 */
#ifndef CLN_BACKEND_H
#define CLN_BACKEND_H

#include "core/call.h"
#include "row/fold.h"
#include "row/group_kernels.h"
#include "row/keys.h"
#include "row/layout_kernels.h"
#include "row/value_kernels.h"

CLN_BEGIN_C

typedef struct host_transfer {
  void *to;
  const void *from;
  size_t bytes;
} host_transfer;

/* Which source row each output row takes. */
typedef struct row_map {
  /* Row numbers, where a negative one gives a null row. With `repeats` they are instead
   * `source_rows + 1` offsets: source row i fills the output from offset i to offset i + 1, both
   * less `first_offset`. */
  const void *indices;
  int64_t rows;
  int64_t source_rows;
  int64_t first_offset;
  /* Host. If set, the map is a caller's and unchecked. It gets some position whose number is
   * negative or too large, or -1. Such a position is never read through. */
  int64_t *fault;
  /* Host. If set, `indices` is NULL and the source rows are this mask's set rows, in order. `rows`
   * is then only the room in the outputs, and `selected` (host, may be NULL) gets their number. */
  const row_mask *mask;
  int64_t *selected;
  int32_t width; /* 4 or 8 */
  bool repeats;
  bool has_nulls; /* Whether a row number may be negative. */
  bool ascending; /* A hint that reads will be in order. */
} row_map;

typedef enum take_kind {
  TAKE_VALUES, /* Values of `width` bytes; none if that is 0. A null row's value is unspecified. */
  TAKE_BITS,   /* Booleans. */
  TAKE_ROWS,   /* The source row number itself, in `width` bytes. */
  /* With `repeats`: int64 source value plus the row's place among its repeats, in `width` bytes.
   * A negative source value gives -1. Without `values`, the place alone. */
  TAKE_ELEMENTS
} take_kind;

/* One node of a gather. */
typedef struct take_job {
  const void *values;
  const uint8_t *validity; /* May be NULL even where `out_validity` is not. */
  int64_t offset;          /* Of both. */
  void *out;
  uint8_t *out_validity; /* May be NULL. */
  int64_t *null_count;   /* Host; gets the zeros in `out_validity`. */
  int32_t width;
  take_kind kind;
} take_job;

/* Jobs that share a map. */
typedef struct take_batch {
  row_map map;
  const take_job *jobs;
  int64_t count;
} take_batch;

/* Writes `rows + 1` offsets: 0, then the running total of the lengths. */
typedef struct scan_job {
  const void *lengths;
  void *offsets;
  int64_t rows;
  int32_t length_width, offset_width; /* 4 or 8 */
} scan_job;

/* Fills row i of a new string column, whose offsets start at 0, from `source + starts[i]`. */
typedef struct span_copy_job {
  const uint8_t *source;
  int64_t source_size; /* No read may pass it. */
  const int64_t *starts;
  const void *offsets;
  uint8_t *out;
  int64_t rows, bytes;
  int32_t offset_width;
} span_copy_job;

typedef enum piece_kind {
  PIECE_BYTES,  /* `count` bytes. */
  PIECE_BITS,   /* `count` bits, or ones if `from` is NULL, into a bitmap that starts as zeros. */
  PIECE_INDICES /* `count` int32 or int64 numbers, each plus `shift`. */
} piece_kind;

/* One contiguous copy. `from_at` and `to_at` count the piece's own units. */
typedef struct piece_job {
  const void *from;
  void *to;
  int64_t from_at, to_at, count, shift;
  piece_kind kind;
  int16_t from_width, to_width;
} piece_job;

/* What probing gives for a row. It is `found`, or the opposite if `invert` is set. */
typedef struct probe_rule {
  bool null_found;   /* `found` for a KEY_NULL row. */
  bool absent_found; /* `found` for a KEY_ABSENT row. */
  bool invert;
} probe_rule;

/* What a sample says of the keys. It steers a plan and can be wrong. */
typedef struct key_hints {
  int64_t groups;
  double top_share; /* Of the rows, held by the commonest key. */
  bool skewed;      /* A few keys hold a large share of the rows. */
  bool clustered;   /* Neighbouring rows tend to share a key. */
} key_hints;

/* Numbers the distinct keys from 0, in any order and with no gaps. KEY_NULL rows are one group. */
typedef struct group_job {
  key_hints hints;
  int64_t capacity; /* The most groups allowed. It is less than the greatest id. */
  void *ids;        /* Each row's group; all ones for a KEY_ABSENT row. */
  void *examples;   /* For each group, one of its rows. */
  int64_t *groups;  /* Host; gets their number, or more than `capacity` if the job was given up. */
  int32_t id_width; /* 1, 2, 4 or 8 */
  int32_t example_width; /* 4 or 8 */
} group_job;

/* Folds columns by group. States, `sizes` and `seen` start as zeros. */
typedef struct fold_plan {
  group_ids ids;
  key_hints hints;
  uint64_t *sizes; /* Rows in each group. May be NULL. */
  uint8_t *seen;   /* A bit for each group that has a row. May be NULL. */
  /* Host; gets more than 0 if a row that is not null was left out, else 0. May be NULL. */
  int64_t *strays;
} fold_plan;

/* Moves one fixed-width column, or writes the source row numbers if `values` is NULL. */
typedef struct partition_job {
  const void *values; /* Row 0. */
  void *out;
  int32_t width;
} partition_job;

typedef cln_status row_launcher(call_scope *call, const void *jobs, int64_t count);

/* A row kernel as each back end has built it. */
typedef struct row_kernel {
  row_launcher *on_cpu, *on_gpu;
} row_kernel;

typedef struct backend {
  /* Fills in `context->device` and `context->device_state`. */
  cln_status (*open)(cln_context *context, int ordinal, void *stream);
  void (*close)(cln_context *context);
  /* The pool's source of memory. */
  cln_status (*allocate)(cln_context *context, size_t bytes, void **out);
  void (*deallocate)(cln_context *context, void *memory, size_t bytes);
  void (*trim)(cln_context *context);
  /* Orders the context's later work after what `*stream` has queued, or with NULL every stream. */
  cln_status (*follow)(const cln_context *context, void *const *stream);

  /* A call's first and last step. `leave` follows a wait. */
  cln_status (*enter)(call_scope *call);
  void (*leave)(call_scope *call);
  cln_status (*wait)(call_scope *call);
  /* Orders the call after a producer's `sync_event`, as the Arrow Device interface gives it. */
  cln_status (*await_event)(call_scope *call, void *event);
  /* Memory, alive until the call ends, that kernels write and the host reads after a wait. */
  cln_status (*mailbox)(call_scope *call, size_t bytes, void **out);
  /* A small host array as kernels can read it. `host` must stay unchanged until the call ends. */
  cln_status (*stage)(call_scope *call, const void *host, size_t bytes, const void **out);
  /* Both have finished with the host memory when they return. */
  cln_status (*upload)(call_scope *call, const host_transfer *transfers, int64_t count);
  cln_status (*download)(call_scope *call, const host_transfer *transfers, int64_t count);
  cln_status (*fill)(call_scope *call, void *memory, uint8_t byte, size_t bytes);

  /* `jobs` is an array of the kernel's argument struct. */
  cln_status (*each_row)(call_scope *call, row_kernel kernel, const void *jobs, int64_t count);
  /* Counts the set rows of every mask in every range (host), or in the whole mask if `ranges` is
   * NULL. `*out` points to host memory of the call, which gets them mask by mask. */
  cln_status (*count_bits)(call_scope *call, const row_mask *masks, int64_t count,
                           const cln_range *ranges, int64_t range_count, const int64_t **out);
  /* Writes the numbers of the set rows in order. `out` has room for them, and `*count` (host) gets
   * how many there are. */
  cln_status (*select)(call_scope *call, const row_mask *mask, void *out, int32_t width,
                       int64_t *count);
  cln_status (*take)(call_scope *call, const take_batch *batches, int64_t count);
  cln_status (*scan)(call_scope *call, const scan_job *jobs, int64_t count);
  cln_status (*copy_spans)(call_scope *call, const span_copy_job *jobs, int64_t count);
  cln_status (*copy_pieces)(call_scope *call, const piece_job *jobs, int64_t count);

  /* Makes a set, owned by the call, of the KEY_PRESENT rows. It may read the key columns later. */
  cln_status (*build_set)(call_scope *call, const row_keys *keys, object **out);
  /* Writes a bit for each row of `keys`, which have the form and masks of `build`. */
  cln_status (*probe_set)(call_scope *call, const object *set, const row_keys *build,
                          const row_keys *keys, probe_rule rule, uint8_t *out);
  cln_status (*group)(call_scope *call, const row_keys *keys, const group_job *job);
  cln_status (*fold_groups)(call_scope *call, const fold_plan *plan, const fold_job *jobs,
                            int64_t count);
  /* Folds whole columns of `rows` rows. Here `states` are host addresses, which get the results. */
  cln_status (*fold_columns)(call_scope *call, int64_t rows, const fold_job *jobs, int64_t count);
  /* Reorders columns so that rows whose `(word - base) >> shift` are equal lie together, with the
   * key's hash for `word` if `by_hash` is set. Only that number's low 8 bits count, and
   * rows without a word count as 0. The order within a part is unspecified. */
  cln_status (*partition)(call_scope *call, const row_keys *keys, bool by_hash, uint64_t base,
                          int shift, const partition_job *jobs, int64_t count);

  /* Families of primitives, each in a header of its own. */
  const struct text_backend *text;
  const struct join_backend *join;
  const struct move_backend *move;

  const struct order_backend *order;
  const struct window_backend *window;
  const struct expression_backend *expression;

} backend;

const backend *cpu_backend(void);
/* These two exist only where CLN_WITH_CUDA is defined. */
const backend *cuda_backend(void);
int cuda_device_holding(const void *address); /* -1 if no GPU does. */

/* A family's list of row kernels is expanded with this wherever they are run. */
#define DECLARE_ROW_KERNEL(name) row_launcher cpu_rows_##name, gpu_rows_##name;
LAYOUT_KERNELS(DECLARE_ROW_KERNEL)
GROUP_KERNELS(DECLARE_ROW_KERNEL)
VALUE_KERNELS(DECLARE_ROW_KERNEL)

#ifdef CLN_WITH_CUDA
#define ROW_KERNEL(name) ((row_kernel){cpu_rows_##name, gpu_rows_##name})
#else
#define ROW_KERNEL(name) ((row_kernel){cpu_rows_##name, NULL})
#endif

/* Runs a row kernel on an array of its arguments. */
#define EACH_ROW(call, name, jobs, count) \
  (call)->backend->each_row(call, ROW_KERNEL(name), 1 ? (jobs) : (const name##_args *)NULL, count)

CLN_END_C
#endif
