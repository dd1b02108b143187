/* ---- Sorting and ranking -------------------------------------------------------------------- */

/* In these, `order` has an entry for each key or is NULL, and row numbers are int32, or int64 past
 * 2^31 - 1 rows. */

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
