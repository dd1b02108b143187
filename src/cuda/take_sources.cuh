/* Finds the source rows of a tile of output. A warp owns the tile, and item i of a lane is output
 * row `tile + 32 * i + lane`. A source of -1 is a null row, or a place past the end. */
#ifndef CLN_CUDA_TAKE_SOURCES_CUH
#define CLN_CUDA_TAKE_SOURCES_CUH

#include "cuda/take.cuh"

constexpr int TAKE_ITEMS = 8, TAKE_TILE = WARP * TAKE_ITEMS;

#define FOR_EACH_ITEM(i) EACH(i, TAKE_ITEMS)

/* A row_map as kernels see it. A mask becomes repeats of its words, one for each set bit. */
struct device_map {
  const void *indices;
  const uint64_t *mask_words;
  int64_t rows, source_rows, first_offset;
  int32_t width;
  bool repeats;
};

/* Gives the first item whose number is out of range, or TAKE_ITEMS. `left` counts the output rows
 * from the lane's first item on. */
template <typename Index, typename Row>
DEVICE_FN int read_indices(const device_map &map, int64_t tile, int left,
                           Row (&sources)[TAKE_ITEMS]) {
  const Index *indices = (const Index *)map.indices + tile + lane_id();
  Index numbers[TAKE_ITEMS];
  FOR_EACH_ITEM(i) numbers[i] = i * WARP < left ? indices[i * WARP] : -1;
  int stray = TAKE_ITEMS;
  FOR_EACH_ITEM(i) {
    const bool inside = (uint64_t)(int64_t)numbers[i] < (uint64_t)map.source_rows;
    sources[i] = inside ? (Row)numbers[i] : -1;
    if (!inside && i * WARP < left) stray = min(stray, i);
  }
  return stray;
}

DEVICE_FN int64_t repeat_start(const device_map &map, int64_t source) {
  return load_index(map.indices, map.width, source) - map.first_offset;
}

DEVICE_FN int64_t find_repeat(const device_map &map, int64_t low, int64_t position) {
  return warp_row_of_position(map.indices, map.width, low, map.source_rows - 1,
                              position + map.first_offset);
}

/* Each source row after `current` marks the place where it starts, and the marks then spread to the
 * right. `current` starts at or before the tile, and is left at the tile's last source. */
template <typename Row>
DEVICE_FN void expand_repeats(const device_map &map, int64_t tile, int left, Row &current,
                              Row *marks, Row (&sources)[TAKE_ITEMS]) {
  FOR_EACH_ITEM(i) marks[i * WARP + lane_id()] = -1;
  __syncwarp();
  for (int64_t first = (int64_t)current + 1; first < map.source_rows;) {
    const int64_t row = min_i64(first + lane_id(), map.source_rows - 1);
    const int64_t start = repeat_start(map, row) - tile, end = repeat_start(map, row + 1) - tile;
    if (start < end && start < TAKE_TILE && row == first + lane_id()) marks[start] = (Row)row;
    if (__any_sync(ALL_LANES, end >= TAKE_TILE)) break;
    first += WARP;
    /* A long run of empty rows is crossed by a search. */
    if (__all_sync(ALL_LANES, start == end)) first = find_repeat(map, first, tile + end);
  }
  __syncwarp();
  FOR_EACH_ITEM(i) {
    const Row mark = marks[i * WARP + lane_id()];
    const unsigned marked = __ballot_sync(ALL_LANES, mark >= 0) << (WARP - 1 - lane_id());
    const Row nearest = __shfl_sync(ALL_LANES, mark, lane_id() - __clz(marked));
    const Row source = marked ? nearest : current;
    current = __shfl_sync(ALL_LANES, source, WARP - 1);
    sources[i] = i * WARP < left ? source : -1;
  }
}

/* The place of the set bit that has `rank` set bits below it. */
DEVICE_FN int find_set_bit(uint64_t word, int rank) {
  unsigned bits = (unsigned)word;
  int place = 0;
  if (rank >= __popc(bits)) {
    rank -= __popc(bits);
    bits = (unsigned)(word >> 32);
    place = 32;
  }
#pragma unroll
  for (int half = 16; half; half /= 2) {
    const int below = __popc(bits & ((1U << half) - 1));
    if (rank >= below) {
      rank -= below;
      bits >>= half;
      place += half;
    }
  }
  return place;
}

/* Turns the numbers of mask words into the rows that they choose. */
template <typename Row>
DEVICE_FN void resolve_mask(const device_map &map, int64_t tile, Row (&sources)[TAKE_ITEMS]) {
  FOR_EACH_ITEM(i) {
    const Row word = max(sources[i], (Row)0);
    const int rank = (int)(tile - repeat_start(map, word)) + i * WARP + lane_id();
    const Row row = word * 64 + find_set_bit(map.mask_words[word], rank);
    sources[i] = sources[i] < 0 ? -1 : row;
  }
}

#endif
