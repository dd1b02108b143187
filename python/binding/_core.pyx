# cython: language_level=3, auto_pickle=False, binding=False, annotation_typing=False
"""The C API of colonnade.h, one to one.

A function has its C name without the prefix, and takes the context first. Options are keyword
arguments, and enumerators are lower-case strings. Work on rows runs without the GIL.
"""

include "header.pxi"
include "support.pxi"
include "context.pxi"
include "types.pxi"
include "scalars.pxi"
include "columns.pxi"
include "arrow.pxi"
include "rows.pxi"
include "membership.pxi"
include "aggregates.pxi"
include "nested.pxi"
include "values.pxi"
include "expressions.pxi"
include "text.pxi"
include "joins.pxi"
include "order.pxi"
include "windows.pxi"
include "times.pxi"
include "moves.pxi"
include "frames.pxi"
include "exchange.pxi"
