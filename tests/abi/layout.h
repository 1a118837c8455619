/* Turns a release's layout.inc into assertions about the headers that were included before. */
#include <stddef.h>

#define FIXED(type, bytes) _Static_assert(sizeof(type) == (bytes), #type " has changed its size");
#define GROWS(type, bytes) _Static_assert(sizeof(type) >= (bytes) && sizeof(type) % 8 == 0, #type " has a wrong size");
#define MEMBER(type, member, offset, bytes)                                                                            \
    _Static_assert(offsetof(type, member) == (offset) && sizeof(((type *)0)->member) == (bytes),                       \
                   #type "." #member " has moved or changed its size");
#define NUMBER(name, value) _Static_assert((name) == (value), #name " has changed its value");

#include "layout.inc"
