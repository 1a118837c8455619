#include "text/grammar/tokens/matcher.h"

bool matcher_may_finish(struct matcher *matcher, term_id term, struct character unfinished)
{
    const struct alphabet *alphabet = &matcher->alphabet;
    const struct range range = character_range(unfinished);
    for (uint32_t class = alphabet_class(alphabet, range.low); alphabet->firsts[class] <= range.high; class += 1)
        if (term_derive(&matcher->terms, term, alphabet->firsts[class]) != NOTHING)
            return true;
    return false;
}

bool matcher_takes_tokens(struct matcher *matcher, term_id term, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        term = term_derive(&matcher->terms, term, UNNAMED_TOKEN_SYMBOL);
    return term != NOTHING;
}

static struct position between_characters(term_id term)
{
    return (struct position){term, term, {0}};
}

static struct position step_text(struct matcher *matcher, struct position position, int32_t token, uint32_t symbol)
{
    struct terms *terms = &matcher->terms;
    position.by_tokens = term_derive(terms, position.by_tokens, symbol);
    size_t length = 0;
    const char *text = token_text(matcher->index, token, &length);
    for (size_t at = 0; at < length && position_is_possible(position);) {
        if (!character_read(text, length, &at, &position.unfinished))
            return between_characters(NOTHING);
        if (position.unfinished.missing == 0)
            position.by_characters = term_derive(terms, position.by_characters,
                                                 alphabet_first(&matcher->alphabet, position.unfinished.code));
    }
    if (position.unfinished.missing == 0)
        return between_characters(term_either(terms, position.by_characters, position.by_tokens));

    /* A character may be started only where it can be finished, if need be with a token for each byte. */
    if (!matcher_may_finish(matcher, position.by_characters, position.unfinished))
        position.by_characters = NOTHING;
    if (!matcher_takes_tokens(matcher, position.by_tokens, position.unfinished.missing))
        position.by_tokens = NOTHING;
    return position;
}

struct position matcher_step(struct matcher *matcher, struct position position, int32_t token)
{
    const uint8_t flags = matcher->index->flags[token];
    const uint32_t symbol = named_token_symbol(matcher->index, token);
    const bool is_named = memo_find(&matcher->is_named, symbol, 0, &(uint32_t){0});
    if ((flags & IS_TEXT) && !(is_named && (flags & IS_SPECIAL)))
        return step_text(matcher, position, token, is_named ? symbol : UNNAMED_TOKEN_SYMBOL);
    if (position.unfinished.missing > 0)
        return between_characters(NOTHING);
    const term_id ended = (flags & IS_STOP) && position_may_end(matcher, position) ? EMPTY : NOTHING;
    const term_id named = is_named ? term_derive(&matcher->terms, position.by_tokens, symbol) : NOTHING;
    return between_characters(term_either(&matcher->terms, named, ended));
}
