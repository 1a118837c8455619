/* A chat request as the variables of a template. */
#ifndef TENON_CORE_TEXT_TEMPLATE_REQUEST_H
#define TENON_CORE_TEXT_TEMPLATE_REQUEST_H

#include "text/template/prompt.h"
#include "text/template/render.h"

/* A malformed request fails the render with the path of what is wrong. */
void request_check(struct render *render, const json_t *request);

/* A dict. Checks the request. */
struct value request_variables(struct render *render, const struct chat_template *chat_template, json_t *request);

#endif
