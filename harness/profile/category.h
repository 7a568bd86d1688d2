/* What a JVM was doing in a stack, as jfrconv's --classify decides it. */
#pragma once

#include "profile/profile.h"

typedef struct {
    const char *name; /* "[gc]" */
    FrameType type;
} Category;

typedef struct Classifier Classifier;

/* It remembers what it has found out about the profile's frames and stacks. */
Classifier *classifier_new(const Profile *profile);
void classifier_free(Classifier *classifier);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Classifier, classifier_free)

const Category *classifier_category(Classifier *classifier, uint32_t stack);
