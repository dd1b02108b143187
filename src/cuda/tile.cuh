/* Reads a warp's tile of rows. A lane owns ITEMS rows, 32 apart, so each load of the warp is one
 * run of memory and several are in flight at once. A "lane mask" has a bit for each of them. */
#ifndef CLN_CUDA_TILE_CUH
#define CLN_CUDA_TILE_CUH

#include "cuda/launch.cuh"

#define FOR_ITEMS(k) EACH(k, ITEMS)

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

/* STREAM asks the cache to drop the line first. That leaves room for tables and states, but reads
 * 5% slower. */
template <typename Stored, bool STREAM = true>
DEVICE_FN uint64_t stream_word(const void *values, int physical, int64_t at) {
  const Stored *address = (const Stored *)values + at;
  const Stored stored = STREAM ? __ldcs(address) : __ldg(address);
  return load_word(&stored, physical, 0);
}

/* words[k] becomes element at(k) of a buffer. The layout is decided once for the whole tile. */
template <bool STREAM, int ITEMS, typename Place>
DEVICE_FN void load_words(const column_view &view, uint64_t (&words)[ITEMS], Place at) {
#define LOAD_TILE(physical, type)                                                    \
  case physical:                                                                     \
    FOR_ITEMS(k) words[k] = stream_word<type, STREAM>(view.values, physical, at(k)); \
    break;
  switch (view.physical) {
    LOAD_TILE(PHYSICAL_F32, float);
    LOAD_TILE(PHYSICAL_F64, double);
    INTEGER_PHYSICALS(LOAD_TILE);
  case PHYSICAL_BIT: FOR_ITEMS(k) words[k] = load_word(view.values, PHYSICAL_BIT, at(k)); break;
  default: FOR_ITEMS(k) words[k] = 0;
  }
#undef LOAD_TILE
}

/* Loads a whole tile from the lane's first row, and gives the lane mask of valid rows. */
template <bool STREAM = true, int ITEMS>
DEVICE_FN unsigned load_tile(const column_view &view, int64_t row, uint64_t (&words)[ITEMS]) {
  const int64_t first = view.offset + row;
  load_words<STREAM>(view, words, [=](int k) { return first + k * WARP; });
  if (view.validity) return tile_bits<ITEMS>(view.validity, first);
  return view.physical == PHYSICAL_NULL ? 0 : (1U << ITEMS) - 1;
}

/* Stores the low `width` bytes of each word, for the lane's rows below `rows`. */
template <int ITEMS, typename Word>
DEVICE_FN void store_tile(void *out, int width, int64_t row, int64_t rows,
                          const Word (&words)[ITEMS]) {
  const int left = (int)min_i64(rows - row, ITEMS * WARP);
  const auto store = [&](auto narrow) {
    FOR_ITEMS(k)
    if (k * WARP < left)
      __stcs((decltype(narrow) *)out + row + k * WARP, (decltype(narrow))words[k]);
  };
  if (width == 1)
    store(uint8_t{});
  else if (width == 2)
    store(uint16_t{});
  else if (width == 4)
    store(uint32_t{});
  else
    store(uint64_t{});
}

/* For strings, one to a lane: asks for the bytes of the next tile, and the offsets of the one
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

/* key_pack for a whole tile, a column at a time. */
template <int ITEMS>
DEVICE_FN void pack_tile(const row_keys &keys, int64_t first, key_tile<ITEMS> *tile) {
  constexpr unsigned ALL_ITEMS = (1U << ITEMS) - 1;
  FOR_ITEMS(k) tile->words[k] = 0;
  tile->present = ALL_ITEMS;
  for (int i = 0; i < keys.node_count; i++) {
    const key_node node = keys.node_count <= INLINE_KEY_NODES ? keys.few[i] : keys.many[i];
    const int physical = node.view.physical;
    uint64_t values[ITEMS];

    const unsigned valid = load_tile(node.view, first + lane_id(), values);
    const unsigned comparable =
        node.comparable ? tile_bits<ITEMS>(node.comparable, first + lane_id()) : ALL_ITEMS;
    const auto add = [&](int k, key_class kind, uint64_t ordinal) {
      kind = key_add_digit(&keys, &node, kind, ordinal, &tile->words[k]);
      if (kind != KEY_PRESENT) tile->present &= ~(1U << k);
      if (kind == KEY_NULL) tile->nulls |= 1U << k;
    };
    if (!is_float(physical) && __all_sync(ALL_LANES, (valid & comparable) == ALL_ITEMS)) {
      const uint64_t flip = ordinal_of(0, physical);
      FOR_ITEMS(k) add(k, KEY_PRESENT, values[k] ^ flip);
    } else {
      FOR_ITEMS(k)
      add(k,
          key_class_of(&keys, has_item(valid, k), is_float(physical) && word_is_nan(values[k]),
                       has_item(comparable, k)),
          ordinal_of(values[k], physical));
    }
  }
}

/* The whole warp calls it. `first` is the tile's first row. */
template <int FORM, int ITEMS>
DEVICE_FN key_tile<ITEMS> read_keys(const row_keys &keys, int64_t first) {
  const key_node &node = keys.few[0];
  const int64_t row = first + lane_id();
  key_tile<ITEMS> tile;
  tile.present = tile.nulls = 0;
  if (FORM <= KEYS_WORD64 && first + ITEMS * WARP <= keys.rows) {
    constexpr unsigned ALL_ITEMS = (1U << ITEMS) - 1;
    FOR_ITEMS(k)
    tile.words[k] = FORM == KEYS_WORD32 ? stream_word<uint32_t>(node.view.values, PHYSICAL_U32,
                                                                node.view.offset + row + k * WARP)
                                        : stream_word<uint64_t>(node.view.values, PHYSICAL_U64,
                                                                node.view.offset + row + k * WARP);

    tile.present = node.view.validity ? tile_bits<ITEMS>(node.view.validity, node.view.offset + row)
                                      : ALL_ITEMS;
    if (keys.keep_nulls) tile.nulls = tile.present ^ ALL_ITEMS;
    if (node.comparable) tile.present &= tile_bits<ITEMS>(node.comparable, row);
    return tile;
  }
  if (FORM == KEYS_PACKED && first + ITEMS * WARP <= keys.rows) {
    pack_tile(keys, first, &tile);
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
  __syncwarp();
  return tile;
}

#endif
