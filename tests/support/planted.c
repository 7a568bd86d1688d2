#include "support/planted.h"

const char *planted_recording(const char *const *words)
{
    const char *const jars[] = {"async-profiler", "circe-checksum", "netty-buffer",
                                "netty-common",   "log4j-api",      "log4j-core"};
    const char *classes = scratch_path("planted");
    const char *class_path = classes;
    for (size_t i = 0; i < G_N_ELEMENTS(jars); i++) {
        const char *jar = tool_path(keep(g_strconcat(jars[i], ".jar", NULL)));
        class_path = keep(g_strconcat(class_path, ":", jar, NULL));
    }
    const char *const *main_class = words;
    while (**main_class == '-')
        main_class++;
    const char *sources = source_path("tests/programs/findings");
    output_of(RUN("javac", "-J-XX:TieredStopAtLevel=1", "-proc:none", "-cp", class_path,
                  "-sourcepath", sources, "-d", classes,
                  keep(g_strdup_printf("%s/%s.java", sources, *main_class))));

    const char *recording = scratch_path("planted.jfr");
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "java", "-cp", class_path, "-Dmillis=1500",
                            keep(g_strconcat("-Dout=", recording, NULL)),
                            keep(g_strconcat("-Dlibrary=", tool_path("libasyncProfiler.so"), NULL)),
                            NULL);
    g_strv_builder_addv(builder, (const char **)words);
    g_auto(GStrv) argv = g_strv_builder_end(builder);
    output_of(run_argv((const char *const *)argv));
    return recording;
}

const json_t *json_find(const json_t *array, const char *key, const char *text)
{
    for (size_t i = 0; i < json_array_size(array); i++)
        if (g_strcmp0(json_get_text(json_array_get(array, i), key), text) == 0)
            return json_array_get(array, i);
    return NULL;
}
