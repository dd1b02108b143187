/* Finds the orders of known customers with a semi join, and adds them up by customer. */
#include <colonnade.h>
#include <stdio.h>
#include <stdlib.h>

static void check(cln_status status) {
  if (status == CLN_OK) return;
  (void)fprintf(stderr, "%s: %s\n", cln_status_name(status), cln_last_error());
  exit(EXIT_FAILURE);
}

/* A table of one column, copied from host memory. */
static cln_table *upload(cln_context *context, cln_type_id type, const void *values, int64_t rows) {
  cln_column *column = NULL;
  cln_table *table = NULL;
  check(cln_column_from_host(context, cln_type_of(type), rows, values, NULL, &column));
  check(cln_table_create(context, (const cln_column *[]){column}, NULL, 1, &table));
  cln_column_release(column);
  return table;
}

int main(void) {
  cln_context *context = NULL;
  check(cln_context_create(NULL, &context));
  printf("On %s\n", cln_context_device(context));

  enum { ORDERS = 5 };
  cln_table *buyers = upload(context, CLN_INT32, (int32_t[]){1, 2, 3, 1, 4}, ORDERS);
  cln_table *amounts = upload(context, CLN_FLOAT64, (double[]){10, 5, 7.5, 20, 1}, ORDERS);
  cln_table *customers = upload(context, CLN_INT32, (int32_t[]){3, 1}, 2);

  cln_column *rows = NULL;
  cln_table *keys = NULL, *values = NULL;
  check(cln_membership_join(context, buyers, customers, CLN_SEMI, NULL, &rows));
  check(cln_gather(context, buyers, rows, &keys));
  check(cln_gather(context, amounts, rows, &values));

  const cln_aggregate aggregates[] = {{.op = CLN_SIZE}, {.column = 0, .op = CLN_SUM}};
  const cln_groupby_options options = {.order = CLN_KEY_ORDER};
  cln_table *groups = NULL, *totals = NULL;
  check(cln_groupby(context, keys, values, aggregates, 2, &options, &groups, &totals));

  int32_t customer[ORDERS];
  int64_t count[ORDERS];
  double sum[ORDERS];
  check(cln_column_to_host(context, cln_table_column(groups, 0), customer, NULL));
  check(cln_column_to_host(context, cln_table_column(totals, 0), count, NULL));
  check(cln_column_to_host(context, cln_table_column(totals, 1), sum, NULL));
  for (int64_t i = 0; i < cln_table_rows(groups); i++)
    printf("customer %d: orders %lld, total %.2f\n", customer[i], (long long)count[i], sum[i]);

  cln_table *tables[] = {buyers, amounts, customers, keys, values, groups, totals};
  for (int i = 0; i < 7; i++) cln_table_release(tables[i]);
  cln_column_release(rows);
  cln_context_release(context);
  return 0;
}
