/* The operations. Java has checked that every handle is alive, and the engine checks the rest. */
#include "binding.h"

NATIVE(jlongArray, select, jlong context, jlong table, jlongArray columns) {
  int64_t count = 0;
  SCOPED int64_t *indices = copy_longs(env, columns, &count);
  if (!indices) return NULL;
  RETURN_TABLE(cln_table_select, at(table), indices, count);
}

NATIVE(jlongArray, concatenate, jlong context, jlongArray addresses) {
  int64_t count = 0;
  SCOPED const cln_table **tables = copy_longs(env, addresses, &count);
  if (!tables) return NULL;
  RETURN_TABLE(cln_concatenate, tables, count);
}

NATIVE(jlongArray, explode, jlong context, jlong table, jint column, jboolean outer,
       jboolean positions) {
  const cln_explode_options options = {.outer = outer, .positions = positions};
  RETURN_TABLE(cln_explode, at(table), column, &options);
}

NATIVE(jlongArray, split, jlong context, jlong table, jlongArray rows) {
  int64_t count = 0;
  SCOPED int64_t *cuts = copy_longs(env, rows, &count);
  SCOPED cln_table **parts = cuts ? allocate(env, count + 1, sizeof *parts) : NULL;
  if (!parts) return NULL;
  return table_results(env, context, cln_split(at(context), at(table), cuts, count, parts), parts,
                       count + 1);
}

NATIVE(jlongArray, filter, jlong context, jlong table, jlong mask) {
  RETURN_TABLE(cln_filter, at(table), at(mask));
}

NATIVE(jlongArray, gather, jlong context, jlong table, jlong map) {
  RETURN_TABLE(cln_gather, at(table), at(map));
}

NATIVE(jlongArray, join, jlong context, jlong left, jlong right, jint kind, jboolean nulls_match) {
  static const cln_field names[] = {{.name = "left"}, {.name = "right"}};
  const cln_join_options options = {.match.nulls_match = nulls_match};
  cln_column *maps[2] = {0};
  cln_table *pairs = NULL;
  cln_status status = cln_join(at(context), at(left), at(right), kind, &options, maps, maps + 1);
  if (status == CLN_OK)
    status = cln_table_create(at(context), (const cln_column **)maps, names, 2, &pairs);
  cln_column_release(maps[0]);
  cln_column_release(maps[1]);
  return table_results(env, context, status, &pairs, 1);
}

NATIVE(jlongArray, membership, jlong context, jlong left, jlong right, jboolean anti,
       jboolean nulls_match) {
  const cln_match_options options = {.nulls_match = nulls_match};
  RETURN_COLUMN(cln_membership_join, at(left), at(right), anti ? CLN_ANTI : CLN_SEMI, &options);
}

NATIVE(jlongArray, containsRows, jlong context, jlong haystack, jlong needles,
       jboolean nulls_match) {
  const cln_match_options options = {.nulls_match = nulls_match};
  RETURN_COLUMN(cln_table_contains, at(haystack), at(needles), &options);
}

NATIVE(jlongArray, containsColumn, jlong context, jlong haystack, jlong needles) {
  RETURN_COLUMN(cln_column_contains, at(haystack), at(needles), NULL);
}

NATIVE(jboolean, containsScalar, jlong context, jlong haystack, jlong needle) {
  bool found = false;
  succeeded(env, cln_scalar_contains(at(context), at(haystack), at(needle), NULL, &found));
  return found;
}

/* `requests` has a column and an operation for each. */
static cln_aggregate *copy_aggregates(JNIEnv *env, jlongArray requests, int64_t *count) {
  SCOPED int64_t *pairs = copy_longs(env, requests, count);
  *count /= 2;
  cln_aggregate *aggregates = pairs ? allocate(env, *count, sizeof *aggregates) : NULL;
  for (int64_t i = 0; aggregates && i < *count; i++)
    aggregates[i] = (cln_aggregate){.column = pairs[2 * i], .op = pairs[2 * i + 1]};
  return aggregates;
}

