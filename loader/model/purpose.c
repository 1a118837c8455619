#include "model/purpose.h"

#include <string.h>

#include "model/formats/folder.h"
#include "model/source.h"
#include "model/store.h"
#include "sdk/datum.h"
#include "sdk/usual_names.h"

enum purpose { MODEL, ADAPTER, PROJECTOR, IMATRIX, CONTROL_VECTOR, VOCABULARY };

static const struct {
    const char *name;
    const char *what;
    const char *remedy;
} purposes[] = {
    [MODEL] = {"model", NULL, NULL},
    [ADAPTER] = {"adapter", "is a LoRA adapter, not a model",
                 "give the model that the adapter was trained on, and this with --lora"},
    [PROJECTOR] = {"projector", "is a projector (mmproj) for images or sound, not a language model",
                   "give the language model that it was published with, and this with --mmproj"},
    [IMATRIX] = {"imatrix", "is an importance matrix (imatrix) for quantising, not a model",
                 "give the model that it was measured on"},
    [CONTROL_VECTOR] = {"control_vector", "is a control vector, not a model", "give the model that it was made for"},
    [VOCABULARY] = {"vocabulary", "has no tensors: it holds only a vocabulary or other metadata",
                    "give the model itself; a vocabulary serves only to tokenize"},
};

static bool key_says(const struct store *store, const char *key, const char *text)
{
    tenon_datum datum;
    return value_element(store_value(store, key), 0, &datum) && tenon_datum_is(&datum, text);
}

static bool is_of_adapter(const char *name)
{
    return strstr(name, ".lora") != NULL;
}

static bool all_tensors(const struct store *store, bool (*test)(const char *name))
{
    for (uint64_t index = 0; index < names_count(&store->tensors); index++) {
        if (!test(names_at(&store->tensors, index)->name))
            return false;
    }
    return names_count(&store->tensors) > 0;
}

static enum purpose find_purpose(const struct store *store)
{
    if (key_says(store, "general.type", "adapter") || store_value(store, "adapter.type") ||
        key_says(store, "training.type", "finetune_lora") || all_tensors(store, is_of_adapter))
        return ADAPTER;
    if (key_says(store, "general.type", "mmproj") || key_says(store, "general.type", "projector") ||
        key_says(store, TENON_KEY_ARCHITECTURE, "clip") || all_tensors(store, tenon_is_encoder_name))
        return PROJECTOR;
    if (key_says(store, "general.type", "imatrix") || store_value(store, "imatrix.chunk_size"))
        return IMATRIX;
    if (key_says(store, TENON_KEY_ARCHITECTURE, "controlvector"))
        return CONTROL_VECTOR;
    return names_count(&store->tensors) == 0 ? VOCABULARY : MODEL;
}

const char *source_purpose(const tenon_source *source)
{
    return purposes[find_purpose(store_of(source))].name;
}

tenon_status source_require_model(const tenon_source *source, tenon_fault *fault)
{
    const struct store *store = store_of(source);
    const char *path = source_path(source);
    const enum purpose purpose = find_purpose(store);
    if (purpose == VOCABULARY && store->format == TENON_FORMAT_SAFETENSORS && store->path)
        return folder_explain_no_weights(path, fault);
    if (purpose != MODEL)
        return tenon_fail(fault, TENON_ERR_INVALID, purposes[purpose].remedy, "%s %s", path, purposes[purpose].what);

    tenon_datum name;
    if (!value_element(store_value(store, TENON_KEY_ARCHITECTURE), 0, &name) || name.text_len == 0)
        return tenon_fail(fault, TENON_ERR_DAMAGED, TENON_REMEDY_MODEL,
                          "%s names no architecture: %s is missing or is not text", path,
                          store->format == TENON_FORMAT_GGUF ? TENON_KEY_ARCHITECTURE : "model_type in config.json");
    return TENON_OK;
}
