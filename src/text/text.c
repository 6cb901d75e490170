#include "text/text.h"

#include <utf8proc.h>

/* A cluster is normalised on its own, which keeps offsets exact. The cap keeps time linear on
 * endless runs of marks; NFKC expands a character at most 18 times. */
enum { CLUSTER_LIMIT = 32, NORMAL_LIMIT = CLUSTER_LIMIT * 18, ZERO_WIDTH_JOINER = 0x200D };

typedef struct {
    int32_t codes[NORMAL_LIMIT];
    int count;  /* of normalised code points */
    int length; /* in original code points */
} Cluster;

static int32_t simplify(int32_t code) {
    if (code == 0x2018 || code == 0x2019 || code == 0x201A || code == 0x201B || code == 0x2BC ||
        code == 0x2032 || code == 0xB4)
        return '\'';
    if (code >= 0x201C && code <= 0x201F)
        return '"';
    const utf8proc_category_t category = utf8proc_category(code);
    if ((category >= UTF8PROC_CATEGORY_ZS && category <= UTF8PROC_CATEGORY_CC) || code == 0x200B)
        return ' ';
    return code;
}

static bool is_invisible(int32_t code) {
    return (utf8proc_category(code) == UTF8PROC_CATEGORY_CF && code != ZERO_WIDTH_JOINER) ||
           (code >= 0xFE00 && code <= 0xFE0F);
}

static void read_cluster(Cluster *cluster, Str text, size_t *position) {
    const utf8proc_option_t nfkc = UTF8PROC_COMPAT | UTF8PROC_COMPOSE | UTF8PROC_STABLE;
    uint8_t bytes[CLUSTER_LIMIT * 4];
    utf8proc_ssize_t size = 0;
    int32_t previous = 0;
    int32_t state = 0;
    for (cluster->length = 0; cluster->length < CLUSTER_LIMIT && *position < text.size; cluster->length++) {
        size_t next = *position;
        const int32_t code = simplify(utf8_next(text, &next));
        if (cluster->length > 0 &&
            (previous == ' ' || utf8proc_grapheme_break_stateful(previous, code, &state)))
            break;
        if (!is_invisible(code))
            size += utf8proc_encode_char(code, bytes + size);
        previous = code;
        *position = next;
    }
    const utf8proc_ssize_t count = utf8proc_decompose(bytes, size, cluster->codes, NORMAL_LIMIT, nfkc);
    cluster->count = count > 0 ? (int)utf8proc_normalize_utf32(cluster->codes, count, nfkc) : 0;
    for (int i = 0; i < cluster->count; i++)
        cluster->codes[i] = simplify(cluster->codes[i]);
}

void text_normalise_fragment(Buffer *normal, Str fragment) {
    Cluster cluster;
    for (size_t position = 0; position < fragment.size;) {
        read_cluster(&cluster, fragment, &position);
        for (int i = 0; i < cluster.count; i++)
            utf8_append(normal, cluster.codes[i]);
    }
}

static void normalise_wide(Text *text, Str original) {
    Cluster cluster;
    int offset = 0;
    text->unmoved = 0;
    for (size_t position = 0; position < original.size; offset += cluster.length) {
        read_cluster(&cluster, original, &position);
        for (int i = 0; i < cluster.count; i++)
            if (cluster.codes[i] != ' ' || (text->normal.count > 0 && VECTOR_LAST(text->normal) != ' '))
                utf8_append(&text->normal, cluster.codes[i]);
        while (text->origins.count < text->normal.count)
            VECTOR_PUSH(text->origins, (Range){offset, offset + cluster.length});
    }
}

/* As most text is: ASCII, with single spaces between words. Its loop is vectorised. */
static bool is_normal_ascii(Str original) {
    const unsigned char *bytes = (const unsigned char *)original.data;
    if (original.size == 0 || bytes[0] <= ' ' || bytes[0] > '~')
        return false;
    unsigned char faults = 0;
    for (size_t i = 1; i < original.size; i++)
        faults |= (bytes[i] < ' ') | (bytes[i] > '~') | ((bytes[i] == ' ') & (bytes[i - 1] == ' '));
    return faults == 0;
}

static void take_as_it_is(Text *text, Str original) {
    buffer_append(&text->normal, original);
    VECTOR_RESIZE(text->origins, original.size);
    for (; text->unmoved < original.size; text->unmoved++)
        text->origins.items[text->unmoved] = (Range){(int)text->unmoved, (int)text->unmoved + 1};
}

