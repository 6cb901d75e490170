#include "job/assemble.h"

typedef struct {
    const Plan *plan;
    Journal *journal;
    const Placement *records;
    ResultHeader *header;
    const Par *par;
    Store *store; /* on rank 0 */
    Compressor *compressor;
    Buffer values, received;
    int64_t chunks; /* dealt so far */
    bool ok;        /* on this rank */
    Error *error;
} Assembler;

/* A place among the units, for one column. */
typedef struct {
    Column column;
    size_t unit;
    int64_t start;        /* the index in the file of the unit's first value */
    int64_t values_start; /* for an offsets column: the same in the columns that it indexes */
} UnitCursor;

static int64_t record_length(const Placement *record, Column column) {
    return (int64_t)(record->bytes[column] / store_type_size(COLUMNS[column].type));
}

static UnitCursor first_unit(Column column) {
    return (UnitCursor){.column = column, .start = COLUMNS[column].shape == SHAPE_OFFSETS};
}

static void next_unit(const Assembler *assembler, UnitCursor *cursor) {
    const Placement *record = &assembler->records[cursor->unit++];
    cursor->start += record_length(record, cursor->column);
    if (COLUMNS[cursor->column].shape == SHAPE_OFFSETS)
        cursor->values_start += record_length(record, cursor->column + 1);
}

/* Turns a block's own numbering into the file's. */
static void renumber(const Assembler *assembler, const UnitCursor *cursor, void *values, int64_t count) {
    const Unit *unit = &assembler->plan->units.items[cursor->unit];
    if (cursor->column == COLUMN_FILE)
        for (int64_t i = 0; i < count; i++)
            ((int32_t *)values)[i] = unit->file;
    else if (cursor->column == COLUMN_LINE || COLUMNS[cursor->column].shape == SHAPE_OFFSETS)
        for (int64_t i = 0, base = cursor->column == COLUMN_LINE ? unit->start.line : cursor->values_start;
             i < count; i++)
            ((int64_t *)values)[i] += base;
}

static CountVector *counts_of(ResultHeader *header, Column column) {
    return column == COLUMN_INTENT       ? &header->intent_counts
           : column == COLUMN_SLOT_LABEL ? &header->slot_counts
           : column == COLUMN_FIRED      ? &header->fired_counts
           : column == COLUMN_GAVE_UP    ? &header->gave_up_counts
                                         : NULL;
}

static void count_values(ResultHeader *header, Column column, const void *values, int64_t count) {
    const uint8_t *bytes = values;
    const int32_t *numbers = values;
    CountVector *counts = counts_of(header, column);
    for (int64_t i = 0; column == COLUMN_STATUS && i < count; i++)
        header->status_counts[MIN(bytes[i], ROW_REJECTED)]++;
    for (int64_t i = 0; column == COLUMN_FLAGS && i < count; i++)
        header->repaired += (bytes[i] & FLAG_REPAIRED) != 0;
    for (int64_t i = 0; counts != NULL && i < count; i++)
        if ((size_t)numbers[i] < counts->count)
            counts->items[numbers[i]]++;
}

/* The chunk of the values from `first` on, compressed; empty after a failure. */
static Str build_chunk(Assembler *assembler, UnitCursor *cursor, int64_t first, int64_t length) {
    const StoreType type = COLUMNS[cursor->column].type;
    const size_t size = store_type_size(type);
    VECTOR_ZERO(assembler->values, (size_t)length * size);
    while (assembler->ok && cursor->unit < assembler->plan->units.count) {
        const Placement *record = &assembler->records[cursor->unit];
        const int64_t unit_end = cursor->start + record_length(record, cursor->column);
        const int64_t from = MAX(first, cursor->start);
        const int64_t count = MIN(first + length, unit_end) - from;
        if (count > 0) {
            void *values = assembler->values.items + (size_t)(from - first) * size;
            assembler->ok = journal_read(assembler->journal, record, cursor->column,
                                         (size_t)(from - cursor->start) * size, (size_t)count * size, values,
                                         assembler->error);
            renumber(assembler, cursor, values, count);
            count_values(assembler->header, cursor->column, values, count);
        }
        if (unit_end > first + length)
            break;
        next_unit(assembler, cursor);
    }
    return assembler->ok ? compressor_run(assembler->compressor, buffer_str(&assembler->values), type)
                         : STR("");
}

static void write_column(Assembler *assembler, Column column) {
    const ColumnSpec *spec = &COLUMNS[column];
    const int rank = par_rank(assembler->par);
    UnitCursor cursor = first_unit(column);
    while (cursor.unit < assembler->plan->units.count)
        next_unit(assembler, &cursor);
    const int64_t total = cursor.start;
    const int64_t length = store_chunk_length(spec->type, total);
    if (rank == 0)
        store_put_column(assembler->store, spec->name, spec->type, total);

    cursor = first_unit(column);
    for (int64_t first = 0; first < total; first += length) {
        const int builder = (int)(assembler->chunks++ % par_size(assembler->par));
        Str chunk = builder == rank ? build_chunk(assembler, &cursor, first, length) : STR("");
        if (rank != 0 && builder == rank)
            par_send(assembler->par, 0, chunk);
        if (rank == 0 && builder != 0) {
            par_receive(assembler->par, builder, &assembler->received);
            chunk = buffer_str(&assembler->received);
        }
        if (rank == 0 && chunk.size > 0)
            store_put_chunk(assembler->store, spec->name, first, chunk);
    }
}

static void sum_counts(ResultHeader *header, const Par *par) {
    par_sum(par, header->status_counts, ROW_STATUS_COUNT);
    par_sum(par, &header->repaired, 1);
    for (Column column = 0; column < COLUMN_COUNT; column++)
        if (counts_of(header, column) != NULL)
            par_sum(par, counts_of(header, column)->items, counts_of(header, column)->count);
}

bool assemble_result(const char *output, ResultHeader *header, const Plan *plan, Journal *journal,
                     const Par *par, Error *error) {
    Assembler assembler = {
        .plan = plan, .journal = journal, .header = header, .par = par, .ok = true, .error = error};
    const bool leader = par_rank(par) == 0;
    assembler.records = journal_share(journal, (int64_t)plan->units.count, error);
    if (assembler.records == NULL ||
        !par_agree(par, !leader || (assembler.store = store_create(output, &RESULT_FORMAT, error)) != NULL,
                   error))
        return false;
    VECTOR_ZERO(header->intent_counts, dict_count(&header->intents));
    VECTOR_ZERO(header->slot_counts, dict_count(&header->slots));
    VECTOR_ZERO(header->fired_counts, header->rule_names.count);
    VECTOR_ZERO(header->gave_up_counts, header->rule_names.count);
    assembler.compressor = compressor_create();
    for (Column column = 0; column < COLUMN_COUNT; column++)
        write_column(&assembler, column);
    sum_counts(header, par);

    bool ok = par_agree(par, assembler.ok, error);
    if (ok && leader) {
        result_header_write(header, assembler.store);
        ok = store_publish(assembler.store, error);
    }
    store_close(assembler.store);
    compressor_destroy(assembler.compressor);
    VECTOR_FREE(assembler.values);
    VECTOR_FREE(assembler.received);
    return par_agree(par, ok, error);
}
