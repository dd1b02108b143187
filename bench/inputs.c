/* Builds the inputs that families share, and reads results back. */
#include "bench.h"

#define INVERSE_GOLDEN_RATIO 0xF1DE83E19937733DULL
_Static_assert(GOLDEN_RATIO *INVERSE_GOLDEN_RATIO == 1, "a spread key can be read back");

enum { KEY_DIGITS = 10 };

cln_column *flat_column(cln_type_id type, int64_t rows, const void *values, null_rule nulls) {
  const int64_t bytes = nulls.percent ? (rows + 7) / 8 : 0;
  uint8_t *validity = bytes ? host_array(bytes, 1) : NULL;
  PARALLEL
  for (int64_t i = 0; i < bytes; i++) {
    unsigned byte = 0;
    for (int bit = 0; bit < 8; bit++) byte |= (unsigned)!is_null(nulls, 8 * i + bit) << bit;
    validity[i] = (uint8_t)byte;
  }
  cln_column *column = NULL;
  must(cln_column_from_host(context, cln_type_of(type), rows, values, validity, &column));
  host_free(values);
  host_free(validity);
  return column;
}

const cln_column *word_column(uint64_t stream, int64_t rows) {
  const cln_column *known = recall("words %lu %ld", stream, rows);
  if (known) return known;
  uint64_t *values = host_array(rows, sizeof *values);
  PARALLEL
  for (int64_t i = 0; i < rows; i++) values[i] = random_word(stream, i);
  return remember(flat_column(CLN_INT64, rows, values, (null_rule){0}));
}

const cln_column *unit_column(uint64_t stream, int64_t rows, null_rule nulls) {
  const cln_column *known =
      recall("units %lu %ld %ld %lu", stream, rows, nulls.percent, nulls.stream);
  if (known) return known;
  double *values = host_array(rows, sizeof *values);
  PARALLEL
  for (int64_t i = 0; i < rows; i++) values[i] = random_unit(stream, i);
  return remember(flat_column(CLN_FLOAT64, rows, values, nulls));
}

const cln_table *word_table(int64_t rows) {
  const cln_column *columns[4];
  for (int i = 0; i < 4; i++) columns[i] = word_column((uint64_t)i + 1, rows);
  return table_of(columns, 4);
}

void sum_lengths(int64_t *offsets, int64_t rows) {
  offsets[0] = 0;
  for (int64_t i = 0; i < rows; i++) offsets[i + 1] += offsets[i];
}

static void release_schema(struct ArrowSchema *schema) { schema->release = NULL; }
static void release_array(struct ArrowArray *array) { array->release = NULL; }

static cln_column *import_spans(bool lists, int64_t rows, const int64_t *offsets,
                                const void *contents) {
  const bool large = offsets[rows] > INT32_MAX;
  int32_t *narrow = host_array(rows + 1, sizeof *narrow);
  PARALLEL
  for (int64_t i = 0; i <= rows; i++) narrow[i] = (int32_t)offsets[i];
  static const char *const formats[2][2] = {{"u", "U"}, {"+l", "+L"}};
  struct ArrowSchema item = {
      .format = "i", .flags = ARROW_FLAG_NULLABLE, .release = release_schema};
  struct ArrowArray elements = {.length = offsets[rows],
                                .n_buffers = 2,
                                .buffers = (const void *[]){NULL, contents},
                                .release = release_array};
  const struct ArrowSchema schema = {.format = formats[lists][large],
                                     .n_children = lists,
                                     .children = (struct ArrowSchema *[]){&item},
                                     .release = release_schema};
  struct ArrowArray array = {
      .length = rows,
      .n_buffers = lists ? 2 : 3,
      .buffers = (const void *[]){NULL, large ? (const void *)offsets : narrow, contents},
      .n_children = lists,
      .children = (struct ArrowArray *[]){&elements},
      .release = release_array};
  cln_column *column = NULL;
  must(cln_column_import(context, &schema, &array, &(cln_import_options){.copy = true}, &column));
  host_free(narrow);
  return column;
}

cln_column *string_column(int64_t rows, const int64_t *offsets, const char *bytes) {
  return import_spans(false, rows, offsets, bytes);
}

