/* Plans the levels of row/window/slide.h. Totals are made from the lowest level up, and windows
 * from the highest down, with one launch a level for all the columns. */
#include "ops/values.h"
#include "ops/window/window.h"

enum { MOST_LEVELS = 22 }; /* Each has an eighth of the rows of the one below. */

typedef struct slide_level {
  chunk_total_args *totals;
  slide_args *slides;
  int64_t total_count, slide_count;
} slide_level;

typedef struct slide_work {
  slide_level levels[MOST_LEVELS];
  accumulate_job *walks;
  gather_request *picks;
  int64_t walk_count, pick_count;
} slide_work;

/* Adds a level, and those above it that give its middles. */
static cln_status add_levels(call_scope *call, slide_level *level, slide_args slide) {
  slide.job.rows = ceil_div(slide.results, SLIDE_CHUNK);
  const window_backend *window = call->backend->window;
  if (middle_chunks(slide.length) && !(window->slides_alone && window->slides_alone(&slide))) {
    const running_shape shape = shape_of(slide.input.rule.fold, slide.input.rule.kind);
    const size_t bytes = (size_t)run_words(shape) * sizeof(uint64_t);
    chunk_total_args total = {.job.rows = slide.input.count / SLIDE_CHUNK + 2,
                              .input = slide.input,
                              .phase = slide.lead & (SLIDE_CHUNK - 1)};
    slide_args above = {.input = slide.input,
                        .results = slide.job.rows,
                        .length = middle_chunks(slide.length),
                        .lead = (slide.lead - total.phase) / SLIDE_CHUNK};
    TRY(call_memory(call, total.job.rows, bytes, &total.out));
    TRY(call_memory(call, above.results, bytes, &above.out));
    above.input.totals = total.out;
    above.input.count = total.job.rows;
    slide.middles = above.out;
    CALL_PUSH(call, level->totals, level->total_count, total);
    TRY(add_levels(call, level + 1, above));
  }
  CALL_PUSH(call, level->slides, level->slide_count, slide);
  return CLN_OK;
}

static int64_t clamped(int128 value, int64_t limit) {
  return value > limit ? limit : value < -limit ? -limit : (int64_t)value;
}

/* A window that reaches past the column's ends is cut to them. */
static void set_window(slide_args *slide, const cln_window_function *function) {
  const int64_t rows = slide->results;
  slide->needs_own_value = function->op == CLN_CUMULATIVE;
  slide->lead = slide->needs_own_value ? 0 : clamped(function->lead, rows);
  const int64_t behind =
      slide->needs_own_value ? rows : clamped((int128)function->rows - 1 - function->lead, rows);
  slide->length = max_i64(0, behind + slide->lead + 1);
}

/* `out` gets the aggregate as planned, and `input` what it reads. */
static cln_status plan_input(call_scope *call, const slide_request *request, bool nan_is_null,
                             planned_aggregate *out, slide_input *input) {
  const cln_column *column = request->column, *planned = NULL;
  cln_aggregate asked = request->function.aggregate;
  asked.column = 0;
  input->finite_floats = request->function.finite_floats && column;
  if (column) TRY(dictionary_decode(call, column, &column));
  planned = column;
  if (input->finite_floats) {
    REQUIRE(type_is_number(column->type) || type_is(column->type, CLN_NULL), CLN_TYPE_ERROR,
            "a %s column cannot be read as floats", cln_type_name(column->type));
    if (type_is_decimal(column->type))
      TRY(cast_column(call, column, cln_type_of(CLN_FLOAT64), (cln_cast_options){0}, &column));
    TRY(stand_in_column(call, cln_type_of(CLN_FLOAT64), &planned));
    REQUIRE(asked.op < CLN_FIRST, CLN_INVALID_ARGUMENT, "first and last cannot read floats only");
  }
  aggregation plan;
  TRY(aggregation_plan(call, &planned, 1, &asked, 1, nan_is_null, true, &plan));
  *out = plan.aggregates[0];
  out->asked.column = request->function.aggregate.column;
  input->rule = out->rule;
  input->fold = out->job < 0 ? job_of_column(NULL, false) : plan.jobs[0];
  if (input->finite_floats && asked.op != CLN_SIZE) {
    input->fold.values = column_view_of(column);
    input->rule.kind = VALUE_FLOAT;
  }
  return CLN_OK;
}

