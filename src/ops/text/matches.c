/* Finding matches. Occurrences are marked in the flat text, then fitted to the rows, then thinned
 * until none overlaps, then limited. A step that the targets make needless is left out. */
#include "ops/text/text.h"

enum {
  MOST_TARGETS = 1 << 24,
  MOST_COMPARES = 8,       /* Words for each byte of text, past which a target is repetitive. */
  FOLDED_GROWTH = 3,       /* The Kelvin sign has three bytes, and matches "k". */
  SEGMENT_BYTES = 1 << 10, /* The least that one thread walks from left to right. */
  SEGMENT_MATCHES = 16,    /* The same, in matches of the greatest length. */
  TABLES_IN_GROUP = 32
};

cln_status check_pattern(const cln_pattern *pattern) {
  REQUIRE_GIVEN(pattern);
  REQUIRE(pattern->count >= 0, CLN_INVALID_ARGUMENT, "the number of targets is negative");
  REQUIRE(pattern->count <= MOST_TARGETS, CLN_NOT_SUPPORTED, "a pattern has over %d targets",
          MOST_TARGETS);
  if (pattern->count) REQUIRE_GIVEN(pattern->targets);
  for (int64_t i = 0; i < pattern->count; i++)
    TRY(check_text(pattern->targets[i].text, "a target"));
  return CLN_OK;
}

static int64_t segment_bytes(const call_scope *call, int64_t least, int64_t usual) {
  return round_up(call->context->forced.tiny_tiles ? least : max_i64(usual, SEGMENT_BYTES),
                  BLOCK_BYTES);
}

/* For each length, the longest shorter prefix that also ends the prefix of that length. */
static cln_status find_borders(call_scope *call, cln_text text, int32_t **out) {
  int32_t *borders = NULL;
  CALL_ARRAY(call, borders, text.size + 1);
  for (int32_t at = 1, border = 0; at < text.size; at++) {
    while (border && text.data[at] != text.data[border]) border = borders[border];
    borders[at + 1] = border += text.data[at] == text.data[border];
  }
  *out = borders;
  return CLN_OK;
}

/* A prefix recurs no more often than its period, which bounds the words that any text compares. */
static bool is_repetitive(const int32_t *borders, int64_t size) {
  double compares = 0;
  for (int64_t length = HEAD_BYTES; length < size; length += 8)
    compares += 1.0 / (double)(length - borders[length]);
  return compares > MOST_COMPARES;
}

static cln_status scan_if_repetitive(call_scope *call, const flat_text *text, cln_text wanted,
                                     text_target *target) {
  if (wanted.size <= BLOCK_BYTES || target->at_start || target->at_end) return CLN_OK;
  int32_t *borders = NULL;
  TRY(find_borders(call, wanted, &borders));
  if (!is_repetitive(borders, wanted.size)) return CLN_OK;
  scan_repetitive_args scan = {.text = *text,
                               .target = target->text,
                               .segment = segment_bytes(call, wanted.size, wanted.size)};
  scan.job.rows = ceil_div(text->end, scan.segment);
  TRY(call->backend->stage(call, borders, (size_t)(wanted.size + 1) * sizeof *borders,
                           (const void **)&scan.borders));
  TRY(call_zeroed_memory(call, text_words(text), sizeof *scan.found, &scan.found));
  target->found = scan.found;
  return EACH_ROW(call, scan_repetitive, &scan, 1);
}

/* Every constant that needs its bytes on the device, end to end, so that one copy serves all. */
typedef struct constant_pool {
  uint8_t *host; /* NULL while only measuring. */
  const uint8_t *device;
  int64_t size;
} constant_pool;

static text_constant pool_constant(constant_pool *pool, cln_text text, bool needs_bytes) {
  text_constant constant = {.size = text.size};
  if (!text.size) return constant;
  memcpy(&constant.head, text.data, (size_t)min_i64(text.size, HEAD_BYTES));
  if (text.size <= HEAD_BYTES && !needs_bytes) return constant;
  if (pool->host) memcpy(pool->host + pool->size, text.data, (size_t)text.size);
  if (pool->device) constant.bytes = pool->device + pool->size;
  pool->size += text.size;
  return constant;
}

static int64_t pool_targets(constant_pool pool, const cln_pattern *pattern,
                            const cln_text *replacements, text_target *out) {
  for (int64_t i = 0; i < pattern->count; i++) {
    const cln_target *target = &pattern->targets[i];
    out[i] = (text_target){.at_start = target->at_start, .at_end = target->at_end};
    out[i].text = pool_constant(&pool, target->text, pattern->ignore_case);
    if (replacements) out[i].replacement = pool_constant(&pool, replacements[i], false);
  }
  return pool.size;
}

