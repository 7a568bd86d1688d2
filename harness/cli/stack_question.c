#include "cli/stack_question.h"

#include "base/terminal.h"

const Option stack_question_options[] = {
    {"threads", OPTION_FLAG, NULL, "Keep the threads apart", 't'},
    {"lines", OPTION_FLAG, NULL, "Keep a method's lines apart"},
    {"bci", OPTION_FLAG, NULL, "Keep a method's bytecode indices apart"},
    {"classify", OPTION_FLAG, NULL, "Split by category: GC, JIT, interpreter, native and so on"},
    {"idle", OPTION_FLAG, NULL, "With --lock, also count parks that wait for work"},
    {"total", OPTION_FLAG, NULL, "Accepted as in convert; bytes and time are always shown"},
    {0},
};

const Option pattern_options[] = {
    {"include", OPTION_LIST, "REGEX", "Only stacks with a frame whose whole name matches", 'I'},
    {"exclude", OPTION_LIST, "REGEX", "No stack with such a frame", 'X'},
    {0},
};

Grouping stack_question_grouping(const Arguments *arguments)
{
    bool bci = arguments_has(arguments, "bci");
    if (arguments_has(arguments, "lines"))
        return bci ? BY_LINE_AND_BCI : BY_LINE;
    return bci ? BY_BCI : BY_METHOD;
}

bool stack_question_read(StackQuestion *question, const Arguments *arguments, Grouping by,
                         GError **error)
{
    if (!profile_request_parse(arguments, &question->request, error))
        return false;
    Query *query = &question->request.query;
    query->threads |= by == BY_THREAD || by == BY_POOL;
    query->locations |= by == BY_LINE || by == BY_BCI || by == BY_LINE_AND_BCI;
    query->style.simple &= by != BY_PACKAGE && by != BY_SITE;
    question->profile =
        profile_from_arguments(arguments, arguments_operands(arguments), query, error);
    if (!question->profile)
        return false;
    if (query->threads && question->profile->threads.count <= 1)
        return fail_input(error, "the input has no threads; recordings and .hpl logs have them");
    question->selection = selection_new(question->profile, question->profile->view,
                                        &question->request.shape, arguments_has(arguments, "idle"));
    if (!question->selection->total.samples && !question->selection->idle.samples)
        terminal_note("No stack passes the filters; a pattern must match a frame's whole name.");
    return true;
}

void stack_question_clear(StackQuestion *question)
{
    selection_free(question->selection);
    profile_free(question->profile);
    profile_request_clear(&question->request);
}
