#include "read/dataset.h"

#include <inttypes.h>

#include "base/log.h"
#include "batch/calls.h"
#include "batch/copy.h"
#include "read/around.h"
#include "read/cutter.h"
#include "read/inputs.h"
#include "text/text.h"

enum { WARNINGS_SHOWN = 10, BAD_PERCENT_ALLOWED = 5 };

typedef struct {
    Batch *examples;
    Batch row; /* the one at hand */
    Text text;
    int64_t bad, repaired;
    int64_t blank;   /* rows with a label and no text */
    int64_t divided; /* calls with several reasons */
    bool uses_markup, whole_calls, with_speakers;
    Error first_bad, first_blank;
} DatasetLoader;

static void note_bad(DatasetLoader *loader, const Batch *batch, int row, Str reason) {
    const Str place = batch_row_place(batch, row, &loader->row.arena);
    if (loader->bad++ == 0)
        error_set(&loader->first_bad, STATUS_FAILED, "%s: %.*s", place.data, STR_ARGS(reason));
    if (loader->bad <= WARNINGS_SHOWN)
        log_warning("%s: row skipped: %.*s", place.data, STR_ARGS(reason));
}

static void add_row(DatasetLoader *loader) {
    Batch *row = &loader->row;
    if (batch_is_rejected(row, 0)) {
        note_bad(loader, row, 0, batch_text(row, COLUMN_FAULT, 0));
        return;
    }
    text_set(&loader->text, batch_text(row, COLUMN_TEXT, 0));
    if (text_length(&loader->text) == 0 && !(loader->whole_calls && batch_in_call(row, 0))) {
        if (batch_intent(row, SET_GOLD, 0).size > 0 && loader->blank++ == 0)
            error_set(&loader->first_blank, STATUS_OK, "%s", batch_row_place(row, 0, &row->arena).data);
        return;
    }
    if (text_length(&loader->text) == 0)
        batch_set_integer(row, COLUMN_CONTEXT, 0, true);
    batch_set_integer(row, COLUMN_PLACE, 0, loader->examples->rows);
    const Json *queued = batch_pointer(row, COLUMN_FIELDS, 0);
    batch_clear_column(row, COLUMN_FIELDS);
    if (queued != NULL)
        around_append_call(loader->examples, row, queued, loader->with_speakers);
    else
        batch_append_all(loader->examples, row);
    loader->repaired += batch_integer(row, COLUMN_REPAIRED, 0);
}

static bool load_file(DatasetLoader *loader, Str path, const ReadOptions *options, Error *error) {
    Reader *reader = reader_open(path.data, -1, options, error);
    if (reader == NULL)
        return false;
    const int first = loader->examples->rows;
    for (; reader_next(reader, &loader->row); batch_clear(&loader->row)) {
        batch_set_name(&loader->row, COLUMN_FILE, 0, path);
        add_row(loader);
    }
    for (int row = first; reader_omits_empty_slots(reader) && row < loader->examples->rows; row++)
        batch_set_integer(loader->examples, COLUMN_SLOTS_KNOWN, row,
                          !batch_is_context(loader->examples, row));
    loader->uses_markup |= reader_met_markup(reader);
    const bool ok = reader_check(reader, error);
    reader_close(reader);
    return ok;
}

/* The first that its turns give. */
static int find_reason(DatasetLoader *loader, Range call) {
    const Batch *examples = loader->examples;
    int first = NONE;
    for (int row = call.start; row < call.end; row++) {
        const int reason = batch_number(examples, COLUMN_GOLD_REASON, row);
        first = first == NONE && reason != NONE ? row : first;
        if (reason == NONE || reason == batch_number(examples, COLUMN_GOLD_REASON, first))
            continue;
        if (++loader->divided <= WARNINGS_SHOWN)
            log_warning(
                "%s: the reason \"%s\" is passed over, since the call already has \"%s\"; give a call one "
                "reason, or name another column with --reason-column",
                batch_row_place(examples, row, &loader->row.arena).data,
                batch_name(examples, COLUMN_GOLD_REASON, row).data,
                batch_name(examples, COLUMN_GOLD_REASON, first).data);
        break;
    }
    return first != NONE ? batch_number(examples, COLUMN_GOLD_REASON, first) : NONE;
}