cln_column *list_column(int64_t rows, const int64_t *offsets, const int32_t *elements) {
  return import_spans(true, rows, offsets, elements);
}

static const char *key_prefix(key_form form) {
  return form == WORD ? "id" : "abcdefghijklmnopqrstuvwxyzabcdefghijid";
}

static cln_column *word_keys(key_form form, int64_t rows, const int64_t *keys) {
  const char *prefix = key_prefix(form);
  const int64_t letters = (int64_t)strlen(prefix), size = letters + KEY_DIGITS;
  int64_t *offsets = host_array(rows + 1, sizeof *offsets);
  char *bytes = host_array(rows * size, 1);
  offsets[0] = 0;
  PARALLEL
  for (int64_t i = 0; i < rows; i++) {
    char *text = bytes + i * size;
    memcpy(text, prefix, (size_t)letters);
    for (int64_t at = size - 1, key = keys[i]; at >= letters; at--, key /= 10)
      text[at] = (char)('0' + key % 10);
    offsets[i + 1] = (i + 1) * size;
  }
  cln_column *column = string_column(rows, offsets, bytes);
  host_free(offsets);
  host_free(bytes);
  return column;
}

/* Key k is the list k, k + 1, and so on, of length 1 + k % 5. */
static cln_column *run_keys(int64_t rows, const int64_t *keys) {
  int64_t *offsets = host_array(rows + 1, sizeof *offsets);
  PARALLEL
  for (int64_t i = 0; i < rows; i++) offsets[i + 1] = 1 + keys[i] % 5;
  sum_lengths(offsets, rows);
  int32_t *elements = host_array(offsets[rows], sizeof *elements);
  PARALLEL
  for (int64_t i = 0; i < rows; i++)
    for (int64_t at = offsets[i]; at < offsets[i + 1]; at++)
      elements[at] = (int32_t)(keys[i] + at - offsets[i]);
  return list_column(rows, offsets, elements);
}

static bool is_narrow(key_form form) { return form == DENSE_32 || form == SPARSE_32; }
static bool is_sparse(key_form form) { return form == SPARSE_32 || form == SPARSE_64; }

static cln_column *integer_keys(key_form form, int64_t rows, const int64_t *keys, null_rule nulls) {
  const uint64_t factor = is_sparse(form) ? GOLDEN_RATIO : 1;
  const bool narrow = is_narrow(form);
  void *values = host_array(rows, narrow ? 4 : 8);
  PARALLEL
  for (int64_t i = 0; i < rows; i++) {
    if (narrow)
      ((uint32_t *)values)[i] = (uint32_t)((uint64_t)keys[i] * factor);
    else
      ((uint64_t *)values)[i] = (uint64_t)keys[i] * factor;
  }
  return flat_column(narrow ? CLN_INT32 : CLN_INT64, rows, values, nulls);
}

cln_column *key_column(key_form form, int64_t rows, const int64_t *keys, null_rule nulls) {
  cln_column *column = NULL;
  if (form <= SPARSE_64)
    column = integer_keys(form, rows, keys, nulls);
  else
    column = form == RUN ? run_keys(rows, keys) : word_keys(form, rows, keys);
  host_free(keys);
  return column;
}

static int64_t parse_key(const char *prefix, const char *text, int64_t size) {
  const int64_t letters = (int64_t)strlen(prefix);
  if (size != letters + KEY_DIGITS || memcmp(text, prefix, (size_t)letters) != 0) return -1;
  int64_t key = 0;
  for (int64_t at = letters; at < size; at++) {
    if (text[at] < '0' || text[at] > '9') return -1;
    key = 10 * key + (text[at] - '0');
  }
  return key;
}

