#include "topics/space.h"

#include "base/log.h"
#include "base/stop.h"

enum { TAUGHT_TURNS = 4, SHORTEST_TAUGHT = 4, PASSAGES_A_STEP = 128 };

/* Greetings blur the mean of a call's turns, where its words add up; a short row has few words to go by. */
static const float WORD_SHARE_OF_ROWS = 0.3F, WORD_SHARE_OF_CALLS = 0.75F;

typedef struct {
    int passage, text;
    float weight;
} TaughtTurn;

/* What the teacher is to read. Equal turns are read once. */
typedef struct {
    Dict texts;
    VECTOR(TaughtTurn) turns;
} TeacherReading;

/* The caller's first few turns that are more than a greeting; failing any, the first few of any kind. */
static void choose_turns(TeacherReading *reading, const PassageWords *split, Str passage, int index) {
    const size_t before = reading->turns.count;
    for (int pass = 0; pass < 2 && reading->turns.count == before; pass++) {
        Str rest = passage;
        size_t word = 0;
        for (PassageTurn turn = {0};
             reading->turns.count < before + TAUGHT_TURNS && passage_next_turn(&rest, &turn);) {
            int length = 0;
            for (; word < split->words.count && split->words.items[word].turn == turn.number; word++)
                length++;
            if (pass == 0 ? length >= SHORTEST_TAUGHT && !turn.is_agents : length > 0) {
                const int text = dict_add(&reading->texts, turn.text);
                VECTOR_PUSH(reading->turns, (TaughtTurn){index, text, turn.weight});
            }
        }
    }
}

static void add_teacher_view(Encoder *teacher, const TeacherReading *reading, Matrix view) {
    const Matrix encoded = matrix_create(dict_count(&reading->texts), view.columns);
    encoder_run(teacher, reading->texts.keys.items, (size_t)encoded.rows, encoded.data);
    for (int row = 0; row < encoded.rows; row++)
        vector_normalise(matrix_row(encoded, row), view.columns);
    for (size_t i = 0; i < reading->turns.count; i++)
        kernels()->add_scaled(matrix_row(view, reading->turns.items[i].passage),
                              matrix_row(encoded, reading->turns.items[i].text),
                              reading->turns.items[i].weight, view.columns);
    for (int row = 0; row < view.rows; row++)
        vector_normalise(matrix_row(view, row), view.columns);
    free(encoded.data);
}

/* Each view has length 1, and is not yet centred. */
static PassageVectors take_views(TopicSpace *space, const StrVector *passages) {
    const PassageVectors embedded = {matrix_create((int)passages->count, space->width),
                                     NEW_ARRAY(float, passages->count + 1)};
    TeacherReading reading = {0};
    for (int i = 0; (size_t)i < passages->count; i++) {
        passage_split(&space->split, passages->items[i]);
        const float known = wordspace_embed(space->words, &space->split, matrix_row(embedded.vectors, i));
        embedded.known[i] = 1 - space->word_share * (1 - known);
        if (space->teacher != NULL)
            choose_turns(&reading, &space->split, passages->items[i], i);
    }
    if (space->teacher != NULL)
        add_teacher_view(space->teacher, &reading,
                         matrix_columns(embedded.vectors, WORDSPACE_WIDTH, space->width - WORDSPACE_WIDTH));
    dict_free(&reading.texts);
    VECTOR_FREE(reading.turns);
    return embedded;
}

static void centre_views(const TopicSpace *space, Matrix vectors) {
    const int taught = space->width - WORDSPACE_WIDTH;
    for (int row = 0; row < vectors.rows; row++) {
        float *vector = matrix_row(vectors, row);
        kernels()->add_scaled(vector, space->mean, -1, space->width);
        vector_normalise(vector, WORDSPACE_WIDTH);
        if (taught > 0) {
            vector_normalise(vector + WORDSPACE_WIDTH, taught);
            vector_scale(vector, sqrtf(space->word_share), WORDSPACE_WIDTH);
            vector_scale(vector + WORDSPACE_WIDTH, sqrtf(1 - space->word_share), taught);
        }
    }
}

PassageVectors space_embed(TopicSpace *space, const StrVector *passages) {
    const PassageVectors embedded = take_views(space, passages);
    centre_views(space, embedded.vectors);
    return embedded;
}

static void gather_floats(float *all, const float *mine, size_t count, const Par *par) {
    Buffer bytes = {0};
    par_gather(par, (Str){(const char *)mine, count * sizeof *mine}, &bytes);
    memory_copy(all, bytes.items, bytes.count);
    VECTOR_FREE(bytes);
}

static bool view_specimens(TopicSpace *space, const PassageVectors *all, const TopicSample *sample,
                           const Par *par, Error *error) {
    Progress progress = progress_start("reading the sample", "texts", sample_size(sample));
    StrVector passages = {0};
    int done = 0;
    while (done < sample_size(sample) && par_agree(par, stop_check(error), error)) {
        const int64_t step = MIN(sample_size(sample) - done, PASSAGES_A_STEP * par_size(par));
        passages.count = 0;
        for (int64_t i = step * par_rank(par) / par_size(par); i < step * (par_rank(par) + 1) / par_size(par);
             i++)
            VECTOR_PUSH(passages, sample->specimens.items[done + i].text);
        PassageVectors mine = take_views(space, &passages);
        gather_floats(matrix_row(all->vectors, done), mine.vectors.data,
                      passages.count * (size_t)space->width, par);
        gather_floats(all->known + done, mine.known, passages.count, par);
        passage_vectors_free(&mine);
        done += (int)step;
        progress_update(&progress, done);
    }
    VECTOR_FREE(passages);
    return done == sample_size(sample);
}

static float choose_word_share(const TopicSample *sample) {
    return WORD_SHARE_OF_ROWS + (WORD_SHARE_OF_CALLS - WORD_SHARE_OF_ROWS) * sample_share_of_calls(sample);
}

bool space_learn(TopicSpace *space, PassageVectors *specimens, const TopicSample *sample, Encoder *teacher,
                 const Par *par, Error *error) {
    const int count = sample_size(sample);
    space->teacher = teacher;
    space->word_share = teacher != NULL ? choose_word_share(sample) : 1;
    space->width = WORDSPACE_WIDTH + (teacher != NULL ? encoder_width(teacher) : 0);
    space->words = wordspace_learn(sample);
    space->mean = NEW_ARRAY(float, space->width);
    *specimens = (PassageVectors){matrix_create(count, space->width), NEW_ARRAY(float, count)};
    if (!view_specimens(space, specimens, sample, par, error))
        return false;
    /* One more than the count, so that a lone specimen keeps its direction. */
    for (int i = 0; i < count; i++)
        kernels()->add_scaled(space->mean, matrix_row(specimens->vectors, i), 1 / (float)(count + 1),
                              space->width);
    centre_views(space, specimens->vectors);
    return true;
}

void space_free(TopicSpace *space) {
    wordspace_destroy(space->words);
    free(space->mean);
    passage_words_free(&space->split);
}

void passage_vectors_free(PassageVectors *embedded) {
    free(embedded->vectors.data);
    free(embedded->known);
}