/* The states before the stretches are windows over their totals. */
static cln_status add_stretches(call_scope *call, slide_work *work, const slide_args *slide) {
  const running_shape shape = shape_of(slide->input.rule.fold, slide->input.rule.kind);
  const size_t bytes = (size_t)run_words(shape) * sizeof(uint64_t);
  const int64_t stretches = ceil_div(slide->results, STRETCH_ROWS);
  accumulate_job job = {.input = slide->input,
                        .results = slide->out,
                        .validity = slide->validity,
                        .null_count = slide->job.total,
                        .fault = slide->job.fault};
  slide_args above = {.input = slide->input, .results = stretches, .length = stretches, .lead = -1};
  TRY(call_memory(call, 2 * stretches, bytes, &job.totals));
  job.before = above.out = job.totals + stretches * run_words(shape);
  above.input.totals = job.totals;
  above.input.count = stretches;
  CALL_PUSH(call, work->walks, work->walk_count, job);
  return stretches < 2 ? CLN_OK : add_levels(call, work->levels, above);
}

static cln_status add_request(call_scope *call, slide_work *work, const slide_request *request,
                              const planned_aggregate *aggregate, slide_args slide) {
  set_window(&slide, &request->function);
  if (aggregate->pick) {
    TRY(call_memory(call, slide.results, sizeof(int64_t), &slide.out));
    const row_map map = {.indices = slide.out,
                         .rows = slide.results,
                         .source_rows = slide.results,
                         .width = 8,
                         .has_nulls = true,
                         .ascending = true};
    CALL_PUSH(call, work->picks, work->pick_count,
              (gather_request){map, &aggregate->pick, request->out, 1});
  } else {
    cln_column *column = NULL;
    TRY(column_new_flat(call, aggregate->type, round_up(slide.results, 64), &column));
    column->length = slide.results;
    TRY(column_allocate(call, column, BUFFER_VALIDITY, bitmap_bytes(slide.results),
                        &slide.validity));
    slide.out = (void *)column->values;
    slide.job.total = &column->null_count;
    *request->out = column;
    if (slide.needs_own_value && can_accumulate(&slide.input))
      return add_stretches(call, work, &slide);
  }
  return add_levels(call, work->levels, slide);
}

cln_status slide_columns(call_scope *call, const slide_request *requests, int64_t count,
                         int64_t rows, const uint8_t *heads, bool nan_is_null) {
  slide_work work = {0};
  planned_aggregate *aggregates = NULL;
  int64_t *faults = NULL;
  CALL_ARRAY(call, aggregates, count);
  CALL_ARRAY(call, faults, count);
  for (int64_t i = 0; i < count; i++) {
    slide_args slide = {
        .job.fault = &faults[i], .input = {.heads = heads, .count = rows}, .results = rows};
    TRY(plan_input(call, &requests[i], nan_is_null, &aggregates[i], &slide.input));
    TRY(add_request(call, &work, &requests[i], &aggregates[i], slide));
  }
  const window_backend *window = call->backend->window;
  if (work.walk_count && rows > STRETCH_ROWS)
    TRY(window->accumulate(call, work.walks, work.walk_count, false));
  const slide_level *level = work.levels;
  for (; level->total_count; level++)
    TRY(EACH_ROW(call, chunk_total, level->totals, level->total_count));
  for (int64_t depth = level - work.levels; depth >= 0 && work.levels->slide_count; depth--)
    TRY(EACH_ROW(call, slide, work.levels[depth].slides, work.levels[depth].slide_count));
  if (work.walk_count) TRY(window->accumulate(call, work.walks, work.walk_count, true));
  if (work.pick_count) TRY(gather_many(call, work.picks, work.pick_count));
  TRY(call_wait(call));
  for (int64_t i = 0; i < count; i++)
    if (faults[i] >= 0) return aggregate_overflow(&aggregates[i]);
  return CLN_OK;
}
