/* Putting words into a model's mouth. Every result lives until the test ends.
 *
 * In all texts here ` stands for ". A transcript lists a reply's pieces, with neighbours of one kind joined:
 * "[think]so[text]it is[call clock]{}". */
#ifndef TENON_TESTS_CORE_TEXT_ANSWER_RIG_H
#define TENON_TESTS_CORE_TEXT_ANSWER_RIG_H

#include "host/host.h"
#include "support/paths.h"
#include "text/answer/answer.h"

#define TOOLS                                                                                                          \
    "`tools`: [{`type`: `function`, `function`: {`name`: `clock`, `description`: `Tells the time.`}},"                 \
    "{`type`: `function`, `function`: {`name`: `note`, `description`: `Keeps a note.`, `parameters`: {"                \
    "`type`: `object`, `required`: [`text`], `additionalProperties`: false, `properties`: {"                           \
    "`text`: {`type`: `string`, `description`: `d`}, `count`: {`type`: `integer`, `description`: `d`},"                \
    "`loud`: {`type`: `boolean`, `description`: `d`}, `more`: {`type`: `object`, `description`: `d`}}}}}]"

/* Parts of replies, in the markup of several families. */
#define CLOCK_JSON "<tool_call>\n{`name`: `clock`, `arguments`: {}}\n</tool_call>"
#define NOTE_XML(parameters) "<tool_call>\n<function=note>\n" parameters "</function>\n</tool_call>"
#define PARAMETER(key, value) "<parameter=" key ">\n" value "\n</parameter>\n"
#define ANALYSIS "<|channel|>analysis<|message|>so<|end|><|start|>assistant"

/* A copy of a folder in tests/models with this chat template, or with none for "". For NULL, the folder itself. */
const char *folder_with_template(const char *family, const char *jinja);

const struct chat *open_folder(const char *folder);
const struct chat *open_chat(const char *family, const char *jinja);

/* An object with these members, and one message unless there is a prompt. */
json_t *request_with(const char *members);

struct transcript {
    tenon_bytes text;
    uint32_t last_kind;
};

/* A `receive` of answer_options, for a transcript. */
tenon_status transcribe(void *transcript, const struct answer_piece *piece, tenon_fault *fault);

/* Frees it, and returns its text with ` for ". */
const char *transcript_close(struct transcript *transcript);

struct script {
    const struct chat *chat;
    const char *members;
    const char *reply;
    enum { AS_TOKENS, AS_BYTES } spelling;
    enum { ENDED, CUT_SHORT, CANCELLED } ending;
};

struct played {
    tenon_status status;
    tenon_fault fault;
    bool is_forbidden; /* the constraint refused a token, or the end */
    const char *transcript;
    uint32_t finish;
    const char *stop_string;
    const char *streamed; /* the transcript before the reply ended */
};

/* Only the answer's own allocations can be made to fail. */
struct played try_to_play(struct script script);

/* Fails the test on an error. */
struct played play(struct script script);

#endif
