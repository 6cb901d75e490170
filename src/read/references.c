#include "read/references.h"

#include "base/utf8.h"

/* Each run names consecutive code points, with - for one that has no name. */
static const struct {
    int32_t first;
    const char *names;
} RUNS[] = {
    {0x22, "quot - - - amp apos"},
    {0x3C, "lt - gt"},
    {0xA0,
     "nbsp iexcl cent pound curren yen brvbar sect uml copy ordf laquo not shy reg macr deg plusmn sup2 sup3 "
     "acute micro para middot cedil sup1 ordm raquo frac14 frac12 frac34 iquest Agrave Aacute Acirc Atilde "
     "Auml Aring AElig Ccedil Egrave Eacute Ecirc Euml Igrave Iacute Icirc Iuml ETH Ntilde Ograve Oacute "
     "Ocirc Otilde Ouml times Oslash Ugrave Uacute Ucirc Uuml Yacute THORN szlig agrave aacute acirc atilde "
     "auml aring aelig ccedil egrave eacute ecirc euml igrave iacute icirc iuml eth ntilde ograve oacute "
     "ocirc otilde ouml divide oslash ugrave uacute ucirc uuml yacute thorn yuml"},
    {0x152, "OElig oelig"},
    {0x160, "Scaron scaron"},
    {0x178, "Yuml"},
    {0x192, "fnof"},
    {0x2C6, "circ"},
    {0x2DC, "tilde"},
    {0x2002, "ensp emsp"},
    {0x2009, "thinsp - - zwnj zwj lrm rlm - - - ndash mdash - - - lsquo rsquo sbquo - ldquo rdquo bdquo - "
             "dagger Dagger bull - - - hellip"},
    {0x2030, "permil - prime Prime"},
    {0x2039, "lsaquo rsaquo - - - oline"},
    {0x2044, "frasl"},
    {0x20AC, "euro"},
    {0x2122, "trade"},
    {0x2190, "larr uarr rarr darr harr"},
    {0x2212, "minus"},
    {0x266A, "sung"}};

static int32_t code_of_name(Str name) {
    for (size_t i = 0; i < COUNT_OF(RUNS); i++) {
        int32_t code = RUNS[i].first;
        for (Str rest = str_from(RUNS[i].names), other; str_next_word(&rest, &other); code++)
            if (str_equal(name, other) && name.size > 1)
                return code;
    }
    return 0;
}

static int32_t code_of_number(Str number) {
    const bool is_hex = number.size > 0 && ascii_lower(number.data[0]) == 'x';
    char *digits = str_copy(str_after(number, is_hex));
    char *end = NULL;
    const long code = strtol(digits, &end, is_hex ? 16 : 10);
    const bool valid = *end == '\0' && code > 0 && code <= 0x10FFFF && (code < 0xD800 || code >= 0xE000);
    free(digits);
    return valid ? (int32_t)code : 0;
}

void references_decode(Buffer *out, Str text) {
    enum { REFERENCE_BYTES = 12 };
    for (size_t mark; (mark = str_find(text, '&')) < text.size;) {
        const Str head = str_slice(text, mark + 1, MIN(mark + REFERENCE_BYTES, text.size));
        Str rest = head;
        Str name = head;
        str_next_piece(&rest, ';', &name);
        const int32_t code = name.size == head.size       ? 0
                             : str_starts_with(name, "#") ? code_of_number(str_after(name, 1))
                                                          : code_of_name(name);
        buffer_append(out, str_slice(text, 0, mark));
        utf8_append(out, code > 0 ? code : '&');
        text = str_after(text, mark + 1 + (code > 0 ? name.size + 1 : 0));
    }
    buffer_append(out, text);
}
