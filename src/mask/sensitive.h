/* Decides which code points of a call to hide: secret numbers, dates of birth, spelt-out letters, passwords
 * and e-mail addresses, written or spoken in English, and whatever repeats them. It errs towards hiding too
 * much, and takes linear time. docs/redaction.md gives the rules.
 *
 * For each call: start, hear every turn, settle, scan any other strings, and then echo. */
#ifndef RETAG_MASK_SENSITIVE_H
#define RETAG_MASK_SENSITIVE_H

#include "mask/question.h"
#include "mask/secrets.h"

/* Reused from call to call; all zeros is empty. */
typedef struct {
    /* by code point of the turns, one after another, and then of the last string scanned */
    VECTOR(bool) hidden;
    Secrets secrets;
    bool hides_speech; /* once settled: something in a turn is hidden */

    Signs signs;
    Figures figures;
    Question question;
    bool in_call;
    int pause;     /* the turns since a figure that may go on, or NONE */
    size_t spoken; /* the code points of the turns */
} Sensitive;

/* Some text, and the code points in it that the user's slots and rules hide. */
typedef struct {
    const Text *text;
    int length;
    const Range *named;
    size_t named_count;
} SensitiveText;

void sensitive_start(Sensitive *sensitive, bool in_call);
Range sensitive_hear(Sensitive *sensitive, SensitiveText turn); /* gives its place in `hidden` */
void sensitive_settle(Sensitive *sensitive);

typedef enum {
    SCAN_KEY,   /* is judged by itself */
    SCAN_VALUE, /* also hides what repeats a secret, and may add secrets */
    SCAN_ITEM,  /* of a list, which may hold a turn's words one by one */
} ScanPlace;

/* `key` is what sensitive_read_key made of the name that it stands under. */
Range sensitive_scan(Sensitive *sensitive, SensitiveText string, ScanPlace place, uint32_t key);

/* Nonzero if a column's name, in words, says that it holds a secret. */
uint32_t sensitive_read_key(Sensitive *sensitive, const Text *words);

/* Hides the figures of every turn that repeat a secret. If there are secret words, each turn's text is needed
 * again. */
void sensitive_echo_figures(Sensitive *sensitive);
void sensitive_echo_words(Sensitive *sensitive, const Text *text, Range place);

void sensitive_hide(Sensitive *sensitive, Range points);

static inline bool sensitive_hides_any(const Sensitive *sensitive, Range points) {
    return points.end > points.start &&
           memchr(sensitive->hidden.items + points.start, true, (size_t)(points.end - points.start)) != NULL;
}

void sensitive_free(Sensitive *sensitive);

#endif
