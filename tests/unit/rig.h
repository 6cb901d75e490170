/* A tiny model and the five sentences of tests/oracle/corpus, encoded as the trainer would. */
#ifndef RETAG_TESTS_RIG_H
#define RETAG_TESTS_RIG_H

#include "model/network.h"
#include "train/lesson.h"

enum { RIG_SENTENCES = 5 };

typedef struct {
    Batch dataset;
    RuleSet *rules;
    Lesson lesson;
    Model *model;
    Sample samples[RIG_SENTENCES]; /* in the corpus's order, which is longest first */
    Gradients gradients;
    Tape tape;
} Rig;

/* A preset, shrunk, and then changed by KEY=VALUE words. */
Settings rig_settings(const char *preset, const char *changes);

/* Weights are drawn large enough that none has a negligible effect; memories start empty. */
void rig_init(Rig *rig, const char *preset, const char *changes);
void rig_init_in_call(Rig *rig, const char *preset, const char *changes); /* the sentences are its turns */
void rig_free(Rig *rig);

/* One forward pass with beta = 2, and the same dropout each time. With `training`, tape_backward
 * may follow. */
Logits rig_run(Rig *rig, bool training);

#endif
