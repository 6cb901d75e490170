/* Values, phrases in running text and whole numbers, case by case. */
#include "base/file.h"
#include "rules/values.h"
#include "test.h"
#include "values/moment.h"

typedef struct {
    const char *text, *expected;
} PhraseCase;

static ValueContext context_at(const char *now, ValueTense tense) {
    ValueContext context = {.tense = tense};
    context.has_now = moment_read(str_from(now), &context.now) > 0;
    return context;
}

#define TUESDAY "2031-01-14T10:00:00"

/* A currency is expected after the value and a space. */
static void check_values(ValueType type, ValueContext context, const PhraseCase *cases) {
    Phrases phrases = {0};
    Text text = {0};
    for (; cases->text != NULL; cases++) {
        text_set(&text, str_from(cases->text));
        phrases_set(&phrases, &text);
        const PhraseValue value = phrases_value(&phrases, type, &context);
        char *found =
            str_format("%.*s%s%s", STR_ARGS(value.text), value.currency[0] ? " " : "", value.currency);
        CHECK_THAT(strcmp(found, cases->expected) == 0, "%s: `%s`, not `%s`", cases->text, found,
                   cases->expected);
        free(found);
    }
    phrases_free(&phrases);
    text_free(&text);
}

#define CHECK_VALUES(type, context, ...) check_values(type, context, (const PhraseCase[]){__VA_ARGS__, {0}})

TEST(phrases, numbers_and_digits) {
    const ValueContext none = {0};
    CHECK_VALUES(VALUE_NUMBER, none, {"007", "7"}, {"5.00", "5"}, {"twelve fifty", "1250"},
                 {"1 234 567", "1234567"}, {"1,00,000", "100000"}, {"10k", "10000"}, {"half a dozen", "6"},
                 {"1 3/4", "1.75"}, {"three fifths", "0.6"}, {"twenty fifth", "25"}, {"1.5e-3", "0.0015"},
                 {"forty uh five.", "45"}, {"two thirds", ""}, {"1/0", ""}, {"two three", ""}, {"$5", ""},
                 {"oh", ""}, {"1½", "1.5"}, {"12¾", "12.75"}, {"11⁄16", "0.6875"}, {"1 million 200k", ""},
                 {"two hundred fifty k", "250000"}, {"about fourty", "40"}, {"12 per cent", "12"}, {"", ""});
    CHECK_VALUES(VALUE_DIGITS, none, {"oh one two double three", "01233"}, {"12-10-31", "121031"},
                 {"555.123.4567", "5551234567"}, {"one dash two", "12"}, {"1 8 hundred", "1800"}, {"4.5", ""},
                 {"-4", ""}, {"third", ""}, {"b12", ""});
}

TEST(phrases, money) {
    CHECK_VALUES(VALUE_MONEY, (ValueContext){0}, {"twelve fifty", "12.50"}, {"twelve oh five", "12.05"},
                 {"forty", "40"}, {"$1.5", "1.50 USD"}, {"a dollar and a half", "1.50 USD"},
                 {"5 pounds 50", "5.50 GBP"}, {"twenty canadian dollars", "20 CAD"},
                 {"HK$3bn", "3000000000 HKD"}, {"$5 CAD", "5 CAD"}, {"20 U.S. dollars", "20 USD"},
                 {"eur115", "115 EUR"}, {"-$3", "-3 USD"}, {"5 pesos", "5"}, {"5 mexican pesos", "5 MXN"},
                 {"five cents", "0.05"}, {"fifty pence", "0.50 GBP"}, {"two fifty", ""}, {"€5 dollars", ""},
                 {"5 swiss dollars", ""}, {"25%", ""}, {"$10-20", ""}, {"$3 50", ""}, {"€1.000", ""},
                 {"€1.250 million", "1250000 EUR"}, {"$1.259", "1.259 USD"}, {"a couple of hundred", "200"},
                 {"fifty dollars even", "50 USD"}, {"five dollars and no cents", "5.00 USD"},
                 {"5 bahamian dollars", "5 BSD"}, {"third", ""});
}

