/* The options that say what labels the rows, and the model and rules that they load. */
#ifndef RETAG_CLI_LABELLING_H
#define RETAG_CLI_LABELLING_H

#include "config/arguments.h"
#include "label/labeller.h"

extern const Option OPTION_MODEL, OPTION_RULES, OPTION_PRECISION, OPTION_THRESHOLD, OPTION_NOW;
#define LABEL_OPTIONS &OPTION_MODEL, &OPTION_RULES, &OPTION_PRECISION, &OPTION_THRESHOLD, &OPTION_NOW

/* Owns what `options` points to. All zeros is empty. */
typedef struct {
    Model *model;
    RuleSet *rules;
    Dict notices;
    LabelOptions options;
} Labelling;

bool labelling_load(Labelling *labelling, const Arguments *arguments, Error *error);
/* With these in place of --model and --rules. Either may be NULL. */
bool labelling_load_files(Labelling *labelling, const char *model, const char *rules,
                          const Arguments *arguments, Error *error);
void labelling_free(Labelling *labelling);

#endif
