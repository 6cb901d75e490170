#include "train/memoriser.h"

struct MemoryWrite {
    int member;
    int token; /* NONE for the sentence's intent */
    int nearest, label, size;
    float query[];
};

static void note(Memoriser *memoriser, const Recall *recall, int row, int member, int token, int label) {
    if (recall->queries.data == NULL || label == NONE)
        return;
    const MemoryWrite write = {member, token, recall->nearest[row], label, recall->queries.columns};
    buffer_append_bytes(&memoriser->mine, &write, sizeof write);
    buffer_append_bytes(&memoriser->mine, matrix_row(recall->queries, row),
                        (size_t)write.size * sizeof(float));
}

void memoriser_note(Memoriser *memoriser, const Logits *logits, const Layout *layout, const Sample *samples,
                    int sentence, int member) {
    const Sample *sample = &samples[sentence];
    note(memoriser, &logits->intent_recall, sentence, member, NONE, sample->intent);
    for (int token = 0; sample->tags != NULL && token < layout->lengths[sentence]; token++)
        note(memoriser, &logits->tag_recall, layout_row(layout, sentence, token), member, token,
             sample->tags[token]);
}

static int compare_writes(const void *a, const void *b) {
    const MemoryWrite *first = *(const MemoryWrite *const *)a;
    const MemoryWrite *second = *(const MemoryWrite *const *)b;
    return first->member != second->member ? COMPARE(first->member, second->member)
                                           : COMPARE(first->token, second->token);
}

void memoriser_apply(Memoriser *memoriser, Model *model, const Par *par) {
    par_gather(par, buffer_str(&memoriser->mine), &memoriser->all);
    memoriser->mine.count = memoriser->order.count = 0;
    for (size_t offset = 0; offset < memoriser->all.count;) {
        const MemoryWrite *write = (const void *)(memoriser->all.items + offset);
        VECTOR_PUSH(memoriser->order, write);
        offset += sizeof *write + (size_t)write->size * sizeof(float);
    }
    VECTOR_SORT(memoriser->order, compare_writes);
    for (size_t i = 0; i < memoriser->order.count; i++) {
        const MemoryWrite *write = memoriser->order.items[i];
        const HeadWeights *head = write->token == NONE ? &model->weights.intent : &model->weights.slot;
        nn_memorise(model_memory(model, head), write->query, write->nearest, write->label);
    }
}

void memoriser_free(Memoriser *memoriser) {
    VECTOR_FREE(memoriser->mine);
    VECTOR_FREE(memoriser->all);
    VECTOR_FREE(memoriser->order);
}
