#include "cpu/each_row.h"
#include "order_backend.h"

TIE_KERNELS(DEFINE_ROW_LOOP)
ORDER_KERNELS(DEFINE_ROW_LOOP)

static cln_status insertion_sort(call_scope *call, const row_keys *keys, row_list rows, void *out) {
  call_count_launch(call);
  const row_list order = {out, rows.count, rows.width};
  for (int64_t next = 0; next < rows.count; next++) {
    int64_t at = next;
    for (; at; at--) {
      const int64_t before = listed_row(&order, at - 1);
      if (keys_compare(keys, listed_row(&rows, before), keys, listed_row(&rows, next)) <= 0) break;
      list_row(&order, at, before);
    }
    list_row(&order, at, next);
  }
  return CLN_OK;
}

const order_backend cpu_order_backend = {
    .sort_words = cpu_sort_words, .sort_few = insertion_sort, .most_few = 20};
