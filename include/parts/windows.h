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
  /* Names the column. Only the first two ops read the rest, and take the aggregates up to CLN_LAST.
   * Their time does not depend on `rows`, and a value that has left a window leaves no error. */
  cln_aggregate aggregate;
  int64_t rows;
  int64_t lead;       /* It must be 0 where there are keys. */
  bool finite_floats; /* The aggregate reads numbers as float64, and infinities as null. */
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
