/* Who may ask, and what. Each check fails the exchange. A header that was not sent is NULL. */
#ifndef TENON_TOOLS_SERVER_HTTP_GUARDS_H
#define TENON_TOOLS_SERVER_HTTP_GUARDS_H

#include "server/http/exchange.h"

#define MOST_BODY_BYTES (64 << 20)

/* Against a web site whose name has been pointed at this machine. */
bool check_host(struct exchange *exchange, const char *host);

/* Against a web site that calls from a browser on this machine. */
bool check_origin(struct exchange *exchange, const char *origin, const char *host);

bool check_key(struct exchange *exchange, const char *authorization, const char *api_key);
bool check_body_size(struct exchange *exchange, unsigned long long bytes);

/* Sets the exchange's body. */
bool parse_body(struct exchange *exchange, struct text body);

#endif
