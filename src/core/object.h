/* The reference count that starts every shared struct. */
#ifndef CLN_CORE_OBJECT_H
#define CLN_CORE_OBJECT_H

#include "core/status.h"

typedef struct object {
  int64_t references;
  void (*destroy)(struct object *self); /* NULL for a static object, which is never counted. */
} object;

static inline object *object_retain(const object *held) {
  object *self = (object *)held;
  if (self && self->destroy) __atomic_fetch_add(&self->references, 1, __ATOMIC_RELAXED);
  return self;
}

static inline void object_release(const object *held) {
  object *self = (object *)held;
  if (self && self->destroy && __atomic_sub_fetch(&self->references, 1, __ATOMIC_ACQ_REL) == 0)
    self->destroy(self);
}

#endif
