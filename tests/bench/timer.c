/* Times one part of retag on the lines of a file, and prints the rows a second of its best pass.
 *
 *   timer network TEXTS MODEL.h5 fp32|int8   the network and decoding, on texts already encoded
 *   timer rules TEXTS FILE                   tokenising, then matching through the prefilter
 *   timer pcre2 TEXTS FILE                   the peer: every line of FILE through PCRE2's JIT
 */
#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <stdio.h>

#include "base/file.h"
#include "base/log.h"
#include "label/predictor.h"

enum { PASSES = 3, BATCH_ROWS = 2048 };

typedef void Pass(void *state, const StrVector *texts);

static void report(Pass *pass, void *state, const StrVector *texts) {
    double best = 0;
    for (int i = 0; i < PASSES; i++) {
        const double started = clock_seconds();
        pass(state, texts);
        const double rate = (double)texts->count / (clock_seconds() - started);
        best = MAX(best, rate);
    }
    printf("%.0f\n", best);
}

static bool read_lines(const char *path, Arena *arena, StrVector *lines, Error *error) {
    Buffer content = {0};
    const bool ok = file_read(path, 1 << 30, &content, error);
    for (Str rest = arena_str(arena, buffer_str(&content)), line; str_next_piece(&rest, '\n', &line);)
        if (line.size > 0)
            VECTOR_PUSH(*lines, line);
    VECTOR_FREE(content);
    return ok;
}

typedef struct {
    Predictor *predictor;
    Sentence *sentences;
    Arena results;
} Network;

static void run_network(void *state, const StrVector *texts) {
    Network *network = state;
    for (size_t done = 0; done < texts->count; done += BATCH_ROWS) {
        arena_reset(&network->results);
        predictor_run(network->predictor, network->sentences + done,
                      (int)MIN(BATCH_ROWS, texts->count - done), &network->results);
    }
}

static bool time_network(const StrVector *texts, const char *path, Precision precision, Arena *arena,
                         Error *error) {
    Model *model = model_load(path, error);
    RuleSet *rules = model != NULL ? ruleset_restore(&model->rules, error) : NULL;
    if (rules != NULL) {
        Matcher *matcher = matcher_create(rules);
        Featuriser *featuriser = featuriser_create(model, rules);
        Network network = {
            predictor_create(model, precision), ARENA_ZEROED(arena, Sentence, texts->count), {0}};
        Text text = {0};
        for (size_t i = 0; i < texts->count; i++) {
            text_set(&text, texts->items[i]);
            network.sentences[i].features =
                featuriser_run(featuriser, &text, matcher_run(matcher, &text), arena);
        }
        report(run_network, &network, texts);
        text_free(&text);
        arena_free(&network.results);
        predictor_destroy(network.predictor);
        featuriser_destroy(featuriser);
        matcher_destroy(matcher);
    }
    ruleset_destroy(rules);
    model_destroy(model);
    return rules != NULL;
}

static void run_rules(void *matcher, const StrVector *texts) {
    Text text = {0};
    for (size_t i = 0; i < texts->count; i++) {
        text_set(&text, texts->items[i]);
        matcher_run(matcher, &text);
    }
    text_free(&text);
}

static bool time_rules(const StrVector *texts, const char *path, Error *error) {
    RuleSet *rules = ruleset_load(path, error);
    if (rules == NULL)
        return false;
    Matcher *matcher = matcher_create(rules);
    report(run_rules, matcher, texts);
    matcher_destroy(matcher);
    ruleset_destroy(rules);
    return true;
}

typedef struct {
    pcre2_code *code;
    bool every_match; /* as for a slot rule */
} PlainRule;

typedef struct {
    VECTOR(PlainRule) rules;
    pcre2_match_data *data;
} Plain;

static void run_plain(void *state, const StrVector *texts) {
    const Plain *plain = state;
    const PCRE2_SIZE *ends = pcre2_get_ovector_pointer(plain->data);
    for (size_t i = 0; i < texts->count; i++)
        for (size_t r = 0; r < plain->rules.count; r++) {
            const Str text = texts->items[i];
            const PlainRule *rule = &plain->rules.items[r];
            for (size_t start = 0; start < text.size; start = MAX(ends[1], start + 1))
                if (pcre2_jit_match(rule->code, (PCRE2_SPTR)text.data, text.size, start, 0, plain->data,
                                    NULL) < 0 ||
                    !rule->every_match)
                    break;
        }
}

/* A line is `i` or `s`, for the kind of rule, and then a pattern with its lists spelt out. */
static bool time_plain(const StrVector *texts, const char *path, Arena *arena, Error *error) {
    StrVector lines = {0};
    Plain plain = {.data = pcre2_match_data_create(256, NULL)};
    bool ok = read_lines(path, arena, &lines, error);
    for (size_t i = 0; ok && i < lines.count; i++) {
        const Str pattern = str_after(lines.items[i], 1);
        int code = 0;
        PCRE2_SIZE offset = 0;
        const PlainRule rule = {pcre2_compile((PCRE2_SPTR)pattern.data, pattern.size,
                                              PCRE2_UTF | PCRE2_UCP | PCRE2_CASELESS, &code, &offset, NULL),
                                lines.items[i].data[0] == 's'};
        VECTOR_PUSH(plain.rules, rule);
        ok = (rule.code != NULL && pcre2_jit_compile(rule.code, PCRE2_JIT_COMPLETE) == 0) ||
             FAIL(error, "%s:%zu: PCRE2 refuses the pattern", path, i + 1);
    }
    if (ok)
        report(run_plain, &plain, texts);
    for (size_t i = 0; i < plain.rules.count; i++)
        pcre2_code_free(plain.rules.items[i].code);
    pcre2_match_data_free(plain.data);
    VECTOR_FREE(plain.rules);
    VECTOR_FREE(lines);
    return ok;
}

int main(int argc, char **argv) {
    Error error = {0};
    Arena arena = {0};
    StrVector texts = {0};
    bool ok = argc >= 4 ? read_lines(argv[2], &arena, &texts, &error)
                        : FAIL(&error, "see tests/bench/timer.c for the usage");
    if (ok && strcmp(argv[1], "network") == 0)
        ok = time_network(&texts, argv[3],
                          argc > 4 && strcmp(argv[4], "int8") == 0 ? PRECISION_INT8 : PRECISION_FP32, &arena,
                          &error);
    else if (ok)
        ok = strcmp(argv[1], "rules") == 0 ? time_rules(&texts, argv[3], &error)
                                           : time_plain(&texts, argv[3], &arena, &error);
    if (!ok)
        log_error(&error);
    VECTOR_FREE(texts);
    arena_free(&arena);
    return ok ? 0 : 1;
}
