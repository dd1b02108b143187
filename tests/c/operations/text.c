/* Strings. */
#include "operations.h"

static const cln_pattern two_targets = {
    (const cln_target[]){{.text = {"AB", 2}}, {.text = {"e", 1}}}, 2, true};

COLUMN_OPERATION(replace, cln_text_replace, OF(TEXT), WORDS("b"), WORDS("ññ"), 1)
COLUMN_OPERATION(replace_many, cln_text_replace_many, OF(CATEGORY), &two_targets,
                 (cln_text[]){WORDS(""), WORDS("xy")}, CLN_NO_LIMIT)
COLUMN_OPERATION(replace_slice, cln_text_replace_slice, OF(TEXT), 1, -1, WORDS("…"))
COLUMN_OPERATION(length, cln_text_length, OF(TEXT))
COLUMN_OPERATION(byte_length, cln_text_byte_length, OF(CATEGORY))
COLUMN_OPERATION(text_contains, cln_text_contains, OF(TEXT), WORDS("bc"))
COLUMN_OPERATION(starts_with, cln_text_starts_with, OF(TEXT), WORDS("a"))
COLUMN_OPERATION(ends_with, cln_text_ends_with, OF(CATEGORY), WORDS("c"))
COLUMN_OPERATION(matches, cln_text_matches, OF(TEXT), &two_targets)
COLUMN_OPERATION(like, cln_text_like, OF(TEXT), WORDS("%b_%"), WORDS(""))
COLUMN_OPERATION(find, cln_text_find, OF(TEXT), WORDS("c"), true)
COLUMN_OPERATION(count, cln_text_count, OF(TEXT), &two_targets)
COLUMN_OPERATION(is_lower, cln_text_is, OF(TEXT), CLN_IS_LOWER)
COLUMN_OPERATION(text_slice, cln_text_slice, OF(TEXT), 1, INT64_MAX)
COLUMN_OPERATION(text_get, cln_text_get, OF(TEXT), -2)
COLUMN_OPERATION(strip, cln_text_strip, OF(TEXT), CLN_BOTH_SIDES, &WORDS("ad"))
COLUMN_OPERATION(pad, cln_text_pad, OF(TEXT), 5, CLN_LEFT, WORDS("€"))
COLUMN_OPERATION(zfill, cln_text_zfill, OF(TEXT), 4)
COLUMN_OPERATION(upper, cln_text_upper, OF(TEXT))
COLUMN_OPERATION(lower, cln_text_lower, OF(CATEGORY))
COLUMN_OPERATION(text_concatenate, cln_text_concatenate,
                 (const cln_column *[]){OF(TEXT), OF(CATEGORY)}, 2, WORDS("-"), NULL)

OPERATION(split_text) {
  LET(column, pieces, cln_text_split, on, OF(TEXT), &WORDS("b"), 1);
  STEP(cln_text_join(on, pieces, WORDS(", "), NULL, NEW(column)));
  return cln_text_split_columns(on, OF(TEXT), &WORDS("b"), CLN_NO_LIMIT, NEW(table));
}
