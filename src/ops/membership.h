/* Key sets: the build side of semi joins, anti joins and `contains`. */
#ifndef CLN_OPS_MEMBERSHIP_H
#define CLN_OPS_MEMBERSHIP_H

#include "ops/keys.h"

struct cln_key_set {
  object header;
  const cln_table *table; /* The keys, with dictionaries decoded. */
  const object *set;      /* The back end's. */
  cln_match_options options;
  int64_t missing; /* Null rows, if there is one key column. */
  key_plan plan;
  key_node nodes[];
};

/* All but the back end's set. It is owned by the call. */
cln_status key_set_plan(call_scope *call, const cln_column *const *columns, int64_t count,
                        const cln_match_options *options, cln_key_set **out);
cln_status key_set_build(call_scope *call, const cln_column *const *columns, int64_t count,
                         const cln_match_options *options, const cln_key_set **out);
/* The same for a set that only `probe` will probe, and not for NOT IN. */
cln_status key_set_build_once(call_scope *call, const cln_column *const *build,
                              const cln_column *const *probe, int64_t count,
                              const cln_match_options *options, const cln_key_set **out);
cln_status check_key_counts(const cln_table *left, const cln_table *right);
/* Readies the set's keys for a primitive, and `columns`, which hold no dictionary, to probe them.
 */
cln_status key_set_bind(call_scope *call, const cln_key_set *set, const cln_column *const *columns,
                        bool keep_nulls, row_keys *out_build, row_keys *out_probe);
/* The numbers of the rows that `kind` chooses. */
cln_status key_set_list(call_scope *call, const cln_key_set *set, const cln_column *const *columns,
                        cln_membership kind, const cln_column **out);
/* Queues a boolean column of the rows that `kind` chooses. */
cln_status key_set_probe(call_scope *call, const cln_key_set *set, const cln_column *const *columns,
                         cln_membership kind, const cln_column **out);
/* The same for NOT IN on several key columns, which hold no dictionary. */
cln_status not_in_many_keys(call_scope *call, const cln_key_set *set,
                            const cln_column *const *columns, const cln_column **out);

/* Whether the keys are one dictionary whose own keys are the fewer to look up. */
static inline bool is_probed_by_codes(const cln_column *const *columns, int64_t count) {
  return count == 1 && type_is(columns[0]->type, CLN_DICTIONARY) &&
         columns[0]->children[0]->length <= columns[0]->length;
}

static inline row_mask mask_of_booleans(const cln_column *column) {
  return (row_mask){.bits = column->values,
                    .validity = column->null_count ? column->validity : NULL,
                    .offset = column->offset,
                    .rows = column->length};
}

#endif
