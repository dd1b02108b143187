/* The row kernels on strings. */
#ifndef CLN_ROW_TEXT_KERNELS_H
#define CLN_ROW_TEXT_KERNELS_H

#include "row/text/build_kernels.h"
#include "row/text/case_kernels.h"
#include "row/text/cut_kernels.h"
#include "row/text/match_kernels.h"
#include "row/text/search_kernels.h"

/* clang-format off */
/* These read the text, or its marks, at each row's bounds. The first kind count nothing. */
#define BOUND_READERS(X)                                                                    \
  X(clear_tails) X(fit_to_rows) X(list_offsets) X(has_mark) X(count_marks) X(count_bytes)   \
  X(has_short_affix) X(find_mark) X(test_chars) X(like_step) X(sum_offsets)
#define ROW_MEASURERS(X) X(cut_slice) X(cut_ends) X(measure_padded) X(measure_parts)

#define OTHER_TEXT_KERNELS(X)                                                               \
  X(scan_repetitive) X(segment_exits) X(chain_exits) X(drop_overlaps) X(sample_rows)        \
  X(limit_marks) X(spread_reach) X(has_affix) X(break_title) X(confirm_like) X(recase)      \
  X(piece_offsets) X(start_tokens) X(cut_tokens) X(most_pieces) X(cut_piece) \
  X(open_lists) X(close_lists)

#define TEXT_KERNELS(X) BOUND_READERS(X) ROW_MEASURERS(X) OTHER_TEXT_KERNELS(X)
/* clang-format on */

#endif
