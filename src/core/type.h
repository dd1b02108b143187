/* Logical types, and the fields that name columns and children. */
#ifndef CLN_CORE_TYPE_H
#define CLN_CORE_TYPE_H

#include "core/call.h"
#include "row/view.h"

CLN_BEGIN_C

struct cln_type {
  object header;
  cln_type_info info;
  physical_type physical; /* A dictionary has that of its indices. */
  int32_t depth;
  int32_t nodes;
  bool has_dictionary; /* Here or in any descendant. */
};

static inline bool type_is(const cln_type *type, cln_type_id id) { return type->info.id == id; }
static inline bool type_between(const cln_type *type, cln_type_id first, cln_type_id last) {
  return type->info.id >= first && type->info.id <= last;
}
static inline bool type_is_integer(const cln_type *type) {
  return type_between(type, CLN_INT8, CLN_UINT64);
}
static inline bool type_is_decimal(const cln_type *type) {
  return type_between(type, CLN_DECIMAL32, CLN_DECIMAL128);
}
static inline bool type_is_temporal(const cln_type *type) {
  return type_between(type, CLN_DATE32, CLN_DURATION);
}
/* Booleans, integers, floats and decimals. */
static inline bool type_is_number(const cln_type *type) {
  return type_between(type, CLN_BOOL, CLN_DECIMAL128);
}
static inline bool type_is_nested(const cln_type *type) {
  return type_between(type, CLN_LIST, CLN_MAP);
}
/* Lists, fixed-size lists and maps. */
static inline bool type_is_list(const cln_type *type) {
  return type_is_nested(type) && !type_is(type, CLN_STRUCT);
}
static inline bool type_has_offsets(const cln_type *type) {
  return type->physical == PHYSICAL_BYTES || type->physical == PHYSICAL_LIST;
}
/* A dictionary's key type, or the type itself. */
static inline const cln_type *type_of_values(const cln_type *type) {
  return type_is(type, CLN_DICTIONARY) ? type->info.children[0] : type;
}

/* Nanoseconds in one step of a date, time, timestamp or duration. */
int64_t type_nanoseconds(const cln_type *type);

/* Both give a type owned by the call. */
cln_status type_make(call_scope *call, const cln_type_info *info, const cln_type **out);
cln_status type_with_children(call_scope *call, const cln_type *type,
                              const cln_type *const *children, const cln_type **out);

/* Fields are copied into the tail of their owner's allocation. */
size_t field_text_bytes(const cln_field *field);
cln_field field_copy(const cln_field *field, char **text);

CLN_END_C
#endif
