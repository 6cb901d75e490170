/* CoNLL: a token a line, and a blank line after each row. With gold data each line is `token gold predicted`,
 * with no comments, as conlleval wants. A row is then paired with the first unused example that has its text,
 * and left out if there is none. */
#include <inttypes.h>

#include "base/log.h"
#include "write/format.h"

typedef struct {
    Text text;
    Dict gold_texts;
    IntVector first, next; /* by text, its first unused example; by example, the next with its text */
    int64_t paired, unpaired;
    bool met_spaced_label;
} ConllWriter;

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

static Tagger tagger_of(const Batch *batch, ColumnSet set, int row, Arena *arena) {
    const Labels labels = batch_labels(batch, set, row, arena);
    return (Tagger){labels.spans, labels.spans + labels.span_count, NULL};
}

static bool index_gold(Writer *writer, Error *error) {
    ConllWriter *conll = writer->state = NEW(ConllWriter);
    const Batch *gold = writer->options->gold;
    (void)error;
    VECTOR_RESIZE(conll->next, gold != NULL ? gold->rows : 0);
    for (int example = (int)conll->next.count - 1; gold != NULL && example >= 0; example--) {
        const int id = dict_add(&conll->gold_texts, batch_text(gold, COLUMN_TEXT, example));
        if ((size_t)id == conll->first.count)
            VECTOR_PUSH(conll->first, NONE);
        conll->next.items[example] = conll->first.items[id];
        conll->first.items[id] = example;
    }
    return true;
}

static int take_gold(ConllWriter *conll, Str text) {
    const int id = dict_find(&conll->gold_texts, text);
    const int example = id != NONE ? conll->first.items[id] : NONE;
    conll->paired += example != NONE;
    conll->unpaired += example == NONE;
    if (example != NONE)
        conll->first.items[id] = conll->next.items[example];
    return example;
}

static bool write_row(Writer *writer, const Batch *batch, int row, Error *error) {
    ConllWriter *conll = writer->state;
    const Batch *gold = writer->options->gold;
    const Str text = batch_text(batch, COLUMN_TEXT, row);
    const Str intent = batch_intent(batch, SET_PREDICTED, row);
    const bool labelled = batch_integer(batch, COLUMN_STATUS, row) == ROW_LABELLED;
    Tagger taggers[2] = {[1] = tagger_of(batch, SET_PREDICTED, row, &writer->arena)};
    (void)error;
    if (gold != NULL) {
        const int example = labelled ? take_gold(conll, text) : NONE;
        if (example == NONE)
            return true;
        taggers[0] = tagger_of(gold, SET_GOLD, example, &writer->arena);
    } else {
        add_comment(&writer->out, "id", batch_row_id(batch, row, &writer->arena));
        if (intent.size > 0)
            add_comment(&writer->out, "intent", intent);
        add_comment(&writer->out, labelled ? "text" : "status",
                    labelled ? text : batch_name(batch, COLUMN_STATUS, row));
    }
    for (const Span *span = taggers[1].span;
         gold == NULL && span != taggers[1].end && !conll->met_spaced_label; span++)
        if ((conll->met_spaced_label = str_find(span->label, ' ') < span->label.size))
            log_warning("a CoNLL tag cannot hold a space, so labels such as \"%.*s\" get _ for it; export as "
                        "JSON Lines or CSV to keep them",
                        STR_BRIEF(span->label));
    text_set(&conll->text, labelled ? text : STR(""));
    add_tokens(&conll->text, &writer->out, text, gold != NULL ? taggers : taggers + 1, gold != NULL ? 2 : 1);
    return true;
}

static bool finish(Writer *writer, bool whole, Error *error) {
    ConllWriter *conll = writer->state;
    const bool ok =
        whole && (conll->unpaired == 0 || conll->paired > 0 ||
                  FAIL(error, "no row has the text of a row of the gold data; annotate that same data"));
    if (ok && conll->unpaired > 0)
        log_warning("%" PRId64 " row%s left out, for want of gold data with the same text", conll->unpaired,
                    conll->unpaired == 1 ? " is" : "s are");
    text_free(&conll->text);
    dict_free(&conll->gold_texts);
    VECTOR_FREE(conll->first);
    VECTOR_FREE(conll->next);
    free(conll);
    return ok;
}

const WriteFormat WRITE_CONLL = {
    .name = "conll", .suffixes = ".conll .bio", .start = index_gold, .write = write_row, .finish = finish};
