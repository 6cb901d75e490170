/* Units that both results hold in the same place are compared side by side, or not at all if nothing
 * else differs. The other rows are reduced to hashes and joined by sorting, on ever looser keys. */
#include "inspect/diff_pairs.h"

#include <math.h>

#include "base/sorter.h"
#include "base/stop.h"
#include "batch/calls.h"
#include "batch/copy.h"

/* Of a row's record. A row without an id has 0 for that, and its line is part of its file. */
enum { LOAD_ID, LOAD_FILE, LOAD_TEXT, LOAD_LABELS };
enum { LOAD_OFFSET, LOAD_SIZE };                                 /* of a changed pair's */
enum { BY_FILE = 1, BY_TEXT = 2, NO_PASS = -1, PASS_LIMIT = 4 }; /* what a key holds besides the id */

/* Ids that start afresh in each daily file must not pair one day's rows with another's. So an id alone
 * is enough only between results with no file in common. There a turn's call stands for its file, since ids
 * may start afresh in each call too. */
static const int WITH_COMMON_FILES[PASS_LIMIT] = {BY_FILE | BY_TEXT, BY_TEXT, BY_FILE, NO_PASS};
static const int WITH_OTHER_FILES[PASS_LIMIT] = {BY_TEXT, BY_FILE, NO_PASS};

typedef VECTOR(uint64_t) Hashes;

typedef struct {
    Result *result;
    ResultTable table; /* in that of calls, each row is a call */
    const Batch *batch;
    const CountVector *unit_sizes;
    Hashes paths, intents, slots; /* by number: the hashes of their names. Calls have reasons and flags */
    CountVector file_sizes;
    CountVector unit_starts; /* each unit's first row */
    CountVector file_starts; /* each file's first row */
    CountVector unmoved;     /* by file: the rows that the other side has in the same place */
    IntVector partners;      /* by unit: the other side's, or NONE */
    Sorter rows;
} Side;

typedef struct {
    Side sides[SIDES];
    ChangeVisitor *visit;
    void *context;
    bool share_a_file, read_calls_alike;
    int64_t paired;
    Sorter changed; /* the old row's number, then the new one's */
    Error *error;
} Pairer;

static uint64_t mix(uint64_t hash, uint64_t value) {
    return str_hash(STR_OF(value), hash);
}

static void hash_names(Hashes *hashes, const StrVector *names) {
    VECTOR_RESIZE(*hashes, names->count);
    for (size_t i = 0; i < names->count; i++)
        hashes->items[i] = str_hash(names->items[i], 0);
}

static size_t file_of(const Side *side, int64_t index) {
    size_t next = 1;
    BISECT(next, side->file_starts.count, side->file_starts.items[next] <= index);
    return next - 1;
}

static void find_starts(CountVector *starts, const CountVector *sizes) {
    VECTOR_ZERO(*starts, sizes->count);
    for (size_t i = 1; i < sizes->count; i++)
        starts->items[i] = starts->items[i - 1] + sizes->items[i - 1];
}

/* The header counts only the rows of each file, so its calls are counted through its units. */
static void lay_out(Side *side, const ResultHeader *header) {
    find_starts(&side->unit_starts, &header->unit_rows);
    find_starts(&side->file_starts, &header->input_rows);
    VECTOR_ZERO(side->file_sizes, header->input_rows.count);
    for (size_t unit = 0; unit < header->unit_rows.count; unit++) {
        if (side->unit_sizes->items[unit] > 0)
            side->file_sizes.items[file_of(side, side->unit_starts.items[unit])] +=
                side->unit_sizes->items[unit];
        VECTOR_PUSH(side->partners, NONE);
    }
    find_starts(&side->unit_starts, side->unit_sizes);
    find_starts(&side->file_starts, &side->file_sizes);
    VECTOR_ZERO(side->unmoved, side->file_starts.count);
}

static void prepare_side(Side *side, Result *result, ResultTable table) {
    const ResultHeader *header = &result->header;
    const bool of_calls = table == TABLE_CALLS;
    *side = (Side){result, table, of_calls ? &result->calls : &result->batch,
                   .unit_sizes = of_calls ? &header->unit_calls : &header->unit_rows};
    hash_names(&side->intents, result_names(header, of_calls ? NAMES_REASONS : NAMES_INTENTS));
    hash_names(&side->slots, result_names(header, of_calls ? NAMES_FLAGS : NAMES_SLOTS));
    VECTOR_RESIZE(side->paths, result_names(header, NAMES_FILES)->count);
    for (size_t i = 0; i < result_names(header, NAMES_FILES)->count; i++) {
        const Str path = result_names(header, NAMES_FILES)->items[i];
        side->paths.items[i] = str_hash(str_after(path, str_starts_with(path, "./") ? 2 : 0), 0);
    }
    lay_out(side, header);
}

