#include "engine/drafts/lookup.h"

#include "state/image_ids.h"

void lookup_propose(const int32_t *tokens, uint32_t length, uint32_t most, struct guesses *guesses)
{
    uint32_t next = 0; /* what follows the best match */
    guesses->match_length = 0;
    for (uint32_t end = length; end-- > 0 && guesses->match_length < LONGEST_MATCH;) {
        if (tokens[end] != guesses->tokens[0])
            continue;
        uint32_t matched = 1;
        while (matched < LONGEST_MATCH && matched <= end && tokens[end - matched] == tokens[length - matched])
            matched++;
        if (matched > guesses->match_length) {
            guesses->match_length = matched;
            next = end + 1;
        }
    }

    /* Past the sequence's end the text is the latest token and the guesses, so a repetition goes on. */
    for (guesses->proposed = 0; guesses->match_length > 0 && guesses->proposed < most; next++) {
        const int32_t token = next < length ? tokens[next] : guesses->tokens[next - length];
        if (is_image_id(token))
            break;
        guesses->tokens[++guesses->proposed] = token;
    }
}
