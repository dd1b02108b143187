#include "join_backend.h"

const join_backend cpu_join_backend = {0};
