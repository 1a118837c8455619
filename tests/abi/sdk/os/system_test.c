/* The cores and the memory that a process may use, read from a made-up /proc and /sys. */
#include <sched.h>

#include <criterion/criterion.h>

#include "sdk/os/system.h"
#include "support/paths.h"
#include "support/scratch.h"

#define MIB (UINT64_C(1) << 20)

static const char *root(void)
{
    return scratch_file("root");
}

static void put(const char *name, const char *text)
{
    write_scratch_text(format_text("root/%s", name), text);
}

static void put_mib(const char *name, uint64_t mib)
{
    put(name, format_text("%zu\n", (size_t)(mib * MIB)));
}

static void make_machine(void)
{
    put("proc/meminfo", "MemTotal:        8388608 kB\nMemFree:          102400 kB\nMemAvailable:    6291456 kB\n");
}

static void join_v2(const char *group)
{
    make_machine();
    put("proc/self/cgroup", format_text("0::%s\n", group));
    put("proc/self/mountinfo", "20 1 8:1 / / rw - ext4 /dev/sda1 rw\n"
                               "30 20 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw,nsdelegate\n");
}

/* With v2 mounted beside it, and a controller whose name starts like "cpu". */
static void join_v1(const char *group, const char *mounted_top)
{
    make_machine();
    put("proc/self/cgroup", format_text("5:cpuset:/other\n4:memory:%s\n3:cpu,cpuacct:%s\n0::/\n", group, group));
    put("proc/self/mountinfo",
        format_text("29 20 0:25 / /sys/fs/cgroup/unified rw - cgroup2 cgroup2 rw\n"
                    "30 20 0:26 / /sys/fs/cgroup/cpuset rw - cgroup cgroup rw,cpuset\n"
                    "31 20 0:27 %s /sys/fs/cgroup/cpu,cpuacct rw - cgroup cgroup rw,cpu,cpuacct\n"
                    "32 20 0:28 %s /sys/fs/cgroup/memory rw - cgroup cgroup rw,memory\n",
                    mounted_top, mounted_top));
}

Test(system, sets_no_limit_where_nothing_can_be_read)
{
    cr_assert_eq(tenon_core_quota(root()), UINT32_MAX);
    cr_assert_geq(tenon_usable_cores(root()), 1);
    cr_assert_gt(tenon_usable_memory(root()).available, 0);
    char name[8];
    tenon_processor_name(root(), name, sizeof name);
    cr_assert_str_eq(name, "CPU");
}

Test(system, cuts_the_name_to_fit)
{
    put("proc/cpuinfo", "processor\t: 0\nmodel\t\t: 1\nmodel name\t: Fast Chip 9000\n");
    char name[10];
    tenon_processor_name(root(), name, sizeof name);
    cr_assert_str_eq(name, "Fast Chip");
}

Test(system, takes_the_tightest_v2_quota_on_the_way_up)
{
    join_v2("/a/b/c");
    put("sys/fs/cgroup/a/b/c/cpu.max", "max 100000\n");
    cr_assert_eq(tenon_core_quota(root()), UINT32_MAX);
    put("sys/fs/cgroup/a/b/cpu.max", "800000 100000\n");
    put("sys/fs/cgroup/a/cpu.max", "125000 50000\n");
    put("sys/fs/cgroup/a/sibling/cpu.max", "100000 100000\n");
    put("sys/fs/cpu.max", "100000 100000\n");
    cr_assert_eq(tenon_core_quota(root()), 3);
    put("sys/fs/cgroup/cpu.max", "1000 100000\n");
    cr_assert_eq(tenon_usable_cores(root()), 1);
}

Test(system, takes_the_tightest_v1_quota_on_the_way_up)
{
    join_v1("/a/b", "/");
    put("sys/fs/cgroup/cpu,cpuacct/a/b/cpu.cfs_quota_us", "-1\n");
    put("sys/fs/cgroup/cpu,cpuacct/a/b/cpu.cfs_period_us", "100000\n");
    put("sys/fs/cgroup/cpu,cpuacct/a/cpu.cfs_quota_us", "400000\n");
    put("sys/fs/cgroup/cpu,cpuacct/a/cpu.cfs_period_us", "100000\n");
    cr_assert_eq(tenon_core_quota(root()), 4);
}

