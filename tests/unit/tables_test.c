#include "base/interner.h"
#include "base/key_map.h"
#include "support/support.h"

TestSuite(tables, .timeout = 30);

Test(tables, key_map_agrees_with_an_array_through_sets_and_removals)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    uint64_t keys[300] = {0};
    uint64_t values[G_N_ELEMENTS(keys)] = {0};
    for (size_t i = 1; i < G_N_ELEMENTS(keys); i++)
        keys[i] = (uint64_t)g_rand_int(random) << 32 | i;
    KeyMap map = {0};
    size_t disagreements = 0;
    for (uint64_t step = 1; step < 5000; step++) {
        int chosen = g_rand_int_range(random, 0, G_N_ELEMENTS(keys));
        values[chosen] = g_rand_boolean(random) ? step : 0;
        if (values[chosen])
            key_map_set(&map, keys[chosen], step);
        else
            key_map_remove(&map, keys[chosen]);
        for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
            disagreements += key_map_get(&map, keys[i]) != values[i];
    }
    key_map_clear(&map);
    cr_assert_eq(disagreements, 0);
}

Test(tables, interner_tells_apart_entries_that_differ_only_in_length)
{
    static const char zeros[500];
    Interner interner = {0};
    for (int pass = 0; pass < 2; pass++)
        for (uint32_t size = 0; size < sizeof zeros; size++)
            cr_assert_eq(interner_add(&interner, zeros, size), size);
    cr_assert_eq(interner_find(&interner, "x", 1), NOT_INTERNED);
    cr_assert_eq(interner_size(&interner, 77), 77);
    interner_clear(&interner);
}
