# Scalars.

cdef dict PYTHON_KINDS = {
    type(None): "null", bool: "bool", int: "int64", float: "float64", str: "string",
    bytes: "binary"}
cdef object WORD = 2**64


@cython.final
cdef class Scalar:
    """A type and a stored value: a count for a time, the unscaled integer for a decimal."""
    cdef readonly Type type
    cdef readonly object value

    def __cinit__(self, value, type):
        self.type = as_type(type)
        self.value = value.encode() if isinstance(value, str) else value

    def __repr__(self):
        return f"Scalar({self.value!r}, {self.type!r})"

    def to_arrow(self):
        import pyarrow
        arrow_type = self.type.to_arrow()
        cdef cln_type_id id = cln_type_describe(self.type.handle).id
        if self.value is None or not CLN_DECIMAL32 <= id <= CLN_DECIMAL128:
            return pyarrow.scalar(self.value, arrow_type)
        stored = pyarrow.py_buffer(self.value.to_bytes(16, "little", signed=True))
        return pyarrow.Array.from_buffers(arrow_type, 1, [None, stored])[0]

    def as_py(self):
        if cln_type_describe(self.type.handle).id <= CLN_FLOAT64:
            return self.value
        return self.to_arrow().as_py()


cdef Scalar as_scalar(object source):
    """Takes a Scalar, a pyarrow scalar, or a Python value that pyarrow can give a type."""
    if isinstance(source, Scalar):
        return source
    kind = PYTHON_KINDS.get(type(source))
    if kind is not None:
        return Scalar(source, kind)
    import pyarrow
    if not isinstance(source, pyarrow.Scalar):
        source = pyarrow.scalar(source)
    cdef Type of = Type(source.type)
    cdef cln_type_id id = cln_type_describe(of.handle).id
    if not source.is_valid or id <= CLN_FLOAT64 or id > CLN_BINARY:
        return Scalar(source.as_py(), of)
    if id >= CLN_STRING:
        return Scalar(source.as_buffer().to_pybytes(), of)
    if id >= CLN_DATE32:
        return Scalar(source.value, of)
    stored = pyarrow.repeat(source, 1).buffers()[1].to_pybytes()[:source.type.byte_width]
    return Scalar(int.from_bytes(stored, "little", signed=True), of)


cdef cln_scalar lent_scalar(Scalar source) except *:
    """The C form, which borrows from `source`."""
    cdef cln_scalar out
    cdef cln_type_id id = cln_type_describe(source.type.handle).id
    memset(&out, 0, sizeof(out))
    out.type = source.type.handle
    out.valid = source.value is not None
    if not out.valid or id > CLN_BINARY:
        return out
    if id == CLN_BOOL:
        out.boolean = source.value
    elif CLN_UINT8 <= id <= CLN_UINT64:
        out.u64 = source.value
    elif CLN_FLOAT32 <= id <= CLN_FLOAT64:
        out.f64 = source.value
    elif id == CLN_DECIMAL128:
        out.low = source.value % WORD
        out.high = <uint64_t><int64_t>(source.value // WORD)
    elif id >= CLN_STRING:
        text = <bytes?>source.value
        out.data = text
        out.size = len(text)
    else:
        out.i64 = source.value
    return out


cdef object stored_value(const cln_scalar *scalar):
    cdef cln_type_id id = cln_type_describe(scalar.type).id
    if not scalar.valid:
        return None
    if id == CLN_BOOL:
        return scalar.boolean
    if CLN_UINT8 <= id <= CLN_UINT64:
        return scalar.u64
    if CLN_FLOAT32 <= id <= CLN_FLOAT64:
        return scalar.f64
    if id == CLN_DECIMAL128:
        return <int64_t>scalar.high * WORD + scalar.low
    if id >= CLN_STRING:
        return scalar.data[:scalar.size]
    return scalar.i64


cdef list taken_scalars(cln_scalar *scalars, int64_t count):
    """Converts scalars that a call filled in, and clears them."""
    try:
        return [
            Scalar(stored_value(&scalars[i]), borrowed_type(scalars[i].type)) for i in range(count)]
    finally:
        for i in range(count):
            cln_scalar_clear(&scalars[i])
