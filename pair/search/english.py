"""What the porter stemmer does not know about English: the words that carry no subject, and irregular forms."""

STOP_WORDS = frozenset(
    """
    a an the this that these those some any each every either neither both all such other another own same
    i me my mine myself we us our ours ourselves you your yours yourself yourselves he him his himself she her hers
    herself it its itself they them their theirs themselves something anything someone anyone
    what which who whom whose when where why how
    am is are was were be been being have has had having do does did doing done
    can cannot could shall should will would may might must
    about above after against along among around as at before below between by during for from in into of off on onto
    out over through to toward towards under until up upon with within
    and or but nor so if then than because although though whether while
    no not yes very too also just again ever there here
    """.split()  # noqa: SIM905
)

# A question has the plain form (`what did we choose?`) where its answer has the past (`we chose`).
_FORMS = """
    become became, begin began begun, bend bent, bind bound, bleed bled, blow blew blown, break broke broken,
    bring brought, build built, burn burnt, buy bought, catch caught, choose chose chosen, come came, deal dealt,
    dig dug, draw drew drawn, dream dreamt, drink drank drunk, drive drove driven, eat ate eaten, fall fell fallen,
    feed fed, feel felt, fight fought, find found, fly flew flown, forbid forbade forbidden, forget forgot forgotten,
    freeze froze frozen, get got gotten, give gave given, go went gone goes, grow grew grown, hang hung, hear heard,
    hide hid hidden, hold held, keep kept, know knew known, lead led, learn learnt, lend lent, lose lost, make made,
    mean meant, meet met, override overrode overridden, overwrite overwrote overwritten, pay paid, rebuild rebuilt,
    rerun reran, rewrite rewrote rewritten, ride rode ridden, ring rang rung, rise risen, run ran, say said,
    see saw seen, seek sought, sell sold, send sent, shake shook shaken, shoot shot, show shown, shrink shrank shrunk,
    sing sang sung, sink sank sunk, sit sat, sleep slept, speak spoke spoken, speed sped, spend spent, spin spun,
    stand stood, steal stole stolen, stick stuck, strike struck, sweep swept, swim swam swum, take took taken,
    teach taught, tear tore torn, tell told, think thought, throw threw thrown, understand understood,
    undo undid undone, wake woke woken, wear wore worn, win won, write wrote written,
    child children, foot feet, half halves, index indices, man men, matrix matrices, mouse mice, person people,
    tooth teeth, vertex vertices, woman women
"""
PLAIN_FORMS = {form: group.split()[0] for group in _FORMS.split(",") for form in group.split()[1:]}

# They help to rank, but a line that shares only these with a query is not about it: `did we try Kafka?`
LIGHT_WORDS = """
    try use make get want need say think go like know take give put look find see mention discuss talk ask tell suggest
    happen end work thing way reason time last first instead still
"""
# Words that name a kind of entry, which the entry itself need not contain.
KIND_WORDS = {
    "decision": "decision decide choose pick settle",
    "rejection": "rejection drop ditch abandon",
    "constraint": "constraint",
    "convention": "convention",
    "question": "question undecided",
    "goal": "goal",
    "note": "note",
    "commit": "commit",
    "attempt": "attempt try",
}
