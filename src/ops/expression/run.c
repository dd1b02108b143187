/* Turns terms into columns. All the programs of a stage share a launch.
 *
 * A program stores only fixed-width values. For strings, dictionaries and nested values it gives a
 * row number in their sources, laid end to end, and a gather follows.
 */
#include "ops/expression/term.h"
#include "ops/keys.h"

typedef struct request {
  const term *value;
  int64_t rows;
  const cln_column **out;
  const cln_column **sources; /* Of a result that is gathered. */
  int64_t source_count, source_rows;
  int64_t fault;
  int64_t after_model;
  void *destination;      /* May be NULL. */
  const program_job *job; /* NULL if the result is a column as it is. */
  int64_t first_load, load_end;
} request;

/* ---- Results that are gathered ---- */

/* Gives the number of the source's first row. */
static cln_status add_source(call_scope *call, request *wanted, const cln_column *source,
                             int64_t *first) {
  *first = wanted->source_rows;
  wanted->source_rows += source->length;
  CALL_PUSH(call, wanted->sources, wanted->source_count, source);
  return CLN_OK;
}

static const term *leaf_row(builder *b, request *wanted, const term *leaf) {
  const term *load = wanted->value->dictionary ? leaf->operands[0] : leaf;
  const cln_column *source = is_load(load) ? *load->column : NULL;
  if (!source && !b->status) b->status = column_from_scalar(b->call, leaf->text, 1, &source);
  int64_t first = 0;
  if (!b->status) b->status = add_source(b->call, wanted, source, &first);
  const term *start = integer_term(b, first), *row = load->operands[0];
  if (b->status || !is_load(load)) return start;
  if (!row) row = operator_term(b, DO_ROW, RULE_PLAIN, 0, NULL, NULL, start->type);
  row = operator_term(b, DO_ADD, RULE_PLAIN, 0, row, start, start->type);
  return leaf->may_be_null ? choice_term(b, RULE_PLAIN, row, without_values(b, leaf), NULL) : row;
}

/* The same choices, among row numbers. */
static const term *chosen_row(builder *b, request *wanted, const term *value) {
  if (is_null_constant(value)) return null_term(b, cln_type_of(CLN_INT64));
  if (value->opcode != DO_CHOOSE && value->opcode != DO_STATES) return leaf_row(b, wanted, value);
  const term *x = chosen_row(b, wanted, value->operands[0]), *y = value->operands[1];
  if (value->rule >= RULE_COALESCE) y = chosen_row(b, wanted, y);
  return choice_term(b, value->rule, x, y, value->operands[2]);
}

/* Joins the sources of all the requests that have as many as the first, which then have one. */
static cln_status join_sources(call_scope *call, request *requests, int64_t count) {
  const int64_t each = requests[0].source_count;
  const cln_column **parts = NULL, **joined = NULL;
  int64_t part_count = 0, taken = 0;
  for (int64_t i = 0; i < count; i++)
    for (int64_t j = 0; requests[i].source_count == each && j < each; j++)
      CALL_PUSH(call, parts, part_count, requests[i].sources[j]);
  CALL_ARRAY(call, joined, part_count / each);
  TRY(concatenate_columns(call, parts, each, part_count / each, joined));
  for (int64_t i = 0; i < count; i++) {
    if (requests[i].source_count != each) continue;
    requests[i].sources = &joined[taken++];
    requests[i].source_count = 1;
  }
  return CLN_OK;
}

/* Replaces each column of row numbers by the rows. */
static cln_status gather_sources(call_scope *call, request *requests, int64_t count) {
  gather_request *gathers = NULL;
  int64_t gather_count = 0;
  for (int64_t i = 0; i < count; i++) {
    if (requests[i].source_count > 1) TRY(join_sources(call, requests + i, count - i));
    const cln_column *rows = *requests[i].out;
    if (!requests[i].source_count) continue;
    const row_map map = {.indices = rows->values,
                         .rows = rows->length,
                         .source_rows = requests[i].source_rows,
                         .width = physical_width(rows->type->physical),
                         .has_nulls = requests[i].value->may_be_null};
    CALL_PUSH(call, gathers, gather_count,
              (gather_request){map, requests[i].sources, requests[i].out, 1});
  }
  return gather_count ? gather_many(call, gathers, gather_count) : CLN_OK;
}

/* ---- One stage ---- */

/* The column that a term only reads, if its buffers can be the result's. */
static const cln_column *unchanged_column(const term *value) {
  const term *load = value->dictionary && is_load(value) ? value->operands[0] : value;
  if (load->opcode != DO_LOAD) return NULL;
  const cln_type *stored = (*load->column)->type;
  return value->dictionary || stored->physical == value->type->physical ? *load->column : NULL;
}

