#include "read/notes.h"

#include "base/log.h"

/* A note starts with its file and ends with its remedy, by which its kind is known. */
static Str kind_of(Str note) {
    enum { KIND_BYTES = 24 };
    return str_after(note, note.size - MIN(note.size, KIND_BYTES));
}

void notes_merge(Buffer *notes, Str lines) {
    const size_t earlier = notes->count;
    for (Str note; str_next_piece(&lines, '\n', &note) && note.size > 0;)
        if (earlier == 0 || memmem(notes->items, earlier, kind_of(note).data, kind_of(note).size) == NULL)
            buffer_printf(notes, "%.*s\n", STR_ARGS(note));
}

void notes_log(NoteLog *log, Str lines) {
    enum { WARNINGS_A_KIND = 5 };
    for (Str note; str_next_piece(&lines, '\n', &note) && note.size > 0;) {
        const size_t kind = (size_t)dict_add(&log->kinds, kind_of(note));
        if (kind == log->counts.count)
            VECTOR_PUSH(log->counts, 0);
        const int earlier = log->counts.items[kind]++;
        if (str_starts_with(note, NOTE_REMARK) && earlier == 0)
            log_info("%.*s", STR_ARGS(str_after(note, strlen(NOTE_REMARK))));
        else if (!str_starts_with(note, NOTE_REMARK) && earlier < WARNINGS_A_KIND)
            log_warning("%.*s", STR_ARGS(note));
        else
            log->hidden += !str_starts_with(note, NOTE_REMARK);
    }
}

void notes_end(NoteLog *log) {
    if (log->hidden > 0)
        log_warning("%d more warning%s of those kinds; `retag peek` shows each file's", log->hidden,
                    plural(log->hidden));
    dict_free(&log->kinds);
    VECTOR_FREE(log->counts);
}
