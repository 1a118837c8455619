#include "server/generation/order.h"

#include <string.h>

#include "server/generation/settings.h"
#include "server/http/fields.h"

struct order new_order(struct exchange *exchange)
{
    return (struct order){.request = pool_json(&exchange->pool, pack("{}")),
                          .extras = pool_json(&exchange->pool, pack("{s:[]}", "images")),
                          .repeats = 1,
                          .is_streamed = flag_field(exchange, exchange->body, "stream", exchange->style == OLLAMA)};
}

json_t *order_image(struct exchange *exchange, struct order *order, const char *field_name, const json_t *source,
                    bool is_url)
{
    const char *digits = text_in(source).data;
    if (after_prefix(digits, "data:") && strstr(digits, ";base64,"))
        digits = strstr(digits, ";base64,") + strlen(";base64,");
    else if (is_url || !json_is_string(source))
        refuse(exchange, 400, "Send the picture itself, in base64; in a URL, as data:image/png;base64,…",
               "the field \"%s\" holds no picture, and the server fetches none", field_name);
    add_item(json_object_get(order->extras, "images"), string_of(text_of(digits)));
    return pack("{s:s}", "type", "image");
}

void apply_stored_settings(const struct order *order, const struct entry *entry)
{
    struct exchange lenient = {0};
    json_t *request = order->request;
    json_t *stored = pool_json(&lenient.pool, pack("{}"));
    copy_settings(&lenient, entry->parameters, stored);
    copy_max_tokens(&lenient, entry->parameters, "num_predict", stored);
    json_object_update_missing(request, stored);
    if (!json_object_get(order->extras, "context_length"))
        copy_field(&lenient, entry->parameters, "num_ctx", INTEGER, order->extras, "context_length");
    failure_clear(&lenient.failure);
    pool_free(&lenient.pool);

    json_t *messages = json_object_get(request, "messages");
    const json_t *first = json_array_get(messages, 0);
    if (entry->system && first && !field_is(first, "role", "system") && !field_is(first, "role", "developer"))
        json_array_insert_new(messages, 0,
                              pack("{s:s, s:o}", "role", "system", "content", string_of(text_of(entry->system))));
}