/* Inline markup has no way to say "no slots". Where it is in use, a row without any has none; else
 * the data gives only intents. A row that is then left with no label at all is bad. */
static void mark_labelled(DatasetLoader *loader, Range call, bool has_intents, bool *labelled) {
    Batch *examples = loader->examples;
    const int reason = find_reason(loader, call);
    bool any = false;
    for (int row = call.start; row < call.end; row++) {
        const bool wants_intent = has_intents && loader->whole_calls && batch_in_call(examples, row);
        if (loader->uses_markup)
            batch_set_integer(examples, COLUMN_SLOTS_KNOWN, row, true);
        labelled[row] = !batch_is_context(examples, row) && batch_has_gold(examples, row) &&
                        (!wants_intent || batch_number(examples, COLUMN_GOLD_INTENT, row) != NONE);
        any |= labelled[row];
    }
    if (reason == NONE || !loader->whole_calls)
        return;
    batch_set_integer(examples, COLUMN_GOLD_REASON, call.start, reason);
    for (int row = call.start; !any && row < call.end; row++) {
        labelled[row] = !batch_is_context(examples, row);
        batch_set_integer(examples, COLUMN_SLOTS_KNOWN, row, false);
    }
}

static void drop_unlabelled(DatasetLoader *loader) {
    Batch *examples = loader->examples;
    bool *labelled = NEW_ARRAY(bool, examples->rows);
    const bool has_intents = legend_names(examples->legend, NAMES_INTENTS)->count > 0;
    BATCH_EACH_CALL(call, examples)
        mark_labelled(loader, call, has_intents, labelled);
    for (int row = 0; row < examples->rows; row++)
        if (!labelled[row] && !batch_is_context(examples, row) &&
            !(loader->whole_calls && batch_in_call(examples, row)))
            note_bad(loader, examples, row,
                     STR("it has neither an intent nor slots; add an `intent` column, or name yours with "
                         "--intent-column. For reasons, name the calls with --call-column"));
    Batch kept = {.legend = examples->legend, .owns_legend = examples->owns_legend};
    batch_select_turns(&kept, examples, labelled);
    examples->owns_legend = false;
    batch_free(examples);
    *examples = kept;
    free(labelled);
}

static bool group_calls(Batch *examples, const ReadOptions *options, Error *error) {
    Dict keys = {0};
    Dict dissolved = {0};
    int *turns = NEW_ARRAY(int, examples->rows); /* by key */
    bool ok = true;
    for (int row = 0; ok && row < examples->rows; row++) {
        const int64_t key = batch_integer(examples, COLUMN_CALL_KEY, row);
        if (key != 0 && turns[dict_add(&keys, STR_OF(key))]++ == CALL_TURN_LIMIT)
            ok = call_judge_too_long(key, batch_name(examples, COLUMN_FILE, row).data,
                                     batch_integer(examples, COLUMN_LINE, row), options, &dissolved, error);
    }
    batch_dissolve_calls(examples, &dissolved);
    batch_group_calls(examples);
    dict_free(&keys);
    dict_free(&dissolved);
    free(turns);
    if (options->call_column != NULL && strcmp(options->call_column, "none") != 0 && examples->rows > 0 &&
        examples->columns[COLUMN_CALL_KEY].rows == 0)
        log_warning("%s: no row has a call id in \"%s\", so each stands alone; check --call-column",
                    batch_name(examples, COLUMN_FILE, 0).data, options->call_column);
    return ok;
}

typedef struct {
    Dict labels, keys;
    StrVector spellings; /* by key, the first */
    int warnings;
} Spellings;

/* The same for labels that differ only in case, width, separators, a final full stop, the way that a number
 * is written, or the order of joined intents. */
static uint64_t spelling_key(Text *text, Str label) {
    uint64_t sum = 0;
    text_set(text, label);
    for (Str rest = buffer_str(&text->folded), part; str_next_piece(&rest, '#', &part);) {
        uint64_t hash = 0;
        double number = 0;
        part = str_trim(part);
        part.size -= str_ends_with(part, ".");
        for (size_t i = 0; i < part.size; i++)
            hash = part.data[i] == ' ' || part.data[i] == '_' || part.data[i] == '-'
                       ? hash
                       : str_hash(STR_OF(part.data[i]), hash);
        sum += str_to_number(part, &number) ? str_hash(STR_OF(number), 0) : hash;
    }
    return sum;
}

