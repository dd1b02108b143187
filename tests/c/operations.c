/* The main operations in one form, so that a test of memory or threads can run them all. */
#include "support.h"

#define OPERATION(name) \
  static cln_status name(cln_context *on, const cln_table *sample, cln_table **out)

#define OF(index) cln_table_column(sample, index)

enum { MOST_AGGREGATES = 8192 };

/* These two take over their input, and pass on the failure of the step that made it. */
static cln_status as_table(cln_context *on, cln_status status, cln_column **column,
                           cln_table **out) {
  if (!status) status = cln_table_create(on, (const cln_column *[]){*column}, NULL, 1, out);
  cln_column_release(*column);
  return status;
}

static cln_status gather_by(cln_context *on, cln_status status, cln_column **map,
                            const cln_table *table, cln_table **out) {
  if (!status) status = cln_gather(on, table, *map, out);
  cln_column_release(*map);
  return status;
}

OPERATION(import) {
  (void)sample;
  return sample_import(on, out);
}

OPERATION(round_trip) {
  cln_table *view = NULL;
  struct ArrowSchema schema = {0};
  struct ArrowArray array;
  cln_status status = cln_slice(on, sample, &(cln_range){3, 150}, 1, &view);
  if (!status) status = cln_table_export(on, view, &schema, &array);
  if (!status) status = cln_table_import(on, &schema, &array, NULL, out);
  if (schema.release) schema.release(&schema);
  cln_table_release(view);
  return status;
}

OPERATION(device_round_trip) {
  struct ArrowSchema schema = {0};
  struct ArrowDeviceArray array;
  cln_status status = cln_table_export_device(on, sample, &schema, &array);
  if (!status)
    status = cln_table_import_device(on, &schema, &array, &(cln_import_options){.copy = true}, out);
  if (schema.release) schema.release(&schema);
  return status;
}

/* The stream's own lack of memory reaches its reader as a failure of the source. */
OPERATION(stream_round_trip) {
  struct ArrowArrayStream stream;
  cln_status status = cln_table_export_stream(on, sample, &stream);
  if (!status) status = cln_table_import_stream(on, &stream, NULL, out);
  return status == CLN_SOURCE_ERROR && strstr(cln_last_error(), "memory") ? CLN_OUT_OF_MEMORY
                                                                          : status;
}

OPERATION(gather) { return cln_gather(on, sample, OF(KEY), out); }
OPERATION(filter) { return cln_filter(on, sample, OF(FLAG), out); }
OPERATION(explode) { return cln_explode(on, sample, LIST, NULL, out); }

OPERATION(explode_outer) {
  return cln_explode(on, sample, LIST, &(cln_explode_options){.outer = true, .positions = true},
                     out);
}

OPERATION(concatenate) {
  return cln_concatenate(on, (const cln_table *[]){sample, sample}, 2, out);
}

OPERATION(split) {
  cln_table *parts[3] = {0};
  const cln_status status = cln_split(on, sample, (int64_t[]){33, 170}, 2, parts);
  if (!status) *out = parts[1];
  cln_table_release(parts[0]);
  cln_table_release(parts[2]);
  return status;
}

static cln_status group_by(cln_context *on, const cln_table *sample, const int64_t *key_columns,
                           int64_t key_count, cln_table **out) {
  static _Thread_local cln_aggregate aggregates[MOST_AGGREGATES];
  int64_t count = 0;
  for (int64_t first = 0; first < cln_table_column_count(sample); first += SAMPLE_COLUMNS) {
    aggregates[count++] = (cln_aggregate){.column = first + KEY, .op = CLN_SUM};
    aggregates[count++] = (cln_aggregate){.column = first + NUMBER, .op = CLN_MEAN};
    aggregates[count++] = (cln_aggregate){.column = first + NUMBER, .op = CLN_MAX};
    aggregates[count++] = (cln_aggregate){.column = first + FLAG, .op = CLN_ALL};
    aggregates[count++] = (cln_aggregate){.column = first + TEXT, .op = CLN_MIN};
    aggregates[count++] = (cln_aggregate){.column = first + LIST, .op = CLN_FIRST};
  }
  cln_table *keys = NULL, *groups = NULL;
  cln_status status = cln_table_select(on, sample, key_columns, key_count, &keys);
  if (!status)
    status = cln_groupby(on, keys, sample, aggregates, count,
                         &(cln_groupby_options){.order = CLN_KEY_ORDER}, &groups, out);
  cln_table_release(keys);
  cln_table_release(groups);
  return status;
}

