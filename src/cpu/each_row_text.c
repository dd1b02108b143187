#include "cpu/each_row.h"
#include "text_backend.h"

TEXT_KERNELS(DEFINE_ROW_LOOP)