static void normalise_ascii(Text *text, Str original) {
    text->unmoved = 0;
    VECTOR_RESERVE(text->normal, original.size);
    VECTOR_RESERVE(text->origins, original.size);
    char *normal = text->normal.items;
    Range *origins = text->origins.items;
    size_t count = 0;
    bool after_space = true;
    for (size_t i = 0; i < original.size; i++) {
        const bool space = original.data[i] <= ' ' || original.data[i] == 0x7F;
        normal[count] = (char)(space ? ' ' : original.data[i]);
        origins[count] = (Range){(int)i, (int)i + 1};
        count += !(space && after_space);
        after_space = space;
    }
    text->normal.count = text->origins.count = count;
}

static inline int32_t code_at(Str normal, size_t *position) {
    const unsigned char byte = (unsigned char)normal.data[*position];
    if (byte >= 0x80)
        return utf8_next(normal, position);
    ++*position;
    return byte;
}

/* Past the marks at `position` and, for a word, its letters. A joiner takes the next symbol too. */
static size_t run_end(Str normal, size_t position, bool word) {
    bool joined = false;
    while (position < normal.size) {
        size_t next = position;
        const int32_t code = code_at(normal, &next);
        const CharacterClass kind = unicode_class(code);
        const bool continues =
            word ? kind == CHARACTER_WORD : joined && code >= 0x80 && kind == CHARACTER_OTHER;
        const bool skin_tone = code >= 0x1F3FB && code <= 0x1F3FF;
        joined = code == ZERO_WIDTH_JOINER;
        if (!continues && kind != CHARACTER_MARK && !joined && (word || !skin_tone))
            break;
        position = next;
    }
    return position;
}

/* An apostrophe joins the letters after it inside a word, or where a corpus has already split a
 * clitic off. An opening quote stays apart. */
static bool starts_clitic(Str normal, size_t apostrophe) {
    static const char *const CLITICS[] = {"s", "d", "m", "t", "re", "ve", "ll"};
    const Str letters = str_slice(normal, apostrophe + 1, run_end(normal, apostrophe + 1, true));
    if (letters.size == 0 || ascii_is_digit(letters.data[0]))
        return false;
    for (size_t i = 0; i < COUNT_OF(CLITICS); i++)
        if (str_equal_caseless(letters, str_from(CLITICS[i])))
            return true;
    return unicode_class(utf8_before(normal, apostrophe)) == CHARACTER_WORD;
}

static void tokenise(Text *text) {
    const Str normal = buffer_str(&text->normal);
    for (size_t position = 0; position < normal.size;) {
        const size_t start = position;
        const int32_t code = code_at(normal, &position);
        if (code == ' ')
            continue;
        const bool word =
            unicode_class(code) == CHARACTER_WORD || (code == '\'' && starts_clitic(normal, start));
        position = run_end(normal, position, word);
        const Range bytes = {(int)start, (int)position};
        VECTOR_PUSH(text->tokens, (Token){bytes, bytes});
    }
}

/* Each token that is an apostrophe takes the next one, if that makes a clitic. */
static void join_clitics(Text *text) {
    const Str normal = buffer_str(&text->normal);
    Token *tokens = text->tokens.items;
    size_t count = 0;
    for (size_t i = 0; i < text->tokens.count; i++) {
        Range bytes = tokens[i].bytes;
        if (normal.data[bytes.start] == '\'' && starts_clitic(normal, (size_t)bytes.start))
            bytes.end = tokens[++i].bytes.end;
        tokens[count++] = (Token){bytes, bytes};
    }
    text->tokens.count = count;
}

typedef unsigned char ByteLanes __attribute__((vector_size(TEXT_PADDING)));

