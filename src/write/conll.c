#include "write/conll.h"

/* Walks through a row's spans as its tokens go by. */
typedef struct {
    const Span *span, *end;
    const Span *previous; /* the last token's, or NULL */
} Tagger;

static void add_replacing(Buffer *out, Str text, char least, char replacement) {
    for (size_t i = 0; i < text.size; i++)
        buffer_push(out,
                    (char)((unsigned char)text.data[i] < (unsigned char)least ? replacement : text.data[i]));
}

static void add_word(Buffer *out, Str text) {
    add_replacing(out, text, ' ' + 1, '_');
}

static void add_comment(Buffer *out, const char *key, Str value) {
    buffer_printf(out, "# %s = ", key);
    add_replacing(out, value, ' ', ' ');
    buffer_push(out, '\n');
}

static void add_tag(Buffer *out, Tagger *tagger, Range token) {
    while (tagger->span != tagger->end && tagger->span->end <= token.start)
        tagger->span++;
    const Span *span = tagger->span != tagger->end && tagger->span->start < token.end ? tagger->span : NULL;
    buffer_append(out, span == NULL ? STR(" O") : span == tagger->previous ? STR(" I-") : STR(" B-"));
    add_word(out, span != NULL ? span->label : STR(""));
    tagger->previous = span;
}

/* Tokens are written as the text has them. One character, such as ½, can make several, which share a line. */
static void add_tokens(const Text *text, Buffer *out, Str original, Tagger *taggers, int columns) {
    size_t position = 0;
    int done = 0;
    for (int token = 0; token < text_length(text); token++) {
        Range origin = text_origin_of_tokens(text, (Range){token, token + 1});
        for (; token + 1 < text_length(text); token++) {
            const Range next = text_origin_of_tokens(text, (Range){token + 1, token + 2});
            if (next.start >= origin.end)
                break;
            origin.end = next.end;
        }
        const size_t start = utf8_skip(original, position, origin.start - done);
        position = utf8_skip(original, start, origin.end - origin.start);
        done = origin.end;
        add_word(out, str_slice(original, start, position));
        for (int i = 0; i < columns; i++)
            add_tag(out, &taggers[i], origin);
        buffer_push(out, '\n');
    }
    buffer_push(out, '\n');
}

static Tagger tagger_of(const Span *spans, int count) {
    return (Tagger){spans, count > 0 ? spans + count : spans, NULL};
}

void conll_writer_set_gold(ConllWriter *writer, const Examples *gold) {
    writer->gold = gold;
    VECTOR_RESIZE(writer->next, gold->count);
    for (int example = (int)gold->count - 1; example >= 0; example--) {
        const int id = dict_add(&writer->gold_texts, gold->items[example].text);
        if ((size_t)id == writer->first.count)
            VECTOR_PUSH(writer->first, NONE);
        writer->next.items[example] = writer->first.items[id];
        writer->first.items[id] = example;
    }
}

static const Labels *take_gold(ConllWriter *writer, Str text) {
    const int id = dict_find(&writer->gold_texts, text);
    const int example = id != NONE ? writer->first.items[id] : NONE;
    writer->paired += example != NONE;
    writer->unpaired += example == NONE;
    if (example == NONE)
        return NULL;
    writer->first.items[id] = writer->next.items[example];
    return &writer->gold->items[example].labels;
}

void conll_writer_add(ConllWriter *writer, Buffer *out, const ResultHeader *header, const ResultRow *row,
                      Str id) {
    const bool labelled = row->status == ROW_LABELLED;
    const Labels *gold = writer->gold != NULL && labelled ? take_gold(writer, row->text) : NULL;
    if (writer->gold != NULL && gold == NULL)
        return;
    writer->predicted.count = 0;
    for (int i = 0; i < row->slot_count; i++)
        VECTOR_PUSH(writer->predicted, (Span){.label = dict_key(&header->slots, row->slot_labels[i]),
                                              .start = row->slot_starts[i],
                                              .end = row->slot_ends[i]});
    Tagger taggers[] = {gold != NULL ? tagger_of(gold->spans, gold->span_count) : tagger_of(NULL, 0),
                        tagger_of(writer->predicted.items, row->slot_count)};
    if (gold == NULL) {
        add_comment(out, "id", id);
        if (row->intent != NONE)
            add_comment(out, "intent", dict_key(&header->intents, row->intent));
        add_comment(out, labelled ? "text" : "status",
                    labelled ? row->text : str_from(ROW_STATUS_NAMES[row->status]));
    }
    text_set(&writer->text, labelled ? row->text : STR(""));
    add_tokens(&writer->text, out, row->text, gold != NULL ? taggers : taggers + 1, gold != NULL ? 2 : 1);
}

void conll_writer_free(ConllWriter *writer) {
    text_free(&writer->text);
    dict_free(&writer->gold_texts);
    VECTOR_FREE(writer->predicted);
    VECTOR_FREE(writer->first);
    VECTOR_FREE(writer->next);
}
