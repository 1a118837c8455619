#include "text/answer/constraint.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "json/report.h"
#include "sdk/c_strings.h"
#include "sdk/sized.h"
#include "text/chat/lazy_index.h"
#include "text/chat/parts.h"
#include "text/fields.h"
#include "text/grammar/gbnf/gbnf.h"
#include "text/grammar/schema/schema.h"

#define ANSWER_RULE "tenon-answer"

static tenon_status check_members(const json_t *object, const char *path, const char *const *known, tenon_fault *fault)
{
    json_t *members = (json_t *)object;
    for (void *entry = json_object_iter(members); entry; entry = json_object_iter_next(members, entry)) {
        if (!tenon_is_listed(known, json_object_iter_key(entry)) && !json_is_null(json_object_iter_value(entry)))
            return tenon_fail(fault, TENON_ERR_INVALID, "leave it out", "%s.%s is not supported here", path,
                              json_object_iter_key(entry));
    }
    return TENON_OK;
}

static tenon_status read_response_format(const json_t *field, struct answer_format *format, tenon_fault *fault)
{
    const json_t *type = json_object_get(field, "type");
    if (is_json_text(type, "text"))
        return check_members(field, "response_format", (const char *[]){"type", NULL}, fault);
    format->field = "response_format";
    if (is_json_text(type, "json_object")) {
        format->schema = field_of(field, "schema");
        format->schema_path = "response_format.schema";
        return check_members(field, "response_format", (const char *[]){"type", "schema", NULL}, fault);
    }
    if (!is_json_text(type, "json_schema"))
        return tenon_fail(fault, TENON_ERR_INVALID, TENON_REMEDY_REQUEST,
                          "response_format.type must be \"text\", \"json_object\" or \"json_schema\"");
    const json_t *wrapper = json_object_get(field, "json_schema");
    format->schema = field_of(wrapper, "schema");
    format->schema_path = "response_format.json_schema.schema";
    if (!format->schema)
        return tenon_fail(fault, TENON_ERR_INVALID, TENON_REMEDY_REQUEST, "%s is missing", format->schema_path);
    TENON_TRY(check_members(field, "response_format", (const char *[]){"type", "json_schema", NULL}, fault));
    return check_members(wrapper, "response_format.json_schema",
                         (const char *[]){"name", "description", "schema", "strict", NULL}, fault);
}

tenon_status answer_format_read(const json_t *request, struct answer_format *format, tenon_fault *fault)
{
    const json_t *response_format = field_of(request, "response_format");
    const json_t *gbnf = field_of(request, "grammar");
    *format = (struct answer_format){0};
    if (response_format)
        TENON_TRY(read_response_format(response_format, format, fault));
    if (gbnf && !json_is_string(gbnf))
        return tenon_fail(fault, TENON_ERR_INVALID, TENON_REMEDY_REQUEST, "\"grammar\" must be a string");
    if (json_string_length(gbnf) == 0)
        return TENON_OK;
    if (format->field)
        return tenon_fail(fault, TENON_ERR_INVALID, "give only one of them",
                          "both \"grammar\" and \"response_format\" say what the answer is to be");
    *format = (struct answer_format){.field = "grammar", .gbnf = gbnf};
    return TENON_OK;
}

const char *constraint_field(const struct constraint *constraint)
{
    if (constraint->format->field)
        return constraint->format->field;
    if (constraint->tools->calls == TENON_CALLS_REQUIRED)
        return "tool_choice";
    return constraint->tools->any_is_strict ? "strict" : NULL;
}

struct writer {
    tenon_grammar_writer api; /* first, so that the parser's pointer is one to this */
    const struct tools *tools;
    const struct token_index *index;
    tenon_bytes frame; /* the parser's rules */
    tenon_bytes rules; /* those that they refer to */
    uint64_t rule_count;
    char rule[32];
    tenon_status status;
    tenon_fault *fault;
};

static void write_gbnf(tenon_grammar_writer *api, const char *gbnf)
{
    tenon_bytes_append_string(&((struct writer *)api)->frame, gbnf);
}

static void write_literal(tenon_grammar_writer *api, const char *text)
{
    gbnf_append_literal(&((struct writer *)api)->frame, text, strlen(text));
}

static void write_markup(tenon_grammar_writer *api, const char *text)
{
    struct writer *writer = (struct writer *)api;
    gbnf_append_markup(&writer->frame, writer->index, text, strlen(text));
}

static void write_answer(tenon_grammar_writer *api)
{
    write_gbnf(api, " " ANSWER_RULE);
}

/* Refers to a new rule, and returns its name for the caller to define. */
static const char *write_new_rule(struct writer *writer)
{
    snprintf(writer->rule, sizeof writer->rule, "tenon-%" PRIu64, writer->rule_count++);
    tenon_bytes_print(&writer->frame, " %s", writer->rule);
    return writer->rule;
}

static void write_text_without(tenon_grammar_writer *api, const char *const *texts, uint64_t count)
{
    struct writer *writer = (struct writer *)api;
    if (writer->status == TENON_OK)
        writer->status = gbnf_define_text_without(&writer->rules, write_new_rule(writer), texts, count, writer->fault);
}

