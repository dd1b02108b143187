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

/* ---- Sharing memory with other GPU libraries ------------------------------------------------ */

/* Both order the context's later work after work that is already queued elsewhere, and do nothing
 * on the CPU. The first follows one cudaStream_t, whose results are about to be imported. The
 * second follows every stream of the device: call it before releasing a column that another
 * library may still be reading, because the pool hands a freed block out again at once. */
CLN_CHECKED cln_status cln_context_follow_stream(cln_context *context, void *stream);
CLN_CHECKED cln_status cln_context_follow_device(cln_context *context);
/* The number of the GPU that holds an address, or -1 if none does. */
CLN_API int32_t cln_device_of_memory(const void *address);
