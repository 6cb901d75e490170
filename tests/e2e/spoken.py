"""Writes numbers out in English."""
SMALL = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen".split()
TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()


def cardinal(number, chance):
    for size, name in ((10**9, "billion"), (10**6, "million"), (1000, "thousand"), (100, "hundred")):
        if number >= size:
            rest = number % size
            joint = " and " if rest < 100 and chance.random() < 0.5 else " "
            return f"{cardinal(number // size, chance)} {name}" + (joint + cardinal(rest, chance) if rest else "")
    return SMALL[number] if number < 20 else TENS[number // 10 - 2] + (chance.choice(" -") + SMALL[number % 10] if number % 10 else "")


def dictated(digits, chance):
    """As on the phone: singly, doubled, in pairs, and now and then as a numeral."""
    words = []
    while digits:
        single = chance.choice(["oh", "zero"]) if digits[0] == "0" else SMALL[int(digits[0])]
        if digits[:2] == 2 * digits[0] and chance.random() < 0.5:
            word, size = "double " + single, 2
        elif len(digits) > 1 and "0" not in digits[:2] and chance.random() < 0.2:
            word, size = cardinal(int(digits[:2]), chance), 2
        else:
            word, size = chance.choice([single] * 5 + [digits[0]]), 1
        words.append(word)
        digits = digits[size:]
    return " ".join(words)
