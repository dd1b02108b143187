/* The row kernel that changes the case of characters other than ASCII's. */
#ifndef CLN_ROW_TEXT_CASE_KERNELS_H
#define CLN_ROW_TEXT_CASE_KERNELS_H

#include "row/kernel.h"
#include "row/text/edits.h"

/* Changes a word's characters in a copy of the text, if their size stays. Returns how many others
 * there are to change. */
typedef struct recase_args {
  row_job job;
  text_edits edits;
  uint8_t *out; /* From the text's `begin`. */
} recase_args;

ROW_FN int64_t recase_row(const recase_args *args, int64_t word) {
  const flat_text *text = &args->edits.text;
  text_block block;
  load_block(text, word, &block);
  int64_t others = 0;
  for (uint64_t leads = block_leading(&block) & ~bits_before(word, text->begin); leads;
       leads &= leads - 1) {
    const int64_t at = lowest_position(word, leads);
    const text_edit edit = case_edit(&args->edits, at);
    if (edit.removed == 1) continue;
    const bool fits = edit.inserted.size == edit.removed;
    others += !fits & (edit.inserted.size > 0);
    /* Writing the character back unchanged spares a branch on its case. */
    const uint64_t chosen = -(uint64_t)fits;
    uint8_t *out = args->out + (at - text->begin);
    for (int i = 0; i < 2 || i < edit.removed; i++)
      out[i] = (uint8_t)((edit.inserted.head >> 8 * i & chosen) | (text->bytes[at + i] & ~chosen));
  }
  return others;
}

#endif
