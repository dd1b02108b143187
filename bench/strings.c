/* replace, find and upper, and `text`, which times every string function on three shapes of row.
 * Each function is written twice: as the call to time, and as plain code that checks one row. */
#include <ctype.h>
#include <stdlib.h>

#include "bench.h"

#define TEXT(literal) \
  { (literal), sizeof(literal) - 1 }

enum { SHORT_ROWS = 32, LONG_ROWS = 2048, HUGE_ROW_EVERY = 10000, HUGE_ROW = 100000 };
enum { CHECKED_ROWS = 50000, PAD_WIDTH = 24, MOST_GROWTH = 5 };

typedef struct text_input {
  const cln_column *column;
  const int64_t *offsets;
  int64_t rows;
  bool accented; /* The offsets are still those of the ASCII text. */
} text_input;

static text_input even_text(int64_t rows, int64_t longest) {
  return (text_input){text_column(rows, longest), text_offsets(rows, longest), rows, false};
}

static int64_t *skewed_offsets(int64_t rows) {
  int64_t *offsets = text_offsets(rows, SHORT_ROWS);
  for (int64_t i = rows - 1; i >= 0; i--)
    offsets[i + 1] = i % HUGE_ROW_EVERY ? offsets[i + 1] - offsets[i] : HUGE_ROW;
  sum_lengths(offsets, rows);
  return offsets;
}

static text_input skewed_text(int64_t rows) {
  const int64_t *offsets = skewed_offsets(rows);
  const cln_column *column = recall("skewed text %ld", rows);
  if (!column) column = remember(string_column(rows, offsets, text_bytes(offsets[rows])));
  return (text_input){column, offsets, rows, false};
}

/* Copies ASCII text, with "è" to "ó" for "h" to "s" in either case: a quarter of its characters. No
 * function's arguments have those letters. Gives the end of what it wrote. */
static char *accent(const char *from, int64_t size, char *out) {
  for (const char *end = from + size; from < end; from++) {
    const bool changes = (*from | 0x20) >= 'h' && (*from | 0x20) <= 's';
    if (changes) *out++ = (char)0xC3;
    *out++ = (char)(*from + 0x40 * changes);
  }
  return out;
}

static text_input accented_text(text_input plain) {
  plain.accented = true;
  const int64_t size = plain.offsets[plain.rows];
  plain.column = recall("accented text %ld %ld", plain.rows, size);
  if (plain.column) return plain;
  const char *ascii = text_bytes(size);
  char *bytes = host_array(size + 1, 2);
  int64_t *offsets = host_zeros(plain.rows + 1, sizeof *offsets);
  for (int64_t i = 0; i < plain.rows; i++)
    offsets[i + 1] = accent(ascii + plain.offsets[i], plain.offsets[i + 1] - plain.offsets[i],
                            bytes + offsets[i]) -
                     bytes;
  plain.column = remember(string_column(plain.rows, offsets, bytes));
  return plain;
}

static text_input read_text(void) {
  const int64_t rows = read_number(0);
  return even_text(rows, read_number(0));
}

/* ---- The functions ---- */

#define FUNCTION_NAMES                                                                      \
  "drop|grow|multi|overlap|limit|upper|lower|replace_slice|slice|get|strip|pad|zfill|join|" \
  "concatenate|fill_null|contains|starts_with|ends_with|like|ignore_case|isalnum|islower|"  \
  "isdigit|istitle|"                                                                        \
  "length|byte_length|find|count|split|split_space|split_columns"

/* clang-format off */
typedef enum text_function {
  DROP, GROW, MULTI, OVERLAP, LIMIT, UPPER, LOWER, REPLACE_SLICE, SLICE, GET, STRIP, PAD, ZFILL,
  JOIN, CONCATENATE, FILL_NULL,
  CONTAINS, STARTS_WITH, ENDS_WITH, LIKE, IGNORE_CASE, ISALNUM, ISLOWER, ISDIGIT, ISTITLE,

  LENGTH, BYTE_LENGTH, FIND, COUNT,
  SPLIT, SPLIT_SPACE, SPLIT_COLUMNS
} text_function;
/* clang-format on */

