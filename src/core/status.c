#include "core/status.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char message[MESSAGE_BYTES];

void set_message(const char *format, ...) {
  char draft[MESSAGE_BYTES]; /* An argument may be the current message. */
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(draft, sizeof draft, format, arguments);
  va_end(arguments);
  memcpy(message, draft, sizeof message);
}

const char *cln_last_error(void) { return message; }

const char *cln_version(void) { return CLN_VERSION; }

const char *cln_status_name(cln_status status) {
  static const char *const names[] = {
      [CLN_OK] = "ok",
      [CLN_INVALID_ARGUMENT] = "invalid argument",
      [CLN_TYPE_ERROR] = "type error",
      [CLN_OUT_OF_RANGE] = "out of range",
      [CLN_OVERFLOW] = "overflow",
      [CLN_INVALID_DATA] = "invalid data",
      [CLN_NOT_SUPPORTED] = "not supported",
      [CLN_OUT_OF_MEMORY] = "out of memory",
      [CLN_NO_DEVICE] = "no device",
      [CLN_DEVICE_ERROR] = "device error",
      [CLN_SOURCE_ERROR] = "source error",
  };
  return (size_t)status < sizeof names / sizeof *names ? names[status] : "unknown status";
}
