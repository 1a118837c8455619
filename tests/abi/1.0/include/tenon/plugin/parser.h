/* An architecture's optional parser, which tells reasoning and tool calls from the answer as a reply is written, and
 * says how a constrained reply is framed. Without one, a reply is all text and tools are refused. */
#ifndef TENON_PLUGIN_PARSER_H
#define TENON_PLUGIN_PARSER_H

#include <tenon/plugin/source.h>

#define TENON_PARSER_TABLE "tenon.parser/1"

enum {
    TENON_CALLS_NONE = 0, /* there are no tools, so a call's markup is text */
    TENON_CALLS_ALLOWED = 1,
    TENON_CALLS_REQUIRED = 2
};

/* One reply, as its parser sees it. It outlives the parser's state. A failure in one of its functions sticks, and the
 * core reports it. [only the thread that called the plugin] */
typedef struct tenon_parsing tenon_parsing;
struct tenon_parsing {
    uint32_t size;
    uint32_t calls;
    uint32_t single_call;  /* 1 if the reply ends with its first call */
    uint32_t exact_answer; /* 1 if a grammar binds the answer: none of it is markup, and none may be trimmed */

    const char *const *tool_names; /* of the tools that may be called */
    uint64_t tool_count;

    const char *prompt; /* with its control tokens spelled out; lives only during start() */
    uint64_t prompt_len;

    /* Each hands over whole characters, or nothing. `arguments` is a JSON object. */
    void (*emit_text)(tenon_parsing *parsing, const char *text, uint64_t text_len);
    void (*emit_reasoning)(tenon_parsing *parsing, const char *text, uint64_t text_len);
    void (*emit_call)(tenon_parsing *parsing, uint64_t tool, const char *arguments, uint64_t arguments_len);

    /* For markup in which strings have no quotes: 1 if, by the tool's schema, the argument `key` is rather the string
     * `json` than the value that this text spells. */
    uint32_t (*is_string)(tenon_parsing *parsing, uint64_t tool, const char *key, uint64_t key_len, const char *json,
                          uint64_t json_len);
};

/* How arguments are written. With nothing but its size, it means JSON. */
typedef struct tenon_value_syntax {
    uint32_t size;
    uint32_t flags;

    /* If set, it stands before and after a string, which has no escapes. */
    const char *string_quote;

    /* If set, the arguments have no braces or commas. Each is written as open KEY middle VALUE close, where a VALUE
     * that is a string has no quotes or escapes. */
    const char *member_open, *member_middle, *member_close;
} tenon_value_syntax;

enum {
    TENON_SYNTAX_BARE_KEYS = 1,   /* {key:1} */
    TENON_SYNTAX_SORTED_KEYS = 2, /* in alphabetical order, whatever the case, instead of the schema's */
    TENON_SYNTAX_COMPACT = 4      /* no whitespace between the parts */
};

/* Takes a grammar in GBNF (docs/grammars.md), piece by piece. The first failure sticks. Names of rules that start with
 * "tenon-" are the core's. [only the thread that called the plugin] */
typedef struct tenon_grammar_writer tenon_grammar_writer;
struct tenon_grammar_writer {
    uint32_t size;
    uint32_t reserved;

    /* GBNF, as it is. The other functions each add one item to the rule that is being written. */
    void (*gbnf)(tenon_grammar_writer *writer, const char *gbnf);

    /* Exactly this text. In markup, what spells a special token of the vocabulary stands for that token. */
    void (*literal)(tenon_grammar_writer *writer, const char *text);
    void (*markup)(tenon_grammar_writer *writer, const char *text);

    /* Any text that contains none of these. */
    void (*text_without)(tenon_grammar_writer *writer, const char *const *texts, uint64_t count);

    /* Arguments that the tool's schema allows. `syntax` may be NULL for JSON. */
    void (*arguments)(tenon_grammar_writer *writer, uint64_t tool, const tenon_value_syntax *syntax);

    /* What the request asks the answer to be. Only with `exact_answer`. */
    void (*answer)(tenon_grammar_writer *writer);
};

/* A parser gives the same results however its text is cut, hands markup that it cannot read back as text, and takes
 * time in proportion to the text. [a state: one thread at a time; different states: concurrently] */
typedef struct tenon_parser {
    uint32_t size;
    uint32_t reserved;

    /* Chooses this model's markup, by its template and vocabulary. The result is static or in memory from the source,
     * which also takes any failure. May be NULL. */
    const void *(*open)(tenon_source *source);

    /* Makes the state for one reply, which release() frees. A failure leaves nothing to free. */
    tenon_status (*start)(const void *markup, tenon_parsing *parsing, void **state, tenon_fault *fault);
    void (*release)(void *state);

    /* Defines the rule "root" as a whole reply. Called before any text, and only if the reply is constrained. */
    void (*constrain)(const void *state, tenon_grammar_writer *writer);

    /* A control token has no text, unless this returns 1 for its spelling. Stop tokens never have any. May be NULL. */
    uint32_t (*is_marker)(const void *state, const char *spelling, uint64_t spelling_len);

    /* More of the reply: valid UTF-8, in whole characters. */
    tenon_status (*take)(void *state, const char *text, uint64_t text_len, tenon_fault *fault);

    /* Hands over all that is held back. `is_whole` is 1 if the model ended the reply, and 0 if it was cut short. */
    tenon_status (*finish)(void *state, uint32_t is_whole, tenon_fault *fault);

    /* While the reply is within its reasoning, the markup that would end that; otherwise NULL. With it the core counts
     * reasoning and keeps it to a budget. May be NULL. */
    const char *(*reasoning_end)(const void *state);
} tenon_parser;

#endif
