/* ---- Sizes ---------------------------------------------------------------------------------- */

/* The bytes that a column's rows take, with its children's, found without touching the device. A
 * dictionary counts all its keys, and a slice of lists its share of the elements' bytes. */
CLN_API int64_t cln_column_bytes(const cln_column *column);

/* ---- Many dictionaries ---------------------------------------------------------------------- */

/* cln_dictionary_create for `count` pairs, in one launch. A dictionary stands for its indices, and
 * is not read if it gets at least as many keys as it had. */
CLN_CHECKED cln_status cln_dictionary_create_many(cln_context *context,
                                                  const cln_column *const *indices,
                                                  const cln_column *const *keys, int64_t count,
                                                  bool ordered, cln_column **out);
