/* Writes terms as bytecode. Slots are used as a stack, and the operand that needs the most goes
 * first, so their number grows only with the logarithm of a term's size. */
#include "ops/expression/term.h"

typedef struct emitter {
  builder *builder;
  program_code *code;
  program_job *job;
} emitter;

static cln_status append(emitter *e, const void *data, size_t bytes) {
  for (size_t at = 0; at < bytes; at += 8) {
    uint64_t word = 0;
    memcpy(&word, (const char *)data + at, bytes - at < 8 ? bytes - at : 8);
    CALL_PUSH(e->builder->call, e->code->words, e->code->count, word);
  }
  return CLN_OK;
}

static cln_status append_instruction(emitter *e, instruction step, const void *extra,
                                     size_t bytes) {
  if (step.opcode != DO_TEXT) step.extra_words = (uint8_t)(bytes / 8);
  TRY(append(e, &step, sizeof step));
  return append(e, extra, bytes);
}

static cln_status append_conversion(emitter *e, instruction step, cast_rule rule) {
  builder *b = e->builder;
  if (rule.powers && !b->powers) TRY(stage_powers(b->call, &b->powers));
  rule.powers = b->powers;
  return append_instruction(e, step, &rule, sizeof rule);
}

static uint8_t slot_of(const term *value, int slot) {
  return (uint8_t)(slot + (value->width == 2 ? WIDE_SLOT : 0));
}

/* `step` has its operands' slots, and any immediate. */
static __attribute__((noinline)) cln_status emit_step(emitter *e, const term *value, int slot,
                                                      instruction step) {
  const int end = slot + (int)max_i64(value->width, 1);
  REQUIRE(end <= MAX_SLOTS, CLN_NOT_SUPPORTED, "an expression holds too many values at once");
  if (end > e->job->slots) e->job->slots = (uint8_t)end;
  if (value->width || value->opcode > DO_CHOOSE ||
      (value->opcode == DO_GATHER && step.a != IMMEDIATE))
    e->job->only_states = false;
  e->job->has_long |= value->opcode >= DO_DIVIDE;
  step.opcode = value->opcode;
  const bool clean = value->opcode > DO_CHOOSE && value->rule == RULE_PLAIN &&
                     !value->may_be_null && !value->may_fail;
  step.rule = clean ? RULE_CLEAN : value->rule;
  step.option = value->option;
  step.out = slot_of(value, slot);
  if (is_load(value)) {
    column_view view = column_view_of(*value->column);
    if (!value->width && view.physical != PHYSICAL_BIT) view.physical = ONLY_NULLS;
    if (value->width == 1 && view.physical == PHYSICAL_BYTES) view.physical = TEXT_AS_WORD;
    step.option = (uint8_t)physical_width(view.physical);
    if (value->loads_input)
      CALL_PUSH(e->builder->call, e->code->loads, e->code->load_count,
                (input_load){(const expression_input *)value->column,
                             e->code->count + (int64_t)sizeof step / 8});
    return append_instruction(e, step, &view, sizeof view);
  }
  if (value->opcode == DO_TEXT) {
    step.constant = (uint64_t)value->text->value.bytes.size;
    return append_instruction(e, step, value->text->value.bytes.data, step.constant);
  }
  if (value->opcode == DO_CONSTANT) {
    const uint64_t high = (uint64_t)(value->range.low >> 64);
    step.constant = (uint64_t)value->range.low;
    return append_instruction(e, step, &high, value->width == 2 ? sizeof high : 0);
  }
  return value->conversion ? append_conversion(e, step, *value->conversion)
                           : append_instruction(e, step, NULL, 0);
}

/* Which operand travels in the instruction, or -1. A missing `b` reads as an immediate 0. */
static int immediate_operand(const term *value) {
  const int last = value->opcode == DO_GATHER ? 0 : value->operands[1] ? 1 : -1;
  for (int i = last; i >= 0; i--)
    if (is_constant(value->operands[i]) && value->operands[i]->width == 1) return i;
  return -1;
}

static cln_status emit_term(emitter *e, const term *value, int slot) {
  uint8_t slots[3] = {IMMEDIATE, IMMEDIATE, IMMEDIATE};
  const int immediate = immediate_operand(value), count = value->rule == RULE_EXTREME ? 2 : 3;
  int free_slot = slot;
  for (;;) {
    int next = -1;
    for (int i = 0; i < count; i++)
      if (value->operands[i] && i != immediate && slots[i] == IMMEDIATE &&
          (next < 0 || value->operands[i]->need > value->operands[next]->need))
        next = i;
    if (next < 0) break;
    TRY(emit_term(e, value->operands[next], free_slot));
    slots[next] = slot_of(value->operands[next], free_slot);
    free_slot += (int)max_i64(value->operands[next]->width, 1);
  }
  instruction step = {.a = slots[0], .b = slots[1], .c = slots[2]};
  if (immediate >= 0) step.constant = (uint64_t)value->operands[immediate]->range.low;
  if (value->rule == RULE_EXTREME) {
    const bool swapped = value->operands[2]->operands[0] != value->operands[0];
    instruction test = step;
    test.a = slots[swapped];
    test.b = slots[!swapped];
    TRY(emit_step(e, value->operands[2], free_slot, test));
    step.c = (uint8_t)free_slot;
  }
  return emit_step(e, value, slot, step);
}

cln_status count_instructions(builder *b, const term *root) {
  b->instructions += root->size;
  REQUIRE(b->instructions <= 8LL * CLN_MAX_CALL_NODES, CLN_NOT_SUPPORTED,
          "a call's expressions need too many instructions");
  return CLN_OK;
}

cln_status emit_program(builder *b, const term *root, program_code *code, program_job *job) {
  TRY(count_instructions(b, root));
  job->first_word = code->count;
  job->wide = root->width == 2;
  job->only_states = job->physical == PHYSICAL_BIT;
  TRY(emit_term(&(emitter){b, code, job}, root, 0));
  job->words = code->count - job->first_word;
  return CLN_OK;
}
