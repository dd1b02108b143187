# Strings.

cdef extern from "colonnade.h" nogil:
    ctypedef struct cln_text:
        const char *data
        int64_t size
    ctypedef struct cln_target:
        cln_text text
        bint at_start
        bint at_end
    ctypedef struct cln_pattern:
        const cln_target *targets
        int64_t count
        bint ignore_case
    ctypedef int cln_side
    ctypedef int cln_text_class

    const char *cln_unicode_version()
    cln_status cln_text_replace(
        cln_context *, const cln_column *, cln_text, cln_text, int64_t, cln_column **)
    cln_status cln_text_replace_many(cln_context *, const cln_column *, const cln_pattern *,
                                     const cln_text *, int64_t, cln_column **)
    cln_status cln_text_replace_slice(
        cln_context *, const cln_column *, int64_t, int64_t, cln_text, cln_column **)
    cln_status cln_text_length(cln_context *, const cln_column *, cln_column **)
    cln_status cln_text_byte_length(cln_context *, const cln_column *, cln_column **)
    cln_status cln_text_contains(cln_context *, const cln_column *, cln_text, cln_column **)
    cln_status cln_text_starts_with(cln_context *, const cln_column *, cln_text, cln_column **)
    cln_status cln_text_ends_with(cln_context *, const cln_column *, cln_text, cln_column **)
    cln_status cln_text_matches(
        cln_context *, const cln_column *, const cln_pattern *, cln_column **)
    cln_status cln_text_like(cln_context *, const cln_column *, cln_text, cln_text, cln_column **)
    cln_status cln_text_find(cln_context *, const cln_column *, cln_text, bint, cln_column **)
    cln_status cln_text_count(cln_context *, const cln_column *, const cln_pattern *, cln_column **)
    cln_status cln_text_is(cln_context *, const cln_column *, cln_text_class, cln_column **)
    cln_status cln_text_slice(cln_context *, const cln_column *, int64_t, int64_t, cln_column **)
    cln_status cln_text_get(cln_context *, const cln_column *, int64_t, cln_column **)
    cln_status cln_text_strip(
        cln_context *, const cln_column *, cln_side, const cln_text *, cln_column **)
    cln_status cln_text_pad(
        cln_context *, const cln_column *, int64_t, cln_side, cln_text, cln_column **)
    cln_status cln_text_zfill(cln_context *, const cln_column *, int64_t, cln_column **)
    cln_status cln_text_upper(cln_context *, const cln_column *, cln_column **)
    cln_status cln_text_lower(cln_context *, const cln_column *, cln_column **)
    cln_status cln_text_split(
        cln_context *, const cln_column *, const cln_text *, int64_t, cln_column **)
    cln_status cln_text_split_columns(
        cln_context *, const cln_column *, const cln_text *, int64_t, cln_table **)
    cln_status cln_text_join(
        cln_context *, const cln_column *, cln_text, const cln_text *, cln_column **)
    cln_status cln_text_concatenate(cln_context *, const cln_column *const *, int64_t, cln_text,
                                    const cln_text *, cln_column **)

cdef tuple SIDES = ("left", "right", "both")
cdef tuple TEXT_CLASSES = (
    "alnum", "alpha", "ascii", "decimal", "digit", "numeric", "space", "lower", "upper", "title")

ctypedef cln_status (*text_function)(
    cln_context *, const cln_column *, cln_text, cln_column **) noexcept nogil
ctypedef cln_status (*pattern_function)(
    cln_context *, const cln_column *, const cln_pattern *, cln_column **) noexcept nogil
ctypedef cln_status (*number_function)(
    cln_context *, const cln_column *, int64_t, cln_column **) noexcept nogil


@cython.final
@cython.internal
cdef class Text:
    """A string's UTF-8, which lives as long as this object."""
    cdef bytes encoded
    cdef cln_text text
    cdef const cln_text *or_null


