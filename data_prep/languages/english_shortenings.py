"""What a subtitler leaves out of an English sentence, as patterns.

They stand in for a parser, so each asks for a context in which its words are optional. Fitting adds the rules
that hold in any language, such as leaving a negated clause alone.
"""

from data_prep.languages.record import Shortenings, not_after, one_of

OPENERS = one_of(
    "well oh ah um uh hey look listen okay ok so now yeah all_right alright come_on you_know you_see "
    "you_know_what i_mean oh_my_God my_God actually honestly frankly to_be_honest to_tell_the_truth in_fact "
    "anyway by_the_way basically of_course after_all besides unfortunately sadly luckily fortunately "
    "as_you_know please"
)
CLOSERS = one_of("please you_know you_see I_mean I_swear actually honestly anyway of_course by_the_way then")
ADDRESSES = one_of("sir madam ma'am honey darling dear sweetheart man buddy dude guys my_friend")
SUBJECT = one_of("[Ii] you he she it we they") + r"\b"
EMPHASIS = one_of(
    "really actually simply truly absolutely completely totally entirely extremely incredibly terribly "
    "awfully definitely certainly honestly basically literally obviously kindly successfully"
)
DEGREE = one_of("very really rather extremely incredibly absolutely")
NOT_GRADED = one_of("much well a an the than few little so") + r"\b"
COMPARATIVES = one_of("better worse easier harder faster cheaper bigger")
MANNER = one_of(
    "quickly slowly carefully quietly gently suddenly finally eventually recently currently already "
    "immediately loudly softly eagerly proudly calmly patiently warmly greatly significantly dramatically "
    "politely happily gradually especially particularly exactly personally automatically"
)
ADJECTIVE = one_of(
    "little small tiny big large huge old young new nice lovely beautiful pretty wonderful excellent "
    "delicious interesting famous friendly cosy cozy comfortable elderly heavy local modern brand-new "
    "unexpected red blue green yellow brown wooden fresh warm expensive strange serious terrible horrible "
    "amazing fantastic great enormous popular quiet noisy narrow dirty"
)
# Before one of these words, an adjective is the point of its phrase, or is no adjective.
VAGUE = one_of(
    "ones? things? days? times? while bit deal way age ages part number amount idea people lot more less "
    "longer later earlier too and or but of for"
)
OPTIONAL_ADJECTIVE = rf"{ADJECTIVE} (?!{VAGUE}\b|{ADJECTIVE}\b)"
# After one of these words, the adjective is what the sentence says.
NOT_THE_POINT = not_after("is_ was_ are_ were_ am_ be_ what_ such_")

DAY = one_of("Monday Tuesday Wednesday Thursday Friday Saturday Sunday")
DAYTIME = one_of("morning afternoon evening night")
PERIOD = one_of("week weekend month year spring summer autumn winter")
TIME = one_of(
    f"(?:yesterday|tomorrow)(?:_{DAYTIME})? today tonight (?:this|last|next)_(?:{DAYTIME}|{PERIOD}|{DAY}) "
    f"on_{DAY}(?:_{DAYTIME})? in_the_(?:morning|afternoon|evening) (?:at|over|on)_the_weekend the_other_day "
    f"every_(?:day|{DAYTIME}|{PERIOD}) all_(?:day|night)(?:_long)? at_the_moment these_days right_now "
    r"right_away a_(?:few_\w+s|while|long_time)_ago for_a_(?:while|moment)"
)
PLACE = one_of(
    "garden kitchen park street city town village office restaurant supermarket station airport library "
    "hotel market beach river lake coast sea forest woods mountains corner living_room city_cent(?:re|er)"
)
NOUN_PHRASE = one_of("a an the this my your his her our their some") + " (?:[a-z]+ )?[a-z]+"
PREPOSITION = one_of("in at on near under behind around with for from about")
PHRASE_END = r"(?=[.,!?]|$| (?:and|but|because|so|when|while|until|before|after)\b)"

# The end of a word that does not need the time or the adverb after it.
COMPLETE = r"(?<=\w)" + not_after(
    "is are was were be been it's that's of for from by on in at about to until till since than before after "
    "early late later and or but as so very too quite the like spent spend took takes lasted lasts"
)
# These verbs need the phrase that follows their object.
NEEDY_VERB = one_of(
    "is are am was were be been 's 're 'm put puts leave left live lives lived living stay stayed staying "
    "keep kept meet wait waiting park parked arrive arrived work works worked working sit sat sitting stand "
    "stood standing stop stopped look looked looking hide hid get got go went spent interested place placed "
    "set lay laid have has had take took turn turned mistake mistook compare compared replace replaced swap "
    "exchanged ask asked provide provided prevent"
)
# The start of a clause, up to any point before such a verb.
FREE_CLAUSE = rf"(?:^|,| and | but )(?:(?!\b{NEEDY_VERB}\b)[^,]){{0,200}}?"

