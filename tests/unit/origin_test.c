#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/array.h"
#include "base/clock.h"
#include "daemon/origin.h"
#include "daemon/procfs.h"
#include "tests/unit/unit.h"

#define ID "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"
#define OUTER "ffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff"
#define POD "5f1c2b3a-0d4e-4f60-8a7b-9c0d1e2f3a4b"
#define POD_ "5f1c2b3a_0d4e_4f60_8a7b_9c0d1e2f3a4b"
#define STATIC_POD "00112233445566778899aabbccddeeff"
#define SLUID "sEKNKTV3WPV500"

static const struct {
    const char *cgroups;
    const char *slurm_job;
    const char *pod;
    const char *container;
} cases[] = {
    {"4:memory:/slurm/uid_1000/job_4711/step_0/task_3\n", "4711", "", ""},
    {"9:pids:/system.slice/slurmd.service\n3:freezer:/slurm_gpu01/uid_7/job_8/step_batch\n0::/\n",
     "8", "", ""},
    {"0::/system.slice/slurmstepd.scope/job_4711/step_0/user/task_0\n", "4711", "", ""},
    {"0::/system.slice/gpu01_slurmstepd.scope/job_12/step_extern/user/task_0", "12", "", ""},
    {"0::/system.slice/slurmstepd.scope/" SLUID "/step_0/user/task_0\n", SLUID, "", ""},
    {"0::/system.slice/slurmstepd.scope/job_1/step_0/user/docker-" ID ".scope\n", "1", "", ID},
    {"0::/slurmstepd.scope/job_1/step_0/slurmstepd.scope/job_2\n", "1", "", ""},

    {"0::/kubepods/pod" POD "/" ID "\n", "", POD, ID},
    {"5:cpu,cpuacct:/kubepods/burstable/pod" POD "/" ID "\n", "", POD, ID},
    {"0::/kubepods/besteffort/pod" STATIC_POD "/crio-" ID "\n", "", STATIC_POD, ID},
    {"0::/kubepods.slice/kubepods-pod" POD_ ".slice/crio-" ID ".scope/container\n", "", POD, ID},
    {"0::/kubepods.slice/kubepods-burstable.slice/kubepods-burstable-pod" POD_
     ".slice/cri-containerd-" ID ".scope\n",
     "", POD, ID},
    {"1:pids:/system.slice/containerd.service/kubepods-besteffort-pod" POD_
     ".slice:cri-containerd:" ID "\n",
     "", POD, ID},
    {"0::/../../../kubepods-pod" POD_ ".slice/docker-" ID ".scope\n", "", POD, ID},
    {"0::/../../pod" POD "/" ID "\n", "", POD, ID},
    {"1:rdma:/docker/" OUTER "\n0::/docker/" OUTER "/kubepods/pod" POD "/" ID "\n", "", POD, ID},
    {"0::/kubepods/pod" POD "/" ID "/kubepods/pod" STATIC_POD "/" OUTER "\n", "", POD, ID},
    {"0::/kubepods.slice/kubepods-pod" POD_ ".slice/crio-conmon-" ID ".scope\n", "", POD, ""},

    {"3:devices:/docker/" ID "\n", "", "", ID},
    {"0::/system.slice/docker-" ID ".scope\n", "", "", ID},
    {"0::/docker/" OUTER "/docker/" ID "\n", "", "", OUTER},
    {"0::/machine.slice/libpod-" ID ".scope/container\n", "", "", ID},
    {"0::/user.slice/user-7.slice/user@7.service/user.slice/libpod-" ID ".scope\n", "", "", ID},
    {"0::/machine.slice/machine-libpod_pod_" OUTER ".slice/libpod-" ID ".scope\n", "", "", ID},
    {"0::/libpod_parent/libpod-" ID "\n", "", "", ID},

    {"", "", "", ""},
    {"0::/\n\n:\n", "", "", ""},
    {"0::/user.slice/user-1000.slice/session-4.scope\n", "", "", ""},
    {"0::/machine.slice/libpod-conmon-" ID ".scope\n", "", "", ""},
    {"0::/system.slice/slurmstepd.scope/system\n", "", "", ""},
    {"0::/batch/job_12/uid_3/job_4\n", "", "", ""},
    {"1:cpu:/slurm/uid_3\n2:pids:/job_4\n", "", "", ""},
    {"0::/slurmstepd.scope/job_\n0::/slurmstepd.scope/job_1x\n", "", "", ""},
    {"0::/slurmstepd.scope/job_123456789012345678901234567890\n", "", "", ""},
    {"0::/docker/" ID "0/pod" POD "0/podman\n", "", "", ""},
    {"0::/" ID ID ID ID "-" ID "\n", "", "", ""},
};

