/* The grammar of the replies that tags.c reads back exactly. */
#include "sdk/arch/markup/tags_state.h"

static void define_calls(const struct tags_state *state, tenon_grammar_writer *writer)
{
    const tenon_parsing *parsing = state->stream.parsing;
    const tenon_call_tags *calls = state->calls;
    writer->gbnf(writer, "call ::=");
    writer->markup(writer, calls->before_name);
    for (uint64_t tool = 0; tool < parsing->tool_count; tool++) {
        writer->gbnf(writer, tool == 0 ? " (" : " |");
        writer->literal(writer, parsing->tool_names[tool]);
        writer->markup(writer, calls->after_name);
        writer->arguments(writer, tool, calls->syntax);
    }
    writer->gbnf(writer, " )");
    writer->markup(writer, calls->after_arguments);

    writer->gbnf(writer, "\ncalls ::= call");
    if (calls->separator && !parsing->single_call) {
        writer->gbnf(writer, " (");
        writer->literal(writer, calls->separator);
        writer->gbnf(writer, " call )*");
    }
    writer->gbnf(writer, "\n");
}

static void write_reasoning(const struct tags_state *state, tenon_grammar_writer *writer)
{
    const tenon_reasoning_tags *reasoning = state->reasoning;
    const bool is_open = state->place == BEFORE_REASONING;
    writer->gbnf(writer, " (");
    if (!is_open)
        writer->markup(writer, reasoning->open);
    writer->text_without(writer, &reasoning->close, 1);
    writer->markup(writer, reasoning->close);
    writer->literal(writer, reasoning->gap);
    writer->gbnf(writer, is_open ? " )" : " )?");
}

/* Any text in which no call or reasoning starts, and then perhaps calls. */
static void write_free_answer(const struct tags_state *state, tenon_grammar_writer *writer)
{
    const tenon_enclosure *enclosure = &state->calls->enclosure;
    const char *const markers[] = {enclosure->open, state->reasoning ? state->reasoning->open : NULL};
    if (!enclosure->close)
        writer->gbnf(writer, " calls | [^{< \\t\\r\\n]");
    writer->text_without(writer, markers, state->reasoning ? 2 : 1);
    if (enclosure->close)
        writer->gbnf(writer, " calls?");
}

void tenon_tags_constrain(const void *state, tenon_grammar_writer *writer)
{
    const struct tags_state *own = state;
    const tenon_parsing *parsing = own->stream.parsing;
    if (own->calls)
        define_calls(own, writer);
    writer->gbnf(writer, "root ::=");
    if (own->expects_reasoning)
        write_reasoning(own, writer);
    writer->gbnf(writer, " (");
    if (parsing->calls == TENON_CALLS_REQUIRED) {
        writer->gbnf(writer, " calls");
    } else if (own->calls && !parsing->exact_answer) {
        write_free_answer(own, writer);
    } else {
        writer->answer(writer);
        writer->gbnf(writer, own->calls ? " | calls" : "");
    }
    writer->gbnf(writer, " )\n");
}
