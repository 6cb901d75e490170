/* Each rank knows where a run of units lies in the journals. For each array of the result, it tells the
 * builders of the chunks which pieces of those units they need. */
#include "job/assemble.h"

#include "job/spool.h"

/* How many values some units have in each array. */
typedef struct {
    int64_t values[COLUMN_COUNT][ARRAY_KINDS];
} ArrayLengths;

/* One of a column's arrays, as the file has it. */
typedef struct {
    Column column;
    int array;
    ItemType type;
    int64_t chunk_length;
    Range chunks; /* in the spool */
} ResultArray;

typedef struct {
    const Par *par;
    Journal *journal;
    const Placements *share;
    ArrayLengths before, total; /* of the lower ranks' units; of all */
    ResultHeader *header;
    Spool *spool;
    VECTOR(ResultArray) arrays;
    Compressor *compressor;
    Buffer values;
    bool ok; /* on this rank */
    Error *error;
} Assembler;

/* What one unit has of one chunk. */
typedef struct {
    int chunk, start; /* in the spool; in the chunk */
    int64_t offset;   /* in the journal */
    int64_t base;     /* turns the unit's own numbering into the file's */
    int count, journal;
} ChunkPiece;

static ItemType type_of(Column column, int array) {
    return array == ARRAY_ENDS ? TYPE_INT64 : COLUMNS[column].type;
}

static int64_t count_in(const Placement *place, Column column, int array) {
    return (int64_t)(place->layout.bytes[column][array] / item_size(type_of(column, array)));
}

static void measure_arrays(Assembler *assembler) {
    ArrayLengths own = {0};
    Buffer all = {0};
    for (size_t i = 0; i < assembler->share->count; i++)
        for (Column column = 0; column < COLUMN_COUNT; column++)
            for (int array = 0; array < ARRAY_KINDS; array++)
                own.values[column][array] += count_in(&assembler->share->items[i], column, array);
    par_gather(assembler->par, STR_OF(own), &all);
    Str rest = buffer_str(&all);
    for (int rank = 0; STR_NEXT(&rest, own); rank++) {
        if (rank == par_rank(assembler->par))
            assembler->before = assembler->total;
        for (Column column = 0; column < COLUMN_COUNT; column++)
            for (int array = 0; array < ARRAY_KINDS; array++)
                assembler->total.values[column][array] += own.values[column][array];
    }
    VECTOR_FREE(all);
}

/* The column whose items before a unit are the base of this array; or COLUMN_COUNT. Every row has a status.
 */
static Column counted_by(const ResultArray *array) {
    return array->array == ARRAY_ENDS         ? array->column
           : array->column == COLUMN_CALL_ROW ? COLUMN_STATUS
                                              : COLUMN_COUNT;
}

static int64_t own_base(const Placement *place, Column column) {
    return COLUMNS[column].names == NAMES_FILES                  ? place->file
           : column == COLUMN_LINE || column == COLUMN_CALL_LINE ? place->first_line
                                                                 : 0;
}

/* A file's offsets are a 0, and then the ends. */
static void deal_pieces(const Assembler *assembler, const ResultArray *array, Buffer *bags) {
    const Column column = array->column;
    const Column counted = counted_by(array);
    int64_t start = assembler->before.values[column][array->array] + (array->array == ARRAY_ENDS);
    int64_t earlier = counted != COLUMN_COUNT ? assembler->before.values[counted][ARRAY_ITEMS] : 0;
    for (size_t i = 0; i < assembler->share->count; i++) {
        const Placement *place = &assembler->share->items[i];
        int64_t offset = place->offset + (int64_t)packed_offset(&place->layout, column, array->array);
        for (const int64_t end = start + count_in(place, column, array->array); start < end;) {
            const int64_t chunk = start / array->chunk_length;
            const ChunkPiece piece = {array->chunks.start + (int)chunk,
                                      (int)(start % array->chunk_length),
                                      offset,
                                      counted != COLUMN_COUNT ? earlier : own_base(place, column),
                                      (int)(MIN(end, (chunk + 1) * array->chunk_length) - start),
                                      place->journal};
            buffer_append(&bags[spool_builder(assembler->spool, piece.chunk)], STR_OF(piece));
            start += piece.count;
            offset += piece.count * (int64_t)item_size(array->type);
        }
        earlier += counted != COLUMN_COUNT ? count_in(place, counted, ARRAY_ITEMS) : 0;
    }
}