/* Gives `*root` if a program is needed. */
static cln_status plan_request(builder *b, request *wanted, const term **root) {
  const term *value = wanted->value;
  const cln_column *unchanged = unchanged_column(value);
  *root = unchanged ? NULL : value;
  if (unchanged) {
    *wanted->out = unchanged;
    return CLN_OK;
  }
  if (!is_gathered(value)) return CLN_OK;
  const cln_type *type = value->dictionary ? value->dictionary : value->type;
  const term *rows = chosen_row(b, wanted, value);
  if (rows->may_be_null) rows = choice_term(b, RULE_COALESCE, rows, integer_term(b, -1), NULL);
  *root = retyped(b, rows, index_type(call_index_width(b->call, wanted->source_rows)));
  TRY(b->status);
  if (wanted->source_count) return CLN_OK;
  const cln_column *nulls = NULL;
  int64_t first = 0;
  TRY(column_of_nulls(b->call, type, 0, &nulls));
  return add_source(b->call, wanted, nulls, &first);
}

/* Makes the result, and points `job` at it. */
static cln_status add_result(call_scope *call, request *wanted, const term *root,
                             program_job *job) {
  cln_column *column = NULL;
  TRY((wanted->destination ? column_new : column_new_flat)(call, root->type, wanted->rows,
                                                           &column));
  if (wanted->destination) column_set_buffer(column, BUFFER_VALUES, NULL, wanted->destination);
  *wanted->out = column;
  wanted->job = job;
  job->rows = wanted->rows;
  job->values = (void *)column->values;
  job->fault = root->may_fail ? &wanted->fault : NULL;
  job->physical = (uint8_t)root->type->physical;
  if (!root->may_be_null) return CLN_OK;
  job->null_count = &column->null_count;
  return column_allocate(call, column, BUFFER_VALIDITY, bitmap_bytes(job->rows), &job->validity);
}

/* Appends a model's program to code that has room, and turns its loads to the request's columns. */
static void copy_program(const request *model, int64_t inputs_later, program_code *code,
                         program_job *job) {
  const int64_t words_later = code->count - job->first_word;
  /* NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): a model with a job has code. */
  memcpy(code->words + code->count, code->words + job->first_word, (size_t)job->words * 8);
  job->first_word = code->count;
  code->count += job->words;
  for (int64_t i = model->first_load; i < model->load_end; i++) {
    column_view *view = (column_view *)(code->words + code->loads[i].word + words_later);
    const cln_column *column = code->loads[i].input[inputs_later].column;
    view->values = column->values;
    view->offsets = column->offsets;
    view->validity = column->null_count ? column->validity : NULL;
    view->offset = column->offset;
    view->span_end = column->span_end;
    view->offset_width = (uint8_t)column->offset_width;
  }
}

/* Plans the requests that have a model, once the models have their programs. */
static cln_status follow_models(builder *b, request *requests, int64_t count, program_code *code,
                                program_job *jobs, int64_t *job_count) {
  int64_t words = code->count;
  for (const request *each = requests; each < requests + count; each++) {
    const program_job *model = each->after_model ? each[-each->after_model].job : NULL;
    if (!model) continue;
    words += model->words;
    TRY(count_instructions(b, each->value));
  }
  if (code->words && words > code->count) {
    const uint64_t *of_models = code->words;
    CALL_ARRAY(b->call, code->words, words);
    memcpy(code->words, of_models, (size_t)code->count * 8);
  }
  for (request *each = requests; each < requests + count; each++) {
    if (!each->after_model) continue;
    const request *model = each - each->after_model;
    const int64_t later = each->after_model * b->inputs.count;
    const term *root = each->value;
    if (!model->job) {
      *each->out =
          root->loads_input ? ((const expression_input *)root->column)[later].column : *model->out;
      continue;
    }
    program_job *job = &jobs[(*job_count)++];
    *job = *model->job;
    TRY(add_result(b->call, each, root, job));
    copy_program(model, later, code, job);
  }
  return CLN_OK;
}

