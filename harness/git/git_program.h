/* The `git` program, for what libgit2 does not do as git would: filters such as LFS, partial and
 * sparse clones, and worktrees without a branch. */
#pragma once

#include "base/error.h"

/* The output of git in a folder, without the last newline. `variables` is NULL, or NAME=VALUE
 * strings ended by NULL, as `arguments` is. */
char *git_ask(const char *folder, const char *const *variables, const char *const *arguments,
              GError **error);
#define GIT_ASK(folder, error, ...) \
    git_ask(folder, NULL, (const char *const[]){__VA_ARGS__, NULL}, error)