cdef Text as_text(object string):
    if not isinstance(string, str):
        raise TypeError(f"expected a string, not {type(string).__name__}")
    cdef Text held = Text.__new__(Text)
    held.encoded = string.encode()
    held.text.data = held.encoded
    held.text.size = len(held.encoded)
    held.or_null = &held.text
    return held


cdef Text optional_text(object string):
    return Text.__new__(Text) if string is None else as_text(string)


@cython.final
@cython.internal
cdef class Pattern:
    cdef list texts
    cdef Scratch targets
    cdef cln_pattern pattern


cdef Pattern as_pattern(object targets, bint ignore_case):
    """Each target is a string, or a tuple of the string, `at_start` and `at_end`."""
    cdef list given = [each if isinstance(each, tuple) else (each, 0, 0) for each in targets]
    cdef Pattern held = Pattern.__new__(Pattern)
    held.texts = [as_text(text) for text, _, _ in given]
    held.targets = scratch(len(given), sizeof(cln_target))
    cdef cln_target *array = <cln_target *>held.targets.data
    for i in range(held.targets.count):
        array[i].text = (<Text>held.texts[i]).text
        _, array[i].at_start, array[i].at_end = given[i]
    held.pattern = cln_pattern(array, held.targets.count, ignore_case)
    return held


cdef Column with_text(Context context, text_function function, Column column, Text text):
    cdef Column out = new_column(context)
    with nogil:
        check(function(context.handle, column.handle, text.text, &out.handle))
    return out


cdef Column with_pattern(Context context, pattern_function function, Column column, Pattern held):
    cdef Column out = new_column(context)
    with nogil:
        check(function(context.handle, column.handle, &held.pattern, &out.handle))
    return out


cdef Column with_number(Context context, number_function function, Column column, int64_t number):
    cdef Column out = new_column(context)
    with nogil:
        check(function(context.handle, column.handle, number, &out.handle))
    return out


def unicode_version():
    return decoded(cln_unicode_version())


def text_replace(Context context not None, Column column not None, target, replacement,
                 int64_t limit=-1):
    cdef Text old = as_text(target), new = as_text(replacement)
    cdef Column out = new_column(context)
    with nogil:
        check(cln_text_replace(
            context.handle, column.handle, old.text, new.text, limit, &out.handle))
    return out


def text_replace_many(Context context not None, Column column not None, targets, replacements,
                      int64_t limit=-1, *, bint ignore_case=False):
    cdef Pattern held = as_pattern(targets, ignore_case)
    cdef list texts = [as_text(each) for each in replacements]
    if len(texts) != held.pattern.count:
        raise ValueError(f"{held.pattern.count} targets have {len(texts)} replacements")
    cdef Scratch array = scratch(len(texts), sizeof(cln_text))
    for i in range(array.count):
        (<cln_text *>array.data)[i] = (<Text>texts[i]).text
    cdef Column out = new_column(context)
    with nogil:
        check(cln_text_replace_many(context.handle, column.handle, &held.pattern,
                                    <cln_text *>array.data, limit, &out.handle))
    return out


def text_replace_slice(Context context not None, Column column not None, int64_t start,
                       int64_t stop, replacement):
    cdef Text new = as_text(replacement)
    cdef Column out = new_column(context)
    with nogil:
        check(cln_text_replace_slice(
            context.handle, column.handle, start, stop, new.text, &out.handle))
    return out


def text_length(Context context not None, Column column not None):
    return derive_column(context, <column_function>cln_text_length, column)


def text_byte_length(Context context not None, Column column not None):
    return derive_column(context, <column_function>cln_text_byte_length, column)


def text_contains(Context context not None, Column column not None, target):
    return with_text(context, <text_function>cln_text_contains, column, as_text(target))


def text_starts_with(Context context not None, Column column not None, prefix):
    return with_text(context, <text_function>cln_text_starts_with, column, as_text(prefix))


def text_ends_with(Context context not None, Column column not None, suffix):
    return with_text(context, <text_function>cln_text_ends_with, column, as_text(suffix))


