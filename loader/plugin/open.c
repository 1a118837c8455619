#include "plugin/open.h"

#include <string.h>

#include "plugin/elf_note.h"
#include "sdk/os/library.h"
#include "sdk/remedies.h"
#include "sdk/sized.h"

#define EXPORT_NAME "tenon_plugin_table"

/* The file may have been replaced since the search, or be half written. */
static tenon_status check_file(const char *path, tenon_fault *why)
{
    tenon_mapping file;
    TENON_TRY(tenon_map_file(path, &file, why));
    struct elf_note note;
    const tenon_status status = elf_find_manifest(&file, &note, why);
    tenon_unmap_file(&file);
    return status;
}

static tenon_status copy_table(void *to, uint32_t size, const void *table, const char *name, tenon_fault *why)
{
    if (!table)
        return tenon_fail(why, TENON_ERR_PLUGIN, "install a build of the plugin for this release",
                          "it has no table called %s", name);
    tenon_status status = tenon_read_sized(to, size, table, name, why);
    if (status == TENON_OK) /* every table starts with its size and a reserved word */
        status = tenon_check_reserved(((const uint32_t *)to)[1], name, why);
    if (status == TENON_ERR_UNSUPPORTED)
        return tenon_fail(why, status, "upgrade tenon, or install an older build of the plugin", "it is too new: %s",
                          why->cause);
    return status == TENON_OK ? status
                              : tenon_fail(why, TENON_ERR_PLUGIN, TENON_REMEDY_PLUGIN, "its table %s", why->cause);
}

struct requirement {
    bool is_met;
    const char *function;
};

static tenon_status require(const struct requirement *requirements, size_t count, const char *table, tenon_fault *why)
{
    for (size_t index = 0; index < count; index++) {
        if (!requirements[index].is_met)
            return tenon_fail(why, TENON_ERR_PLUGIN, TENON_REMEDY_PLUGIN, "its table %s lacks %s()", table,
                              requirements[index].function);
    }
    return TENON_OK;
}

static tenon_status read_arch(table_finder *find, tenon_arch *arch, tenon_fault *why)
{
    TENON_TRY(copy_table(arch, sizeof *arch, find(TENON_ARCH_TABLE), TENON_ARCH_TABLE, why));
    return require(&(struct requirement){arch->build, "build"}, 1, TENON_ARCH_TABLE, why);
}

static tenon_status read_tokenizer(table_finder *find, tenon_tokenizer *tokenizer, tenon_fault *why)
{
    const void *table = find(TENON_TOKENIZER_TABLE);
    if (!table)
        return TENON_OK;
    TENON_TRY(copy_table(tokenizer, sizeof *tokenizer, table, TENON_TOKENIZER_TABLE, why));
    const struct requirement requirements[] = {
        {tokenizer->open, "open"}, {tokenizer->encode, "encode"}, {tokenizer->token_bytes, "token_bytes"}};
    return require(requirements, TENON_COUNT(requirements), TENON_TOKENIZER_TABLE, why);
}

static tenon_status read_parser(table_finder *find, tenon_parser *parser, tenon_fault *why)
{
    const void *table = find(TENON_PARSER_TABLE);
    if (!table)
        return TENON_OK;
    TENON_TRY(copy_table(parser, sizeof *parser, table, TENON_PARSER_TABLE, why));
    const struct requirement requirements[] = {{parser->start, "start"},
                                               {parser->release, "release"},
                                               {parser->constrain, "constrain"},
                                               {parser->take, "take"},
                                               {parser->finish, "finish"}};
    return require(requirements, TENON_COUNT(requirements), TENON_PARSER_TABLE, why);
}

static tenon_status read_backend(table_finder *find, tenon_backend *backend, tenon_fault *why)
{
    TENON_TRY(copy_table(backend, sizeof *backend, find(TENON_BACKEND_TABLE), TENON_BACKEND_TABLE, why));
    const struct requirement requirements[] = {
        {backend->describe_device, "describe_device"},
        {backend->open_device, "open_device"},
        {backend->close_device, "close_device"},
        {backend->supports, "supports"},
        {backend->plan_weight, "plan_weight"},
        {backend->plan_state, "plan_state"},
        {backend->plan_segment, "plan_segment"},
        {backend->allocate, "allocate"},
        {backend->release, "release"},
        {backend->load_weight, "load_weight"},
        {backend->compile, "compile"},
        {backend->free_program, "free_program"},
        {backend->write, "write"},
        {backend->read, "read"},
        {backend->copy, "copy"},
        {backend->run, "run"},
        {backend->fence || !backend->wait, "fence"},
        {backend->wait || !backend->fence, "wait"},
        {backend->export_unit || !backend->import_unit, "export_unit"},
        {backend->import_unit || !backend->export_unit, "import_unit"},
    };
    return require(requirements, TENON_COUNT(requirements), TENON_BACKEND_TABLE, why);
}

tenon_status plugin_open(const struct plugin *plugin, struct tables *tables, tenon_fault *why)
{
    *tables = (struct tables){0};
    if (plugin->cause)
        return tenon_fail(why, TENON_ERR_PLUGIN, plugin->remedy, "%s", plugin->cause);
    void *symbol = NULL;
    TENON_TRY(check_file(plugin->path, why));
    TENON_TRY(tenon_library_symbol(plugin->path, EXPORT_NAME, &symbol, why));
    if (!symbol)
        return tenon_fail(why, TENON_ERR_PLUGIN, TENON_REMEDY_PLUGIN, "it does not export " EXPORT_NAME);

    table_finder *find = NULL;
    memcpy(&find, &symbol, sizeof find);
    tables->find = find;
    if (manifest_is(&plugin->manifest, KIND_BACKEND))
        return read_backend(find, &tables->backend, why);
    TENON_TRY(read_arch(find, &tables->arch, why));
    TENON_TRY(read_tokenizer(find, &tables->tokenizer, why));
    return read_parser(find, &tables->parser, why);
}

/* The earliest is tried first, so that a hidden plugin is never loaded. */
static const struct plugin *first_usable(const struct plugin *last, tenon_fault *why)
{
    if (!last)
        return NULL;
    const struct plugin *earlier = first_usable(last->namesake, why);
    if (earlier)
        return earlier;
    struct tables tables;
    return plugin_open(last, &tables, why) == TENON_OK ? last : NULL;
}

bool plugin_is_hidden(const struct plugin *plugin, tenon_fault *why)
{
    const struct plugin *hider = first_usable(plugin->namesake, why);
    if (hider)
        tenon_fault_set(why, TENON_ERR_NOT_FOUND, "remove the one that you don't want",
                        "it is hidden by %s, a duplicate of the same name that was found first", hider->path);
    return hider != NULL;
}
