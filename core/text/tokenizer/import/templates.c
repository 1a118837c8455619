/* The chat template. chat_template.jinja prevails over tokenizer_config.json, and that over chat_template.json. */
#include <stdio.h>
#include <string.h>

#include "model/formats/json_file.h"
#include "model/formats/template_file.h"
#include "model/source.h"
#include "sdk/datum.h"
#include "sdk/os/path.h"
#include "text/tokenizer/import/import.h"

#define MOST_NAMED_TEMPLATES 64
#define MOST_NAME_BYTES 64

static void set_template(const struct import *import, const char *key, const char *text, size_t length)
{
    const tenon_datum datum = tenon_text_datum(text, length);
    import->source->api->set_key(import->source, key, &datum, 1);
}

/* "chat_template" is a string, or a list of {"name", "template"} in which one is called "default". */
static tenon_status read_entry(const struct import *import, const json_t *file, const char *file_name)
{
    const json_t *entry = json_object_get(file, "chat_template");
    if (json_is_string(entry))
        set_template(import, TENON_KEY_CHAT_TEMPLATE, json_string_value(entry), json_string_length(entry));
    if (!entry || json_is_null(entry) || json_is_string(entry))
        return TENON_OK;

    bool is_sound = json_is_array(entry) && json_array_size(entry) <= MOST_NAMED_TEMPLATES;
    for (size_t i = 0; is_sound && i < json_array_size(entry); i++) {
        const char *name = member_string(json_array_get(entry, i), "name");
        const json_t *text = json_object_get(json_array_get(entry, i), "template");
        is_sound = *name && strlen(name) <= MOST_NAME_BYTES && json_is_string(text);
        if (!is_sound)
            break;
        char key[sizeof TENON_KEY_CHAT_TEMPLATE + 1 + MOST_NAME_BYTES];
        snprintf(key, sizeof key, TENON_KEY_CHAT_TEMPLATE ".%.*s", MOST_NAME_BYTES, name);
        set_template(import, strcmp(name, "default") == 0 ? TENON_KEY_CHAT_TEMPLATE : key, json_string_value(text),
                     json_string_length(text));
    }
    if (is_sound)
        return TENON_OK;
    return tenon_fail(import->fault, TENON_ERR_DAMAGED, "download the file again",
                      "chat_template in %s is neither a string nor a list of up to %d named templates", file_name,
                      MOST_NAMED_TEMPLATES);
}

static tenon_status read_jinja_file(const struct import *import, const char *path)
{
    tenon_bytes text = {0};
    const tenon_status status = template_file_read(path, &text, import->fault);
    if (status == TENON_OK)
        set_template(import, TENON_KEY_CHAT_TEMPLATE, tenon_bytes_string(&text), text.length);
    tenon_bytes_free(&text);
    return status;
}

tenon_status import_templates(struct import *import)
{
    const char *folder = source_path(import->source);
    json_t *file = NULL;
    TENON_TRY(json_file_read(folder, "chat_template.json", &file, import->fault));
    tenon_status status = read_entry(import, file, "chat_template.json");
    json_decref(file);
    TENON_TRY(status);
    TENON_TRY(read_entry(import, import->config, "tokenizer_config.json"));

    tenon_bytes path = {0};
    if (!tenon_bytes_print(&path, "%s/chat_template.jinja", folder))
        status = tenon_fail_memory(import->fault, "a path");
    else if (tenon_path_kind(path.data) != TENON_PATH_MISSING)
        status = read_jinja_file(import, path.data);
    tenon_bytes_free(&path);
    return status;
}
