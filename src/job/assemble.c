#include "job/assemble.h"

#include "job/spool.h"

typedef struct {
    const Plan *plan;
    Journal *journal;
    JournalExtent *extents[ARRAY_KINDS]; /* of the column at hand, by unit */
    ResultHeader *header;
    Spool *spool;
    Compressor *compressor;
    Buffer values;
    bool ok; /* on this rank */
    Error *error;
} Assembler;

/* A place among the units, for one of a column's arrays. */
typedef struct {
    Column column;
    int array;
    ItemType type;
    size_t unit;
    int64_t start;       /* the index in the file of the unit's first value */
    int64_t items_start; /* the same among the column's items */
    int64_t first_row;
} UnitCursor;

static int64_t array_length(const Assembler *assembler, const UnitCursor *cursor, int array) {
    const size_t size = array == ARRAY_ENDS ? sizeof(int64_t) : item_size(COLUMNS[cursor->column].type);
    return (int64_t)(assembler->extents[array][cursor->unit].bytes / size);
}

/* A file's offsets are a 0, and then the ends. */
static UnitCursor first_unit(Column column, int array) {
    return (UnitCursor){column, array, array == ARRAY_ENDS ? TYPE_INT64 : COLUMNS[column].type,
                        .start = array == ARRAY_ENDS};
}

static void next_unit(const Assembler *assembler, UnitCursor *cursor) {
    cursor->start += array_length(assembler, cursor, cursor->array);
    cursor->items_start += array_length(assembler, cursor, ARRAY_ITEMS);
    cursor->first_row += assembler->plan->units.items[cursor->unit++].rows;
}

/* Turns a unit's own numbering into the file's. */
static void renumber(const Assembler *assembler, const UnitCursor *cursor, void *values, int64_t count) {
    const Unit *unit = &assembler->plan->units.items[cursor->unit];
    const Column column = cursor->column;
    const int64_t base = cursor->array == ARRAY_ENDS                           ? cursor->items_start
                         : column == COLUMN_LINE || column == COLUMN_CALL_LINE ? unit->start.line
                         : column == COLUMN_CALL_ROW                           ? cursor->first_row
                                                                               : 0;
    for (int64_t i = 0; COLUMNS[column].names == NAMES_FILES && i < count; i++)
        ((int32_t *)values)[i] = unit->file;
    for (int64_t i = 0; base != 0 && i < count; i++)
        ((int64_t *)values)[i] += base;
}

static void count_values(ResultHeader *header, Column column, const void *values, int64_t count) {
    const uint8_t *bytes = values;
    const int32_t *numbers = values;
    CountVector *counts = &header->counts[column];
    for (int64_t i = 0; column == COLUMN_STATUS && i < count; i++)
        header->status_counts[MIN(bytes[i], ROW_REJECTED)]++;
    for (int64_t i = 0; column == COLUMN_REPAIRED && i < count; i++)
        header->repaired += bytes[i] != 0;
    for (int64_t i = 0; counts->count > 0 && i < count; i++)
        if ((size_t)numbers[i] < counts->count)
            counts->items[numbers[i]]++;
}

/* Gives the spool the chunk of the values from `first` on. */
static void build_chunk(Assembler *assembler, UnitCursor *cursor, int64_t first, int64_t length) {
    const ItemType type = cursor->type;
    const size_t size = item_size(type);
    VECTOR_ZERO(assembler->values, (size_t)length * size);
    while (assembler->ok && cursor->unit < assembler->plan->units.count) {
        const int64_t unit_end = cursor->start + array_length(assembler, cursor, cursor->array);
        const int64_t from = MAX(first, cursor->start);
        const int64_t count = MIN(first + length, unit_end) - from;
        if (count > 0) {
            void *values = assembler->values.items + (size_t)(from - first) * size;
            assembler->ok = journal_read(assembler->journal, &assembler->extents[cursor->array][cursor->unit],
                                         (size_t)(from - cursor->start) * size, (size_t)count * size, values,
                                         assembler->error);
            renumber(assembler, cursor, values, count);
            if (cursor->array == ARRAY_ITEMS)
                count_values(assembler->header, cursor->column, values, count);
        }
        if (unit_end > first + length)
            break;
        next_unit(assembler, cursor);
    }
    assembler->ok = assembler->ok &&
                    spool_give(assembler->spool,
                               compressor_run(assembler->compressor, buffer_str(&assembler->values), type),
                               assembler->error);
}

