/* Arrow's format strings. */
#include <stdio.h>
#include <stdlib.h>

#include "arrow/arrow.h"

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* A format that ends in a colon is followed by parameters. Printing takes the first that fits. */
static const struct known_format {
  const char *text;
  cln_type_id id;
  cln_time_unit unit;
  bool large;
} known[] = {
    {.text = "n", .id = CLN_NULL},
    {.text = "b", .id = CLN_BOOL},
    {.text = "c", .id = CLN_INT8},
    {.text = "s", .id = CLN_INT16},
    {.text = "i", .id = CLN_INT32},
    {.text = "l", .id = CLN_INT64},
    {.text = "C", .id = CLN_UINT8},
    {.text = "S", .id = CLN_UINT16},
    {.text = "I", .id = CLN_UINT32},
    {.text = "L", .id = CLN_UINT64},
    {.text = "f", .id = CLN_FLOAT32},
    {.text = "g", .id = CLN_FLOAT64},
    {.text = "d:", .id = CLN_DECIMAL128},
    {.text = "tdD", .id = CLN_DATE32},
    {.text = "tdm", .id = CLN_DATE64},
    {.text = "tts", .id = CLN_TIME32, .unit = CLN_SECONDS},
    {.text = "ttm", .id = CLN_TIME32, .unit = CLN_MILLISECONDS},
    {.text = "ttu", .id = CLN_TIME64, .unit = CLN_MICROSECONDS},
    {.text = "ttn", .id = CLN_TIME64, .unit = CLN_NANOSECONDS},
    {.text = "tss:", .id = CLN_TIMESTAMP, .unit = CLN_SECONDS},
    {.text = "tsm:", .id = CLN_TIMESTAMP, .unit = CLN_MILLISECONDS},
    {.text = "tsu:", .id = CLN_TIMESTAMP, .unit = CLN_MICROSECONDS},
    {.text = "tsn:", .id = CLN_TIMESTAMP, .unit = CLN_NANOSECONDS},
    {.text = "tDs", .id = CLN_DURATION, .unit = CLN_SECONDS},
    {.text = "tDm", .id = CLN_DURATION, .unit = CLN_MILLISECONDS},
    {.text = "tDu", .id = CLN_DURATION, .unit = CLN_MICROSECONDS},
    {.text = "tDn", .id = CLN_DURATION, .unit = CLN_NANOSECONDS},
    {.text = "u", .id = CLN_STRING},
    {.text = "U", .id = CLN_STRING, .large = true},
    {.text = "vu", .id = CLN_STRING},
    {.text = "z", .id = CLN_BINARY},
    {.text = "Z", .id = CLN_BINARY, .large = true},
    {.text = "vz", .id = CLN_BINARY},
    {.text = "+l", .id = CLN_LIST},
    {.text = "+L", .id = CLN_LIST, .large = true},
    {.text = "+w:", .id = CLN_FIXED_LIST},
    {.text = "+s", .id = CLN_STRUCT},
    {.text = "+m", .id = CLN_MAP},
};

static const struct {
  const char *text, *name;
} refused[] = {
    {"e", "float16"},           {"w:", "fixed-size binary"},
    {"tiM", "month interval"},  {"tiD", "day-time interval"},
    {"+vl", "list view"},       {"tin", "month-day-nano interval"},
    {"+vL", "large list view"}, {"+ud:", "dense union"},
    {"+us:", "sparse union"},   {"+r", "run-end encoded"},
};

/* The parameters, which may be "", if `format` is of the kind `text`; else NULL. */
static const char *match(const char *format, const char *text) {
  const size_t size = strlen(text);
  const bool same = strncmp(format, text, size) == 0 && (!format[size] || text[size - 1] == ':');
  return same ? format + size : NULL;
}

/* Reads up to `room` numbers with commas between. Gives how many, or 0 if the text is not that. */
static int parse_numbers(const char *text, int32_t *numbers, int room) {
  for (int count = 0; count < room;) {
    char *end = NULL;
    const long long number = strtoll(text, &end, 10);
    if (end == text || !wide_fits(number, PHYSICAL_I32)) return 0;
    numbers[count++] = (int32_t)number;
    if (*end != ',') return *end ? 0 : count;
    text = end + 1;
  }
  return 0;
}

static cln_status parse_parameters(const char *format, const char *text, cln_type_info *info) {
  if (info->id == CLN_TIMESTAMP) info->zone = text;
  if (info->id == CLN_FIXED_LIST)
    REQUIRE_DATA(parse_numbers(text, &info->list_size, 1), "\"%s\" is not an Arrow format", format);
  if (info->id != CLN_DECIMAL128) return CLN_OK;
  int32_t numbers[] = {0, 0, 128};
  REQUIRE_DATA(parse_numbers(text, numbers, 3) >= 2, "\"%s\" is not an Arrow format", format);
  const int32_t bits = numbers[2];
  REQUIRE(bits == 32 || bits == 64 || bits == 128, CLN_NOT_SUPPORTED,
          "the Arrow type decimal%d is not supported", bits);
  if (bits < 128) info->id = bits == 32 ? CLN_DECIMAL32 : CLN_DECIMAL64;
  info->precision = numbers[0];
  info->scale = numbers[1];
  return CLN_OK;
}

cln_status format_parse(const char *format, cln_type_info *out) {
  for (size_t i = 0; i < COUNT_OF(known); i++) {
    const char *parameters = match(format, known[i].text);
    if (!parameters) continue;
    *out = (cln_type_info){.id = known[i].id, .unit = known[i].unit, .large = known[i].large};
    return parse_parameters(format, parameters, out);
  }
  for (size_t i = 0; i < COUNT_OF(refused); i++)
    REQUIRE(!match(format, refused[i].text), CLN_NOT_SUPPORTED,
            "the Arrow type %s is not supported", refused[i].name);
  return FAIL(CLN_NOT_SUPPORTED, "the Arrow format \"%s\" is unknown", format);
}

size_t format_print(const cln_type_info *info, char *out, size_t room) {
  const cln_type_id id = info->id == CLN_DICTIONARY ? info->index : info->id;
  if (id >= CLN_DECIMAL32 && id <= CLN_DECIMAL128) {
    static const char *const widths[] = {",32", ",64", ""};
    return (size_t)snprintf(out, room, "d:%d,%d%s", info->precision, info->scale,
                            widths[id - CLN_DECIMAL32]);
  }
  const struct known_format *format = known;
  while (format->id != id || format->unit != info->unit || format->large != info->large) format++;
  if (id == CLN_FIXED_LIST)
    return (size_t)snprintf(out, room, "%s%d", format->text, info->list_size);
  return (size_t)snprintf(out, room, "%s%s", format->text, info->zone ? info->zone : "");
}