static void renumber(Column column, const ChunkPiece *piece, void *values) {
    const bool of_files = COLUMNS[column].names == NAMES_FILES;
    for (int i = 0; of_files && i < piece->count; i++)
        ((int32_t *)values)[i] = (int32_t)piece->base;
    for (int i = 0; !of_files && piece->base != 0 && i < piece->count; i++)
        ((int64_t *)values)[i] += piece->base;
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

/* Gives the spool the chunk, and takes its pieces off the front. */
static void build_chunk(Assembler *assembler, const ResultArray *array, int chunk, Str *pieces) {
    const size_t size = item_size(array->type);
    VECTOR_ZERO(assembler->values, (size_t)array->chunk_length * size);
    ChunkPiece piece;
    for (Str rest = *pieces; assembler->ok && STR_NEXT(&rest, piece) && piece.chunk == chunk;
         *pieces = rest) {
        void *values = assembler->values.items + (size_t)piece.start * size;
        assembler->ok = journal_read(assembler->journal, piece.journal, piece.offset,
                                     (size_t)piece.count * size, values, assembler->error);
        renumber(array->column, &piece, values);
        if (array->array == ARRAY_ITEMS)
            count_values(assembler->header, array->column, values, piece.count);
    }
    assembler->ok = assembler->ok && spool_give(assembler->spool, chunk,
                                                compressor_run(assembler->compressor,
                                                               buffer_str(&assembler->values), array->type),
                                                assembler->error);
}

static int compare_pieces(const void *a, const void *b) {
    const ChunkPiece *first = a;
    const ChunkPiece *second = b;
    return first->chunk != second->chunk ? COMPARE(first->chunk, second->chunk)
                                         : COMPARE(first->start, second->start);
}

static void write_arrays(Assembler *assembler, const ResultArray *first, const ResultArray *end) {
    Buffer *bags = par_bags(assembler->par);
    Buffer pieces = {0};
    for (const ResultArray *array = first; array < end; array++)
        deal_pieces(assembler, array, bags);
    par_exchange(assembler->par, bags, &pieces);
    memory_sort(pieces.items, pieces.count / sizeof(ChunkPiece), sizeof(ChunkPiece), compare_pieces);
    Str rest = buffer_str(&pieces);
    for (const ResultArray *array = first; array < end; array++)
        for (int chunk = array->chunks.start; assembler->ok && chunk < array->chunks.end; chunk++)
            if (spool_builder(assembler->spool, chunk) == par_rank(assembler->par))
                build_chunk(assembler, array, chunk, &rest);
    VECTOR_FREE(pieces);
}

static void declare_array(Assembler *assembler, Column column, int array, const char *path) {
    const ItemType type = type_of(column, array);
    const int64_t length = assembler->total.values[column][array] + (array == ARRAY_ENDS);
    VECTOR_PUSH(assembler->arrays, (ResultArray){column, array, type, store_chunk_length(type, length),
                                                 spool_declare(assembler->spool, path, type, length)});
}

static void declare_column(Assembler *assembler, Column column) {
    ResultHeader *header = assembler->header;
    if (COLUMNS[column].counts != NULL)
        VECTOR_ZERO(header->counts[column], result_names(header, COLUMNS[column].names)->count);
    if (column_stores_offsets(column))
        declare_array(assembler, column, ARRAY_ENDS, column_offsets_path(column, &header->arena).data);
    declare_array(assembler, column, ARRAY_ITEMS, COLUMNS[column].path);
}

/* Each exchange waits for the slowest rank, so it takes as many arrays as memory allows. */
static void write_columns(Assembler *assembler, int units) {
    enum { PIECES_A_RANK = 1 << 16 };
    const size_t step = 1 + PIECES_A_RANK / (size_t)(1 + units / par_size(assembler->par));
    for (Column column = 0; column < COLUMN_COUNT; column++)
        if (column_is_stored(column))
            declare_column(assembler, column);
    const ResultArray *arrays = assembler->arrays.items;
    for (size_t done = 0; done < assembler->arrays.count; done += step)
        write_arrays(assembler, arrays + done, arrays + MIN(done + step, assembler->arrays.count));
    VECTOR_FREE(assembler->arrays);
}

static void collect_unit_calls(const Assembler *assembler) {
    Buffer bytes = {0};
    for (size_t i = 0; i < assembler->share->count; i++) {
        const int64_t calls = count_in(&assembler->share->items[i], COLUMN_CALL_ROW, ARRAY_ITEMS);
        buffer_append(&bytes, STR_OF(calls));
    }
    par_collect(assembler->par, &bytes);
    VECTOR_APPEND(assembler->header->unit_calls, bytes.items, bytes.count / sizeof(int64_t));
    VECTOR_FREE(bytes);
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
    const Placements *share = journal_end_writing(journal, error);
    if (share == NULL)
        return false;
    Assembler assembler = {.par = par,
                           .share = share,
                           .journal = journal,
                           .header = header,
                           .spool = spool_open(folder, job->output, par),
                           .compressor = compressor_create(),
                           .ok = true,
                           .error = error};
    measure_arrays(&assembler);
    collect_unit_calls(&assembler);
    write_columns(&assembler, plan->unit_count);
    compressor_destroy(assembler.compressor);
    VECTOR_FREE(assembler.values);
    par_rest(par);
    sum_counts(header, par);
    if (job->hook != NULL)
        job->hook->finish(job->hook->context, header);
    const bool ok =
        par_agree(par, assembler.ok, error) && write_file(job->output, header, assembler.spool, par, error);
    spool_close(assembler.spool);
    return ok;
}
