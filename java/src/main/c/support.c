/* Exceptions, arrays and scalars. */
#include "binding.h"

void throw_error(JNIEnv *env, cln_status status, const char *message) {
  /* Not new_bytes, which reports its failures through this. */
  const jsize size = (jsize)strlen(message);
  jbyteArray text = (*env)->NewByteArray(env, size);
  if (!text) return;
  (*env)->SetByteArrayRegion(env, text, 0, size, (const jbyte *)message);
  jclass errors = (*env)->FindClass(env, "colonnade/ColonnadeException");
  if (!errors) return;
  jmethodID make =
      (*env)->GetStaticMethodID(env, errors, "of", "(I[B)Lcolonnade/ColonnadeException;");
  if (!make) return;
  jthrowable error = (*env)->CallStaticObjectMethod(env, errors, make, (jint)status, text);
  if (!(*env)->ExceptionCheck(env)) (*env)->Throw(env, error);
}

void *allocate(JNIEnv *env, int64_t count, size_t size) {
  void *memory = calloc((size_t)count + 1, size);
  if (!memory) throw_error(env, CLN_OUT_OF_MEMORY, "out of host memory");
  return memory;
}

void *copy_longs(JNIEnv *env, jlongArray array, int64_t *count) {
  *count = (*env)->GetArrayLength(env, array);
  jlong *copy = allocate(env, *count, sizeof *copy);
  if (copy) (*env)->GetLongArrayRegion(env, array, 0, (jsize)*count, copy);
  return copy;
}

char *copy_bytes(JNIEnv *env, jbyteArray array) {
  const jsize size = (*env)->GetArrayLength(env, array);
  char *copy = allocate(env, size, 1);
  if (copy) (*env)->GetByteArrayRegion(env, array, 0, size, (jbyte *)copy);
  return copy;
}

static bool fits_array(JNIEnv *env, int64_t count) {
  if (count > INT32_MAX) throw_error(env, CLN_NOT_SUPPORTED, "the result outgrows a Java array");
  return count <= INT32_MAX;
}

jlongArray new_longs(JNIEnv *env, const jlong *values, int64_t count) {
  jlongArray array = fits_array(env, count) ? (*env)->NewLongArray(env, (jsize)count) : NULL;
  if (array && values) (*env)->SetLongArrayRegion(env, array, 0, (jsize)count, values);
  return array;
}

jbyteArray new_bytes(JNIEnv *env, const char *bytes, int64_t size) {
  jbyteArray array = fits_array(env, size) ? (*env)->NewByteArray(env, (jsize)size) : NULL;
  if (array && size) (*env)->SetByteArrayRegion(env, array, 0, (jsize)size, (const jbyte *)bytes);
  return array;
}

static jobject make_scalar(JNIEnv *env, const cln_scalar *scalar) {
  const cln_type_id id = cln_type_describe(scalar->type)->id;
  const bool has_bytes = scalar->valid && (id == CLN_STRING || id == CLN_BINARY);
  jbyteArray bytes =
      has_bytes ? new_bytes(env, scalar->value.bytes.data, scalar->value.bytes.size) : NULL;
  if (has_bytes && !bytes) return NULL;
  jclass scalars = (*env)->FindClass(env, "colonnade/Scalar");
  if (!scalars) return NULL;
  jmethodID make =
      (*env)->GetStaticMethodID(env, scalars, "fromNative", "(JZJJ[B)Lcolonnade/Scalar;");
  if (!make) return NULL;
  jobject made = (*env)->CallStaticObjectMethod(
      env, scalars, make, address_of(scalar->type), (jboolean)scalar->valid,
      (jlong)scalar->value.i128[0], (jlong)scalar->value.i128[1], bytes);
  return (*env)->ExceptionCheck(env) ? NULL : made;
}

jobject new_scalar(JNIEnv *env, cln_scalar *scalar) {
  enum { LOCAL_REFERENCES = 8 };
  jobject made = NULL;
  if ((*env)->PushLocalFrame(env, LOCAL_REFERENCES) == JNI_OK)
    made = (*env)->PopLocalFrame(env, make_scalar(env, scalar));
  cln_scalar_clear(scalar);
  return made;
}

jobjectArray new_scalars(JNIEnv *env, cln_scalar *scalars, int64_t count) {
  jclass element = (*env)->FindClass(env, "colonnade/Scalar");
  jobjectArray array = element ? (*env)->NewObjectArray(env, (jsize)count, element, NULL) : NULL;
  for (jsize i = 0; i < count; i++) {
    if ((*env)->ExceptionCheck(env)) {
      cln_scalar_clear(&scalars[i]);
      continue;
    }
    jobject scalar = new_scalar(env, &scalars[i]);
    if (scalar) (*env)->SetObjectArrayElement(env, array, i, scalar);
    (*env)->DeleteLocalRef(env, scalar);
  }
  return array;
}
