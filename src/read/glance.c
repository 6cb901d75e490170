#include "read/glance.h"

#include "base/utf8.h"
#include "read/format.h"

/* All that there is to show of a file without rows. */
static void take_start(Glance *glance, const char *path, const ReadOptions *options) {
    enum { START_BYTES = 400 };
    Error error;
    Source *source = source_open(path, -1, options->encoding, &error);
    if (source == NULL)
        return;
    const Str start = source_sample(source, SAMPLE_BYTES);
    const Format *format = format_detect(path, start, options, &error);
    if (format != NULL) {
        Buffer text = {0};
        utf8_repair(&text, str_slice(start, 0, format->is_binary ? 0 : MIN(start.size, START_BYTES)));
        glance->format = glance->format.size > 0 ? glance->format : str_from(format->name);
        glance->start = arena_str(&glance->arena, buffer_str(&text));
        VECTOR_FREE(text);
    }
    source_close(source);
}

static void take_rows(Glance *glance, Reader *reader, Batch *rows) {
    reader->role_names = glance->roles;
    while (rows->rows < GLANCE_ROWS && reader_next(reader, rows)) {
    }
}

/* A log has no labels, so what is wrong with it as training data is no fault. */
static void take_examples(Glance *glance, const char *path, ReadOptions options) {
    Error error;
    options.labelled = true;
    Reader *reader = reader_open(path, -1, &options, &error);
    if (reader != NULL) {
        take_rows(glance, reader, &glance->examples);
        glance->notes.count = 0;
        reader->guessed_shape = false;
        reader_conclude(reader, &glance->notes, &error);
    } else if (options.intent_column != NULL || options.slots_column != NULL ||
               options.reason_column != NULL) {
        glance->error = error;
    }
    reader_close(reader);
}

void glance_take(Glance *glance, const char *path, const ReadOptions *options) {
    ReadOptions peeking = *options;
    peeking.is_peeking = true;
    *glance = (Glance){0};
    Reader *reader = reader_open(path, -1, &peeking, &glance->error);
    if (reader != NULL) {
        take_rows(glance, reader, &glance->rows);
        glance->is_whole = glance->rows.rows < GLANCE_ROWS || !reader_next(reader, NULL);
        glance->format = str_from(reader->format->name);
        glance->encoding = str_from(reader->encoding);
        glance->shape = arena_str(&glance->arena, buffer_str(&reader->shape));
        reader->guessed_shape = false;
        if (reader_conclude(reader, &glance->notes, &glance->error))
            take_examples(glance, path, peeking);
    }
    reader_close(reader);
    if (glance->error.status == STATUS_FAILED)
        batch_clear(&glance->rows);
    if (glance->error.status != STATUS_OK && glance->rows.rows == 0)
        take_start(glance, path, options);
}

void glance_free(Glance *glance) {
    for (Role role = 0; role < ROLE_COUNT; role++)
        VECTOR_FREE(glance->roles[role]);
    batch_free(&glance->rows);
    batch_free(&glance->examples);
    VECTOR_FREE(glance->notes);
    arena_free(&glance->arena);
}
