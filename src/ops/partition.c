/* Stable partitions. Fixed-width values are moved, a tile at a time. Validity, booleans, strings
 * and lists are then gathered through the row numbers, which move with them. More parts than one
 * pass can serve take a pass for each digit of the part's number, lowest first. */
#include "ops/moves.h"

typedef struct partition_plan {
  partition_job *moves;
  take_job *masks;
  const cln_column **gathered;
  const cln_column ***places; /* Where each of `gathered` belongs. */
  cln_column **structs;       /* Their fields are in `fields` until all are made. */
  const cln_column ***fields;
  int64_t move_count, mask_count, gathered_count, place_count, struct_count, field_count;
} partition_plan;

static cln_status plan_node(call_scope *call, partition_plan *plan, const cln_column *source,
                            const cln_column **result) {
  const cln_type *type = source->type;
  const int32_t width = physical_width(type->physical);
  if (!width && !type_is(type, CLN_STRUCT)) {
    CALL_PUSH(call, plan->gathered, plan->gathered_count, source);
    CALL_PUSH(call, plan->places, plan->place_count, result);
    return CLN_OK;
  }
  cln_column *out = NULL;
  TRY(column_new_flat(call, type, source->length, &out));
  *result = out;
  out->null_count = source->null_count;
  if (source->null_count) {
    take_job mask = {.kind = TAKE_VALUES, .validity = source->validity, .offset = source->offset};
    TRY(column_allocate(call, out, BUFFER_VALIDITY, bitmap_bytes(out->length), &mask.out_validity));
    mask.null_count = &out->null_count;
    CALL_PUSH(call, plan->masks, plan->mask_count, mask);
  }
  if (type_is(type, CLN_DICTIONARY)) column_set_child(out, 0, source->children[0]);
  if (width) {
    CALL_PUSH(call, plan->moves, plan->move_count,
              (partition_job){.values = (const char *)source->values + source->offset * width,
                              .out = (void *)out->values,
                              .width = width});
    return CLN_OK;
  }
  const cln_column **fields = NULL;
  CALL_ARRAY(call, fields, type->info.child_count);
  CALL_PUSH(call, plan->structs, plan->struct_count, out);
  CALL_PUSH(call, plan->fields, plan->field_count, fields);
  for (int32_t i = 0; i < type->info.child_count; i++)
    TRY(plan_node(call, plan, source->children[i], &fields[i]));
  return CLN_OK;
}

static cln_status move_once(call_scope *call, const partition_plan *plan, const part_rule *rule,
                            int64_t *starts) {
  int64_t *mailbox = NULL;
  const size_t bytes = (size_t)rule->parts * sizeof *starts;
  TRY(call->backend->mailbox(call, bytes, (void **)&mailbox));
  TRY(call->backend->move->partition_in_order(call, rule, plan->moves, plan->move_count, mailbox));
  TRY(call_wait(call));
  memcpy(starts, mailbox, bytes);
  return CLN_OK;
}

/* The numbers move with the rows. Passes write to the results and to spare memory by turns, so
 * that the last one writes to the results. */
static cln_status move_by_digits(call_scope *call, partition_plan *plan, part_rule rule,
                                 int64_t *starts) {
  const int64_t parts = rule.parts;
  const int bits = bit_length((uint64_t)parts - 1), passes = (int)ceil_div(bits, PASS_BITS);
  const int digit_bits = (int)ceil_div(bits, passes), width = physical_width(rule.view.physical);
  partition_job numbers = {.values = (const char *)rule.view.values + rule.view.offset * width,
                           .width = width};
  TRY(call_memory(call, rule.rows, (size_t)width, &numbers.out));
  CALL_PUSH(call, plan->moves, plan->move_count, numbers);
  const int64_t count = plan->move_count;
  partition_job *jobs = NULL;
  void **spare = NULL;
  CALL_ARRAY(call, jobs, count);
  CALL_ARRAY(call, spare, count);
  for (int64_t i = 0; i < count; i++) {
    jobs[i] = plan->moves[i];
    TRY(call_memory(call, rule.rows, (size_t)jobs[i].width, &spare[i]));
  }
  rule.parts = 1 << digit_bits;
  rule.mask = (uint32_t)rule.parts - 1;
  for (int left = passes; left > 0; left--, rule.shift += digit_bits) {
    for (int64_t i = 0; i < count; i++) jobs[i].out = left % 2 ? plan->moves[i].out : spare[i];
    TRY(call->backend->move->partition_in_order(call, &rule, jobs, count, NULL));
    for (int64_t i = 0; i < count; i++) jobs[i].values = jobs[i].out;
    rule.view.values = jobs[count - 1].out;
    rule.view.offset = 0;
  }
  for (int64_t i = 0; i < count; i++) call_free(call, spare[i]);
  part_start_args search = {.job.rows = parts, .numbers = rule.view, .count = rule.rows};
  TRY(call_memory(call, parts, sizeof *starts, &search.out));
  TRY(EACH_ROW(call, part_start, &search, 1));
  const host_transfer transfer = {starts, search.out, (size_t)parts * sizeof *starts};
  return call->backend->download(call, &transfer, 1);
}

