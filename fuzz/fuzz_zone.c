/* Time zone files: the input gives the rule and the changes, and may then alter any byte. A zone
 * that is accepted must serve every time. */
#include "fuzz.h"

#include <endian.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MOST_BYTES = 1024, MOST_RULE = 200, TYPES = 2 };

typedef struct zone_file {
  uint8_t bytes[MOST_BYTES];
  size_t size;
} zone_file;

static void put(zone_file *file, const void *bytes, size_t size) {
  memcpy(file->bytes + file->size, bytes, size);
  file->size += size;
}

static void put_number(zone_file *file, uint64_t number, size_t size) {
  const uint64_t big = htobe64(number);
  put(file, (const char *)(&big + 1) - size, size);
}

static void put_header(zone_file *file, uint64_t changes, uint64_t types, uint64_t name_bytes) {
  put(file, (char[32]){"TZif2"}, 32);
  put_number(file, changes, 4);
  put_number(file, types, 4);
  put_number(file, name_bytes, 4);
}

static zone_file take_file(input *rest) {
  zone_file file = {0};
  const cln_text rule = take_line(rest);
  const uint64_t changes = take_number(rest, 1) % 8;
  put_header(&file, 0, 0, 0);
  put_header(&file, changes, TYPES, 4);
  for (uint64_t i = 0; i < changes; i++)
    put_number(&file, (uint64_t)((int64_t)(int32_t)take_number(rest, 4) * 16), 8);
  for (uint64_t i = 0; i < changes; i++) put_number(&file, (i + 1) % TYPES, 1);
  for (int i = 0; i < TYPES; i++) {
    put_number(&file, (uint64_t)((int16_t)take_number(rest, 2) * 3), 4);
    put_number(&file, 0, 2);
  }
  put(&file, "ABC\0\n", 5);
  put(&file, rule.data, rule.size < MOST_RULE ? (size_t)rule.size : MOST_RULE);
  put(&file, "\n", 1);
  file.size -= take_number(rest, 1) / 200 * 3;
  while (rest->size) {
    const uint64_t place = take_number(rest, 1) % file.size;
    file.bytes[place] = (uint8_t)take_number(rest, 1);
  }
  return file;
}

/* The file lives in memory, and its name is its descriptor. */
static const char *install(const zone_file *file) {
  static int descriptor;
  static char name[16];
  if (!*name) {
    descriptor = memfd_create("zone", 0);
    EXPECT(snprintf(name, sizeof name, "%d", descriptor) > 0);
    EXPECT(setenv("TZDIR", "/proc/self/fd", 1) == 0);
  }
  EXPECT(ftruncate(descriptor, 0) == 0);
  EXPECT(pwrite(descriptor, file->bytes, file->size, 0) == (ssize_t)file->size);
  return name;
}

void fuzz(input *rest) {
  static const int64_t seconds[] = {-(1LL << 44), -(1LL << 33), 0,        1711846800,
                                    1729990800,   1LL << 34,    1LL << 44};
  static const cln_clock_options lenient = {CLN_CLOCK_EARLIER, CLN_CLOCK_LATER};
  const zone_file file = take_file(rest);
  const char *zone = install(&file);
  cln_type *type = NULL;
  cln_column *plain = NULL, *local = NULL, *text = NULL;
  EXPECT_OK(cln_type_create(&(cln_type_info){.id = CLN_TIMESTAMP}, &type));
  EXPECT_OK(cln_column_from_host(context, type, COUNT_OF(seconds), seconds, NULL, &plain));
  if (cln_time_localize(context, plain, zone, &lenient, &local) == CLN_OK)
    EXPECT_OK(cln_time_format(context, local, (cln_text){"%F %T %z %Z", 11}, &text));
  cln_column_release(plain);
  cln_column_release(local);
  cln_column_release(text);
  cln_type_release(type);
}
