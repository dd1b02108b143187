/* Hashes and compares one key column's value, to any depth and without recursion.
 *
 * A column's nodes are listed parent first. A walk goes down through structs and lists, and keeps
 * the rows of the lists that it is inside on a small stack. Lists order as words do, element by
 * element, and a shorter one comes first.
 */
#ifndef CLN_ROW_KEY_WALK_H
#define CLN_ROW_KEY_WALK_H

#include "colonnade.h"
#include "row/compare.h"
#include "row/hash.h"

#define NULL_HASH 0x8EBC6AF09C88C6E3ULL

typedef struct key_node {
  column_view view;
  /* Clear for rows whose value the other side's type cannot hold. From bit 0; NULL if none is. */
  const uint8_t *comparable;
  /* For packing: the digit is the ordinal less `lowest`, and null is `last_digit + 1`. */
  uint64_t lowest, last_digit, stride;
  int32_t parent; /* -1 for a column. */
  int32_t end;    /* The node after this one's descendants. */
  bool null_digit;
  bool descending;
  bool nulls_first;
} key_node;

ROW_FN bool node_is_nested(const key_node *node) { return node->view.physical >= PHYSICAL_LIST; }
ROW_FN bool node_comparable(const key_node *node, int64_t row) {
  return !node->comparable || bit_at(node->comparable, row);
}
ROW_FN int node_direct(const key_node *node, int order) {
  return node->descending ? -order : order;
}

/* True if there are two values to compare. If not, `order` is the outcome. */
ROW_FN bool nodes_both_present(const key_node *a, int64_t a_row, const key_node *b, int64_t b_row,
                               bool nan_is_null, int *order) {
  const bool a_null = view_missing(&a->view, a_row, nan_is_null);
  const bool b_null = view_missing(&b->view, b_row, nan_is_null);
  if (a_null || b_null) {
    *order = a->nulls_first ? b_null - a_null : a_null - b_null;
    return false;
  }
  *order = !node_comparable(a, a_row);
  return *order == 0;
}

ROW_FN uint64_t value_hash(const column_view *view, int64_t row, uint64_t hash) {
  if (view->physical == PHYSICAL_BYTES) return hash_bytes(hash, view_bytes(view, row));
  if (view->physical != PHYSICAL_I128)
    return hash_step(hash, ordinal_of(view_word(view, row), view->physical));
  const uint128 value = (uint128)view_wide(view, row);
  return hash_step(hash_step(hash, (uint64_t)value), (uint64_t)(value >> 64));
}

/* A position in one value. `outer` holds the row of each list that the walk is inside. */
typedef struct key_walk {
  const key_node *nodes;
  int64_t *outer;
  int64_t row;
  int node, depth;
} key_walk;

ROW_FN key_walk walk_start(const key_node *nodes, int root, int64_t row, int64_t *outer) {
  const key_walk walk = {nodes, outer, row, root, 0};
  return walk;
}

/* Steps to the first field or element. False if there is none. */
ROW_FN bool walk_enter(key_walk *walk) {
  const key_node *node = &walk->nodes[walk->node];
  if (node->end == walk->node + 1) return false;
  if (node->view.physical != PHYSICAL_STRUCT) {
    const int64_t start = view_start(&node->view, walk->row);
    if (start == view_start(&node->view, walk->row + 1)) return false;
    walk->outer[walk->depth++] = walk->row;
    walk->row = start;
  }
  walk->node++;
  return true;
}

/* Steps to the next field or element. If there is none, steps up to the parent and gives false. */
ROW_FN bool walk_next(key_walk *walk) {
  const key_node *node = &walk->nodes[walk->node], *parent = &walk->nodes[node->parent];
  if (parent->view.physical == PHYSICAL_STRUCT) {
    const bool more = node->end < parent->end;
    walk->node = more ? node->end : node->parent;
    return more;
  }
  /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): walk_enter pushed it. */
  if (++walk->row < view_start(&parent->view, walk->outer[walk->depth - 1] + 1)) return true;
  walk->row = walk->outer[--walk->depth];
  walk->node = node->parent;
  return false;
}

/* A list of flat values is the common nested key, and needs no walk. */
ROW_FN bool is_flat_list(const key_node *node) {
  return node->view.physical != PHYSICAL_STRUCT && !node_is_nested(node + 1);
}