const int64_t *download_keys(key_form form, const cln_column *column) {
  const int64_t rows = cln_column_length(column);
  int64_t *keys = host_array(rows, sizeof *keys);
  if (form >= WORD) {
    const host_strings text = download_strings(column);
    PARALLEL
    for (int64_t i = 0; i < rows; i++)
      keys[i] = parse_key(key_prefix(form), text.bytes + text.offsets[i],
                          text.offsets[i + 1] - text.offsets[i]);
    return keys;
  }
  const uint64_t factor = is_sparse(form) ? INVERSE_GOLDEN_RATIO : 1;
  const void *values = download(column, is_narrow(form) ? CLN_INT32 : CLN_INT64);
  PARALLEL
  for (int64_t i = 0; i < rows; i++)
    keys[i] = (int64_t)(is_narrow(form) ? (uint32_t)(((const uint32_t *)values)[i] * factor)
                                        : ((const uint64_t *)values)[i] * factor);
  host_free(values);
  return keys;
}

int64_t *text_offsets(int64_t rows, int64_t longest) {
  int64_t *offsets = host_array(rows + 1, sizeof *offsets);
  PARALLEL
  for (int64_t i = 0; i < rows; i++)
    offsets[i + 1] = (random_below(1, i, longest + 1) + random_below(2, i, longest + 1)) / 2;
  sum_lengths(offsets, rows);
  return offsets;
}

char *text_bytes(int64_t count) {
  char *bytes = host_array(count, 1);
  PARALLEL
  for (int64_t i = 0; i < count; i++) bytes[i] = text_byte(i);
  return bytes;
}

const cln_column *text_column(int64_t rows, int64_t longest) {
  const cln_column *column = recall("text %ld %ld", rows, longest);
  if (column) return column;
  const int64_t *offsets = text_offsets(rows, longest);
  const char *bytes = text_bytes(offsets[rows]);
  column = remember(string_column(rows, offsets, bytes));
  host_free(offsets);
  host_free(bytes);
  return column;
}

static void expect_type(const cln_column *column, cln_type_id type) {
  if (!cln_type_equal(cln_column_type(column), cln_type_of(type)))
    fail("a result is %s, not %s", cln_type_name(cln_column_type(column)),
         cln_type_name(cln_type_of(type)));
}

const void *download_nullable(const cln_column *column, cln_type_id type,
                              const uint8_t **validity) {
  expect_type(column, type);
  const int64_t rows = cln_column_length(column);
  void *values = host_array(rows, type == CLN_BOOL ? 1 : type == CLN_INT32 ? 4 : 8);
  uint8_t *bits = validity ? host_array((rows + 7) / 8, 1) : NULL;
  must(cln_column_to_host(context, column, values, bits));
  if (validity) *validity = bits;
  return values;
}

const void *download(const cln_column *column, cln_type_id type) {
  expect_equal("nulls", cln_column_null_count(column), 0);
  return download_nullable(column, type, NULL);
}

/* A stream, because a result may be too long for one array. */
host_strings download_strings(const cln_column *column) {
  expect_type(column, CLN_STRING);
  expect_equal("nulls", cln_column_null_count(column), 0);
  const bool large = cln_type_describe(cln_column_type(column))->large;
  int64_t *offsets = host_zeros(cln_column_length(column) + 1, sizeof *offsets), row = 0;
  char *bytes = host_array(0, 1);
  struct ArrowArrayStream stream;
  must(cln_table_export_stream(context, table_of(&column, 1), &stream));
  struct ArrowArray batch;
  int error = 0;
  while (!(error = stream.get_next(&stream, &batch)) && batch.release) {
    const struct ArrowArray *part = batch.children[0];
    const int64_t *wide = (const int64_t *)part->buffers[1] + part->offset;
    const int32_t *narrow = (const int32_t *)part->buffers[1] + part->offset;
    const int64_t first = large ? wide[0] : narrow[0], before = offsets[row];
    PARALLEL
    for (int64_t i = 1; i <= part->length; i++)
      offsets[row + i] = before + (large ? wide[i] : narrow[i]) - first;
    row += part->length;
    char *longer = memcpy(host_array(offsets[row], 1), bytes, (size_t)before);
    memcpy(longer + before, (const char *)part->buffers[2] + first,
           (size_t)(offsets[row] - before));
    host_free(bytes);
    bytes = longer;
    batch.release(&batch);
  }
  stream.release(&stream);
  if (error) fail("cannot export a result: %s", cln_last_error());
  return (host_strings){offsets, bytes};
}
