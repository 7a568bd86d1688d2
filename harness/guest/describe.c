/* What the harness has to learn from inside a container before it starts a cluster. */
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "guest/guest.h"

/* What is not a regular file is passed over. */
static bool copy_file(const char *from, const char *folder, const char *name)
{
    struct stat status;
    if (stat(from, &status) != 0 || !S_ISREG(status.st_mode))
        return true;
    char to[PATH_MAX];
    snprintf(to, sizeof to, "%s/%s", folder, name);
    int in = open(from, O_RDONLY);
    int out = open(to, O_WRONLY | O_CREAT, 0644);
    bool copied =
        in >= 0 && out >= 0 && sendfile(out, in, NULL, (size_t)status.st_size) == status.st_size;
    if (!copied)
        guest_fail("cannot copy %s: %s", from, strerror(errno));
    close(in);
    close(out);
    return copied;
}

static bool find_java(char *real_path)
{
    char *folders = getenv("PATH");
    for (const char *folder; folders && (folder = strsep(&folders, ":"));) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/java", folder);
        if (access(path, X_OK) == 0 && realpath(path, real_path))
            return true;
    }
    return false;
}

static glob_t find_files(const char *folder, const char *name)
{
    char pattern[PATH_MAX];
    snprintf(pattern, sizeof pattern, "%s/%s", folder, name);
    glob_t found = {0};
    if (*folder)
        glob(pattern, 0, NULL, &found);
    return found;
}

/* describe LIB CONF OUT: prints the JDK's release file and the jars' paths, and copies the files of
 * CONF to OUT. LIB and CONF may be empty. */
int guest_describe(char **words)
{
    char java[PATH_MAX];
    if (!find_java(java))
        return guest_fail("it has no java on its PATH");
    *strrchr(java, '/') = '\0';
    const char *release = guest_read("%s/../release", java);
    if (!release)
        return guest_fail("cannot read the file 'release' of the JDK above %s", java);
    puts(release);

    glob_t jars = find_files(words[0], "*.jar");
    if (*words[0] && !jars.gl_pathc)
        return guest_fail("it has no jars that this user can list in %s", words[0]);
    for (size_t i = 0; i < jars.gl_pathc; i++)
        puts(jars.gl_pathv[i]);

    glob_t files = find_files(words[1], "*");
    for (size_t i = 0; i < files.gl_pathc; i++)
        if (!copy_file(files.gl_pathv[i], words[2], strrchr(files.gl_pathv[i], '/') + 1))
            return 1;
    return 0;
}

static int open_error(bool with_kernel)
{
    struct perf_event_attr event = {.type = PERF_TYPE_SOFTWARE,
                                    .size = sizeof event,
                                    .config = PERF_COUNT_SW_CPU_CLOCK,
                                    .disabled = 1,
                                    .exclude_kernel = !with_kernel};
    return syscall(SYS_perf_event_open, &event, 0, -1, -1, 0) < 0 ? errno : 0;
}

/* perf: prints, as NAME=NUMBER lines, what stands between this process and kernel stacks. */
int guest_perf(__attribute__((unused)) char **words)
{
    /* The kernel itself answers a null argument with EFAULT; a seccomp filter comes before that. */
    syscall(SYS_perf_event_open, NULL, 0, -1, -1, 0);
    printf("seccomp_errno=%d\n", errno == EFAULT || errno == EACCES ? 0 : errno);
    printf("kernel_errno=%d\n", open_error(true));
    const char *symbols = guest_read("/proc/kallsyms");
    bool has_address = false;
    for (const char *line = symbols; line && !has_address; line = strchr(line + 1, '\n'))
        has_address = strtoull(line, NULL, 16) != 0;
    printf("kernel_symbols=%d\n", has_address);
    const char *status = guest_read("/proc/self/status");
    const char *held = status ? strstr(status, "CapEff:") : NULL;
    printf("holds_capabilities=%d\n", !held || strtoull(held + strlen("CapEff:"), NULL, 16) != 0);
    return 0;
}