TEST(phrases, dates) {
    CHECK_VALUES(
        VALUE_DATE, context_at(TUESDAY, TENSE_NEAREST), {"the third of next month", "2031-02-03"},
        {"a week on friday", "2031-01-24"}, {"a week on monday", "2031-01-27"}, {"next friday", "2031-01-24"},
        {"last friday", "2031-01-10"}, {"this coming tuesday", "2031-01-21"}, {"tuesday", "2031-01-14"},
        {"the day after tomorrow", "2031-01-16"}, {"end of the month", "2031-01-31"}, {"3/4", "2031-03-04"},
        {"13/4", "2031-04-13"}, {"march twenty two thousand nineteen", "2019-03-20"},
        {"oh three fourteen nineteen eighty five", "1985-03-14"}, {"3/18/60", "1960-03-18"},
        {"3/18/40", "2040-03-18"}, {"thanksgiving", "2030-11-28"}, {"next christmas", "2031-12-25"},
        {"easter 2038", "2038-04-25"}, {"easter 1981", "1981-04-19"}, {"good friday 2049", "2049-04-16"},
        {"a month after jan 31", "2031-02-28"}, {"friday the 13th", "2030-12-13"},
        {"by tomorrow morning.", "2031-01-15"}, {"feb 30", ""}, {"feb 29 2031", ""},
        {"monday january 14", ""}, {"june twenty twenty", ""}, {"next week", ""}, {"may", ""},
        {"second tuesday", ""}, {"the end of the year", "2031-12-31"}, {"month end", "2031-01-31"},
        {"the monday after christmas", "2030-12-30"}, {"the wednesday before christmas", "2030-12-18"},
        {"black friday 2024", "2024-11-29"}, {"two weeks tomorrow", "2031-01-29"},
        {"later today", "2031-01-14"}, {"06031985", "1985-06-03"},
        {"oh six oh three one nine eight five", "1985-06-03"},
        {"june third one nine eight five", "1985-06-03"}, {"march fifth twenty thirty", "2030-03-05"},
        {"2030-01-05T10:00:00", "2030-01-05"}, {"jan 5 at 3pm", "2031-01-05"}, {"two business days ago", ""});
    CHECK_VALUES(VALUE_DATE, context_at(TUESDAY, TENSE_FUTURE), {"monday", "2031-01-20"},
                 {"this monday", "2031-01-20"}, {"feb 29", "2032-02-29"}, {"yesterday", "2031-01-13"},
                 {"3/18/60", "2060-03-18"});
    CHECK_VALUES(VALUE_DATE, context_at(TUESDAY, TENSE_PAST), {"wednesday", "2031-01-08"},
                 {"feb 29", "2028-02-29"}, {"3/18/40", "1940-03-18"});
    CHECK_VALUES(VALUE_DATE, (ValueContext){.day_first = true}, {"3/4/2031", "2031-04-03"},
                 {"4/13/2031", "2031-04-13"}, {"2031-03-04", "2031-03-04"}, {"3/4/85", "1985-04-03"},
                 {"03041985", "1985-04-03"}, {"3/4", ""}, {"tomorrow", ""});
}

TEST(phrases, times) {
    CHECK_VALUES(VALUE_TIME, (ValueContext){0}, {"half past two", "14:30:00"}, {"twelve fifty", "12:50:00"},
                 {"nine oh five", "09:05:00"}, {"02:30", "02:30:00"}, {"730pm", "19:30:00"},
                 {"12 am", "00:00:00"}, {"quarter to midnight", "23:45:00"},
                 {"ten to twelve in the morning", "11:50:00"}, {"fourteen hundred hours", "14:00:00"},
                 {"one at night", "01:00:00"}, {"tonight at 9", "21:00:00"}, {"12:00 midnight", "00:00:00"},
                 {"till 5 on the dot", "17:00:00"}, {"15 am", ""}, {"25:00", ""}, {"10 to 11", ""},
                 {"quarter to twelve pm", ""}, {"ten in the afternoon", ""}, {"in two hours", ""});
    CHECK_VALUES(VALUE_DATETIME, context_at(TUESDAY, TENSE_NEAREST),
                 {"friday at 11pm", "2031-01-17T23:00:00"}, {"11pm", "2031-01-13T23:00:00"},
                 {"this time next week", "2031-01-21T10:00:00"},
                 {"2030-03-05T15:15:20.123", "2030-03-05T15:15:20"});
    CHECK_VALUES(VALUE_DATETIME, context_at(TUESDAY, TENSE_FUTURE),
                 {"tomorrow at half past two", "2031-01-15T14:30:00"}, {"tuesday 9am", "2031-01-21T09:00:00"},
                 {"9am", "2031-01-15T09:00:00"}, {"midnight tonight", "2031-01-15T00:00:00"},
                 {"in an hour and a half", "2031-01-14T11:30:00"},
                 {"this time tomorrow", "2031-01-15T10:00:00"},
                 {"Wed Oct 26 05:50:06 2016", "2016-10-26T05:50:06"}, {"tomorrow", ""},
                 {"friday at midnight", ""}, {"march third twenty twenty one ten pm", ""});
}

