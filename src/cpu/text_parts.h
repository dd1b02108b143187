#ifndef CLN_CPU_TEXT_PARTS_H
#define CLN_CPU_TEXT_PARTS_H

#include "cpu/parallel.h"
#include "text_backend.h"

cln_status cpu_write_parts(call_scope *call, const parts_job *job);

#endif
