#include "sdk/arch/text.h"

#include "sdk/arch/keys.h"
#include "sdk/datum.h"

bool tenon_has_token(const tenon_source *source, const char *spelling)
{
    tenon_datum token;
    for (uint64_t id = 0; source->api->get_key(source, TENON_KEY_TOKENS, id, &token); id++) {
        if (tenon_datum_is(&token, spelling))
            return true;
    }
    return false;
}

void tenon_assume_splitting(tenon_source *source, const char *pre)
{
    const bool is_unnamed = !tenon_has_key(source, TENON_KEY_PRE) || tenon_key_is(source, TENON_KEY_PRE, "default");
    if (is_unnamed && !tenon_is_hugging_face(source))
        tenon_set_text(source, TENON_KEY_PRE, pre);
}
