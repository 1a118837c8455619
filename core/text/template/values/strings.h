/* Strings: UTF-8 whose every byte remembers whether it came from the request. Offsets are in bytes. */
#ifndef TENON_CORE_TEXT_TEMPLATE_VALUES_STRINGS_H
#define TENON_CORE_TEXT_TEMPLATE_VALUES_STRINGS_H

#include "text/template/render.h"

#define STRING_NOT_FOUND UINT32_MAX

/* Where a byte came from. An assistant's words become MARK_REQUEST where a filter rewrites them. */
enum mark { MARK_TEMPLATE, MARK_REQUEST, MARK_ASSISTANT };

enum sides { SIDE_LEFT = 1, SIDE_RIGHT = 2, SIDE_BOTH = 3 };

/* Appending leaves other values as they are, yet works in place where it can, so building a string is linear. */
void string_append(struct render *render, struct value *string, struct value piece);
void string_append_bytes(struct render *render, struct value *string, const char *bytes, size_t length, bool requested);
void string_append_marked(struct render *render, struct value *string, const char *bytes, size_t length,
                          enum mark mark);
void string_append_text(struct render *render, struct value *string, const char *template_text);
void string_append_character(struct render *render, struct value *string, int32_t character, bool requested);
void string_append_repeated(struct render *render, struct value *string, struct value piece, int64_t count);

/* An enum mark for each of the string's bytes. NULL if all are the template's. */
const char *string_marks(struct value string);
bool string_is_requested(struct value string, uint32_t offset);

struct value string_part(struct value string, uint32_t start, uint32_t end);
bool string_is(struct value string, const char *text);
bool string_has_at(struct value string, uint32_t offset, struct value piece);

/* Drops the first byte if it is one of `choices`, and returns it; otherwise 0. */
char string_take_one_of(struct value *text, const char *choices);

/* The character after or before `*offset`, which moves past it. */
int32_t string_next(struct value string, uint32_t *offset);
int32_t string_previous(struct value string, uint32_t *offset);

uint32_t string_count_characters(struct render *render, struct value string);

/* Where character `index` starts, counted from the end if negative; STRING_NOT_FOUND beyond either end. */
uint32_t string_offset_of(struct render *render, struct value string, int64_t index);

uint32_t string_find(struct render *render, struct value string, uint32_t from, struct value piece);
uint32_t string_find_last(struct render *render, struct value string, struct value piece);

/* Drops any of `characters`, or white space if that is not given. */
struct value string_strip(struct render *render, struct value string, struct value characters, enum sides sides);

#endif
