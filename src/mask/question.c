#include "mask/question.h"

enum {
    PATIENCE = 4,     /* turns: "let me find it", "take your time", the answer and its read-back */
    PHRASE_WORDS = 3, /* of a secret phrase */
    CLAUSE = 8,       /* tokens */
};

static const uint32_t SECRETS =
    SIGN_SECRET | SIGN_HOLDER | SIGN_BIRTH | SIGN_PHRASE | SIGN_EMAIL | SIGN_SPELL;

/* As in "account?", "date of birth please" or "my number is". */
static bool ends_turn(const Signs *signs, int token) {
    enum { TRAILING = 3 };
    for (int after = token + 1; after < signs_length(signs); after++)
        if (after > token + TRAILING ||
            (signs_at(signs, after, SIGN_WORD) && !signs_at(signs, after, SIGN_BE | SIGN_LINK | SIGN_GAP)))
            return false;
    return true;
}

/* But not "thank you very much" or "take your time". */
static bool asks_quantity(const Signs *signs, int token) {
    if (signs_among(signs, token, "much|many|long|old"))
        return signs_among(signs, token - 1, "how");
    if (signs_among(signs, token, "time"))
        return signs_among(signs, token - 1, "what|which");
    return (signs->any & SIGN_ASK) != 0 || token == 0;
}

/* "When does the card expire?", or "it" after a card's number. */
static bool asks_expiry(const Question *question, const Signs *signs, int when) {
    const int subject = when + 2 + signs_at(signs, when + 2, SIGN_DETERMINER);
    return signs_among(signs, subject + 1, "expire") &&
           (signs_among(signs, subject, "card") ||
            (signs_among(signs, subject, "it|that") && question_asks(question, SIGN_SECRET)));
}

/* What banks ask to prove who someone is. A favourite thing may be small talk. */
static bool asks_history(const Signs *signs, int token) {
    if (!signs_among(signs, token - 1, "your|you|first|primary|elementary|'s"))
        return false;
    if (signs_among(signs, token, "favourite|favorite"))
        return signs_near(signs, token, 2 * CLAUSE, "security|verify|verification|identity|name");
    if (signs_among(signs, token - 1, "first|primary|elementary"))
        return signs_among(signs, token, "school|car|teacher|job|employer") &&
               !signs_unknown(signs, token + 1);
    if (signs_among(signs, token, "born|meet"))
        return signs_near(signs, token, CLAUSE, "city|town") ||
               (signs_among(signs, token, "born") && signs_near(signs, token, CLAUSE, "where"));
    return signs_among(signs, token, "childhood|nickname|birthplace") ||
           (signs_among(signs, token, "grow") && signs_among(signs, token + 1, "up")) ||
           (signs_among(signs, token, "middle") && signs_among(signs, token - 1, "'s"));
}

static bool mentions(const Signs *signs, const char *spellings) {
    return signs_near(signs, CLAUSE, CLAUSE, spellings);
}

/* "That doesn't match" asks again. */
static bool refuses_answer(const Signs *signs) {
    return mentions(signs, "incorrect|invalid|wrong") ||
           (mentions(signs, "match|matching|right|correct") &&
            mentions(signs, "not|doesn|doesnt|didn|isn|n't|'t")) ||
           (mentions(signs, "try") && mentions(signs, "again|another"));
}

static bool has_unknown_words(const Signs *signs) {
    for (int token = 0; token < signs_length(signs); token++)
        if (signs_unknown(signs, token))
            return true;
    return false;
}

/* As the question itself is, after "let me ask a security question". */
static bool is_open_question(const Signs *signs) {
    return signs_among(signs, 0, "what|which|who|where") &&
           signs_among(signs, signs_length(signs) - 1, "?") && mentions(signs, "you|your");
}

/* "Let me think" and "take your time" leave a word still to come. */
static bool only_stalls(const Signs *signs) {
    return !has_unknown_words(signs) &&
           !mentions(signs, "remember|recall|know|forgot|forgotten|forget|idea|clue");
}

