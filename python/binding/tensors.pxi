# Memory that is lent to other libraries or borrowed from them, and DLPack's capsules.

from cpython.pycapsule cimport PyCapsule_IsValid, PyCapsule_SetName
from cpython.ref cimport Py_DECREF, Py_INCREF
from libc.stdint cimport uint16_t, uint32_t

cdef extern from "Python.h" nogil:
    bint Py_IsInitialized()

cdef extern from "colonnade.h" nogil:
    cln_status cln_context_follow_stream(cln_context *, void *)
    cln_status cln_context_follow_device(cln_context *)
    int32_t cln_device_of_memory(const void *)

cdef extern from "colonnade_arrow.h" nogil:
    struct FlatDeviceArray "ArrowDeviceArray":
        int64_t length "array.length"
        int64_t n_buffers "array.n_buffers"
        const void **buffers "array.buffers"
        void *private_data "array.private_data"
        ArrowArray array
        int64_t device_id
        int32_t device_type

# The layouts that DLPack 1.0 fixes.
ctypedef struct dlpack_tensor:
    void *data
    int32_t device_type, device_id, ndim
    uint8_t code, bits
    uint16_t lanes
    int64_t *shape
    int64_t *strides
    uint64_t byte_offset

ctypedef struct dlpack_legacy:
    dlpack_tensor tensor
    void *manager
    void (*deleter)(void *) noexcept nogil

ctypedef struct dlpack_versioned:
    uint32_t major, minor
    void *manager
    void (*deleter)(void *) noexcept nogil
    uint64_t flags
    dlpack_tensor tensor

cdef enum:
    DLPACK_READ_ONLY = 1
    DLPACK_COPIED = 2

# By DLPack's type code.
cdef tuple TENSOR_FAMILIES = ("int", "uint", "float", "handle", "bfloat", "complex", "bool")

# Strides count elements, and None stands for row-major order. `owner` keeps the memory alive.
Tensor = namedtuple("Tensor", "address kind shape strides device owner")


@cython.final
@cython.no_gc
cdef class Loan:
    """Holds a column for a borrower, whose kernels may still be queued when it lets go."""
    cdef readonly Column column

    def __cinit__(self, Column column not None):
        self.column = column

    def __dealloc__(self):
        # A device that fails here fails the context's next call too.
        if self.column is not None and cln_context_follow_device(self.column.context.handle):
            pass


def context_follow_stream(Context context not None, uintptr_t stream):
    check(cln_context_follow_stream(context.handle, <void *>stream))


def context_follow_device(Context context not None):
    check(cln_context_follow_device(context.handle))


def device_of_memory(uintptr_t address):
    return cln_device_of_memory(<void *>address)


cdef void drop_reference(void *held) noexcept nogil:
    """For callbacks, which may come on any thread, and after Python has ended."""
    if Py_IsInitialized():
        with gil:
            Py_DECREF(<object>held)


cdef void delete_legacy(void *managed) noexcept nogil:
    drop_reference((<dlpack_legacy *>managed).manager)


cdef void delete_versioned(void *managed) noexcept nogil:
    drop_reference((<dlpack_versioned *>managed).manager)


cdef void delete_unused_tensor(object capsule) noexcept:
    """A consumer renames the capsule when it takes the tensor over."""
    if PyCapsule_IsValid(capsule, "dltensor"):
        delete_legacy(contents(capsule))
    elif PyCapsule_IsValid(capsule, "dltensor_versioned"):
        delete_versioned(contents(capsule))


