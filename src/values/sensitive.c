#include "values/sensitive.h"

#include "values/moment.h"
#include "values/number.h"

enum {
    LONG_DIGITS = 6,     /* are found anywhere */
    DICTATED_GROUPS = 4, /* likewise, however short */
    TURN_DIGITS = 4,
    CUED_DIGITS = 3,
    CUE_REACH = 6, /* tokens */
    GAP_LIMIT = 4, /* tokens between two groups */
};

/* Each word has a space on both sides. */
static const char CUES[] =
    " account acct card pin cvv cvc ssn social security routing ending ends digits code ";
static const char GAPS[] =
    " - ‐ – — − . , ; / \\ | * # · ( ) _ uh um uhm er erm ah dash hyphen dot space then ";
static const char MONTHS[] =
    " january february march april may june july august september october november december "
    "jan feb mar apr jun jul aug sep sept oct nov dec ";
static const char CURRENCIES[] = " $ € £ ¥ ₹ dollar dollars buck bucks euro euros pound pounds usd eur gbp ";
static const char ADDRESS_LINKS[] = " dot period underscore dash hyphen plus ";

static Str key_at(const Text *text, int token) {
    if (token < 0 || token >= text_length(text))
        return STR("");
    const Range key = text->tokens.items[token].key;
    return str_slice(buffer_str(&text->folded), (size_t)key.start, (size_t)key.end);
}

static bool is_among(const Text *text, int token, const char *words) {
    const Str key = key_at(text, token);
    for (const char *word = words; key.size > 0 && (word = strchr(word + 1, key.data[0])) != NULL;)
        if (word[-1] == ' ' && strncmp(word, key.data, key.size) == 0 && word[key.size] == ' ')
            return true;
    return false;
}

static bool is_word(const Text *text, int token) {
    const Str key = key_at(text, token);
    return key.size > 0 && unicode_class(utf8_next(key, &(size_t){0})) == CHARACTER_WORD;
}

static bool is_letter(const Text *text, int token) {
    const Str key = key_at(text, token);
    return key.size == 1 && ascii_is_letter(key.data[0]);
}

/* Whether no space comes before it. */
static bool is_attached(const Text *text, int token) {
    return token > 0 && token < text_length(text) &&
           text->tokens.items[token - 1].bytes.end == text->tokens.items[token].bytes.start;
}

static int count_digits(Str key) {
    int count = 0;
    for (size_t position = 0; position < key.size;)
        count += unicode_is_digit(utf8_next(key, &position));
    return count;
}

/* The token after a spoken group such as "double two", whose digits it leaves in `sensitive`; or `token`. */
static int take_spoken(Sensitive *sensitive, int token) {
    sensitive->digits.count = 0;
    if ((size_t)token >= sensitive->words.list.count)
        return token;
    PhraseCursor cursor = words_cursor(&sensitive->words, token, HEAR_VERBATIM);
    NumberGroup unused;
    number_take_group(&cursor, &sensitive->digits, &unused);
    return (int)(cursor.at - sensitive->words.list.items);
}

/* Groups of digits with little between them. */
typedef struct {
    Range tokens;
    int groups, digits;
    int longest; /* of its written groups */
} DigitRun;

static bool add_group(DigitRun *run, const Text *text, int token, Sensitive *sensitive) {
    const int written = count_digits(key_at(text, token));
    const int end = written > 0 ? token + 1 : take_spoken(sensitive, token);
    if (end == token)
        return false;
    *run = (DigitRun){{run->tokens.start, end},
                      run->groups + 1,
                      run->digits + (written > 0 ? written : (int)sensitive->digits.count),
                      MAX(run->longest, written)};
    return true;
}

/* An account number may be spelled with letters, but "a" and "I" are more often words. A colon before
 * two digits is a time's. */
static bool is_gap(const Text *text, int token) {
    if (is_among(text, token, " : "))
        return is_attached(text, token + 1) && key_at(text, token + 1).size > 2;
    return is_among(text, token, GAPS) || (is_letter(text, token) && !is_among(text, token, " a i "));
}

