/* Types and fields, to and from ArrowSchema. */
#include <stdlib.h>

#include "arrow/arrow.h"

/* Metadata is a count of pairs, then each key and value after its size. */
static cln_status read_field(const ArrowSchema *schema, cln_field *out) {
  *out = (cln_field){.name = schema->name,
                     .metadata = schema->metadata,
                     .required = !(schema->flags & ARROW_FLAG_NULLABLE)};
  if (!schema->metadata) return CLN_OK;
  int32_t pairs = 0;
  memcpy(&pairs, schema->metadata, sizeof pairs);
  REQUIRE_DATA(pairs >= 0, "a field's metadata has a negative count");
  out->metadata_size = sizeof pairs;
  for (int64_t i = 0; i < 2 * (int64_t)pairs; i++) {
    int32_t size = 0;
    memcpy(&size, schema->metadata + out->metadata_size, sizeof size);
    REQUIRE_DATA(size >= 0, "a field's metadata has a negative size");
    out->metadata_size += (int64_t)sizeof size + size;
  }
  return CLN_OK;
}

static cln_status check_schema(const ArrowSchema *schema) {
  REQUIRE_DATA(schema && schema->release, "an Arrow schema is missing or was released");
  REQUIRE_DATA(schema->format, "an Arrow schema has no format");
  REQUIRE_DATA(schema->n_children == 0 || (schema->n_children > 0 && schema->children),
               "an Arrow schema's children are NULL, or their count is negative");
  REQUIRE(schema->n_children <= CLN_MAX_COLUMNS, CLN_NOT_SUPPORTED,
          "an Arrow schema has more than %d fields", CLN_MAX_COLUMNS);
  return CLN_OK;
}

static cln_status read_info(const ArrowSchema *schema, cln_type_info *info) {
  TRY(check_schema(schema));
  TRY(format_parse(schema->format, info));
  info->child_count = (int32_t)schema->n_children;
  info->ordered = schema->flags & ARROW_FLAG_MAP_KEYS_SORTED;
  if (!schema->dictionary) return CLN_OK;
  REQUIRE_DATA(schema->n_children == 0, "dictionary indices cannot have children");
  *info = (cln_type_info){.id = CLN_DICTIONARY,
                          .index = info->id,
                          .ordered = schema->flags & ARROW_FLAG_DICTIONARY_ORDERED,
                          .child_count = 1};
  return CLN_OK;
}

/* `depth` and `nodes` are checked on the way down, so a schema with a cycle ends too. */
static cln_status read_type(const ArrowSchema *schema, int depth, int64_t *nodes, cln_type **out) {
  REQUIRE(depth <= CLN_MAX_DEPTH, CLN_NOT_SUPPORTED, "a type is nested more than %d levels deep",
          CLN_MAX_DEPTH);
  REQUIRE(++*nodes <= CLN_MAX_COLUMNS, CLN_NOT_SUPPORTED,
          "an Arrow schema has more than %d fields, counting nested ones", CLN_MAX_COLUMNS);
  cln_type_info info;
  TRY(read_info(schema, &info));
  cln_field *fields = calloc((size_t)info.child_count + 1, sizeof *fields + sizeof(cln_type *));
  REQUIRE(fields, CLN_OUT_OF_MEMORY, "out of host memory for a type");
  cln_type **children = (cln_type **)(fields + info.child_count);
  cln_status status = CLN_OK;
  for (int32_t i = 0; i < info.child_count && status == CLN_OK; i++) {
    const ArrowSchema *child = schema->dictionary ? schema->dictionary : schema->children[i];
    status = read_type(child, depth + 1, nodes, &children[i]);
    if (status == CLN_OK) status = read_field(child, &fields[i]);
  }
  info.children = (const cln_type *const *)children;
  info.fields = fields;
  if (status == CLN_OK) status = cln_type_create(&info, out);
  for (int32_t i = 0; i < info.child_count; i++) cln_type_release(children[i]);
  free(fields);
  return status == CLN_INVALID_ARGUMENT || status == CLN_TYPE_ERROR ? CLN_INVALID_DATA : status;
}

cln_status cln_type_import(const ArrowSchema *schema, cln_type **out) {
  REQUIRE_GIVEN(schema);
  REQUIRE_GIVEN(out);
  int64_t nodes = 0;
  return read_type(schema, 1, &nodes, out);
}

