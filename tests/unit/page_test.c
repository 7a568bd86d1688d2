#include <string.h>

#include "report/encoding.h"
#include "report/page_stacks.h"
#include "support/support.h"

TestSuite(page, .timeout = 30);

/* The text of the element that holds a page's data. */
static const char *data_of(const GString *page, const char *name)
{
    const char *start = strstr(page->str, keep(g_strdup_printf("id=\"data-%s\">", name)));
    cr_assert_not_null(start);
    start = strchr(start, '>') + 1;
    return keep(g_strndup(start, strcspn(start, "<")));
}

Test(page, any_string_reads_back_from_embedded_data)
{
    static const char *const pieces[] = {"a",  "bcdefgh", "\"", "\\", "\n",
                                         "\1", "</",      "é",  "😀",  "<!--"};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 3000; round++) {
        /* Mostly letters, so that one odd character falls at every place of a long name. */
        g_autoptr(GString) text = g_string_new(NULL);
        for (int left = g_rand_int_range(random, 0, 16); left > 0; left--) {
            int choices = g_rand_int_range(random, 0, 6) ? 2 : G_N_ELEMENTS(pieces);
            g_string_append(text, pieces[g_rand_int_range(random, 0, choices)]);
        }
        g_autoptr(GString) json = g_string_new(NULL);
        g_autoptr(GString) page = g_string_new(NULL);
        append_json_string(json, text->str);
        page_add_json_text(page, "x", json->str, DATA_PLAIN);
        g_autoptr(json_t) read = json_loads(data_of(page, "x"), JSON_DECODE_ANY, NULL);
        cr_assert_not_null(read, "%s", page->str);
        cr_assert_str_eq(json_string_value(read), text->str);
    }
}

Test(page, gzipped_data_of_many_pieces_reads_back)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GString) json = g_string_new("[0");
    while (json->len < 500000)
        g_string_append_printf(json, ",%u", g_rand_int(random));
    g_string_append_c(json, ']');
    g_autoptr(GString) page = g_string_new(NULL);
    page_add_json_text(page, "x", json->str, DATA_GZIPPED);

    gsize size = 0;
    g_autofree guchar *packed = g_base64_decode(data_of(page, "x"), &size);
    const char *path = scratch_path("x.gz");
    cr_assert(g_file_set_contents(path, (const char *)packed, (gssize)size, NULL));
    cr_assert_str_eq(output_of(RUN("gzip", "-dc", path)), json->str);
}

Test(page, trees_share_their_names_and_stacks)
{
    TreeNode nodes[] = {
        {.total = 3, .end = 3},
        {.total = 3, .self = 1, .name = 1, .end = 3, .depth = 1},
        {.total = 2, .self = 2, .name = 2, .parent = 1, .end = 3, .depth = 2},
    };
    CallTree first = {nodes, 3, 2, (const char *[]){"all", "main", "read"}, 3};
    CallTree second = {nodes, 3, 2, (const char *[]){"all", "main", "write"}, 3};
    g_autoptr(PageStacks) stacks = page_stacks_new(true);
    g_autoptr(json_t) before = page_stacks_samples(stacks, &first, &(SampleEncoding){0});
    g_autoptr(json_t) other = page_stacks_samples(stacks, &second, &(SampleEncoding){0});
    g_autoptr(json_t) again = page_stacks_samples(stacks, &first, &(SampleEncoding){0});
    cr_assert(json_equal(before, again));
    cr_assert_not(json_equal(before, other));

    g_autoptr(GString) page = g_string_new(NULL);
    page_add_flame_graphs(page, stacks, DATA_PLAIN);
    assert_contains(data_of(page, "stacks"), "[\"main\",\"read\",\"write\"],\"size\":4,");
}
