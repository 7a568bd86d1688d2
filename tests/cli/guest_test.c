#include "support/support.h"

TestSuite(guest, .timeout = 30);

/* The system tests' engine has one version of cgroups. This is the other, as the kernel's
 * documentation lays it out. */
Test(guest, it_reads_cgroup_v2_and_leaves_out_what_is_missing)
{
    scratch_file("cpu.stat", "usage_usec 2500000\nuser_usec 2000000\nsystem_usec 500000\n"
                             "nr_periods 40\nnr_throttled 3\nthrottled_usec 125000\n");
    const char *first_line = "\"$0\" sample \"$1\" node | head -n 1";
    const char *guest =
        keep(g_build_filename(keep(g_path_get_dirname(PROGRAM_PATH)), "guest", NULL));
    const char *line = output_of(RUN("sh", "-c", first_line, guest, scratch_path("")));
    assert_contains(line, " cpu_s=2.5 periods=40 throttled_periods=3 throttled_s=0.125 ");
    cr_assert_null(strstr(line, "memory_bytes"));

    scratch_file("memory.stat",
                 "anon 4096\nfile 8192\nshmem 1000\nfile_mapped 1\ninactive_anon 2\n");
    assert_contains(output_of(RUN("sh", "-c", first_line, guest, scratch_path(""))),
                    " memory_bytes=5096 page_cache_bytes=7192 ");
}
