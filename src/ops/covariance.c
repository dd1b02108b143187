/* Covariances and correlations of all pairs of columns.
 *
 * A first pass gives each column's moments. If no value is missing, every pair then needs one sum
 * of products about those means. Otherwise each pair has its own rows, and so its own moments.
 */
#include "ops/ops.h"
#include "reshape_backend.h"

enum { LEAST_CHUNK_ROWS = 1024, MOST_TASKS = 1 << 19 };

static cln_status as_doubles(call_scope *call, const cln_table *table, chunked_columns *out) {
  const double **values = NULL;
  read_doubles_args *jobs = NULL;
  int64_t job_count = 0;
  CALL_ARRAY(call, values, table->count);
  for (int64_t i = 0; i < table->count; i++) {
    const cln_column *column = table->columns[i];
    REQUIRE(type_between(column->type, CLN_NULL, CLN_FLOAT64), CLN_TYPE_ERROR,
            "a covariance needs booleans, integers or floats, not %s", cln_type_name(column->type));
    if (type_is(column->type, CLN_FLOAT64) && !column->null_count) {
      values[i] = (const double *)column->values + column->offset;
      continue;
    }
    read_doubles_args job = {.job.rows = table->rows, .view = column_view_of(column)};
    TRY(call_memory(call, table->rows, sizeof(double), &job.out));
    values[i] = job.out;
    CALL_PUSH(call, jobs, job_count, job);
  }
  TRY(EACH_ROW(call, read_doubles, jobs, job_count));
  out->count = table->count;
  out->rows = table->rows;
  return call->backend->stage(call, values, (size_t)table->count * sizeof *values,
                              (const void **)&out->values);
}

static chunked_columns cut_for(const call_scope *call, chunked_columns columns, int64_t results) {
  const int64_t least = call->context->forced.tiny_tiles ? 3 : LEAST_CHUNK_ROWS;
  columns.chunks = max_i64(1, min_i64(columns.rows / least, MOST_TASKS / results));
  return columns;
}

/* `partials` is the address of a pointer, which ends at one result for each pair. */
static cln_status merge_chunks(call_scope *call, int64_t pairs, int64_t chunks, bool plain_sums,
                               void **partials) {
  while (chunks > 1) {
    const int64_t merged = ceil_div(chunks, MERGED_AT_ONCE);
    merge_partials_args args = {.job.rows = pairs * merged,
                                .partials = *partials,
                                .chunks = chunks,
                                .merged = merged,
                                .plain_sums = plain_sums};
    TRY(call_memory(call, args.job.rows, plain_sums ? sizeof(double) : sizeof(comoments),
                    &args.out));
    TRY(EACH_ROW(call, merge_partials, &args, 1));
    *partials = args.out;
    chunks = merged;
  }
  return CLN_OK;
}

static cln_status find_moments(call_scope *call, chunked_columns columns, bool alone,
                               const comoments **out) {
  const int64_t count = columns.count, pairs = alone ? count : pair_number(0, count);
  pair_moments_args args = {.columns = cut_for(call, columns, pairs), .alone = alone};
  args.job.rows = (alone ? count : count * count) * args.columns.chunks;
  TRY(call_memory(call, pairs * args.columns.chunks, sizeof(comoments), &args.out));
  TRY(EACH_ROW(call, pair_moments, &args, 1));
  void *partials = args.out;
  TRY(merge_chunks(call, pairs, args.columns.chunks, false, &partials));
  *out = partials;
  return CLN_OK;
}

static cln_status find_products(call_scope *call, chunked_columns columns, const comoments *alone,
                                const double **out) {
  const int64_t pairs = columns.count * columns.count, side = ceil_div(columns.count, PAIR_TILE);
  tile_products_args args = {.columns = cut_for(call, columns, pairs / 4 + 1), .alone = alone};
  args.job.rows = side * side * args.columns.chunks;
  TRY(call_memory(call, pairs * args.columns.chunks, sizeof(double), &args.out));
  TRY(EACH_ROW(call, tile_products, &args, 1));
  void *partials = args.out;
  TRY(merge_chunks(call, pairs, args.columns.chunks, true, &partials));
  *out = partials;
  return CLN_OK;
}

static cln_status sum_pairs(call_scope *call, chunked_columns columns, finish_pairs_args *sums) {
  TRY(find_moments(call, columns, true, &sums->alone));
  int64_t incomplete = 0;
  const is_whole_args check = {.job = {.rows = columns.count, .zeros = &incomplete},
                               .alone = sums->alone,
                               .column_rows = columns.rows};
  TRY(EACH_ROW(call, is_whole, &check, 1));
  TRY(call_wait(call));
  return incomplete ? find_moments(call, columns, false, &sums->pairs)
                    : find_products(call, columns, sums->alone, &sums->products);
}

static cln_status covariance(call_scope *call, const cln_table *table,
                             cln_covariance_options options, cln_table **out) {
  TRY(table_check(call, table));
  const int64_t count = table->count;
  if (count == 0) return table_result(call, NULL, NULL, 0, 0, out);
  chunked_columns columns = {.missing_from = bits_of_double(INFINITY) + !options.skip_infinite};
  TRY(as_doubles(call, table, &columns));
  finish_pairs_args sums = {.job.rows = count,
                            .ddof = (double)options.ddof,
                            .min_count = (double)options.min_count,
                            .correlation = options.correlation};
  TRY(sum_pairs(call, columns, &sums));

  const cln_column **results = NULL;
  finish_pairs_args *jobs = NULL;
  CALL_ARRAY(call, results, count);
  CALL_ARRAY(call, jobs, count);
  for (int64_t i = 0; i < count; i++) {
    cln_column *result = NULL;
    TRY(column_new_flat(call, cln_type_of(CLN_FLOAT64), count, &result));
    results[i] = result;
    jobs[i] = sums;
    jobs[i].column = i;
    jobs[i].out = (double *)result->values;
  }
  TRY(EACH_ROW(call, finish_pairs, jobs, count));
  return table_result(call, NULL, results, count, count, out);
}

cln_status cln_covariance(cln_context *context, const cln_table *table,
                          const cln_covariance_options *options, cln_table **out) {
  RUN_CALL(context, covariance(call, table, OPTIONS(cln_covariance_options, options), out));
}
