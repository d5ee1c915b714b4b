"""French."""

from data_prep.languages.letters import SENTENCE_START, Spelling

LIGATURES = """
    œu* *œu* œil* œcum* œdèm* œdip* œnol* œsoph* œstrog* fœtus fœta* fœhn* cœl* lœss* phœn* æquo vitæ cæc*
    læti* nævus tænia* cætera
"""
DIAERESES = """
    *aïb* *aïc* *aïd* *aïe* *aïf* *aïg* *aïk* *aïl* *aïm* *aïn* *aïo* *aïq* *aïr* *aïs* *aït* *aïv* *aïw*
    *aïz* haï thaï* hawaï* dubaï shanghaï mumbaï bonsaï* samouraï* sinaï altaï kasaï* papaï* maïa* gaïa
    naïade* *oïa* *oïc* *oïd* *oïl* *oïn* *oïq* *oïs* introït *oïv* *oïz* *oïk* aïe* aïoli aïkido oïl hanoï
    tolstoï bolchoï ouï* inouï* *guït* *guïs* *éïd* koweï* *ïev* *ïeff* noël* *aël* *oël* *guë *guës
    *guëment canoë* zoë citroën* moët saëns boëte* *oëth* haÿ aÿ louÿs país
"""
FIRST_LETTERS = """
    âcre* âge* âgé* âme* âne ânes ânesse* ânon* âpre* ça çà ère ères ès ève êtes être* ôte* ôté* ôtons éb*
    éc* éd* ég* él* ém* én* ép* éq* ér* ét* év* île* îlot*
"""
# These matter in words that are written in capitals.
INNER_LETTERS = """
    déjà *voilà là delà où âge* *tâch* lâch* relâch* flèch* *fâch* *grâce* *bâti* *âteau* câbl* câlin* mâle
    mâles pâle* pâte* pâque* dégât* hâte hâter crâne* blâm* *éâtr* *ança* *ença* *enço* *anço* *onç* *erç*
    *arço* *orça* *orço* *eço* *eçu* *éçu* *éço* *açon* *laça* *pçon* *èbr* *ièc* *pèc* *èd* *ègl* *ègn*
    *ègr* *ièg* *lèg* *tèg* *dèl* *èlem* *ième* *blèm* *stèm* *thèm* *crèm* *poèm* *mèn* *cèn* *èq* *ère
    *ères *èrem* *èrent mère* *ès *èse* *chèt* *plèt* *mètr* *crèt* *anèt* *prèt* poèt* poêl* soûl* inquièt*
    répèt* *gèn* gâch* bâton* *bêt* *lèv* *ièv* sèch* même* *trêm* *prêm* *pêch* *êtr* fenêtr* *rêt *rêts
    arrêt* prêt* *quêt* tête* fête* bête* *vêt* *mpêt* *nnêt* rêv* gên* chên* mêl* rôle* *trôl* drôl* pôle*
    *tôt *pôt *pôts côt* hôte* hôp* nôtre* vôtre* *plôm* *ntôm* *ptôm* chôm* icôn* *lôtur* *oût* coût*
    *goût* sûr sûre sûres sûrs sûrement sûreté dû mûr mûrs brûl*
"""

SPELLING = Spelling(
    LIGATURES + DIAERESES + FIRST_LETTERS + INNER_LETTERS,
    signs={
        "Ô": (SENTENCE_START, r" (?:mon Dieu|Seigneur|Canada)\b"),
        "À": (rf"{SENTENCE_START}|[(–—-] ?|[A-ZÉ]{{2}}[ '’]", r" [\w«⁇]"),
        "Ç": (SENTENCE_START, r"['’]a"),
    },
    # T5 saw little informal French.
    repairs={
        r"(?<![\w'’-])([Tt])a (?!onz|ou[ai])(?=[aeiouéèê]\w\w)": r"\1on ",
        r"^Sais (?=(?:ton|ta|tes|le|la|les|une?) |l')": "Saisis ",  # the imperative of savoir is "sache"
    },
    stand_ins={
        # A word with a capital may be a name, such as Coeur d'Alene.
        "œ": r"\b([a-zé]*)oe(?=u|il\b|illet|illade)",
        "Œ": r"\b()O[eE](?=u|il\b)",
        "Ê": r"\b()E(?=(?:tes|tre)\b)",
        "Ç": rf"({SENTENCE_START})C(?=a [a-zé])",
        "À": rf"({SENTENCE_START})A(?= (?:partir|propos|quel|quoi|travers|cause|moins|cet|ce |la |l['’]))",
    },
)
