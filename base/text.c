#include "base/text.h"

#include <unicode/utf8.h>

void pt_text_print(FILE *out, const char *text) {
    for (int32_t at = 0, next = 0; text[at]; at = next) {
        UChar32 c;
        U8_NEXT(text, next, -1, c);
        if (c < 0) next = at + 1;
        if (c < 0x20 || (c >= 0x7f && c <= 0x9f))
            fprintf(out, "\\x%02x", (unsigned char)text[next - 1]);
        else
            fwrite(text + at, 1, (size_t)(next - at), out);
    }
}
