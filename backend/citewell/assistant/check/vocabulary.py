"""Words for numbers, months and units, in lower case: English, and the commonest of German, French and Spanish."""


def _counted(names: str, *, first: int = 1, step: int = 1) -> dict[str, int]:
    return {name: first + step * place for place, group in enumerate(names.split()) for name in group.split("/")}


def _synonyms(groups: str) -> dict[str, str]:
    return {name: group.split("/")[0] for group in groups.split() for name in group.split("/")}


NUMBERS = _counted(
    """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen
    eighteen nineteen""",
    first=0,
) | _counted("twenty thirty forty fifty sixty seventy eighty ninety", first=20, step=10)
SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
SHORT_SCALES = {"k": 10**3, "m": 10**6, "bn": 10**9, "万": 10**4, "億": 10**8, "亿": 10**8}

# These need not mean a number, so they can support a claim but never sink one.
LOOSE_NUMBERS: dict[str, float] = {
    **_counted(
        """a/an/per/each/every/once/single/first/ein/eine/einem/einen/un/une/una twice/both/second/zwei/deux/dos
        third/drei/trois/tres fourth/vier/quatre/cuatro fifth/fünf/cinq/cinco sixth/sechs/seis seventh/sieben/sept/siete
        eighth/acht/huit/ocho ninth/neun/neuf/nueve tenth/zehn/dix/diez elf/onze zwölf/douze/doce"""
    ),
    **_counted("zwanzig/vingt/veinte dreißig/trente/treinta", first=20, step=10),
    **dict.fromkeys(["half", "half a", "half an"], 0.5),
}

MONTHS = _counted(
    """january/jan/januar/janvier/enero february/feb/februar/février/febrero march/mar/märz/mars/marzo
    april/apr/avril/abril may/mai/mayo june/jun/juni/juin/junio july/jul/juli/juillet/julio august/aug/août/agosto
    september/sep/sept/septembre/septiembre october/oct/oktober/octobre/octubre november/nov/novembre/noviembre
    december/dec/dezember/décembre/diciembre"""
)

CURRENCIES = _synonyms(
    "$/usd/dollar/dollars €/eur/euro/euros £/gbp ¥/jpy/cny/rmb/yen/yuan/円/元 chf/francs ₹/inr/rupees"
)
UNITS = (
    CURRENCIES
    | {"per cent": "%"}
    | _synonyms(
        """%/percent/prozent second/seconds/sec minute/minutes/min/mins/minuten/minutos/分钟
        hour/hours/hr/hrs/h/stunde/stunden/heures/horas/小时/時間 day/days/tag/tage/tagen/jours/días/天
        week/weeks/woche/wochen/semaines/semanas month/months/monat/monate/monaten/mois/meses/个月
        year/years/jahr/jahre/jahren/ans/años kg/kilogram/kilograms/kilos g/gram/grams lb/lbs km/kilometres/kilometers
        mile/miles cm/centimetres/centimeters mm/millimetres/millimeters metre/metres/meter/meters
        mb/megabytes gb/gigabytes tb/terabytes w/watt/watts v/volt/volts ppm/page/pages/sheet/sheets"""
    )
)
CONVERSIONS = (("year", "month", 12), ("week", "day", 7), ("day", "hour", 24), ("hour", "minute", 60))
