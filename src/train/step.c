#include "train/step.h"

#include "train/pretrained.h"
#include "train/split.h"

void stepper_init(Stepper *stepper, const TrainJob *job, const Lesson *lesson, const Par *par) {
    const bool partial = job->shots > 0 && job->settings.common_intents > 0; /* most labels have few */
    const double automatic_beta = partial || lesson->items.count < LARGE_TRAINING_SET ? 16 : 1;
    *stepper = (Stepper){.job = job,
                         .par = par,
                         .lesson = lesson,
                         .beta = job->settings.beta > 0 ? job->settings.beta : automatic_beta};
    optimiser_init(&stepper->optimiser, &lesson->model->parameters);
}

void stepper_free(Stepper *stepper) {
    optimiser_free(&stepper->optimiser);
    memoriser_free(&stepper->memoriser);
    tape_free(&stepper->tape);
    VECTOR_FREE(stepper->lengths);
    VECTOR_FREE(stepper->by_length);
}

static Random step_random(const Stepper *stepper, RandomUse use, int key) {
    return random_fork(random_fork(train_random(stepper->job, use), (uint64_t)stepper->optimiser.steps),
                       (uint64_t)key);
}

static void hide_some(WordSight *sights, Range tokens, WordSight sight, double rate, Random *random) {
    for (int token = tokens.start; token < tokens.end; token++)
        if ((double)random_uniform(random) < rate)
            sights[token] = sight;
}

/* Logs may lack the calls, the turns that come later, or the other party. */
static CallSight draw_call_sight(double rate, Random *random) {
    const double draw = (double)random_uniform(random);
    return draw < rate          ? SIGHT_NO_CALL
           : draw < 1.25 * rate ? SIGHT_PAST
           : draw < 1.5 * rate  ? SIGHT_OWN_PARTY
                                : SIGHT_WHOLE_CALL;
}

/* Rare words are often hidden, so that the vectors of unseen words get trained. A guessed label mostly
 * repeats the rules, so its row often loses them and the words that they matched: the network then has
 * to learn the context. */
static Sample make_sample(Stepper *stepper, const Item *item, Random random) {
    const Settings *settings = &stepper->job->settings;
    const Features *features = &item->features;
    const double rule_dropout = stepper->job->guessed > 0 && settings->rule_dropout > 0
                                    ? MAX(settings->rule_dropout, 0.5)
                                    : settings->rule_dropout;
    WordSight *sights = ARENA_ZEROED(&stepper->tape.arena, WordSight, features->length);
    Sample sample = {features,   (double)random_uniform(&random) < rule_dropout,
                     sights,     item->intent,
                     item->tags, SIGHT_WHOLE_CALL};
    for (int token = 0; settings->word_dropout > 0 && token < features->length; token++)
        hide_some(sights, (Range){token, token + 1}, WORD_UNSEEN,
                  settings->word_dropout + 0.5 / (0.5 + item->word_counts[token]), &random);
    for (int i = 0; item->guessed && i < features->slot_match_count; i++)
        hide_some(sights, features->slot_matches[i].tagged, WORD_UNSEEN, settings->clue_dropout, &random);
    for (int i = 0; item->guessed && i < features->clue_count; i++)
        hide_some(sights, features->clues[i].tokens, WORD_HIDDEN, settings->clue_dropout, &random);
    sample.call_sight = draw_call_sight(settings->context_dropout, &random);
    return sample;
}

/* Dealing from the longest down, to and fro, gives the grains about equal work. */
static void run_grain(Stepper *stepper, const int *batch, int count, int grain, int grains) {
    const Model *model = stepper->lesson->model;
    Sample samples[GRAIN];
    int members[GRAIN];
    int size = 0;
    tape_start(&stepper->tape, &model->parameters, &stepper->optimiser.gradients,
               step_random(stepper, RANDOM_DROPOUT, grain));
    for (int round = 0; round < GRAIN; round++) {
        const int place = round * grains + (round % 2 == 0 ? grain : grains - 1 - grain);
        if (place >= count)
            break;
        const int member = stepper->by_length.items[place];
        members[size] = member;
        samples[size++] = make_sample(stepper, &stepper->lesson->items.items[batch[member]],
                                      step_random(stepper, RANDOM_EXAMPLE, member));
    }
    const Logits logits = network_run(&stepper->tape, model, samples, size, stepper->beta);
    for (int s = 0; s < size && model->settings.memory; s++)
        memoriser_note(&stepper->memoriser, &logits, &stepper->tape.layout, samples, s, members[s]);
    tape_backward(&stepper->tape);
    pretrained_freeze(&stepper->optimiser.gradients, model, stepper->lesson->frozen);
    optimiser_collect(&stepper->optimiser, stepper->tape.loss);
}

/* Collective. A bit a table row is less to send than every rank's list of rows, from a few ranks on. */
static void sum_over_ranks(Optimiser *optimiser, const Par *par) {
    par_union(par, optimiser->touched.items, (int)optimiser->touched.count);
    optimiser_align(optimiser);
    par_sum(par, optimiser->sums.items, optimiser->sums.count);
    par_sum_pair(par, optimiser->gradients.values, optimiser->floats);
}

StepResult stepper_run(Stepper *stepper, const int *batch, int count, double rate) {
    VECTOR_RESIZE(stepper->lengths, count);
    for (int i = 0; i < count; i++)
        stepper->lengths.items[i] = stepper->lesson->items.items[batch[i]].features.length;
    order_longest_first(&stepper->by_length, &stepper->lengths);
    const int grains = DIVIDE_UP(count, GRAIN);
    optimiser_start(&stepper->optimiser, grains);
    for (int grain = par_rank(stepper->par); grain < grains; grain += par_size(stepper->par))
        run_grain(stepper, batch, count, grain, grains);
    if (stepper->job->settings.memory)
        memoriser_apply(&stepper->memoriser, stepper->lesson->model, stepper->par);
    sum_over_ranks(&stepper->optimiser, stepper->par);
    return optimiser_step(&stepper->optimiser, count, rate, stepper->job->settings.clip);
}
