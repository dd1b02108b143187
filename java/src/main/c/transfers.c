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

/* Two Java arrays, either of which may be null, held in place so that they are copied only once. */
typedef struct pinned {
  jarray arrays[2];
  void *data[2];
} pinned;

static void unpin(JNIEnv *env, const pinned *held, jint mode) {
  for (int i = 1; i >= 0; i--)
    if (held->data[i])
      (*env)->ReleasePrimitiveArrayCritical(env, held->arrays[i], held->data[i], mode);
}

static bool pin(JNIEnv *env, pinned *held) {
  for (int i = 0; i < 2; i++) {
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