static const cln_target targets[] = {
    {.text = TEXT("+")}, {.text = TEXT("ab")}, {.text = TEXT(" ")}, {.text = TEXT("aa")}};
static const cln_text replacements[] = {TEXT(""), TEXT("<tag>"), TEXT("_"), TEXT("b")};
static const cln_text abc = TEXT("abc"), comma = TEXT(",");

/* The targets of each kind of replacement. */
static const struct {
  int first, count, limit;
} replaced[] = {[DROP] = {0, 1, CLN_NO_LIMIT},
                [GROW] = {1, 1, CLN_NO_LIMIT},
                [MULTI] = {0, 3, CLN_NO_LIMIT},
                [OVERLAP] = {3, 1, CLN_NO_LIMIT},
                [LIMIT] = {0, 1, 1}};

/* `extra` is the lists to join, or the value for nulls. */
static cln_status apply(text_function function, const cln_column *text, const cln_column *extra) {
  cln_column **out = &result.column;
  switch (function) {
  case UPPER: return cln_text_upper(context, text, out);
  case LOWER: return cln_text_lower(context, text, out);
  case REPLACE_SLICE: return cln_text_replace_slice(context, text, 1, 3, abc, out);
  case SLICE: return cln_text_slice(context, text, 1, -1, out);
  case GET: return cln_text_get(context, text, 2, out);
  case STRIP: return cln_text_strip(context, text, CLN_BOTH_SIDES, NULL, out);
  case PAD: return cln_text_pad(context, text, PAD_WIDTH, CLN_RIGHT, comma, out);
  case ZFILL: return cln_text_zfill(context, text, PAD_WIDTH, out);
  case JOIN: return cln_text_join(context, extra, comma, NULL, out);
  case CONCATENATE:
    return cln_text_concatenate(context, (const cln_column *[]){text, text}, 2, comma, NULL, out);
  case FILL_NULL: return cln_fill_null(context, text, extra, false, out);
  case CONTAINS: return cln_text_contains(context, text, abc, out);
  case STARTS_WITH: return cln_text_starts_with(context, text, comma, out);
  case ENDS_WITH: return cln_text_ends_with(context, text, comma, out);
  case LIKE: return cln_text_like(context, text, (cln_text)TEXT("%ab%+%"), (cln_text){0}, out);
  case IGNORE_CASE:
    return cln_text_matches(context, text, &(cln_pattern){targets + 1, 1, true}, out);
  case ISALNUM: return cln_text_is(context, text, CLN_IS_ALNUM, out);
  case ISLOWER: return cln_text_is(context, text, CLN_IS_LOWER, out);
  case ISDIGIT: return cln_text_is(context, text, CLN_IS_DIGIT, out);
  case ISTITLE: return cln_text_is(context, text, CLN_IS_TITLE, out);
  case LENGTH: return cln_text_length(context, text, out);
  case BYTE_LENGTH: return cln_text_byte_length(context, text, out);
  case FIND: return cln_text_find(context, text, comma, false, out);
  case COUNT: return cln_text_count(context, text, &(cln_pattern){targets, 1, false}, out);
  case SPLIT: return cln_text_split(context, text, &comma, CLN_NO_LIMIT, out);
  case SPLIT_SPACE: return cln_text_split(context, text, NULL, CLN_NO_LIMIT, out);
  case SPLIT_COLUMNS: return cln_text_split_columns(context, text, &comma, 1, result.tables);
  default: break;
  }
  const int first = replaced[function].first;
  const cln_pattern pattern = {targets + first, replaced[function].count, false};
  return cln_text_replace_many(context, text, &pattern, replacements + first,
                               replaced[function].limit, out);
}

/* ---- The same for one row, which is ASCII and ends in a zero ---- */

