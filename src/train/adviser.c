#include "train/adviser.h"

#include "base/pulse.h"
#include "teacher/smoothing.h"

#include <ctype.h>

/* `lost_card`, `Lost-Card` and `lostCard` are all "lost card". */
static Str name_as_words(Buffer *words, Str name) {
    words->count = 0;
    for (size_t i = 0; i < name.size; i++) {
        const unsigned char letter = (unsigned char)name.data[i];
        if (i > 0 && isupper(letter) && islower((unsigned char)name.data[i - 1]))
            buffer_push(words, ' ');
        buffer_push(words, ispunct(letter) ? ' ' : (char)tolower(letter));
    }
    return buffer_str(words);
}

void teacher_views_add_rows(TeacherViews *views, const Batch *batch) {
    Dict intents = {0};
    for (int row = 0; row < batch->rows; row++) {
        if (!batch_is_context(batch, row))
            dict_add(&views->texts, batch_text(batch, COLUMN_TEXT, row));
        if (batch_intent(batch, SET_GOLD, row).size > 0)
            dict_add(&intents, batch_intent(batch, SET_GOLD, row));
    }
    teacher_views_add_names(views, &intents);
    dict_free(&intents);
}

void teacher_views_add_names(TeacherViews *views, const Dict *intents) {
    Buffer words = {0};
    for (int id = 0; id < dict_count(intents); id++)
        dict_add(&views->texts, name_as_words(&words, dict_key(intents, id)));
    VECTOR_FREE(words);
}

bool teacher_views_make(TeacherViews *views, Encoder *teacher, TeacherCache *cache, const Par *par,
                        Error *error) {
    const StrVector *texts = &views->texts.keys;
    const size_t size = texts->count * (size_t)encoder_width(teacher);
    for (int view = 0; view < TEACHER_VIEWS; view++)
        views->views[view] = matrix_of(NEW_ARRAY(float, size), (int)texts->count, encoder_width(teacher));
    float *plain = views->views[VIEW_PLAIN].data;
    if (cache != NULL ? !teacher_encode_cached(teacher, cache, &views->texts, plain, par, error)
                      : !teacher_encode(teacher, texts->items, texts->count, plain, par, error))
        return false;
    vectors_centre(views->views[VIEW_PLAIN]);
    memory_copy(views->views[VIEW_SMOOTHED].data, plain, size * sizeof(float));
    return vectors_smooth(views->views[VIEW_SMOOTHED], par, error);
}

void teacher_views_free(TeacherViews *views) {
    dict_free(&views->texts);
    for (int view = 0; view < TEACHER_VIEWS; view++)
        free(views->views[view].data);
}

static int find_text(const TeacherViews *views, const Batch *batch, int row) {
    return dict_find(&views->texts, batch_text(batch, COLUMN_TEXT, row));
}

/* Zeros for NONE. The caller frees the data. */
static Matrix gather_vectors(const TeacherViews *views, int view, const int *texts, int count) {
    const Matrix all = views->views[view];
    const Matrix vectors = matrix_of(NEW_ARRAY(float, count *all.columns), count, all.columns);
    for (int i = 0; i < count; i++)
        if (texts[i] != NONE)
            memory_copy(matrix_row(vectors, i), matrix_row(all, texts[i]),
                        (size_t)all.columns * sizeof(float));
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
    if (!adviser_advises(adviser))
        return;
    IntVector texts = {0};
    IntVector labels = {0};
    Buffer words = {0};
    for (size_t i = 0; i < adviser->rows.count; i++) {
        VECTOR_PUSH(texts, find_text(views, examples, adviser->rows.items[i]));
        VECTOR_PUSH(labels, dict_find(intents, batch_intent(examples, SET_GOLD, adviser->rows.items[i])));
    }
    for (int k = 0; k < dict_count(intents) && dict_count(intents) <= ADVISER_EXAMPLES; k++) {
        VECTOR_PUSH(texts, dict_find(&views->texts, name_as_words(&words, dict_key(intents, k))));
        VECTOR_PUSH(labels, k);
    }
    for (int view = 0; view < TEACHER_VIEWS; view++) {
        const Matrix vectors = gather_vectors(views, view, texts.items, (int)texts.count);
        ridge_fit(&adviser->ridges[view], vectors, labels.items, dict_count(intents));
        free(vectors.data);
    }
    VECTOR_FREE(texts);
    VECTOR_FREE(labels);
    VECTOR_FREE(words);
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
        int texts[BLOCK_ROWS];
        for (int i = 0; i < count; i++)
            texts[i] = find_text(adviser->views, batch, first + i);
        const Matrix vectors = gather_vectors(adviser->views, view, texts, count);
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