/* Brackets the longest phrases from left to right, or the numbers for VALUE_UNTYPED. */
static void check_found(ValueType type, const char *expected) {
    Buffer plain = {0};
    Buffer marked = {0};
    Phrases phrases = {0};
    Text text = {0};
    for (const char *c = expected; *c != '\0'; c++)
        if (*c != '[' && *c != ']')
            buffer_push(&plain, *c);
    text_set(&text, buffer_str(&plain));
    phrases_set(&phrases, &text);
    size_t done = 0;
    for (int token = 0; token < text_length(&text); token++) {
        PhraseEnds ends = {0};
        const NumberRanges *numbers = phrases_numbers(&phrases);
        for (size_t i = 0; type == VALUE_UNTYPED && i < numbers->count; i++)
            if (numbers->items[i].start == token)
                ends = (PhraseEnds){1, {numbers->items[i].end}};
        if (type != VALUE_UNTYPED)
            phrases_ends(&phrases, type, token, &ends);
        if (ends.count == 0)
            continue;
        const Range place = text_origin_of_tokens(&text, (Range){token, ends.tokens[0]});
        buffer_printf(&marked, "%.*s[%.*s]", place.start - (int)done, plain.items + done,
                      place.end - place.start, plain.items + place.start);
        done = (size_t)place.end;
        token = ends.tokens[0] - 1;
    }
    buffer_append(&marked, str_after(buffer_str(&plain), done));
    CHECK_TEXT(buffer_str(&marked), expected);
    phrases_free(&phrases);
    text_free(&text);
    VECTOR_FREE(plain);
    VECTOR_FREE(marked);
}

TEST(phrases, are_found_in_running_text) {
    check_found(VALUE_DATE,
                "i sat down on [sat] and may pay by [the third of next month], not 3-4 or [friday].");
    check_found(VALUE_DATE, "not feb 30 but [3/4/2031] or [may twenty first], never 1/2/3/4");
    check_found(VALUE_DATE,
                "the first time, in the 3rd week, i paid on [the first] and [the second] is fine");
    check_found(VALUE_TIME, "at [two] i had two cats till [9:30 p.m.] or [half past two], for 9.50");
    check_found(VALUE_DATETIME, "call [tomorrow at five] or [in ten minutes], not tomorrow");
    check_found(VALUE_MONEY, "send us [$20] and [forty nine dollars] and two tickets, [five grand] or 7");
    check_found(VALUE_NUMBER, "oh [forty nine], [3]-[5], [-2] or [1,200.50] at 9:30, a second b12");
    check_found(VALUE_DIGITS, "oh call [(212) 555-0100] or [five five oh one]");
}

TEST(phrases, numbers_are_whole) {
    check_found(VALUE_UNTYPED, "i want to pay [forty nine] dollars, or [forty, uh, nine ninety nine]");
    check_found(VALUE_UNTYPED, "[two] [five] star hotels on june [five] [nineteen ninety two] at [9:30]");
    check_found(VALUE_UNTYPED,
                "oh [a hundred and five], $[1,200.50], [two and a half million] or [half a million]");
    check_found(VALUE_UNTYPED, "nothing of the kind");
}

