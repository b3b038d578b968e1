"""Named constants for Arabic characters, because bidirectional source code is hard to read."""

HAMZA = "\u0621"
ALEF_MADDA = "\u0622"
ALEF_HAMZA_ABOVE = "\u0623"
WAW_HAMZA = "\u0624"
ALEF_HAMZA_BELOW = "\u0625"
YEH_HAMZA = "\u0626"
ALEF = "\u0627"
TEH_MARBUTA = "\u0629"
TEH = "\u062a"
TATWEEL = "\u0640"
FEH = "\u0641"
QAF = "\u0642"
KAF = "\u0643"
LAM = "\u0644"
HEH = "\u0647"
WAW = "\u0648"
ALEF_MAKSURA = "\u0649"
YEH = "\u064a"
ALEF_WASLA = "\u0671"

ARTICLE = ALEF + LAM

# Letters from Persian, Urdu and Maghrebi keyboards, each mapped to the Arabic letter that it replaces.
HOMOGLYPHS = {
    "\N{ARABIC LETTER FARSI YEH}": YEH,
    "\N{ARABIC LETTER YEH BARREE}": YEH,
    "\N{ARABIC LETTER KEHEH}": KAF,
    "\N{ARABIC LETTER SWASH KAF}": KAF,
    "\N{ARABIC LETTER GAF}": KAF,
    "\N{ARABIC LETTER HEH DOACHASHMEE}": HEH,
    "\N{ARABIC LETTER HEH GOAL}": HEH,
    "\N{ARABIC LETTER AE}": HEH,
    "\N{ARABIC LETTER TEH MARBUTA GOAL}": TEH_MARBUTA,
    "\N{ARABIC LETTER VEH}": FEH,
    "\N{ARABIC LETTER QAF WITH THREE DOTS ABOVE}": QAF,
    "\N{ARABIC LETTER TCHEH}": KAF,
    ALEF_WASLA: ALEF,
}
# Arabic-Indic and Eastern Arabic-Indic digits, each mapped to its ASCII digit.
DIGITS = {chr(zero + digit): str(digit) for zero in (0x0660, 0x06F0) for digit in range(10)}