SHORTENINGS = Shortenings(
    wordings={
        r"\bin order to\b": "to",
        r"\bright now\b": "now",
        rf"\b(think|thought|hope|believe|sure|afraid) that (?={SUBJECT})": r"\1 ",
        r"^are you sure (?:that )?you want to\b": "do you want to",
        r"\bdo you happen to\b": "do you",
        r"\ba lot of(?= people\b)": "many",
        r"\ba little bit\b": "a bit",
        r"\b(?:is|are) able to\b": "can",
        rf"\b({SUBJECT}) (?:won['’]t|will not) be able to\b": r"\1 can't",
    },
    fillers={
        rf"^(?:{OPENERS}[,!] )+(?=\w)": "",
        rf"^(?:and|but|so|unfortunately|of course) (?={SUBJECT}|the |what |why |how )": "",
        rf"^{ADDRESSES}, ": "",
        rf", (?:{CLOSERS}|{ADDRESSES})(?=[.!?]|$)": "",
        r"(?:^|(?<=you )|(?<=, ))please (?=\w+ \w)": "",
        r"(?:^|(?<=, ))(?:please )?just (?=(?:tell|give|let|go|take|do|be|wait|stay|keep|ask|call|try) )": "",
        r"\b(?:[Ii]|we)(?P<only> just)(?= want| need| think| thought| wonder| don| can)": "",
        r"^[Ii](?:['’]m| am) afraid (?=(?:I|we) (?:can|won|do|have|must))": "",
        r"^[Ii] (?:think|guess) (?:that )?(?=(?:I|we|you) should)": "",
        r"(?<=hank you) (?:so|very) much\b": "",
        r"(?<=\w) (?:the hell|on earth|in the world)(?= (?:are|is|was|were|do|does|did)\b)": "",
        r" (?:successfully|anyway|indeed)(?=[.!]|$)": "",
        rf"(?<=\w){not_after('a an so too as very')} {EMPHASIS}(?= \w)": "",
        rf"(?<=\w){not_after('a an the this that would d')} (?:very|quite|rather)(?= (?!{NOT_GRADED})\w)": "",
        rf"\ban? {DEGREE} (?=[aeio]\w+ \w)": "an ",
        rf"\ban? (?:{DEGREE}|pretty(?= good| bad)) (?![aeiouh]|{NOT_GRADED})(?=\w+ \w)": "a ",
        rf"{not_after('how so too as very')} much(?= {COMPARATIVES}\b)": "",
        r"\b(?:is|are|was|were|am)(?P<only> a bit| a little| somewhat)(?= (?:\w+(?:ed|ous|ive|y))[.,!])": "",
        r"\bquite (?=a lot\b)": "",
        r"\b(?:have|has|had|you)(?P<only> already)(?= \w+(?:ed|en|ne|ld|ft|ght|de)\b)": "",
        r"(?<=\ball) of(?= the )": "",
    },
    details={
        rf"{COMPLETE} {MANNER}(?= (?!after|before)\w)": "",
        r"\b(?:is|are|am)(?P<only> currently| already| especially| particularly)(?= \w)": "",
        r"\b(?:[Ii]|we|he|she|they|is|are|am)(?P<only> still| also)(?= [a-z]+ \w)": "",
        rf"^(?:suddenly|finally|recently|yesterday|last (?:{PERIOD}|night)),? (?={SUBJECT}|my |the )": "",
        rf"{COMPLETE} (?:{TIME}|{MANNER}|together|during {NOUN_PHRASE}){PHRASE_END}": "",
        rf"{NOT_THE_POINT}\ban? {OPTIONAL_ADJECTIVE}(?=[aeio])": "an ",
        rf"{NOT_THE_POINT}\ban? {OPTIONAL_ADJECTIVE}(?=[b-df-hj-np-tv-z])": "a ",
        rf"{NOT_THE_POINT}\b(?:the|this|my|his|her|our|their) (?P<only>{OPTIONAL_ADJECTIVE})(?=[a-z])": "",
        rf"\b(?:sells?|serves?|with) (?!little)(?P<only>{OPTIONAL_ADJECTIVE})(?=[a-z]+s\b)": "",
        r"\b(?:spent|spend|spends) the(?P<only> whole| entire)(?= [a-z])": "",
        r"\b(?:my|your|his|her|our|their)(?P<only> own)(?= [a-z]{4})(?<!on \w\w own)(?<!on \w{3} own)": "",
        r"\b(?:with|bought|buy|need|get|make|made)(?P<only> some)(?= (?!more|time|other)[a-z]{3})": "",
        rf"{FREE_CLAUSE}(?P<only> (?:in|at|on|near|by|around) the {PLACE}){PHRASE_END}": "",
        rf"{FREE_CLAUSE}\b{NOUN_PHRASE}(?P<only> {PREPOSITION} {NOUN_PHRASE}(?: of \w+)?){PHRASE_END}": "",
    },
)
