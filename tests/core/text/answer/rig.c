#include "core/text/answer/rig.h"

#include <string.h>

#include "engine/vocab.h"
#include "support/allocations.h"
#include "support/json.h"
#include "support/scratch.h"
#include "text/chat/parts.h"

const char *folder_with_template(const char *family, const char *jinja)
{
    static const char *const files[] = {"config.json", "generation_config.json", "model.safetensors", "tokenizer.json",
                                        "tokenizer_config.json"};
    static int copies;
    const char *original = model_file(format_text("%s/hf", family));
    if (!jinja)
        return original;
    const char *copy = format_text("model-%d", copies++);
    for (size_t i = 0; i < TENON_COUNT(files); i++)
        link_scratch_file(format_text("%s/%s", copy, files[i]), format_text("%s/%s", original, files[i]));
    if (jinja[0]) /* a file without any Jinja would be taken for a failed download */
        write_scratch_text(format_text("%s/chat_template.jinja", copy), format_text("{{ '' }}%s", jinja));
    return scratch_file(copy);
}

const struct chat *open_folder(const char *folder)
{
    static tenon_vocab *kept[64];
    static size_t count;
    cr_assert_lt(count, TENON_COUNT(kept));
    tenon_runtime *runtime = open_runtime(NULL);
    ASSERT_OK(tenon_vocab_open(runtime, folder, &kept[count], &error));
    tenon_runtime_free(runtime);
    return kept[count++]->chat;
}

const struct chat *open_chat(const char *family, const char *jinja)
{
    return open_folder(folder_with_template(family, jinja));
}

json_t *request_with(const char *members)
{
    json_t *request = keep_json(parse_json(format_text("{%s}", members)));
    if (!json_object_get(request, "prompt") && !json_object_get(request, "messages"))
        json_object_set_new(request, "messages", json_pack("[{s:s, s:s}]", "role", "user", "content", "hello"));
    return request;
}

tenon_status transcribe(void *transcript, const struct answer_piece *piece, tenon_fault *fault)
{
    (void)fault;
    struct transcript *own = transcript;
    const long pending = suspend_allocation_failure();
    if (piece->length == 0 || piece->text[piece->length] != '\0')
        cr_assert_fail("a piece is empty, or has no NUL after it");
    if (piece->kind == TENON_EVENT_TOOL_CALL)
        tenon_bytes_print(&own->text, "[call %s]", piece->tool_name);
    else if (piece->kind != own->last_kind)
        tenon_bytes_append_string(&own->text, piece->kind == TENON_EVENT_TEXT ? "[text]" : "[think]");
    tenon_bytes_append(&own->text, piece->text, piece->length);
    own->last_kind = piece->kind;
    resume_allocation_failure(pending);
    return TENON_OK;
}

const char *transcript_close(struct transcript *transcript)
{
    return replaced(keep_and_free(&transcript->text), '"', '`');
}

static void append_bytes(const struct tokenizer *tokenizer, const char *text, tenon_bytes *ids)
{
    int32_t token_of[256] = {0};
    tenon_bytes spelling = {0};
    tenon_fault fault;
    for (int32_t id = 0; id < (int32_t)tokenizer_size(tokenizer); id++) {
        tenon_bytes_truncate(&spelling, 0);
        if (tokenizer_decode(tokenizer, &id, 1, TENON_TEXT_CONTINUATION, &spelling, &fault) == TENON_OK &&
            spelling.length == 1)
            token_of[(unsigned char)spelling.data[0]] = id;
    }
    for (; *text; text++)
        tenon_bytes_append(ids, &token_of[(unsigned char)*text], sizeof *token_of);
    tenon_bytes_free(&spelling);
}

static tenon_bytes tokens_of(const struct script *script)
{
    const struct tokenizer *tokenizer = script->chat->tokenizer;
    const char *text = quoted(script->reply);
    const struct encode_request request = {.text = text, .length = strlen(text), .match_control = true};
    const int32_t eos = tokenizer_eos(tokenizer);
    tenon_bytes ids = {0};
    tenon_fault fault;
    if (script->spelling == AS_BYTES)
        append_bytes(tokenizer, text, &ids);
    else
        cr_assert_eq(tokenizer_encode(tokenizer, &request, &ids, &fault), TENON_OK);
    if (script->ending == ENDED)
        tenon_bytes_append(&ids, &eos, sizeof eos);
    return ids;
}

static tenon_status feed(struct answer *answer, const tenon_bytes *ids, struct played *played)
{
    const int32_t *tokens = (const int32_t *)ids->data;
    for (size_t i = 0; i < ids->length / sizeof *tokens && !answer_finish(answer); i++) {
        const uint64_t *allowed = NULL;
        TENON_TRY(answer_allowed(answer, &allowed, &played->fault));
        played->is_forbidden = allowed && !(allowed[tokens[i] / 64] >> tokens[i] % 64 & 1);
        if (played->is_forbidden)
            break;
        TENON_TRY(answer_take(answer, tokens[i], &played->fault));
    }
    return TENON_OK;
}

struct played try_to_play(struct script script)
{
    long pending = suspend_allocation_failure();
    json_t *request = request_with(script.members);
    tenon_bytes ids = tokens_of(&script);
    struct played played = {0};
    struct transcript transcript = {0};
    struct chat_prompt prompt = {0};
    const uint32_t logit_count = tokenizer_size(script.chat->tokenizer);
    const struct prompt_room room = {.context_length = 1 << 16, .max_tokens = UINT32_MAX, .logit_count = logit_count};
    const struct answer_options options = {.logit_count = logit_count,
                                           .ignore_stops = json_is_true(json_object_get(request, "ignore_eos")),
                                           .receive = transcribe,
                                           .receiver = &transcript};
    struct answer *answer = NULL;
    played.status = chat_prompt_make(script.chat, request, &room, &prompt, &played.fault);

    resume_allocation_failure(pending);
    if (played.status == TENON_OK)
        played.status = answer_create(script.chat, request, &prompt, &options, &answer, &played.fault);
    if (played.status == TENON_OK)
        played.status = feed(answer, &ids, &played);
    const int streamed_length = (int)transcript.text.length;
    if (played.status == TENON_OK)
        played.status = answer_end(answer, script.ending == CANCELLED, &played.fault);

    pending = suspend_allocation_failure();
    size_t length = 0;
    played.finish = answer ? answer_finish(answer) : 0;
    played.stop_string = format_text("%s", answer ? answer_stop_string(answer, &length) : "");
    played.transcript = transcript_close(&transcript);
    played.streamed = format_text("%.*s", streamed_length, played.transcript);
    answer_free(answer);
    chat_prompt_free(&prompt);
    tenon_bytes_free(&ids);
    resume_allocation_failure(pending);
    return played;
}

struct played play(struct script script)
{
    const struct played played = try_to_play(script);
    cr_assert_eq(played.status, TENON_OK, "%s", played.fault.cause);
    return played;
}