/* Takes over both tables. */
static jlongArray side_by_side(JNIEnv *env, jlong context, cln_table *left, cln_table *right) {
  const int64_t split = cln_table_column_count(left), count = split + cln_table_column_count(right);
  SCOPED const cln_column **columns = allocate(env, count, sizeof *columns);
  SCOPED cln_field *fields = columns ? allocate(env, count, sizeof *fields) : NULL;
  jlongArray result = NULL;
  if (fields) {
    for (int64_t i = 0; i < count; i++) {
      columns[i] = i < split ? cln_table_column(left, i) : cln_table_column(right, i - split);
      fields[i] = *(i < split ? cln_table_field(left, i) : cln_table_field(right, i - split));
    }
    cln_table *both = NULL;
    const cln_status status = cln_table_create(at(context), columns, fields, count, &both);
    result = table_results(env, context, status, &both, 1);
  }
  cln_table_release(left);
  cln_table_release(right);
  return result;
}

NATIVE(jlongArray, groupBy, jlong context, jlong keys, jlong values, jlongArray requests,
       jint order) {
  int64_t count = 0;
  SCOPED cln_aggregate *aggregates = copy_aggregates(env, requests, &count);
  const cln_groupby_options options = {.order = order};
  cln_table *groups = NULL, *results = NULL;
  if (!aggregates || !succeeded(env, cln_groupby(at(context), at(keys), at(values), aggregates,
                                                 count, &options, &groups, &results)))
    return NULL;
  return side_by_side(env, context, groups, results);
}

NATIVE(jobjectArray, reduce, jlong context, jlong table, jlongArray requests) {
  int64_t count = 0;
  SCOPED cln_aggregate *aggregates = copy_aggregates(env, requests, &count);
  SCOPED cln_scalar *results = aggregates ? allocate(env, count, sizeof *results) : NULL;
  if (!results ||
      !succeeded(env, cln_reduce(at(context), at(table), aggregates, count, NULL, results)))
    return NULL;
  return new_scalars(env, results, count);
}

NATIVE(jobject, reduceColumn, jlong context, jlong column, jint op) {
  cln_scalar result;
  const cln_status status = cln_column_reduce(at(context), at(column), op, NULL, &result);
  return succeeded(env, status) ? new_scalar(env, &result) : NULL;
}

/* Bit 0 of a key's flags is "descending", and bit 1 "nulls first". */
NATIVE(jlongArray, sort, jlong context, jlong table, jlong keys, jlongArray key_flags) {
  int64_t count = 0;
  SCOPED int64_t *flags = copy_longs(env, key_flags, &count);
  SCOPED cln_sort_key *order = flags ? allocate(env, count, sizeof *order) : NULL;
  if (!order) return NULL;
  for (int64_t i = 0; i < count; i++) order[i] = (cln_sort_key){flags[i] & 1, flags[i] & 2};
  if (table) {
    RETURN_TABLE(cln_sort, at(table), at(keys), order, false);
  }
  RETURN_COLUMN(cln_sorted_order, at(keys), order, false);
}

NATIVE(jlongArray, hashPartition, jlong context, jlong table, jlong keys, jint count) {
  /* The engine refuses a bad count before it writes anything. */
  const int64_t room = count > 0 && count <= CLN_MAX_PARTS ? count : 0;
  SCOPED int64_t *starts = allocate(env, room + 1, sizeof *starts);
  SCOPED cln_range *ranges = starts ? allocate(env, room, sizeof *ranges) : NULL;
  SCOPED cln_table **parts = ranges ? allocate(env, room, sizeof *parts) : NULL;
  cln_table *whole = NULL;
  if (!parts || !succeeded(env, cln_hash_partition(at(context), at(table), at(keys), count, NULL,
                                                   &whole, starts)))
    return NULL;
  for (int64_t i = 0; i < room; i++) ranges[i] = (cln_range){starts[i], starts[i + 1]};
  const cln_status status = cln_slice(at(context), whole, ranges, room, parts);
  cln_table_release(whole);
  return table_results(env, context, status, parts, room);
}

NATIVE(jlongArray, replace, jlong context, jlong column, jbyteArray target, jbyteArray replacement,
       jlong limit) {
  SCOPED char *from = copy_bytes(env, target);
  SCOPED char *to = from ? copy_bytes(env, replacement) : NULL;
  if (!to) return NULL;
  RETURN_COLUMN(cln_text_replace, at(column), (cln_text){from, (*env)->GetArrayLength(env, target)},
                (cln_text){to, (*env)->GetArrayLength(env, replacement)}, limit);
}
