# Types. Those with parameters are made from Arrow's, through the PyCapsule protocol.

# In the order of cln_type_id.
cdef tuple KINDS = (
    "null", "bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64",
    "float32", "float64", "decimal32", "decimal64", "decimal128", "date32", "date64", "time32",
    "time64", "timestamp", "duration", "string", "binary", "list", "fixed_list", "struct", "map",
    "dictionary")
cdef tuple UNITS = ("s", "ms", "us", "ns")


@cython.final
cdef class Type:
    """Made from a kind without parameters, such as "int32", or from an Arrow type."""
    cdef cln_type *handle

    def __cinit__(self, source):
        if isinstance(source, str):
            self.handle = cln_type_retain(cln_type_of(enumerator(KINDS, source)))
            if self.handle == NULL:
                raise ValueError(f"the type {source} takes parameters")
        else:
            capsule = source.__arrow_c_schema__()
            check(cln_type_import(schema_in(capsule), &self.handle))

    def __dealloc__(self):
        cln_type_release(self.handle)

    def __eq__(self, other):
        return isinstance(other, Type) and cln_type_equal(self.handle, (<Type>other).handle)

    def __hash__(self):
        return cln_type_describe(self.handle).id

    def __repr__(self):
        return f"Type({decoded(cln_type_name(self.handle))})"

    def __arrow_c_schema__(self):
        capsule = new_schema_capsule()
        check(cln_type_export(self.handle, schema_in(capsule)))
        return capsule

    def to_arrow(self):
        import pyarrow
        return pyarrow.field(self).type

    @property
    def kind(self):
        return kind_of(self.handle)

    @property
    def scale(self):
        return cln_type_describe(self.handle).scale

    @property
    def unit(self):
        cdef const cln_type_info *info = cln_type_describe(self.handle)
        return UNITS[info.unit] if CLN_TIME32 <= info.id <= CLN_DURATION else None

    @property
    def zone(self):
        cdef const char *zone = cln_type_describe(self.handle).zone
        return None if zone == NULL else decoded(zone)

    @property
    def ordered(self):
        return cln_type_describe(self.handle).ordered

    @property
    def children(self):
        cdef const cln_type_info *info = cln_type_describe(self.handle)
        return [borrowed_type(info.children[i]) for i in range(info.child_count)]


cdef str kind_of(const cln_type *handle):
    return KINDS[cln_type_describe(handle).id]


# The types without parameters, which are made once.
cdef tuple PLAIN_TYPES = tuple(
    [None if cln_type_of(i) == NULL else Type(kind) for i, kind in enumerate(KINDS)])


cdef Type borrowed_type(const cln_type *handle):
    cdef Type result = PLAIN_TYPES[cln_type_describe(handle).id]
    if result is not None and result.handle == handle:
        return result
    result = Type(KINDS[0])
    result.handle = cln_type_retain(handle)
    return result


cdef Type as_type(object source):
    return source if isinstance(source, Type) else Type(source)
