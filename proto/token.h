/* proto/token.h: the secret that a Hello carries, read the same way at both ends. */
#pragma once

#include "base/error.h"

#define PT_TOKEN_VARIABLE "PARETO_TOKEN"

enum { PT_TOKEN_BYTES = 1024 }; /* With its NUL. */

/* Reads the file at path or, for NULL, the environment variable, less any white space around it.
 * Without the variable the token is empty; a file must hold one. No message repeats it. */
pt_code pt_token_read(char token[PT_TOKEN_BYTES], const char *path, pt_error *err);