static char *replace_row(text_function function, const char *row, char *out) {
  const int first = replaced[function].first, last = first + replaced[function].count;
  for (int left = replaced[function].limit; *row;) {
    int i = left ? first : last;
    while (i < last && strncmp(row, targets[i].text.data, (size_t)targets[i].text.size) != 0) i++;
    if (i == last) {
      *out++ = *row++;
      continue;
    }
    out = stpcpy(out, replacements[i].data);
    row += targets[i].text.size;
    left--;
  }
  return out;
}

static char *append(char *out, const char *from, int64_t size) {
  return size > 0 ? stpncpy(out, from, (size_t)size) : out;
}

static char *repeat(char *out, char fill, int64_t count) {
  for (; count > 0; count--) *out++ = fill;
  return out;
}

static bool is_filled(int64_t row) { return is_null((null_rule){10, 4}, row); }

/* Gives the end of what it wrote. */
static char *expected_text(text_function function, const char *row, int64_t size, char *out) {
  const int64_t sign = *row == '+' || *row == '-', spaces = (int64_t)strspn(row, " ");
  switch (function) {
  case UPPER:
  case LOWER:
    for (; *row; row++) *out++ = (char)(function == UPPER ? toupper(*row) : tolower(*row));
    return out;
  case REPLACE_SLICE: return append(stpcpy(append(out, row, size > 0), "abc"), row + 3, size - 3);
  case SLICE: return append(out, row + 1, size - 2);
  case GET: return append(out, row + 2, size > 2);
  case STRIP:
    while (size && row[size - 1] == ' ') size--;
    return append(out, row + spaces, size - spaces);
  case PAD: return repeat(stpcpy(out, row), ',', PAD_WIDTH - size);
  case ZFILL: return stpcpy(repeat(append(out, row, sign), '0', PAD_WIDTH - size), row + sign);
  case CONCATENATE: return stpcpy(stpcpy(stpcpy(out, row), ","), row);
  case SPLIT_COLUMNS: return append(out, row, (int64_t)strcspn(row, ","));
  case JOIN:
  case FILL_NULL: return stpcpy(out, row);
  default: return replace_row(function, row, out);
  }
}

static int64_t expected_number(text_function function, const char *row, int64_t size) {
  int64_t alnum = 0, lower = 0, upper = 0, commas = 0, pluses = 0, words = 0, misplaced = 0;
  for (int64_t i = 0; function >= ISALNUM && row[i]; i++) {
    alnum += isalnum(row[i]) != 0, lower += islower(row[i]) != 0, upper += isupper(row[i]) != 0;
    commas += row[i] == ',', pluses += row[i] == '+';
    misplaced += i && isalpha(row[i - 1]) ? isupper(row[i]) != 0 : islower(row[i]) != 0;
    words += row[i] != ' ' && (!i || row[i - 1] == ' ');
  }
  switch (function) {
  case CONTAINS: return strstr(row, "abc") != NULL;
  case STARTS_WITH: return *row == ',';
  case ENDS_WITH: return size && row[size - 1] == ',';
  case LIKE: return strstr(row, "ab") && strchr(strstr(row, "ab"), '+');
  case IGNORE_CASE:
    return strstr(row, "ab") || strstr(row, "aB") || strstr(row, "Ab") || strstr(row, "AB");
  case ISALNUM: return size && alnum == size;
  case ISLOWER: return lower && !upper;
  case ISDIGIT: return size && (int64_t)strspn(row, "0123456789") == size;
  case ISTITLE: return upper && !misplaced;
  case FIND: return commas ? (int64_t)strcspn(row, ",") : -1;
  case COUNT: return pluses;
  case SPLIT: return commas + 1;
  case SPLIT_SPACE: return words;
  default: return size;
  }
}

/* ---- Running and checking ---- */

/* A result on the host: strings, booleans or numbers. */
typedef struct answers {
  host_strings text;
  const uint8_t *bits;
  const int64_t *numbers;
} answers;

static const cln_column *text_value(cln_text text) {
  const cln_scalar scalar = {cln_type_of(CLN_STRING), true, .value.bytes = {text.data, text.size}};
  cln_column *column = NULL;
  must(cln_column_from_scalar(context, &scalar, 1, &column));
  return keep_column(column);
}

