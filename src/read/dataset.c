#include "read/dataset.h"

#include <inttypes.h>

#include "base/dict.h"
#include "base/log.h"
#include "read/inputs.h"
#include "text/text.h"

enum { WARNINGS_SHOWN = 10, BAD_PERCENT_ALLOWED = 5 };

typedef struct {
    Dataset *dataset;
    Text text;
    int64_t bad, repaired;
    bool uses_markup;
    Error first_bad;
} DatasetLoader;

static void note_bad(DatasetLoader *loader, const char *path, int64_t line, Str reason) {
    if (loader->bad++ == 0)
        error_set(&loader->first_bad, STATUS_FAILED, "%s:%" PRId64 ": %.*s", path, line, STR_ARGS(reason));
    if (loader->bad <= WARNINGS_SHOWN)
        log_warning("%s:%" PRId64 ": row skipped: %.*s", path, line, STR_ARGS(reason));
}

static void add_row(DatasetLoader *loader, const char *path, const Row *row) {
    Arena *arena = &loader->dataset->arena;
    if (row->reason.size > 0) {
        note_bad(loader, path, row->line, row->reason);
        return;
    }
    text_set(&loader->text, row->text);
    if (text_length(&loader->text) == 0)
        return;
    const Labels labels = labels_copy(&row->labels, arena);
    VECTOR_PUSH(loader->dataset->examples,
                (Example){arena_str(arena, row->text), labels, row->slots_known, path, row->line});
    loader->repaired += row->repaired;
}

static bool load_file(DatasetLoader *loader, const char *path, const ReadOptions *options, Error *error) {
    Reader *reader = reader_open(path, -1, options, error);
    if (reader == NULL)
        return false;
    for (Row row; reader_next(reader, &row);) {
        add_row(loader, path, &row);
        loader->uses_markup |= row.marked_up;
    }
    const bool ok = reader_check(reader, error);
    reader_close(reader);
    return ok;
}

/* Inline markup has no way to say "no slots". Where it is in use, a row without any has none; else
 * the data gives only intents. A row that is then left with no label at all is bad. */
static void drop_unlabelled(DatasetLoader *loader) {
    Examples *examples = &loader->dataset->examples;
    size_t kept = 0;
    for (size_t i = 0; i < examples->count; i++) {
        Example example = examples->items[i];
        example.slots_known |= loader->uses_markup;
        if (example.slots_known || example.labels.intent.size > 0)
            examples->items[kept++] = example;
        else
            note_bad(loader, example.path, example.line,
                     STR("it has neither an intent nor slots; add an `intent` column, or name yours with "
                         "--intent-column"));
    }
    examples->count = kept;
}

typedef struct {
    Dict labels, keys;
    StrVector spellings; /* by key, the first */
    int warnings;
} Spellings;

static void check_spelling(Spellings *seen, Text *text, Str label, const Example *example) {
    const int known = dict_count(&seen->labels);
    if (label.size == 0 || dict_add(&seen->labels, label) < known)
        return;
    text_set(text, label);
    Str key = buffer_str(&text->folded);
    key.size -= str_ends_with(key, ".");
    const size_t id = (size_t)dict_add(&seen->keys, key);
    if (id >= seen->spellings.count)
        VECTOR_PUSH(seen->spellings, label);
    else if (++seen->warnings <= WARNINGS_SHOWN)
        log_warning("%s:%" PRId64
                    ": the label \"%s\" is not the same as \"%s\"; spell them alike if it should be",
                    example->path, example->line, label.data, seen->spellings.items[id].data);
}

static void warn_of_spellings(DatasetLoader *loader, bool of_slots) {
    const Examples *examples = &loader->dataset->examples;
    Spellings seen = {0};
    for (size_t i = 0; i < examples->count; i++) {
        const Labels *labels = &examples->items[i].labels;
        for (int span = 0; span < (of_slots ? labels->span_count : 1); span++)
            check_spelling(&seen, &loader->text, of_slots ? labels->spans[span].label : labels->intent,
                           &examples->items[i]);
    }
    dict_free(&seen.labels);
    dict_free(&seen.keys);
    VECTOR_FREE(seen.spellings);
}

static bool judge(const DatasetLoader *loader, const char *name, Error *error) {
    const int64_t good = (int64_t)loader->dataset->examples.count;
    if (loader->bad > 0 &&
        (good == 0 || loader->bad > MAX(1, (good + loader->bad) * BAD_PERCENT_ALLOWED / 100)))
        return FAIL(error,
                    "%" PRId64 " of %" PRId64
                    " labelled rows are bad, more than the %d%% allowed. The first is %s",
                    loader->bad, good + loader->bad, BAD_PERCENT_ALLOWED, loader->first_bad.message);
    if (good == 0)
        return FAIL(error, "%s has no labelled rows with any text; check the path and the format", name);
    if (loader->bad > WARNINGS_SHOWN)
        log_warning("%" PRId64 " bad rows were skipped in all", loader->bad);
    if (loader->repaired > 0)
        log_warning("%s: bytes that are not UTF-8 became U+FFFD in %" PRId64 " row%s", name, loader->repaired,
                    plural(loader->repaired));
    return true;
}

bool dataset_load(Dataset *dataset, const StrVector *names, const ReadOptions *options, Error *error) {
    DatasetLoader loader = {.dataset = dataset};
    ReadOptions labelled = *options;
    StrVector paths = {0};
    labelled.labelled = true;
    bool ok = inputs_expand(names, &dataset->arena, &paths, error);
    for (size_t i = 0; ok && i < paths.count; i++)
        ok = load_file(&loader, paths.items[i].data, &labelled, error);
    if (ok)
        drop_unlabelled(&loader);
    else if (error->status == STATUS_PARTIAL)
        error->status = STATUS_FAILED;
    ok = ok && judge(&loader, names->items[0].data, error);
    for (int of_slots = 0; ok && of_slots < 2; of_slots++)
        warn_of_spellings(&loader, of_slots);
    text_free(&loader.text);
    VECTOR_FREE(paths);
    return ok;
}

void dataset_free(Dataset *dataset) {
    VECTOR_FREE(dataset->examples);
    arena_free(&dataset->arena);
}

void examples_keep_first_intent(Examples *examples) {
    for (size_t i = 0; i < examples->count; i++) {
        Str *intent = &examples->items[i].labels.intent;
        if (!str_starts_with(*intent, "#"))
            intent->size = str_find(*intent, '#');
    }
}

uint64_t examples_hash(const Examples *examples, uint64_t hash) {
    hash = str_hash(STR_OF(examples->count), hash);
    for (size_t i = 0; i < examples->count; i++) {
        const Example *example = &examples->items[i];
        hash = str_hash(example->labels.intent, str_hash(example->text, hash + example->slots_known));
        for (int s = 0; s < example->labels.span_count; s++) {
            const Span *span = &example->labels.spans[s];
            const int place[] = {span->start, span->end, span->loose};
            hash = str_hash(span->label, str_hash(STR_OF(place), hash));
        }
    }
    return hash;
}
