/* Three backends claim the same two devices: NEW and OLD as "gpu", and ANY, of lower priority, as "other". */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <criterion/criterion.h>

#include "loader/plugin/fakes.h"
#include "sdk/bytes.h"

static struct registry *registry;

static void install_gpus(void)
{
    isolate_environment();
    setenv("XDG_CACHE_HOME", scratch_file("cache"), 1);
    setenv("FAKE_RUNS", write_scratch_file("runs", "", 0), 1);
    install("backend-fake-OLD", "first/a.so");
    install("backend-fake-NEW", "first/b.so");
    install("backend-fake-ANY", "first/c.so");
    install("backend-fake-plain", "second/d.so");
    cr_assert_eq(symlink(build_file("lib/tenon/tenon-probe"), scratch_file("second/tenon-probe")), 0);
    registry = search_scratch();
}

static void free_registry(void)
{
    registry_free(registry);
}

TestSuite(probe, .init = install_gpus, .fini = free_registry);

static const char *chosen(const char *name)
{
    struct device_choice choice;
    tenon_fault fault;
    assert_ok(registry_find_device(registry, name, &choice, &fault), &fault);
    return format_text("%s by %s", choice.info.name, choice.plugin);
}

static const char *runs(void)
{
    size_t length = 0;
    const char *text = read_whole_file(scratch_file("runs"), &length);
    return format_text("%.*s", (int)length, text);
}

Test(probe, each_device_gets_the_backend_that_ranks_highest_for_it)
{
    cr_assert_str_eq(chosen(NULL), "gpu:0 by fake-NEW");
    cr_assert_str_eq(chosen("gpu:1"), "gpu:1 by fake-OLD");
    cr_assert_str_eq(runs(), "NEW 0\nOLD 1\n");
    cr_assert_str_empty(heard_notices());
    cr_assert_str_eq(chosen("other:0"), "other:0 by fake-ANY");
}

Test(probe, whatever_goes_wrong_costs_only_that_candidate)
{
    static const char *const ailments[][2] = {
        {"no code", "it has no code for this chip"},
        {"busy", "its probe failed: it is busy"},
        {"crash", "its probe crashed with signal 9"},
        {"exit", "its probe crashed: it ended without a result"},
        {"wrong", "its probe failed: it computed a wrong result"},
    };
    for (size_t i = 0; i < TENON_COUNT(ailments); i++) {
        setenv("FAKE_NEW", ailments[i][0], 1);
        cr_assert_str_eq(chosen(NULL), "gpu:0 by fake-OLD");
        assert_mentions(heard_notices(), format_text("b.so: gpu:0: %s*using*a.so", ailments[i][1]));
    }
}

Test(probe, one_that_hangs_is_stopped)
{
    setenv("FAKE_OLD", "no code", 1);
    setenv("FAKE_NEW", "hang", 1);
    setenv("TENON_PROBE_SECONDS", "1", 1);
    struct device_choice choice;
    tenon_fault fault;
    assert_refused(registry_find_device(registry, "gpu:0", &choice, &fault), &fault, TENON_ERR_DEVICE,
                   "no backend can use gpu:0*b.so: gpu:0: its probe hung*after 1 s*a.so: gpu:0: it has no code");
}

Test(probe, a_host_that_ignores_its_children_still_gets_the_verdict)
{
    signal(SIGCHLD, SIG_IGN);
    setenv("FAKE_NEW", "crash", 1);
    cr_assert_str_eq(chosen(NULL), "gpu:0 by fake-OLD");
}

Test(probe, a_ctrl_c_that_the_host_survives_is_no_crash)
{
    setpgid(0, 0);
    cr_assert_eq(getpgrp(), getpid());
    signal(SIGINT, SIG_IGN);
    setenv("FAKE_NEW", "ctrl-c", 1);
    cr_assert_str_eq(chosen(NULL), "gpu:0 by fake-NEW");
}

Test(probe, only_a_success_is_remembered_and_only_for_that_build_and_driver)
{
    setenv("FAKE_NEW", "wrong", 1);
    chosen(NULL);
    chosen(NULL);
    cr_assert_str_eq(runs(), "NEW 0\nOLD 0\nNEW 0\n");

    write_scratch_file("runs", "", 0);
    setenv("FAKE_NEW", "no code", 1);
    setenv("FAKE_DRIVER", "2.0", 1);
    chosen(NULL);
    cr_assert_eq(rename(install("backend-fake-OLD", "upgrade"), scratch_file("first/a.so")), 0);
    chosen(NULL);
    chosen(NULL);
    cr_assert_str_eq(runs(), "OLD 0\nOLD 0\n");
}

Test(probe, without_the_program_the_device_is_used_and_the_host_is_told)
{
    cr_assert_eq(unlink(scratch_file("second/tenon-probe")), 0);
    cr_assert_str_eq(chosen(NULL), "gpu:0 by fake-NEW");
    assert_mentions(heard_notices(), "gpu:0 (backend fake-NEW) is used unprobed: tenon-probe is in none");
    write_scratch_file("second/tenon-probe", "", 0);
    cr_assert_str_eq(chosen(NULL), "gpu:0 by fake-NEW");
    assert_mentions(heard_notices(), "unprobed:*cannot be started: Permission denied");
}

static tenon_status take_unless_new(void *taken, const struct device_choice *choice, tenon_fault *why)
{
    if (strcmp(choice->plugin, "fake-NEW") == 0)
        return tenon_fail(why, TENON_ERR_DEVICE, "wait", "it would not open");
    tenon_bytes_print(taken, "%s by %s;", choice->info.name, choice->plugin);
    return TENON_OK;
}

Test(probe, a_device_that_will_not_open_gives_way_and_siblings_have_their_own_backends)
{
    struct device_choice first;
    tenon_fault fault;
    tenon_bytes taken = {0};
    const struct device_taker taker = {take_unless_new, &taken};
    assert_ok(registry_choose_device(registry, NULL, &taker, &fault), &fault);
    assert_mentions(heard_notices(), "b.so: gpu:0: it would not open");
    assert_ok(registry_find_device(registry, NULL, &first, &fault), &fault);
    registry_choose_siblings(registry, &first, &taker);
    cr_assert_str_eq(taken.data, "gpu:0 by fake-OLD;gpu:1 by fake-OLD;");
    tenon_bytes_free(&taken);
}

Test(probe, the_report_lists_each_device_once_and_says_why_each_other_backend_lost)
{
    setenv("FAKE_NEW", "crash", 1);
    setenv("FAKE_OLD", "no code", 1);
    json_t *report = registry_report_devices(registry);
    const char *const names[] = {"gpu:1", "other:0", "plain:0"};
    cr_assert_eq(json_array_size(report), TENON_COUNT(names));
    for (size_t index = 0; index < TENON_COUNT(names); index++)
        cr_assert_str_eq(text_at(report, index, "name"), names[index]);

    const json_t *rejected = json_object_get(json_array_get(report, 0), "rejected");
    cr_assert_eq(json_array_size(rejected), 2);
    cr_assert_str_eq(text_at(rejected, 1, "device"), "other:1");
    cr_assert_str_eq(text_at(rejected, 1, "reason"), "fake-OLD ranks higher for this device");
    rejected = json_object_get(json_array_get(report, 1), "rejected");
    cr_assert_eq(json_array_size(rejected), 2);
    assert_mentions(text_at(rejected, 0, "reason"), "its probe crashed");
    cr_assert_str_eq(text_at(rejected, 1, "remedy"), "install another build");
    json_decref(report);
}
