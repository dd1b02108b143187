# Contexts.

from collections import namedtuple

Counters = namedtuple("Counters", "launches waits copies allocations bytes_in_use peak_bytes")


@cython.final
cdef class Context:
    """A device, a stream and an allocator. `stream` and `allocator` are addresses."""
    cdef cln_context *handle

    def __cinit__(self, str device=None, *, uintptr_t stream=0, uintptr_t allocator=0,
                  size_t memory_limit=0, int32_t threads=0):
        cdef cln_context_options options = cln_context_options(
            NULL, <void *>stream, <const cln_allocator *>allocator, memory_limit, threads)
        if device is not None:
            name = c_string(device)
            options.device = name
        with nogil:
            check(cln_context_create(&options, &self.handle))

    def __dealloc__(self):
        cln_context_release(self.handle)

    @property
    def device(self):
        return decoded(cln_context_device(self.handle))

    @property
    def device_name(self):
        return decoded(cln_context_device_name(self.handle))

    @property
    def fallback_reason(self):
        return decoded(cln_context_fallback_reason(self.handle))

    @property
    def stream(self):
        return <uintptr_t>cln_context_stream(self.handle)

    def counters(self):
        cdef cln_counters now = cln_context_counters(self.handle)
        return Counters(
            now.launches, now.waits, now.copies, now.allocations, now.bytes_in_use, now.peak_bytes)

    def synchronize(self):
        with nogil:
            check(cln_context_synchronize(self.handle))

    def trim(self):
        with nogil:
            cln_context_trim(self.handle)

    def force(self, str setting not None, int64_t value):
        name = c_string(setting)
        check(cln_context_force(self.handle, name, value))
