/* The public imports of one array. Each releases the array, whether or not it succeeds. */
#include <stdio.h>

#include "arrow/arrow.h"

/* Where an import's result goes: one of the two is set. */
typedef struct destination {
  cln_column **column;
  cln_table **table;
} destination;

static cln_status check_device(const ArrowDeviceArray *source) {
  const ArrowDeviceType type = source->device_type;
  REQUIRE(type == ARROW_DEVICE_CPU || type == ARROW_DEVICE_CUDA || type == ARROW_DEVICE_CUDA_HOST ||
              type == ARROW_DEVICE_CUDA_MANAGED,
          CLN_NOT_SUPPORTED, "the Arrow device type %d is not supported", type);
  return CLN_OK;
}

static bool can_reach(const cln_context *context, const ArrowDeviceArray *source) {
  if (source->device_type == ARROW_DEVICE_CPU) return true;
  if (source->device_type == ARROW_DEVICE_CUDA_HOST)
    return !source->sync_event || !context_on_host(context);
  return !context_on_host(context) && (source->device_type == ARROW_DEVICE_CUDA_MANAGED ||
                                       source->device_id == context->device.ordinal);
}

/* Replaces an array on another GPU by a host copy, made through a context on that GPU. */
static cln_status bring_to_host(call_scope *call, const ArrowSchema *schema,
                                ArrowDeviceArray *source, bool as_table) {
  char device[32];
  (void)snprintf(device, sizeof device, "cuda:%lld", (long long)max_i64(source->device_id, 0));
  cln_context *owner = NULL;
  TRY(cln_context_create(&(cln_context_options){.device = device}, &owner));
  TRY(call_own(call, &owner->header));
  source->device_id = owner->device.ordinal;
  cln_column *column = NULL;
  cln_table *table = NULL;
  TRY(as_table ? cln_table_import_device(owner, schema, source, NULL, &table)
               : cln_column_import_device(owner, schema, source, NULL, &column));
  *source = (ArrowDeviceArray){.device_type = ARROW_DEVICE_CPU};
  const cln_status status = as_table ? cln_table_export(owner, table, NULL, &source->array)
                                     : cln_column_export(owner, column, NULL, &source->array);
  cln_table_release(table);
  cln_column_release(column);
  return status;
}

static cln_status import_source(call_scope *call, const ArrowSchema *schema,
                                ArrowDeviceArray *source, cln_import_options options,
                                destination out) {
  REQUIRE(out.column || out.table, CLN_INVALID_ARGUMENT, "`out` is NULL");
  REQUIRE(source->array.release, CLN_INVALID_ARGUMENT, "`array` is NULL or was released");
  TRY(check_device(source));
  arrow_columns layout;
  TRY(schema_import(call, schema, out.table, &layout));
  if (!can_reach(call->context, source)) TRY(bring_to_host(call, schema, source, out.table));
  imported_batch made;
  TRY(import_columns(call, &layout, source, options, (imported_batch){0}, &made));
  if (!out.table) return column_result(call, made.columns[0], out.column);
  return table_result(call, layout.fields, made.columns, layout.count, source->array.length,
                      out.table);
}

/* `device` is NULL for a plain host array. `name` labels the call in a profile. */
static cln_status import_array(cln_context *context, const char *name, const ArrowSchema *schema,
                               ArrowArray *array, const ArrowDeviceArray *device,
                               const cln_import_options *options, destination out) {
  ArrowDeviceArray source = device ? *device : (ArrowDeviceArray){.device_type = ARROW_DEVICE_CPU};
  if (array) {
    source.array = *array;
    array->release = NULL;
  }
  call_scope call;
  cln_status status = call_begin(&call, context, name);
  if (status == CLN_OK)
    status = import_source(&call, schema, &source, OPTIONS(cln_import_options, options), out);
  status = call_end(&call, status);
  array_release(&source.array);
  return status;
}

cln_status cln_column_import(cln_context *context, const ArrowSchema *schema, ArrowArray *array,
                             const cln_import_options *options, cln_column **out) {
  return import_array(context, __func__, schema, array, NULL, options,
                      (destination){.column = out});
}

cln_status cln_column_import_device(cln_context *context, const ArrowSchema *schema,
                                    ArrowDeviceArray *array, const cln_import_options *options,
                                    cln_column **out) {
  return import_array(context, __func__, schema, (ArrowArray *)array, array, options,
                      (destination){.column = out});
}

cln_status cln_table_import(cln_context *context, const ArrowSchema *schema, ArrowArray *array,
                            const cln_import_options *options, cln_table **out) {
  return import_array(context, __func__, schema, array, NULL, options, (destination){.table = out});
}

cln_status cln_table_import_device(cln_context *context, const ArrowSchema *schema,
                                   ArrowDeviceArray *array, const cln_import_options *options,
                                   cln_table **out) {
  return import_array(context, __func__, schema, (ArrowArray *)array, array, options,
                      (destination){.table = out});
}
