#include "core/market/file/decode.h"

#include <stdlib.h>
#include <unicode/ucnv.h>
#include <unicode/utf8.h>

#include "base/host.h"

char *pt_decode_text(const char *bytes, size_t *size, pt_error *err) {
    if (*size > PT_DECODE_MOST_BYTES) {
        pt_fail(err, PT_ERR_TOO_LARGE, "larger than the limit of %d bytes", PT_DECODE_MOST_BYTES);
        return NULL;
    }
    int32_t length = (int32_t)*size, room = 3 * length + 1, mark = 0;
    char *text = pt_host_allocate((size_t)room);
    if (!text) {
        pt_fail_memory(err);
        return NULL;
    }
    UErrorCode status = U_ZERO_ERROR;
    const char *encoding = ucnv_detectUnicodeSignature(bytes, length, &mark, &status);
    *size =
        (size_t)ucnv_convert("UTF-8", encoding, text, room, bytes + mark, length - mark, &status);
    if (U_SUCCESS(status)) return text;
    pt_fail(err, PT_ERR_INVALID, "cannot be read as text: %s", u_errorName(status));
    free(text);
    return NULL;
}

char *pt_decode_marked(char *bytes, size_t *size, pt_error *err) {
    UErrorCode status = U_ZERO_ERROR;
    if (*size > PT_DECODE_MOST_BYTES ||
        ucnv_detectUnicodeSignature(bytes, (int32_t)*size, NULL, &status)) {
        char *text = pt_decode_text(bytes, size, err);
        free(bytes);
        return text;
    }
    return bytes;
}

bool pt_decode_begins_as_utf8(const char *text, size_t size) {
    UChar32 c = 0;
    for (int32_t at = 0; c >= 0 && at < 4096 && (size_t)at < size;) U8_NEXT(text, at, -1, c);
    return c >= 0;
}