static void each_form_of_cgroup_is_read(void **state)
{
    (void)state;
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct origin got = origin_parse(cases[i].cgroups);
        if (strcmp(got.slurm_job, cases[i].slurm_job) != 0 || strcmp(got.pod, cases[i].pod) != 0 ||
            strcmp(got.container, cases[i].container) != 0)
            fail_msg("%s gave '%s' '%s' '%s'", cases[i].cgroups, got.slurm_job, got.pod,
                     got.container);
    }
}

static void the_job_is_the_first_that_is_known(void **state)
{
    static const struct {
        struct origin origin;
        const char *declared;
        bool inherited;
        const char *job;
    } choices[] = {
        {{"7", POD, ID, false}, "named", false, "named"},
        {{"7", POD, ID, false}, "6", true, "7"},
        {{SLUID, POD, ID, false}, "6", true, "6"},
        {{SLUID, POD, ID, false}, "", false, SLUID},
        {{"", POD, ID, false}, "elastic", true, "elastic"},
        {{"", POD, ID, false}, "", false, POD},
        {{"", "", ID, false}, "", false, "0123456789ab"},
        {{"", "", "", false}, "", false, ""},
        {{"7", POD, ID, true}, "", false, ""},
        {{"7", POD, ID, true}, "6", true, "6"},
    };
    (void)state;
    for (size_t i = 0; i < ARRAY_LEN(choices); i++) {
        struct wire_process declared = {.job_is_inherited = choices[i].inherited,
                                        .job = {choices[i].declared, strlen(choices[i].declared)}};
        struct wire_text job = origin_job(&choices[i].origin, &declared);
        assert_int_equal(job.len, strlen(choices[i].job));
        assert_memory_equal(job.data, choices[i].job, job.len);
    }
}

static void a_pid_that_has_changed_hands_is_not_read(void **state)
{
    struct buf text = {0};
    int64_t before_ns = clock_read_ns(CLOCK_BOOTTIME) - NS_PER_SECOND / sysconf(_SC_CLK_TCK);
    (void)state;

    /* The child inherits a command that imitates the fields after it. */
    prctl(PR_SET_NAME, ") 0 0 0 0 0 0 (");
    pid_t child = fork();
    if (child == 0)
        _exit(pause());
    assert_true(child > 0);

    struct peer peer = {.uid = getuid(), .pid = child, .boot_ns = clock_read_ns(CLOCK_BOOTTIME)};
    struct peer earlier = peer;
    struct peer stranger = peer;
    earlier.boot_ns = before_ns;
    stranger.uid++;
    int of_earlier = procfs_read_peer(&earlier, "comm", &text);
    int of_stranger = procfs_read_peer(&stranger, "comm", &text);
    int of_peer = procfs_read_peer(&peer, "comm", &text);
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);

    assert_int_equal(of_earlier, -ESRCH);
    assert_int_equal(of_stranger, -ESRCH);
    assert_int_equal(of_peer, 0);
    assert_string_equal(buf_text(&text), ") 0 0 0 0 0 0 (\n");
    assert_int_equal(procfs_read_peer(&peer, "comm", &text), -ESRCH);
    buf_free(&text);
}

static void a_group_is_found_only_whole_and_on_its_own_line(void **state)
{
    static const char status[] = "Name:\tGroups: 9\nGid:\t5\nGroups:\t4 27 1000 \nNStgid:\t77\n";
    (void)state;
    for (int64_t gid = 0; gid <= 1000; gid++)
        assert_int_equal(procfs_status_lists(status, "Groups", gid),
                         gid == 4 || gid == 27 || gid == 1000);
    assert_false(procfs_status_lists("Name:\tx\nGroups:\t\n0\n", "Groups", 0));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_form_of_cgroup_is_read),
        cmocka_unit_test(the_job_is_the_first_that_is_known),
        cmocka_unit_test(a_pid_that_has_changed_hands_is_not_read),
        cmocka_unit_test(a_group_is_found_only_whole_and_on_its_own_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
