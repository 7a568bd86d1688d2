#include <math.h>

#include "base/text.h"
#include "base/units.h"
#include "support/support.h"

TestSuite(units, .timeout = 30);

Test(units, durations_add_their_parts_in_any_case)
{
    double seconds = 0;
    cr_assert(units_parse_duration("2m30S", &seconds, NULL));
    cr_assert_eq(seconds, 150);
    cr_assert(units_parse_duration("1.5 ms", &seconds, NULL));
    cr_assert_float_eq(seconds, 0.0015, 1e-12);
}

Test(units, a_duration_needs_its_unit)
{
    const char *refused[] = {"30", "", "s", "-1s", "1..5s", "5 parsecs", "400d"};
    double seconds = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(refused); i++)
        cr_assert_not(units_parse_duration(refused[i], &seconds, NULL), "%s", refused[i]);
}

Test(units, a_decimal_comma_is_named)
{
    g_autoptr(GError) error = NULL;
    uint64_t bytes = 0;
    cr_assert_not(units_parse_size("1,5g", &bytes, &error));
    assert_contains(error->message, "comma");
}

Test(units, what_is_shown_reads_back_within_its_three_digits)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 2000; i++) {
        double value = floor(pow(10, g_rand_double_range(random, 0, 14)));
        uint64_t bytes = 0;
        double seconds = 0;
        cr_assert(units_parse_size(units_bytes(value).text, &bytes, NULL));
        cr_assert(units_parse_duration(units_seconds(value / 1e9).text, &seconds, NULL));
        cr_assert_float_eq((double)bytes / value, 1, 0.006);
        cr_assert_float_eq(seconds * 1e9 / value, 1, 0.006);
    }
}

Test(units, a_missing_number_is_not_shown_as_zero)
{
    cr_assert_str_eq(keep(g_strdup(units_seconds(NAN).text)), "n/a");
    cr_assert_str_eq(keep(g_strdup(units_count(NAN).text)), "n/a");
    cr_assert_str_eq(keep(g_strdup(units_count(1234567).text)), "1,234,567");
}

Test(units, control_characters_cannot_reach_a_terminal)
{
    cr_assert_str_eq(keep(text_printable("a\033[2J\tb\xc2\x9b")), "a\\x1b[2J\\tb\\x9b");
}