/* A bit for each lane, which is all ones or all zeros. */
static inline uint64_t lane_bits(ByteLanes lanes) {
    const uint64_t every_byte = 0x0101010101010101;
    uint64_t halves[2];
    lanes &= (ByteLanes){1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
    memcpy(halves, &lanes, sizeof halves);
    return halves[0] * every_byte >> 56 | halves[1] * every_byte >> 56 << 8;
}

/* The same as tokenise, on the folded text, with a bit for each of 64 bytes at a time. */
static void tokenise_ascii(Text *text) {
    const size_t size = text->folded.count;
    VECTOR_RESERVE(text->tokens, size);
    Token *started = text->tokens.items;
    Token *ended = started;
    uint64_t word_before = 0;
    uint64_t solid_before = 0;
    uint64_t apostrophes = 0;
    for (size_t block = 0; block <= size; block += 64) {
        uint64_t word = 0;
        uint64_t solid = 0;
        for (size_t i = 0; i < 64 && block + i < size; i += sizeof(ByteLanes)) {
            ByteLanes c;
            memcpy(&c, text->folded.items + block + i, sizeof c);
            word |= lane_bits((ByteLanes)((c - '0' < 10) | (c - 'a' < 26) | (c == '_'))) << i;
            solid |= lane_bits((ByteLanes)(c > ' ')) << i;
            apostrophes |= lane_bits((ByteLanes)(c == '\''));
        }
        const uint64_t goes_on = word & (word << 1 | word_before);
        for (uint64_t bits = solid & ~goes_on; bits != 0; bits &= bits - 1, started++)
            started->bytes.start = started->key.start = (int)block + __builtin_ctzll(bits);
        for (uint64_t bits = (solid << 1 | solid_before) & ~goes_on; bits != 0; bits &= bits - 1, ended++)
            ended->bytes.end = ended->key.end = (int)block + __builtin_ctzll(bits);
        word_before = word >> 63;
        solid_before = solid >> 63;
    }
    text->tokens.count = (size_t)(started - text->tokens.items);
    if (apostrophes != 0)
        join_clitics(text);
}

static void pad_folded(Text *text) {
    VECTOR_RESERVE(text->folded, text->folded.count + TEXT_PADDING);
    memset(text->folded.items + text->folded.count, 0, TEXT_PADDING);
}

static void fold_ascii(Text *text) {
    const Str normal = buffer_str(&text->normal);
    VECTOR_RESIZE(text->folded, normal.size);
    char *folded = text->folded.items;
    for (size_t i = 0; i < normal.size; i++)
        folded[i] = ascii_lower(normal.data[i]);
    pad_folded(text);
}

/* Folding can change a character's size, so keys get offsets of their own. */
static void fold_wide(Text *text) {
    const Str normal = buffer_str(&text->normal);
    size_t position = 0;
    for (size_t i = 0; i < text->tokens.count; i++) {
        Token *token = &text->tokens.items[i];
        for (; position < (size_t)token->bytes.start; position++)
            buffer_push(&text->folded, ' ');
        token->key.start = (int)text->folded.count;
        while (position < (size_t)token->bytes.end)
            utf8_append(&text->folded, unicode_fold(code_at(normal, &position)));
        token->key.end = (int)text->folded.count;
    }
    pad_folded(text);
}

void text_set(Text *text, Str original) {
    text->normal.count = text->folded.count = text->tokens.count = text->origins.count = 0;
    text->ascii = true;
    if (is_normal_ascii(original)) {
        take_as_it_is(text, original);
    } else if (utf8_is_ascii(original)) {
        normalise_ascii(text, original);
    } else {
        normalise_wide(text, original);
        text->ascii = utf8_is_ascii(buffer_str(&text->normal));
    }
    if (text->normal.count > 0 && VECTOR_LAST(text->normal) == ' ')
        text->origins.count = --text->normal.count;
    if (text->ascii) {
        fold_ascii(text);
        tokenise_ascii(text);
    } else {
        tokenise(text);
        fold_wide(text);
    }
}

void text_free(Text *text) {
    VECTOR_FREE(text->normal);
    VECTOR_FREE(text->folded);
    VECTOR_FREE(text->tokens);
    VECTOR_FREE(text->origins);
    text->unmoved = 0;
}

static inline Range token_extent(const Text *text, int token, bool original) {
    return original ? text_origin_of_tokens(text, (Range){token, token + 1})
                    : text->tokens.items[token].bytes;
}

static inline Range overlapping_tokens(const Text *text, Range range, bool original) {
    int low = 0;
    for (int places = text_length(text) + 1; places > 1; places -= places / 2) /* a search without branches */
        low += places / 2 * (token_extent(text, low + places / 2 - 1, original).end <= range.start);
    int end = low;
    while (range.start < range.end && end < text_length(text) &&
           token_extent(text, end, original).start < range.end)
        end++;
    return (Range){low, end};
}

Range text_tokens_in_bytes(const Text *text, Range bytes) {
    return overlapping_tokens(text, bytes, false);
}

Range text_tokens_in_origin(const Text *text, Range origin) {
    return overlapping_tokens(text, origin, true);
}
