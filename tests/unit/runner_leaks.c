/* Criterion's own runner leaks its timeouts. Each test is a process of its own, where this hook
 * does not run, so the tests' leaks are still found. A suppression would hide those too. */
#include <criterion/hooks.h>
#include <stdbool.h>

static bool is_runner;

ReportHook(PRE_ALL)(__attribute__((unused)) struct criterion_test_set *tests)
{
    is_runner = true;
}

int __lsan_is_turned_off(void);

int __lsan_is_turned_off(void)
{
    return is_runner;
}
