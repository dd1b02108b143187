/* The shortcuts of move_backend.h. */
#ifndef CLN_CPU_MOVES_H
#define CLN_CPU_MOVES_H

#include "move_backend.h"

__typeof__(*cpu_move_backend.prefer_mask) cpu_prefer_mask;
__typeof__(*cpu_move_backend.filter_strings) cpu_filter_strings;
__typeof__(*cpu_move_backend.overwrite) cpu_overwrite;

#endif