/* An account is often spoken of without its number being wanted, and a password without being asked for. */
static uint32_t asked_at(const Question *question, const Signs *signs, int token) {
    const uint32_t own = signs->list.items[token];
    const bool request = (signs->any & SIGN_ASK) != 0;
    uint32_t asked = own & (SIGN_SECRET | SIGN_SPELL | SIGN_EMAIL);
    if ((own & SIGN_GENERIC) != 0 && signs_at(signs, token - 1, SIGN_HOLDER))
        asked |= SIGN_SECRET;
    if ((own & (SIGN_HOLDER | SIGN_GENERIC | SIGN_BIRTH)) != 0 && (request || ends_turn(signs, token)))
        asked |= (own & SIGN_BIRTH) != 0 ? SIGN_BIRTH : SIGN_HOLDER;
    if ((own & SIGN_PHRASE) != 0 && (request || mentions(signs, "ask")) && (signs->any & SIGN_UPKEEP) == 0)
        asked |= SIGN_PHRASE | SIGN_HOLDER;
    if ((own & SIGN_QUANTITY) != 0 && asks_quantity(signs, token))
        asked |= (question_asks(question, SIGN_BIRTH) && signs_among(signs, token, "year|month|day")) ||
                         asks_expiry(question, signs, token)
                     ? SIGN_BIRTH
                     : SIGN_QUANTITY;
    return asked;
}

void question_advance(Question *question, const Signs *signs, int last_secret) {
    Question next = {.is_answered = true};
    bool says_more = false;
    for (int token = 0; token < signs_length(signs); token++) {
        uint32_t asked = signs_at(signs, token, SECRETS | SIGN_GENERIC | SIGN_QUANTITY)
                             ? asked_at(question, signs, token)
                             : 0;
        if ((signs->any & SIGN_ASK) != 0 && signs_key(signs, token).size > 2 && asks_history(signs, token))
            asked |= SIGN_PHRASE;
        next.signs |= asked;
        next.is_answered &= (asked & SECRETS) == 0 || token <= last_secret;
        says_more |= signs_at(signs, token, SIGN_WORD) && !signs_at(signs, token, SIGN_LINK | SIGN_GAP);
    }
    if (question_asks(&next, SIGN_QUANTITY) && !question_asks(&next, SIGN_SECRET | SIGN_BIRTH))
        next.signs &= ~(uint32_t)SIGN_HOLDER;

    /* "Which one, the card?" takes nothing back; "how much?" does, unless the secret is still awaited. */
    const bool awaited = question_awaits(question, SIGN_SECRET | SIGN_BIRTH) && last_secret == NONE;
    question->is_answered |= last_secret != NONE;
    question->age += says_more;
    if (question_asks(question, SIGN_SECRET | SIGN_BIRTH | SIGN_PHRASE) && question->is_answered &&
        last_secret == NONE && next.signs == 0 && refuses_answer(signs))
        *question = (Question){.signs = question->signs};
    if (last_secret != NONE)
        question->age = MIN(question->age, 1);
    if (question->age >= PATIENCE || (says_more && !question_asks(question, SECRETS)))
        *question = (Question){0};
    if (says_more && question->age > 0)
        question->signs &= ~(uint32_t)SIGN_QUANTITY;
    if (question_awaits(question, SIGN_PHRASE) && question->age > 0 && !only_stalls(signs) &&
        !is_open_question(signs))
        question->signs &= ~(uint32_t)SIGN_PHRASE;
    if (next.signs == 0)
        return;
    if (awaited && question->signs != 0) {
        next.signs |= question->signs;
        next.is_answered = false;
    }
    *question = next;
}

static bool is_capitalised(const Signs *signs, int token) {
    return signs->text->normal.items[signs->text->tokens.items[token].bytes.start] !=
           signs_key(signs, token).data[0];
}

