/* What the native methods of colonnade.Native share. A helper that gives NULL or false has left a
 * Java exception pending, and the method then only cleans up and returns. */
#ifndef CLN_JAVA_BINDING_H
#define CLN_JAVA_BINDING_H

#include <stdlib.h>
#include <string.h>

#include "colonnade.h"
#include "colonnade_Native.h" /* Written by javac, so that the compiler checks each signature. */

_Static_assert(CLN_DICTIONARY == 27 && CLN_MEDIAN == 16 && CLN_SOURCE_ERROR == 10,
               "TypeId, Aggregate and ColonnadeException follow these enums");

#define NATIVE(result, name, ...)                        \
  JNIEXPORT result JNICALL Java_colonnade_Native_##name( \
      __attribute__((unused)) JNIEnv *env, __attribute__((unused)) jclass of, ##__VA_ARGS__)

static inline void *at(jlong address) {
  return (void *)(intptr_t)address; /* NOLINT(performance-no-int-to-ptr): Java has no pointers. */
}
static inline jlong address_of(const void *pointer) { return (jlong)(intptr_t)pointer; }

/* Marks a pointer from `allocate` or `copy_` that is freed when it goes out of scope. */
#define SCOPED __attribute__((cleanup(free_pointer)))
static inline void free_pointer(void *variable) { free(*(void **)variable); }

/* ---- support.c ---- */

void throw_error(JNIEnv *env, cln_status status, const char *message);

static inline bool succeeded(JNIEnv *env, cln_status status) {
  if (status != CLN_OK) throw_error(env, status, cln_last_error());
  return status == CLN_OK;
}

/* Zeroed, and never NULL for a count of 0. */
void *allocate(JNIEnv *env, int64_t count, size_t size);
/* A Java array's elements. An array of addresses can be read as an array of pointers. */
void *copy_longs(JNIEnv *env, jlongArray array, int64_t *count);
char *copy_bytes(JNIEnv *env, jbyteArray array);
jlongArray new_longs(JNIEnv *env, const jlong *values, int64_t count);
jbyteArray new_bytes(JNIEnv *env, const char *bytes, int64_t size);
/* Both take over their scalars. */
jobject new_scalar(JNIEnv *env, cln_scalar *scalar);
jobjectArray new_scalars(JNIEnv *env, cln_scalar *scalars, int64_t count);

/* ---- results.c ---- */

/* These take over what a call with this status wrote, and describe it as colonnade.Node reads it.
 * Each table or column gets a reference to the context, for the calls that will be made on it. */
jlongArray column_result(JNIEnv *env, jlong context, cln_status status, cln_column *const *column);
jlongArray table_results(JNIEnv *env, jlong context, cln_status status, cln_table *const *tables,
                         int64_t count);

/* The whole body of a method. `function` gets the context, the arguments, and then its output. */
#define RETURN_COLUMN(function, ...) \
  cln_column *out = NULL;            \
  return column_result(env, context, function(at(context), __VA_ARGS__, &out), &out)
#define RETURN_TABLE(function, ...) \
  cln_table *out = NULL;            \
  return table_results(env, context, function(at(context), __VA_ARGS__, &out), &out, 1)

#endif
