/* The primitives that pass over all the bytes of a string column. backend.h's rules hold here. */
#ifndef CLN_TEXT_BACKEND_H
#define CLN_TEXT_BACKEND_H

#include "backend.h"
#include "row/text/kernels.h"
#include "row/text/rules.h"

CLN_BEGIN_C

TEXT_KERNELS(DECLARE_ROW_KERNEL)

/* Fills a new string column, whose offsets start at 0, from `parts` if it has any, or else from
 * `splice`. */
typedef struct assembly_job {
  part_source parts;
  splice_source splice;
  const void *offsets;
  uint8_t *out;
  int64_t rows, bytes;
  int32_t offset_width;
} assembly_job;

typedef struct text_backend {
  /* Writes the job's marks, and their sums if those have memory. With sums, `total` (host; may be
   * NULL) gets the weight of all the words. */
  cln_status (*mark)(call_scope *call, const mark_job *job, int64_t *total);
  /* Writes the edited text, from its `begin`. The edits must not overlap. */
  cln_status (*rewrite)(call_scope *call, const text_edits *edits, const edit_output *out);
  cln_status (*assemble)(call_scope *call, const assembly_job *job);
  /* Copies bytes, changing the case of the 26 letters from `first`. `beyond_ascii` (host) gets more
   * than 0 if any byte is not ASCII, else 0. */
  cln_status (*flip_ascii)(call_scope *call, const uint8_t *bytes, int64_t size, uint8_t first,
                           uint8_t *out, int64_t *beyond_ascii);
  /* The tables, in the device's memory. */
  cln_status (*unicode)(const unicode_tables **out);

  int32_t alignment;        /* Of `flat_text.bytes`. */
  int32_t least_tile_shift; /* Of `word_sums`. */
  int32_t chunk_bytes;      /* Of a text, that one thread takes at a time. */
} text_backend;

extern const text_backend cpu_text_backend;
extern const text_backend cuda_text_backend; /* Only where CLN_WITH_CUDA is defined. */

CLN_END_C
#endif
