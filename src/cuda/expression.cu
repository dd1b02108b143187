#include "expression_backend.h"

const expression_backend cuda_expression_backend = {0};
