/* A folder of parallel files: words in seq.in, their tags in seq.out, and intents in label. Either
 * of the last two may be missing. The path of seq.in stands for the folder. */
#include "base/file.h"
#include "read/spans.h"

enum { TAGS, INTENTS, COMPANIONS };

static const char *const COMPANION_NAMES[COMPANIONS] = {"seq.out", "label"};

typedef struct {
    Source *sources[COMPANIONS];
} Companions;

static bool open_seq(Reader *reader, Error *error) {
    Companions *companions = reader->state = NEW(Companions);
    bool ok = true;
    for (int i = 0; ok && i < COMPANIONS && reader->options.labelled; i++) {
        char *path = path_beside(reader->path, str_from(COMPANION_NAMES[i]));
        ok = (i == TAGS && spans_are_unwanted(reader)) ||
             companion_open(reader, path, &companions->sources[i], error);
        free(path);
    }
    return ok;
}

/* Files of different lengths may be out of step anywhere, so none of their rows can be trusted. */
static bool fail_length(Reader *reader, int companion, const char *comparison) {
    return reader_fail(reader, reader->line - 1,
                       "%s beside it has %s lines; the files must have one line for each utterance",
                       COMPANION_NAMES[companion], comparison);
}

static bool check_ends(Reader *reader, const Companions *companions) {
    for (int i = 0; i < COMPANIONS; i++) {
        const char *fault = NULL;
        for (Str line; companions->sources[i] != NULL && source_line(companions->sources[i], &line, &fault);)
            if (str_trim(line).size > 0)
                return fail_length(reader, i, "more");
    }
    return false;
}

static bool next_utterance(Reader *reader) {
    const Companions *companions = reader->state;
    Str words;
    if (!reader_line(reader, &words))
        return check_ends(reader, companions);
    for (int i = 0; !reader->skimming && i < COMPANIONS; i++) {
        Str line = STR("");
        const char *fault = NULL;
        if (companions->sources[i] == NULL)
            continue;
        if (!source_line(companions->sources[i], &line, &fault) && str_trim(words).size > 0)
            return fail_length(reader, i, "fewer");
        if (fault != NULL)
            reader_reject(reader, "in %s, %s", COMPANION_NAMES[i], fault);
        else if (i == TAGS)
            spans_from_tags(reader, reader_repair(reader, line));
        else
            reader->intent = reader_repair(reader, line);
    }
    return true;
}

static void close_seq(void *state) {
    Companions *companions = state;
    for (int i = 0; i < COMPANIONS; i++)
        source_close(companions->sources[i]);
    free(companions);
}

const Format FORMAT_SEQ = {.name = "seq",
                           .suffixes = "seq.in",
                           .open = open_seq,
                           .next = next_utterance,
                           .close = close_seq,
                           .skims = true};