static bool fetch(const Side *side, int64_t index, int *row, Error *error) {
    return (side->table == TABLE_CALLS ? result_call : result_row)(side->result, index, row, error);
}

/* The order of flags is only that of their lines. */
static uint64_t hash_verdict(const Side *side, int call) {
    const int reason = batch_number(side->batch, COLUMN_REASON, call);
    const NumberList flags = batch_list(side->batch, COLUMN_FLAGS, call);
    uint64_t sum = 0;
    for (int i = 0; i < flags.count; i++)
        sum += side->slots.items[flags.items[i]];
    return mix(sum, reason != NONE ? side->intents.items[reason] : 0);
}

/* Of a row of the side's batch. */
static uint64_t hash_labels(const Side *side, int row) {
    if (side->table == TABLE_CALLS)
        return hash_verdict(side, row);
    const Batch *batch = side->batch;
    const int intent = batch_number(batch, COLUMN_INTENT, row);
    const NumberList labels = batch_list(batch, COLUMN_SLOT_LABEL, row);
    uint64_t hash = intent != NONE ? side->intents.items[intent] : 0;
    for (int i = 0; i < labels.count; i++) {
        const Span span = batch_span(batch, SET_PREDICTED, row, i);
        const uint64_t parts[] = {side->slots.items[labels.items[i]], (uint64_t)span.start,
                                  (uint64_t)span.end};
        hash = str_hash(STR_OF(parts), hash);
    }
    return hash;
}

/* Takes the next pair of records with equal keys, or else the next record that has no partner. Gives
 * SIDES for a pair, the side for a single record, and NONE at the end. */
typedef struct {
    Sorter *sorters[SIDES];
    SortRecord heads[SIDES];
    bool has[SIDES];
    int last;
} Join;

static Join join_start(Sorter *old, Sorter *new) {
    return (Join){{old, new}, .last = SIDES};
}

static int join_next(Join *join) {
    for (int side = 0; side < SIDES; side++)
        if (join->last == side || join->last == SIDES)
            join->has[side] = sorter_next(join->sorters[side], &join->heads[side]);
    if (!join->has[OLD] || !join->has[NEW])
        return join->last = join->has[OLD] ? OLD : join->has[NEW] ? NEW : NONE;
    const int order = COMPARE(join->heads[OLD].key, join->heads[NEW].key);
    return join->last = order < 0 ? OLD : order > 0 ? NEW : SIDES;
}

static bool join_finish(Join *join, Error *error) {
    const bool ok = sorter_check(join->sorters[OLD], error) && sorter_check(join->sorters[NEW], error);
    sorter_free(join->sorters[OLD]);
    sorter_free(join->sorters[NEW]);
    return ok;
}

static void list_units(Side *side) {
    const ResultHeader *header = &side->result->header;
    for (size_t unit = 0; unit < side->unit_starts.count; unit++) {
        const size_t file = file_of(side, side->unit_starts.items[unit]);
        const int64_t identity[] = {header->unit_hashes.items[unit], header->unit_rows.items[unit],
                                    header->unit_lines.items[unit], side->unit_sizes->items[unit]};
        const uint64_t seed = str_hash(header->options, side->paths.items[file]);
        sorter_add(&side->rows, (SortRecord){str_hash(STR_OF(identity), seed), .place = (int64_t)unit});
    }
}

static bool match_units(Pairer *pairer) {
    Side *sides = pairer->sides;
    list_units(&sides[OLD]);
    list_units(&sides[NEW]);
    Join join = join_start(&sides[OLD].rows, &sides[NEW].rows);
    for (int found; (found = join_next(&join)) != NONE;)
        for (int side = 0; found == SIDES && side < SIDES; side++)
            sides[side].partners.items[join.heads[side].place] = (int)join.heads[!side].place;
    return join_finish(&join, pairer->error);
}

