/* Writes new text from pieces that lie anywhere. A tile is a stretch of its bytes. */
#ifndef CLN_CPU_TEXT_ASSEMBLE_H
#define CLN_CPU_TEXT_ASSEMBLE_H

#include "cpu/parallel.h"
#include "text_backend.h"

cln_status cpu_assemble(call_scope *call, const assembly_job *job);

#endif
