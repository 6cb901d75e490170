#include "mask/signs.h"

static const struct {
    uint32_t signs;
    const char *words;
} TABLE[] = {
    {SIGN_SECRET,
     "pin pins pincode passcode passcodes cvv cvv2 cvc cvc2 cv2 csc cvn ssn ssns snn social otp routing aba "
     "iban "
     "bsb ifsc zip zipcode postcode postal sortcode digits digit passport nino itin ein aadhaar aadhar last4 "
     "ssn4 tpin mpin ending ends"},
    {SIGN_HOLDER, "account accounts acct acc acnt accnt card cards visa mastercard amex debit checking "
                  "savings policy member "
                  "membership customer client patient employee subscriber order booking reservation "
                  "confirmation reference "
                  "ref pnr locator claim case ticket tracking invoice serial license licence medicare "
                  "medicaid insurance nhs "
                  "security verification phone telephone mobile cell cellphone landline contact callback fax "
                  "extension ext "
                  "imei vin plate"},
    {SIGN_GENERIC, "number numbers num nbr nr code codes id identifier #"},
    {SIGN_BIRTH, "birth birthday birthdate dateofbirth dob bday born expiry expiration exp"},
    {SIGN_PHRASE, "password passphrase passcode passwd pwd pw codeword maiden memorable"},
    {SIGN_EMAIL, "email mail emailid mailid"},
    {SIGN_SPELL, "spell spelt spelled spelling letters characters"},
    {SIGN_QUANTITY, "when date day dates time year month amount budget price much many long old"},
    {SIGN_ASK, "? what whats which tell give provide confirm verify enter read repeat state say share need "
               "please may get have take"},
    {SIGN_MEASURE,
     "since until till than under over below above about around approximately roughly nearly almost between "
     "within only least most maximum minimum max owe owes owed owing pay pays paid paying payment payments "
     "charge charges charged cost costs price priced fare fee fees balance limit amount total sum worth bill "
     "billed refund refunded deposit deposited withdraw withdrew withdrawal withdrawn transfer transferred "
     "transferring spend spent borrow loan rent salary income earn budget credited debited deducted due "
     "money cash funds dispute disputed overdraft premium deductible lost stole stolen took year age aged "
     "score rate move moved wire wired"},
    {SIGN_LABEL,
     "flight flights room seat seats gate row rows floor platform terminal channel route highway bus "
     "train model version error status option press page step size form level"},
    {SIGN_PLACE, "to at on in of for from by before after during into per off up"},
    {SIGN_UNIT,
     "% percent kb mb gb tb gig gigs mbps gbps kbps mhz ghz mah kwh mg ml kg lb lbs oz km mile miles feet ft "
     "sq "
     "square inch inches meters metres degrees points credits people times moment moments more each "
     "o'clock oclock am pm"},
    {SIGN_GAP,
     "- ‐ – — − . , ; / \\ | * # · ( ) _ uh uhh um umm uhm er erm ah dash hyphen dot space slash then"},
    {SIGN_LINK, "and then uh huh mhm mm hmm hm ok okay alright right yes yeah yep yup no sorry wait i mean "
                "meant actually correction rather make that it followed next so got go ahead sure thanks oh "
                "well like the rest finally lastly please"},
    {SIGN_BE, "is are was were be 's 're its thats it that : = - , would should will 'll 'd reads"},
    {SIGN_HOMOPHONE, "to too for won ate"},
    {SIGN_STOP, ". , ; ? !"},
    {SIGN_DETERMINER, "the an my your our their his her this these those any"},
    {SIGN_JOINER, "dot period underscore dash hyphen plus"},
    {SIGN_UPKEEP, "reset resetting change changed changing forgot forgotten link tried try never update"},
    {SIGN_COMMON,
     "me mine we us you yours he him she they them there here who whom whose why where how im ive ill id "
     "youre "
     "am been being do does did done don dont doesn doesnt didn didnt isn isnt wasn aren haven hasn has had "
     "can cant cannot could couldn wouldn wont shall must might not nor or but if as with without because "
     "also "
     "just very really quite still already again now today tomorrow yesterday soon later all some both other "
     "another same new good great fine nice perfect correct wrong incorrect invalid valid bad weak strong "
     "blank "
     "empty hi hey hello bye goodbye thank thx pls plz sir madam mam maam mr mrs ms dear course certainly "
     "absolutely definitely maybe perhaps probably nope nah yea ya idea clue think thought believe guess "
     "know "
     "remember recall forget see look find found check let lets hold hang want wants use used using put set "
     "add "
     "buy ask run fly fix end top out own way far few lot big low due car tv app web net etc asap atm usa uk "
     "send sent call called calling help write reach visit log login sign online website site portal page "
     "available back down home work store shop name names first last full middle mother mothers mom mum "
     "father "
     "pet pets dog cat child childhood word question answer address something nothing anything everything "
     "else "
     "one ones internet telecom intercom sitcom com org www support info billing sales service services "
     "admin "
     "office team agent caller user comes came"},
    {SIGN_LETTER,
     "alpha alfa bravo charlie delta echo foxtrot golf hotel india juliet juliett juliette kilo lima "
     "mike november oscar papa quebec romeo sierra tango uniform victor whiskey whisky xray yankee "
     "zulu zed zee"},
};

