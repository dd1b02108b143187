#include "join_backend.h"

const join_backend cuda_join_backend = {0};
