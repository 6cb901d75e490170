#include "text/unicode.h"

#include <utf8proc.h>

static bool is_unspaced(int32_t code) {
    static const int32_t RANGES[][2] = {
        {0x0E00, 0x0EFF},   /* Thai, Lao */
        {0x1000, 0x109F},   /* Myanmar */
        {0x1780, 0x17FF},   /* Khmer */
        {0x3005, 0x312F},   /* iteration marks, kana, Bopomofo */
        {0x31F0, 0x31FF},   /* kana */
        {0x3400, 0x9FFF},   /* Han */
        {0xF900, 0xFAFF},   /* Han */
        {0x20000, 0x323AF}, /* Han */
    };
    for (size_t i = 0; i < COUNT_OF(RANGES) && code >= RANGES[i][0]; i++)
        if (code <= RANGES[i][1])
            return true;
    return false;
}

CharacterClass unicode_class_wide(int32_t code) {
    const utf8proc_category_t category = utf8proc_category(code);
    if (category >= UTF8PROC_CATEGORY_MN && category <= UTF8PROC_CATEGORY_ME)
        return CHARACTER_MARK;
    if (category < UTF8PROC_CATEGORY_LU || category > UTF8PROC_CATEGORY_NO)
        return CHARACTER_OTHER;
    return is_unspaced(code) ? CHARACTER_UNSPACED : CHARACTER_WORD;
}

bool unicode_is_boundary(int32_t before, int32_t after) {
    const CharacterClass left = unicode_class(before);
    const CharacterClass right = unicode_class(after);
    if (right == CHARACTER_MARK)
        return left == CHARACTER_OTHER;
    if (left == CHARACTER_UNSPACED || right == CHARACTER_UNSPACED)
        return true;
    return (left == CHARACTER_OTHER) != (right == CHARACTER_OTHER);
}

bool unicode_is_digit(int32_t code) {
    return code < 0x80 ? ascii_is_digit((char)code) : utf8proc_category(code) == UTF8PROC_CATEGORY_ND;
}

bool unicode_is_space(int32_t code) {
    return utf8proc_category(code) == UTF8PROC_CATEGORY_ZS;
}

bool unicode_is_blank(int32_t code) {
    const utf8proc_category_t category = utf8proc_category(code);
    return category >= UTF8PROC_CATEGORY_ZS && category <= UTF8PROC_CATEGORY_CF;
}

int32_t unicode_fold(int32_t code) {
    return code < 0x80 ? ascii_lower((char)code) : utf8proc_tolower(utf8proc_toupper(code));
}
