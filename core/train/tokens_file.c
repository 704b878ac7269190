#include "core/train/tokens_file.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/lines.h"
#include "core/market/file/decode.h"
#include "core/model/limits.h"

typedef struct {
    pt_tokens *tokens;
    size_t ids;
} reader;

static bool looks_like_ids(const char *text) {
    size_t digits = 0, others = 0;
    for (; *text; text++) {
        if (isdigit((unsigned char)*text))
            digits++;
        else if (!strchr(" \t\r\n,;.\"[]", *text))
            others++;
    }
    return digits > others;
}

static pt_code add_id(void *context, double id, pt_error *err) {
    reader *r = context;
    if (!(id >= 0 && id < PT_MODEL_MAX_SIZE) || id != floor(id))
        return pt_fail(err, PT_ERR_INVALID, "%.15g is not a whole number from 0 to %d", id,
                       PT_MODEL_MAX_SIZE - 1);
    if (id >= r->tokens->vocabulary) r->tokens->vocabulary = (uint32_t)id + 1;
    r->tokens->ids[r->ids++] = (float)id;
    return PT_OK;
}

static pt_code read_ids(pt_tokens *tokens, char *text, size_t size, pt_error *err) {
    size_t most = size / 2 + 1; /* Pages that are never touched cost nothing. */
    tokens->ids = calloc(most, sizeof *tokens->ids);
    tokens->ends = calloc(most + 1, sizeof *tokens->ends);
    if (!tokens->ids || !tokens->ends) return pt_fail_memory(err);
    reader r = {.tokens = tokens};

    for (size_t line = 1; *text; line++) {
        if (pt_lines_numbers(pt_lines_take(&text), !r.ids, add_id, &r, err) != PT_OK)
            return pt_error_prefix(err, "line %zu", line);
        if (r.ids > tokens->ends[tokens->count]) tokens->ends[++tokens->count] = r.ids;
    }
    return PT_OK;
}

static pt_code read_text(pt_tokens *tokens, const char *bytes, size_t size, pt_error *err) {
    *tokens = (pt_tokens){.ids = calloc(size + 1, sizeof *tokens->ids),
                          .ends = calloc(2, sizeof *tokens->ends),
                          .count = 1,
                          .vocabulary = 256,
                          .text = true};
    if (!tokens->ids || !tokens->ends) return pt_fail_memory(err);
    for (size_t i = 0; i < size; i++) tokens->ids[i] = (unsigned char)bytes[i];
    tokens->ends[1] = size;
    return PT_OK;
}

static pt_code read_bytes(pt_tokens *tokens, const char *bytes, size_t size, const char *format,
                          pt_error *err) {
    if (!strcmp(format, "text")) return read_text(tokens, bytes, size, err);
    size_t length = size;
    char *text = pt_decode_text(bytes, &length, err);
    if (!text) return err->code;
    pt_code rc;
    if (strlen(text) != length)
        rc = pt_fail(err, PT_ERR_INVALID, "not text: it holds a NUL byte");
    else if (!strcmp(format, "ids") || looks_like_ids(text))
        rc = read_ids(tokens, text, length, err);
    else
        rc = read_text(tokens, bytes, size, err);
    free(text);
    return rc;
}

pt_code pt_tokens_read(pt_tokens *tokens, const char *path, const char *format, pt_error *err) {
    *tokens = (pt_tokens){0};
    size_t size;
    char *bytes = pt_file_read(path, PT_TOKENS_MAX_BYTES, &size, err);
    if (!bytes) return err->code;
    pt_code rc = read_bytes(tokens, bytes, size, format, err);
    free(bytes);
    if (rc == PT_ERR_INVALID) {
        pt_error cause = *err;
        pt_fail(err, rc,
                "%s (to read the file as bytes, add " PT_NAMED("set") " tokens.format=text)",
                cause.message);
    }
    return rc == PT_OK ? PT_OK : pt_error_prefix(err, "%s", path);
}

void pt_tokens_free(pt_tokens *tokens) {
    free(tokens->ends);
    free(tokens->ids);
}