static void prepare(Signs *signs) {
    Glossary *glossary = &signs->words.glossary;
    glossary_prepare(glossary);
    for (size_t i = 0; i < COUNT_OF(TABLE); i++)
        for (Str rest = str_from(TABLE[i].words), word; str_next_word(&rest, &word);) {
            const int id = glossary_add(glossary, word);
            while (signs->known.count < glossary->meanings.count)
                VECTOR_PUSH(signs->known, 0);
            signs->known.items[id] |= TABLE[i].signs;
        }
}

/* A single letter is no unit, since codes are full of them. */
static uint32_t signs_of_id(const Signs *signs, int id) {
    const uint32_t units = WORD_MASK(WORD_UNIT) | WORD_MASK(WORD_CURRENCY) | WORD_MASK(WORD_CENT) |
                           WORD_MASK(WORD_SCALE_SHORT) | WORD_MASK(WORD_SCALE_SLANG);
    const Glossary *glossary = &signs->words.glossary;
    if (id == NONE)
        return 0;
    const Str word = dict_key(&glossary->spellings, id);
    const bool is_letter = word.size == 1 && ascii_is_letter(word.data[0]);
    return signs->known.items[id] |
           ((glossary->meanings.items[id].classes & units) != 0 && !is_letter ? SIGN_UNIT : 0);
}

uint32_t signs_of_word(const Signs *signs, Str folded) {
    return signs_of_id(signs, dict_find(&signs->words.glossary.spellings, folded));
}

bool signs_among(const Signs *signs, int token, const char *spellings) {
    if ((size_t)token >= signs->list.count)
        return false;
    PhraseCursor cursor = words_cursor(&signs->words, token, HEAR_VERBATIM);
    return word_take(&cursor, spellings);
}

static bool has_digit(Str key) {
    for (size_t position = 0; position < key.size;)
        if (key.data[position] > 0 ? ascii_is_digit(key.data[position++])
                                   : unicode_is_digit(utf8_next(key, &position)))
            return true;
    return false;
}

/* Letters that were run together: a few, or a few more that cannot be said. */
static bool is_scrap(Str key) {
    enum { FEW = 3, MOST = 5 };
    size_t vowels = 0;
    for (size_t i = 0; i < key.size; i++) {
        if (i == MOST || !ascii_is_letter(key.data[i]))
            return false;
        vowels += strchr("aeiouy", key.data[i]) != NULL;
    }
    return key.size <= FEW || vowels == 0;
}

/* By one letter that was added, dropped or changed, or two that were swapped. */
static bool is_slip_for(Str key, Str word) {
    while (key.size > 0 && word.size > 0 && key.data[0] == word.data[0]) {
        key = str_after(key, 1);
        word = str_after(word, 1);
    }
    while (key.size > 0 && word.size > 0 && key.data[key.size - 1] == word.data[word.size - 1]) {
        key.size--;
        word.size--;
    }
    return MAX(key.size, word.size) == 1 ||
           (key.size == 2 && word.size == 2 && key.data[0] == word.data[1] && key.data[1] == word.data[0]);
}