/* Stops early if a request gets a fault, and gives its number in `*faulty`. */
static cln_status run_requests(builder *b, request *requests, int64_t count, int64_t *faulty) {
  call_scope *call = b->call;
  program_code code = {0};
  program_job *jobs = NULL;
  int64_t job_count = 0;
  CALL_ARRAY(call, jobs, count);
  for (int64_t i = 0; i < count; i++) {
    const term *root = NULL;
    requests[i].fault = -1;
    if (!requests[i].after_model) TRY(plan_request(b, &requests[i], &root));
    if (!root) continue;
    TRY(add_result(call, &requests[i], root, &jobs[job_count]));
    requests[i].first_load = code.load_count;
    TRY(emit_program(b, root, &code, &jobs[job_count++]));
    requests[i].load_end = code.load_count;
  }
  TRY(follow_models(b, requests, count, &code, jobs, &job_count));
  if (job_count) TRY(call->backend->expression->run(call, code.words, code.count, jobs, job_count));
  TRY(call_wait(call));
  for (*faulty = 0; *faulty < count; ++*faulty)
    if (requests[*faulty].fault >= 0) return CLN_OK;
  *faulty = -1;
  TRY(gather_sources(call, requests, count));
  for (int64_t i = 0; i < count; i++) {
    const cln_column **out = requests[i].out;
    const cln_type *type = requests[i].value->type;
    if ((*out)->type != type && !(*out)->type->info.child_count)
      TRY(column_alias(call, *out, type, (cln_column **)out));
  }
  return CLN_OK;
}

/* ---- Columns that cannot be fused ---- */

static cln_status plan_order(call_scope *call, const cln_column *const *pair,
                             const cln_column **out, order_nested_args *job) {
  const cln_column **sides = NULL;
  TRY(decode_dictionaries(call, pair, 2, &sides));
  for (int side = 0; side < 2; side++) {
    key_plan plan;
    TRY(keys_flatten(call, &sides[side], &sides[1], 1, &(key_rules){0}, &plan));
    TRY(keys_commit(call, &plan));
    job->sides[side] = plan.keys;
  }
  cln_column *order = NULL;
  TRY(column_new_flat(call, cln_type_of(CLN_INT8), pair[0]->length, &order));
  *out = order;
  job->out = (int8_t *)order->values;
  return column_validity_job(call, order, &job->job);
}

/* Makes the columns of one stage, which `list` starts with. */
static cln_status prepare(builder *b, prepared *list) {
  call_scope *call = b->call;
  request *requests = NULL;
  print_request *prints = NULL;
  order_nested_args *orders = NULL;
  int64_t count = 0, print_count = 0, order_count = 0, faulty = 0;
  for (prepared *each = list; each; each = each->next)
    for (int i = 0; i < 2 && each->inputs[i]; i++)
      CALL_PUSH(call, requests, count,
                (request){.value = each->inputs[i], .rows = each->rows, .out = &each->made[i]});
  TRY(run_requests(b, requests, count, &faulty));
  for (prepared *each = list; each; each = each->next) {
    if (each->kind == PREPARED_TEXT)
      CALL_PUSH(call, prints, print_count, (print_request){each->made[0], each->type, each->made});
    if (each->kind != PREPARED_ORDER) continue;
    CALL_PUSH(call, orders, order_count, (order_nested_args){0});
    TRY(plan_order(call, each->made, each->made, &orders[order_count - 1]));
  }
  if (order_count) TRY(EACH_ROW(call, order_nested, orders, order_count));
  if (print_count) TRY(print_columns(call, prints, print_count));
  return call_wait(call);
}

cln_status run_terms(builder *b, const term *const *terms, int64_t count, const cln_column **out,
                     expression_fault *fault) {
  prepared **stages = NULL;
  int64_t stage_count = 0;
  for (const prepared *each = b->prepared; each; each = each->next)
    stage_count = max_i64(stage_count, each->stage + 1);
  CALL_ARRAY(b->call, stages, stage_count);
  while (b->prepared) {
    prepared *each = b->prepared;
    b->prepared = each->next;

    each->next = stages[each->stage];
    stages[each->stage] = each;
  }
  for (int64_t i = 0; i < stage_count; i++) TRY(prepare(b, stages[i]));
  request *requests = NULL;
  CALL_ARRAY(b->call, requests, count);
  char *destination = b->destination;
  for (int64_t i = 0; i < count; i++) {
    requests[i] = (request){.value = terms[i],
                            .rows = b->inputs.rows,
                            .out = &out[i],
                            .after_model = b->after_model ? b->after_model[i] : 0,
                            .destination = destination};
    if (destination) destination += b->inputs.rows * physical_width(terms[i]->type->physical);
  }
  TRY(run_requests(b, requests, count, &fault->expression));
  if (fault->expression >= 0) fault->row = requests[fault->expression].fault;
  return CLN_OK;
}