static answers download_answers(text_function function) {
  const cln_column *column =
      function == SPLIT_COLUMNS ? cln_table_column(result.tables[0], 0) : result.column;
  cln_column *derived = NULL;
  if (function == GET)
    must(cln_fill_null(context, column, text_value((cln_text){0}), false, &derived));
  if (function == SPLIT || function == SPLIT_SPACE)
    must(cln_list_length(context, column, &derived));
  if (derived) column = keep_column(derived);
  if (function < CONTAINS || function == SPLIT_COLUMNS)
    return (answers){.text = download_strings(column)};
  if (function < LENGTH) return (answers){.bits = download(column, CLN_BOOL)};
  return (answers){.numbers = download(column, CLN_INT64)};
}

/* The same rows with a tenth of them null. */
static const cln_column *with_nulls(const text_input *input) {
  int64_t *rows = host_array(input->rows, sizeof *rows);
  for (int64_t i = 0; i < input->rows; i++) rows[i] = i;
  const cln_column *map =
      keep_column(flat_column(CLN_INT64, input->rows, rows, (null_rule){10, 4}));
  cln_table *table = NULL;
  must(cln_gather(context, table_of(&input->column, 1), map, &table));
  return cln_table_column(keep_table(table), 0);
}

static int64_t number_in(const answers *found, int64_t row) {
  if (found->numbers) return found->numbers[row];
  return found->bits && bit_is_set(found->bits, row);
}

/* Checks rows spread evenly over the input. Gives the result's bytes, or the sum of its values. */
static double check_answers(text_function function, const text_input *input) {
  const answers found = download_answers(function);
  int64_t longest = PAD_WIDTH, sum = 0;
  for (int64_t i = 0; i < input->rows; i++) {
    const int64_t size = input->offsets[i + 1] - input->offsets[i];
    if (size > longest) longest = size;
    sum += number_in(&found, i);
  }
  char *row = host_array(longest + 1, 1), *expected = host_array(longest + 1, MOST_GROWTH);
  char *accented = host_array(longest + 1, 2L * MOST_GROWTH);
  for (int64_t i = 0; i < input->rows; i += 1 + input->rows / CHECKED_ROWS) {
    int64_t size = input->offsets[i + 1] - input->offsets[i];
    for (int64_t at = 0; at < size; at++) row[at] = text_byte(input->offsets[i] + at);
    row[size] = 0;
    if (function == FILL_NULL && is_filled(i)) size = stpcpy(row, abc.data) - row;
    if (function == BYTE_LENGTH && input->accented) size = accent(row, size, accented) - accented;
    if (!found.text.offsets) {
      expect_equal("a row's answer", number_in(&found, i), expected_number(function, row, size));
      continue;
    }
    size = expected_text(function, row, size, expected) - expected;
    if (input->accented) size = accent(expected, size, accented) - accented;
    expect_equal("a row's size", found.text.offsets[i + 1] - found.text.offsets[i], size);
    if (memcmp(found.text.bytes + found.text.offsets[i], input->accented ? accented : expected,
               (size_t)size) != 0)
      fail("row %ld has the wrong text", i);
  }
  return (double)(found.text.offsets ? found.text.offsets[input->rows] : sum);
}

static double run_function(text_function function, text_input input) {
  const cln_column *text = function == FILL_NULL ? with_nulls(&input) : input.column;
  const cln_column *extra = text_value(abc);
  if (function == JOIN) {
    cln_column *lists = NULL;
    must(cln_text_split(context, text, &comma, CLN_NO_LIMIT, &lists));
    extra = keep_column(lists);
  }
  while (next_run()) must(apply(function, text, extra));
  return check_answers(function, &input);
}

/* ---- Casts ---- */

typedef enum text_cast { PARSE_INT, PARSE_FLOAT, PRINT_INT, PRINT_FLOAT } text_cast;

enum { INT_DIGITS = 18 };