/* Chats are typed in haste. These cues are long enough to have no other word that near. */
static uint32_t signs_of_slip(const Signs *signs, Str key) {
    static const char *const CUES[] = {"number", "account", "security", "social", "password", "confirmation"};
    for (size_t i = 0; i < COUNT_OF(CUES); i++)
        if (key.data[0] == CUES[i][0] && is_slip_for(key, str_from(CUES[i])))
            return signs_of_word(signs, str_from(CUES[i]));
    return 0;
}

static uint32_t signs_of_token(const Signs *signs, int token) {
    const PhraseWord *word = &signs->words.list.items[token];
    const uint32_t known = word->id != NONE ? signs_of_id(signs, word->id) : signs_of_slip(signs, word->key);
    if (unicode_class(utf8_next(word->key, &(size_t){0})) != CHARACTER_WORD)
        return known;
    if (word->key.size == 1 && ascii_is_letter(word->key.data[0]))
        return known | SIGN_WORD |
               (word->key.data[0] == 'a'   ? SIGN_SCRAP | SIGN_DETERMINER
                : word->key.data[0] == 'i' ? SIGN_SCRAP
                                           : SIGN_LETTER);
    if (word->id == NONE && has_digit(word->key))
        return SIGN_WORD | SIGN_NUMERAL;
    const bool scrap = known == 0 && (word->classes & ~WORD_MASK(WORD_COUNTRY)) == 0;
    return known | SIGN_WORD | (scrap && is_scrap(word->key) ? SIGN_SCRAP : 0);
}

/* The "four" of "the last four" or "four digit", which counts a secret's digits and is not one of them. */
static bool counts_digits(const Signs *signs, int token) {
    const bool small = signs_at(signs, token, SIGN_NUMERAL)
                           ? signs_key(signs, token).size <= 2
                           : signs_class_at(signs, token, WORD_MASK(WORD_CARDINAL));
    if (!small)
        return false;
    if (signs_among(signs, token + 1 + signs_among(signs, token + 1, "-"), "digit|digits") ||
        (signs_among(signs, token + 1, "numbers") && signs_among(signs, token, "4|four|3|three|6|six")))
        return !signs_at(signs, token - 1, SIGN_NUMERAL) &&
               !signs_class_at(signs, token - 1, WORD_MASK(WORD_CARDINAL));
    return signs_among(signs, token - 1, "last|final") && signs_among(signs, token, "4|four|3|three|6|six") &&
           !signs_at(signs, token + 1, SIGN_UNIT | SIGN_MEASURE) &&
           (!signs_unknown(signs, token + 1) || signs_at(signs, token + 1, SIGN_NUMERAL) ||
            signs_class_at(signs, token + 1, WORD_MASK(WORD_CARDINAL)));
}

bool signs_near(const Signs *signs, int token, int reach, const char *spellings) {
    for (int other = token - reach; other <= token + reach; other++)
        if (signs_among(signs, other, spellings))
            return true;
    return false;
}

/* "The card was lost", "the balance for" and "check my balance" lead to no amount. */
static bool measures_nothing(const Signs *signs, int token) {
    return signs_among(signs, token, "lost|stolen")
               ? signs_at(signs, token - 1, SIGN_HOLDER) ||
                     (signs_at(signs, token - 1, SIGN_BE) && signs_at(signs, token - 2, SIGN_HOLDER))
               : signs_among(signs, token, "balance") &&
                     (signs_among(signs, token + 1, "for|on")
                          ? signs_at(signs, token + 2, SIGN_NUMERAL)
                          : signs_at(signs, token + 1, SIGN_NUMERAL) &&
                                signs_near(signs, token - 2, 1, "check|know"));
}

