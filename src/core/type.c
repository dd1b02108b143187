#include "core/type.h"

#include <stdlib.h>

/* Id, name, layout, and whether the id alone makes a type. */
/* clang-format off */
#define TYPES(X) \
  X(CLN_NULL, "null", PHYSICAL_NULL, true) \
  X(CLN_BOOL, "bool", PHYSICAL_BIT, true) \
  X(CLN_INT8, "int8", PHYSICAL_I8, true) \
  X(CLN_INT16, "int16", PHYSICAL_I16, true) \
  X(CLN_INT32, "int32", PHYSICAL_I32, true) \
  X(CLN_INT64, "int64", PHYSICAL_I64, true) \
  X( CLN_UINT8, "uint8", PHYSICAL_U8, true) \
  X(CLN_UINT16, "uint16", PHYSICAL_U16, true) \
  X(CLN_UINT32, "uint32", PHYSICAL_U32, true) \
  X(CLN_UINT64, "uint64", PHYSICAL_U64, true) \
  X(CLN_FLOAT32, "float32", PHYSICAL_F32, true) \
  X(CLN_FLOAT64, "float64", PHYSICAL_F64, true) \
  X(CLN_DECIMAL32, "decimal32", PHYSICAL_I32, false) \
  X(CLN_DECIMAL64, "decimal64", PHYSICAL_I64, false) \
  X(CLN_DECIMAL128, "decimal128", PHYSICAL_I128, false) \
  X(CLN_DATE32, "date32", PHYSICAL_I32, true) \
  X(CLN_DATE64, "date64", PHYSICAL_I64, true) \
  X(CLN_TIME32, "time32", PHYSICAL_I32, false) \
  X(CLN_TIME64, "time64", PHYSICAL_I64, false) \
  X(CLN_TIMESTAMP, "timestamp", PHYSICAL_I64, false) \
  X(CLN_DURATION, "duration", PHYSICAL_I64, false) \
  X(CLN_STRING, "string", PHYSICAL_BYTES, true) \
  X(CLN_BINARY, "binary", PHYSICAL_BYTES, true) \
  X(CLN_LIST, "list", PHYSICAL_LIST, false) \
  X(CLN_FIXED_LIST, "fixed-size list", PHYSICAL_FIXED_LIST, false) \
  X(CLN_STRUCT, "struct", PHYSICAL_STRUCT, false) \
  X(CLN_MAP, "map", PHYSICAL_LIST, false) \
  X(CLN_DICTIONARY, "dictionary", PHYSICAL_NULL, false)
/* clang-format on */

static const struct {
  const char *name;
  bool plain;
  cln_type type;
} known[] = {
#define KNOWN_TYPE(type_id, name, layout, plain) \
  [type_id] = {                                  \
      name, plain, {.info = {.id = (type_id)}, .physical = (layout), .depth = 1, .nodes = 1}},
    TYPES(KNOWN_TYPE)
#undef KNOWN_TYPE
};

static bool is_known(cln_type_id id) { return (size_t)id < sizeof known / sizeof *known; }

const cln_type *cln_type_of(cln_type_id id) {
  return is_known(id) && known[id].plain ? &known[id].type : NULL;
}
cln_type *cln_type_retain(const cln_type *type) {
  return (cln_type *)object_retain((const object *)type);
}
void cln_type_release(cln_type *type) { object_release((object *)type); }
const cln_type_info *cln_type_describe(const cln_type *type) { return type ? &type->info : NULL; }
const char *cln_type_name(const cln_type *type) { return type ? known[type->info.id].name : ""; }

int64_t type_nanoseconds(const cln_type *type) {
  if (type_is(type, CLN_DATE32)) return 86400 * (int64_t)power_of_ten(9);
  const int unit = type_is(type, CLN_DATE64) ? CLN_MILLISECONDS : (int)type->info.unit;
  return (int64_t)power_of_ten(9 - 3 * unit);
}

size_t field_text_bytes(const cln_field *field) {
  return (field->name ? strlen(field->name) : 0) + 1 +
         (field->metadata ? (size_t)field->metadata_size : 0);
}

