#include <elf.h>
#include <stdlib.h>
#include <string.h>

#include <criterion/criterion.h>

#include "loader/plugin/fakes.h"
#include "support/allocations.h"

TestSuite(archs, .init = isolate_environment);

static struct arch_choice choose(struct registry *registry, const char *architecture)
{
    struct arch_choice choice;
    tenon_fault fault;
    assert_ok(registry_choose_arch(registry, architecture, &choice, &fault), &fault);
    return choice;
}

/* With "first/a.so" in place: it is reported with `reason`, and a sound plugin behind it is used. Returns the
 * notices. */
static const char *check_skipped(const char *reason)
{
    install("arch-fake-good", "second/b.so");
    struct registry *registry = search_scratch();
    cr_assert_str_eq(choose(registry, "quokka").plugin, "fake-good");
    const char *notices = heard_notices();

    json_t *report = registry_report_plugins(registry);
    const json_t *plugins = json_object_get(report, "plugins");
    cr_assert(json_is_false(json_object_get(json_array_get(plugins, 0), "usable")));
    assert_mentions(text_at(plugins, 0, "reason"), reason);
    cr_assert(json_is_true(json_object_get(json_array_get(plugins, 1), "usable")));
    json_decref(report);
    registry_free(registry);
    return notices;
}

/* The same for a plugin whose manifest is legible, so that it would have been chosen. */
static void check_passed_over(const char *reason)
{
    assert_mentions(check_skipped(reason), format_text("first/a.so*%s*second/b.so", reason));
}

Test(archs, only_the_chosen_plugin_is_loaded)
{
    install("arch-fake-good", "first/good.so");
    install("backend-fake-plain", "first/plain.so");
    struct registry *registry = search_scratch();
    struct arch_choice choice;
    tenon_fault fault;
    assert_refused(registry_choose_arch(registry, "quok", &choice, &fault), &fault, TENON_ERR_NOT_FOUND,
                   "architecture \"quok\"*folders searched*first*second (it does not exist)*good.so (quokka, numbat)");
    cr_assert_null(getenv("FAKE_PLUGIN_LOADED"));

    choice = choose(registry, "numbat");
    cr_assert(choice.arch.build && !choice.arch.translate && choice.tokenizer.size == 0);
    cr_assert_not_null(getenv("FAKE_PLUGIN_LOADED"));
    cr_assert_null(getenv("FAKE_BACKEND_plain"));
    cr_assert_str_empty(heard_notices());
    registry_free(registry);
    choice.arch.build(NULL); /* the plugin outlives the registry */
}

Test(archs, a_tokenizer_comes_with_its_plugin)
{
    install("arch-fake-wombat", "first/wombat.so");
    struct registry *registry = search_scratch();
    uint64_t length = 0;
    cr_assert_str_eq(choose(registry, "wombat").tokenizer.token_bytes(NULL, 0, &length), "w");
    registry_free(registry);
}

Test(archs, a_newer_plugin_is_used_if_it_needs_nothing_new)
{
    install_changed("arch-fake-newer", "first/a.so", format_text("-%d\nserves", TENON_ABI_REVISION), "-9\nserves");
    struct registry *registry = search_scratch();
    cr_assert_eq(choose(registry, "quokka").arch.size, sizeof(tenon_arch));
    registry_free(registry);
}

Test(archs, a_plugin_that_needs_a_later_abi_is_skipped)
{
    install_changed("arch-fake-newer", "first/a.so", format_text("abi=%d-%d", TENON_ABI_REVISION, TENON_ABI_REVISION),
                    "abi=8-9");
    check_passed_over("too new*revision 8");
}

Test(archs, a_table_that_sets_an_unknown_member_is_skipped)
{
    install("arch-fake-needy", "first/a.so");
    check_passed_over("too new*tenon.arch/1");
}

Test(archs, a_table_that_ends_before_a_required_function_is_skipped)
{
    install("arch-fake-short", "first/a.so");
    check_passed_over("lacks build()");
}

Test(archs, a_plugin_without_its_export_is_skipped)
{
    install("arch-fake-silent", "first/a.so");
    check_passed_over("does not export tenon_plugin_table");
}

Test(archs, a_plugin_that_misses_a_library_is_skipped)
{
    install("arch-fake-unlinked", "first/a.so");
    check_passed_over("cannot load*libfake-library.so");
}

