#include "order_backend.h"

const order_backend cuda_order_backend = {0};
