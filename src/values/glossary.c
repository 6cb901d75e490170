#include "values/glossary.h"

/* A bar divides spellings of one value, and a semicolon moves on to the next value. */
static const struct {
    WordClass kind;
    int first, step;
    const char *spellings;
} SERIES[] = {
    {WORD_CARDINAL, 0, 1,
     "zero;one;two;three;four;five;six;seven;eight;nine;ten;eleven;twelve;thirteen;fourteen;fifteen;"
     "sixteen;seventeen;eighteen;nineteen"},
    {WORD_CARDINAL, 20, 10, "twenty;thirty;forty|fourty;fifty;sixty;seventy;eighty;ninety|ninty"},
    {WORD_ORDINAL, 0, 1,
     "zeroth;first;second;third;fourth;fifth;sixth;seventh;eighth;ninth;tenth;eleventh;twelfth;"
     "thirteenth;fourteenth;fifteenth;sixteenth;seventeenth;eighteenth;nineteenth"},
    {WORD_ORDINAL, 20, 10, "twentieth;thirtieth;fortieth;fiftieth;sixtieth;seventieth;eightieth;ninetieth"},
    {WORD_OH, 0, 0, "oh|o|nought|naught"},
    {WORD_REPEAT, 2, 1, "double;triple|treble"},
    {WORD_SCALE, 2, 1, "hundred;thousand;;lakh|lakhs;million;crore|crores;;billion;;;trillion"},
    {WORD_SCALE_SLANG, 3, 0, "grand"},
    {WORD_DOZEN, 0, 0, "dozen|dozens"},
    {WORD_SCALE_SHORT, 3, 3, "k|thousands;mil|mn|mln|mio|millions;bn|bln|bil|billions;tn|trn|trillions"},
    {WORD_SCALE_LETTER, 6, 3, "m|mm;b;t"},
    {WORD_SHARE, 2, 2, "half|halves;quarter|quarters"},
    {WORD_SHARES, 3, 1, "thirds;fourths;fifths;sixths;sevenths;eighths;ninths;tenths"},
    {WORD_SHARES, 16, 0, "sixteenths"},
    {WORD_SHARES, 20, 80, "twentieths;hundredths"},
    {WORD_SIGN, 0, 0, "-|−|minus|negative"},
    {WORD_LINK, 0, 0, "a|an|and|of|over|point|dot|dash|hyphen|e|p|c|.|,|/|⁄|(|)|+|per cent"},
    {WORD_FILLER, 0, 0, "uh|uhh|um|umm|uhm|er|erm|ah|eh|hmm"},
    {WORD_MONTH, 1, 1,
     "january|jan;february|feb;march|mar;april|apr;may;june|jun;july|jul;august|aug;september|sep|sept;"
     "october|oct;november|nov;december|dec"},
    {WORD_WEEKDAY, 0, 1,
     "monday|mon;tuesday|tue|tues;wednesday|wed|weds;thursday|thu|thur|thurs;friday|fri;saturday|sat;"
     "sunday|sun"},
    {WORD_UNIT, UNIT_SECOND, 1,
     "second|seconds|sec|secs;minute|minutes|min|mins;hour|hours|hr|hrs|h;day|days;week|weeks|wk|wks;"
     "fortnight|fortnights;month|months|mos;year|years|yr|yrs"},
    {WORD_PART, PART_MORNING, 1, "morning;afternoon;evening;night"},
    {WORD_MERIDIEM, 0, 12, "am|a.m|a.m.|a m|a. m.|a . m .|a . m;pm|p.m|p.m.|p m|p. m.|p . m .|p . m"},
    {WORD_WHICH, -1, 1, "last|previous|prior;this|current;next|following"},
    {WORD_CUE, 0, 0, "at|@|on|by|around|about|until|till|before|after|from|since|between"},
    {WORD_DOUBTFUL, 0, 0, "sat|sun|wed|weds|mon"},
};

/* A name that several currencies share belongs to the one that English means by it, if there is one, and
 * otherwise to a row without a code. Codes that are English words, such as TRY, are no names. */