cln_status stage_targets(call_scope *call, const flat_text *text, const cln_pattern *pattern,
                         const cln_text *replacements, target_set *out) {
  text_target *targets = NULL;
  CALL_ARRAY(call, targets, max_i64(pattern->count, FEW_TARGETS));
  const int64_t size = pool_targets((constant_pool){0}, pattern, replacements, targets);
  if (size) {
    uint8_t *host = NULL;
    const void *device = NULL;
    CALL_ARRAY(call, host, size);
    pool_targets((constant_pool){.host = host}, pattern, replacements, targets);
    TRY(call->backend->stage(call, host, (size_t)size, &device));
    pool_targets((constant_pool){.device = device}, pattern, replacements, targets);
  }
  for (int64_t i = 0; i < pattern->count && !pattern->ignore_case; i++)
    TRY(scan_if_repetitive(call, text, pattern->targets[i].text, &targets[i]));
  *out = (target_set){.count = (int32_t)pattern->count};
  memcpy(out->few, targets, sizeof out->few);
  if (pattern->ignore_case) TRY(call->backend->text->unicode(&out->folding));
  if (pattern->count <= FEW_TARGETS) return CLN_OK;
  return call->backend->stage(call, targets, (size_t)pattern->count * sizeof *targets,
                              (const void **)&out->all);
}

/* Errs towards true, which only costs time. */
static cln_status may_overlap(call_scope *call, const cln_pattern *pattern, bool *out) {
  *out = pattern->ignore_case;
  if (pattern->count == 1) {
    int32_t *borders = NULL;
    TRY(find_borders(call, pattern->targets[0].text, &borders));
    *out |= borders[pattern->targets[0].text.size] > 0;
    return CLN_OK;
  }
  bool starts_target[UINT8_MAX + 1] = {false};
  for (int64_t i = 0; i < pattern->count; i++)
    starts_target[(uint8_t)pattern->targets[i].text.data[0]] = true;
  for (int64_t i = 0; i < pattern->count; i++)
    for (int64_t at = 1; at < pattern->targets[i].text.size; at++)
      *out |= starts_target[(uint8_t)pattern->targets[i].text.data[at]];
  return CLN_OK;
}

static cln_status plan_search(call_scope *call, const cln_column *strings,
                              const cln_pattern *pattern, const cln_text *replacements,
                              text_matches *out) {
  *out = (text_matches){.edits = {.text = flat_text_of(call, strings), .rows = strings->length}};
  text_edits *edits = &out->edits;
  for (int64_t i = 0; i < pattern->count; i++) {
    const cln_target *target = &pattern->targets[i];
    REQUIRE(target->text.size, CLN_INVALID_ARGUMENT, "target %lld is empty", (long long)i);
    const int64_t removed = target->text.size * (pattern->ignore_case ? FOLDED_GROWTH : 1),
                  inserted = replacements ? replacements[i].size : 0;
    if (i < FEW_TARGETS) edits->growths[i] = (int32_t)(inserted - removed);
    edits->longest = (int32_t)max_i64(edits->longest, min_i64(removed, edits->text.end + 1));
    out->most_growth = max_i64(out->most_growth, max_i64(removed, inserted));

    out->anchored |= target->at_start || target->at_end;
  }
  edits->kind = pattern->count > FEW_TARGETS || pattern->ignore_case ? EDIT_TARGETS : EDIT_FEW;
  if (edits->kind == EDIT_FEW && pattern->count == 1 && !out->anchored) edits->kind = EDIT_SAME;
  edits->plane_count = (uint8_t)bit_length((uint64_t)max_i64(pattern->count - 1, 0));
  if (edits->plane_count)
    TRY(call_memory(call, edits->plane_count * text_words(&edits->text), sizeof *edits->planes,
                    &edits->planes));
  TRY(may_overlap(call, pattern, &out->may_overlap));
  return stage_targets(call, &edits->text, pattern, replacements, &edits->targets);
}

static cln_status mark_occurrences(call_scope *call, text_matches *matches, bool summed) {
  static const mark_rule rules[] = {
      [EDIT_SAME] = MARK_TARGET, [EDIT_FEW] = MARK_FEW, [EDIT_TARGETS] = MARK_TARGETS};
  mark_job job = {.rule = rules[matches->edits.kind], .edits = matches->edits};
  CALL_ARRAY(call, matches->count, 1);
  TRY(run_marks(call, &job, (mark_request){.without_sums = !summed, .total = matches->count}));
  matches->edits.marks = job.edits.marks;
  matches->summed = summed;
  return CLN_OK;
}

cln_status find_occurrences(call_scope *call, const cln_column *strings, cln_text target,
                            text_marks *out) {
  text_matches *matches = NULL;
  CALL_ARRAY(call, matches, 1);
  const cln_pattern pattern = {.targets = &(cln_target){.text = target}, .count = 1};
  TRY(plan_search(call, strings, &pattern, NULL, matches));
  TRY(mark_occurrences(call, matches, true));
  *out = matches->edits.marks;
  return CLN_OK;
}

