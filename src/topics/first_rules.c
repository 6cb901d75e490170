#include "topics/first_rules.h"

#include "base/log.h"
#include "rules/rules.h"
#include "text/display.h"

enum { RULES_A_TOPIC = 8, TRIES_A_TOPIC = 2 * RULES_A_TOPIC, LEAST_WEIGHT = 3 };
static const float LEAST_PRECISION = 0.7F, LEAST_SUPPORT = 0.03F; /* the latter is a share of the topic */

/* By its words that carry meaning. Of phrases that cover the same rows, the fuller is less often wrong on
 * others. */
static const float FORMS[] = {0.5F, 1, 1.05F};

typedef struct {
    const TopicSample *sample;
    const PhraseIndex *index;
    const Topic *topic;
    FloatVector own, open; /* by phrase: its weight in the topic, and in the members that no rule covers */
    VECTOR(bool) covered;  /* by member */
} RuleDrafter;

static void weigh_members(const RuleDrafter *drafter, FloatVector *weights) {
    VECTOR_ZERO(*weights, dict_count(&drafter->index->texts));
    for (size_t m = 0; m < drafter->topic->members.count; m++) {
        const int specimen = drafter->topic->members.items[m];
        EACH_PHRASE_USE(use, drafter->index, specimen)
        weights->items[use->phrase] +=
            drafter->covered.items[m] ? 0 : sample_weight(drafter->sample, specimen);
    }
}

/* The phrase that covers most of what is open, discounted for its mistakes and for late or agents' turns; or
 * NONE. A topic's first rule need only be right more often than not, since a topic without one is lost to
 * training. */
static int choose_phrase(const RuleDrafter *drafter, bool is_first) {
    int best = NONE;
    float best_merit = 0;
    for (size_t p = 0; p < drafter->open.count; p++) {
        const PhraseFacts *facts = &drafter->index->facts.items[p];
        const float open = drafter->open.items[p];
        const float precision = drafter->own.items[p] / (facts->mass + 0.5F);
        const float form =
            FORMS[MIN(facts->content, 2)] * (facts->whole ? 1 : 0.9F) * facts->early / facts->mass;
        const float merit = open * precision * precision * precision * form;
        const bool serves = is_first
                                ? precision > 0.5F
                                : precision >= LEAST_PRECISION && drafter->own.items[p] >= LEAST_WEIGHT &&
                                      open >= LEAST_SUPPORT * drafter->topic->mass;
        if (serves && merit > best_merit) {
            best = (int)p;
            best_merit = merit;
        }
    }
    return best;
}

/* Whether a terminal shows the lines as they are, and they load and pass their test. */
static bool is_sound(Str lines, Str example) {
    Error error;
    Buffer text = {0};
    display_append(&text, example);
    RuleSet *rules =
        str_equal(buffer_str(&text), example) ? ruleset_from_text(STR("topic"), lines, &error) : NULL;
    const bool sound = rules != NULL && ruleset_run_tests(rules, &text) == 0;
    ruleset_destroy(rules);
    VECTOR_FREE(text);
    return sound;
}

static const PhraseUse *find_use(const RuleDrafter *drafter, size_t member, int phrase) {
    EACH_PHRASE_USE(use, drafter->index, drafter->topic->members.items[member])
    if (use->phrase == phrase)
        return use;
    return NULL;
}

/* Its test is the most typical member that serves. A phrase holds nothing that a pattern must escape. */
static bool write_rule(RuleDrafter *drafter, int phrase, Buffer *file) {
    const Topic *topic = drafter->topic;
    Buffer lines = {0};
    Text example = {0};
    bool written = false;
    for (size_t m = 0, tries = 0; m < topic->members.count; m++) {
        const PhraseUse *use = find_use(drafter, m, phrase);
        if (use != NULL && !written && tries++ < TRIES_A_TOPIC) {
            text_set(&example, specimen_turn(drafter->sample, topic->members.items[m], use->turn));
            lines.count = 0;
            buffer_printf(&lines, "intent %s: \\b%s\\b\n    yes: %.*s\n", topic->name.data,
                          dict_key(&drafter->index->texts, phrase).data,
                          STR_ARGS(buffer_str(&example.normal)));
            written = is_sound(buffer_str(&lines), buffer_str(&example.normal));
        }
        drafter->covered.items[m] |= use != NULL && written;
    }
    buffer_append(file, written ? buffer_str(&lines) : STR(""));
    text_free(&example);
    VECTOR_FREE(lines);
    return written;
}

static int write_topic(RuleDrafter *drafter, const Topic *topic, Buffer *file) {
    drafter->topic = topic;
    VECTOR_ZERO(drafter->covered, topic->members.count);
    weigh_members(drafter, &drafter->own);
    buffer_printf(file, "\n# %s:", topic->name.data);
    for (size_t i = 0; i < topic->phrases.count; i++)
        buffer_printf(file, "%s %s", i > 0 ? "," : "", topic->phrases.items[i].data);
    buffer_push(file, '\n');

    int count = 0;
    for (int tries = 0; tries < TRIES_A_TOPIC && count < RULES_A_TOPIC; tries++) {
        weigh_members(drafter, &drafter->open);
        const int phrase = choose_phrase(drafter, count == 0);
        if (phrase == NONE)
            break;
        count += write_rule(drafter, phrase, file);
        drafter->own.items[phrase] = 0;
    }
    buffer_append(file, count == 0 ? STR("# No phrase tells this topic from the others.\n") : STR(""));
    return count;
}

int first_rules_write(Buffer *file, const TopicSet *topics, const TopicSample *sample,
                      const PhraseIndex *index) {
    RuleDrafter drafter = {.sample = sample, .index = index};
    int count = 0;
    buffer_append(file, STR("# A first draft by retag discover. Rename the intents, give one name to those "
                            "that mean the same,\n"
                            "# and delete the rules that fit only by chance.\n"));
    for (int t = 0; t < topic_count(topics); t++)
        count += write_topic(&drafter, &topics->list.items[t], file);
    VECTOR_FREE(drafter.own);
    VECTOR_FREE(drafter.open);
    VECTOR_FREE(drafter.covered);
    return count;
}
