/* The 64-bit cells that hold an aggregate's running state. A cell of zeros is always the state of
 * no rows, so memory is made ready by clearing it.
 *
 * `shared` says that other GPU threads may update the same cell. The CPU back end gives each cell
 * one owner, so there it has no effect.
 */
#ifndef CLN_ROW_CELL_H
#define CLN_ROW_CELL_H

#include "row/base.h"

/* Gives the old value. */
ROW_FN uint64_t cell_add(uint64_t *cell, uint64_t amount, bool shared) {
#ifdef __CUDA_ARCH__
  if (shared) return atomicAdd((unsigned long long *)cell, (unsigned long long)amount);
#endif
  (void)shared;
  const uint64_t old = *cell;
  *cell = old + amount;
  return old;
}

ROW_FN void cell_add_double(uint64_t *cell, double amount, bool shared) {
#ifdef __CUDA_ARCH__
  if (shared) {
    atomicAdd((double *)cell, amount);
    return;
  }
#endif
  (void)shared;
  *cell = bits_of_double(double_of_bits(*cell) + amount);
}

/* Reads before the atomic, which most rows then skip. A stale read only costs an atomic. */
ROW_FN void cell_raise(uint64_t *cell, uint64_t value, bool shared) {
#ifdef __CUDA_ARCH__
  if (shared) {
    if (value > *cell) atomicMax((unsigned long long *)cell, (unsigned long long)value);
    return;
  }
#endif
  (void)shared;
  *cell = value > *cell ? value : *cell;
}

ROW_FN void cell_set_bits(uint64_t *cell, uint64_t bits, bool shared) {
#ifdef __CUDA_ARCH__
  if (shared) {
    if (bits & ~*cell) atomicOr((unsigned long long *)cell, (unsigned long long)bits);
    return;
  }
#endif
  (void)shared;
  *cell |= bits;
}

/* Stores `value` if the cell still holds `*seen`. If not, updates `*seen` and gives false. */
ROW_FN bool cell_replace(uint64_t *cell, uint64_t *seen, uint64_t value, bool shared) {
#ifdef __CUDA_ARCH__
  if (shared) {
    const uint64_t expected = *seen;
    *seen = atomicCAS((unsigned long long *)cell, (unsigned long long)expected,
                      (unsigned long long)value);
    return *seen == expected;
  }
#endif
  (void)shared, (void)seen;
  *cell = value;
  return true;
}

/* Adds to a two's complement number of `limbs` cells (2 or 3), `stride` apart, low limb first. Each
 * adder passes on its own carry, so the total is right in any order. */
ROW_FN void cell_add_wide(uint64_t *cell, int64_t stride, int limbs, uint64_t low, uint64_t middle,
                          uint64_t high, bool shared) {
  const uint64_t carry = cell_add(cell, low, shared) + low < low;
  middle += carry;
  high += middle < carry;
  if (middle) high += cell_add(cell + stride, middle, shared) + middle < middle;
  if (limbs > 2 && high) cell_add(cell + 2 * stride, high, shared);
}

#endif
