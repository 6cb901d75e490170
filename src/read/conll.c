#include "read/conll.h"

#include "read/spans.h"
#include "text/unicode.h"

enum { TREEBANK_COLUMNS = 10 }; /* of CoNLL-U, whose last one, MISC, is free */

typedef struct {
    Str items[CONLL_COLUMN_LIMIT];
    int count; /* CONLL_COLUMN_LIMIT if there are that many or more */
} Fields;

static void split(Fields *fields, Str line, bool tabs) {
    Str rest = str_trim(line);
    fields->count = 0;
    for (Str field; fields->count < CONLL_COLUMN_LIMIT &&
                    (tabs ? str_next_piece(&rest, '\t', &field) : str_next_word(&rest, &field));)
        if (str_trim(field).size > 0)
            fields->items[fields->count++] = str_trim(field);
    /* Label Studio writes a label with its spaces: "york -X- _ I-to city". */
    if (!tabs && fields->count > 4 && str_is(fields->items[1], "-X-") && tag_is_prefixed(fields->items[3])) {
        fields->items[3] = str_trim(str_after(line, (size_t)(fields->items[3].data - line.data)));
        fields->count = 4;
    }
}

static bool is_document_start(Str line) {
    return str_starts_with(line, "-DOCSTART-");
}

/* The next line of the sample that is neither blank nor a comment. `*first` says if it starts a block. */
static bool next_content(Str *rest, Str *line, bool *first) {
    for (*first = false; str_next_piece(rest, '\n', line); *first |= str_trim(*line).size == 0)
        if (str_trim(*line).size > 0 && line->data[0] != '#' && !is_document_start(*line))
            return true;
    return false;
}

/* A line of one field is an intent, or a tag whose token is a space. */
static void find_width(ConllLayout *layout, Str start) {
    int widths[2][CONLL_COLUMN_LIMIT + 1] = {0};
    int lines = 0;
    int tabbed = 0;
    int blocks = 1;
    bool first = false;
    for (Str line; next_content(&start, &line, &first); lines++) {
        Fields fields;
        for (int tabs = 0; tabs < 2; tabs++) {
            split(&fields, line, tabs);
            widths[tabs][fields.count]++;
        }
        tabbed += fields.count > 1;
        blocks += first;
    }
    layout->tabs = tabbed * 10 > (lines - widths[0][1]) * 9;
    const int *counts = widths[layout->tabs];
    layout->columns = 2;
    for (int width = 3; width < CONLL_COLUMN_LIMIT; width++)
        layout->columns = counts[width] > counts[layout->columns] ? width : layout->columns;
    const int others = lines - counts[layout->columns];
    layout->convincing = counts[layout->columns] > 1 && others <= blocks + lines / 10;
}

/* How many words a number stands for: one for 2, two for 2-3, none for the empty node 2.1. Else NONE. */
static int words_numbered(Str field) {
    const size_t mark = MIN(str_find(field, '-'), str_find(field, '.'));
    int64_t first = 0;
    int64_t last = 0;
    if (!str_to_integer(str_slice(field, 0, mark), &first))
        return NONE;
    if (mark == field.size)
        return 1;
    if (!str_to_integer(str_after(field, mark + 1), &last) || last < 0 || last > INT16_MAX)
        return NONE;
    return field.data[mark] == '.' ? 0 : last > first ? (int)(last - first + 1) : NONE;
}

/* MISC may hold a tag among other things: SpaceAfter=No|NER=B-city. */
static Str tag_in_misc(Str field) {
    for (Str item; str_next_piece(&field, '|', &item);) {
        const size_t equals = str_find(item, '=');
        const Str key = str_slice(item, 0, equals);
        const Str value = equals < item.size ? str_after(item, equals + 1) : item;
        if (equals < item.size && name_is_among(key, "ner ne slot") && value.size > 0)
            return value;
        if ((equals == item.size || name_is_among(key, "name tag entity")) && tag_is_certain(value))
            return value;
    }
    return STR("_");
}

typedef struct {
    int filled, certain, prefixed, numbers, characters, unspaced, changes;
    Str last;
} ColumnTally;

static void count_field(ColumnTally *tally, Str field, bool first) {
    size_t position = 0;
    const int32_t code = utf8_next(field, &position);
    tally->filled += !str_is(field, "_");
    tally->certain += tag_is_certain(field);
    tally->prefixed += tag_is_prefixed(field);
    tally->numbers += words_numbered(field) != NONE;
    tally->characters += position == field.size;
    tally->unspaced += unicode_class(code) == CHARACTER_UNSPACED;
    tally->changes += (!first && tally->last.size > 0 && !str_equal(field, tally->last)) ||
                      str_is(field, "_") || str_is(field, "-X-");
    tally->last = field;
}

static int count_fields(const ConllLayout *layout, Str start, ColumnTally *tallies) {
    int tokens = 0;
    bool first = false;
    for (Str line; next_content(&start, &line, &first);) {
        Fields fields;
        split(&fields, line, layout->tabs);
        tokens += fields.count == layout->columns;
        for (int i = 0; i < fields.count && fields.count == layout->columns; i++)
            count_field(&tallies[i],
                        i == TREEBANK_COLUMNS - 1 && fields.count == TREEBANK_COLUMNS
                            ? tag_in_misc(fields.items[i])
                            : fields.items[i],
                        first);
    }
    return tokens;
}

