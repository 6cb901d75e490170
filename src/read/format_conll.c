/* CoNLL: a token a line, and a blank line after each utterance. The intent is a comment, the last or
 * first line, a column, or a line of a file beside it. */
#include <inttypes.h>

#include "read/conll.h"
#include "read/header.h"
#include "read/inputs.h"
#include "read/spans.h"
#include "text/unicode.h"

typedef struct {
    Str word, tag;
    bool glued;     /* no space follows it */
    int start, end; /* in the row's text */
} Word;

typedef struct {
    ConllLayout layout;
    Source *intents; /* or NULL */
    Buffer block;
    VECTOR(Word) words;
} Conll;

/* Several names, and no tag among them. */
static bool is_header(Str text) {
    Str line = str_slice(text, 0, str_find(text, '\n'));
    int words = 0;
    for (Str word; str_next_word(&line, &word); words++)
        if (tag_is_certain(word) || (words == 0 && word.data[0] == '#'))
            return false;
    return words > 0;
}

/* A table of short utterances and their tags looks much the same, but for its header. */
static bool recognise(Str start, const ReadOptions *options) {
    const ConllLayout layout = conll_layout(start);
    if (!layout.convincing || options->header != NULL)
        return false;
    const Header header = header_find(start, '\t', options);
    const Str text = str_trim(str_after(start, header.start));
    return header.columns < 2 || !is_header(text) || (!header.found && !layout.prefixed);
}

/* For data.conll: data.conll.intent, data.intent, and so on. */
static bool open_intents(Reader *reader, Conll *conll, Error *error) {
    const Str name = input_bare_name(reader->path);
    const char *dot = memrchr(name.data, '.', name.size);
    const size_t sizes[] = {name.size, dot != NULL ? (size_t)(dot - name.data) : name.size};
    bool ok = true;
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        for (Str rest = STR(INTENT_SUFFIXES), suffix; ok && str_next_word(&rest, &suffix);) {
            const int size = (int)((size_t)(name.data - reader->path) + sizes[i]);
            const Str path = arena_printf(&reader->arena, "%.*s%.*s", size, reader->path, STR_ARGS(suffix));
            ok = companion_open(reader, path.data, &conll->intents, error);
        }
    return ok;
}

static bool open_conll(Reader *reader, Error *error) {
    Conll *conll = reader->state = NEW(Conll);
    conll->layout = conll_layout(source_sample(reader->source, SAMPLE_BYTES));
    return !reader->options.labelled || open_intents(reader, conll, error);
}

/* Gathers the lines up to a blank one. False if none is left. */
static bool read_block(Reader *reader, Conll *conll) {
    const char *fault = NULL;
    conll->block.count = 0;
    for (Str line; source_line(reader->source, &line, &fault);) {
        const bool blank = conll_line(&conll->layout, line).kind == CONLL_BLANK;
        reader->first_line = conll->block.count == 0 ? reader->line : reader->first_line;
        reader->line++;
        if (blank && conll->block.count > 0)
            break;
        if (fault != NULL || conll->block.count > RECORD_LIMIT)
            reader_reject(reader, "%s",
                          fault != NULL ? fault
                                        : "the utterance is longer than 1 MiB; put a blank line after each");
        if (!blank && conll->block.count <= RECORD_LIMIT) {
            buffer_append(&conll->block, conll->block.count > 0 ? STR("\n") : STR(""));
            buffer_append(&conll->block, line);
        }
    }
    return conll->block.count > 0;
}

/* "# key = value" or "# key: value". */
static void read_comment(Reader *reader, Str line, Str *text, bool *marked) {
    const size_t mark = MIN(str_find(line, '='), str_find(line, ':'));
    const Str key = str_trim(str_slice(line, 1, mark));
    const Str value = str_trim(str_after(line, MIN(mark + 1, line.size)));
    if (str_equal_caseless(key, STR("intent")) || str_equal_caseless(key, STR("label")))
        reader->intent = value;
    else if (str_equal_caseless(key, STR("id")) || str_equal_caseless(key, STR("sent_id")))
        reader->id = value;
    else if (str_equal_caseless(key, STR("text")))
        *text = value;
    *marked |= reader->id.size > 0;
}

/* The last words are those of a multiword token. They stay if they spell it, as "ca" and "n't" do. Otherwise,
 * or if only it has a tag, it takes their place, with the first tag that is not O: "de" and "le" become "du".
 */
static void join_parts(Conll *conll, const ConllLine *token) {
    Word *parts = conll->words.items + conll->words.count - token->parts;
    const bool is_tagged = !str_is(token->tag, "O");
    Word whole = {.word = token->word, .tag = token->tag};
    Str rest = token->word;
    bool spelt = true;
    bool are_outside = true;
    for (Word *part = parts; part < parts + token->parts; part++) {
        const Str start = str_slice(rest, 0, MIN(part->word.size, rest.size));
        spelt &= str_equal(start, part->word);
        rest = str_after(rest, start.size);
        part->glued = true;
        are_outside &= str_is(part->tag, "O");
        whole.tag = str_is(whole.tag, "O") ? part->tag : whole.tag;
    }
    if (!spelt || rest.size > 0 || (is_tagged && are_outside)) {
        conll->words.count -= (size_t)token->parts - 1;
        parts[0] = whole;
    }
    VECTOR_LAST(conll->words).glued = token->glued;
}

