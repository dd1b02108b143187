/* ---- Moving rows ---------------------------------------------------------------------------- */

/* `target` with row map[i] replaced by row i of `source`, whose columns have the same types. A
 * source of one row stands for that row every time. `map` has any integer type. A null replaces
 * nothing, a number that is negative or too large is CLN_OUT_OF_RANGE, and of repeated numbers the
 * last wins. Dictionaries are unified. */
CLN_CHECKED cln_status cln_scatter(cln_context *context, const cln_table *target,
                                   const cln_column *map, const cln_table *source, cln_table **out);

typedef struct cln_hash_options {
  uint64_t seed; /* Another seed gives unrelated hashes, for splitting a part again. */
} cln_hash_options;

/* A uint64, never null, for each row of `keys`. Keys that can match hash alike: on any device, in
 * any numeric type or time unit, and with or without a dictionary. NaN hashes as null does. Hashes
 * may change from one version to the next, so do not store them. */
CLN_CHECKED cln_status cln_hash_rows(cln_context *context, const cln_table *keys,
                                     const cln_hash_options *options, cln_column **out);

#define CLN_MAX_PARTS (1 << 24)

/* Both reorder `table` by part, and keep the order within a part. `starts` (host) gets `parts + 1`
 * numbers: part p is rows starts[p] to starts[p + 1] - 1, which cln_slice cuts without copying.
 * In the first, a row's part is `hash * parts / 2^64`, with the hash of cln_hash_rows. In the
 * second, `numbers` is an integer column, without nulls, of values from 0 to `parts - 1`. */
CLN_CHECKED cln_status cln_hash_partition(cln_context *context, const cln_table *table,
                                          const cln_table *keys, int64_t parts,
                                          const cln_hash_options *options, cln_table **out,
                                          int64_t *starts);
CLN_CHECKED cln_status cln_partition(cln_context *context, const cln_table *table,
                                     const cln_column *numbers, int64_t parts, cln_table **out,
                                     int64_t *starts);

/* A table's fields and rows as one buffer, a uint8 column, to be sent to a process that runs the
 * same version of Colonnade on either device. It is not a storage format: store Arrow or Parquet.
 * A view packs its own rows only, and a dictionary all its keys. */
CLN_CHECKED cln_status cln_pack(cln_context *context, const cln_table *table, cln_column **out);
/* The reverse, which shares the buffer's memory. Every size, offset and index is checked, so the
 * buffer may come from anywhere: one that is malformed is CLN_INVALID_DATA. */
CLN_CHECKED cln_status cln_unpack(cln_context *context, const cln_column *packed, cln_table **out);
