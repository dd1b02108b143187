/* Data in and out. */
#include "operations.h"

static const cln_import_options copied = {.copy = true};

static cln_status then_release(struct ArrowSchema *schema, cln_status status) {
  schema->release(schema);
  return status;
}

OPERATION(import) { return sample_import(on, NEW(table)); }

OPERATION(host_arrays) {
  static const int16_t values[] = {1, 2, 3};
  LET(column, column, cln_column_from_host, on, cln_type_of(CLN_INT16), 3, values, (uint8_t[]){7});
  STEP(cln_column_to_host(on, column, &made->numbers[0], (uint8_t *)&made->numbers[1]));
  STEP(cln_sequence(on, 5, -2, 70, NEW(column)));
  STEP(cln_context_follow_stream(on, NULL));
  STEP(cln_context_follow_device(on));
  return cln_context_synchronize(on);
}

OPERATION(scalars) {
  const cln_scalar text = {cln_type_of(CLN_STRING), true, .value.bytes = {"text", 4}};
  LET(column, repeated, cln_column_from_scalar, on, &text, 9);
  STEP(cln_column_get(on, repeated, 8, NEW(scalar)));
  STEP(cln_column_get(on, OF(CATEGORY), 3, NEW(scalar)));
  return cln_column_from_scalar(on, &(cln_scalar){.type = cln_column_type(OF(PAIR))}, 9,
                                NEW(column));
}

OPERATION(types) {
  const cln_type *pair = cln_column_type(OF(PAIR));
  LET(type, list, cln_type_create,
      &((cln_type_info){.id = CLN_LIST, .child_count = 1, .children = &pair}));
  struct ArrowSchema schema;
  STEP(cln_type_export(list, &schema));
  STEP(then_release(&schema, cln_type_import(&schema, NEW(type))));
  return cln_table_create(on, (const cln_column *[]){OF(KEY)}, &(cln_field){.name = "key"}, 1,
                          NEW(table));
}

BATCHED_OPERATION(round_trip) {
  struct ArrowSchema schema;
  struct ArrowArray array;
  LET(table, view, cln_slice, on, sample, &((cln_range){3, 150}), 1);
  STEP(cln_table_export(on, view, &schema, &array));
  return then_release(&schema, cln_table_import(on, &schema, &array, NULL, NEW(table)));
}

BATCHED_OPERATION(device_round_trip) {
  struct ArrowSchema schema;
  struct ArrowDeviceArray array;
  STEP(cln_table_export_device(on, sample, &schema, &array));
  return then_release(&schema, cln_table_import_device(on, &schema, &array, &copied, NEW(table)));
}

OPERATION(column_round_trips) {
  struct ArrowSchema schema;
  struct ArrowDeviceArray array;
  LET(column, view, cln_column_slice, on, OF(PAIR), ((cln_range){3, 150}));
  STEP(cln_column_export(on, view, &schema, &array.array));
  STEP(then_release(&schema, cln_column_import(on, &schema, &array.array, NULL, NEW(column))));
  STEP(cln_column_export_device(on, OF(LIST), &schema, &array));
  return then_release(&schema, cln_column_import_device(on, &schema, &array, &copied, NEW(column)));
}

/* The stream's own lack of memory reaches its reader as a failure of the source. */
BATCHED_OPERATION(stream_round_trip) {
  struct ArrowArrayStream stream;
  STEP(cln_table_export_stream(on, sample, &stream));
  const cln_status status = cln_table_import_stream(on, &stream, NULL, NEW(table));
  return status == CLN_SOURCE_ERROR && strstr(cln_last_error(), "memory") ? CLN_OUT_OF_MEMORY
                                                                          : status;
}

/* The packed bytes depend on the width of offsets, so they are left out of the outcome. */
BATCHED_OPERATION(pack) {
  cln_column *packed = NULL;
  STEP(cln_pack(on, sample, &packed));
  const cln_status status = cln_unpack(on, packed, NEW(table));
  cln_column_release(packed);
  return status;
}