cln_status fit_matches_to_rows(call_scope *call, text_matches *matches) {
  const text_edits *edits = &matches->edits;
  const row_job job = {.rows = edits->rows};
  matches->summed = false;
  if (edits->kind == EDIT_SAME) {
    const clear_tails_args args = {job, edits->text, edits->marks, edits->longest - 1};
    return EACH_ROW(call, clear_tails, &args, 1);
  }
  const fit_to_rows_args args = {job, *edits, matches->anchored};
  return EACH_ROW(call, fit_to_rows, &args, 1);
}

/* Marks every place in a row where a target matches. */
static cln_status find_candidates(call_scope *call, const cln_column *strings,
                                  const cln_pattern *pattern, const cln_text *replacements,
                                  text_matches *out) {
  TRY(plan_search(call, strings, pattern, replacements, out));
  const bool fits = out->edits.longest <= 1 && !out->anchored;
  TRY(mark_occurrences(call, out, fits));
  return fits ? CLN_OK : fit_matches_to_rows(call, out);
}

cln_status find_any(call_scope *call, const cln_column *strings, const cln_pattern *pattern,
                    has_mark_args *out) {
  text_matches *matches = NULL;
  CALL_ARRAY(call, matches, 1);
  /* One exact target need not be fitted to the rows, since each row knows where it can start. */
  const bool plain = pattern->count == 1 && !pattern->ignore_case;
  TRY(plain ? plan_search(call, strings, pattern, NULL, matches)
            : find_candidates(call, strings, pattern, NULL, matches));
  mark_job job = {.rule = plain ? MARK_TARGET : MARK_COUNTED, .edits = matches->edits};
  job.edits.marks.sums = (word_sums){0};
  const flat_text words = {.end = text_words(&job.edits.text)};
  TRY(call_memory(call, text_words(&words), sizeof *job.summary, &job.summary));
  TRY(run_marks(call, &job, (mark_request){.without_sums = true}));
  out->words = job.edits.marks.words;
  out->summary.words = job.summary;
  out->tail = plain ? pattern->targets->text.size - 1 : 0;
  return count_marks(call, &words, &out->summary, NULL);
}

cln_status count_matches(call_scope *call, text_matches *matches) {
  if (matches->summed) return CLN_OK;
  matches->summed = true;
  CALL_ARRAY(call, matches->count, 1);
  return count_marks(call, &matches->edits.text, &matches->edits.marks, matches->count);
}

/* Gives each table of exits its true entry; see segment_exits. */
static cln_status find_entries(call_scope *call, const int32_t *exits, int64_t tables,
                               int64_t longest, const int32_t **out) {
  const int64_t fan = call->context->forced.tiny_tiles ? 2 : TABLES_IN_GROUP,
                groups = ceil_div(tables, fan);
  chain_exits_args down = {
      .job.rows = groups, .exits = exits, .tables = tables, .fan = fan, .longest = longest};
  if (groups > 1) {
    chain_exits_args up = down;
    up.job.rows = groups * longest;
    TRY(call_memory(call, up.job.rows, sizeof *up.group_exits, &up.group_exits));
    TRY(EACH_ROW(call, chain_exits, &up, 1));
    TRY(find_entries(call, up.group_exits, groups, longest, &down.group_entries));
  }
  TRY(call_memory(call, tables, sizeof *down.entries, &down.entries));
  *out = down.entries;
  return EACH_ROW(call, chain_exits, &down, 1);
}

static cln_status drop_overlaps(call_scope *call, text_matches *matches) {
  TRY(count_matches(call, matches));
  const int64_t longest = matches->edits.longest,
                segment = segment_bytes(call, longest, longest * SEGMENT_MATCHES),
                segments = ceil_div(matches->edits.text.end, segment);
  segment_exits_args tables = {
      .job.rows = segments * longest, .edits = matches->edits, .segment = segment};
  TRY(call_memory(call, tables.job.rows, sizeof *tables.exits, &tables.exits));
  TRY(EACH_ROW(call, segment_exits, &tables, 1));
  drop_overlaps_args drop = {.job.rows = segments, .edits = matches->edits, .segment = segment};
  TRY(find_entries(call, tables.exits, segments, longest, &drop.entries));
  matches->summed = false;
  return EACH_ROW(call, drop_overlaps, &drop, 1);
}

cln_status limit_matches(call_scope *call, text_matches *matches, int64_t limit) {
  if (limit < 0) return CLN_OK;
  TRY(count_matches(call, matches));
  matches->summed = false;
  text_edits *edits = &matches->edits;
  return limit_marks(call, &edits->text, edits->rows, limit, &edits->marks);
}

cln_status find_matches(call_scope *call, const cln_column *strings, const cln_pattern *pattern,
                        const cln_text *replacements, int64_t limit, text_matches *out) {
  TRY(find_candidates(call, strings, pattern, replacements, out));
  if (out->may_overlap && out->edits.longest > 1) TRY(drop_overlaps(call, out));
  return limit_matches(call, out, limit);
}