OPERATION(groupby) { return group_by(on, sample, (int64_t[]){KEY}, 1, out); }
OPERATION(groupby_nested) { return group_by(on, sample, (int64_t[]){CATEGORY, PAIR}, 2, out); }

static cln_status join(cln_context *on, const cln_table *sample, const int64_t *key_columns,
                       int64_t key_count, cln_membership kind, cln_table **out) {
  cln_table *left = NULL, *right = NULL;
  cln_column *rows = NULL;
  cln_status status = cln_table_select(on, sample, key_columns, key_count, &left);
  if (!status) status = cln_slice(on, left, &(cln_range){1, 9}, 1, &right);
  if (!status) status = cln_membership_join(on, left, right, kind, NULL, &rows);
  cln_table_release(left);
  cln_table_release(right);
  return gather_by(on, status, &rows, sample, out);
}

OPERATION(semi_join) { return join(on, sample, (int64_t[]){KEY}, 1, CLN_SEMI, out); }
OPERATION(anti_join) { return join(on, sample, (int64_t[]){TEXT, LIST}, 2, CLN_ANTI, out); }
OPERATION(not_in) { return join(on, sample, (int64_t[]){KEY, CATEGORY}, 2, CLN_NOT_IN, out); }

OPERATION(sort) {
  cln_table *keys = NULL;
  cln_column *order = NULL;
  cln_status status = cln_table_select(on, sample, (int64_t[]){TEXT, KEY}, 2, &keys);
  if (!status) status = cln_sorted_order(on, keys, NULL, false, &order);
  cln_table_release(keys);
  return gather_by(on, status, &order, sample, out);
}

OPERATION(reduce) {
  const cln_aggregate aggregates[] = {{.column = TEXT, .op = CLN_MAX},
                                      {.column = CATEGORY, .op = CLN_MAX},
                                      {.column = NUMBER, .op = CLN_STD}};
  cln_scalar results[COUNT_OF(aggregates)] = {0};
  cln_column *repeated = NULL;
  cln_status status = cln_reduce(on, sample, aggregates, COUNT_OF(aggregates), NULL, results);
  if (!status) status = cln_column_from_scalar(on, &results[0], 9, &repeated);
  for (size_t i = 0; i < COUNT_OF(results); i++) cln_scalar_clear(&results[i]);
  return as_table(on, status, &repeated, out);
}

OPERATION(list_reduce) {
  return cln_list_reduce(on, OF(LIST), &(cln_aggregate){.op = CLN_SUM}, 1, NULL, out);
}

/* Calls `function` with the context, these arguments, and then the address of its column. */
#define COLUMN_OPERATION(name, function, ...)                              \
  OPERATION(name) {                                                        \
    cln_column *column = NULL;                                             \
    return as_table(on, function(on, __VA_ARGS__, &column), &column, out); \
  }
#define WORDS(literal) ((cln_text){literal, sizeof(literal) - 1})

static const cln_pattern two_targets = {
    (const cln_target[]){{.text = {"AB", 2}}, {.text = {"e", 1}}}, 2, true};

COLUMN_OPERATION(contains, cln_column_contains, OF(CATEGORY), OF(TEXT), NULL)
COLUMN_OPERATION(encode, cln_dictionary_encode, OF(TEXT), CLN_NULL, false)
COLUMN_OPERATION(compare, cln_compare, OF(TEXT), CLN_LESS, OF(CATEGORY), false)
COLUMN_OPERATION(fill_null, cln_fill_null, OF(TEXT), OF(TEXT), false)
COLUMN_OPERATION(print, cln_cast, OF(NUMBER), cln_type_of(CLN_STRING), NULL)
COLUMN_OPERATION(list_get, cln_list_get, OF(LIST), -1)
COLUMN_OPERATION(replace, cln_text_replace, OF(TEXT), WORDS("b"), WORDS("ññ"), 1)
COLUMN_OPERATION(replace_many, cln_text_replace_many, OF(CATEGORY), &two_targets,
                 (cln_text[]){WORDS(""), WORDS("xy")}, CLN_NO_LIMIT)