/* The row is not null. */
ROW_FN uint64_t flat_list_hash(const key_node *list, int64_t row, bool nan_is_null, uint64_t hash) {
  const column_view elements = list[1].view;
  const int64_t start = view_start(&list->view, row), end = view_start(&list->view, row + 1);
  ROW_ROLLED
  for (int64_t at = start; at < end; at++)
    hash = view_missing(&elements, at, nan_is_null) ? hash_step(hash, NULL_HASH)
                                                    : value_hash(&elements, at, hash);
  return hash_step(hash, (uint64_t)(end - start));
}

/* For flat nodes. */
ROW_FN int nodes_compare(const key_node *a, int64_t a_row, const key_node *b, int64_t b_row,
                         bool nan_is_null) {
  int order = 0;
  if (!nodes_both_present(a, a_row, b, b_row, nan_is_null, &order)) return order;
  return node_direct(a, values_compare(&a->view, a_row, &b->view, b_row));
}

/* The same where only equality matters, which is quicker for strings. */
ROW_FN bool nodes_equal(const key_node *a, int64_t a_row, const key_node *b, int64_t b_row,
                        bool nan_is_null) {
  int order = 0;
  if (!nodes_both_present(a, a_row, b, b_row, nan_is_null, &order)) return !order;
  if (a->view.physical != PHYSICAL_BYTES) return !values_compare(&a->view, a_row, &b->view, b_row);
  return bytes_equal(view_bytes(&a->view, a_row), view_bytes(&b->view, b_row));
}

/* Neither row is null. */
ROW_FN int flat_list_compare(const key_node *a, int64_t a_row, const key_node *b, int64_t b_row,
                             bool nan_is_null) {
  const int64_t a_start = view_start(&a->view, a_row),
                a_size = view_start(&a->view, a_row + 1) - a_start;
  const int64_t b_start = view_start(&b->view, b_row),
                b_size = view_start(&b->view, b_row + 1) - b_start;
  ROW_ROLLED
  for (int64_t i = 0; i < min_i64(a_size, b_size); i++) {
    const int order = nodes_compare(a + 1, a_start + i, b + 1, b_start + i, nan_is_null);
    if (order) return order;
  }
  return node_direct(a, THREE_WAY(a_size, b_size));
}

ROW_COLD uint64_t nested_hash(const key_node *nodes, int root, int64_t row, bool nan_is_null,
                              uint64_t hash) {
  int64_t outer[CLN_MAX_DEPTH];
  key_walk walk = walk_start(nodes, root, row, outer);
  for (;;) {
    const key_node *node = &nodes[walk.node];
    if (view_missing(&node->view, walk.row, nan_is_null))
      hash = hash_step(hash, NULL_HASH);
    else if (!node_is_nested(node))
      hash = value_hash(&node->view, walk.row, hash);
    else if (is_flat_list(node))
      hash = flat_list_hash(node, walk.row, nan_is_null, hash);
    else if (walk_enter(&walk))
      continue;
    else
      hash = hash_step(hash, ~NULL_HASH);
    for (;;) {
      if (walk.node == root) return hash;
      if (walk_next(&walk)) break;
      hash = hash_step(hash, HASH_MULTIPLIER); /* Tells [[1], [2]] from [[1, 2]]. */
    }
  }
}

ROW_COLD int nested_compare(const key_node *a_nodes, int64_t a_row, const key_node *b_nodes,
                            int64_t b_row, int root, bool nan_is_null) {
  int64_t a_outer[CLN_MAX_DEPTH], b_outer[CLN_MAX_DEPTH];
  key_walk a = walk_start(a_nodes, root, a_row, a_outer),
           b = walk_start(b_nodes, root, b_row, b_outer);
  for (;;) {
    const key_node *x = &a_nodes[a.node], *y = &b_nodes[b.node];
    int order = 0;
    if (!node_is_nested(x)) {
      order = nodes_compare(x, a.row, y, b.row, nan_is_null);
    } else if (!nodes_both_present(x, a.row, y, b.row, nan_is_null, &order)) {
      /* `order` is settled. */
    } else if (is_flat_list(x)) {
      order = flat_list_compare(x, a.row, y, b.row, nan_is_null);
    } else {
      const bool a_more = walk_enter(&a), b_more = walk_enter(&b);
      if (a_more && b_more) continue;
      order = node_direct(x, a_more - b_more);
    }
    if (order) return order;
    for (;;) {
      if (a.node == root) return 0;
      const bool a_more = walk_next(&a), b_more = walk_next(&b);
      if (a_more != b_more) return node_direct(x, a_more - b_more);
      if (a_more) break;
    }
  }
}

#endif