/* False if the block is only a remark. */
static bool read_lines(Reader *reader, Conll *conll, Str *text) {
    bool is_row = false;
    bool has_intent_line = false;
    int64_t number = reader->first_line;
    ConllLine multiword = {0};
    int awaited = 0; /* of its parts */
    conll->words.count = 0;
    for (Str rest = reader->text, line; str_next_piece(&rest, '\n', &line); number++) {
        const ConllLine parts = conll_line(&conll->layout, line);
        const bool at_edge = rest.data == NULL || conll->words.count == 0;
        is_row |= parts.kind != CONLL_COMMENT;
        if (parts.kind == CONLL_TOKEN) {
            VECTOR_PUSH(conll->words, (Word){.word = parts.word, .tag = parts.tag, .glued = parts.glued});
            reader->intent = reader->intent.size > 0 ? reader->intent : parts.intent;
            if (awaited > 0 && --awaited == 0)
                join_parts(conll, &multiword);
        } else if (parts.kind == CONLL_MULTIWORD) {
            multiword = parts;
            awaited = parts.parts;
        } else if (parts.kind == CONLL_COMMENT) {
            read_comment(reader, line, text, &is_row);
        } else if (at_edge && !has_intent_line && words_count(line) == 1 && reader->intent.size == 0 &&
                   conll->intents == NULL) {
            reader->intent = line;
            has_intent_line = true;
        } else {
            reader_reject(reader, "line %" PRId64 ", \"%.*s\", is not a word and its tag in %d columns",
                          number, STR_BRIEF(line), conll->layout.columns);
        }
    }
    if (has_intent_line && conll->words.count == 0)
        reader_reject(reader, "the utterance has no line with a word and its tag");
    return is_row;
}

/* Finds the words in the text that a comment gives. Only what the tokeniser drops may lie between. */
static bool align_words(Conll *conll, Str text) {
    size_t position = 0;
    int length = 0;
    for (Word *word = conll->words.items; word < conll->words.items + conll->words.count; word++) {
        while (
            !str_equal(word->word, str_slice(text, position, MIN(position + word->word.size, text.size)))) {
            if (position == text.size || !unicode_is_blank(utf8_next(text, &position)))
                return false;
            length++;
        }
        position += word->word.size;
        word->start = length;
        word->end = length += utf8_length(word->word);
    }
    while (position < text.size)
        if (!unicode_is_blank(utf8_next(text, &position)))
            return false;
    return true;
}

static bool needs_space(const Conll *conll, Str before, Str word) {
    size_t start = 0;
    if (before.size == 0 || word.size == 0)
        return before.size > 0;
    return !conll->layout.characters &&
           (unicode_class(utf8_before(before, before.size)) != CHARACTER_UNSPACED ||
            unicode_class(utf8_next(word, &start)) != CHARACTER_UNSPACED);
}

static Str join_words(Reader *reader, Conll *conll) {
    Buffer *text = &reader->scratch;
    int length = 0;
    text->count = 0;
    for (Word *word = conll->words.items; word < conll->words.items + conll->words.count; word++) {
        if (needs_space(conll, buffer_str(text), word->word) && !word[-1].glued) {
            buffer_push(text, ' ');
            length++;
        }
        buffer_append(text, word->word);
        word->start = length;
        word->end = length += utf8_length(word->word);
    }
    return arena_str(&reader->arena, buffer_str(text));
}

/* Files of different lengths may be out of step anywhere, so none of their rows can be trusted. */
static bool take_intent(Reader *reader, const Conll *conll, bool has_row) {
    const char *fault = NULL;
    Str line = STR("");
    while (str_trim(line).size == 0 && source_line(conll->intents, &line, &fault)) {
    }
    if ((str_trim(line).size > 0) != has_row)
        return reader_fail(reader, reader->line - 1,
                           "the file of intents beside it has %s lines; it must have one for each utterance",
                           has_row ? "fewer" : "more");
    if (has_row)
        reader->intent = reader_repair(reader, line);
    return true;
}

static void add_spans(Reader *reader, const Conll *conll) {
    bool open = false;
    reader->slots_known = true;
    for (const Word *word = conll->words.items; word < conll->words.items + conll->words.count; word++)
        spans_add_tag(reader, word->tag, word->start, word->end, &open);
}

static bool next_utterance(Reader *reader) {
    Conll *conll = reader->state;
    Str text = STR("");
    VECTOR_RESERVE(conll->words, 1);
    if (!read_block(reader, conll)) {
        if (conll->intents != NULL)
            take_intent(reader, conll, false);
        return false;
    }
    reader->text = reader_repair(reader, buffer_str(&conll->block));
    reader->left_out = !read_lines(reader, conll, &text);
    if (!reader->left_out && conll->intents != NULL && !take_intent(reader, conll, true))
        return false;
    if (reader->fault.size > 0)
        return true;
    reader->text = text.size > 0 && align_words(conll, text) ? text : join_words(reader, conll);
    if (reader->options.labelled && conll->layout.tag != NONE)
        add_spans(reader, conll);
    return true;
}

static void close_conll(void *state) {
    Conll *conll = state;
    source_close(conll->intents);
    VECTOR_FREE(conll->block);
    VECTOR_FREE(conll->words);
    free(conll);
}

const Format FORMAT_CONLL = {.name = "conll",
                             .suffixes = ".conll .conllu .conllup .bio .bioes .bmes",
                             .claims = ".txt .tsv .iob",
                             .recognise = recognise,
                             .open = open_conll,
                             .next = next_utterance,
                             .close = close_conll};
