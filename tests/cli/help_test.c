#include "cli/command.h"
#include "support/support.h"

TestSuite(help, .timeout = 60);

Test(help, every_command_is_listed_and_explains_itself)
{
    const char *overview = output_of(PPROF_CLUSTER("--help"));
    for (const Command *const *command = commands; *command; command++) {
        assert_contains(overview, (*command)->summary);
        Outcome outcome = PPROF_CLUSTER((*command)->name, "--help");
        assert_contains(output_of(outcome), (*command)->summary);
        cr_assert_str_empty(outcome.err);
    }
}

Test(help, every_command_refuses_an_unknown_option)
{
    for (const Command *const *command = commands; *command; command++) {
        Outcome outcome = PPROF_CLUSTER((*command)->name, "--no-such-option");
        cr_assert_eq(outcome.status, 2);
        cr_assert_str_empty(outcome.out);
        assert_contains(outcome.err, "unknown option '--no-such-option'");
    }
}

Test(help, a_misspelt_command_gets_a_suggestion)
{
    Outcome outcome = PPROF_CLUSTER("hlep");
    cr_assert_eq(outcome.status, 2);
    assert_contains(outcome.err, "did you mean 'help'?");
}
