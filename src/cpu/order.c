#include "cpu/each_row.h"
#include "order_backend.h"

typedef enum order_kernel { TIE_KERNELS(KERNEL_ID) ORDER_KERNELS(KERNEL_ID) } order_kernel;

TIE_KERNELS(DEFINE_ROWS)
ORDER_KERNELS(DEFINE_ROWS)

enum { BLOCK = 64, PREFETCHED_KEYS = 4 };

/* A string's bytes can be fetched only once its offsets have come. */
ROW_FN void prefetch_keys(const split_at_pivot_args *args, int64_t first, bool bytes) {
  const key_node *nodes = key_nodes(&args->keys);
  for (int64_t i = 0; i < min_i64(PREFETCHED_KEYS, args->keys.node_count); i++) {
    const column_view view = nodes[i].view;
    const bool text = is_text(&nodes[i]);
    const char *base = text ? view.offsets : view.values;
    const int width = text ? view.offset_width : physical_width(view.physical);
    for (int64_t at = first; text >= bytes && at < min_i64(first + BLOCK, args->job.rows); at++) {
      const int64_t row = listed_row(&args->rows, at);
      if (bytes) {
        const byte_span span = view_bytes(&view, row);
        __builtin_prefetch(span.data);
        __builtin_prefetch(span.data + min_i64(span.size, CACHE_LINE));
      } else {
        __builtin_prefetch(base + (view.offset + row) * width);
      }
    }
  }
}

/* Tied rows lie anywhere, so their keys are fetched ahead of the comparisons. */
ROW_FN void split_prefetched(const split_at_pivot_args *args, cpu_tile tile) {
  for (int64_t first = tile.begin; first < tile.end; first += BLOCK) {
    prefetch_keys(args, first + 2 * BLOCK, false);
    prefetch_keys(args, first + BLOCK, true);
    split_at_pivot_rows(*args, (cpu_tile){.begin = first, .end = min_i64(first + BLOCK, tile.end)});
  }
}

/* Nearly every block lies wholly past the pivot, which vector instructions can tell. */
ROW_FN void skip_past_pivot(const reaches_pivot_args *args, int physical, cpu_tile tile) {
  const key_node *node = &args->keys.few[0];
  const uint64_t flip = node->descending ? ~0ULL : 0, pivot = *args->word;
  const uint64_t nans_lead = args->keys.nan_is_null && node->nulls_first;
  for (int64_t first = tile.begin; first < tile.end; first += BLOCK) {
    const int64_t end = min_i64(first + BLOCK, tile.end);
    uint64_t reached = 0;
    for (int64_t row = first; row < end; row++) {
      const uint64_t word = load_word(node->view.values, physical, node->view.offset + row);
      reached |= (ordinal_of(word, physical) ^ flip) <= pivot;
      if (is_float(physical)) reached |= nans_lead & word_is_nan(word);
    }
    if (reached)
      reaches_pivot_rows(*args, (cpu_tile){.begin = first, .end = end});
    else
      memset(args->job.bits + first / 8, 0, BLOCK / 8);
  }
}

/* Only the bitmap is gathered from what reaches_pivot returns. */
ROW_FN bool order_shortcut(order_kernel kernel, const void *job, cpu_tile tile) {
  if (kernel == KERNEL_split_at_pivot && ((const split_at_pivot_args *)job)->rows.numbers) {
    split_prefetched(job, tile);
    return true;
  }
  if (kernel != KERNEL_reaches_pivot) return false;
  const reaches_pivot_args *args = job;
  const key_node *node = &args->keys.few[0];
  if (*args->word == ~0ULL || (node->view.validity && node->nulls_first)) return false;
  switch (node->view.physical) {
  case PHYSICAL_I32: skip_past_pivot(args, PHYSICAL_I32, tile); return true;
  case PHYSICAL_I64: skip_past_pivot(args, PHYSICAL_I64, tile); return true;
  case PHYSICAL_F64: skip_past_pivot(args, PHYSICAL_F64, tile); return true;
  default: return false;
  }
}

#define DEFINE_ORDER_TILE(name) DEFINE_TILE(name, order_shortcut)
TIE_KERNELS(DEFINE_ORDER_TILE)
ORDER_KERNELS(DEFINE_ORDER_TILE)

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
