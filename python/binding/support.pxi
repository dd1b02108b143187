# Statuses, enumerators and temporary arrays.

cimport cython
from cpython.buffer cimport PyBUF_SIMPLE, PyBuffer_Release, PyObject_GetBuffer
from libc.stdlib cimport calloc, free
from libc.string cimport memset


class DeviceError(RuntimeError):
    """The GPU cannot be used, or CUDA reported a failure."""


cdef dict EXCEPTIONS = {
    CLN_INVALID_ARGUMENT: ValueError,
    CLN_TYPE_ERROR: TypeError,
    CLN_OUT_OF_RANGE: IndexError,
    CLN_OVERFLOW: OverflowError,
    CLN_INVALID_DATA: ValueError,
    CLN_NOT_SUPPORTED: NotImplementedError,
    CLN_OUT_OF_MEMORY: MemoryError,
    CLN_SOURCE_ERROR: OSError,
}


cdef str decoded(const char *text):
    return text.decode("utf-8", "replace")


cdef int raise_status(cln_status status) except -1 with gil:
    raise EXCEPTIONS.get(status, DeviceError)(decoded(cln_last_error()))


cdef int check(cln_status status) except -1 nogil:
    return 0 if status == CLN_OK else raise_status(status)


cdef int enumerator(tuple names, object name) except -1:
    """The value of `name` in a C enum whose enumerators are `names`, in order."""
    try:
        return names.index(name)
    except ValueError:
        raise ValueError(f"{name!r} is not one of {', '.join(names)}") from None


cdef bytes c_string(str text):
    if "\0" in text:
        raise ValueError(f"{text!r} holds a NUL character")
    return text.encode()


@cython.final
@cython.internal
cdef class Scratch:
    """A zeroed C array that lives as long as this object."""
    cdef void *data
    cdef int64_t count

    def __dealloc__(self):
        free(self.data)


cdef Scratch scratch(int64_t count, size_t item_size):
    cdef Scratch array = Scratch.__new__(Scratch)
    array.data = calloc(count + 1, item_size)
    if array.data == NULL:
        raise MemoryError()
    array.count = count
    return array


cdef Scratch int64_array(object numbers):
    cdef tuple items = tuple(numbers)
    cdef Scratch array = scratch(len(items), sizeof(int64_t))
    for i in range(array.count):
        (<int64_t *>array.data)[i] = items[i]
    return array


def address_of(array):
    """Where a contiguous buffer starts. NumPy's own ways to tell take a microsecond."""
    cdef Py_buffer view
    PyObject_GetBuffer(array, &view, PyBUF_SIMPLE)
    cdef uintptr_t address = <uintptr_t>view.buf
    PyBuffer_Release(&view)
    return address


def version():
    return decoded(cln_version())
