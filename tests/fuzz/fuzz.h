/* tests/fuzz/fuzz.h: what the libFuzzer targets share. */
#pragma once

#include <assert.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A refusal must name a cause. */
static inline void pt_fuzz_refused(const pt_error *err) {
    assert(err->code != PT_OK && err->message[0]);
}
