#include "base/text.h"

#include <unicode/utf8.h>

size_t pt_text_escape_layout(FILE *out, const char *text) {
    int32_t length = 0;
    UChar32 c;
    U8_NEXT(text, length, -1, c);
    if (c != 0x61c && c != 0x200e && c != 0x200f && (c < 0x2028 || c > 0x202e) &&
        (c < 0x2066 || c > 0x2069))
        return 0;
    fprintf(out, "\\u%04x", (unsigned)c);
    return (size_t)length;
}

void pt_text_print(FILE *out, const char *text) {
    for (int32_t at = 0, next = 0; text[at]; at = next) {
        UChar32 c;
        U8_NEXT(text, next, -1, c);
        if (c < 0) next = at + 1;
        if (c < 0x20 || (c >= 0x7f && c <= 0x9f))
            fprintf(out, "\\x%02x", (unsigned char)text[next - 1]);
        else if (!pt_text_escape_layout(out, text + at))
            fwrite(text + at, 1, (size_t)(next - at), out);
    }
}