TEST(phrases, ends_come_longest_first_and_cut_no_number) {
    Phrases phrases = {0};
    Text text = {0};
    PhraseEnds ends;
    text_set(&text, STR("friday may twenty first 2032 forty nine dollars"));
    phrases_set(&phrases, &text);
    phrases_ends(&phrases, VALUE_DATE, 0, &ends);
    CHECK(ends.count == 3 && ends.tokens[0] == 5 && ends.tokens[1] == 4 && ends.tokens[2] == 1);
    phrases_ends(&phrases, VALUE_MONEY, 6, &ends);
    CHECK_EQUAL(ends.count, 0);
    const Range whole = phrases_widen(&phrases, (Range){6, 8});
    CHECK(whole.start == 5 && whole.end == 8);
    phrases_free(&phrases);
    text_free(&text);
}

TEST(phrases, the_finder_forgets_what_depends_on_the_time) {
    Values *values = values_create();
    ValueFinder finder = {0};
    values_add_entry(values, 0, STR("payday"), STR("the 25th"));
    values_add_type(values, (SlotType){.label = STR("due"), .type = VALUE_DATE});
    ValueQuestion question = {STR("due"), STR("payday"), {0}};
    CHECK_TEXT(value_finder_answer(&finder, values, &question).text, "");
    question.context = context_at(TUESDAY, TENSE_NEAREST);
    CHECK_TEXT(value_finder_answer(&finder, values, &question).text, "2031-01-25");
    CHECK_TEXT(
        value_finder_answer(&finder, values, &(ValueQuestion){.label = STR("other"), .words = question.words})
            .text,
        "the 25th");
    question.words = STR("3/4/2031");
    CHECK(!value_finder_answer(&finder, values, &question).relative);
    question.context.day_first = true;
    CHECK_TEXT(value_finder_answer(&finder, values, &question).text, "2031-04-03");
    value_finder_free(&finder);
    values_destroy(values);
}

static bool is_accepted(ValueType type, Str value, Str accepted) {
    double found = 0;
    double wanted = 0;
    for (Str one; str_next_piece(&accepted, '|', &one);)
        if (str_equal(value, one) || (!value_type_is_temporal(type) && str_to_number(value, &found) &&
                                      str_to_number(one, &wanted) && found == wanted))
            return true;
    return false;
}

/* Phrases from the English specs of Microsoft's Recognizers-Text: type, text, time, accepted values. */
TEST(phrases, agree_with_recognizers_text) {
    const char *path = test_data("values/phrases.tsv");
    if (path == NULL)
        return;
    Buffer file = {0};
    Error error;
    REQUIRE(file_read(path, 1 << 20, &file, &error));
    Phrases phrases = {0};
    Text text = {0};
    struct {
        int all, right, wrong;
    } counts[VALUE_TYPE_COUNT] = {0};
    for (Str rest = buffer_str(&file), line; str_next_piece(&rest, '\n', &line);) {
        Str cells[4] = {0};
        ValueType type = VALUE_UNTYPED;
        ValueContext context = {0};
        for (size_t i = 0; i < COUNT_OF(cells); i++)
            str_next_piece(&line, '\t', &cells[i]);
        if (!value_type_find(cells[0], &type))
            continue;
        context.has_now = moment_read(cells[2], &context.now) > 0;
        text_set(&text, cells[1]);
        phrases_set(&phrases, &text);
        const Str value = phrases_value(&phrases, type, &context).text;
        const bool right = is_accepted(type, value, cells[3]);
        counts[type].all++;
        counts[type].right += right;
        counts[type].wrong += !right && value.size > 0;
    }
    for (int type = VALUE_NUMBER; type < VALUE_TYPE_COUNT; type++)
        CHECK_THAT(type == VALUE_DIGITS ||
                       (counts[type].all > 0 && 4 * counts[type].right >= 3 * counts[type].all &&
                        50 * counts[type].wrong <= counts[type].all),
                   "%s: %d right and %d wrong of %d", value_type_name((ValueType)type), counts[type].right,
                   counts[type].wrong, counts[type].all);
    phrases_free(&phrases);
    text_free(&text);
    VECTOR_FREE(file);
}
