/* What a frame's colour says. */
#pragma once

#include "profile/call_tree.h"

/* In the order of web/palette.json. */
typedef enum {
    KIND_GROUP, /* the root, a role, a thread or a category */
    KIND_JAVA,
    KIND_INLINED,
    KIND_C1,
    KIND_INTERPRETED,
    KIND_CPP,
    KIND_NATIVE,
    KIND_KERNEL,
    KIND_OBJECT, /* the class that was allocated or locked */
} FrameKind;

FrameKind frame_kind(const CallTree *tree, uint32_t node);

/* "[name tid=7]" */
bool frame_is_thread(const CallTree *tree, uint32_t node);

static inline bool has_object_classes(const CallTree *tree)
{
    return tree->view == VIEW_ALLOC || tree->view == VIEW_LIVE || tree->view == VIEW_LOCK;
}