static const struct {
    const char *code;
    const char *family; /* the currencies of a family share the names of its first row */
    const char *names, *countries, *cents;
} CURRENCIES[] = {
    {"", "", "", "", "cent|cents|¢|penny|pennies"},
    {"USD", "dollar", "usd|$|dollar|dollars|buck|bucks", "us|u.s.|u.s|u s|american|united states", ""},
    {"CAD", "dollar", "cad|c$|c $", "canadian|ca|can", ""},
    {"AUD", "dollar", "aud|a$", "australian|aussie|au", ""},
    {"NZD", "dollar", "nzd", "new zealand|nz", ""},
    {"HKD", "dollar", "hkd", "hong kong|hk", ""},
    {"SGD", "dollar", "sgd|s$", "singapore|singaporean|sg", ""},
    {"TWD", "dollar", "twd", "taiwan|new taiwan|taiwanese|nt", ""},
    {"JMD", "dollar", "jmd", "jamaican", ""},
    {"XCD", "dollar", "xcd", "east caribbean|eastern caribbean", ""},
    {"BSD", "dollar", "", "bahamian", ""},
    {"BBD", "dollar", "bbd", "barbadian|barbados", ""},
    {"BMD", "dollar", "bmd", "bermudian|bermuda", ""},
    {"TTD", "dollar", "ttd", "trinidad and tobago|trinidad", ""},
    {"FJD", "dollar", "fjd", "fijian|fiji", ""},
    {"NAD", "dollar", "", "namibian", ""},
    {"EUR", "euro", "eur|€|euro|euros", "", "euro cent|euro cents"},
    {"GBP", "pound", "gbp|£|pound|pounds|quid|sterling", "british|uk", "pence"},
    {"EGP", "pound", "egp", "egyptian", ""},
    {"IEP", "pound", "", "irish", ""},
    {"LBP", "pound", "lbp", "lebanese", ""},
    {"JPY", "yen", "jpy|¥|yen", "japanese", ""},
    {"CNY", "yen", "cny|rmb|yuan|renminbi|kuai", "chinese|cn", "fen"},
    {"", "rupee", "rupee|rupees|rs|rs.", "", "paise|paisa"},
    {"INR", "rupee", "inr|₹", "indian", ""},
    {"PKR", "rupee", "pkr", "pakistani", ""},
    {"LKR", "rupee", "lkr", "sri lankan|sri lanka", ""},
    {"NPR", "rupee", "npr", "nepalese|nepali", ""},
    {"", "peso", "peso|pesos", "", "centavo|centavos"},
    {"MXN", "peso", "mxn|mx$", "mexican", ""},
    {"PHP", "peso", "php|₱", "philippine", ""},
    {"ARS", "peso", "ars", "argentine|argentinian", ""},
    {"CLP", "peso", "clp", "chilean", ""},
    {"COP", "peso", "", "colombian", ""},
    {"", "franc", "franc|francs", "", "centime|centimes"},
    {"CHF", "franc", "chf", "swiss", "rappen"},
    {"FRF", "franc", "frf", "french", ""},
    {"BEF", "franc", "", "belgian", ""},
    {"", "crown", "krona|kronor|krone|kroner|koruna|crown|crowns|kr", "", "øre|öre"},
    {"SEK", "crown", "sek", "swedish", ""},
    {"NOK", "crown", "nok", "norwegian", ""},
    {"DKK", "crown", "dkk", "danish", ""},
    {"ISK", "crown", "isk", "icelandic", ""},
    {"CZK", "crown", "czk|kč", "czech", ""},
    {"", "dirham", "dirham|dirhams", "", ""},
    {"AED", "dirham", "aed", "uae|emirati", ""},
    {"MAD", "dirham", "", "moroccan", ""},
    {"", "riyal", "riyal|riyals|rial|rials", "", ""},
    {"SAR", "riyal", "sar", "saudi", ""},
    {"QAR", "riyal", "qar", "qatari", ""},
    {"", "dinar", "dinar|dinars", "", ""},
    {"KWD", "dinar", "kwd", "kuwaiti", ""},
    {"BHD", "dinar", "", "bahraini", ""},
    {"JOD", "dinar", "jod", "jordanian", ""},
    {"IQD", "dinar", "iqd", "iraqi", ""},
    {"", "shilling", "shilling|shillings", "", ""},
    {"KES", "shilling", "kes", "kenyan", ""},
    {"UGX", "shilling", "ugx", "ugandan", ""},
    {"TZS", "shilling", "tzs", "tanzanian", ""},
    {"", "lira", "lira|liras|lire", "", ""},
    {"TRY", "lira", "₺", "turkish", ""},
    {"ITL", "lira", "", "italian", ""},
    {"", "colon", "₡|colón|colones", "", ""},
    {"CRC", "colon", "crc", "costa rican", ""},
    {"BRL", "real", "brl|r$|reais|brazilian real", "brazilian", ""},
    {"RUB", "ruble", "₽|ruble|rubles|rouble|roubles", "russian", "kopek|kopeks|kopeck|kopecks"},
    {"KRW", "won", "krw|₩|korean won|south korean won", "", ""},
    {"ZAR", "rand", "zar|rand", "south african", ""},
    {"PLN", "zloty", "pln|zł|zloty|zlotys", "polish", ""},
    {"HUF", "forint", "huf|forint|forints", "hungarian", ""},
    {"RON", "leu", "romanian leu|romanian lei", "", ""},
    {"BGN", "lev", "bgn|leva", "bulgarian", ""},
    {"DEM", "mark", "deutsche mark|deutsche marks|deutschmarks|german marks", "", "pfennig|pfennigs"},
    {"FIM", "markka", "markka|markkaa", "finnish", ""},
    {"UAH", "hryvnia", "uah|₴|hryvnia|hryvnias", "ukrainian", ""},
    {"ILS", "shekel", "ils|₪|shekel|shekels", "israeli", ""},
    {"NGN", "naira", "ngn|₦|naira", "nigerian", "kobo"},
    {"GHS", "cedi", "ghs|₵|cedi|cedis", "ghanaian", ""},
    {"THB", "baht", "thb|฿|baht", "thai", ""},
    {"VND", "dong", "vnd|₫|dong", "vietnamese", ""},
    {"IDR", "rupiah", "idr|rupiah", "indonesian", ""},
    {"MYR", "ringgit", "myr|ringgit", "malaysian", ""},
    {"BDT", "taka", "bdt|৳|taka", "bangladeshi", ""},
    {"KZT", "tenge", "kzt|₸|tenge", "", ""},
    {"GEL", "lari", "₾|lari", "georgian", ""},
    {"LAK", "kip", "₭|kip", "lao", ""},
    {"MNT", "tugrik", "₮|tugrik", "mongolian", ""},
    {"PYG", "guarani", "pyg|₲", "", ""},
    {"AZN", "manat", "azn|₼", "", ""},
    {"KHR", "riel", "khr|៛|riel", "cambodian", ""},
    {"", "bitcoin", "btc|₿|bitcoin|bitcoins", "", ""},
    {"", "other", "peseta|pesetas|guilder|guilders|drachma|drachmas|escudo|escudos|schillings|¤", "", ""},
};

