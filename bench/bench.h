/* What a family of benchmark cases is written on. A family reads its case's name, builds the
 * inputs, times the operation with next_run, and checks the result against plain host code.
 *
 * Any failure abandons the case and frees what it holds, so none may happen in a parallel region.
 */
#ifndef BENCH_BENCH_H
#define BENCH_BENCH_H

#include <stdint.h>
#include <string.h>

#include "colonnade.h"
#include "colonnade_arrow.h"

#define PARALLEL _Pragma("omp parallel for")
/* A parallel loop that adds to the named variables. */
#define PRAGMA(text) _Pragma(#text)
#define PARALLEL_SUM(...) PRAGMA(omp parallel for reduction(+ : __VA_ARGS__))

extern cln_context *context;

/* ---- Families: each gives its case's check figure ---- */

double bench_join(void);
double bench_contains(void);
double bench_groupby(void);
double bench_reduce(void);
double bench_explode(void);
double bench_split(void);
double bench_filter(void);
double bench_gather(void);
double bench_sort(void);
double bench_replace(void);
double bench_find(void);
double bench_upper(void);
double bench_text(void);
double bench_inner(void);
double bench_distinct(void);
double bench_partition(void);
double bench_expr(void);
double bench_order(void);
double bench_window(void);
double bench_time(void);
double bench_upload(void);

double bench_download(void);

/* ---- trial.c: the case being run ---- */

_Noreturn void fail(const char *format, ...) __attribute__((format(printf, 1, 2)));
void must(cln_status status);
void expect_equal(const char *what, int64_t found, int64_t expected);
/* Floating-point results agree to nine digits, or within 1e-12. */
bool is_close(double found, double expected);

/* The parts of the case's name are read in turn, starting with the family. */
int read_choice(const char *choices); /* Which of "a|b|c" the part is. */
bool read_if(const char *word);       /* Reads the part only if it is `word`. */
int64_t read_number(int64_t least);

/* What a timed call makes. It is released before each run, outside the time, and the last one is
 * left to be checked. */
typedef struct run_result {
  cln_column *column;
  cln_table **tables; /* Room for the count given to make_room, or for two. */
  struct ArrowArray array;
} run_result;

extern run_result result;

void make_room(int64_t tables);
/* Used as `while (next_run()) must(operation(..., &result.column));`. */
bool next_run(void);

/* ---- memory.c: what a case holds until it ends ---- */

/* Uninitialised. Blocks are used again by later cases, which spares their page faults. */
void *host_array(int64_t count, size_t size);
void *host_zeros(int64_t count, size_t size);
void host_free(const void *array);

const cln_column *keep_column(cln_column *column);
const cln_table *keep_table(cln_table *table);
const cln_table *table_of(const cln_column *const *columns, int64_t count);

/* An input that an earlier case remembered under this name, or NULL. If it is NULL, build the input
 * and pass it to `remember`. */
const cln_column *recall(const char *format, ...) __attribute__((format(printf, 1, 2)));
const cln_column *remember(cln_column *column);

/* ---- inputs.c ---- */

#define GOLDEN_RATIO 0x9E3779B97F4A7C15ULL

/* Number `i` of a stream, from SplitMix64. */
static inline uint64_t random_word(uint64_t stream, int64_t i) {
  uint64_t x = (stream << 40) + (uint64_t)i + GOLDEN_RATIO;
  x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9ULL;
  x = (x ^ x >> 27) * 0x94D049BB133111EBULL;
  return x ^ x >> 31;
}

static inline int64_t random_below(uint64_t stream, int64_t i, int64_t limit) {
  return (int64_t)(random_word(stream, i) % (uint64_t)limit);
}

static inline double random_unit(uint64_t stream, int64_t i) {
  return (double)(int64_t)(random_word(stream, i) >> 11) * 0x1p-53;
}

static inline bool bit_is_set(const uint8_t *bits, int64_t i) {
  return (bits[i / 8] >> (i % 8)) & 1;
}

typedef struct null_rule {
  int64_t percent;
  uint64_t stream;
} null_rule;

static inline bool is_null(null_rule nulls, int64_t row) {
  return nulls.percent && random_below(nulls.stream, row, 100) < nulls.percent;
}

/* Uploads values from host_array, and frees them. */
cln_column *flat_column(cln_type_id type, int64_t rows, const void *values, null_rule nulls);
const cln_column *word_column(uint64_t stream, int64_t rows);
const cln_column *unit_column(uint64_t stream, int64_t rows, null_rule nulls);
/* Four int64 columns, from streams 1 to 4. */
const cln_table *word_table(int64_t rows);

/* How a key's number is stored. */
typedef enum key_form { DENSE_32, SPARSE_32, DENSE_64, SPARSE_64, WORD, LONG_WORD, RUN } key_form;

/* Uploads keys from host_array in the given form, and frees them. */
cln_column *key_column(key_form form, int64_t rows, const int64_t *keys, null_rule nulls);
/* The reverse, for any form but RUN. A value that no key gives becomes -1. */
const int64_t *download_keys(key_form form, const cln_column *column);

/* Turns `rows` lengths, stored from index 1, into offsets. */
void sum_lengths(int64_t *offsets, int64_t rows);
/* Both upload from host arrays, and leave them to the caller. */
cln_column *string_column(int64_t rows, const int64_t *offsets, const char *bytes);
cln_column *list_column(int64_t rows, const int64_t *offsets, const int32_t *elements);

/* Random text: rows of up to `longest` bytes, cut from one run of bytes. */
static inline char text_byte(int64_t at) { return (char)(32 + random_below(3, at, 95)); }
int64_t *text_offsets(int64_t rows, int64_t longest);
char *text_bytes(int64_t count);
const cln_column *text_column(int64_t rows, int64_t longest);

/* Both give host_array memory. `download` fails unless the column has this type and no nulls. */
const void *download(const cln_column *column, cln_type_id type);
const void *download_nullable(const cln_column *column, cln_type_id type, const uint8_t **validity);

typedef struct host_strings {
  const int64_t *offsets;
  const char *bytes;
} host_strings;

/* A string column without nulls. */
host_strings download_strings(const cln_column *column);

#endif
