/* What a pretrained teacher says of intents. Each view of a text is a vector, which is compared with the
 * examples' own: the teacher's, and the same smoothed over the logs. Each intent's name, read as words, is
 * one more example of it. */
#ifndef RETAG_TRAIN_ADVISER_H
#define RETAG_TRAIN_ADVISER_H

#include "batch/labels.h"
#include "teacher/share.h"
#include "train/ridge.h"

enum { VIEW_PLAIN, VIEW_SMOOTHED, TEACHER_VIEWS };

/* An adviser learns from at most this many examples, taking each intent in turn. It learns their names
 * too, unless they are more. */
enum { ADVISER_EXAMPLES = 2048 };

/* All zeros is empty. */
typedef struct {
    Dict texts;
    Matrix views[TEACHER_VIEWS]; /* a row a text */
} TeacherViews;

/* Adds the rows that are not only context, and the names of their intents. */
void teacher_views_add_rows(TeacherViews *views, const Batch *batch);
void teacher_views_add_names(TeacherViews *views, const Dict *intents);

/* Collective, after those. Fails only on a stop. `cache` may be NULL. */
bool teacher_views_make(TeacherViews *views, Encoder *teacher, TeacherCache *cache, const Par *par,
                        Error *error);
void teacher_views_free(TeacherViews *views);

/* All zeros gives no advice. */
typedef struct {
    const TeacherViews *views;
    Ridge ridges[TEACHER_VIEWS];
    IntVector rows; /* of the examples that it learnt from, ascending */
} Adviser;

/* `views` must outlive it. If they are empty, or no example has an intent, it gives no advice. */
void adviser_fit(Adviser *adviser, const TeacherViews *views, const Batch *examples, const Dict *intents);
void adviser_free(Adviser *adviser);

static inline bool adviser_advises(const Adviser *adviser) {
    return adviser->rows.count > 0;
}

/* Sets a row of scores, by intent, for each row of the batch. */
void adviser_score(const Adviser *adviser, int view, Matrix scores, const Batch *batch);

/* Replaces the scores of that row of its examples by those that it would give had it not seen the row. */
void adviser_leave_out(const Adviser *adviser, int view, float *scores, int row);

#endif