static bool compare_unit(Pairer *pairer, const int units[SIDES], int64_t count) {
    const Side *sides = pairer->sides;
    for (int64_t i = 0; i < count; i++) {
        RowPair pair = {.batches = {sides[OLD].batch, sides[NEW].batch}};
        for (int side = 0; side < SIDES; side++)
            if (!fetch(&sides[side], sides[side].unit_starts.items[units[side]] + i, &pair.rows[side],
                       pairer->error))
                return false;
        if (hash_labels(&sides[OLD], pair.rows[OLD]) != hash_labels(&sides[NEW], pair.rows[NEW]))
            pairer->visit(pairer->context, &pair);
    }
    return stop_check(pairer->error);
}

static bool compare_matched_units(Pairer *pairer) {
    Side *old = &pairer->sides[OLD];
    const Side *new = &pairer->sides[NEW];
    const ResultHeader *header = &new->result->header;
    const bool alike = result_header_difference(&old->result->header, header) == NULL;
    for (int unit = 0; (size_t)unit < new->partners.count; unit++) {
        const int units[SIDES] = {new->partners.items[unit], unit};
        if (units[OLD] == NONE)
            continue;
        pairer->paired += new->unit_sizes->items[unit];
        old->unmoved.items[file_of(old, old->unit_starts.items[units[OLD]])] += new->unit_sizes->items[unit];
        if (!alike && !compare_unit(pairer, units, new->unit_sizes->items[unit]))
            return false;
    }
    return true;
}

static SortRecord with_key(SortRecord record, int pass) {
    const uint64_t *load = record.load;
    const uint64_t parts[] = {load[LOAD_ID], pass & BY_FILE ? load[LOAD_FILE] : 0,
                              pass & BY_TEXT ? load[LOAD_TEXT] : 0};
    record.key = str_hash(STR_OF(parts), 0);
    return record;
}

typedef struct {
    Str id, call;
    uint64_t file, line, text;
} Identity;

static SortRecord make_record(const Pairer *pairer, int64_t index, Identity of, uint64_t labels) {
    return (SortRecord){0,
                        index,
                        {[LOAD_ID] = of.id.size > 0 ? str_hash(of.id, 0) | 1 : 0,
                         [LOAD_FILE] = !pairer->share_a_file ? str_hash(of.call, 0)
                                       : of.id.size > 0      ? of.file
                                                             : mix(of.file, of.line),
                         [LOAD_TEXT] = of.text,
                         [LOAD_LABELS] = labels}};
}

/* The row that was listed last. */
typedef struct {
    int64_t index;
    uint64_t call, text;
} LastRow;

/* A turn's labels depend on its call, so one caller's "yes" must not pair with another's: its time and the
 * turn before it count as part of its text. */
static SortRecord record_of(const Pairer *pairer, const Side *side, int row, int64_t index, LastRow *last) {
    const Batch *batch = &side->result->batch;
    const Str id = call_name_untagged(batch_text(batch, COLUMN_ID, row));
    const Str name =
        pairer->read_calls_alike ? call_name_untagged(batch_text(batch, COLUMN_CALL, row)) : STR("");
    const uint64_t file = side->paths.items[batch_number(batch, COLUMN_FILE, row)];
    const uint64_t line = (uint64_t)batch_integer(batch, COLUMN_LINE, row);
    const LastRow now = {index, str_hash(name.size > 0 ? batch_text(batch, COLUMN_CALL, row) : name, file),
                         str_hash(batch_text(batch, COLUMN_TEXT, row), 0)};
    uint64_t text = now.text;
    if (name.size > 0) {
        const double time = batch_real(batch, COLUMN_TIME, row);
        text = mix(isnan(time) ? text : str_hash(STR_OF(time), text),
                   last->index + 1 == index && last->call == now.call ? last->text : 0);
    }
    *last = now;
    return make_record(pairer, index, (Identity){id, name, file, line, text}, hash_labels(side, row));
}

