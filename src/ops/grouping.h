/* Assigns rows to groups. Integer keys in a small range are their own group numbers ("direct"), and
 * the rest are numbered through a hash table. A sample chooses; if it misleads, a step is redone.
 */
#ifndef CLN_OPS_GROUPING_H
#define CLN_OPS_GROUPING_H

#include "ops/keys.h"

typedef struct grouping {
  const cln_column **sources; /* The key columns, though strings may have become dictionaries. */
  const cln_column **words;   /* The same as the encoder reads them, with codes for dictionaries. */
  int64_t count;
  key_rules rules;
  key_plan plan;
  key_hints hints;
  bool read_once; /* Few columns will be folded, so a pass to measure or narrow the keys is dear. */
  bool direct;
  bool guessed;  /* The range is a sample's. Fold with `strays`, and if any, call grouping_widen. */
  group_ids ids; /* Set by grouping_assign. Direct groups may have no rows. */
  bool deferred; /* Between grouping_start and grouping_settle: `found` is on its way. */
  int64_t found;
  row_map examples; /* A row of each group, unless they are direct. */
} grouping;

cln_status grouping_plan(call_scope *call, const cln_column *const *keys, int64_t count,
                         const cln_groupby_options *options, bool read_once, grouping *out);
/* Replaces a guessed range with the true one, which may end direct addressing. */
cln_status grouping_widen(call_scope *call, grouping *groups);
/* Points the grouping at the same key columns, reordered. None may be a dictionary. */
cln_status grouping_rebind(call_scope *call, grouping *groups, const cln_column **keys);
cln_status grouping_assign(call_scope *call, grouping *groups);
/* The same in two steps, between which states of `cells` cells a group can be folded. Until the
 * second, `ids.groups` may be only an upper bound. */
cln_status grouping_start(call_scope *call, grouping *groups, int64_t cells);
cln_status grouping_settle(call_scope *call, grouping *groups);

/* Queues the keys of the direct groups that `slots` lists. */
cln_status grouping_unpack(call_scope *call, const grouping *groups, const cln_column *slots,
                           const cln_column **out);

/* ---- groupby.c ---- */

/* `ids` gets each row's group, numbered in the order asked for, and null for a dropped row.
 * `out_keys` gets `count` columns with a row for each group. */
cln_status group_rows(call_scope *call, const cln_column *const *keys, int64_t count,
                      const cln_groupby_options *options, const cln_column **ids,
                      const cln_column **out_keys);

#endif