def tensor_to_dlpack(tensor, *, bint versioned, bint copied):
    cdef Scratch sizes = int64_array(tensor.shape + tensor.strides)
    cdef Scratch managed = scratch(1, max(sizeof(dlpack_legacy), sizeof(dlpack_versioned)))
    family = tensor.kind.rstrip("0123456789")
    cdef dlpack_tensor described = dlpack_tensor(
        <void *><uintptr_t>tensor.address, tensor.device[0], tensor.device[1], len(tensor.shape),
        enumerator(TENSOR_FAMILIES, family), int(tensor.kind[len(family):] or 8), 1,
        <int64_t *>sizes.data, <int64_t *>sizes.data + sizes.count // 2, 0)
    held = (tensor.owner, sizes, managed)
    if versioned:
        (<dlpack_versioned *>managed.data)[0] = dlpack_versioned(
            1, 0, <void *>held, delete_versioned, DLPACK_COPIED if copied else DLPACK_READ_ONLY,
            described)
        capsule = PyCapsule_New(managed.data, "dltensor_versioned", delete_unused_tensor)
    else:
        (<dlpack_legacy *>managed.data)[0] = dlpack_legacy(described, <void *>held, delete_legacy)
        capsule = PyCapsule_New(managed.data, "dltensor", delete_unused_tensor)
    Py_INCREF(held)
    return capsule


@cython.final
@cython.internal
cdef class TakenTensor:
    cdef void *managed
    cdef void (*deleter)(void *) noexcept nogil

    def __dealloc__(self):
        if self.deleter != NULL:
            self.deleter(self.managed)


def tensor_from_dlpack(capsule):
    cdef TakenTensor taken = TakenTensor.__new__(TakenTensor)
    cdef dlpack_versioned *versioned
    cdef dlpack_tensor *tensor
    if PyCapsule_IsValid(capsule, "dltensor_versioned"):
        taken.managed = versioned = <dlpack_versioned *>contents(capsule)
        if versioned.major != 1:
            raise BufferError(f"version {versioned.major} of DLPack is not supported")
        PyCapsule_SetName(capsule, "used_dltensor_versioned")
        tensor, taken.deleter = &versioned.tensor, versioned.deleter
    elif PyCapsule_IsValid(capsule, "dltensor"):
        taken.managed = contents(capsule)
        PyCapsule_SetName(capsule, "used_dltensor")
        tensor = &(<dlpack_legacy *>taken.managed).tensor
        taken.deleter = (<dlpack_legacy *>taken.managed).deleter
    else:
        raise ValueError("expected a DLPack capsule that has not been used")
    family = dict(enumerate(TENSOR_FAMILIES)).get(tensor.code, f"code {tensor.code} of ")
    kind = f"{family}{tensor.bits}" + (f"x{tensor.lanes}" if tensor.lanes != 1 else "")
    shape = tuple([tensor.shape[i] for i in range(tensor.ndim)])
    strides = tuple([tensor.strides[i] for i in range(tensor.ndim)]) if tensor.strides else None
    return Tensor(<uintptr_t>tensor.data + tensor.byte_offset, "bool" if kind == "bool8" else kind,
                  shape, strides, (tensor.device_type, tensor.device_id), taken)


cdef void release_borrowed(ArrowArray *array) noexcept nogil:
    array.release = NULL
    drop_reference((<FlatDeviceArray *>array).private_data)


def column_from_memory(Context context not None, type, uintptr_t address, int64_t length, device,
                       owner, *, bint copy=False):
    """Imports numbers that `owner` keeps alive. Arrow numbers devices as DLPack does."""
    cdef cln_import_options options = cln_import_options(copy, False)
    cdef Scratch buffers = scratch(2, sizeof(void *))
    cdef Column out = new_column(context)
    cdef FlatDeviceArray array
    capsule = as_type(type).__arrow_c_schema__()
    cdef ArrowSchema *schema = schema_in(capsule)
    held = (owner, buffers)
    memset(&array, 0, sizeof(array))
    array.device_type, array.device_id = device
    array.length, array.n_buffers, array.buffers = length, 2, <const void **>buffers.data
    array.buffers[1] = <void *>address
    array.array.release, array.private_data = release_borrowed, <void *>held
    Py_INCREF(held)
    with nogil:
        check(cln_column_import_device(
            context.handle, schema, <ArrowDeviceArray *>&array, &options, &out.handle))
    return out