/* A call's text is its length, its start, and those of its rows that follow its first without a break. */
static bool record_of_call(const Pairer *pairer, const Side *side, int call, int64_t index,
                           SortRecord *record) {
    const Batch *calls = side->batch;
    const Batch *rows = &side->result->batch;
    const int64_t first = batch_integer(calls, COLUMN_CALL_ROW, call);
    const int64_t turns = batch_integer(calls, COLUMN_CALL_TURNS, call);
    const double start = batch_real(calls, COLUMN_CALL_START, call);
    Identity identity = {batch_text(calls, COLUMN_CALL_NAME, call), STR(""),
                         side->paths.items[batch_number(calls, COLUMN_CALL_FILE, call)],
                         (uint64_t)batch_integer(calls, COLUMN_CALL_LINE, call),
                         isnan(start) ? (uint64_t)turns : str_hash(STR_OF(start), (uint64_t)turns)};
    for (int64_t i = first; i < MIN(first + turns, result_header_rows(&side->result->header)); i++) {
        int row = 0;
        if (!result_row(side->result, i, &row, pairer->error))
            return false;
        if (i > first &&
            (!str_equal(batch_text(rows, COLUMN_CALL, row), identity.id) ||
             batch_number(rows, COLUMN_FILE, row) != batch_number(calls, COLUMN_CALL_FILE, call)))
            break;
        identity.text = str_hash(batch_text(rows, COLUMN_TEXT, row), identity.text);
    }
    if (call_name_untagged(identity.id).size < identity.id.size) /* its tag is only its place */
        identity.id = STR("");
    *record = make_record(pairer, index, identity, hash_labels(side, call));
    return true;
}

static bool list_other_rows(const Pairer *pairer, Side *side, int pass) {
    Error *error = pairer->error;
    LastRow last = {0};
    for (size_t unit = 0; unit < side->partners.count; unit++) {
        const int64_t start = side->unit_starts.items[unit];
        const int64_t count = side->partners.items[unit] == NONE ? side->unit_sizes->items[unit] : 0;
        for (int64_t index = start; index < start + count; index++) {
            int row = 0;
            SortRecord record = {0};
            if (!stop_check(error) || !fetch(side, index, &row, error))
                return false;
            if (side->table == TABLE_ROWS)
                record = record_of(pairer, side, row, index, &last);
            else if (!record_of_call(pairer, side, row, index, &record))
                return false;
            sorter_add(&side->rows, with_key(record, pass));
        }
    }
    return true;
}

/* A line means the same in both only if most of its file stayed as it was: tonight's calls.txt may have
 * nothing to do with last night's. Masks change texts, though, and so hide whether it did. */
static bool was_edited_in_place(const Pairer *pairer, int64_t index) {
    const Side *old = &pairer->sides[OLD];
    const size_t file = file_of(old, index);
    return old->unmoved.items[file] >= old->file_sizes.items[file] / 2 ||
           result_header_is_redacted(&old->result->header) !=
               result_header_is_redacted(&pairer->sides[NEW].result->header);
}

static bool takes_part(const Pairer *pairer, int side, const SortRecord *record, int pass) {
    if (pass == NO_PASS || record->load[LOAD_ID] != 0 || (pass & BY_TEXT) != 0)
        return pass != NO_PASS;
    return pairer->share_a_file && (side == NEW || was_edited_in_place(pairer, record->place));
}

/* Leaves the rows that are still single keyed for the `next` pass. */
static bool run_pass(Pairer *pairer, int pass, int next) {
    Side *old = &pairer->sides[OLD];
    Sorter singles[SIDES] = {0};
    Join join = join_start(&pairer->sides[OLD].rows, &pairer->sides[NEW].rows);
    const SortRecord *heads = join.heads;
    for (int found; (found = join_next(&join)) != NONE;) {
        pairer->paired += found == SIDES;
        if (found == SIDES && pass == (BY_FILE | BY_TEXT))
            old->unmoved.items[file_of(old, heads[OLD].place)]++;
        if (found == SIDES && heads[OLD].load[LOAD_LABELS] != heads[NEW].load[LOAD_LABELS])
            sorter_add(&pairer->changed, (SortRecord){(uint64_t)heads[OLD].place, .place = heads[NEW].place});
        if (found != SIDES && takes_part(pairer, found, &heads[found], next))
            sorter_add(&singles[found], with_key(heads[found], next));
    }
    const bool ok = join_finish(&join, pairer->error) && stop_check(pairer->error);
    for (int side = 0; side < SIDES; side++)
        pairer->sides[side].rows = singles[side];
    return ok;
}

static bool have_a_common_file(const Side sides[SIDES]) {
    Dict paths = {0};
    bool found = false;
    for (size_t i = 0; i < sides[OLD].paths.count; i++)
        dict_add(&paths, STR_OF(sides[OLD].paths.items[i]));
    for (size_t i = 0; i < sides[NEW].paths.count; i++)
        found |= dict_find(&paths, STR_OF(sides[NEW].paths.items[i])) != NONE;
    dict_free(&paths);
    return found;
}

