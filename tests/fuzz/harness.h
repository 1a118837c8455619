/* What the fuzz targets share. A target takes any bytes, and ends the process if the library breaks a promise. */
#ifndef TENON_TESTS_FUZZ_HARNESS_H
#define TENON_TESTS_FUZZ_HARNESS_H

#include <stdbool.h>
#include <stddef.h>

#include <tenon/tenon.h>

#include "sdk/fault.h"

struct input {
    const char *data;
    size_t length;
};

enum input_form { FORM_TEXT, FORM_JSON, FORM_BINARY };

struct target {
    const char *name;
    enum input_form form;
    bool (*run)(struct input input); /* true if the input was accepted */
};

bool fuzz_gguf(struct input input);
bool fuzz_safetensors(struct input input);
bool fuzz_adapter(struct input input);
bool fuzz_importance(struct input input);
bool fuzz_manifest(struct input input);
bool fuzz_sequence(struct input input);
bool fuzz_tokenizer(struct input input);
bool fuzz_template(struct input input);
bool fuzz_grammar(struct input input);
bool fuzz_schema(struct input input);

/* Prepares the runtime and the scratch folder. Ends the process if there is no such target. */
const struct target *start_target(const char *name);

tenon_runtime *shared_runtime(void);

/* An input with several parts has a NUL between them. Past the last, the result's data is NULL. */
struct input take_part(struct input *rest);

/* Writes a file in the scratch folder, or removes it if `input.data` is NULL. The path lives until the next call. */
const char *put_file(const char *name, struct input input);
const char *scratch_folder(void);

/* From now on a mapped model or plugin seems to go on with so many bytes of harmless weights, so that inputs need to
 * hold only headers. */
void pad_files(size_t bytes);

_Noreturn void break_promise(const char *promise);

static inline void require(bool holds, const char *promise)
{
    if (!holds)
        break_promise(promise);
}

/* Whether a call succeeded. A failure must give a cause and a remedy in UTF-8. Frees and clears `*error`. */
bool succeeded(tenon_status status, tenon_error **error);
bool passed(tenon_status status, const tenon_fault *fault);

#endif
