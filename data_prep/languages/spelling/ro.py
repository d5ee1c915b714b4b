"""Romanian."""

from data_prep.languages.letters import Spelling

FIRST_LETTERS = """
    ăia ăla ălea ăluia ăsta ăstea ăstuia ăștia
    șa șah* șai* șal* șam* șans* șant* șanț* șap* șarp* șas* școa* școl* șed* șef* șem* șerb* șerp* șes* și
    șir* șm* șn* șoa* șob* șoc* șof* șoi* șold* șom* șop* șort* șos* șpa* șt* șu*
    țap* țar* țăr* țărm* țea* țel* țep* țes* țesut* țev* țig* țin* țip* țiț* țuic*
"""
# These matter in words that are written in capitals.
INNER_LETTERS = """
    *ați *eți *iți *ți *ția *ție *ției *ții* *țiil* *țion* *țiun* *nță *nța *nțe*
    *ește *ești *ște* *ști* *șt* așa* același aceeași totuși deși oraș* ușa ușor* mașin* ieș* greș*
    după fără două nouă că să vă mă dacă *ără *ări *ării *ăril* *ătr* *ăzu*
    *ând* *ânt* *ârs* *ârș* român* până cât* mâine pâine
"""
WORDS = FIRST_LETTERS + INNER_LETTERS

# Much text has a cedilla for the comma below. The letter that is restored has the comma.
SPELLING = Spelling(WORDS + WORDS.translate(str.maketrans("șț", "şţ")))
