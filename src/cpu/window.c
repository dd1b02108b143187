#include "window_backend.h"

const window_backend cpu_window_backend = {0};
