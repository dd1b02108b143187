/* Row kernels that choose stretches of rows: slices, stripped text, and the pieces of a split. */
#ifndef CLN_ROW_TEXT_CUT_KERNELS_H
#define CLN_ROW_TEXT_CUT_KERNELS_H

#include "row/kernel.h"
#include "row/raise.h"
#include "row/text/marks.h"
#include "row/text/pieces.h"
#include "row/text/walk.h"

typedef struct row_sizes {
  void *values;
  int32_t width; /* 4 or 8 */
} row_sizes;

/* Gives the size, which kernels return so that the sizes are summed. */
ROW_FN int64_t store_size(const row_sizes *sizes, int64_t row, int64_t size) {
  store_integer(sizes->values, sizes->width == 4 ? 4 : 8, row, (uint64_t)size);
  return size;
}

/* One stretch of a text for each row of a result. */
typedef struct text_cuts {
  int64_t *starts;
  row_sizes sizes;
} text_cuts;

ROW_FN int64_t store_cut(const text_cuts *cuts, int64_t index, int64_t from, int64_t to) {
  cuts->starts[index] = from;
  return store_size(&cuts->sizes, index, max_i64(0, to - from));
}

/* Cuts as Python's `row[start:stop]`. A null row gets an empty cut. */
typedef struct cut_slice_args {
  row_job job;
  flat_text text;
  text_marks chars; /* If unset, each row walks its own characters. */
  text_cuts cuts;
  row_mask valid;
  int64_t start, stop;
  int64_t inserted; /* Unless negative, a size is the row's with this many bytes for its cut. */
  bool ascii;       /* Whether each byte is known to be a character. */
} cut_slice_args;

/* Where character `index` starts; it counts from the end if negative. Kept within the row. */
ROW_FN int64_t char_position(const cut_slice_args *args, int64_t start, int64_t end,
                             int64_t index) {
  if (args->ascii) {
    const int64_t size = end - start;
    return start + (index < 0 ? max_i64(size + index, 0) : min_i64(index, size));
  }
  if (!index) return start;
  if (index >= args->text.end) return end;
  if (index <= -args->text.end) return start;
  if (!args->chars.words)
    return index > 0 ? skip_chars(&args->text, start, end, index)
                     : unskip_chars(&args->text, start, end, -index);
  if (index <= start - end) return start;
  if (index >= end - start) return end;
  const int64_t first = marks_before(&args->chars, start), last = marks_before(&args->chars, end),
                rank = index + (index > 0 ? first : last);
  if (rank < first || rank >= last) return rank < first ? start : end;
  if (last - first == end - start) return start + rank - first;
  return nth_mark(&args->chars, rank, start, end);
}

ROW_FN int64_t cut_slice_row(const cut_slice_args *args, int64_t row) {
  if (!mask_has(&args->valid, row)) return store_cut(&args->cuts, row, 0, 0);
  const int64_t start = row_start(&args->text, row), end = row_start(&args->text, row + 1);
  const int64_t from = char_position(args, start, end, args->start),
                size = max_i64(0, char_position(args, start, end, args->stop) - from);
  args->cuts.starts[row] = from;
  return store_size(&args->cuts.sizes, row,
                    args->inserted < 0 ? size : end - start - size + args->inserted);
}

/* Cuts members of a class from the ends of a row. With no marks it walks the row's characters, and
 * faults after `patience` bytes of them. */
typedef struct cut_ends_args {
  row_job job;
  flat_text text;
  text_marks kept; /* The bytes of other characters. */
  text_cuts cuts;
  char_class members;
  int64_t patience;
  bool left, right;
} cut_ends_args;

ROW_FN int64_t cut_ends_row(const cut_ends_args *args, int64_t row) {
  const int64_t start = row_start(&args->text, row), end = row_start(&args->text, row + 1);
  int64_t from = start, to = end;
  if (args->kept.words) {
    if (args->left) from = next_mark(&args->kept, start, end);
    if (args->right) to = previous_mark(&args->kept, from, end) + 1;
    return store_cut(&args->cuts, row, from, to);
  }
  while (args->left && from < end) {
    const text_char found = char_at(args->text.bytes, from, end);
    if (!class_has(&args->members, found.code)) break;
    from += found.size;
    if (from - start > args->patience) return ROW_FAULT;
  }
  while (args->right && to > from) {
    const text_char found = char_before(args->text.bytes, from, to);
    if (!class_has(&args->members, found.code)) break;
    to -= found.size;
    if (end - to > args->patience) return ROW_FAULT;
  }
  return store_cut(&args->cuts, row, from, to);
}

/* The offsets of the pieces between separators of `size` bytes, in the text without them. One job
 * goes by rows, for each one's first piece. Another goes by words, for the piece after each mark.
 */
typedef struct piece_offsets_args {
  row_job job;
  flat_text text;
  text_marks separators;
  row_finder finder;
  void *out;
  int64_t size;
  int32_t width;
  bool by_words;
} piece_offsets_args;

ROW_FN void store_piece(const piece_offsets_args *args, int64_t piece, int64_t at, int64_t rank) {
  store_integer(args->out, args->width, piece,
                (uint64_t)(at - args->text.begin - rank * args->size));
}