static tenon_status read_syntax(const struct writer *writer, const tenon_value_syntax *given,
                                struct value_syntax *syntax)
{
    tenon_value_syntax known;
    TENON_TRY(tenon_read_sized(&known, sizeof known, given, "tenon_value_syntax", writer->fault));
    if (known.flags & ~(uint32_t)(TENON_SYNTAX_BARE_KEYS | TENON_SYNTAX_SORTED_KEYS | TENON_SYNTAX_COMPACT))
        return tenon_fail(writer->fault, TENON_ERR_UNSUPPORTED, "upgrade tenon",
                          "the parser writes arguments in a way that this release doesn't know");
    *syntax = (struct value_syntax){.index = writer->index,
                                    .string_quote = known.string_quote,
                                    .bare_keys = known.flags & TENON_SYNTAX_BARE_KEYS,
                                    .sorted_keys = known.flags & TENON_SYNTAX_SORTED_KEYS,
                                    .compact = known.flags & TENON_SYNTAX_COMPACT,
                                    .member_open = known.member_open,
                                    .member_middle = known.member_middle,
                                    .member_close = known.member_close};
    return TENON_OK;
}

/* Markup has no escapes for a name. */
static bool is_plain_name(const char *name)
{
    for (; *name; name++) {
        if ((unsigned char)*name <= ' ' || strchr("\"\\<>{}", *name))
            return false;
    }
    return true;
}

/* Arguments are an object, whether or not the schema says so. */
static json_t *schema_of_arguments(const struct tool *tool, bool is_enforced)
{
    if (!is_enforced)
        return json_pack("{s:s}", "type", "object");
    if (!tool->parameters)
        return json_pack("{s:s, s:{}, s:b}", "type", "object", "properties", "additionalProperties", false);
    json_t *schema = report_copy_object(tool->parameters);
    if (json_object_set_new(schema, "type", json_string("object")) == 0)
        return schema;
    json_decref(schema);
    return NULL;
}

static tenon_status define_arguments(struct writer *writer, uint64_t index, const tenon_value_syntax *given)
{
    if (index >= writer->tools->count)
        return tenon_fail(writer->fault, TENON_ERR_PLUGIN, TENON_REMEDY_ARCH_PLUGIN,
                          "the parser asks for a tool that isn't there");
    const struct tool *tool = &writer->tools->list[index];
    const char *wrapper = tool->is_wrapped ? ".function" : "";
    if (!is_plain_name(writer->tools->names[index]))
        return tenon_fail(writer->fault, TENON_ERR_UNSUPPORTED, "use letters, digits, and marks such as _ - and .",
                          "tools[%zu]%s.name cannot be written in a call", tool->position, wrapper);
    char path[64];
    snprintf(path, sizeof path, "tools[%zu]%s.parameters", tool->position, wrapper);
    const json_t *type = json_object_get(tool->parameters, "type");
    if (type && !is_json_text(type, "object"))
        return tenon_fail(writer->fault, TENON_ERR_INVALID, TENON_REMEDY_REQUEST, "%s.type must be \"object\"", path);

    struct value_syntax syntax;
    TENON_TRY(read_syntax(writer, given, &syntax));
    json_t *schema = schema_of_arguments(tool, tool->is_strict || writer->tools->calls == TENON_CALLS_REQUIRED);
    if (!schema)
        return tenon_fail_memory(writer->fault, "a schema");
    const tenon_status status =
        schema_to_gbnf(schema, &syntax, write_new_rule(writer), path, &writer->rules, writer->fault);
    json_decref(schema);
    return status;
}

static void write_arguments(tenon_grammar_writer *api, uint64_t tool, const tenon_value_syntax *syntax)
{
    struct writer *writer = (struct writer *)api;
    if (writer->status == TENON_OK)
        writer->status = define_arguments(writer, tool, syntax);
}

static tenon_status define_answer(struct writer *writer, const struct answer_format *format)
{
    if (format->gbnf)
        return gbnf_define_embedded(&writer->rules, ANSWER_RULE, writer->index, json_string_value(format->gbnf),
                                    json_string_length(format->gbnf), writer->fault);
    if (format->schema)
        return schema_to_gbnf(format->schema, NULL, ANSWER_RULE, format->schema_path, &writer->rules, writer->fault);
    json_t *any_object = json_pack("{s:s}", "type", "object");
    if (!any_object)
        return tenon_fail_memory(writer->fault, "a schema");
    const tenon_status status =
        schema_to_gbnf(any_object, NULL, ANSWER_RULE, format->field, &writer->rules, writer->fault);
    json_decref(any_object);
    return status;
}

static tenon_status write_and_compile(struct writer *writer, const struct constraint *constraint,
                                      struct grammar **grammar)
{
    if (constraint->format->field)
        TENON_TRY(define_answer(writer, constraint->format));
    if (constraint->parser)
        constraint->parser->constrain(constraint->parser_state, &writer->api);
    else
        write_gbnf(&writer->api, "root ::= " ANSWER_RULE "\n");
    TENON_TRY(writer->status);
    tenon_bytes_append_string(&writer->rules, "\n");
    if (writer->frame.failed || !tenon_bytes_append(&writer->rules, writer->frame.data, writer->frame.length))
        return tenon_fail_memory(writer->fault, "a grammar");
    return grammar_create(writer->index, writer->rules.data, writer->rules.length, "root", grammar, writer->fault);
}

tenon_status constraint_compile(const struct chat *chat, const struct constraint *constraint, struct grammar **grammar,
                                tenon_fault *fault)
{
    struct writer writer = {.api = {.size = sizeof writer.api,
                                    .gbnf = write_gbnf,
                                    .literal = write_literal,
                                    .markup = write_markup,
                                    .text_without = write_text_without,
                                    .arguments = write_arguments,
                                    .answer = write_answer},
                            .tools = constraint->tools,
                            .fault = fault};
    TENON_TRY(lazy_index_get(chat->index, chat->tokenizer, constraint->logit_count, &writer.index, fault));
    const tenon_status status = write_and_compile(&writer, constraint, grammar);
    tenon_bytes_free(&writer.frame);
    tenon_bytes_free(&writer.rules);
    return status;
}
