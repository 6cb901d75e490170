#include "mask/addresses.h"

static bool is_at(const Signs *signs, int token) {
    return signs_key(signs, token).size <= 2 && signs_among(signs, token, "@|at");
}

static bool is_dot(const Signs *signs, int token) {
    return signs_among(signs, token, "dot|period") ||
           (signs_among(signs, token, ".") && signs_attached(signs, token) &&
            signs_attached(signs, token + 1));
}

static bool is_letter(const Signs *signs, int token) {
    return signs_key(signs, token).size == 1 && signs_at(signs, token, SIGN_LETTER | SIGN_SCRAP);
}

/* The token after "org" or "e d u"; or `token`. */
static int find_ending(const Signs *signs, int token) {
    enum { MOST_LETTERS = 4 };
    int end = token;
    for (int next = token, letters = 1; letters <= MOST_LETTERS && is_letter(signs, next); letters++) {
        end = letters > 1 ? next + 1 : end;
        next += 1 + signs_among(signs, next + 1, "-|,");
    }
    const bool is_word = signs_at(signs, token, SIGN_WORD) && !signs_at(signs, token, SIGN_NUMERAL);
    return is_word && !is_letter(signs, token) ? token + 1 : end;
}

/* As in "on Tuesday at noon.Is that right". */
static bool is_full_stop(const Signs *signs, int at, int dot) {
    return signs_among(signs, at, "at") && signs_among(signs, dot, ".") &&
           !signs_among(signs, dot + 1, "com|org|net|edu|gov|mil|info|biz|co|uk|us|me") &&
           (signs_key(signs, dot + 1).size > 2 || !signs_unknown(signs, dot + 1));
}

/* The token after the domain, or `at` if there is none. A written one needs no dot. */
static int find_domain_end(const Signs *signs, int at) {
    enum { NAME_WORDS = 3, NAME_TOKENS = 40 }; /* between dots; spelled letters are no words */
    int end = at;
    if (signs_among(signs, at, "@") && signs_attached(signs, at))
        for (int token = at + 1; signs_attached(signs, token) &&
                                 (signs_at(signs, token, SIGN_WORD) || signs_among(signs, token, ".|-"));
             token++)
            end = signs_at(signs, token, SIGN_WORD) ? token + 1 : end;
    for (int token = at + 1, name = token, words = 0; words <= NAME_WORDS && token < name + NAME_TOKENS;
         token++) {
        if (token > name && is_dot(signs, token)) {
            name = token + 1 + signs_among(signs, token + 1, ",");
            end = find_ending(signs, name) > name && !is_full_stop(signs, at, token)
                      ? MAX(end, find_ending(signs, name))
                      : end;
            words = 0;
        } else if (signs_at(signs, token, SIGN_WORD) && !is_at(signs, token)) {
            words += !is_letter(signs, token) && !signs_at(signs, token, SIGN_JOINER | SIGN_GAP);
        } else if (!signs_among(signs, token, "-") &&
                   !(signs_among(signs, token, ",") &&
                     (words == 0 || signs_at(signs, token + 1, SIGN_JOINER | SIGN_GAP)))) {
            break;
        }
    }
    return end;
}

static bool is_number(const Signs *signs, int token) {
    const Str key = signs_key(signs, token);
    return key.size > 0 &&
           (ascii_is_digit(key.data[0]) ||
            signs_class_at(signs, token,
                           WORD_MASK(WORD_CARDINAL) | WORD_MASK(WORD_REPEAT) | WORD_MASK(WORD_SCALE)));
}

/* Whether the token before `token` belongs to the same mailbox name. */
static bool name_goes_back(const Signs *signs, int token) {
    const int before = token - 1;
    if (signs_among(signs, token, ","))
        return true;
    if (signs_attached(signs, token))
        return signs_at(signs, before, SIGN_WORD) || signs_among(signs, before, ".|-|+|%|'") ||
               str_starts_with(signs_key(signs, before), "'");
    if (signs_among(signs, before, ","))
        return signs_at(signs, token, SIGN_JOINER) ||
               (is_letter(signs, token) && is_letter(signs, before - 1));
    return signs_at(signs, before, SIGN_WORD) &&
           (signs_at(signs, token, SIGN_JOINER) || signs_at(signs, before, SIGN_JOINER) ||
            is_letter(signs, before) || is_number(signs, token) || is_number(signs, before));
}

static bool is_provider(const Signs *signs, int token) {
    return signs_among(signs, token, "gmail|hotmail|yahoo|outlook|icloud|aol|protonmail");
}

/* Transcripts drop punctuation, which leaves "jo at gmail", "jo 84 gmailcom" or "jogmailcom". Returns the
 * last token of the mailbox's name, or NONE. */
static int find_bare_mailbox(const Signs *signs, int token, bool expected) {
    static const char *const DOMAINS[] = {"gmailcom",   "hotmailcom", "yahoocom",
                                          "outlookcom", "icloudcom",  "aolcom"};
    const Str key = signs_key(signs, token);
    const bool after_at = is_at(signs, token - 1);
    if (after_at && is_provider(signs, token))
        return MAX(0, token - 2);
    if (key.size < sizeof "aolcom" - 1 || !str_ends_with(key, "com") || !signs_unknown(signs, token))
        return NONE;
    for (size_t i = 0; i < COUNT_OF(DOMAINS); i++)
        if (str_ends_with(key, DOMAINS[i]))
            return str_is(key, DOMAINS[i]) ? MAX(0, token - 1 - after_at) : token;
    return signs_at(signs, token - 1, SIGN_NUMERAL)    ? token - 1
           : expected || str_ends_with(key, "mailcom") ? token
                                                       : NONE;
}

/* "Pay online at northwind.com", "see the form at northwind dot com slash help". */
static bool is_web_site(const Signs *signs, Range mailbox, int at, int end, bool expected) {
    if (!signs_among(signs, at, "at") || is_provider(signs, at + 1))
        return false;
    if (signs_among(signs, at + 1, "www") || signs_among(signs, end, "/|slash"))
        return true;
    return mailbox.end - mailbox.start == 1 && !is_letter(signs, mailbox.start) &&
           (signs_among(signs, mailbox.start, "online|us|me|it|website|site") ||
            (!expected && (signs_at(signs, mailbox.start, SIGNS_ORDINARY) ||
                           signs_at(signs, mailbox.start - 1, SIGN_DETERMINER | SIGN_MEASURE))));
}

bool address_find_next(const Signs *signs, bool expected, MailAddress *address) {
    const int first = address->next;
    for (int token = first; token < signs_length(signs); token++) {
        const int end = token > 0 && is_at(signs, token) ? find_domain_end(signs, token) : token;
        const int last = end > token ? token - 1 - (token > 1 && signs_among(signs, token - 1, ","))
                                     : find_bare_mailbox(signs, token, expected);
        int start = last;
        if (last == NONE)
            continue;
        while (start > first && name_goes_back(signs, start))
            start--;
        if (end > token && is_web_site(signs, (Range){start, last + 1}, token, end, expected))
            continue;
        start -= expected && last < token && start > first && signs_unknown(signs, start - 1) &&
                 (start == 1 || signs_at(signs, start - 2, SIGN_BE)); /* a first name */
        *address = (MailAddress){{start, MAX(end, token + 1)}, last + 1, token + 1};
        return true;
    }
    return false;
}