static DigitRun read_run(const Text *text, int start, Sensitive *sensitive) {
    DigitRun run = {.tokens = {start, start}};
    for (int token = start; token <= run.tokens.end + GAP_LIMIT;) {
        if (add_group(&run, text, token, sensitive))
            token = run.tokens.end;
        else if (run.groups == 0 || !is_gap(text, token++))
            break;
    }
    return run;
}

/* With a letter in it, as the ids of calls have. */
static size_t uuid_size(Str text) {
    static const char FORM[] = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";
    bool lettered = false;
    for (size_t i = 0; i < sizeof FORM - 1; i++) {
        const char c = (char)(i < text.size ? ascii_lower(text.data[i]) : ' ');
        lettered |= c >= 'a' && c <= 'f';
        if (FORM[i] == '-' ? c != '-' : !ascii_is_digit(c) && (c < 'a' || c > 'f'))
            return 0;
    }
    return lettered ? sizeof FORM - 1 : 0;
}

/* The token after a date or a UUID that starts at `start`, or else `start`. */
static int skip_known(const Text *text, int start) {
    const int first = text->tokens.items[start].bytes.start;
    const Str rest = str_after(buffer_str(&text->normal), (size_t)first);
    const int last = first + (int)(uuid_size(rest) + (ascii_is_digit(rest.data[0]) ? moment_size(rest) : 0));
    if (last == first)
        return start;
    int end = start;
    while (end < text_length(text) && text->tokens.items[end].bytes.end <= last)
        end++;
    const bool goes_on =
        is_attached(text, end) && is_attached(text, end + 1) && count_digits(key_at(text, end + 1)) > 0;
    return end > start && text->tokens.items[end - 1].bytes.end == last && !goes_on ? end : start;
}

/* $1,200.50, 84.125, or May 23rd, 2031. */
static bool is_harmless(const Text *text, const DigitRun *run) {
    const Range tokens = run->tokens;
    if (run->groups >= DICTATED_GROUPS || run->longest >= LONG_DIGITS || run->digits > 8)
        return false;
    const Str fraction = key_at(text, tokens.start + 2);
    const bool decimal = tokens.end - tokens.start == 3 && is_among(text, tokens.start + 1, " . ") &&
                         is_attached(text, tokens.start + 1) && is_attached(text, tokens.start + 2) &&
                         fraction.size <= 3;
    const bool date = run->groups > 1 && run->digits <= 6 && is_among(text, tokens.start - 1, MONTHS);
    return decimal || date || is_among(text, tokens.start - 1, CURRENCIES) ||
           is_among(text, tokens.end, CURRENCIES);
}

static bool follows_cue(const Text *text, int start) {
    for (int token = start - CUE_REACH; token < start; token++)
        if (is_among(text, token, CUES))
            return true;
    return false;
}

static bool is_sensitive(const Text *text, const DigitRun *run, bool is_turn) {
    const bool alone = is_turn && run->tokens.start == 0 &&
                       text_length(text) - run->tokens.end <= !is_word(text, run->tokens.end);
    return (run->digits >= LONG_DIGITS || run->groups >= DICTATED_GROUPS ||
            (run->digits >= TURN_DIGITS && alone) ||
            (run->digits >= CUED_DIGITS && follows_cue(text, run->tokens.start))) &&
           !is_harmless(text, run);
}

static void find_numbers(Sensitive *sensitive, const Text *text, bool is_turn) {
    for (int token = 0, next = 0; token < text_length(text); token = MAX(next, token + 1)) {
        next = skip_known(text, token);
        if (next > token)
            continue;
        DigitRun run = read_run(text, token, sensitive);
        next = run.tokens.end;
        if (run.groups == 0 || !is_sensitive(text, &run, is_turn))
            continue;
        run.tokens.start -= is_attached(text, token) && is_among(text, token - 1, " ( + ");
        VECTOR_PUSH(sensitive->found, run.tokens);
    }
}

static bool is_at(const Text *text, int token) {
    return is_among(text, token, " @ at ");
}

static bool is_dot(const Text *text, int token) {
    return is_among(text, token, " dot period ") ||
           (is_among(text, token, " . ") && is_attached(text, token) && is_attached(text, token + 1));
}

