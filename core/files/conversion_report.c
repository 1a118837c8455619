#include "files/conversion.h"
#include "files/write/header.h"
#include "json/report.h"
#include "model/origins.h"
#include "model/store.h"
#include "sdk/shape.h"
#include "sdk/tensor.h"
#include "sdk/usual_names.h"

/* The type of the first tensor that it is made from, short of bare integers. */
static const char *original_type(const tenon_tensor *tensor)
{
    while (tensor->input_count > 0 && tensor->inputs[0]->type->id != TENON_TYPE_U8)
        tensor = tensor->inputs[0];
    return tensor->type->name;
}

static json_t *describe_tensor(const tenon_tensor *tensor)
{
    json_t *entry = report_set(json_object(), "name", report_string(tensor->name));
    entry = report_set(entry, "shape", report_shape(&tensor->shape));
    entry = report_set(entry, "from", report_string(original_type(tensor)));
    entry = report_set(entry, "type", report_string(tensor->type->name));
    return report_set(entry, "bytes", report_count(tenon_tensor_bytes(tensor)));
}

static json_t *list_left_out(struct conversion *conversion)
{
    struct names used = {0};
    json_t *list = json_array();
    for (uint64_t index = 0; index < names_count(&conversion->tensors); index++) {
        if (!origins_add(conversion->source, names_at(&conversion->tensors, index)->value, &used, &conversion->arena))
            list = report_append(list, NULL);
    }
    const struct names *files = &store_of(conversion->source)->files;
    for (uint64_t f = 0; f < names_count(files); f++) {
        const struct stored_file *file = names_at(files, f)->value;
        for (uint64_t t = 0; t < file->tensor_count; t++) {
            const char *name = file->tensors[t]->tensor.name;
            if (!names_find(&used, name))
                list = report_append(list, report_string(name));
        }
    }
    names_free(&used);
    return list;
}

json_t *conversion_report(struct conversion *conversion, const char *output, uint64_t bytes)
{
    json_t *tensors = json_array();
    uint64_t parameters = 0;
    for (uint64_t index = 0; index < names_count(&conversion->tensors); index++) {
        const tenon_tensor *tensor = names_at(&conversion->tensors, index)->value;
        parameters += tenon_shape_elements(&tensor->shape);
        tensors = report_append(tensors, describe_tensor(tensor));
    }
    tenon_datum architecture = {0};
    conversion->source->api->get_key(conversion->source, TENON_KEY_ARCHITECTURE, 0, &architecture);

    json_t *report = report_set(json_object(), "output", report_string(output));
    report = report_set(report, "architecture", report_text(architecture.text, architecture.text_len));
    report = report_set(report, "type", report_string(conversion->mix ? conversion->mix->name : NULL));
    report = report_set(report, "parameters", report_count(parameters));
    report = report_set(report, "bytes", report_count(bytes));
    report = report_set(report, "left_out", list_left_out(conversion));
    return report_set(report, "tensors", tensors);
}
