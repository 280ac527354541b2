"""What differs between languages: stop words, stemmers and abbreviations."""

import difflib

import Stemmer
import stopwordsiso

from sparktopic.errors import InputError

NO_LANGUAGE = "none"

_NAMES = dict(
    pair.split(":")
    for pair in """
    af:afrikaans ar:arabic bg:bulgarian bn:bengali br:breton ca:catalan cs:czech da:danish
    de:german el:greek en:english eo:esperanto es:spanish et:estonian eu:basque fa:persian
    fi:finnish fr:french ga:irish gl:galician gu:gujarati ha:hausa he:hebrew hi:hindi hr:croatian
    hu:hungarian hy:armenian id:indonesian it:italian ja:japanese ko:korean ku:kurdish la:latin
    lt:lithuanian lv:latvian mr:marathi ms:malay ne:nepali nl:dutch no:norwegian pl:polish
    pt:portuguese ro:romanian ru:russian sk:slovak sl:slovenian so:somali sr:serbian st:sesotho
    sv:swedish sw:swahili ta:tamil th:thai tl:tagalog tr:turkish uk:ukrainian ur:urdu
    vi:vietnamese yi:yiddish yo:yoruba zh:chinese zu:zulu
    """.split()  # noqa: SIM905
)
NAMES = sorted(_NAMES.values())

# The stopwords-iso lists were gathered for web search, and hold words that can name a subject.
_SUBJECT_WORDS = {
    "english": """
    act ad ai area areas auth back bill billion buy call caption case cases click computer copy cry
    date effect empty face faces fill fire fix free front gb general gm goods group groups hell help
    high higher home homepage hp html ill index information int interest interests invention io kg
    km length line low lower man mb member members men microsoft mill million mine mug name net
    netscape novel number numbers open opening order ordered ordering orders page pages parts point
    points problem problems ref refs research reserved results ring room rooms round run sec section
    shell show side site state states stop system test text trillion tv uk un value web webpage
    website width won word words work working works world young
    """,
    "spanish": """
    acuerdo cuenta dia dias día días empleo estado estados general horas informe medio pais sal
    tiempo trabajo trabajar valor verdad
    """,
    "french": "absolument anterieur bas compris droite début extérieur force nom parole valeur",
    "german": "ag ende jahr jahre jahren mann mensch menschen mittel recht rechte tag uhr zeit",
    "italian": "anni casa cittá consiglio governo lavoro ministro mondo paese persone stato vita",
    "portuguese": "apoio estado grupo nível obra poder povo sistema tempo trabalho valor área",
    "russian": """
    вода война глаз голова голос город дверь деньги дом дорога душа жена женщина жизнь земля книга
    комната машина мать мир мира москва народ нога ночь окно отец работа ребенок россия рука русский
    свет сила советский стол страна улица
    """,
}
_MORE_STOP_WORDS = {"english": "a.m e.g i.e p.m jr mr mrs ms"}
# Text in any language quotes English names and titles, whose small words would gather in a topic.
_IN_ENGLISH_TITLES = {"the", "of", "and"}
_AND_IS_A_DUCK = ("danish", "norwegian", "swedish")

ABBREVIATIONS = """
    adm al approx apr aug ave blvd bros bzw ca capt cf co col corp dec dept dr dra etc feb fig figs
    gen gov inc jan jr jul jun lt ltd messrs mlle mme mr mrs ms mt nov nr oct ph pp prof rep rev sen
    sep sept sgt sr sra srta st vol vs
""".split()  # noqa: SIM905

# Clitics that an apostrophe ties to a word, as RE2 patterns.
CLITICS = {
    "english": r"'s$",
    "french": r"^(?:[cdjlmnst]|\pL*qu)'",
    "italian": r"^(?:[cdlmnstv]|\pL*ll|un|quest)'",
    "catalan": r"^[dlmnst]'",
    "turkish": r"'.*",
}


def language_name(language: str) -> str:
    """The English name of a language given by name or ISO 639-1 code, in any letter case."""
    wanted = language.strip().lower()
    name = _NAMES.get(wanted.replace("_", "-").split("-")[0], wanted)
    if name != NO_LANGUAGE and name not in _NAMES.values():
        close = [f"Did you mean {x}? " for x in difflib.get_close_matches(wanted, NAMES, 1, 0.75)]
        raise InputError(
            f"The language {language!r} is not known. {''.join(close)}Set language (--language) "
            f"to 'none', for no stop words or stemming, or to one of: {', '.join(NAMES)}."
        )
    return name


def listed_stop_words(name: str) -> set[str]:
    """The list of stopwords-iso, as it is."""
    return stopwordsiso.stopwords([code for code in _NAMES if _NAMES[code] == name])


def default_stop_words(name: str) -> list[str]:
    """The stop words of the language `name`; none if there is no list for it."""
    listed = listed_stop_words(name) - set(_SUBJECT_WORDS.get(name, "").split())
    if listed and name not in _AND_IS_A_DUCK:
        listed |= _IN_ENGLISH_TITLES
    return sorted(listed | set(_MORE_STOP_WORDS.get(name, "").split()))


def has_stemmer(name: str) -> bool:
    """Whether Snowball has a stemmer for the language `name`."""
    return name in Stemmer.algorithms()


def stem(words: list[str], name: str) -> list[str]:
    """The Snowball stems of lower-case words."""
    return Stemmer.Stemmer(name, 0).stemWords(words)  # no cache: every word is distinct