Test(system, finds_its_group_below_a_container_mount)
{
    join_v1("/docker/abc/job", "/docker/abc");
    put("sys/fs/cgroup/cpu,cpuacct/job/cpu.cfs_quota_us", "200000\n");
    put("sys/fs/cgroup/cpu,cpuacct/job/cpu.cfs_period_us", "100000\n");
    put_mib("sys/fs/cgroup/memory/memory.limit_in_bytes", 512);
    cr_assert_eq(tenon_core_quota(root()), 2);
    cr_assert_eq(tenon_usable_memory(root()).total, 512 * MIB);
}

Test(system, passes_over_what_it_cannot_parse)
{
    join_v2("/");
    put("sys/fs/cgroup/cpu.max", "100000 0\n");
    put("sys/fs/cgroup/memory.max", "lots");
    cr_assert_eq(tenon_core_quota(root()), UINT32_MAX);
    cr_assert_eq(tenon_usable_memory(root()).total, 8192 * MIB);
    put("proc/self/mountinfo", " - \n1 2 - cgroup2\n\n");
    put("proc/self/cgroup", "\n:\n0::/\n");
    cr_assert_eq(tenon_usable_memory(root()).available, 6144 * MIB);
}

Test(system, counts_a_core_once)
{
    static const char *const siblings[] = {"0,4", "1,5", "2-3", "2-3", "0,4", "1,5"};
    for (size_t i = 0; i < TENON_COUNT(siblings); i++)
        put(format_text("sys/devices/system/cpu/cpu%zu/topology/thread_siblings_list", i), siblings[i]);
    cr_assert_eq(tenon_physical_cores(root(), (const uint32_t[]){0, 1, 2, 3, 4, 5}, 6), 3);
    cr_assert_eq(tenon_physical_cores(root(), (const uint32_t[]){3, 4}, 2), 2);
    cr_assert_eq(tenon_physical_cores(root(), (const uint32_t[]){1, 5, 77}, 3), 2);
}

Test(system, respects_affinity)
{
    cpu_set_t set;
    cr_assert_eq(sched_getaffinity(0, sizeof set, &set), 0);
    cr_assert_eq(tenon_usable_cores(root()), (uint32_t)CPU_COUNT(&set));
    CPU_ZERO(&set);
    CPU_SET((size_t)sched_getcpu(), &set);
    cr_assert_eq(sched_setaffinity(0, sizeof set, &set), 0);
    cr_assert_eq(tenon_usable_cores(root()), 1);
}

Test(system, counts_cached_files_as_available_in_v2)
{
    join_v2("/a/b");
    put("sys/fs/cgroup/a/b/memory.max", "max\n");
    put_mib("sys/fs/cgroup/a/memory.max", 2048);
    put_mib("sys/fs/cgroup/a/memory.current", 2000);
    put("sys/fs/cgroup/a/memory.stat", "anon 5\nfile 9\ninactive_file 1048576000\nactive_file 524288000\n");
    cr_assert_eq(tenon_usable_memory(root()).total, 2048 * MIB);
    cr_assert_eq(tenon_usable_memory(root()).available, 1548 * MIB);
    put_mib("sys/fs/cgroup/a/b/memory.high", 100);
    put_mib("sys/fs/cgroup/a/b/memory.current", 120);
    cr_assert_eq(tenon_usable_memory(root()).available, 0);
}

Test(system, counts_cached_files_as_available_in_v1)
{
    join_v1("/a", "/");
    put("sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");
    put_mib("sys/fs/cgroup/memory/a/memory.limit_in_bytes", 7000);
    put_mib("sys/fs/cgroup/memory/a/memory.usage_in_bytes", 3000);
    put("sys/fs/cgroup/memory/a/memory.stat", "inactive_file 7\ntotal_inactive_file 1048576000\ntotal_active_file 0\n");
    cr_assert_eq(tenon_usable_memory(root()).available, 5000 * MIB);
    put_mib("sys/fs/cgroup/memory/a/memory.usage_in_bytes", 1000);
    cr_assert_eq(tenon_usable_memory(root()).available, 6144 * MIB);
}
