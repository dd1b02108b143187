/* The primitives of sorts, and the row kernels of everything that orders rows. backend.h's rules
 * hold here. Both sorts are stable, and write positions in their input, of `width` bytes. */
#ifndef CLN_ORDER_BACKEND_H
#define CLN_ORDER_BACKEND_H

#include "backend.h"
#include "row/order/key_bytes.h"
#include "row/order/searches.h"
#include "row/order/ties.h"

CLN_BEGIN_C

/* clang-format off */
#define TIE_KERNELS(X) \
  X(shares_prefix) X(split_at_pivot) X(pack_split) X(mark_tie) X(collect_tie) X(place_tie) \
  X(count_starts)
#define COMPARING_KERNELS(X) \
  X(key_bytes) X(starts_run) X(has_keys) X(sample_row) X(reaches_pivot) \
  X(out_of_order) X(search_sorted) X(toggle_kept) X(lead_word) X(narrow_key)
#define ORDER_KERNELS(X) COMPARING_KERNELS(X) X(rank_place)
/* clang-format on */
TIE_KERNELS(DECLARE_ROW_KERNEL)
ORDER_KERNELS(DECLARE_ROW_KERNEL)

typedef struct sort_job {
  word_source source;
  int64_t rows; /* More than few_rows gives. */
  void *order;
  uint64_t **words; /* Host. Unless NULL, it is set to memory of the call with the sorted words. */
  int32_t width;
  int32_t unused_bits; /* So many low bits are the same in every word. */
  bool consumes;       /* The source came from call_memory, and the sort may reuse or free it. */
} sort_job;

typedef struct order_backend {
  cln_status (*sort_words)(call_scope *call, const sort_job *job);
  /* Sorts `rows` of `keys` by the comparer, with next to no set-up. */
  cln_status (*sort_few)(call_scope *call, const row_keys *keys, row_list rows, void *order);
  int64_t most_few; /* The most rows for which that is the faster. */
} order_backend;

enum { TINY_FEW_ROWS = 16 };

static inline int64_t few_rows(const call_scope *call) {
  return call->context->forced.tiny_tiles ? TINY_FEW_ROWS : call->backend->order->most_few;
}

extern const order_backend cpu_order_backend;
extern const order_backend cuda_order_backend; /* Only where CLN_WITH_CUDA is defined. */

cln_status cpu_sort_words(call_scope *call, const sort_job *job);
cln_status gpu_sort_words(call_scope *call, const sort_job *job);

CLN_END_C
#endif