/* Each row becomes a numeral: an integer after zeros, or a float with one digit before its point.
 */
static char *numerals(const int64_t *offsets, int64_t rows, bool real) {
  char *bytes = host_array(offsets[rows] + 1, 1);
  PARALLEL
  for (int64_t i = 0; i < rows; i++) {
    for (int64_t at = offsets[i]; at < offsets[i + 1]; at++)
      bytes[at] =
          (char)('0' + (real || offsets[i + 1] - at <= INT_DIGITS ? random_below(3, at, 10) : 0));
    if (real && offsets[i + 1] - offsets[i] > 1) bytes[offsets[i] + 1] = '.';
  }
  return bytes;
}

static cln_status convert(const cln_column *column, cln_type_id type, cln_column **out) {
  return cln_cast(context, column, cln_type_of(type), &(cln_cast_options){.null_on_error = true},
                  out);
}

/* What is printed is checked by parsing it again. Gives the number of nulls: the empty rows. */
static double run_cast(text_cast cast, const int64_t *offsets, int64_t rows) {
  const bool real = cast == PARSE_FLOAT || cast == PRINT_FLOAT, prints = cast >= PRINT_INT;
  const cln_type_id type = real ? CLN_FLOAT64 : CLN_INT64;
  char *bytes = numerals(offsets, rows, real);
  const cln_column *input = keep_column(string_column(rows, offsets, bytes));
  cln_column *parsed = NULL;
  if (prints) {
    must(convert(input, type, &parsed));
    input = keep_column(parsed);
  }
  while (next_run()) must(convert(input, prints ? CLN_STRING : type, &result.column));
  if (prints) must(convert(result.column, type, &parsed));
  const uint8_t *valid = NULL;
  const void *found = download_nullable(prints ? keep_column(parsed) : result.column, type, &valid);
  for (int64_t i = 0; i < rows; i += 1 + rows / CHECKED_ROWS) {
    const char *row = bytes + offsets[i], next = bytes[offsets[i + 1]];
    bytes[offsets[i + 1]] = 0;
    if (*row && (real ? ((const double *)found)[i] != strtod(row, NULL)
                      : ((const int64_t *)found)[i] != strtoll(row, NULL, 10)))
      fail("row %ld has the wrong number", i);
    bytes[offsets[i + 1]] = next;
  }
  return (double)cln_column_null_count(result.column);
}

double bench_replace(void) {
  read_choice("replace");
  if (read_if("skew")) return run_function(DROP, skewed_text(read_number(0)));
  const text_function function = (text_function)read_choice("drop|grow|multi");
  return run_function(function, read_text());
}

double bench_find(void) {
  read_choice("find");
  return run_function(CONTAINS, read_text());
}

double bench_upper(void) {
  read_choice("upper");
  return run_function(UPPER, read_text());
}

/* text/FUNCTION/SHAPE/BYTES, then perhaps /accented. Each shape has about that many bytes, so times
 * compare directly. */
double bench_text(void) {
  read_choice("text");
  const int function = read_choice(FUNCTION_NAMES "|parse_int|parse_float|print_int|print_float");
  const int64_t longest[] = {SHORT_ROWS, LONG_ROWS, 0}, shape = read_choice("short|long|skewed");
  const int64_t bytes = read_number(0), cast = function - SPLIT_COLUMNS - 1;
  const bool accented = cast < 0 && read_if("accented");
  const int64_t chars = accented ? bytes / 5 * 4 : bytes;
  const int64_t rows = longest[shape] ? 2 * chars / longest[shape]
                                      : chars / (SHORT_ROWS / 2 + HUGE_ROW / HUGE_ROW_EVERY);
  if (cast >= 0)
    return run_cast((text_cast)cast,
                    longest[shape] ? text_offsets(rows, longest[shape]) : skewed_offsets(rows),
                    rows);
  const text_input input = longest[shape] ? even_text(rows, longest[shape]) : skewed_text(rows);
  return run_function((text_function)function, accented ? accented_text(input) : input);
}