static const char *append_text(char **text, const char *bytes, size_t size) {
  const char *copy = memcpy(*text, bytes, size);
  *text += size;
  return copy;
}

cln_field field_copy(const cln_field *field, char **text) {
  const char *name = field->name ? field->name : "";
  cln_field copy = {.name = append_text(text, name, strlen(name) + 1), .required = field->required};
  if (field->metadata) {
    copy.metadata = append_text(text, field->metadata, (size_t)field->metadata_size);
    copy.metadata_size = field->metadata_size;
  }
  return copy;
}

/* Checks the parameters that apply to the id, and copies only those. */
static cln_status read_parameters(const cln_type_info *info, cln_type_info *kept) {
  const cln_type_id id = info->id;
  const char *name = known[id].name;
  *kept = (cln_type_info){.id = id};
  if (id >= CLN_DECIMAL32 && id <= CLN_DECIMAL128) {
    const int digits = id == CLN_DECIMAL32 ? 9 : id == CLN_DECIMAL64 ? 18 : 38;
    REQUIRE(info->precision >= 1 && info->precision <= digits, CLN_INVALID_ARGUMENT,
            "a %s has a precision from 1 to %d, not %d", name, digits, info->precision);
    REQUIRE(info->scale >= -38 && info->scale <= 76, CLN_NOT_SUPPORTED,
            "a decimal has a scale from -38 to 76, not %d", info->scale);
    kept->precision = info->precision;
    kept->scale = info->scale;
  } else if (id >= CLN_TIME32 && id <= CLN_DURATION) {
    const unsigned unit = info->unit;
    REQUIRE(unit <= (id == CLN_TIME32 ? CLN_MILLISECONDS : CLN_NANOSECONDS) &&
                (id != CLN_TIME64 || unit >= CLN_MICROSECONDS),
            CLN_INVALID_ARGUMENT, "%u is not a unit of %s", unit, name);
    kept->unit = info->unit;
    if (id == CLN_TIMESTAMP && info->zone && *info->zone) kept->zone = info->zone;
  } else if (id == CLN_FIXED_LIST) {
    REQUIRE(info->list_size >= 0, CLN_INVALID_ARGUMENT, "a list size is negative");
    kept->list_size = info->list_size;
  } else if (id == CLN_DICTIONARY) {
    REQUIRE(info->index >= CLN_INT8 && info->index <= CLN_UINT64, CLN_TYPE_ERROR,
            "dictionary indices must be integers");
    kept->index = info->index;
  }
  kept->ordered = info->ordered && (id == CLN_DICTIONARY || id == CLN_MAP);
  kept->large = info->large && id >= CLN_STRING && id <= CLN_LIST;
  return CLN_OK;
}

static cln_status read_children(const cln_type_info *info, cln_type *draft) {
  const int32_t count = info->child_count;
  REQUIRE(info->id == CLN_STRUCT ? count >= 0 : count == (info->id >= CLN_LIST),
          CLN_INVALID_ARGUMENT, "a %s cannot have %d children", known[info->id].name, count);
  for (int32_t i = 0; i < count; i++) {
    const cln_type *child = info->children ? info->children[i] : NULL;
    REQUIRE_GIVEN(child);
    REQUIRE(!info->fields || info->fields[i].metadata_size >= 0, CLN_INVALID_ARGUMENT,
            "a field's metadata size is negative");
    draft->depth = (int32_t)max_i64(draft->depth, child->depth + 1);
    draft->nodes += child->nodes;
    draft->has_dictionary |= child->has_dictionary;
    REQUIRE(draft->depth <= CLN_MAX_DEPTH, CLN_NOT_SUPPORTED,
            "a type is nested more than %d levels deep", CLN_MAX_DEPTH);
    REQUIRE(draft->nodes <= CLN_MAX_COLUMNS, CLN_NOT_SUPPORTED, "a type has more than %d nodes",
            CLN_MAX_COLUMNS);
    REQUIRE(info->id != CLN_MAP || (type_is(child, CLN_STRUCT) && child->info.child_count == 2),
            CLN_TYPE_ERROR, "a map's entries must be a struct of key and value");
    REQUIRE(info->id != CLN_DICTIONARY || !type_is(child, CLN_DICTIONARY), CLN_NOT_SUPPORTED,
            "a dictionary of dictionary is not supported");
  }
  draft->info.child_count = count;
  return CLN_OK;
}

