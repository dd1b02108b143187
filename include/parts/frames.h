/* ---- Sizes ---------------------------------------------------------------------------------- */

/* The bytes that a column's rows take, with its children's, found without touching the device. A
 * dictionary counts all its keys, and a slice of lists its share of the elements' bytes. */
CLN_API int64_t cln_column_bytes(const cln_column *column);
