#include "server/generation/settings.h"

#include <string.h>

#include "server/http/fields.h"

void copy_max_tokens(struct exchange *exchange, const json_t *from, const char *name, json_t *request)
{
    const json_t *count = field(exchange, from, name, INTEGER);
    if (json_integer_value(count) < 0)
        json_object_del(request, "max_tokens");
    else if (count)
        set_field(request, "max_tokens",
                  json_integer(json_integer_value(count) < INT32_MAX ? json_integer_value(count) : INT32_MAX));
}

void copy_reasoning_budget(struct exchange *exchange, const json_t *from, const char *name, json_t *request)
{
    if (count_field(exchange, from, name, -1, INT32_MAX, -1) >= 0)
        copy_field(exchange, from, name, INTEGER, request, "reasoning_budget");
}

/* The fields of llama-server, Ollama and vLLM that would change the answer. */
static void refuse_lacking(struct exchange *exchange, const json_t *from)
{
    static const char *const unless_empty[] = {"mirostat",
                                               "xtc_probability",
                                               "dynatemp_range",
                                               "top_a",
                                               "min_tokens",
                                               "min_keep",
                                               "n_indent",
                                               "samplers",
                                               "grammar_lazy",
                                               "grammar_triggers",
                                               "lora",
                                               "image_data",
                                               "guided_json",
                                               "guided_choice",
                                               "guided_regex",
                                               "guided_grammar",
                                               "structured_outputs",
                                               "stop_token_ids",
                                               "allowed_token_ids",
                                               "bad_words",
                                               "use_beam_search",
                                               "include_stop_str_in_output",
                                               "truncate_prompt_tokens"};
    static const char *const unless_negative[] = {"top_n_sigma", "adaptive_target", "t_max_predict_ms"};
    for (size_t i = 0; i < COUNT_OF(unless_empty); i++)
        refuse_unless_neutral(exchange, from, unless_empty[i], 0);
    for (size_t i = 0; i < COUNT_OF(unless_negative); i++) {
        if (json_number_value(json_object_get(from, unless_negative[i])) > 0)
            refuse_unless_neutral(exchange, from, unless_negative[i], 0);
    }
    refuse_unless_neutral(exchange, from, "tfs_z", 1);
    refuse_unless_neutral(exchange, from, "best_of", 1);
}

void copy_settings(struct exchange *exchange, const json_t *from, json_t *request)
{
    static const char *const names[] = {"temperature",
                                        "top_k",
                                        "top_p",
                                        "min_p",
                                        "typical_p",
                                        "seed",
                                        "logit_bias",
                                        "repeat_penalty",
                                        "repeat_last_n",
                                        "presence_penalty",
                                        "frequency_penalty",
                                        "dry_multiplier",
                                        "dry_base",
                                        "dry_allowed_length",
                                        "dry_penalty_last_n",
                                        "dry_sequence_breakers",
                                        "stop",
                                        "ignore_eos",
                                        "cache_prompt"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        copy_field(exchange, from, names[i], ANY_SHAPE, request, names[i]);
    refuse_lacking(exchange, from);
    copy_reasoning_budget(exchange, from, "reasoning_budget", request);
    copy_reasoning_budget(exchange, from, "thinking_budget_tokens", request);
    copy_field(exchange, from, "repetition_penalty", INTEGER | REAL, request, "repeat_penalty");
    if (text_in(field(exchange, from, "grammar", STRING)).length > 0)
        copy_field(exchange, from, "grammar", STRING, request, "grammar");
    json_t *schema = field(exchange, from, "json_schema", OBJECT);
    if (schema)
        set_schema(request, schema);
}

void continue_assistants_message(json_t *request)
{
    const json_t *messages = json_object_get(request, "messages");
    const json_t *last = json_array_get(messages, json_array_size(messages) - 1);
    if (field_is(last, "role", "assistant") && json_array_size(json_object_get(last, "tool_calls")) == 0)
        set_field(request, "continue_final_message", json_true());
}

void set_schema(json_t *request, json_t *schema)
{
    set_field(request, "response_format",
              pack("{s:s, s:{s:O?}}", "type", "json_schema", "json_schema", "schema", schema));
}

void set_thinking(json_t *request, bool thinks)
{
    if (!json_is_object(json_object_get(request, "chat_template_kwargs")))
        set_field(request, "chat_template_kwargs", pack("{}"));
    set_field(json_object_get(request, "chat_template_kwargs"), "enable_thinking", json_boolean(thinks));
}

void set_effort(json_t *request, json_t *effort)
{
    if (strcmp(text_in(effort).data, "none") == 0)
        set_thinking(request, false);
    else if (effort)
        set_field(request, "reasoning_effort", json_incref(effort));
}
