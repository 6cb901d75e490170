#include "inspect/weights.h"

#include <inttypes.h>

#include "base/log.h"
#include "inspect/ranking.h"

typedef struct {
    BlendPart part;
    const char *name; /* for `explain`; NULL for a weight that is no term of its own */
    const char *meaning;
} WeightWords;

static const WeightWords FOR_INTENTS[] = {
    {BLEND_NETWORK, "network", "times the network's scores"},
    {BLEND_NGRAMS, "ngrams", "times the scores of the words and their pieces"},
    {BLEND_RULES, "winning rule", "for the intent of the first rule that matches"},
    {BLEND_RECORD, NULL, "the power of that rule's trust that scales this"},
    {BLEND_MATCH, "any rule", "for the intent of any rule that matches, or off it for [against]"},
    {BLEND_DEFAULT, "default", "for the default intent, where no rule matches"},
    {BLEND_BALANCE, "balance", "times the log of how much commoner an intent is in the logs"},
    {BLEND_UNMATCHED, NULL, "scales all of these where no rule matches"},
    {BLEND_DOUBT, NULL, "the power of the share of known words that scales them again there"},
};

static const WeightWords FOR_SLOTS[] = {
    {BLEND_TAGGER, NULL, "times the scores of the words nearby, beside the network's"},
    {BLEND_SLOT_RULES, NULL, "for each word of a rule's span"},
    {BLEND_SLOT_RECORD, NULL, "the power of that rule's trust that scales this"},
    {BLEND_SPAN, NULL, "for each span"},
    {BLEND_OUTSIDE, NULL, "for leaving a word out of all spans"},
    {BLEND_SILENCE, NULL, "more for that, where no rule tags the word"},
};

static void describe_head(Buffer *out, const Blend *blend, const char *head, int64_t rows,
                          const WeightWords *words, size_t count) {
    buffer_printf(out, "\nBlend of %s: ", head);
    if (blend->format_1)
        buffer_printf(out, "set by an earlier release\n");
    else if (rows == 0)
        buffer_printf(out, "the usual weights, since there was no unseen labelled row to fit them to\n");
    else
        buffer_printf(out, "fitted to %" PRId64 " labelled row%s, judged by models that had not seen them\n",
                      rows, plural(rows));
    for (size_t i = 0; i < count; i++)
        if (blend->weights[words[i].part] != 0)
            buffer_printf(out, "  %6.2f  %s\n", blend->weights[words[i].part], words[i].meaning);
}

void weights_describe(Buffer *out, const Model *model) {
    const Blend *blend = &model->blend;
    if (dict_count(&model->intents) > 0)
        describe_head(out, blend, "intents", blend->intent_rows, FOR_INTENTS, COUNT_OF(FOR_INTENTS));
    if (dict_count(&model->slots) > 0)
        describe_head(out, blend, "slots", blend->slot_rows, FOR_SLOTS, COUNT_OF(FOR_SLOTS));
}

static double lead_of(const Blend *blend, const Opinions *opinions, const Ranked *pair, int intents) {
    float *logits = NEW_ARRAY(float, intents);
    blend_logits(logits, blend, opinions, intents);
    const double lead = (double)logits[pair[0].id] - (double)logits[pair[1].id];
    free(logits);
    return lead;
}

void weights_explain(Sheet *sheet, const Model *model, const Opinions *opinions, const float *probabilities) {
    static const Heading HEADINGS[] = {
        {"part", "part"}, {"lead", "lead"}, {"weight", "weight"}, {"meaning", "which is"}, {0}};
    const int intents = probabilities != NULL ? dict_count(&model->intents) : 0;
    Ranking ranking = {0};
    for (int k = 0; k < intents; k++)
        VECTOR_PUSH(ranking, (Ranked){k, probabilities[k]});
    ranking_sort(&ranking, 2);
    table_start(sheet, HEADINGS);
    for (size_t i = 0; i < COUNT_OF(FOR_INTENTS) && ranking.count == 2; i++) {
        const WeightWords *words = &FOR_INTENTS[i];
        Blend without = model->blend;
        without.weights[words->part] = 0;
        const double lead = lead_of(&model->blend, opinions, ranking.items, intents) -
                            lead_of(&without, opinions, ranking.items, intents);
        if (words->name == NULL || lead == 0)
            continue;
        table_text(sheet, str_from(words->name));
        table_number(sheet, lead, 2);
        table_number(sheet, model->blend.weights[words->part], 2);
        table_text(sheet, str_from(words->meaning));
    }
    const char *title = ranking.count < 2
                            ? ""
                            : arena_printf(&sheet->arena, "Why %s leads %s, in log odds",
                                           sheet_show(sheet, dict_key(&model->intents, ranking.items[0].id)),
                                           sheet_show(sheet, dict_key(&model->intents, ranking.items[1].id)))
                                  .data;
    table_end(sheet, "blend", title, SIZE_MAX);
    VECTOR_FREE(ranking);
}
