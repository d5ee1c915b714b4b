"""German."""

from data_prep.languages.letters import Spelling

FIRST_LETTERS = """
    äbt* ächt* ächz* äcker* äderch* äffch* äffin* ägä* ägid* ägy* äh ähm ähn* ähre* älte* ältlich* ämt* änd*
    ängst* äon* äpf* äquat* äqui* ära ären ärg* ärm* ärsch* ärz* äsop* äst* äth* ätio* ätna* ätsch ätz* äug*
    äuss* äuß* öbb öcalan* öde* ödi* ödl* ödn* öfch* öfen öff* öft* öhr öko* öku* öl* ölte ölten ölteppich*
    öno* öpnv ört* ösch* öse ösen öster* östl* östrog* ötzi ötztal* övp öz* übel* üben über* übl* übr* übt*
    übung* üpp* škoda*
"""
# These matter in words that are written in capitals.
INNER_LETTERS = """
    *ächs* *ächt* *ächl* *äft* *ähig* *ähl* *ährl* *äll* *ält* *änd* *äng* *änk* *änz* *ärz* *ärung* *ätz*
    *äuf* *äum* *äus* *äut* *äter* *trägt* *schläg* *ärts* *äud* *päck* bäck* *ärg* *schäm* *kämpf* käme*
    *tät *itäten *tätig* *täglich* *träg* *klär* *gerät* *spät* *präs* *mäß* *mäss* *läss* *mädch* *männ*
    *städt* *gäst* *käse* *wäsch* *gläs* *stärk* *pläne* *plätz* *hälf* *lästig* *sphär* *fähr* *währ*
    *nähr* erwähn* *zähn* *gähn* *spräch* *fläch* *schäd* wäre* hätt* läche* näh* lärm* gärt* härter träne*
    blätt* *onär* *etär* *öff* *möglich* *öhnl* *öhnt* *wöhn* *önn* *önig* *önlich* *örd* *örper* *ölf*
    *ölk* *öl *ösisch* *öpf* *größ* *gröss* *höhe* *höht* höhl* *höchs* *höfl* *hör* *lös* *bös* *börs*
    *möb* möchte* *mög* *zög* *schön* *stör* *störung* töte töten tötet* getöt* *tödl* *wörter* *nötig*
    *köst* *tröst* *fröh* *söhn* *löhn* *stöss* köln* blöd* plötzl* vögel* völlig* töchter* nervös* löw* fpö
    spö
"""

SPELLING = Spelling(
    FIRST_LETTERS + INNER_LETTERS,
    signs={
        "§": (
            r"^|\W",
            r" ?\d+ ?[a-z]?(?: \(\d+\))? (?:Abs|Satz|Nr|ff?\.|de[rs] \w*(?i:gesetz|ordnung)|[A-Z]\w*[GBO]\b)",
        ),
        "‚": (r"^|[ („]", r"\w[^‚⁇]*‘"),
    },
)
