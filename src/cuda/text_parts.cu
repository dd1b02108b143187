/* Fills a new string column from several parts for each row. A warp takes 32 rows at a time. */
#include "cuda/assemble.cuh"
#include "cuda/text.cuh"

/* A lane writes its own row, a part at a time, so that the warp reads one part's description. */
DEVICE_FN void write_short_rows(const new_text &text, const text_part *parts, text_stint &stint,
                                int64_t row, int64_t start, int row_size) {
  int64_t skipped;
  const int size = stint.clip(row, start, row_size, &skipped);
  uint8_t *out = text.bytes + stint.position;
  /* Places in the row, and where its byte 0 would fall in the window. */
  const int begin = size ? (int)skipped : 0, end = begin + size;
  const int origin = (int)(start - stint.position) + (int)((uintptr_t)out % VECTOR_BYTES);
  int at = 0;
  for (const text_part *each = parts; __any_sync(ALL_LANES, at < end); each++) {
    if (at >= end) continue;
    const part_bytes part = bytes_of_part(each, row);
    const int from = max(at, begin), to = min(at + (int)part.size, end);
    if (from < to)
      copy_short(part_byte(&part, from - at), to - from, part.limit, (uint8_t *)warp_window(),
                 origin + from);
    at += (int)part.size;
  }
  const int total = warp_sum(size);
  store_short_pieces(out, total);
  stint.position += total;
}

/* Each part of each of the 32 rows from `first` is a piece. */
DEVICE_FN void write_any_rows(const new_text &text, const text_part *parts, unsigned count,
                              text_stint &stint, int64_t first, int64_t start, bool has_bytes) {
  const unsigned filled = __ballot_sync(ALL_LANES, has_bytes);
  start = __shfl_sync(ALL_LANES, start, 0);
  for (unsigned index = lane_id(); index < WARP * count; index += WARP) {
    placed_piece piece = {{}, first + index / count};
    if (filled >> index / count & 1) piece.source = bytes_of_part(&parts[index % count], piece.row);
    const int64_t end = start + warp_running_sum(piece.source.size);
    piece.start = end - piece.source.size;
    start = __shfl_sync(ALL_LANES, end, WARP - 1);
    if (!stint.write<true>(text, piece)) return;
  }
}

static __global__ void __launch_bounds__(ASSEMBLE_THREADS, 3)
    parts_kernel(IN_PLACE new_text text, const text_part *parts, unsigned count) {
  text_stint stint(text, (int64_t)blockIdx.x * ASSEMBLE_WARPS + threadIdx.x / WARP);
  for (int64_t row = stint.row + lane_id();; row += WARP) {
    const int64_t start = load_index(text.offsets, text.offset_width, min_i64(row, text.rows));
    const int64_t end = load_index(text.offsets, text.offset_width, min_i64(row + 1, text.rows));
    if (__all_sync(ALL_LANES, end - start <= SHORT_PIECE))
      write_short_rows(text, parts, stint, row, start, (int)(end - start));
    else
      write_any_rows(text, parts, count, stint, row - lane_id(), start, end > start);
    if (!stint.goes_on(text, row, end)) return;
  }
}

cln_status gpu_write_parts(call_scope *call, const parts_job *job) {
  if (!job->bytes) return CLN_OK;
  new_text text = {job->offsets, job->out, job->rows, job->offset_width};
  const int64_t blocks = plan_stints(call, &text, job->bytes);
  return launch(call, parts_kernel, (unsigned)blocks, ASSEMBLE_THREADS, 0, text, job->parts,
                (unsigned)job->part_count);
}