ROW_FN int64_t piece_offsets_row(const piece_offsets_args *args, int64_t index) {
  if (!args->by_words) {
    const int64_t at = row_start(&args->text, index), rank = marks_before(&args->separators, at);
    store_piece(args, rank + index, at, rank);
    return 1;
  }
  int64_t rank = sum_before(&args->separators.sums, index);
  for (uint64_t left = args->separators.words[index]; left; left &= left - 1, rank++) {
    const int64_t at = lowest_position(index, left);
    store_piece(args, rank + row_holding(&args->text, &args->finder, at) + 1, at, rank);
  }
  return 1;
}

/* Marks where tokens start. By words, it writes those that follow a space. By rows, it then adds
 * those that start a row. */
typedef struct start_tokens_args {
  row_job job;
  flat_text text;
  const uint64_t *spaces;
  uint64_t *out;
  bool by_words;
} start_tokens_args;

ROW_FN int64_t start_tokens_row(const start_tokens_args *args, int64_t index) {
  if (args->by_words) {
    const uint64_t spaces = args->spaces[index],
                   carried = index ? args->spaces[index - 1] >> 63 : 0;
    args->out[index] = (spaces << 1 | carried) & ~spaces & bits_before(index, args->text.end);
    return 1;
  }
  const int64_t start = row_start(&args->text, index);
  if (start < row_start(&args->text, index + 1) && !is_marked(args->spaces, start))
    put_mark(args->out, start, true);
  return 1;
}

/* Cuts the tokens that start in a word. The one after `limit` others runs to its row's end. */
typedef struct cut_tokens_args {
  row_job job;
  flat_text text;
  text_marks tokens, spaces;
  row_finder finder;
  text_cuts cuts;
  int64_t limit; /* Negative for none. */
} cut_tokens_args;

ROW_FN int64_t cut_tokens_row(const cut_tokens_args *args, int64_t word) {
  int64_t rank = sum_before(&args->tokens.sums, word), total = 0;
  for (uint64_t left = args->tokens.words[word]; left; left &= left - 1, rank++) {
    const int64_t at = lowest_position(word, left),
                  row = row_holding(&args->text, &args->finder, at),
                  end = row_start(&args->text, row + 1);
    const bool rest =
        args->limit >= 0 &&
        rank - marks_before(&args->tokens, row_start(&args->text, row)) == args->limit;
    total += store_cut(&args->cuts, rank, at, rest ? end : next_mark(&args->spaces, at, end));
  }
  return total;
}

/* The offsets of lists that have a piece for each of a row's marks, and `extra` more. */
typedef struct list_offsets_args {
  row_job job;
  flat_text text;
  text_marks marks;
  void *out;
  int32_t width, extra;
} list_offsets_args;

ROW_FN int64_t list_offsets_row(const list_offsets_args *args, int64_t row) {
  store_integer(
      args->out, args->width, row,
      (uint64_t)(row * args->extra + marks_before(&args->marks, row_start(&args->text, row))));
  return 1;
}

/* How rows are split: at marked separators of `size` bytes, or into marked tokens. */
typedef struct row_pieces {
  flat_text text;
  text_marks marks;
  text_marks spaces; /* Set for tokens. */
  row_mask valid;
  int64_t size;
  int64_t limit; /* The piece with this index runs to its row's end. */
} row_pieces;

ROW_FN int64_t pieces_in_row(const row_pieces *pieces, int64_t row) {
  if (!mask_has(&pieces->valid, row)) return 0;
  const int64_t marks = marks_between(&pieces->marks, row_start(&pieces->text, row),
                                      row_start(&pieces->text, row + 1));
  return min_i64(marks - (pieces->spaces.words != NULL), pieces->limit) + 1;
}

/* Raises `most` to each row's number of pieces. */
typedef struct most_pieces_args {
  row_job job;
  row_pieces pieces;
  int64_t *most;
} most_pieces_args;

ROW_FN int64_t most_pieces_row(const most_pieces_args *args, int64_t row) {
  raise_index(args->most, sizeof *args->most, 0, pieces_in_row(&args->pieces, row));
  return 1;
}

/* Cuts one piece of each row. Returns 0 if there is none, or else one more than its size. */
typedef struct cut_piece_args {
  row_job job;
  row_pieces pieces;
  text_cuts cuts;
  int64_t index;
} cut_piece_args;

ROW_FN int64_t cut_piece_row(const cut_piece_args *args, int64_t row) {
  const row_pieces *pieces = &args->pieces;
  if (args->index >= pieces_in_row(pieces, row)) return store_cut(&args->cuts, row, 0, 0);
  const int64_t end = row_start(&pieces->text, row + 1),
                rank = args->index - (pieces->spaces.words == NULL);
  int64_t from = row_start(&pieces->text, row), to = end;
  if (rank >= 0)
    from = pieces->size +
           (rank ? nth_mark(&pieces->marks, marks_before(&pieces->marks, from) + rank, from, end)
                 : next_mark(&pieces->marks, from, end));
  if (args->index != pieces->limit)
    to = next_mark(pieces->spaces.words ? &pieces->spaces : &pieces->marks, from, end);
  return store_cut(&args->cuts, row, from, to) + 1;
}

#endif
