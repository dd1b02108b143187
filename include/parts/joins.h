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
