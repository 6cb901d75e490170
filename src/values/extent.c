#include "values/extent.h"

#include "values/number.h"

/* Whether a group that follows a month is its day, rather than the start of a year. */
static bool is_day(const NumberGroup *group) {
    return group->value <= 31 && group->value != 19 && group->value != 20;
}

/* Groups that are said in a row are one number if they are three or more, or a pair like "twelve fifty".
 * "Two five star hotels" has two numbers, and so has "may five nineteen ninety". */
static void take_further_groups(PhraseCursor *cursor, Buffer *scratch) {
    PhraseCursor ahead = *cursor;
    NumberGroup group;
    for (int count = 2; !word_comes(&ahead, WORD_NUMERAL) && number_take_group(&ahead, scratch, &group);
         count++) {
        if (ahead.ordinal)
            return;
        if (count > 2 || group.size == 2)
            *cursor = ahead;
    }
}

/* ".50", ":30", "point five", "and a half", or a scale. */
static bool take_tail(PhraseCursor *cursor, Buffer *scratch) {
    const bool after_numeral = word_is(cursor->at - 1, WORD_NUMERAL);
    PhraseCursor ahead = *cursor;
    NumberGroup group;
    if ((after_numeral && number_take_attached(cursor, ".|,|:|/|⁄", 0, scratch)) ||
        word_take_class(cursor, WORD_SCALE, NULL) || word_take_class(cursor, WORD_SCALE_SLANG, NULL) ||
        word_take_class(cursor, WORD_SCALE_SHORT, NULL) || word_take_class(cursor, WORD_DOZEN, NULL))
        return true;
    if (word_take(&ahead, "point")) {
        const PhraseWord *start = cursor->at;
        while (number_take_group(&ahead, scratch, &group) && !ahead.ordinal)
            *cursor = ahead;
        return cursor->at > start;
    }
    if (!word_take(&ahead, "and") || !word_take(&ahead, "a|one|three") ||
        !word_take_class(&ahead, WORD_SHARE, NULL))
        return false;
    *cursor = ahead;
    return true;
}

/* "half a million", "a quarter of a million", "a dozen" or "a grand". */
static bool take_share_of_scale(PhraseCursor *cursor) {
    PhraseCursor ahead = *cursor;
    const bool article = word_take(&ahead, "a");
    const bool share = word_take_class(&ahead, WORD_SHARE, NULL);
    if (share) {
        word_take(&ahead, "of");
        word_take(&ahead, "a");
    }
    if (!(share && word_take_class(&ahead, WORD_SCALE, NULL)) &&
        !((share || article) && word_take(&ahead, "dozen|grand")))
        return false;
    *cursor = ahead;
    return true;
}

/* An "oh" starts a number only before a single digit and more. Otherwise it is an exclamation. */
static bool is_exclamation(PhraseCursor cursor, Buffer *scratch) {
    NumberGroup group;
    return word_take(&cursor, "oh|o") && !(number_take_group(&cursor, scratch, &group) && group.size == 1 &&
                                           number_take_group(&cursor, scratch, &group));
}

static bool take_number(PhraseCursor *cursor, bool after_month, Buffer *scratch) {
    NumberGroup group = {0};
    if (is_exclamation(*cursor, scratch) ||
        (!take_share_of_scale(cursor) && !number_take_group(cursor, scratch, &group)))
        return false;
    if (!cursor->ordinal && !group.written && !(after_month && is_day(&group)))
        take_further_groups(cursor, scratch);
    for (bool more = !cursor->ordinal; more;)
        more = take_tail(cursor, scratch);
    return true;
}

void extent_find_numbers(Words *words, Buffer *scratch, NumberRanges *numbers) {
    PhraseWord *list = words->list.items;
    for (int start = 0; start < (int)words->list.count; start++) {
        PhraseCursor cursor = words_cursor(words, start, HEAR_AMOUNT);
        scratch->count = 0;
        if ((list[start].classes & (EXTENT_CLASSES | WORD_MASK(WORD_LINK))) == 0 ||
            !take_number(&cursor, start > 0 && word_is(&list[start - 1], WORD_MONTH), scratch))
            continue;
        const Range tokens = {list[start].tokens.start, cursor.at[-1].tokens.end};
        if (numbers->count > 0 && VECTOR_LAST(*numbers).end > tokens.start)
            VECTOR_LAST(*numbers).end = tokens.end;
        else
            VECTOR_PUSH(*numbers, tokens);
        while (list + start + 1 < cursor.at)
            list[++start].continues_number = true;
    }
}