int glossary_add(Glossary *glossary, Str spelling) {
    const int id = dict_add(&glossary->spellings, spelling);
    if ((size_t)id == glossary->meanings.count)
        VECTOR_PUSH(glossary->meanings, (WordMeaning){0});
    return id;
}

static bool may_end_token(Str spelling, size_t size) {
    const char last = spelling.data[size - 1];
    return last == '.' || (ascii_is_letter(last) && strchr(" .$", spelling.data[size]) != NULL);
}

static void add_spellings(Glossary *glossary, Str spellings, WordClass kind, int value) {
    for (Str spelling; spellings.size > 0 && str_next_piece(&spellings, '|', &spelling);) {
        for (size_t size = 1; size < spelling.size; size++)
            if (may_end_token(spelling, size)) {
                const int start = glossary_add(glossary, str_slice(spelling, 0, size));
                glossary->meanings.items[start].goes_on = true;
            }
        const int id = glossary_add(glossary, spelling);
        glossary->meanings.items[id].classes |= WORD_MASK(kind);
        glossary->meanings.items[id].values[kind] = (int8_t)value;
    }
}

void glossary_prepare(Glossary *glossary) {
    _Static_assert(COUNT_OF(CURRENCIES) <= INT8_MAX, "a value is one byte");
    if (glossary->meanings.count > 0)
        return;
    for (size_t i = 0; i < COUNT_OF(SERIES); i++) {
        Str rest = str_from(SERIES[i].spellings);
        int value = SERIES[i].first;
        for (Str spellings; str_next_piece(&rest, ';', &spellings); value += SERIES[i].step)
            add_spellings(glossary, spellings, SERIES[i].kind, value);
    }
    for (int i = 0; i < (int)COUNT_OF(CURRENCIES); i++) {
        add_spellings(glossary, str_from(CURRENCIES[i].names), WORD_CURRENCY, i);
        add_spellings(glossary, str_from(CURRENCIES[i].countries), WORD_COUNTRY, i);
        add_spellings(glossary, str_from(CURRENCIES[i].cents), WORD_CENT, i);
    }
}

void glossary_free(Glossary *glossary) {
    dict_free(&glossary->spellings);
    VECTOR_FREE(glossary->meanings);
}

const char *glossary_currency_code(int currency) {
    return CURRENCIES[currency].code;
}

int glossary_currency_of_both(int a, int b) {
    const int general = MIN(a, b);
    if (general == 0 || a == b)
        return MAX(a, b);
    const char *family = CURRENCIES[general].family;
    const bool heads_family = strcmp(CURRENCIES[general - 1].family, family) != 0;
    return heads_family && strcmp(CURRENCIES[MAX(a, b)].family, family) == 0 ? MAX(a, b) : NONE;
}
