#include "cpu/each_row.h"
#include "time_backend.h"

typedef enum time_kernel { TIME_KERNELS(KERNEL_ID) } time_kernel;

TIME_KERNELS(DEFINE_ROWS)

ROW_FN bool field_as(time_field_args args, int unit, int field, cpu_tile tile) {
  const uint8_t physical = unit == UNIT_DAYS ? PHYSICAL_I32 : PHYSICAL_I64;
  if (args.field != field || args.source.unit != unit || args.source.view.physical != physical ||
      args.source.zone.periods || (unit == UNIT_DAYS && args.source.view.validity))
    return false;
  args.field = field;
  args.source.unit = unit;
  args.source.view.physical = physical;
  args.source.zone.periods = NULL;
  if (unit == UNIT_DAYS) args.source.view.validity = NULL;
  time_field_rows(args, tile);
  return true;
}

ROW_FN bool run_common_fields(time_kernel kernel, const void *job, cpu_tile tile) {
  if (kernel != KERNEL_time_field) return false;
  const time_field_args *args = job;
#define FIELD_AS(field) \
  field_as(*args, UNIT_DAYS, field, tile) || field_as(*args, CLN_MICROSECONDS, field, tile)
  return FIELD_AS(CLN_TIME_YEAR) || FIELD_AS(CLN_TIME_MONTH);
#undef FIELD_AS
}

#define DEFINE_TIME_TILE(name) DEFINE_TILE(name, run_common_fields)
TIME_KERNELS(DEFINE_TIME_TILE)
