/* The isdigit family: a row passes if it has no forbidden character, and some required one. */
#include "ops/text/text.h"

static const struct {
  uint32_t allowed, forbidden, required; /* Character flags. */
} tests[] = {
    [CLN_IS_ALNUM] = {.allowed = CHAR_ALPHA | CHAR_DECIMAL | CHAR_DIGIT | CHAR_NUMERIC},
    [CLN_IS_ALPHA] = {.allowed = CHAR_ALPHA},
    [CLN_IS_DECIMAL] = {.allowed = CHAR_DECIMAL},
    [CLN_IS_DIGIT] = {.allowed = CHAR_DIGIT},
    [CLN_IS_NUMERIC] = {.allowed = CHAR_NUMERIC},
    [CLN_IS_SPACE] = {.allowed = CHAR_SPACE},
    [CLN_IS_LOWER] = {.forbidden = CHAR_UPPER | CHAR_TITLE, .required = CHAR_LOWER},
    [CLN_IS_UPPER] = {.forbidden = CHAR_LOWER | CHAR_TITLE, .required = CHAR_UPPER},
    [CLN_IS_TITLE] = {.forbidden = CHAR_LOWER, .required = CHAR_UPPER | CHAR_TITLE},
};

/* In title case, small letters are forbidden only at the start of a word, and capitals after it. */
static cln_status forbid_broken_titles(call_scope *call, test_chars_args *test) {
  test->forbidden_first = test->forbidden.words;
  TRY(mark_chars(call, &test->text, &test->forbidden));
  const break_title_args args = {job_of_words(&test->text), test->required.words,
                                 test->forbidden_first, test->forbidden.words};
  TRY(EACH_ROW(call, break_title, &args, 1));
  return count_marks(call, &test->text, &test->forbidden, NULL);
}

static cln_status test_class(call_scope *call, const cln_column *strings, const void *arguments,
                             const cln_column **out) {
  const cln_text_class kind = *(const cln_text_class *)arguments;
  REQUIRE((unsigned)kind <= CLN_IS_TITLE, CLN_INVALID_ARGUMENT, "there is no text class %d", kind);
  cln_column *answers = NULL;
  TRY(new_answers(call, strings, CLN_BOOL, &answers));
  test_chars_args test = {.job = job_of_booleans(answers),
                          .text = flat_text_of(call, strings),
                          .empty_passes = kind == CLN_IS_ASCII};
  char_class members = {.ascii_low = ~0ULL, .ascii_high = ~0ULL};
  if (kind != CLN_IS_ASCII)
    TRY(class_of_flags(call, tests[kind].allowed | tests[kind].forbidden, &members));
  TRY(mark_members(call, &test.text, &members, !tests[kind].forbidden, &test.forbidden));
  if (tests[kind].required) {
    TRY(class_of_flags(call, tests[kind].required, &members));
    TRY(mark_members(call, &test.text, &members, false, &test.required));
  }
  if (kind == CLN_IS_TITLE) TRY(forbid_broken_titles(call, &test));
  *out = answers;
  return EACH_ROW(call, test_chars, &test, 1);
}

cln_status cln_text_is(cln_context *context, const cln_column *column, cln_text_class kind,
                       cln_column **out) {
  RUN_CALL(context, text_result(call, column, test_class, &kind, out));
}
