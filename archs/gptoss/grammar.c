/* The grammar of the replies that parser.c reads back exactly. */
#include "harmony.h"
#include "sdk/fault.h"

/* The recipient may stand before the channel or after it. */
static void define_call(const tenon_parsing *parsing, tenon_grammar_writer *writer)
{
    writer->gbnf(writer, "commentary ::=");
    writer->markup(writer, CHANNEL "commentary");
    writer->gbnf(writer, "\njson ::= \" \" (");
    writer->markup(writer, CONSTRAIN);
    writer->gbnf(writer, " )?");
    writer->markup(writer, "json" MESSAGE);
    writer->gbnf(writer, "\nto ::= \" to=functions.\"\ncall ::=");
    for (uint64_t tool = 0; tool < parsing->tool_count; tool++) {
        writer->gbnf(writer, tool == 0 ? " ( commentary to" : " | ( commentary to");
        writer->literal(writer, parsing->tool_names[tool]);
        writer->gbnf(writer, " | to");
        writer->literal(writer, parsing->tool_names[tool]);
        writer->gbnf(writer, " commentary ) json");
        writer->arguments(writer, tool, NULL);
    }
    writer->gbnf(writer, "\n");
}

static void define_answer(const tenon_parsing *parsing, tenon_grammar_writer *writer)
{
    writer->gbnf(writer, "answer ::=");
    if (parsing->exact_answer)
        writer->answer(writer);
    else
        writer->gbnf(writer, " body");
    writer->gbnf(writer, "\nfinal ::=");
    writer->markup(writer, CHANNEL "final" MESSAGE);
    writer->gbnf(writer, " answer\n");
}

void constrain(const void *state, tenon_grammar_writer *writer)
{
    static const char *const last_messages[] = {[TENON_CALLS_NONE] = " final\n",
                                                [TENON_CALLS_ALLOWED] = " ( final | call )\n",
                                                [TENON_CALLS_REQUIRED] = " call\n"};
    const struct harmony *own = state;
    const tenon_parsing *parsing = own->stream.parsing;
    if (parsing->calls != TENON_CALLS_NONE)
        define_call(parsing, writer);
    define_answer(parsing, writer);
    writer->gbnf(writer, "body ::=");
    writer->text_without(writer, body_ends, TENON_COUNT(body_ends) - 1);
    writer->gbnf(writer, "\nnext ::=");
    writer->markup(writer, END START "assistant");
    writer->gbnf(writer, "\nanalysis ::=");
    writer->markup(writer, CHANNEL "analysis" MESSAGE);

    writer->gbnf(writer, "\nroot ::=");
    if (own->place == IN_TEXT && parsing->calls != TENON_CALLS_REQUIRED) {
        writer->gbnf(writer, " answer\n");
        return;
    }
    if (own->place == BEFORE_HEADER)
        writer->gbnf(writer, " ( analysis body next )?");
    else
        writer->gbnf(writer, own->place == IN_REASONING ? " body next" : " next");
    writer->gbnf(writer, last_messages[parsing->calls]);
}
