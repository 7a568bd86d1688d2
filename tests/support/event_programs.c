#include "support/event_programs.h"

#include "base/files.h"

const char *jdk_tool(bool newest, const char *name)
{
    if (!newest)
        return name;
    g_auto(GStrv) homes = folder_list("/usr/lib/jvm", NULL);
    for (char **home = homes; home && *home; home++) {
        const char *tool = keep(g_build_filename("/usr/lib/jvm", *home, "bin", name, NULL));
        const char *release = keep(g_build_filename("/usr/lib/jvm", *home, "release", NULL));
        if (g_file_test(tool, G_FILE_TEST_EXISTS) && g_file_test(release, G_FILE_TEST_EXISTS) &&
            g_regex_match_simple("JAVA_VERSION=\"(2[1-9]|[3-9][0-9])", file_contents(release), 0,
                                 0))
            return tool;
    }
    cr_skip_test("no JDK of version 21 or later is installed");
    return NULL;
}

const char *event_program(const char *name)
{
    const char *classes = scratch_path("classes");
    const char *class_path = keep(g_strconcat(classes, ":", tool_path("HdrHistogram.jar"), NULL));
    const char *source =
        source_path(keep(g_strconcat("tests/programs/events/", name, ".java", NULL)));
    output_of(RUN("javac", "-J-XX:TieredStopAtLevel=1", "-cp", class_path, "-d", classes, source));
    return class_path;
}

const char *eventful_recording(bool newest, const char *collector_flag)
{
    const char *java = jdk_tool(newest, "java");
    const char *recording = scratch_path("eventful.jfr");
    output_of(RUN(java, collector_flag, "-Xmx256m", "-Duser.timezone=Asia/Kolkata", "-cp",
                  event_program("Eventful"), "Eventful", recording));
    return recording;
}

json_t *jfr_print_events(bool newest, const char *recording)
{
    const char *text = output_of(
        RUN(jdk_tool(newest, "jfr"), "-J-XX:TieredStopAtLevel=1", "print", "--json", recording));
    g_autoptr(json_t) document = json_loads(text, JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL, NULL);
    cr_assert_not_null(document);
    return json_incref(json_object_get(json_object_get(document, "recording"), "events"));
}
