#include "base/files.h"
#include "support/support.h"

TestSuite(specs, .timeout = 60);

static int schema_check(const char *yaml_path)
{
    const char *schema = scratch_file("schema.json", output_of(PPROF_CLUSTER("schema")));
    const char *check = "import json, sys, jsonschema, yaml; jsonschema.validate("
                        "yaml.safe_load(open(sys.argv[2])), json.load(open(sys.argv[1])))";
    return RUN("/usr/bin/python3", "-c", check, schema, yaml_path).status;
}

Test(specs, every_shipped_spec_is_valid_by_path_by_name_and_by_the_schema)
{
    g_auto(GStrv) names = folder_list_tree(source_path("specs"), NULL);
    cr_assert_geq(g_strv_length(names), 3);
    for (char **name = names; *name; name++) {
        const char *path = keep(g_build_filename(source_path("specs"), *name, NULL));
        cr_assert_eq(schema_check(path), 0, "%s", *name);
        if (strchr(*name, '/'))
            continue;
        *strrchr(*name, '.') = '\0';
        g_autoptr(json_t) by_path = json_of(PPROF_CLUSTER("validate", "--json", path));
        g_autoptr(json_t) by_name = json_of(PPROF_CLUSTER("validate", "--json", *name));
        cr_assert(json_equal(by_path, by_name), "%s", *name);
    }
    cr_assert_neq(schema_check(scratch_file("bad.yaml", "roles: {a: {replica: 1}}")), 0);
}

Test(specs, the_starter_means_the_same_with_its_comments_taken_off)
{
    const char *path = scratch_path("mine.yaml");
    output_of(PPROF_CLUSTER("init", path));
    cr_assert_eq(PPROF_CLUSTER("init", path).status, 2);
    g_autoptr(json_t) as_written = json_of(PPROF_CLUSTER("validate", "--json", path));
    output_of(RUN("sed", "-i", "2,$s/^# //", path));
    assert_contains(file_contents(path), "\n  rate: 5000");
    g_autoptr(json_t) uncommented = json_of(PPROF_CLUSTER("validate", "--json", path));
    cr_assert(
        json_equal(json_object_get(as_written, "roles"), json_object_get(uncommented, "roles")));
    cr_assert(
        json_equal(json_object_get(as_written, "params"), json_object_get(uncommented, "params")));
}

Test(specs, the_reference_page_is_current)
{
    cr_assert_str_eq(file_contents(source_path("docs/spec-reference.md")),
                     output_of(PPROF_CLUSTER("schema", "--markdown")),
                     "run: build/pprof-cluster schema --markdown > docs/spec-reference.md");
}

Test(specs, the_c_code_does_not_know_pulsar)
{
    Outcome found = RUN("grep", "-rilE", "--include=*.[ch]", "pulsar|bookie|zookeeper|\\bbroker",
                        source_path("harness"), source_path("kernel-tuning"));
    cr_assert_eq(found.status, 1, "%s", found.out);
}

Test(specs, a_bad_spec_is_refused_before_the_engine_is_asked)
{
    g_setenv("DOCKER_HOST", keep(g_strconcat("unix://", scratch_path("absent.sock"), NULL)), TRUE);
    Outcome bad = PPROF_CLUSTER("run", "pulsar", "--components=brokr");
    cr_assert_eq(bad.status, 2);
    assert_contains(bad.err, "did you mean 'broker'?");
    Outcome good = PPROF_CLUSTER("run", "pulsar", "--output", scratch_path("run"));
    cr_assert_eq(good.status, 3);
    assert_contains(good.err, "absent.sock");
    cr_assert_not(g_file_test(scratch_path("run"), G_FILE_TEST_EXISTS));
    Outcome doctor = PPROF_CLUSTER("doctor");
    cr_assert_eq(doctor.status, 3);
    assert_contains(doctor.out, "Remedy: install and start Docker");
}

Test(specs, the_examples_in_the_docs_are_valid)
{
    const char *pages[] = {"README.md", "docs/specs.md"};
    for (size_t i = 0; i < G_N_ELEMENTS(pages); i++) {
        g_auto(GStrv) parts = g_strsplit(file_contents(source_path(pages[i])), "```yaml\n", -1);
        cr_assert_geq(g_strv_length(parts), 2);
        for (char **example = parts + 1; *example; example++) {
            *strstr(*example, "```") = '\0';
            output_of(PPROF_CLUSTER("validate", scratch_file("example.yaml", *example)));
        }
    }
}