Test(archs, a_plugin_for_another_machine_is_skipped)
{
    size_t length = 0;
    char *bytes = read_fake("arch-fake-good", &length);
    memcpy(bytes + offsetof(Elf64_Ehdr, e_machine), &(Elf64_Half){EM_RISCV}, sizeof(Elf64_Half));
    write_scratch_file("first/a.so", bytes, length);
    check_passed_over("another machine, RISC-V");

    bytes[EI_CLASS] = ELFCLASS32;
    write_scratch_file("first/a.so", bytes, length);
    check_skipped("another machine, a 32-bit one");
}

Test(archs, a_truncated_plugin_is_skipped)
{
    write_scratch_file("first/a.so", read_fake("arch-fake-good", NULL), 5000);
    check_passed_over("truncated*5000 bytes");
}

Test(archs, a_plugin_truncated_since_the_search_is_not_loaded)
{
    install("arch-fake-good", "first/a.so");
    struct registry *registry = search_scratch();
    write_scratch_file("first/a.so", read_fake("arch-fake-good", NULL), 5000);
    struct arch_choice choice;
    tenon_fault fault;
    assert_refused(registry_choose_arch(registry, "quokka", &choice, &fault), &fault, TENON_ERR_NOT_FOUND,
                   "quokka*skipped*a.so*truncated");
    assert_mentions(fault.remedy, "install the plugin again");
    registry_free(registry);
}

Test(archs, files_that_are_no_plugins_are_skipped)
{
    install("libfake-library", "first/a.so");
    check_skipped("no manifest");
    write_scratch_text("first/a.so", "INPUT(libc.so.6)\n");
    check_skipped("not an ELF");
    write_scratch_text("first/a.so", "");
    check_skipped("empty");
    link_scratch_file("first/a.so", "nowhere");
    check_skipped("link*does not exist");
}

Test(archs, the_first_usable_plugin_of_a_name_hides_later_ones)
{
    install_changed("arch-fake-good", "first/a.so", "quokka,numbat", "quokka,dingos");
    install("arch-fake-good", "second/b.so");
    struct registry *registry = search_scratch();
    struct arch_choice choice;
    tenon_fault fault;
    assert_refused(registry_choose_arch(registry, "numbat", &choice, &fault), &fault, TENON_ERR_NOT_FOUND,
                   "second/b.so*hidden by*first/a.so");
    json_t *report = registry_report_plugins(registry);
    const json_t *plugins = json_object_get(report, "plugins");
    cr_assert_str_eq(text_at(plugins, 0, "version"), "1.2");
    cr_assert_str_eq(text_at(plugins, 0, "reason"), "(none)");
    assert_mentions(text_at(plugins, 1, "reason"), "hidden by*duplicate");
    json_decref(report);
    registry_free(registry);
}

Test(archs, a_broken_plugin_does_not_hide_its_namesake)
{
    install_changed("arch-fake-needy", "first/a.so", "name=fake-needy\n", "name=fake-good\n\n");
    check_passed_over("too new");
}

Test(archs, any_allocation_may_fail)
{
    install("arch-fake-needy", "first/a.so");
    install("libfake-library", "first/b.so");
    install("arch-fake-good", "first/c.so");
    install("backend-fake-driverless", "first/d.so");
    install("backend-fake-plain", "first/e.so");
    setenv("TENON_PLUGIN_PATH", scratch_file("first"), 1);
    bool failed = true;
    for (long successes = 0; failed; successes++) {
        struct registry *registry = NULL;
        struct arch_choice arch;
        struct device_choice device;
        tenon_fault fault;
        fail_allocation(successes);
        tenon_status status = registry_create(NULL, NULL, 0, &registry, &fault);
        if (status == TENON_OK)
            status = registry_choose_arch(registry, "quokka", &arch, &fault);
        if (status == TENON_OK)
            status = registry_find_device(registry, NULL, &device, &fault);
        json_t *plugins = status == TENON_OK ? registry_report_plugins(registry) : NULL;
        json_t *devices = plugins ? registry_report_devices(registry) : NULL;
        failed = allocation_failed();
        cr_assert_eq(devices == NULL, failed, "after %ld allocations", successes);
        cr_assert(status == TENON_OK || status == TENON_ERR_NO_MEMORY, "%s", fault.cause);
        json_decref(plugins);
        json_decref(devices);
        registry_free(registry);
    }
}
