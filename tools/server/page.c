/* The page for browsers, whose files the build has turned into lists of bytes. */
#include <string.h>

#include "server/http/routes.h"

static const unsigned char html[] = {
#include "page/page.html.inc"
};
static const unsigned char css[] = {
#include "page/page.css.inc"
};
static const unsigned char script[] = {
#include "page/page.js.inc"
};

static void send_file(struct exchange *exchange, const char *type, const void *bytes, size_t count)
{
    exchange->content_type = pool_format(&exchange->pool, "%s; charset=utf-8", type);
    buffer_append(&exchange->output, bytes, count);
}

void serve_page(struct exchange *exchange)
{
    static const char greeting[] = "Ollama is running"; /* what its clients look for */
    if (has_suffix(exchange->path, ".css"))
        send_file(exchange, "text/css", css, sizeof css);
    else if (has_suffix(exchange->path, ".js"))
        send_file(exchange, "text/javascript", script, sizeof script);
    else if (strstr(exchange->accept, "text/html"))
        send_file(exchange, "text/html", html, sizeof html);
    else
        send_file(exchange, "text/plain", greeting, strlen(greeting));
}
