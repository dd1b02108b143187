/* The join primitives that work on sets. */
#ifndef CLN_CPU_SET_H
#define CLN_CPU_SET_H

#include "join_backend.h"

cln_status cpu_build_for(call_scope *call, const row_keys *keys, set_use use, object **out);
cln_status cpu_find_leaders(call_scope *call, const object *set, const row_keys *build,
                            const row_keys *keys, match_job job, found_matches *out);

#endif
