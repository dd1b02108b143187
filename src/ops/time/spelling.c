/* Formatting and parsing. A format is checked and cut into tokens once, on the host. */
#include <stdio.h>

#include "ops/time/time.h"

enum { LONGEST_FORMAT = 256, QUOTED_BYTES = 80 };

#define READ_DIRECTIVES "YymdjHIpMSfLNzaAbB"
#define WRITTEN_DIRECTIVES READ_DIRECTIVES "eGVuwUWZ"

typedef struct format_draft {
  time_token *tokens;
  int32_t count;
  bool reading;
} format_draft;

static const char *expansion_of(char code) {
  switch (code) {
  case 'F': return "%Y-%m-%d";
  case 'T': return "%H:%M:%S";
  case 'D': return "%m/%d/%y";
  case 'R': return "%H:%M";
  default: return NULL;
  }
}

/* For reading, a run of white space is one token. */
static cln_status add_token(call_scope *call, format_draft *draft, time_token token) {
  time_token *last = draft->count ? &draft->tokens[draft->count - 1] : NULL;
  if (last && draft->reading && !last->code && !token.code && is_blank(last->literal) &&
      is_blank(token.literal))
    return CLN_OK;
  if (last) last->crowded = token.code;
  CALL_PUSH(call, draft->tokens, draft->count, token);
  return CLN_OK;
}

static cln_status add_tokens(call_scope *call, format_draft *draft, const char *at,
                             const char *end) {
  for (; at < end; at++) {
    if (*at != '%' || (at + 1 < end && at[1] == '%')) {
      at += *at == '%';
      TRY(add_token(call, draft, (time_token){.literal = *at}));
      continue;
    }
    const char *start = at++;
    const bool flagged = at + 1 < end && (*at == '-' || (*at == ':' && at[1] == 'z'));
    at += flagged;
    REQUIRE(at < end, CLN_INVALID_ARGUMENT, "the format ends in a stray %%");
    const char *expansion = flagged ? NULL : expansion_of(*at);
    REQUIRE(expansion ||
                (*at && strchr(draft->reading ? READ_DIRECTIVES : WRITTEN_DIRECTIVES, *at)),
            CLN_NOT_SUPPORTED, "the directive %.*s is not supported in %s times",
            (int)(at + 1 - start), start, draft->reading ? "reading" : "writing");
    TRY(expansion ? add_tokens(call, draft, expansion, expansion + strlen(expansion))
                  : add_token(call, draft, (time_token){.code = *at, .literal = at[-1]}));
  }
  return CLN_OK;
}

static cln_status compile_format(call_scope *call, cln_text text, bool reading, time_format *out) {
  REQUIRE(text.size == 0 || (text.size > 0 && text.data), CLN_INVALID_ARGUMENT,
          "the format is NULL, or its size is negative");
  REQUIRE(text.size <= LONGEST_FORMAT, CLN_NOT_SUPPORTED, "a format is longer than %d bytes",
          LONGEST_FORMAT);
  *out = (time_format){0};
  if (!text.size) return CLN_OK;
  format_draft draft = {.reading = reading};
  TRY(add_tokens(call, &draft, text.data, text.data + text.size));
  out->count = draft.count;
  return call->backend->stage(call, draft.tokens, (size_t)draft.count * sizeof *draft.tokens,
                              (const void **)&out->tokens);
}

static cln_status format_times(call_scope *call, const cln_column *column, const void *format,
                               const cln_column **out) {
  REQUIRE(!type_is(column->type, CLN_DURATION), CLN_TYPE_ERROR, "a duration has no format");
  cln_column *result = NULL;
  TRY(column_new(call, cln_type_of(CLN_STRING), column->length, &result));
  *out = result;
  print_time_args args = {.job = {.rows = column->length, .total = &result->span_end}};
  TRY(time_source_of(call, column, &args.source));
  TRY(compile_format(call, *(const cln_text *)format, false, &args.format));
  TRY(column_copy_nulls(call, result, column));
  TRY(call_memory(call, column->length, sizeof *args.lengths, &args.lengths));
  CALL_ARRAY(call, args.job.fault, 1);
  TRY(EACH_ROW(call, print_time, &args, 1));
  TRY(call_wait(call));
  REQUIRE(*args.job.fault < 0, CLN_OVERFLOW, "row %lld: the time is outside the calendar",
          (long long)*args.job.fault);

  TRY(column_allocate_offsets(call, result, result->span_end));
  TRY(column_allocate(call, result, BUFFER_VALUES, result->span_end, &args.out));
  args.job = (row_job){.rows = column->length};
  args.offsets = result->offsets;
  args.offset_width = result->offset_width;
  const scan_job sum = {args.lengths, (void *)args.offsets, column->length, sizeof *args.lengths,
                        args.offset_width};
  TRY(call->backend->scan(call, &sum, 1));
  return EACH_ROW(call, print_time, &args, 1);
}

