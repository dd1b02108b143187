/* Describes key columns to the encoder in row/keys.h, and chooses their form. */
#ifndef CLN_OPS_KEYS_H
#define CLN_OPS_KEYS_H

#include "ops/ops.h"

typedef struct key_rules {
  const cln_sort_key *order; /* One for each column, or NULL. */
  bool keep_nulls, nan_is_null, nans_differ;
} key_rules;

/* Keys while they are being planned. keys_commit then makes `keys` ready for a primitive. */
typedef struct key_plan {
  row_keys keys;
  key_node *nodes;    /* Host memory. */
  uint64_t last_word; /* The greatest packed word. */
} key_plan;

/* Keys for the comparer, in the hashed form and committed. Dictionaries are decoded. */
cln_status keys_describe(call_scope *call, const cln_column *const *columns, int64_t count,
                         const key_rules *rules, row_keys *out);

/* Starts a plan in a hashed form. The columns must hold no dictionary. If `like` is given, they are
 * converted to the types of those columns, exactly or not at all. */
cln_status keys_flatten(call_scope *call, const cln_column *const *columns,
                        const cln_column *const *like, int64_t count, const key_rules *rules,
                        key_plan *out);
/* Takes an exact form if the keys fit one. Large inputs may cost a pass and a wait for ranges:
 * where the types alone don't fit, or for any integers if `prefer_narrow` is set. */
cln_status keys_choose_form(call_scope *call, key_plan *plan, bool prefer_narrow);
/* Sets every column's digits to the range of its values. The columns must fit words. */
cln_status keys_measure(call_scope *call, key_plan *plan);
/* Packs by the columns' present digits. False, with no change of form, if they don't fit. */
bool keys_pack(key_plan *plan);
/* Gives `plan` the form and digits of `model`, so that their words compare. */
void keys_follow(key_plan *plan, const key_plan *model);
cln_status keys_commit(call_scope *call, key_plan *plan);
/* Whether every column is an integer, a boolean or null, as they are stored. */
bool keys_are_integers(const key_plan *plan);

/* ---- key_types.c ---- */

/* The same columns with every dictionary, at any depth, decoded. */
cln_status decode_dictionaries(call_scope *call, const cln_column *const *columns, int64_t count,
                               const cln_column ***out);
/* Fails unless keys of the two types can be compared, looking at this level alone. */
cln_status check_comparable(const cln_type *type, const cln_type *like);
/* A leaf in the layout of `like`. `*comparable` is set if some values may not have fitted. */
cln_status convert_keys(call_scope *call, const cln_column *column, const cln_type *like,
                        bool nan_is_null, const cln_column **out, const uint8_t **comparable);
/* A bitmap of the rows that have a value, and the number that do not. */
cln_status find_missing(call_scope *call, const cln_column *column, bool nan_is_null,
                        row_mask *present, int64_t *missing);

#endif
