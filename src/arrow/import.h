/* An import in progress. It describes every node on the producer's buffers, places those that
 * cannot be shared in one batch of copies, and then checks and counts all nodes together. */
#ifndef CLN_ARROW_IMPORT_H
#define CLN_ARROW_IMPORT_H

#include "arrow/arrow.h"

typedef struct import_node {
  cln_column *column;
  const char *name;    /* For messages. */
  int64_t parent;      /* The struct node of which this is a field, or -1. */
  int64_t child_start; /* The first element that a list's child was imported from. */
  bool copied;         /* Its buffers are still the producer's, and are to be copied. */
  bool own_offsets;    /* They were made here, and need neither reading nor checking. */
} import_node;

typedef struct importer {
  call_scope *call;
  const object *source; /* Keeps the producer's array alive. */
  bool on_host;         /* Whether its buffers are host memory. */
  bool copy, trusted;
  device_buffer *zeros; /* Stands in for empty buffers. */
  import_node *nodes;
  host_transfer *transfers;
  int64_t node_count, transfer_count;
} importer;

/* The null count of a node whose mask is yet to be counted. */
enum { UNCOUNTED = -1 };

/* ---- views.c ---- */

/* Gives a string column offsets and bytes for its rows of a view array in host memory. The column's
 * validity and offset are the producer's, and the offset becomes less than 8. */
cln_status convert_views(importer *import, const ArrowArray *array, import_node *node);

/* ---- place.c ---- */

/* Gives a column a fresh buffer, and `*host` the host memory that will become its contents. */
cln_status place_new_buffer(importer *import, cln_column *column, buffer_role role, int64_t bytes,
                            void **host);
/* Queues a copy of a bitmap of the column, from the byte that holds its first row. */
cln_status place_bitmap(importer *import, cln_column *column, buffer_role role);
/* Copies every node that is not shared. */
cln_status place_nodes(importer *import);

/* ---- validate.c ---- */

/* Counts every node's nulls, and checks offsets and dictionary indices. */
cln_status validate_nodes(importer *import);

#endif
