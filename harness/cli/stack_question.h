/* What `top` and `tree` share: their options, and the samples that those select. */
#pragma once

#include "cli/profile_options.h"
#include "profile/labels.h"
#include "profile/selection.h"

extern const Option stack_question_options[];
/* --include and --exclude, without the rest of shape_options */
extern const Option pattern_options[];

typedef struct {
    ProfileRequest request;
    Profile *profile;
    Selection *selection;
} StackQuestion;

/* By method, unless --lines or --bci say otherwise. */
Grouping stack_question_grouping(const Arguments *arguments);

/* Reads what the operands name, with the details that the grouping needs. */
bool stack_question_read(StackQuestion *question, const Arguments *arguments, Grouping by,
                         GError **error);
void stack_question_clear(StackQuestion *question);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(StackQuestion, stack_question_clear)