cln_status cln_time_format(cln_context *context, const cln_column *column, cln_text format,
                           cln_column **out) {
  RUN_CALL(context, time_result(call, column, format_times, &format, out));
}

typedef struct parse_request {
  cln_text format;
  const cln_type *type;
  cln_time_parse_options options;
} parse_request;

static cln_status report_text(call_scope *call, const cln_column *column, int64_t row,
                              time_fault fault, const parse_request *request) {
  cln_scalar scalar;
  TRY(read_scalars(call, &(column_row){column, row}, 1, &scalar));
  const int64_t size = scalar.value.bytes.size;
  char text[QUOTED_BYTES + 8], format[LONGEST_FORMAT + 4];
  (void)snprintf(text, sizeof text, "\"%.*s%s\"", (int)min_i64(size, QUOTED_BYTES),
                 scalar.value.bytes.data, size > QUOTED_BYTES ? "..." : "");
  if (request->format.size)
    (void)snprintf(format, sizeof format, "\"%.*s\"", (int)request->format.size,
                   request->format.data);
  else
    (void)snprintf(format, sizeof format, "%s",
                   type_is(request->type, CLN_DURATION) ? "of \"1 days 02:03:04\" or \"1h 30min\""
                                                        : "of ISO 8601");
  return time_failure(fault, row, text, request->type, format);
}

static cln_status fetch_spelling(call_scope *call, const int32_t *cells, cln_time_spelling *out) {
  int32_t seen[SEEN_CELLS];
  TRY(call->backend->download(call, &(host_transfer){seen, cells, sizeof seen}, 1));
  *out = (cln_time_spelling){.fraction_digits = seen[SEEN_DIGITS],
                             .with_offset = seen[SEEN_OFFSET],
                             .without_offset = seen[SEEN_NO_OFFSET]};
  if (!out->with_offset) return CLN_OK;
  out->least_offset = LARGEST_OFFSET - seen[SEEN_NEGATED_OFFSET];
  out->greatest_offset = seen[SEEN_OFFSET] - LARGEST_OFFSET;
  return CLN_OK;
}

static cln_status parse_times(call_scope *call, const cln_column *column, const void *given,
                              const cln_column **out) {
  const parse_request *request = given;
  const cln_type *type = request->type;
  REQUIRE_GIVEN(type);
  REQUIRE(type_is(column->type, CLN_STRING) && type_is_temporal(type), CLN_TYPE_ERROR,
          "cannot read %s as %s", cln_type_name(column->type), cln_type_name(type));
  const bool lengths = type_is(type, CLN_DURATION);
  REQUIRE(!lengths || !request->format.size, CLN_TYPE_ERROR, "a duration has no format");
  parse_time_args args = {.view = column_view_of(column),
                          .has_date = type_has_date(type),
                          .is_instant = type_is(type, CLN_TIMESTAMP)};
  TRY(compile_format(call, request->format, true, &args.format));
  TRY(time_sink_for(call, type, column->length, true, request->options.clock, &args.job, &args.sink,
                    out));
  TRY(zone_load(call, type->info.zone, &args.sink.zone));
  args.sink.null_on_error = request->options.null_on_error;
  cln_time_spelling *spelling = request->options.spelling;
  if (spelling) TRY(call_zeroed_memory(call, SEEN_CELLS, sizeof *args.seen, &args.seen));
  time_fault fault = TIME_FINE;
  TRY(time_fill(call, lengths ? ROW_KERNEL(parse_length) : ROW_KERNEL(parse_time), &args.job,
                &args.sink, &fault));
  if (fault) return report_text(call, column, args.sink.cause_row, fault, request);
  return spelling ? fetch_spelling(call, args.seen, spelling) : CLN_OK;
}

cln_status cln_time_parse(cln_context *context, const cln_column *column, cln_text format,
                          const cln_type *type, const cln_time_parse_options *options,
                          cln_column **out) {
  const parse_request request = {format, type, OPTIONS(cln_time_parse_options, options)};
  RUN_CALL(context, time_result(call, column, parse_times, &request, out));
}
