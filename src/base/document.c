#include "base/document.h"

#include "base/utf8.h"

bool document_decode(Str bytes, const char *path, Buffer *text, Error *error) {
    if (str_starts_with(bytes, "\xEF\xBB\xBF"))
        bytes = str_after(bytes, 3);
    const size_t valid = MIN(utf8_valid_prefix(bytes), str_find(bytes, '\0'));
    if (valid < bytes.size) {
        int line = 1;
        for (size_t i = 0; i < valid; i++)
            line += bytes.data[i] == '\n';
        return FAIL(error, "%s:%d: this is not UTF-8 text; save the file as UTF-8", path, line);
    }
    for (size_t i = 0; i < bytes.size; i++) {
        if (bytes.data[i] != '\r')
            buffer_push(text, bytes.data[i]);
        else if (i + 1 == bytes.size || bytes.data[i + 1] != '\n')
            buffer_push(text, '\n');
    }
    return true;
}
