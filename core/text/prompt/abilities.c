#include "text/prompt/abilities.h"

#include <string.h>

#include "json/read.h"

#define SAMPLE_STEPS 1000000
#define SAMPLE_BYTES (UINT64_C(16) << 20)
#define FIRST_MARK "firstmark"
#define SECOND_MARK "secondmark"

#define SAYS(role, content) "{\"role\": \"" role "\", \"content\": \"" content "\"}"
#define CALL(id, name)                                                                                                 \
    "{\"id\": \"" id "\", \"type\": \"function\", \"function\": {\"name\": \"" name "\", \"arguments\": {}}}"
#define CALLS(calls) "{\"role\": \"assistant\", \"content\": \"\", \"tool_calls\": [" calls "]}"
#define CHAT(messages) "{\"messages\": [" messages "]}"

// clang-format off
static const char plain_sample[] = CHAT(SAYS("user", FIRST_MARK SECOND_MARK));
static const char system_sample[] = CHAT(SAYS("system", FIRST_MARK) "," SAYS("user", SECOND_MARK));
static const char late_system_sample[] = CHAT(
    SAYS("system", FIRST_MARK) "," SAYS("user", "a") "," SAYS("assistant", "b") ","
    SAYS("system", SECOND_MARK) "," SAYS("user", "c"));
static const char one_call_sample[] = CHAT(
    SAYS("user", FIRST_MARK) "," CALLS(CALL("call00001", SECOND_MARK)));
static const char two_calls_sample[] = CHAT(
    SAYS("user", "a") "," CALLS(CALL("call00001", FIRST_MARK) "," CALL("call00002", SECOND_MARK)));
static const char bare_tool_sample[] =
    "{\"messages\": [" SAYS("user", FIRST_MARK) "], \"tools\": [{\"type\": \"function\", \"function\": "
    "{\"name\": \"" SECOND_MARK "\", \"parameters\": {\"type\": \"object\", \"properties\": {}}}}]}";
static const char image_sample[] = CHAT(
    "{\"role\": \"user\", \"content\": [{\"type\": \"image\"}, {\"type\": \"text\", \"text\": \"" SECOND_MARK "\"}]}");
// clang-format on

static const struct {
    const char *sample;
    const char *simpler; /* or NULL */
} trials[] = {
    [SHOWS_SYSTEM] = {system_sample, plain_sample},
    [SHOWS_LATE_SYSTEM] = {late_system_sample, system_sample},
    [SHOWS_SEVERAL_CALLS] = {two_calls_sample, one_call_sample},
    [SHOWS_BARE_TOOLS] = {bare_tool_sample, NULL},
};

/* Whether the prompt for `request` has `first` and the second mark. Releases it, and takes NULL for a failed
 * allocation. */
static tenon_status shows(const struct chat_template *chat_template, json_t *request, const char *first, bool *shown,
                          tenon_fault *fault)
{
    if (!request)
        return tenon_fail_memory(fault, "the messages");
    struct prompt prompt = {0};
    tenon_fault refusal = {0};
    const struct prompt_budget budget = {SAMPLE_STEPS, SAMPLE_BYTES};
    const tenon_status status = prompt_render_within(chat_template, request, budget, &prompt, &refusal);
    const char *text = tenon_bytes_string(&prompt.text);
    *shown = status == TENON_OK && strstr(text, first) && strstr(text, SECOND_MARK);
    prompt_free(&prompt);
    json_decref(request);
    return status == TENON_ERR_NO_MEMORY ? tenon_fail_memory(fault, "the messages") : TENON_OK;
}

static json_t *read_sample(const char *sample)
{
    return json_read(sample, strlen(sample), 0, &(struct json_trouble){0});
}

static tenon_status lacks(const struct chat_template *chat_template, json_t *request, const char *simpler,
                          bool *lacking, tenon_fault *fault)
{
    bool shown = false;
    TENON_TRY(shows(chat_template, request, FIRST_MARK, &shown, fault));
    *lacking = !shown;
    return shown || !simpler ? TENON_OK : shows(chat_template, read_sample(simpler), FIRST_MARK, lacking, fault);
}

tenon_status template_lacks(const struct chat_template *chat_template, enum ability ability, bool *lacking,
                            tenon_fault *fault)
{
    return lacks(chat_template, read_sample(trials[ability].sample), trials[ability].simpler, lacking, fault);
}

tenon_status template_lacks_role(const struct chat_template *chat_template, json_t *role, bool *lacking,
                                 tenon_fault *fault)
{
    json_t *request = json_pack("{s[{ss ss}{sO ss}]}", "messages", "role", "user", "content", FIRST_MARK, "role", role,
                                "content", SECOND_MARK);
    return lacks(chat_template, request, plain_sample, lacking, fault);
}

tenon_status template_shows_images(const struct chat_template *chat_template, const char *placeholder, bool *shown,
                                   tenon_fault *fault)
{
    return shows(chat_template, read_sample(image_sample), placeholder, shown, fault);
}