static cln_status gather_the_rest(call_scope *call, const partition_plan *plan,
                                  const row_map *map) {
  const cln_column **gathered = NULL;
  CALL_ARRAY(call, gathered, plan->gathered_count);
  const take_batch masks = {*map, plan->masks, plan->mask_count};
  if (plan->mask_count) TRY(call->backend->take(call, &masks, 1));
  if (plan->gathered_count)
    TRY(gather_columns(call, map, plan->gathered, plan->gathered_count, gathered));
  for (int64_t i = 0; i < plan->place_count; i++) *plan->places[i] = gathered[i];
  for (int64_t i = 0; i < plan->struct_count; i++)
    for (int32_t field = 0; field < plan->structs[i]->type->info.child_count; field++)
      column_set_child(plan->structs[i], field, plan->fields[i][field]);
  return CLN_OK;
}

static cln_status partition_by(call_scope *call, const cln_table *table, part_rule rule,
                               cln_table **out, int64_t *starts) {
  const int64_t rows = table->rows;
  if (rows == 0 || rule.parts == 1) {
    memset(starts, 0, (size_t)rule.parts * sizeof *starts);
    starts[rule.parts] = rows;
    return table_result(call, table->schema, table->columns, table->count, rows, out);
  }
  partition_plan plan = {0};
  const cln_column **columns = NULL;
  CALL_ARRAY(call, columns, table->count);
  for (int64_t i = 0; i < table->count; i++)
    TRY(plan_node(call, &plan, table->columns[i], &columns[i]));
  row_map map = {.rows = rows, .source_rows = rows, .width = call_index_width(call, rows)};
  if (plan.mask_count || plan.gathered_count) {
    TRY(call_memory(call, rows, (size_t)map.width, &map.indices));
    CALL_PUSH(call, plan.moves, plan.move_count,
              (partition_job){.out = (void *)map.indices, .width = map.width});
  }
  TRY(rule.parts <= PASS_PARTS ? move_once(call, &plan, &rule, starts)
                               : move_by_digits(call, &plan, rule, starts));
  starts[rule.parts] = rows;
  TRY(gather_the_rest(call, &plan, &map));
  return table_result(call, table->schema, columns, table->count, rows, out);
}

static part_rule rule_of(const cln_column *numbers, int64_t parts) {
  return (part_rule){.view = column_view_of(numbers),
                     .rows = numbers->length,
                     .mask = PASS_PARTS - 1,
                     .parts = (int32_t)parts};
}

static cln_status check_partition(call_scope *call, const cln_table *table, int64_t key_rows,
                                  int64_t parts, const int64_t *starts) {
  TRY(table_check(call, table));
  REQUIRE_GIVEN(starts);
  REQUIRE(parts > 0, CLN_INVALID_ARGUMENT, "there must be at least one part");
  REQUIRE(parts <= CLN_MAX_PARTS, CLN_NOT_SUPPORTED, "%lld parts are more than the limit of %d",
          (long long)parts, CLN_MAX_PARTS);
  REQUIRE(key_rows == table->rows, CLN_INVALID_ARGUMENT,
          "the table has %lld rows, but what it is partitioned by has %lld", (long long)table->rows,
          (long long)key_rows);
  return CLN_OK;
}

static cln_status hash_partition(call_scope *call, const cln_table *table, const cln_table *keys,
                                 int64_t parts, uint64_t seed, cln_table **out, int64_t *starts) {
  TRY(table_check(call, keys));
  TRY(check_partition(call, table, keys->rows, parts, starts));
  const cln_column *key = keys->count == 1 ? keys->columns[0] : NULL;
  const bool hashed_in_pass =
      key && type_is_integer(key->type) && !key->null_count && parts <= PASS_PARTS;
  if (!hashed_in_pass) TRY(hash_rows(call, keys, seed, parts, &key));
  part_rule rule = rule_of(key, parts);
  rule.by_hash = hashed_in_pass;
  rule.start = stable_start(seed);
  return partition_by(call, table, rule, out, starts);
}

static cln_status partition(call_scope *call, const cln_table *table, const cln_column *numbers,
                            int64_t parts, cln_table **out, int64_t *starts) {
  TRY(column_check(call, numbers));
  TRY(check_partition(call, table, numbers->length, parts, starts));
  REQUIRE(type_is_integer(numbers->type), CLN_TYPE_ERROR, "part numbers must be integers, not %s",
          cln_type_name(numbers->type));
  REQUIRE(!numbers->null_count, CLN_INVALID_ARGUMENT, "a part number is null");
  check_indices_args check = {
      .job.rows = numbers->length, .view = column_view_of(numbers), .limit = parts};
  CALL_ARRAY(call, check.job.fault, 1);
  TRY(EACH_ROW(call, check_indices, &check, 1));
  TRY(call_wait(call));
  REQUIRE(*check.job.fault < 0, CLN_OUT_OF_RANGE, "row %lld names no part from 0 to %lld",
          (long long)*check.job.fault, (long long)parts - 1);
  return partition_by(call, table, rule_of(numbers, parts), out, starts);
}

cln_status cln_hash_partition(cln_context *context, const cln_table *table, const cln_table *keys,
                              int64_t parts, const cln_hash_options *options, cln_table **out,
                              int64_t *starts) {
  RUN_CALL(context, hash_partition(call, table, keys, parts,
                                   OPTIONS(cln_hash_options, options).seed, out, starts));
}

cln_status cln_partition(cln_context *context, const cln_table *table, const cln_column *numbers,
                         int64_t parts, cln_table **out, int64_t *starts) {
  RUN_CALL(context, partition(call, table, numbers, parts, out, starts));
}