static cln_status read_table_fields(call_scope *call, const ArrowSchema *schema,
                                    const table_schema **out) {
  cln_field root, *fields = NULL;
  TRY(read_field(schema, &root));
  CALL_ARRAY(call, fields, schema->n_children);
  for (int64_t i = 0; i < schema->n_children; i++) TRY(read_field(schema->children[i], &fields[i]));
  return schema_make(call, &root, fields, schema->n_children, out);
}

cln_status schema_import(call_scope *call, const ArrowSchema *schema, bool as_table,
                         arrow_columns *out) {
  REQUIRE_GIVEN(schema);
  TRY(check_schema(schema));
  REQUIRE(!as_table || strcmp(schema->format, "+s") == 0, CLN_TYPE_ERROR,
          "a table is an Arrow struct, but the format is \"%s\"", schema->format);
  *out = (arrow_columns){.count = as_table ? schema->n_children : 1};
  const ArrowSchema **schemas = NULL;
  CALL_ARRAY(call, schemas, out->count);
  CALL_ARRAY(call, out->types, out->count);
  out->schemas = schemas;
  int64_t nodes = 0;
  for (int64_t i = 0; i < out->count; i++) {
    schemas[i] = as_table ? schema->children[i] : schema;
    cln_type *type = NULL;
    TRY(read_type(schemas[i], 1, &nodes, &type));
    TRY(call_own(call, &type->header));
    out->types[i] = type;
  }
  return as_table ? read_table_fields(call, schema, &out->fields) : CLN_OK;
}

/* Each exported node has one allocation of its own, so a consumer may move any of them. */
static void release_schema(ArrowSchema *schema) {
  for (int64_t i = 0; i < schema->n_children; i++)
    if (schema->children[i]->release) schema->children[i]->release(schema->children[i]);
  if (schema->dictionary && schema->dictionary->release)
    schema->dictionary->release(schema->dictionary);
  free(schema->private_data);
  schema->release = NULL;
}

/* Writes one node, with room for its children. */
static cln_status write_node(const cln_type_info *info, const cln_field *field, ArrowSchema *out) {
  const size_t count = (size_t)info->child_count, format_bytes = format_print(info, NULL, 0) + 1;
  ArrowSchema *children = calloc(1, count * (sizeof *children + sizeof(ArrowSchema *)) +
                                        format_bytes + field_text_bytes(field));
  REQUIRE(children, CLN_OUT_OF_MEMORY, "out of host memory for a schema");
  ArrowSchema **pointers = (ArrowSchema **)(children + count);
  for (size_t i = 0; i < count; i++) pointers[i] = &children[i];
  char *format = (char *)(pointers + count), *text = format + format_bytes;
  format_print(info, format, format_bytes);
  const cln_field copy = field_copy(field, &text);
  const bool dictionary = info->id == CLN_DICTIONARY;
  const int ordered = dictionary ? ARROW_FLAG_DICTIONARY_ORDERED : ARROW_FLAG_MAP_KEYS_SORTED;
  *out = (ArrowSchema){
      .format = format,
      .name = copy.name,
      .metadata = copy.metadata_size ? copy.metadata : NULL,
      .flags = (field->required ? 0 : ARROW_FLAG_NULLABLE) | (info->ordered ? ordered : 0),
      .n_children = dictionary ? 0 : info->child_count,
      .children = pointers,
      .dictionary = dictionary ? children : NULL,
      .release = release_schema,
      .private_data = children,
  };
  return CLN_OK;
}

/* A table's children are its columns, and `info` then gives only their count. */
static cln_status write_schema(const cln_type_info *info, const cln_table *table,
                               const cln_field *field, ArrowSchema *out) {
  ArrowSchema schema;
  TRY(write_node(info, field, &schema));
  for (int32_t i = 0; i < info->child_count; i++) {
    const cln_type *child = table ? table->columns[i]->type : info->children[i];
    const cln_status status =
        write_schema(&child->info, NULL, table ? cln_table_field(table, i) : &info->fields[i],
                     schema.children[i]);
    if (status == CLN_OK) continue;
    release_schema(&schema);
    return status;
  }
  *out = schema;
  return CLN_OK;
}

cln_status cln_type_export(const cln_type *type, ArrowSchema *schema) {
  REQUIRE_GIVEN(type);
  REQUIRE_GIVEN(schema);
  return write_schema(&type->info, NULL, &(cln_field){0}, schema);
}

cln_status schema_export_table(const cln_table *table, ArrowSchema *out) {
  const cln_type_info info = {.id = CLN_STRUCT, .child_count = (int32_t)table->count};
  cln_field root = table->schema->root;
  root.required = true;
  return write_schema(&info, table, &root, out);
}
