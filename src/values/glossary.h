/* What English words mean in numbers, amounts of money, dates and times. */
#ifndef RETAG_VALUES_GLOSSARY_H
#define RETAG_VALUES_GLOSSARY_H

#include "base/dict.h"

/* A word may be of several classes, with a value in each. Numbers come first, then money, then dates. */
typedef enum {
    WORD_NUMERAL,     /* 0123 */
    WORD_NUMERAL_NTH, /* 23rd */
    WORD_CARDINAL,    /* below a hundred */
    WORD_ORDINAL,     /* likewise */
    WORD_OH,          /* a zero that only stands among digits */
    WORD_REPEAT,      /* double: 2 */
    WORD_SCALE,       /* thousand: 3, its zeros */
    WORD_SCALE_SLANG, /* grand: 3 */
    WORD_DOZEN,
    WORD_SCALE_SHORT,  /* k: 3 */
    WORD_SCALE_LETTER, /* m: 6, where it cannot be metres */
    WORD_SHARE,        /* quarter: 4 */
    WORD_SHARES,       /* fifths: 5 */
    WORD_SIGN,
    WORD_LINK,     /* any other word or mark that can stand in a number */
    WORD_FILLER,   /* uh */
    WORD_CURRENCY, /* an index for glossary_currency_code */
    WORD_COUNTRY,  /* that of its currency */
    WORD_CENT,     /* that of the currency that it is a hundredth of */
    WORD_MONTH,    /* from 1 */
    WORD_WEEKDAY,  /* from 0, on Monday */
    WORD_UNIT,     /* a TimeUnit */
    WORD_PART,     /* a DayPart */
    WORD_MERIDIEM, /* am: 0, pm: 12 */
    WORD_WHICH,    /* last: -1, this: 0, next: 1 */
    WORD_CUE,      /* a date or a time is likely to follow it */
    WORD_DOUBTFUL, /* it is more often something else than a date */
    WORD_CLASS_COUNT
} WordClass;

#define WORD_MASK(kind) (UINT32_C(1) << (kind))

typedef enum {
    UNIT_SECOND,
    UNIT_MINUTE,
    UNIT_HOUR,
    UNIT_DAY,
    UNIT_WEEK,
    UNIT_FORTNIGHT,
    UNIT_MONTH,
    UNIT_YEAR
} TimeUnit;

typedef enum { PART_MORNING, PART_AFTERNOON, PART_EVENING, PART_NIGHT } DayPart;

typedef struct {
    uint32_t classes; /* a bit for each */
    int8_t values[WORD_CLASS_COUNT];
    bool goes_on; /* a spelling of several tokens starts with it, as "hong kong" does with "hong" */
} WordMeaning;

/* All zeros is empty. */
typedef struct {
    Dict spellings; /* folded */
    VECTOR(WordMeaning) meanings;
} Glossary;

/* Fills it from the tables, unless that has been done. */
void glossary_prepare(Glossary *glossary);
void glossary_free(Glossary *glossary);

/* The id of a spelling, which is added without a meaning if it is new. */
int glossary_add(Glossary *glossary, Str spelling);

/* The ISO 4217 code. It is empty for a name such as "peso", which does not say which, and for currency 0,
 * which stands for any. */
const char *glossary_currency_code(int currency);

/* The currency that two names mean together, as "canadian" and "dollars" do; or NONE if they disagree. */
int glossary_currency_of_both(int a, int b);

#endif