static bool join_other_rows(Pairer *pairer) {
    Side *sides = pairer->sides;
    const ResultHeader *before = &sides[OLD].result->header;
    const ResultHeader *after = &sides[NEW].result->header;
    pairer->share_a_file = have_a_common_file(sides);
    pairer->read_calls_alike =
        before->has_turns && after->has_turns && str_equal(before->options, after->options);
    const int *pass = pairer->share_a_file ? WITH_COMMON_FILES : WITH_OTHER_FILES;
    bool ok = list_other_rows(pairer, &sides[OLD], *pass) && list_other_rows(pairer, &sides[NEW], *pass);
    for (; ok && *pass != NO_PASS && sides[OLD].rows.count > 0 && sides[NEW].rows.count > 0; pass++)
        ok = run_pass(pairer, pass[0], pass[1]);
    sorter_free(&sides[OLD].rows);
    sorter_free(&sides[NEW].rows);
    return ok;
}

/* A result can only be read quickly in order. So the old rows are first set aside in theirs, and then
 * fetched in that of the new ones. */
static bool visit_changed_pairs(Pairer *pairer) {
    Error *error = pairer->error;
    Spill old_rows = {0};
    Sorter by_new = {0};
    Buffer bytes = {0};
    const Side *old = &pairer->sides[OLD];
    Batch aside = {.legend = &old->result->header.legend};
    RowPair rows = {.batches = {&aside, pairer->sides[NEW].batch}};
    bool ok = true;
    for (SortRecord pair; ok && sorter_next(&pairer->changed, &pair);) {
        int row = 0;
        if (!(ok = fetch(old, (int64_t)pair.key, &row, error)))
            break;
        batch_clear(&aside);
        batch_append_row(&aside, old->batch, row);
        bytes.count = 0;
        batch_pack(&aside, &bytes);
        sorter_add(
            &by_new,
            (SortRecord){.place = pair.place,
                         .load = {[LOAD_OFFSET] = (uint64_t)old_rows.size, [LOAD_SIZE] = bytes.count}});
        ok = stop_check(error) && spill_append(&old_rows, buffer_str(&bytes), error);
    }
    for (SortRecord pair; ok && sorter_next(&by_new, &pair);) {
        VECTOR_RESIZE(bytes, pair.load[LOAD_SIZE]);
        if (!(ok = stop_check(error) &&
                   spill_read(&old_rows, bytes.items, bytes.count, (int64_t)pair.load[LOAD_OFFSET], error) &&
                   fetch(&pairer->sides[NEW], pair.place, &rows.rows[NEW], error)))
            break;
        Str packed = buffer_str(&bytes);
        batch_clear(&aside);
        batch_unpack(&aside, &packed);
        pairer->visit(pairer->context, &rows);
    }
    ok = ok && sorter_check(&pairer->changed, error) && sorter_check(&by_new, error);
    batch_free(&aside);
    VECTOR_FREE(bytes);
    sorter_free(&by_new);
    spill_free(&old_rows);
    return ok;
}

bool pair_has_other_input(const ResultHeader *const headers[SIDES], const RowPair *pair, Column file) {
    Str checksums[SIDES];
    for (int side = 0; side < SIDES; side++)
        checksums[side] =
            headers[side]->input_checksums.items[batch_number(pair->batches[side], file, pair->rows[side])];
    return !str_equal(checksums[OLD], checksums[NEW]);
}

bool diff_pair(Result *const results[SIDES], ResultTable table, ChangeVisitor *visit, void *context,
               int64_t *paired, Error *error) {
    Pairer pairer = {.visit = visit, .context = context, .error = error};
    for (int side = 0; side < SIDES; side++)
        prepare_side(&pairer.sides[side], results[side], table);
    const bool ok = match_units(&pairer) && compare_matched_units(&pairer) && join_other_rows(&pairer) &&
                    visit_changed_pairs(&pairer);
    *paired = pairer.paired;
    for (Side *side = pairer.sides; side < pairer.sides + SIDES; side++) {
        VECTOR_FREE(side->paths);
        VECTOR_FREE(side->intents);
        VECTOR_FREE(side->slots);
        VECTOR_FREE(side->unit_starts);
        VECTOR_FREE(side->file_starts);
        VECTOR_FREE(side->file_sizes);
        VECTOR_FREE(side->unmoved);
        VECTOR_FREE(side->partners);
    }
    sorter_free(&pairer.changed);
    return ok;
}
