#include "expression_backend.h"

const expression_backend cpu_expression_backend = {0};
