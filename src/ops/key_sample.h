/* Estimates the number of groups, their skew and their range from a sample of the keys. */
#ifndef CLN_OPS_KEY_SAMPLE_H
#define CLN_OPS_KEY_SAMPLE_H

#include "ops/keys.h"

typedef struct key_sample {
  key_hints hints;
  uint64_t lowest,
      highest; /* Ordinals, for the word forms. `lowest` is the greater if none was seen. */
} key_sample;

/* `keys` are committed and have a row. */
cln_status keys_sample(call_scope *call, const row_keys *keys, key_sample *out);

#endif