/* What a word's neighbours make of it. */
static uint32_t reconsider(const Signs *signs, int token) {
    const uint32_t own = signs->list.items[token];
    const uint32_t harmless = (own & SIGN_WORD) | SIGN_COMMON;
    if (counts_digits(signs, token))
        return SIGN_WORD | SIGN_SECRET;
    if ((own & SIGN_MEASURE) != 0 && measures_nothing(signs, token))
        return harmless;
    if ((own & SIGN_LETTER) != 0 && signs_among(signs, token, "c") && signs_among(signs, token - 1, "/") &&
        signs_among(signs, token - 2, "a"))
        return SIGN_WORD | SIGN_HOLDER;
    if (str_starts_with(signs_key(signs, token), "expire") && !signs_among(signs, token, "expired") &&
        signs_near(signs, token, 2, "card"))
        return own | SIGN_BIRTH;
    if ((own & SIGN_GENERIC) != 0 && signs_at(signs, token - 1, SIGN_LABEL))
        return harmless | SIGN_LABEL;
    if ((own & SIGN_GENERIC) != 0 && signs_among(signs, token + 1, "of") &&
        !signs_at(signs, token + 2, SIGN_DETERMINER))
        return harmless | SIGN_QUANTITY;
    if ((own & SIGN_SECRET) != 0 && signs_among(signs, token, "ending|ends|social"))
        return signs_among(signs, token - 1, "contract|plan|lease|trial|offer|term|subscription|warranty") ||
                       signs_among(signs, token + 1, "media|network|on|at|up")
                   ? harmless
                   : own;
    if (signs_at(signs, token - 1, SIGN_SECRET) && signs_among(signs, token, "in|with") &&
        signs_among(signs, token - 1, "ending|ends"))
        return harmless | SIGN_BE;
    if (signs_at(signs, token - 1, SIGN_SECRET | SIGN_HOLDER) && signs_among(signs, token, "no|details"))
        return own | SIGN_GENERIC;
    if ((own & SIGN_GENERIC) != 0 &&
        signs_among(signs, token - 1, "post|sort|security|access|pass|verification"))
        return own | SIGN_SECRET;
    if ((own & SIGN_COMMON) != 0 && signs_among(signs, token, "pet|pets|question|answer|word") &&
        (signs_among(signs, token - 1, "security|secret") || signs_among(signs, token + 1, "name") ||
         signs_among(signs, token + 2, "name") ||
         (signs_among(signs, token, "pet") &&
          (signs_among(signs, token - 3, "name") || signs_among(signs, token - 4, "name")))))
        return own | SIGN_PHRASE;
    return own;
}

/* A transcriber's note, such as [inaudible] or <noise>, links what is on either side. */
static void link_note(Signs *signs, int token) {
    enum { NOTE_WORDS = 3 };
    int end = token + 1;
    while (end <= token + NOTE_WORDS && signs_at(signs, end, SIGN_WORD) &&
           !signs_at(signs, end, SIGN_NUMERAL))
        end++;
    for (int inside = token; inside <= end && signs_among(signs, end, "]|>|)|}"); inside++)
        signs->list.items[inside] |= SIGN_LINK;
}

void signs_set(Signs *signs, const Text *text) {
    if (signs->known.count == 0)
        prepare(signs);
    signs->text = text;
    signs->any = 0;
    words_set_verbatim(&signs->words, text);
    VECTOR_RESIZE(signs->list, text_length(text));
    for (int token = 0; token < text_length(text); token++)
        signs->list.items[token] = signs_of_token(signs, token);
    for (int token = 0; token < text_length(text); token++) {
        if (!signs_at(signs, token, SIGN_WORD) && signs_among(signs, token, "[|<|(|{"))
            link_note(signs, token);
        const uint32_t now = reconsider(signs, token);
        if (now == (SIGN_WORD | SIGN_SECRET))
            signs->words.list.items[token].classes = 0;
        signs->any |= signs->list.items[token] = now;
    }
}

void signs_free(Signs *signs) {
    words_free(&signs->words);
    VECTOR_FREE(signs->known);
    VECTOR_FREE(signs->list);
}
