/* What scatter, hashing and partitions offer to other operations. ops.h's rules hold here. */
#ifndef CLN_OPS_MOVES_H
#define CLN_OPS_MOVES_H

#include "move_backend.h"
#include "ops/ops.h"

/* ---- hash_rows.c ---- */

/* Each row's hash as a uint64, or its part as a uint32 if `parts` is not 0. */
cln_status hash_rows(call_scope *call, const cln_table *keys, uint64_t seed, int64_t parts,
                     const cln_column **out);

#endif
