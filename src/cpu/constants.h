/* Compiles a statement once for each common value of a field. Setting the field to the constant
 * that it already holds lets an inlined loop be specialised and vectorised. */
#ifndef CLN_CPU_CONSTANTS_H
#define CLN_CPU_CONSTANTS_H

#define CONSTANT_CASE(field, value, ...) \
  case value:                            \
    (field) = value;                     \
    __VA_ARGS__;                         \
    break;

/* For the common layouts of fixed width, and once more for all others. */
#define WITH_LAYOUT(field, ...)                      \
  switch (field) {                                   \
    CONSTANT_CASE(field, PHYSICAL_I8, __VA_ARGS__)   \
    CONSTANT_CASE(field, PHYSICAL_I16, __VA_ARGS__)  \
    CONSTANT_CASE(field, PHYSICAL_I32, __VA_ARGS__)  \
    CONSTANT_CASE(field, PHYSICAL_I64, __VA_ARGS__)  \
    CONSTANT_CASE(field, PHYSICAL_F32, __VA_ARGS__)  \
    CONSTANT_CASE(field, PHYSICAL_F64, __VA_ARGS__)  \
    CONSTANT_CASE(field, PHYSICAL_I128, __VA_ARGS__) \
  default: __VA_ARGS__;                              \
  }

/* Does nothing for any other value. */
#define IF_AMONG(field, first, second, third, ...) \
  switch (field) {                                 \
    CONSTANT_CASE(field, first, __VA_ARGS__)       \
    CONSTANT_CASE(field, second, __VA_ARGS__)      \
    CONSTANT_CASE(field, third, __VA_ARGS__)       \
  default: break;                                  \
  }

#endif
