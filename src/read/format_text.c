/* Plain text: one utterance a line. */
#include "read/spans.h"

#include "read/fields.h"

/* As fastText has them, and doccano for it: __label__pay before the words, or after them. */
static void take_classes(Reader *reader) {
    static const char MARK[] = "__label__";
    if (str_search(reader->text, MARK) == reader->text.size)
        return;
    JsonMaker words = json_make(&reader->arena, JSON_ARRAY);
    JsonMaker classes = json_make(&reader->arena, JSON_ARRAY);
    for (Str rest = reader->text, word; str_next_word(&rest, &word);)
        if (str_starts_with(word, MARK))
            json_add_text(&classes, "", JSON_STRING, str_after(word, strlen(MARK)));
        else
            json_add_text(&words, "", JSON_STRING, word);
    reader->text = field_text(words.root, ' ', &reader->arena);
    reader->intent = field_text(classes.root, '#', &reader->arena);
}

static bool next_line(Reader *reader) {
    Str line;
    if (!reader_line(reader, &line))
        return false;
    if (!reader->skimming && reader->options.labelled) {
        take_classes(reader);
        spans_from_markup(reader, MARKUP_ANY);
    }
    return true;
}

const Format FORMAT_TEXT = {
    .name = "text", .suffixes = ".txt .text", .next = next_line, .skims = true, .is_lined = true};
