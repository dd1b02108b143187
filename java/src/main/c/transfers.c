/* Data in and out: scalars, Java arrays and Arrow. */
#include "binding.h"

#include "colonnade_arrow.h"

NATIVE(jbyteArray, bytesAt, jlong address) {
  return new_bytes(env, at(address), (int64_t)strlen(at(address)));
}

NATIVE(jobject, view, jlong address, jlong bytes) {
  return (*env)->NewDirectByteBuffer(env, at(address), bytes);
}

NATIVE(void, free, jlong address) { free(at(address)); }

/* One block, with the bytes after the scalar. */
NATIVE(jlong, createScalar, jlong type, jboolean valid, jlong low, jlong high, jbyteArray bytes) {
  const jsize size = bytes ? (*env)->GetArrayLength(env, bytes) : 0;
  cln_scalar *scalar = allocate(env, (int64_t)sizeof *scalar + size, 1);
  if (!scalar) return 0;
  *scalar = (cln_scalar){at(type), valid, .value.i128 = {(uint64_t)low, (uint64_t)high}};
  if (bytes) {
    (*env)->GetByteArrayRegion(env, bytes, 0, size, (jbyte *)(scalar + 1));
    scalar->value.bytes.data = (const char *)(scalar + 1);
    scalar->value.bytes.size = size;
  }
  return address_of(scalar);
}

NATIVE(jobject, get, jlong context, jlong column, jlong row) {
  cln_scalar value;
  const cln_status status = cln_column_get(at(context), at(column), row, &value);
  return succeeded(env, status) ? new_scalar(env, &value) : NULL;
}

enum { MOST_PINNED = 3 };

/* Java arrays, any of which may be null, held in place so that they are copied only once. */
typedef struct pinned {
  jarray arrays[MOST_PINNED];
  void *data[MOST_PINNED];
} pinned;

static void unpin(JNIEnv *env, const pinned *held, jint mode) {
  for (int i = MOST_PINNED - 1; i >= 0; i--)
    if (held->data[i])
      (*env)->ReleasePrimitiveArrayCritical(env, held->arrays[i], held->data[i], mode);
}

static bool pin(JNIEnv *env, pinned *held) {
  for (int i = 0; i < MOST_PINNED; i++) {
    if (!held->arrays[i]) continue;
    held->data[i] = (*env)->GetPrimitiveArrayCritical(env, held->arrays[i], NULL);
    if (held->data[i]) continue;
    unpin(env, held, JNI_ABORT);
    if (!(*env)->ExceptionCheck(env)) throw_error(env, CLN_OUT_OF_MEMORY, "out of host memory");
    return false;
  }
  return true;
}

NATIVE(jlongArray, fromHost, jlong context, jlong type, jlong rows, jobject values,
       jbyteArray valid) {
  pinned held = {.arrays = {values, valid}};
  if (!pin(env, &held)) return NULL;
  cln_column *column = NULL;
  const cln_status status =
      cln_column_from_host(at(context), at(type), rows, held.data[0], held.data[1], &column);
  unpin(env, &held, JNI_ABORT);
  return column_result(env, context, status, &column);
}

static void release_schema(struct ArrowSchema *schema) { schema->release = NULL; }
static void release_array(struct ArrowArray *array) { array->release = NULL; }

NATIVE(jlongArray, fromBytes, jlong context, jboolean text, jbyteArray valid, jintArray offsets,
       jbyteArray bytes) {
  pinned held = {.arrays = {valid, offsets, bytes}};
  const struct ArrowSchema schema = {.format = text ? "u" : "z", .release = release_schema};
  struct ArrowArray array = {.length = (*env)->GetArrayLength(env, offsets) - 1,
                             .null_count = -1,
                             .n_buffers = MOST_PINNED,
                             .buffers = (const void **)held.data,
                             .release = release_array};
  if (!pin(env, &held)) return NULL;
  const cln_import_options options = {.copy = true, .trusted = true};
  cln_column *column = NULL;
  const cln_status status = cln_column_import(at(context), &schema, &array, &options, &column);
  unpin(env, &held, JNI_ABORT);
  return column_result(env, context, status, &column);
}

/* These two turn eight of Java's booleans, each a byte of 0 or 1, into eight bits and back. */
static inline uint8_t packed(const uint8_t *flags, size_t count) {
  uint64_t word = 0;
  memcpy(&word, flags, count);
  return (uint8_t)(word * 0x0102040810204080 >> 56);
}

static inline void unpack(uint8_t bits, uint8_t *flags, size_t count) {
  const uint64_t ones = 0x0101010101010101, spread = bits * ones & 0x8040201008040201;
  const uint64_t word = (spread + 0x7F * ones) >> 7 & ones;
  memcpy(flags, &word, count);
}

NATIVE(jbyteArray, pack, jbooleanArray flags) {
  const size_t count = (size_t)(*env)->GetArrayLength(env, flags), whole = count / 8;
  pinned held = {.arrays = {flags, (*env)->NewByteArray(env, (jsize)((count + 7) / 8))}};
  if (!flags || !held.arrays[1] || !pin(env, &held)) return NULL;
  const uint8_t *from = held.data[0];
  uint8_t *to = held.data[1];
  for (size_t i = 0; i < whole; i++) to[i] = packed(from + 8 * i, 8);
  if (count % 8) to[whole] = packed(from + 8 * whole, count % 8);
  unpin(env, &held, 0);
  return held.arrays[1];
}

NATIVE(void, unpack, jbyteArray bits, jbooleanArray flags) {
  const size_t count = (size_t)(*env)->GetArrayLength(env, flags), whole = count / 8;
  pinned held = {.arrays = {bits, flags}};
  if (!bits || !flags || !pin(env, &held)) return;
  const uint8_t *from = held.data[0];
  uint8_t *to = held.data[1];
  for (size_t i = 0; i < whole; i++) unpack(from[i], to + 8 * i, 8);
  if (count % 8) unpack(from[whole], to + 8 * whole, count % 8);
  unpin(env, &held, 0);
}

NATIVE(void, toHost, jlong context, jlong column, jobject values, jbyteArray valid) {
  pinned held = {.arrays = {values, valid}};
  if (!pin(env, &held)) return;
  const cln_status status = cln_column_to_host(at(context), at(column), held.data[0], held.data[1]);
  unpin(env, &held, 0);
  succeeded(env, status);
}

typedef struct arrow_structs {
  struct ArrowSchema schema;
  struct ArrowArray array;
} arrow_structs;

NATIVE(jlong, createArrowStructs) { return address_of(allocate(env, 1, sizeof(arrow_structs))); }

NATIVE(void, releaseArrowStructs, jlong address) {
  arrow_structs *structs = at(address);
  if (structs->schema.release) structs->schema.release(&structs->schema);
  if (structs->array.release) structs->array.release(&structs->array);
  free(structs);
}

NATIVE(jlongArray, importColumn, jlong context, jlong schema, jlong array) {
  RETURN_COLUMN(cln_column_import, at(schema), at(array), NULL);
}

NATIVE(jlongArray, importTable, jlong context, jlong schema, jlong array) {
  RETURN_TABLE(cln_table_import, at(schema), at(array), NULL);
}

NATIVE(void, exportColumn, jlong context, jlong column, jlong schema, jlong array) {
  succeeded(env, cln_column_export(at(context), at(column), at(schema), at(array)));
}

NATIVE(void, exportTable, jlong context, jlong table, jlong schema, jlong array) {
  succeeded(env, cln_table_export(at(context), at(table), at(schema), at(array)));
}
