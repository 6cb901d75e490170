#include "train/step.h"

#include "train/pretrained.h"
#include "train/split.h"

enum { MOST_WINDOWS = ITEM_TOKEN_LIMIT / WINDOW_TOKENS, PASS_TOKENS = 4 * WINDOW_TOKENS };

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
    VECTOR_FREE(stepper->portions);
    arena_free(&stepper->arena);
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
    WordSight *sights = ARENA_ZEROED(&stepper->arena, WordSight, features->length);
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

/* A span that the window cuts into starts anew there. */
static Sample window_of(Stepper *stepper, Sample sample, Range tokens) {
    const int labels = dict_count(&stepper->lesson->model->slots);
    const Features features = features_guided_window(sample.features, tokens, &stepper->arena);
    sample.features = arena_copy(&stepper->arena, &features, 1, sizeof features);
    sample.sights += tokens.start;
    if (sample.tags != NULL) {
        int *tags =
            arena_copy(&stepper->arena, sample.tags + tokens.start, (size_t)features.length, sizeof *tags);
        tags[0] -= tags[0] > labels ? labels : 0;
        sample.tags = tags;
    }
    return sample;
}

static void add_portions(Stepper *stepper, Sample sample, int member) {
    const int length = sample.features->length;
    const int windows = DIVIDE_UP(length, WINDOW_TOKENS);
    for (int w = 0; w < windows; w++) {
        const Range tokens = {length * w / windows, length * (w + 1) / windows};
        VECTOR_PUSH(stepper->portions, (Portion){windows > 1 ? window_of(stepper, sample, tokens) : sample,
                                                 member * MOST_WINDOWS + w});
    }
}

static int compare_portions(const void *a, const void *b) {
    const Portion *first = a;
    const Portion *second = b;
    const int longer = COMPARE(second->sample.features->length, first->sample.features->length);
    return longer != 0 ? longer : COMPARE(first->place, second->place);
}

/* Adds the gradient of as many portions from `first` on as fit in the tape, and returns that number. */
static size_t run_pass(Stepper *stepper, size_t first, Random random) {
    const Model *model = stepper->lesson->model;
    const Portion *portions = stepper->portions.items + first;
    Sample samples[GRAIN];
    size_t count = 0;
    for (int tokens = 0; count < MIN(GRAIN, stepper->portions.count - first); count++) {
        tokens += portions[count].sample.features->length;
        if (tokens > PASS_TOKENS)
            break;
        samples[count] = portions[count].sample;
    }
    tape_start(&stepper->tape, &model->parameters, &stepper->optimiser.gradients, random_fork(random, first));
    const Logits logits = network_run(&stepper->tape, model, samples, (int)count, stepper->beta);
    for (int s = 0; (size_t)s < count && model->settings.memory; s++)
        memoriser_note(&stepper->memoriser, &logits, &stepper->tape.layout, samples, s, portions[s].place);
    tape_backward(&stepper->tape);
    return count;
}

/* Dealing from the longest down, to and fro, gives the grains about equal work. */
static void run_grain(Stepper *stepper, const int *batch, int count, int grain, int grains) {
    const Lesson *lesson = stepper->lesson;
    arena_reset(&stepper->arena);
    stepper->portions.count = 0;
    for (int round = 0; round < GRAIN; round++) {
        const int place = round * grains + (round % 2 == 0 ? grain : grains - 1 - grain);
        if (place >= count)
            break;
        const int member = stepper->by_length.items[place];
        add_portions(stepper,
                     make_sample(stepper, &lesson->items.items[batch[member]],
                                 step_random(stepper, RANDOM_EXAMPLE, member)),
                     member);
    }
    VECTOR_SORT(stepper->portions, compare_portions);
    double loss = 0;
    for (size_t done = 0; done < stepper->portions.count; loss += stepper->tape.loss)
        done += run_pass(stepper, done, step_random(stepper, RANDOM_DROPOUT, grain));
    pretrained_freeze(&stepper->optimiser.gradients, lesson->model, lesson->frozen);
    optimiser_collect(&stepper->optimiser, loss);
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
