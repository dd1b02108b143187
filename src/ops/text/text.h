/* What the string operations share. Most are a pass that marks bytes, whatever the rows, and then
 * a row kernel that reads the marks. Results are owned by the call. */
#ifndef CLN_OPS_TEXT_TEXT_H
#define CLN_OPS_TEXT_TEXT_H

#include "ops/ops.h"
#include "text_backend.h"

/* See "text_plan" in cln_context_force. */
enum { TEXT_PLAN_BYTES = 1, TEXT_PLAN_ROWS = 2 };

/* ---- columns.c ---- */

/* An operation on a plain string column. */
typedef cln_status text_operation(call_scope *call, const cln_column *strings,
                                  const void *arguments, const cln_column **out);

/* Checks a caller's column and runs an operation on it, or on its keys if it is a dictionary. */
cln_status text_apply(call_scope *call, const cln_column *column, text_operation *operation,
                      const void *arguments, const cln_column **out);
/* The same, handing the result to the caller. */
cln_status text_result(call_scope *call, const cln_column *column, text_operation *operation,
                       const void *arguments, cln_column **out);
/* Fails unless a caller's column holds strings, in a dictionary or not. */
cln_status check_strings(call_scope *call, const cln_column *column);
cln_status check_text(cln_text text, const char *name);
cln_status check_one_char(cln_text text, const char *name);
cln_status check_side(cln_side side);

flat_text flat_text_of(const call_scope *call, const cln_column *strings);
row_mask valid_rows(const cln_column *column);
/* A column with a value for each row of `strings`, null where that is. */
cln_status new_answers(call_scope *call, const cln_column *strings, cln_type_id type,
                       cln_column **out);
/* Gives a new node room for `size` bytes and their offsets. */
cln_status allocate_strings(call_scope *call, cln_column *column, int64_t size);
/* Room for `count` sizes, of which none is over `largest`. */
cln_status allocate_sizes(call_scope *call, int64_t count, int64_t largest, row_sizes *out);
cln_status allocate_cuts(call_scope *call, int64_t count, int64_t largest, text_cuts *out);

/* The job of a kernel that goes by a text's words. */
static inline row_job job_of_words(const flat_text *text) {
  return (row_job){.rows = text_words(text)};
}

/* The job of a kernel whose answers fill a boolean column. */
static inline row_job job_of_booleans(const cln_column *answers) {
  return (row_job){.rows = answers->length, .bits = (uint8_t *)answers->values};
}

/* ---- marks.c ---- */

typedef struct mark_request {
  bool without_sums;   /* Because the marks are to be changed first. */
  int64_t most_growth; /* For MARK_WEIGHED: the most that one edit adds or removes. */
  int64_t *total;      /* May be NULL. Gets the weight of all words at the next wait. */
} mark_request;

/* Runs a job, first giving its marks the memory that they lack. */
cln_status run_marks(call_scope *call, mark_job *job, mark_request request);
cln_status mark_chars(call_scope *call, const flat_text *text, text_marks *out);
cln_status mark_members(call_scope *call, const flat_text *text, const char_class *members,
                        bool invert, text_marks *out);
/* Brings the sums up to date with the marks. `total` is as in mark_request. */
cln_status count_marks(call_scope *call, const flat_text *text, text_marks *marks, int64_t *total);
/* Keeps each row's first `limit` marks. The sums must be right before, and are stale after. */
cln_status limit_marks(call_scope *call, const flat_text *text, int64_t rows, int64_t limit,
                       text_marks *marks);
cln_status make_row_finder(call_scope *call, const flat_text *text, int64_t rows, row_finder *out);
/* The characters that have any of `flags`. */
cln_status class_of_flags(call_scope *call, uint32_t flags, char_class *out);

/* ---- matches.c ---- */

/* A search in progress. It must live until the call ends. */
typedef struct text_matches {
  text_edits edits;
  /* Both are known from the next wait. Each counting gets a new place, since the results of one
   * wait arrive in no set order. */
  int64_t *count;
  int64_t growth;
  int64_t most_growth; /* The most that one edit adds or removes. */
  bool summed;         /* Whether the sums count the marks as they now are. */
  bool anchored, may_overlap;
} text_matches;

cln_status check_pattern(const cln_pattern *pattern);
/* Readies targets for the device. `replacements` may be NULL. */
cln_status stage_targets(call_scope *call, const flat_text *text, const cln_pattern *pattern,
                         const cln_text *replacements, target_set *out);
/* Marks every occurrence of one target that is not empty, even across rows. */
cln_status find_occurrences(call_scope *call, const cln_column *strings, cln_text target,
                            text_marks *out);
/* Gives the words and summary of where any target matches, for has_mark. None is empty or anchored.
 */
cln_status find_any(call_scope *call, const cln_column *strings, const cln_pattern *pattern,
                    has_mark_args *out);
/* Marks each row's first `limit` matches, which do not overlap. */
cln_status find_matches(call_scope *call, const cln_column *strings, const cln_pattern *pattern,
                        const cln_text *replacements, int64_t limit, text_matches *out);
cln_status fit_matches_to_rows(call_scope *call, text_matches *matches);
cln_status limit_matches(call_scope *call, text_matches *matches, int64_t limit);
cln_status count_matches(call_scope *call, text_matches *matches);

/* ---- replace.c ---- */

/* Gives a new node `room` for the edited bytes and writes them, and if asked its offsets. */
cln_status write_edits(call_scope *call, text_edits *edits, int64_t room, bool with_offsets,
                       cln_column *column);
cln_status apply_edits(call_scope *call, const cln_column *strings, text_matches *matches,
                       const cln_column **out);

/* ---- build.c ---- */

cln_status stage_filler(call_scope *call, cln_text text, text_filler *out);
/* These fill new nodes, once each `span_end` has the sum of its sizes. */
cln_status copy_cuts(call_scope *call, const flat_text *text, const text_cuts *cuts,
                     cln_column *const *columns, int64_t count);
cln_status write_splices(call_scope *call, const splice_source *splice, row_sizes sizes,
                         cln_column *column);
cln_status build_strings(call_scope *call, const cln_type *type, int64_t rows,
                         const text_part *parts, int64_t count, const cln_column **out);

/* ---- pad.c ---- */

typedef struct padding {
  cln_text fill;
  int64_t width, most; /* A row gets at most `most` fills. */
  splice_kind kind;
} padding;

/* Pads `strings` as if its rows were as long as those of `measured`. */
cln_status pad_strings(call_scope *call, const cln_column *strings, const cln_column *measured,
                       const padding *rule, const cln_column **out);

#endif