static bool is_treebank(const ConllLayout *layout) {
    return layout->numbered && layout->columns == TREEBANK_COLUMNS;
}

/* Most of its columns are grammar, and it need have no tags at all. */
static ConllLayout treebank_layout(ConllLayout layout, const ColumnTally *tallies, int tokens) {
    layout.word = 1;
    layout.tag = tallies[TREEBANK_COLUMNS - 1].filled > 0 ? TREEBANK_COLUMNS - 1 : NONE;
    for (int i = TREEBANK_COLUMNS - 2; i > layout.word && layout.tag == NONE; i--)
        layout.tag = tallies[i].certain * 2 > tokens ? i : NONE;
    layout.prefixed = true;
    layout.characters = tallies[1].unspaced > 0 && tallies[1].characters * 20 >= tokens * 19;
    return layout;
}

/* The tags are in the last column that looks most like them, and the words in the first other one that
 * is not a count. A further column that is the same all through each utterance is its intent. */
ConllLayout conll_layout(Str start) {
    enum { TOKENS_FOR_INTENT = 20 };
    ConllLayout layout = {.word = NONE, .intent = NONE};
    ColumnTally tallies[CONLL_COLUMN_LIMIT] = {0};
    find_width(&layout, start);
    const int tokens = count_fields(&layout, start, tallies);
    layout.numbered = layout.columns > 2 && tallies[0].numbers * 10 > tokens * 9;
    if (is_treebank(&layout))
        return treebank_layout(layout, tallies, tokens);
    for (int i = 0; i < layout.columns; i++)
        layout.tag = tallies[i].certain * 10 >= tallies[layout.tag].certain * 9 ? i : layout.tag;
    for (int i = 0; i < layout.columns; i++) {
        const bool is_count = tallies[i].numbers * 10 > tokens * 9 && i + 2 < layout.columns;
        if (i != layout.tag && layout.word == NONE && !is_count)
            layout.word = i;
        else if (i != layout.tag && !is_count && tallies[i].changes == 0 && tokens >= TOKENS_FOR_INTENT &&
                 tallies[i].certain == 0)
            layout.intent = i;
    }
    const ColumnTally *tags = &tallies[layout.tag];
    const ColumnTally *words = &tallies[MAX(layout.word, 0)];
    layout.prefixed = tags->prefixed > 0 && tags->prefixed >= tokens - tags->certain;
    layout.characters = words->unspaced > 0 && words->characters * 20 >= tokens * 19;
    layout.convincing &= tags->certain * 10 >= tokens * 3;
    return layout;
}

static ConllLine treebank_token(const ConllLayout *layout, const Fields *fields) {
    const Str misc = fields->items[TREEBANK_COLUMNS - 1];
    const Str tag = layout->tag == TREEBANK_COLUMNS - 1 ? tag_in_misc(misc)
                    : layout->tag != NONE               ? fields->items[layout->tag]
                                                        : STR("_");
    return (ConllLine){.kind = CONLL_TOKEN,
                       .word = fields->items[layout->word],
                       .tag = str_is(tag, "_") ? STR("O") : tag,
                       .glued = str_search(misc, "SpaceAfter=No") < misc.size};
}

/* # is a token too, where the line has the columns of one. */
ConllLine conll_line(const ConllLayout *layout, Str line) {
    Fields fields;
    split(&fields, line, layout->tabs && str_find(str_trim(line), '\t') < str_trim(line).size);
    if (fields.count == 0 || is_document_start(line))
        return (ConllLine){.kind = CONLL_BLANK};
    const bool is_hash = line.data[0] == '#';
    const int parts =
        layout->numbered && fields.count > layout->word ? words_numbered(fields.items[0]) : NONE;
    if (parts == 0)
        return (ConllLine){.kind = CONLL_COMMENT};
    if (parts > 1)
        return (ConllLine){.kind = CONLL_MULTIWORD,
                           .word = fields.items[layout->word],
                           .tag = is_treebank(layout) && fields.count == TREEBANK_COLUMNS
                                      ? treebank_token(layout, &fields).tag
                                      : STR("O"),
                           .parts = parts,
                           .glued = str_search(line, "SpaceAfter=No") < line.size};
    if (is_treebank(layout) && fields.count == TREEBANK_COLUMNS && parts == 1)
        return treebank_token(layout, &fields);
    if (!is_treebank(layout) && fields.count == layout->columns) {
        const Str written = fields.items[layout->tag];
        const Str tag =
            layout->numbered && (str_is(written, "_") || str_is(written, "*")) ? STR("O") : written;
        const Str intent = layout->intent != NONE ? fields.items[layout->intent] : STR("");
        if (tag_is_certain(tag) || (!layout->prefixed && !(is_hash && str_find(line, '=') < line.size)))
            return (ConllLine){
                .kind = CONLL_TOKEN, .word = fields.items[layout->word], .tag = tag, .intent = intent};
    }
    if (fields.count == 1 && layout->columns == 2 && tag_is_certain(fields.items[0]) &&
        ascii_is_space(line.data[layout->tag == 0 ? line.size - 1 : 0]))
        return (ConllLine){.kind = CONLL_TOKEN, .tag = fields.items[0]};
    return (ConllLine){.kind = is_hash ? CONLL_COMMENT : CONLL_OTHER};
}
