#include "base/span.h"

Str label_short_form(Str label) {
    const char *dot = label.size > 0 ? memrchr(label.data, '.', label.size - 1) : NULL;
    return dot != NULL ? str_after(label, (size_t)(dot - label.data) + 1) : label;
}

bool label_stands_for(Str rule_label, Str label) {
    if (label.size <= rule_label.size)
        return str_equal(rule_label, label);
    const size_t start = label.size - rule_label.size;
    return label.data[start - 1] == '.' && str_equal(rule_label, str_after(label, start));
}

bool label_stands_for_any(Str rule_label, const Dict *labels) {
    for (int id = 0; id < dict_count(labels); id++)
        if (label_stands_for(rule_label, dict_key(labels, id)))
            return true;
    return false;
}

int span_compare(const void *a, const void *b) {
    const Span *first = a;
    const Span *second = b;
    return first->start != second->start ? COMPARE(first->start, second->start)
                                         : str_compare(first->label, second->label);
}