static bool is_top_domain(const Text *text, int token) {
    const Str key = key_at(text, token);
    return is_word(text, token) && key.size > 1 && count_digits(key) == 0;
}

/* The token after the domain, or `at` if there is none. A written one needs no dot. */
static int find_domain_end(const Text *text, int at) {
    enum { NAME_WORDS = 3, NAME_TOKENS = 40 }; /* between dots; spelled letters are no words */
    int end = at;
    if (is_among(text, at, " @ ") && is_attached(text, at))
        for (int token = at + 1;
             is_attached(text, token) && (is_word(text, token) || is_among(text, token, " . - ")); token++)
            end = is_word(text, token) ? token + 1 : end;
    for (int token = at + 1, name = token, words = 0; words <= NAME_WORDS && token < name + NAME_TOKENS;
         token++) {
        if (token > name && is_dot(text, token)) {
            end = is_top_domain(text, token + 1) ? MAX(end, token + 2) : end;
            name = token + 1;
            words = 0;
        } else if ((is_word(text, token) && !is_at(text, token)) || is_among(text, token, " - ")) {
            words += is_word(text, token) && !is_letter(text, token) && !is_among(text, token, ADDRESS_LINKS);
        } else {
            break;
        }
    }
    return end;
}

static bool is_number(const Text *text, int token, Sensitive *sensitive) {
    const Str key = key_at(text, token);
    return key.size > 0 &&
           (ascii_is_digit(key.data[0]) || (key.size > 1 && take_spoken(sensitive, token) > token));
}

/* Whether the token before `token` belongs to the same mailbox name. */
static bool name_goes_back(const Text *text, int token, Sensitive *sensitive) {
    const int before = token - 1;
    if (is_attached(text, token))
        return is_word(text, before) || is_among(text, before, " . - + % ' ") ||
               str_starts_with(key_at(text, before), "'");
    return is_word(text, before) && (is_among(text, token, ADDRESS_LINKS) ||
                                     is_among(text, before, ADDRESS_LINKS) || is_letter(text, before) ||
                                     is_number(text, token, sensitive) || is_number(text, before, sensitive));
}

/* Transcripts drop punctuation, which leaves "jo at gmail", "jo 84 gmailcom" or "jogmailcom". Returns the
 * last token of the mailbox's name, or -1. */
static int find_provider(const Text *text, int token) {
    static const char *const DOMAINS[] = {"gmailcom", "hotmailcom", "yahoocom", "outlookcom", "icloudcom"};
    const Str key = key_at(text, token);
    const bool after_at = is_at(text, token - 1);
    if (!after_at && (key.size < 8 || !str_ends_with(key, "com")))
        return -1;
    for (size_t i = 0; i < COUNT_OF(DOMAINS); i++) {
        const Str domain = str_from(DOMAINS[i]);
        if (str_equal(key, domain) || (after_at && str_equal(key, str_slice(domain, 0, domain.size - 3))))
            return MAX(0, token - 1 - after_at);
        if (str_ends_with(key, domain.data))
            return token;
    }
    return str_ends_with(key, "mailcom") ? token : -1;
}

static void find_addresses(Sensitive *sensitive, const Text *text) {
    for (int token = 0, first = 0; token < text_length(text); token++) {
        const int end = token > 0 && is_at(text, token) ? find_domain_end(text, token) : token;
        int start = end > token ? token - 1 - (token > 1 && is_among(text, token - 1, " , "))
                                : find_provider(text, token);
        if (start < 0)
            continue;
        while (start > first && name_goes_back(text, start, sensitive))
            start--;
        VECTOR_PUSH(sensitive->found, (Range){start, MAX(end, token + 1)});
        first = token + 1;
    }
}

void sensitive_find(Sensitive *sensitive, const Text *text, bool is_turn) {
    sensitive->found.count = 0;
    words_set_verbatim(&sensitive->words, text);
    find_numbers(sensitive, text, is_turn);
    find_addresses(sensitive, text);
}

void sensitive_free(Sensitive *sensitive) {
    VECTOR_FREE(sensitive->found);
    VECTOR_FREE(sensitive->digits);
    words_free(&sensitive->words);
}
