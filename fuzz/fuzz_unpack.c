/* Packed tables: a sound one with some of its bytes changed. One that is accepted must be safe to
 * read in full. */
#include "fuzz.h"

enum { MOST_BYTES = 1 << 16, MOST_ROWS = 1 << 16 };

static uint8_t sound[MOST_BYTES];
static size_t sound_size;

static void pack_sample(void) {
  cln_table *sample = NULL, *few = NULL;
  cln_column *packed = NULL;
  EXPECT_OK(sample_import(context, &sample));
  EXPECT_OK(cln_slice(context, sample, &(cln_range){0, 9}, 1, &few));
  EXPECT_OK(cln_pack(context, few, &packed));
  sound_size = (size_t)cln_column_length(packed);
  EXPECT(sound_size <= MOST_BYTES);
  EXPECT_OK(cln_column_to_host(context, packed, sound, NULL));
  cln_column_release(packed);
  cln_table_release(few);
  cln_table_release(sample);
}

static void read_in_full(const cln_table *table) {
  cln_column *hashes = NULL, *packed = NULL;
  cln_table *doubled = NULL;
  if (cln_hash_rows(context, table, NULL, &hashes) == CLN_OK) cln_column_release(hashes);
  if (cln_pack(context, table, &packed) == CLN_OK) cln_column_release(packed);
  if (cln_concatenate(context, (const cln_table *[]){table, table}, 2, &doubled) == CLN_OK)
    cln_table_release(doubled);
}

void fuzz(input *rest) {
  static uint8_t bytes[MOST_BYTES];
  if (!sound_size) pack_sample();
  memcpy(bytes, sound, sound_size);
  const uint64_t cut = take_number(rest, 2);
  while (rest->size) {
    const uint64_t place = take_number(rest, 2), width = 1 << (place >> 14);
    const uint64_t value = take_number(rest, width);
    memcpy(&bytes[place % (1 << 14) % sound_size / width * width], &value, width);
  }
  cln_column *packed = NULL;
  cln_table *table = NULL;
  EXPECT_OK(cln_column_from_host(context, cln_type_of(CLN_UINT8),
                                 (int64_t)(cut < sound_size ? cut : sound_size), bytes, NULL,
                                 &packed));
  if (cln_unpack(context, packed, &table) == CLN_OK && cln_table_rows(table) < MOST_ROWS)
    read_in_full(table);
  cln_table_release(table);
  cln_column_release(packed);
}
