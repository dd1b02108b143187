/* Fills a new string column from several parts for each row. Each part of each row is a piece. */
#include "cuda/assemble.cuh"
#include "cuda/text.cuh"

struct part_pieces {
  static constexpr bool REPEATS = true;
  const new_text &text;
  const text_part *parts;
  unsigned count, part;
  int64_t row, position;

  unsigned rows_on, parts_on; /* A step of 32 pieces. */

  __device__ void start(int64_t first_row) {
    position = load_index(text.offsets, text.offset_width, first_row);
    row = first_row + lane_id() / count, part = lane_id() % count;
    rows_on = WARP / count, parts_on = WARP % count;
  }

  __device__ placed_piece next() {
    placed_piece piece = {{}, row};
    if (row < text.rows) {
      const bool has_bytes = load_index(text.offsets, text.offset_width, row) <
                             load_index(text.offsets, text.offset_width, row + 1);
      piece.source = bytes_of_part(&parts[part], row);
      if (!has_bytes) piece.source.size = 0;
    }
    const int64_t end = position + warp_running_sum(piece.source.size);
    piece.start = end - piece.source.size;
    position = __shfl_sync(ALL_LANES, end, WARP - 1);
    row += rows_on, part += parts_on;
    if (part >= count) row++, part -= count;
    return piece;
  }
};

static __global__ void __launch_bounds__(ASSEMBLE_THREADS, 4)
    parts_kernel(IN_PLACE new_text text, const text_part *parts, unsigned count) {
  assemble_stint(text, (int64_t)blockIdx.x * ASSEMBLE_WARPS + threadIdx.x / WARP,
                 part_pieces{text, parts, count});
}

cln_status gpu_write_parts(call_scope *call, const parts_job *job) {
  if (!job->bytes) return CLN_OK;
  new_text text = {job->offsets, job->out, job->rows, job->offset_width};
  const int64_t blocks = plan_stints(call, &text, job->bytes);
  return launch(call, parts_kernel, (unsigned)blocks, ASSEMBLE_THREADS, 0, text, job->parts,
                (unsigned)job->part_count);
}
