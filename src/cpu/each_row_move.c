#include "cpu/each_row.h"
#include "move_backend.h"

typedef enum move_kernel { MOVE_KERNELS(KERNEL_ID) } move_kernel;

MOVE_KERNELS(DEFINE_ROWS)

/* For one plain key column, whose description then stays in registers. */
ROW_FN bool hash_as(hash_rows_args args, int physical, cpu_tile tile) {
  key_node node = args.nodes[0];
  const hash_scale scale = {.factor = args.scales[0].factor};
  if (args.node_count != 1 || node.view.physical != physical || args.scales[0].dictionary ||
      args.scales[0].exponent)
    return false;
  node.view.physical = (uint8_t)physical;
  node.end = args.node_count = 1;
  args.nodes = &node;
  args.scales = &scale;
  hash_flat_rows_rows(args, tile);
  return true;
}

ROW_FN bool hash_common_keys(move_kernel kernel, const void *job, cpu_tile tile) {
  if (kernel != KERNEL_hash_flat_rows) return false;
  const hash_rows_args *args = job;
  return hash_as(*args, PHYSICAL_I64, tile) || hash_as(*args, PHYSICAL_F64, tile) ||
         hash_as(*args, PHYSICAL_BYTES, tile);
}

#define DEFINE_MOVE_TILE(name) DEFINE_TILE(name, hash_common_keys)
MOVE_KERNELS(DEFINE_MOVE_TILE)