COLUMN_OPERATION(like, cln_text_like, OF(TEXT), WORDS("%b_%"), WORDS(""))
COLUMN_OPERATION(find, cln_text_find, OF(TEXT), WORDS("c"), true)
COLUMN_OPERATION(upper, cln_text_upper, OF(TEXT))
COLUMN_OPERATION(strip, cln_text_strip, OF(TEXT), CLN_BOTH_SIDES, &WORDS("ad"))
COLUMN_OPERATION(pad, cln_text_pad, OF(TEXT), 5, CLN_LEFT, WORDS("€"))
COLUMN_OPERATION(join_text, cln_text_concatenate, (const cln_column *[]){OF(TEXT), OF(CATEGORY)}, 2,
                 WORDS("-"), NULL)

OPERATION(split_text) {
  return cln_text_split_columns(on, OF(TEXT), &WORDS("b"), CLN_NO_LIMIT, out);
}

const operation operations[] = {
#define LISTED(function, is_batched) \
  { .name = #function, .run = (function), .batched = (is_batched) }
    LISTED(import, false),
    LISTED(round_trip, true),
    LISTED(device_round_trip, true),
    LISTED(stream_round_trip, true),
    LISTED(gather, true),
    LISTED(filter, true),
    LISTED(explode, true),
    LISTED(explode_outer, true),
    LISTED(concatenate, true),
    LISTED(split, true),
    LISTED(groupby, true),
    LISTED(groupby_nested, true),
    LISTED(semi_join, false),
    LISTED(anti_join, false),
    LISTED(not_in, false),
    LISTED(contains, false),
    LISTED(sort, false),
    LISTED(reduce, false),
    LISTED(list_reduce, false),
    LISTED(encode, false),
    LISTED(compare, false),
    LISTED(fill_null, false),
    LISTED(print, false),
    LISTED(list_get, false),
    LISTED(replace, false),
    LISTED(replace_many, false),
    LISTED(like, false),
    LISTED(find, false),
    LISTED(upper, false),
    LISTED(strip, false),
    LISTED(pad, false),
    LISTED(join_text, false),
    LISTED(split_text, false),
};
const size_t operation_count = COUNT_OF(operations);

static void mix(uint64_t *digest, uint64_t word) { *digest = (*digest ^ word) * 0x100000001B3 + 1; }

static void mix_scalar(uint64_t *digest, const cln_scalar *value) {
  const cln_type_id id = cln_type_describe(value->type)->id;
  mix(digest, value->valid);
  if (!value->valid) return;
  if (id != CLN_STRING) {
    mix(digest, id == CLN_BOOL ? value->value.boolean : value->value.u64);
    return;
  }
  for (int64_t i = 0; i < value->value.bytes.size; i++)
    mix(digest, (uint8_t)value->value.bytes.data[i]);
}

/* Every column's null count, and a few of its values unless it is nested. */
cln_status table_digest(cln_context *on, const cln_table *table, uint64_t *out) {
  const int64_t rows = cln_table_rows(table);
  *out = (uint64_t)rows;
  for (int64_t i = 0; i < cln_table_column_count(table); i++) {
    const cln_column *column = cln_table_column(table, i);
    const cln_type_id id = cln_type_describe(cln_column_type(column))->id;
    mix(out, (uint64_t)cln_column_null_count(column));
    for (int64_t row = 0; row < rows && (id < CLN_LIST || id > CLN_MAP); row += 1 + rows / 8) {
      cln_scalar value;
      const cln_status status = cln_column_get(on, column, row, &value);
      if (status) return status;
      mix_scalar(out, &value);
      cln_scalar_clear(&value);
    }
  }
  return CLN_OK;
}

cln_status run_digest(cln_context *on, const operation *chosen, const cln_table *sample,
                      uint64_t *out) {
  cln_table *table = NULL;
  cln_status status = chosen->run(on, sample, &table);
  if (!status) status = table_digest(on, table, out);
  cln_table_release(table);
  return status;
}
