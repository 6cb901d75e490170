#include "topics/passage.h"

#include "read/fields.h"

/* By the name's first word, as in `Agent 7`. */
static bool is_agent(Str speaker) {
    size_t size = 0;
    while (size < speaker.size && ascii_is_letter(speaker.data[size]))
        size++;
    return size > 0 &&
           name_is_among(
               str_slice(speaker, 0, size),
               "agent advisor adviser assistant bot csr ivr operator rep representative support system");
}

void passage_of_call(Buffer *passage, const Batch *batch, Range call) {
    passage->count = 0;
    for (int row = call.start; row < call.end; row++) {
        const Str text = batch_text(batch, COLUMN_TEXT, row);
        if (batch_is_context(batch, row) || batch_is_rejected(batch, row) || str_trim(text).size == 0)
            continue;
        if (passage->count > 0)
            buffer_push(passage, PASSAGE_SEPARATOR);
        if (is_agent(batch_text(batch, COLUMN_SPEAKER, row)))
            buffer_push(passage, PASSAGE_AGENT);
        size_t size = MIN(text.size, PASSAGE_BYTES - passage->count);
        while (size > 0 && size < text.size && (text.data[size] & 0xC0) == 0x80)
            size--;
        buffer_append(passage, str_slice(text, 0, size));
        if (size < text.size || passage->count + 2 >= PASSAGE_BYTES)
            break;
    }
}

bool passage_next_turn(Str *rest, PassageTurn *turn) {
    const int number = turn->weight > 0 ? turn->number + 1 : 0;
    Str text;
    if (!str_next_piece(rest, PASSAGE_SEPARATOR, &text))
        return false;
    const bool is_agents = text.size > 0 && text.data[0] == PASSAGE_AGENT;
    *turn = (PassageTurn){str_after(text, is_agents), number, is_agents,
                          (is_agents ? 0.5F : 1) / (1 + 0.2F * (float)number)};
    return true;
}

static bool has_digit(Str token) {
    for (size_t at = 0; at < token.size;) {
        const int32_t code = utf8_next(token, &at);
        if (code < 0x80 ? ascii_is_digit((char)code) : unicode_is_digit(code))
            return true;
    }
    return false;
}

static void split_turn(PassageWords *split, const PassageTurn *turn) {
    const Text *text = &split->turn;
    PassageWord *last = NULL;
    bool follows = false;
    char gap = ' ';
    for (int t = 0; t < text_length(text); t++) {
        const Str token = text_key(text, t);
        const bool touches = t > 0 && text->tokens.items[t - 1].key.end == text->tokens.items[t].key.start;
        size_t first_size = 0;
        const CharacterClass class = unicode_class(utf8_next(token, &first_size));
        const bool is_number = token.data[0] == MASK_CHARACTER || has_digit(token);
        if (follows && touches && token.data[0] == '\'' && token.size > 1 && !is_number) {
            buffer_append(&split->text, token);
            last->bytes.end = (int)split->text.count;
            continue;
        }
        if (follows && touches && str_is(token, "-")) {
            gap = '-';
            continue;
        }
        const bool is_word = !is_number && (class == CHARACTER_WORD || class == CHARACTER_UNSPACED);
        if (is_word || (is_number && (last == NULL || !last->is_number))) {
            if (split->text.count > 0 && !(follows && touches && is_word && gap == ' '))
                buffer_push(&split->text, (char)(last == NULL ? '\n' : touches ? gap : ' '));
            const int start = (int)split->text.count;
            buffer_append(&split->text, is_number ? STR("0") : token);
            VECTOR_PUSH(split->words, (PassageWord){{start, (int)split->text.count},
                                                    turn->number,
                                                    turn->weight,
                                                    is_number,
                                                    is_word && class == CHARACTER_UNSPACED,
                                                    follows && is_word});
            last = &VECTOR_LAST(split->words);
        }
        follows = is_word;
        gap = ' ';
    }
}

void passage_split(PassageWords *split, Str passage) {
    split->text.count = split->words.count = 0;
    for (PassageTurn turn = {0}; passage_next_turn(&passage, &turn);) {
        text_set(&split->turn, turn.text);
        split_turn(split, &turn);
    }
}

void passage_words_free(PassageWords *split) {
    VECTOR_FREE(split->text);
    VECTOR_FREE(split->words);
    text_free(&split->turn);
}