static cln_field child_field(const cln_type_info *info, int32_t index) {
  if (info->fields) return info->fields[index];
  if (info->id == CLN_MAP) return (cln_field){.name = "entries", .required = true};
  return (cln_field){.name = info->id == CLN_LIST || info->id == CLN_FIXED_LIST ? "item" : ""};
}

static void type_destroy(object *self) {
  cln_type *type = (cln_type *)self;
  for (int32_t i = 0; i < type->info.child_count; i++)
    object_release(&type->info.children[i]->header);
  free(type);
}

cln_status cln_type_create(const cln_type_info *info, cln_type **out) {
  REQUIRE_GIVEN(info);
  REQUIRE_GIVEN(out);
  REQUIRE(is_known(info->id), CLN_INVALID_ARGUMENT, "%d is not a type id", (int)info->id);
  cln_type draft = known[info->id].type;
  TRY(read_parameters(info, &draft.info));
  TRY(read_children(info, &draft));
  if (known[info->id].plain && !draft.info.large) {
    *out = (cln_type *)&known[info->id].type;
    return CLN_OK;
  }
  if (info->id == CLN_DICTIONARY) {
    draft.physical = known[info->index].type.physical;
    draft.has_dictionary = true;
  }
  const size_t count = (size_t)info->child_count;
  const size_t zone_bytes = draft.info.zone ? strlen(draft.info.zone) + 1 : 0;
  size_t bytes = sizeof draft + count * (sizeof(cln_field) + sizeof(cln_type *)) + zone_bytes;
  for (int32_t i = 0; i < info->child_count; i++) {
    const cln_field field = child_field(info, i);
    bytes += field_text_bytes(&field);
  }
  cln_type *type = malloc(bytes);
  REQUIRE(type, CLN_OUT_OF_MEMORY, "out of host memory for a type");
  cln_field *fields = (cln_field *)(type + 1);
  const cln_type **children = (const cln_type **)(fields + count);
  char *text = (char *)(children + count);
  for (int32_t i = 0; i < info->child_count; i++) {
    const cln_field field = child_field(info, i);
    fields[i] = field_copy(&field, &text);
    children[i] = cln_type_retain(info->children[i]);
  }
  *type = draft;
  type->header = (object){1, type_destroy};
  type->info.fields = fields;
  type->info.children = children;
  if (zone_bytes) type->info.zone = append_text(&text, draft.info.zone, zone_bytes);
  *out = type;
  return CLN_OK;
}

cln_status type_make(call_scope *call, const cln_type_info *info, const cln_type **out) {
  REQUIRE(!context_fails_allocation(call->context), CLN_OUT_OF_MEMORY,
          "out of host memory for a type");
  cln_type *type = NULL;
  TRY(cln_type_create(info, &type));
  *out = type;
  return call_own(call, &type->header);
}

cln_status type_with_children(call_scope *call, const cln_type *type,
                              const cln_type *const *children, const cln_type **out) {
  cln_type_info info = type->info;
  info.children = children;
  return type_make(call, &info, out);
}

bool cln_type_equal(const cln_type *a, const cln_type *b) {
  if (a == b || !a || !b) return a == b;
  const cln_type_info *x = &a->info, *y = &b->info;
  if (x->id != y->id || x->precision != y->precision || x->scale != y->scale ||
      x->unit != y->unit || x->list_size != y->list_size || x->index != y->index ||
      x->child_count != y->child_count ||
      strcmp(x->zone ? x->zone : "", y->zone ? y->zone : "") != 0)
    return false;
  for (int32_t i = 0; i < x->child_count; i++) {
    if (!cln_type_equal(x->children[i], y->children[i])) return false;
    if (x->id == CLN_STRUCT && strcmp(x->fields[i].name, y->fields[i].name) != 0) return false;
  }
  return true;
}
