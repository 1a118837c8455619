#include "text/tokenizer/markup.h"

#include <string.h>

#include "sdk/fault.h"

static const char *const brackets[][2] = {{"<", ">"}, {"[", "]"}, {"◁", "▷"}};

/* Some vocabularies have tokens for these tags, to spell web pages. */
static const char *const html_elements[] = {
    "a",      "b",   "blockquote", "body",  "br",    "caption", "code",  "div", "em",    "footer", "h1",  "h2", "h3",
    "h4",     "h5",  "h6",         "html",  "i",     "iframe",  "img",   "li",  "ol",    "p",      "pre", "s",  "span",
    "strong", "sub", "sup",        "table", "tbody", "td",      "tfoot", "th",  "thead", "tr",     "u",   "ul",
};

static bool is_html_tag(const char *text, size_t length)
{
    if (text[0] != '<')
        return false;
    const size_t start = text[1] == '/' ? 2 : 1;
    const size_t name_length = length - start - 1;
    for (size_t i = 0; i < TENON_COUNT(html_elements); i++) {
        if (strlen(html_elements[i]) == name_length && memcmp(text + start, html_elements[i], name_length) == 0)
            return true;
    }
    return false;
}

bool is_spelled_as_markup(const char *text, size_t length)
{
    for (size_t i = 0; i < TENON_COUNT(brackets); i++) {
        const size_t opening = strlen(brackets[i][0]);
        const size_t closing = strlen(brackets[i][1]);
        if (length > opening + closing && memcmp(text, brackets[i][0], opening) == 0 &&
            memcmp(text + length - closing, brackets[i][1], closing) == 0)
            return !is_html_tag(text, length);
    }
    return false;
}
