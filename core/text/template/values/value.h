/* Python's values, as far as templates meet them. They are passed by value, and what they point to does not change
 * (namespaces aside), so slices share their bytes and items. A zeroed value is an absent argument. */
#ifndef TENON_CORE_TEXT_TEMPLATE_VALUES_VALUE_H
#define TENON_CORE_TEXT_TEMPLATE_VALUES_VALUE_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

struct render;

enum value_kind {
    VALUE_ABSENT,
    VALUE_UNDEFINED, /* `bytes` is the missing name */
    VALUE_NONE,
    VALUE_BOOL,
    VALUE_INTEGER,
    VALUE_FLOAT,
    VALUE_STRING,
    VALUE_LIST,
    VALUE_TUPLE,
    VALUE_RANGE,
    VALUE_VIEW,      /* what a dict's keys(), values() and items() give */
    VALUE_GENERATOR, /* what map, select and the like give: always true, without a length, and read once */
    VALUE_DICT,      /* `items` are `length` keys, each followed by its value */
    VALUE_NAMESPACE, /* `items[0]` is a dict of its own */
    VALUE_LOOP,      /* `length` is the serial number of the loop's scope */
    VALUE_MACRO,     /* `length` is the serial number of the scope that defined it */
    VALUE_FUNCTION   /* a method's `block` holds its object */
};

struct value {
    uint8_t kind;
    bool markup;    /* a string that went through `safe`, and so escapes what is added to it */
    bool requested; /* a number from the request; strings keep a mark for each byte in their block */
    uint8_t part;   /* a view's enum dict_part */
    uint32_t length;
    union {
        int64_t integer;
        double real;
        const char *bytes;
        struct value *items;
        const struct syntax *macro;
        const struct builtin *function;
    };
    struct block *block; /* the part of the heap that this value needs, if any */
};

static inline struct value value_of_kind(enum value_kind kind)
{
    return (struct value){.kind = (uint8_t)kind};
}

static inline struct value value_bool(bool truth)
{
    return (struct value){.kind = VALUE_BOOL, .integer = truth};
}

static inline struct value value_integer(int64_t integer)
{
    return (struct value){.kind = VALUE_INTEGER, .integer = integer};
}

static inline struct value value_float(double real)
{
    return (struct value){.kind = VALUE_FLOAT, .real = real};
}

/* Template text, in memory that outlives the value. */
static inline struct value value_bytes(const char *bytes, size_t length)
{
    return (struct value){.kind = VALUE_STRING, .length = (uint32_t)length, .bytes = bytes};
}

static inline struct value value_string(const char *string)
{
    return value_bytes(string, strlen(string));
}

/* `name` is kept for the message, if it is a string. */
static inline struct value value_undefined(struct value name)
{
    struct value undefined = name.kind == VALUE_STRING ? name : value_string("");
    undefined.kind = VALUE_UNDEFINED;
    undefined.markup = false;
    return undefined;
}

static inline bool value_is_whole(struct value value)
{
    return value.kind == VALUE_BOOL || value.kind == VALUE_INTEGER;
}

static inline bool value_is_number(struct value value)
{
    return value_is_whole(value) || value.kind == VALUE_FLOAT;
}

static inline bool value_is_sequence(struct value value)
{
    return value.kind == VALUE_LIST || value.kind == VALUE_TUPLE || value.kind == VALUE_RANGE;
}

/* Whether an optional argument was passed, and as something other than None. */
static inline bool value_is_given(struct value value)
{
    return value.kind != VALUE_ABSENT && value.kind != VALUE_NONE;
}

static inline struct value value_or(struct value argument, struct value fallback)
{
    return argument.kind == VALUE_ABSENT ? fallback : argument;
}

static inline double value_real(struct value number)
{
    return number.kind == VALUE_FLOAT ? number.real : (double)number.integer;
}

bool value_is_true(struct value value);

/* Python's name for the type. */
const char *value_type_name(struct value value);

/* Fails the render because `value` is not `wanted`, which reads like "a string". */
struct value value_refuse(struct render *render, struct value value, const char *wanted);

/* The argument as that type, or `fallback` if it is not given (NULL: it must be). Other types fail the render. */
int64_t value_need_integer(struct render *render, struct value argument, int64_t fallback);
struct value value_need_string(struct render *render, struct value argument, const char *fallback);

#endif
