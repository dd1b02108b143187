#include "order_backend.h"

const order_backend cpu_order_backend = {0};