/* "Expired" and "not working" say what state a password is in, but "Manning" may be a name. */
static bool may_be_phrase(const Signs *signs, int token) {
    const Str key = signs_key(signs, token);
    return signs_unknown(signs, token) &&
           (key.size < 6 || signs_length(signs) <= 2 || is_capitalised(signs, token) ||
            (!str_ends_with(key, "ed") && !str_ends_with(key, "ing")));
}

static Range take_phrase(const Signs *signs, int start, int most_words) {
    int end = start;
    for (int words = 0; words < most_words && (words == 0 || signs_unknown(signs, end)); words++) {
        end++;
        while (signs_attached(signs, end) &&
               (!signs_at(signs, end, SIGN_STOP) || signs_attached(signs, end + 1)))
            end++;
    }
    return (Range){start, end};
}

static bool is_brief(const Signs *signs) {
    enum { BRIEF_TOKENS = 20 };
    int unknown = 0;
    for (int token = 0; token < MIN(signs_length(signs), BRIEF_TOKENS); token++)
        unknown += signs_unknown(signs, token);
    return unknown <= PHRASE_WORDS && signs_length(signs) <= BRIEF_TOKENS;
}

static bool follows_name(const Signs *signs, int token) {
    int before = token - 1 - signs_among(signs, token - 1, "\"|'|,");
    if (signs_among(signs, before, "name") && signs_among(signs, before - 1, "maiden"))
        return (signs->any & SIGN_ASK) == 0;
    if (!signs_among(signs, before, "is|was|'s|:|="))
        return false;
    before -= 1 + signs_among(signs, before - 1, "name|word");
    return signs_at(signs, before - signs_among(signs, before, "'s"), SIGN_PHRASE);
}

/* Letters and then digits, as "Welcome1" and "Monkey#12" have. */
static bool looks_like_password(const Signs *signs, int token) {
    const Str key = signs_key(signs, token);
    return key.size > PHRASE_WORDS && ascii_is_letter(key.data[0]) && ascii_is_letter(key.data[1]) &&
           signs_at(signs, token, SIGN_WORD) &&
           (signs_at(signs, token, SIGN_NUMERAL) ||
            (signs_attached(signs, token + 1) && signs_attached(signs, token + 2) &&
             signs_at(signs, token + 2, SIGN_NUMERAL)));
}

/* In a long answer, a name stands out by its capital or by "called". A lone word may be one that the tables
 * know, as Max and May are. */
static bool answers(const Signs *signs, int token, bool brief) {
    if (token == 0 && signs_length(signs) <= 1 + signs_among(signs, 1, ".|!"))
        return signs_at(signs, 0, SIGN_WORD) && !signs_at(signs, 0, SIGN_LINK | SIGN_GAP | SIGN_COMMON);
    return may_be_phrase(signs, token) &&
           (brief || signs_among(signs, token - 1, "called|named") ||
            (is_capitalised(signs, token) && signs_at(signs, token - 1, SIGN_WORD)));
}

Range question_find_phrase(const Question *question, const Signs *signs, int from) {
    const bool is_code = question_awaits(question, SIGN_SECRET) && signs_length(signs) == 1 &&
                         signs_at(signs, 0, SIGN_SCRAP) && signs_key(signs, 0).size > PHRASE_WORDS;
    const bool awaited = is_code || (question_awaits(question, SIGN_PHRASE) && !is_open_question(signs));
    const bool brief = awaited && is_brief(signs);
    for (int token = from; token < signs_length(signs) && (awaited || (signs->any & SIGN_PHRASE) != 0);
         token++)
        if (looks_like_password(signs, token))
            return take_phrase(signs, token, brief || follows_name(signs, token) ? PHRASE_WORDS : 1);
        else if ((awaited && answers(signs, token, brief)) ||
                 (may_be_phrase(signs, token) && follows_name(signs, token)))
            return take_phrase(signs, token, PHRASE_WORDS);
    return (Range){from, from};
}