static void check_spelling(Spellings *seen, DatasetLoader *loader, Str label, int row) {
    const int known = dict_count(&seen->labels);
    if (label.size == 0 || dict_add(&seen->labels, label) < known)
        return;
    const uint64_t key = spelling_key(&loader->text, label);
    const size_t id = (size_t)dict_add(&seen->keys, STR_OF(key));
    if (id >= seen->spellings.count)
        VECTOR_PUSH(seen->spellings, label);
    else if (++seen->warnings <= WARNINGS_SHOWN)
        log_warning("%s: the label \"%s\" is not the same as \"%s\"; spell them alike if it should be",
                    batch_row_place(loader->examples, row, &loader->row.arena).data, label.data,
                    seen->spellings.items[id].data);
}

static void warn_of_spellings(DatasetLoader *loader, Column column) {
    const bool of_slots = column == COLUMN_GOLD_LABEL;
    const Batch *examples = loader->examples;
    Spellings seen = {0};
    for (int row = 0; row < examples->rows; row++)
        for (int i = 0; i < (of_slots ? batch_span_count(examples, SET_GOLD, row) : 1); i++)
            check_spelling(&seen, loader,
                           of_slots ? batch_span(examples, SET_GOLD, row, i).label
                                    : batch_name(examples, column, row),
                           row);
    dict_free(&seen.labels);
    dict_free(&seen.keys);
    VECTOR_FREE(seen.spellings);
}

static bool judge(const DatasetLoader *loader, const char *name, Error *error) {
    const int64_t good = loader->examples->rows;
    if (loader->bad > 0 &&
        (good == 0 || loader->bad > MAX(1, (good + loader->bad) * BAD_PERCENT_ALLOWED / 100)))
        return FAIL(error,
                    "%" PRId64 " of %" PRId64
                    " labelled rows are bad, more than the %d%% allowed. The first is %s",
                    loader->bad, good + loader->bad, BAD_PERCENT_ALLOWED, loader->first_bad.message);
    if (good == 0)
        return FAIL(error,
                    "%s has no labelled rows with any text; check the path and the format, and name a "
                    "column of labels with --intent-column or --reason-column",
                    name);
    if (loader->bad > WARNINGS_SHOWN)
        log_warning("%" PRId64 " bad rows were skipped in all", loader->bad);
    if (loader->blank > 0)
        log_warning("%" PRId64 " labelled row%s no text, and %s left out; the first is %s", loader->blank,
                    loader->blank == 1 ? " has" : "s have", loader->blank == 1 ? "is" : "are",
                    loader->first_blank.message);
    if (loader->repaired > 0)
        log_warning("%s: bytes that are not UTF-8 became U+FFFD in %" PRId64 " row%s", name, loader->repaired,
                    plural(loader->repaired));
    return true;
}

bool dataset_load(Batch *examples, const StrVector *names, const ReadOptions *options, Error *error) {
    DatasetLoader loader = {.examples = examples,
                            .row.legend = batch_legend(examples),
                            .whole_calls = options->whole_calls,
                            .with_speakers = !str_is(str_from(options->speaker_column), "none")};
    Arena arena = {0};
    ReadOptions labelled = *options;
    StrVector paths = {0};
    labelled.labelled = true;
    bool ok = inputs_expand(names, &arena, &paths, error);
    for (size_t i = 0; ok && i < paths.count; i++)
        ok = load_file(&loader, paths.items[i], &labelled, error);
    ok = ok && (!options->whole_calls || group_calls(examples, options, error));
    if (ok)
        drop_unlabelled(&loader);
    else if (error->status == STATUS_PARTIAL)
        error->status = STATUS_FAILED;
    ok = ok && judge(&loader, names->items[0].data, error);
    static const Column LABELS[] = {COLUMN_GOLD_INTENT, COLUMN_GOLD_LABEL, COLUMN_GOLD_REASON};
    for (size_t i = 0; ok && i < COUNT_OF(LABELS); i++)
        warn_of_spellings(&loader, LABELS[i]);
    text_free(&loader.text);
    batch_free(&loader.row);
    VECTOR_FREE(paths);
    arena_free(&arena);
    return ok;
}
