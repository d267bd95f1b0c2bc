// The limits of containers and batch jobs, read from mock-ups of Linux's control groups.
#include "ops/base/file.h"
#include "tests/check.h"

static void without_groups_there_is_no_limit(void) {
    YocoLimits limits = yoco_group_limits("missing", "missing");
    CHECK(isinf(limits.bytes) && isinf(limits.cores));
    write_text("odd", "\nno colon\n1:memory\n0::\n0::/gone\n");
    limits = yoco_group_limits("odd", "missing");
    CHECK(isinf(limits.bytes) && isinf(limits.cores));
}

static void a_batch_job_limits_its_steps(void) {
    REQUIRE(yoco_folder_create("two/job/step", &error));
    write_text("list", "0::/job/step\n");
    write_text("two/job/step/memory.max", "max\n");
    write_text("two/job/step/cpu.max", "max 100000\n");
    write_text("two/job/memory.max", "8589934592\n");
    write_text("two/job/cpu.max", "250000 100000\n");
    YocoLimits limits = yoco_group_limits("list", "two");
    CHECK(limits.bytes == 8589934592.0 && limits.cores == 2.5);

    write_text("list", "0::/\n"); // as seen from inside a container
    CHECK(yoco_group_limits("list", "two/job").bytes == 8589934592.0);
    CHECK(isinf(yoco_group_limits("list", "two").bytes));
}

// Here a container is told the host's path, and has its own group mounted at the top.
static void version_one_has_a_folder_for_each_controller(void) {
    REQUIRE(yoco_folder_create("one/memory", &error));
    REQUIRE(yoco_folder_create("one/cpu,cpuacct", &error));
    write_text("list", "5:pids:/docker/a\n4:memory:/docker/a\n2:cpu,cpuacct:/docker/a\n0::/\n");
    write_text("one/memory/memory.limit_in_bytes", "536870912\n");
    write_text("one/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
    write_text("one/cpu,cpuacct/cpu.cfs_period_us", "50000\n");
    YocoLimits limits = yoco_group_limits("list", "one");
    CHECK(limits.bytes == 536870912 && isinf(limits.cores));
    write_text("one/cpu,cpuacct/cpu.cfs_quota_us", "200000\n");
    CHECK(yoco_group_limits("list", "one").cores == 4);
}

int main(void) {
    RUN(without_groups_there_is_no_limit);
    RUN(a_batch_job_limits_its_steps);
    RUN(version_one_has_a_folder_for_each_controller);
}
