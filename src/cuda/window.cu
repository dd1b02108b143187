#include "window_backend.h"

const window_backend cuda_window_backend = {0};