def text_matches(Context context not None, Column column not None, targets, *,
                 bint ignore_case=False):
    return with_pattern(
        context, <pattern_function>cln_text_matches, column, as_pattern(targets, ignore_case))


def text_count(Context context not None, Column column not None, targets, *,
               bint ignore_case=False):
    return with_pattern(
        context, <pattern_function>cln_text_count, column, as_pattern(targets, ignore_case))


def text_like(Context context not None, Column column not None, pattern, escape=""):
    cdef Text shape = as_text(pattern), mark = as_text(escape)
    cdef Column out = new_column(context)
    with nogil:
        check(cln_text_like(context.handle, column.handle, shape.text, mark.text, &out.handle))
    return out


def text_find(Context context not None, Column column not None, target, *, bint last=False):
    cdef Text wanted = as_text(target)
    cdef Column out = new_column(context)
    with nogil:
        check(cln_text_find(context.handle, column.handle, wanted.text, last, &out.handle))
    return out


def text_is(Context context not None, Column column not None, kind):
    cdef cln_text_class which = enumerator(TEXT_CLASSES, kind)
    cdef Column out = new_column(context)
    with nogil:
        check(cln_text_is(context.handle, column.handle, which, &out.handle))
    return out


def text_slice(Context context not None, Column column not None, int64_t start, int64_t stop):
    cdef Column out = new_column(context)
    with nogil:
        check(cln_text_slice(context.handle, column.handle, start, stop, &out.handle))
    return out


def text_get(Context context not None, Column column not None, int64_t index):
    return with_number(context, <number_function>cln_text_get, column, index)


def text_strip(Context context not None, Column column not None, side="both", characters=None):
    cdef cln_side which = enumerator(SIDES, side)
    cdef Text chars = optional_text(characters)
    cdef Column out = new_column(context)
    with nogil:
        check(cln_text_strip(context.handle, column.handle, which, chars.or_null, &out.handle))
    return out


def text_pad(Context context not None, Column column not None, int64_t width, side, fill=" "):
    cdef cln_side which = enumerator(SIDES, side)
    cdef Text filler = as_text(fill)
    cdef Column out = new_column(context)
    with nogil:
        check(cln_text_pad(context.handle, column.handle, width, which, filler.text, &out.handle))
    return out


def text_zfill(Context context not None, Column column not None, int64_t width):
    return with_number(context, <number_function>cln_text_zfill, column, width)


def text_upper(Context context not None, Column column not None):
    return derive_column(context, <column_function>cln_text_upper, column)


def text_lower(Context context not None, Column column not None):
    return derive_column(context, <column_function>cln_text_lower, column)


def text_split(Context context not None, Column column not None, separator=None, int64_t limit=-1):
    cdef Text mark = optional_text(separator)
    cdef Column out = new_column(context)
    with nogil:
        check(cln_text_split(context.handle, column.handle, mark.or_null, limit, &out.handle))
    return out


def text_split_columns(Context context not None, Column column not None, separator=None,
                       int64_t limit=-1):
    cdef Text mark = optional_text(separator)
    cdef Table out = new_table(context)
    with nogil:
        check(cln_text_split_columns(
            context.handle, column.handle, mark.or_null, limit, &out.handle))
    return out


def text_join(Context context not None, Column lists not None, separator, null_text=None):
    cdef Text mark = as_text(separator), stand_in = optional_text(null_text)
    cdef Column out = new_column(context)
    with nogil:
        check(cln_text_join(context.handle, lists.handle, mark.text, stand_in.or_null, &out.handle))
    return out


def text_concatenate(Context context not None, columns, separator="", null_text=None):
    cdef tuple held = tuple(columns)
    cdef Scratch given = column_handles(held)
    cdef Text mark = as_text(separator), stand_in = optional_text(null_text)
    cdef Column out = new_column(context)
    with nogil:
        check(cln_text_concatenate(context.handle, <const cln_column **>given.data, given.count,
                                   mark.text, stand_in.or_null, &out.handle))
    return out
