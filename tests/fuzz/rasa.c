/* Whatever a Rasa file converts to is a rule file that loads. */
#include "fuzz.h"
#include "rules/rules.h"
#include "workbench/rasa_import.h"

void fuzz_one(Str input, const char *variant) {
    (void)variant;
    Buffer text = {0};
    Error error;
    /* A look-up table may name a file, and the fuzzer has no business elsewhere on the disk. */
    if (str_find(input, '/') < input.size || str_search(input, "\\u002") < input.size)
        return;
    Str path = str_from(fuzz_file("nlu.yml", input));
    if (rasa_import_rules(&(StrVector){&path, 1, 1}, &text, &error)) {
        RuleSet *rules = ruleset_load(fuzz_file("nlu.rules", buffer_str(&text)), &error);
        fuzz_require(rules != NULL, error.message);
        ruleset_destroy(rules);
    }
    VECTOR_FREE(text);
}
