/* Making, describing and releasing contexts, types, columns and tables. */
#include "binding.h"

#define LONGS(...) \
  new_longs(env, (jlong[]){__VA_ARGS__}, sizeof((jlong[]){__VA_ARGS__}) / sizeof(jlong))

NATIVE(jlong, createContext, jbyteArray device, jlong memory_limit, jint threads) {
  SCOPED char *name = device ? copy_bytes(env, device) : NULL;
  if (device && !name) return 0;
  const cln_context_options options = {
      .device = name, .memory_limit = (size_t)memory_limit, .threads = threads};
  cln_context *context = NULL;
  return succeeded(env, cln_context_create(&options, &context)) ? address_of(context) : 0;
}

NATIVE(void, releaseContext, jlong context) { cln_context_release(at(context)); }

NATIVE(jlongArray, contextTexts, jlong context) {
  return LONGS(address_of(cln_context_device(at(context))),
               address_of(cln_context_device_name(at(context))),
               address_of(cln_context_fallback_reason(at(context))));
}

NATIVE(jlongArray, counters, jlong context) {
  const cln_counters now = cln_context_counters(at(context));
  return LONGS(now.launches, now.waits, now.copies, now.allocations, now.bytes_in_use,
               now.peak_bytes);
}

NATIVE(void, trim, jlong context) { cln_context_trim(at(context)); }

NATIVE(jlong, createType, jint id, jint precision, jint scale, jint unit, jbyteArray zone) {
  SCOPED char *zone_name = zone ? copy_bytes(env, zone) : NULL;
  if (zone && !zone_name) return 0;
  const cln_type_info info = {
      .id = id, .precision = precision, .scale = scale, .unit = unit, .zone = zone_name};
  cln_type *type = NULL;
  return succeeded(env, cln_type_create(&info, &type)) ? address_of(type) : 0;
}

NATIVE(void, releaseType, jlong type) { cln_type_release(at(type)); }

NATIVE(jlongArray, describeType, jlong type) {
  const cln_type_info *info = cln_type_describe(at(type));
  const jlong head[] = {info->id,   info->precision,        info->scale,
                        info->unit, address_of(info->zone), info->list_size,
                        info->index};
  int64_t count = sizeof head / sizeof *head;
  SCOPED jlong *words = allocate(env, count + 2 * (int64_t)info->child_count, sizeof *words);
  if (!words) return NULL;
  memcpy(words, head, sizeof head);
  for (int32_t i = 0; i < info->child_count; i++) {
    words[count++] = address_of(info->fields[i].name);
    words[count++] = address_of(info->children[i]);
  }
  return new_longs(env, words, count);
}

NATIVE(jlong, columnType, jlong column) { return address_of(cln_column_type(at(column))); }

NATIVE(jlongArray, retainColumn, jlong context, jlong column) {
  cln_column *retained = cln_column_retain(at(column));
  return column_result(env, context, CLN_OK, &retained);
}

NATIVE(void, releaseColumn, jlong column) { cln_column_release(at(column)); }

NATIVE(jlongArray, createTable, jlong context, jlongArray addresses, jbyteArray terminated_names) {
  int64_t count = 0;
  SCOPED const cln_column **columns = copy_longs(env, addresses, &count);
  SCOPED char *names = columns ? copy_bytes(env, terminated_names) : NULL;
  SCOPED cln_field *fields = names ? allocate(env, count, sizeof *fields) : NULL;
  if (!fields) return NULL;
  for (int64_t i = 0; i < count; i++)
    fields[i].name = i ? strchr(fields[i - 1].name, '\0') + 1 : names;
  RETURN_TABLE(cln_table_create, columns, fields, count);
}

NATIVE(jlongArray, names, jlong table) {
  const int64_t count = cln_table_column_count(at(table));
  SCOPED jlong *names = allocate(env, count, sizeof *names);
  if (!names) return NULL;
  for (int64_t i = 0; i < count; i++) names[i] = address_of(cln_table_field(at(table), i)->name);
  return new_longs(env, names, count);
}

NATIVE(void, releaseTable, jlong table) { cln_table_release(at(table)); }
