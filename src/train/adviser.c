#include "train/adviser.h"

#include "base/pulse.h"
#include "teacher/smoothing.h"

bool teacher_views_make(TeacherViews *views, Encoder *teacher, const Batch *const *batches, size_t count,
                        const Par *par, Error *error) {
    for (size_t i = 0; i < count; i++)
        for (int row = 0; row < batches[i]->rows; row++)
            if (!batch_is_context(batches[i], row))
                dict_add(&views->texts, batch_text(batches[i], COLUMN_TEXT, row));
    const StrVector *texts = &views->texts.keys;
    const size_t size = texts->count * (size_t)encoder_width(teacher);
    for (int view = 0; view < TEACHER_VIEWS; view++)
        views->views[view] = matrix_of(NEW_ARRAY(float, size), (int)texts->count, encoder_width(teacher));
    if (!teacher_encode(teacher, texts->items, texts->count, views->views[VIEW_PLAIN].data, par, error))
        return false;
    vectors_centre(views->views[VIEW_PLAIN]);
    memory_copy(views->views[VIEW_SMOOTHED].data, views->views[VIEW_PLAIN].data, size * sizeof(float));
    return vectors_smooth(views->views[VIEW_SMOOTHED], par, error);
}

void teacher_views_free(TeacherViews *views) {
    dict_free(&views->texts);
    for (int view = 0; view < TEACHER_VIEWS; view++)
        free(views->views[view].data);
}

/* Zeros for a text that was not encoded. The caller frees the data. */
static Matrix gather_vectors(const TeacherViews *views, int view, const Batch *batch, const int *rows,
                             int count) {
    const Matrix all = views->views[view];
    const Matrix vectors = matrix_of(NEW_ARRAY(float, count *all.columns), count, all.columns);
    for (int i = 0; i < count; i++) {
        const int text = dict_find(&views->texts, batch_text(batch, COLUMN_TEXT, rows[i]));
        if (text != NONE)
            memory_copy(matrix_row(vectors, i), matrix_row(all, text), (size_t)all.columns * sizeof(float));
    }
    return vectors;
}

typedef struct {
    int row;
    double place; /* how many rows of its intent come before it, and a fraction that breaks ties */
} Candidate;

static int compare_candidates(const void *a, const void *b) {
    return COMPARE(((const Candidate *)a)->place, ((const Candidate *)b)->place);
}

static void choose_examples(IntVector *rows, const Batch *examples, const Dict *intents) {
    VECTOR(Candidate) candidates = {0};
    int *seen = NEW_ARRAY(int, dict_count(intents));
    for (int row = 0; row < examples->rows; row++) {
        const int intent = dict_find(intents, batch_intent(examples, SET_GOLD, row));
        if (intent != NONE)
            VECTOR_PUSH(candidates, (Candidate){row, seen[intent]++ + (double)row / examples->rows});
    }
    VECTOR_SORT(candidates, compare_candidates);
    for (size_t i = 0; i < MIN(candidates.count, ADVISER_EXAMPLES); i++)
        VECTOR_PUSH(*rows, candidates.items[i].row);
    rows->count = ints_sort_unique(rows->items, rows->count);
    VECTOR_FREE(candidates);
    free(seen);
}

void adviser_fit(Adviser *adviser, const TeacherViews *views, const Batch *examples, const Dict *intents) {
    *adviser = (Adviser){.views = views};
    if (dict_count(&views->texts) > 0)
        choose_examples(&adviser->rows, examples, intents);
    const IntVector *rows = &adviser->rows;
    int *labels = NEW_ARRAY(int, rows->count);
    for (size_t i = 0; i < rows->count; i++)
        labels[i] = dict_find(intents, batch_intent(examples, SET_GOLD, rows->items[i]));
    for (int view = 0; view < TEACHER_VIEWS && adviser_advises(adviser); view++) {
        const Matrix vectors = gather_vectors(views, view, examples, rows->items, (int)rows->count);
        ridge_fit(&adviser->ridges[view], vectors, labels, dict_count(intents));
        free(vectors.data);
    }
    free(labels);
}

void adviser_free(Adviser *adviser) {
    for (int view = 0; view < TEACHER_VIEWS; view++)
        ridge_free(&adviser->ridges[view]);
    VECTOR_FREE(adviser->rows);
}

void adviser_score(const Adviser *adviser, int view, Matrix scores, const Batch *batch) {
    enum { BLOCK_ROWS = 128 };
    for (int first = 0; first < batch->rows; first += BLOCK_ROWS) {
        const int count = MIN(BLOCK_ROWS, batch->rows - first);
        int rows[BLOCK_ROWS];
        for (int i = 0; i < count; i++)
            rows[i] = first + i;
        const Matrix vectors = gather_vectors(adviser->views, view, batch, rows, count);
        ridge_score(&adviser->ridges[view], matrix_rows(scores, first, count), vectors);
        free(vectors.data);
        pulse_beat();
    }
}

void adviser_leave_out(const Adviser *adviser, int view, float *scores, int row) {
    for (size_t i = 0; i < adviser->rows.count; i++)
        if (adviser->rows.items[i] == row)
            ridge_score_left_out(&adviser->ridges[view], scores, (int)i);
}
