/* One utterance a line: words, a tab, and a tag for each word. The words may stand between BOS and EOS,
 * and then the tag of EOS is the intent. Without them, one more tag or a third field is. spaCy's form joins
 * each word to its tags: oslo|NNP|B-city. */
#include "read/spans.h"

static Str take_last_word(Str *text) {
    *text = str_trim(*text);
    size_t start = text->size;
    while (start > 0 && !ascii_is_space(text->data[start - 1]))
        start--;
    const Str word = str_after(*text, start);
    *text = str_trim(str_slice(*text, 0, start));
    return word;
}

/* Where the words end. An editor may have turned the tab into spaces. */
static size_t words_end(Str line) {
    const size_t tab = str_find(line, '\t');
    const size_t marker = str_search(line, " EOS ");
    return tab == line.size && marker < line.size ? marker + 4 : tab;
}

static Str joined_tag(Str word) {
    const char *bar = memrchr(word.data, '|', word.size);
    return bar != NULL && word.data[0] != '|' ? str_after(word, (size_t)(bar + 1 - word.data)) : STR("");
}

static bool has_joined_tags(Str line) {
    bool found = false;
    for (Str word; str_next_word(&line, &word); found = true)
        if (!tag_is_certain(joined_tag(word)))
            return false;
    return found;
}

static void read_joined(Reader *reader, Str line) {
    JsonMaker words = json_make(&reader->arena, JSON_ARRAY);
    JsonMaker tags = json_make(&reader->arena, JSON_ARRAY);
    for (Str word; str_next_word(&line, &word);) {
        json_add_text(&words, "", JSON_STRING, str_slice(word, 0, str_find(word, '|')));
        json_add_text(&tags, "", JSON_STRING, joined_tag(word));
    }
    reader->text = field_text(words.root, ' ', &reader->arena);
    if (reader->options.labelled)
        spans_from_tags(reader, field_text(tags.root, ' ', &reader->arena));
}

static bool recognise(Str start, const ReadOptions *options) {
    (void)options;
    const Str text = str_trim(start);
    const Str line = str_slice(text, 0, str_find(text, '\n'));
    const Str words = str_trim(str_slice(line, 0, words_end(line)));
    Str tags = str_trim(str_after(line, words_end(line)));
    int certain = 0;
    for (Str tag; str_next_word(&tags, &tag) && tag_is_certain(tag);)
        certain++;
    return str_starts_with(words, "BOS ") ? str_ends_with(words, " EOS") && certain > 0
                                          : certain > 2 && certain == words_count(words);
}

static void read_labels(Reader *reader, Str tags, bool marked) {
    const size_t tab = str_find(tags, '\t');
    const int words = words_count(reader->text);
    Str first;
    if (tab < tags.size && words_count(str_slice(tags, 0, tab)) >= words) {
        reader->intent = str_after(tags, tab);
        tags.size = tab;
    }
    const int spare = words_count(tags) - words;
    Str rest = tags;
    const Str last = take_last_word(&rest);
    if (spare == 1 + marked && (marked || !tag_is_certain(last))) {
        reader->intent = tag_is_certain(last) ? reader->intent : last;
        tags = rest;
        if (marked)
            str_next_word(&tags, &first);
    }
    spans_from_tags(reader, tags);
}

/* Only for a line whose markers would otherwise be lost. */
static Str with_plain_spaces(Reader *reader, Str line) {
    reader->scratch.count = 0;
    for (size_t end; (end = str_search(line, "\xC2\xA0")) < line.size; line = str_after(line, end + 2)) {
        buffer_append(&reader->scratch, str_slice(line, 0, end));
        buffer_push(&reader->scratch, ' ');
    }
    buffer_append(&reader->scratch, line);
    return arena_str(&reader->arena, buffer_str(&reader->scratch));
}

static bool next_line(Reader *reader) {
    Str line;
    if (!reader_line(reader, &line))
        return false;
    if (reader->skimming || reader->fault.size > 0)
        return true;
    if (has_joined_tags(line)) {
        read_joined(reader, line);
        return true;
    }
    line = str_trim(str_starts_with(line, "BOS\xC2\xA0") ? with_plain_spaces(reader, line) : line);
    const Str words = str_trim(str_slice(line, 0, words_end(line)));
    const bool marked = str_starts_with(words, "BOS ") && str_ends_with(words, " EOS");
    reader->text = marked ? str_trim(str_slice(words, 3, words.size - 3)) : words;
    if (reader->options.labelled)
        read_labels(reader, str_trim(str_after(line, words_end(line))), marked);
    return true;
}

const Format FORMAT_IOB = {.name = "iob",
                           .suffixes = ".iob",
                           .claims = ".txt .tsv",
                           .recognise = recognise,
                           .next = next_line,
                           .skims = true};
