#include "inspect/wording.h"

Str wordings_key(Wordings *wordings, Str text) {
    text_set(&wordings->text, text);
    wordings->key.count = 0;
    for (int token = 0; token < text_length(&wordings->text); token++) {
        buffer_append(&wordings->key, text_key(&wordings->text, token));
        buffer_push(&wordings->key, ' ');
    }
    return buffer_str(&wordings->key);
}

int wordings_add(Wordings *wordings, Str text) {
    return dict_add(&wordings->known, wordings_key(wordings, text));
}

void wordings_free(Wordings *wordings) {
    dict_free(&wordings->known);
    text_free(&wordings->text);
    VECTOR_FREE(wordings->key);
}
