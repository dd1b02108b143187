/* Reads a warp's tile of rows. A lane owns ITEMS rows, 32 apart, so each load of the warp is one
 * run of memory and several are in flight at once. A "lane mask" has a bit for each of them. */
#ifndef CLN_CUDA_TILE_CUH
#define CLN_CUDA_TILE_CUH

#include "cuda/launch.cuh"

#define FOR_ITEMS(k) _Pragma("unroll") for (int k = 0; k < ITEMS; k++)

DEVICE_FN bool has_item(unsigned mask, int item) { return mask >> item & 1; }

DEVICE_FN int64_t warp_in_grid() { return ((int64_t)blockIdx.x * blockDim.x + threadIdx.x) / WARP; }
DEVICE_FN int64_t warps_in_grid() { return (int64_t)gridDim.x * blockDim.x / WARP; }

/* The lane's bits of a whole tile, starting with its own bit `first`. */
template <int ITEMS> DEVICE_FN unsigned tile_bits(const uint8_t *bits, int64_t first) {
  const uint8_t *bytes = bits + (first >> 3);
  unsigned mask = 0;
  FOR_ITEMS(k) mask |= (bytes[k * WARP / 8] >> (first & 7) & 1) << k;
  return mask;
}

DEVICE_FN void prefetch_line(const void *address) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

/* Asks the cache for a later tile of a column, which keeps memory busy while a warp computes. */
template <int ITEMS>
DEVICE_FN void prefetch_tile(const column_view &view, int width, int64_t first, int64_t rows) {
  if (lane_id() * 128 < ITEMS * WARP * width && first + ITEMS * WARP <= rows)
    prefetch_line((const char *)view.values + (view.offset + first) * width + lane_id() * 128);
}

/* The same for strings, one to a lane: the bytes of the next tile, and the offsets of the one
 * after. */
DEVICE_FN void prefetch_text(const column_view &view, int64_t first, int64_t step, int64_t rows) {
  const int64_t row = first + step + lane_id();
  if (row + step >= rows) return;
  prefetch_line((const char *)view.offsets + (view.offset + row + step) * view.offset_width);
  prefetch_line((const char *)view.values +
                load_index(view.offsets, view.offset_width, view.offset + row));
}

template <int ITEMS> struct key_tile {
  uint64_t words[ITEMS];
  unsigned present, nulls; /* Lane masks of KEY_PRESENT and KEY_NULL. */
};

/* `first` is the tile's first row, and `next` that of the tile that the warp will read later. */
template <int FORM, int ITEMS>
DEVICE_FN key_tile<ITEMS> read_keys(const row_keys &keys, int64_t first, int64_t next) {
  const key_node &node = keys.few[0];
  const int64_t row = first + lane_id();
  key_tile<ITEMS> tile;
  tile.present = tile.nulls = 0;
  if (FORM <= KEYS_WORD64 && first + ITEMS * WARP <= keys.rows) {
    constexpr unsigned ALL_ITEMS = (1U << ITEMS) - 1;
    FOR_ITEMS(k) tile.words[k] = key_stored_word(&keys, FORM, row + k * WARP);
    prefetch_tile<ITEMS>(node.view, FORM == KEYS_WORD32 ? 4 : 8, next, keys.rows);
    tile.present = node.view.validity ? tile_bits<ITEMS>(node.view.validity, node.view.offset + row)
                                      : ALL_ITEMS;
    if (keys.keep_nulls) tile.nulls = tile.present ^ ALL_ITEMS;
    if (node.comparable) tile.present &= tile_bits<ITEMS>(node.comparable, row);
    return tile;
  }
  FOR_ITEMS(k) tile.words[k] = 0;
#pragma unroll 1
  for (int item = 0; item < ITEMS && row + item * WARP < keys.rows; item++) {
    uint64_t word = 0;
    const key_class kind = key_read(&keys, FORM, row + item * WARP, &word);
    FOR_ITEMS(k) if (k == item) tile.words[k] = word;
    tile.present |= (kind == KEY_PRESENT) << item;
    tile.nulls |= (kind == KEY_NULL) << item;
  }
  return tile;
}

#endif
