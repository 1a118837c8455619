#include <stdlib.h>

#include <criterion/criterion.h>

#include "loader/plugin/fakes.h"

static struct registry *registry;

static void install_backends(void)
{
    isolate_environment();
    install("backend-fake-plain", "first/a.so");
    install("backend-fake-older", "first/b.so");
    install("backend-fake-fast", "second/c.so");
    install("backend-fake-driverless", "second/d.so");
    install("backend-fake-soft", "second/e.so");
    registry = search_scratch();
}

static void free_registry(void)
{
    registry_free(registry);
}

TestSuite(devices, .init = install_backends, .fini = free_registry);

static struct device_choice check_choice(const char *name, const char *plugin, const char *device)
{
    struct device_choice choice;
    tenon_fault fault;
    assert_ok(registry_find_device(registry, name, &choice, &fault), &fault);
    cr_assert_str_eq(choice.plugin, plugin);
    cr_assert_str_eq(choice.info.name, device);
    return choice;
}

static void check_refusal(const char *name, const char *cause)
{
    struct device_choice choice;
    tenon_fault fault;
    assert_refused(registry_find_device(registry, name, &choice, &fault), &fault, TENON_ERR_NOT_FOUND, cause);
}

Test(devices, the_default_is_the_best_that_works)
{
    check_choice(NULL, "fake-fast", "fast:0");
    assert_mentions(heard_notices(), "e.so*by name: soft:0*\n*d.so: the driver is not installed*using*c.so");
    cr_assert_null(getenv("FAKE_BACKEND_plain"));
}

Test(devices, a_name_opens_only_its_family)
{
    check_choice("plain", "fake-plain", "plain:0");
    cr_assert_str_empty(heard_notices());
    cr_assert(getenv("FAKE_BACKEND_plain") && !getenv("FAKE_BACKEND_fast") && !getenv("FAKE_BACKEND_gone"));
    check_choice("soft:0", "fake-soft", "soft:0");
    cr_assert_eq(check_choice("fast:1", "fake-fast", "fast:1").index, 1);
}

Test(devices, an_older_table_lacks_only_its_optional_functions)
{
    const struct device_choice choice = check_choice("fast:2", "fake-older", "fast:2");
    cr_assert(choice.backend.size == sizeof choice.backend && choice.backend.run);
    cr_assert(!choice.backend.fence && !choice.backend.wait);
    assert_mentions(heard_notices(), "c.so: it has only fast:0, fast:1");
}

Test(devices, a_device_that_is_not_there_is_explained)
{
    check_refusal("fast:7", "\"fast:7\"*it has only fast:0, fast:1\n*fast:2");
    check_refusal("gone", "\"gone\"*the driver is not installed");
    check_refusal("fas", "\"fas\"*folders searched*a.so (plain)");
    check_refusal("", "no device called \"\"");
}

Test(devices, the_report_ranks_devices_and_keeps_every_reason)
{
    json_t *report = registry_report_devices(registry);
    const char *const names[] = {"fast:0", "fast:1", "fast:2", "plain:0", "soft:0"};
    cr_assert_eq(json_array_size(report), TENON_COUNT(names));
    for (size_t index = 0; index < TENON_COUNT(names); index++)
        cr_assert_str_eq(text_at(report, index, "name"), names[index]);
    cr_assert_str_eq(text_at(report, 2, "plugin"), "fake-older");
    cr_assert_eq(json_integer_value(json_object_get(json_array_get(report, 1), "memory_total")), 1001);

    const json_t *rejected = json_object_get(json_array_get(report, 0), "rejected");
    cr_assert_eq(json_array_size(rejected), 2);
    cr_assert_str_eq(text_at(rejected, 1, "plugin"), "fake-older");
    cr_assert_str_eq(text_at(rejected, 0, "reason"), "the driver is not installed");
    json_decref(report);
}
