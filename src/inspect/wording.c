#include "inspect/wording.h"

static void append_tokens(Wordings *wordings, Str text) {
    text_set(&wordings->text, text);
    for (int token = 0; token < text_length(&wordings->text); token++) {
        buffer_append(&wordings->key, text_key(&wordings->text, token));
        buffer_push(&wordings->key, ' ');
    }
}

Str wordings_key(Wordings *wordings, Str text) {
    wordings->key.count = 0;
    append_tokens(wordings, text);
    return buffer_str(&wordings->key);
}

int wordings_add(Wordings *wordings, Str text) {
    return dict_add(&wordings->known, wordings_key(wordings, text));
}

int wordings_add_turn(Wordings *wordings, const Batch *batch, int row) {
    wordings->key.count = 0;
    for (int later = row; later <= row + 1; later++) {
        if (batch_number(batch, COLUMN_TURN, later) > 0)
            append_tokens(wordings, batch_text(batch, COLUMN_TEXT, later == row ? row - 1 : later));
        buffer_push(&wordings->key, '\n');
    }
    append_tokens(wordings, batch_text(batch, COLUMN_TEXT, row));
    return dict_add(&wordings->known, buffer_str(&wordings->key));
}

void wordings_free(Wordings *wordings) {
    dict_free(&wordings->known);
    text_free(&wordings->text);
    VECTOR_FREE(wordings->key);
}