static void write_array(Assembler *assembler, Column column, int array, const char *path) {
    UnitCursor cursor = first_unit(column, array);
    while (cursor.unit < assembler->plan->units.count)
        next_unit(assembler, &cursor);
    const int64_t length = store_chunk_length(cursor.type, cursor.start);
    const Range mine = spool_declare(assembler->spool, path, cursor.type, cursor.start);
    cursor = first_unit(column, array);
    for (int chunk = mine.start; assembler->ok && chunk < mine.end; chunk++)
        build_chunk(assembler, &cursor, chunk * length, length);
}

static void write_column(Assembler *assembler, Column column) {
    ResultHeader *header = assembler->header;
    if (COLUMNS[column].counts != NULL)
        VECTOR_ZERO(header->counts[column], result_names(header, COLUMNS[column].names)->count);
    journal_locate(assembler->journal, column, ARRAY_ITEMS, assembler->extents[ARRAY_ITEMS]);
    for (UnitCursor calls = first_unit(column, ARRAY_ITEMS);
         column == COLUMN_CALL_ROW && calls.unit < assembler->plan->units.count; calls.unit++)
        VECTOR_PUSH(header->unit_calls, array_length(assembler, &calls, ARRAY_ITEMS));
    if (column_stores_offsets(column)) {
        journal_locate(assembler->journal, column, ARRAY_ENDS, assembler->extents[ARRAY_ENDS]);
        write_array(assembler, column, ARRAY_ENDS, column_offsets_path(column, &header->arena).data);
    }
    write_array(assembler, column, ARRAY_ITEMS, COLUMNS[column].path);
}

static void sum_counts(ResultHeader *header, const Par *par) {
    par_sum(par, header->status_counts, ROW_STATUS_COUNT);
    par_sum(par, &header->repaired, 1);
    for (Column column = 0; column < COLUMN_COUNT; column++)
        if (COLUMNS[column].counts != NULL)
            par_sum(par, header->counts[column].items, header->counts[column].count);
}

static bool write_file(const char *output, const ResultHeader *header, Spool *spool, const Par *par,
                       Error *error) {
    const bool leader = par_rank(par) == 0;
    Store *store = leader ? store_create(output, &RESULT_FORMAT, error) : NULL;
    bool ok = par_agree(par, !leader || store != NULL, error) && spool_lay_out(spool, store, error);
    if (ok && leader)
        result_header_write(header, store);
    ok = ok && spool_publish(spool, store, error);
    store_close(store);
    return ok;
}

bool assemble_result(const AnnotateJob *job, ResultHeader *header, const Plan *plan, Journal *journal,
                     const char *folder, const Par *par, Error *error) {
    if (!journal_end_writing(journal, error))
        return false;
    Assembler assembler = {.plan = plan,
                           .journal = journal,
                           .header = header,
                           .spool = spool_open(folder, job->output, par),
                           .compressor = compressor_create(),
                           .ok = true,
                           .error = error};
    for (int array = 0; array < ARRAY_KINDS; array++)
        assembler.extents[array] = NEW_ARRAY(JournalExtent, plan->units.count);
    for (Column column = 0; column < COLUMN_COUNT; column++)
        if (column_is_stored(column))
            write_column(&assembler, column);
    compressor_destroy(assembler.compressor);
    VECTOR_FREE(assembler.values);
    for (int array = 0; array < ARRAY_KINDS; array++)
        free(assembler.extents[array]);
    sum_counts(header, par);
    if (job->hook != NULL)
        job->hook->finish(job->hook->context, header);
    const bool ok =
        par_agree(par, assembler.ok, error) && write_file(job->output, header, assembler.spool, par, error);
    spool_close(assembler.spool);
    return ok;
}
