"""What English words mean to the router. A word stands for a concept, in capitals, or for itself."""

from ...table.colors import COLOR_NAMES


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Regular inflections (-s, -ed, -ing, -ly) of these words are found by `words.concept_of`.
_CONCEPTS = {
    "HIGHLIGHT": """
        highlight highlighter hilite hilight highlite hl shade background backdrop bg tint paint cellcolor
        rowcolor hled wash
    """,
    "FILL": "fill",
    "BOLD": """
        bold boldface boldfont embolden bolder bf textbf bld heavy heavier thick thicker fat fatter emboldened
    """,
    "UNDERLINE": "underline underscore ul uline",
    "COLOR": "color colour colorful colourful colorize colourise recolor recolour",
    "ARROW": "arrow arrowhead triangle",
    "MARKED": """
        mark markup marker emphasis emphasize emphasise flag styled styling formatted formatting annotated
        annotation decorated special
    """,
    "TEXT": """
        text font ink lettering letter type typeface digit numeral written printed print typeset character
    """,
    "CELL": "cell box square slot spot field",
    "CELLS": "cells boxes squares slots spots",
    "NUMBER": "number num",
    "VALUE": "value val figure entry score result reading datum stat measurement",
    "VALUES": "values vals numbers nums figures entries scores results readings stats measurements",
    "ROW": """
        row line method model system approach algorithm algo variant technique architecture entrant competitor
        contender candidate configuration config setting setup item network player team
    """,
    "ROWS": """
        rows lines methods models systems approaches algorithms algos variants techniques architectures
        entrants competitors contenders candidates configurations configs settings setups items networks
        players teams performers scorers
    """,
    "COLUMN": "column col colum metric dataset benchmark task measure criterion corpus",
    "COLUMNS": """
        columns cols colums metrics datasets benchmarks tasks measures criteria corpora pairs directions
        languages splits suites environments domains indicators statistics fields attributes
    """,
    "GROUP": "group section block category family subgroup",
    "HEADER": "header heading title head subheader",
    "LABEL": "label name stub",
    "TABLE": "table grid sheet spreadsheet image picture screenshot chart",
    "LARGEST": """
        largest highest biggest greatest maximum max maximal maximize maximise peak argmax longest tallest
        maxes widest deepest steepest hugest maximized dwarf tower uppermost summit apex zenith pinnacle giant
        whopper heftiest
    """,
    "SMALLEST": """
        smallest lowest minimum min minimal minimize minimise tiniest argmin shortest narrowest slimmest
        thinnest littlest nadir trough runt teeniest puniest
    """,
    "BEST": """
        best winner win won wins strongest optimal optimum champion champ sota finest leader lead favorable
        favourable impressive preferable desirable competitive effective successful triumph victor prevail
        excel dominate standout unbeaten unbeatable unmatched unrivaled unrivalled unsurpassed supreme reign
        foremost victorious frontrunning premier shine topping goat ace king queen mvp crown
    """,
    "WORST": "worst weakest poorest loser laggard straggler feeblest lousiest",
    "BEST SPEED": "fastest quickest speediest",
    "WORST SPEED": "slowest",
    "BETTER SPEED": "faster quicker speedier",
    "WORSE SPEED": "slower",
    "SMALLEST COST": "cheapest lightest leanest",
    "LARGEST COST": "costliest priciest heaviest",
    "LESS COST": "cheaper lighter leaner",
    "MORE": "more greater higher larger bigger longer",
    "LESS": "less lesser lower smaller fewer shorter undercut undershoot",
    "> =": "gte geq",
    "< =": "lte leq",
    ">": "gt",
    "<": "lt",
    "BETTER": """
        better stronger superior beat beaten outperform outscore outdo outrank ahead improve edges outclass
        outshine outpace outstrip eclipse overtake defeat
    """,
    "WORSE": "worse weaker poorer inferior trail lag lose underperform",
    "EXCEED": "exceed surpass clear break crack breach transcend overshoot",
    "SUM": "sum total add plus summation combine cumulative aggregate tot σ accumulate subtotal summate",
    "MEAN": "mean average avg ave avrg",
    "COUNT": """
        count counts tally headcount occurrences instances numerous frequency qty cardinality census
    """,
    "DIFFERENCE": """
        difference diff differ margin delta minus subtract apart distance advantage improvement gain separate
        discrepancy disparity deficit gulf daylight
    """,
    "COMPARE": "compare comparison versus vs duel showdown matchup contrast weigh pit v",
    "RANK": "rank sort order leaderboard arrange standings league",
    "MISSING": """
        missing blank empty dash hyphen unreported absent unavailable omitted omit lack na nan unfilled hole
        void vacant unlisted unrecorded unmeasured incomplete unknown forget forgot undefined unpopulated
        untested unspecified blanked devoid unanswered unevaluated silent nowhere withheld withhold
        placeholder inapplicable unsubmitted unprovided unstated undisclosed pending tbd blankness missingness
        unentered unscored valueless awol mia vanish disappear unaccounted bare isnull isna isnan absentee
        absence owe omission
    """,
    "AROUND": """
        around surround neighbor neighbour neighborhood neighbourhood adjacent border touch adjoin beside nbr
        hem encircle enclose sandwich abut flanking bordering ring fence encompass abutting contiguous
        vicinity encircling
    """,
    "STEP": "step place position hop space notch rung storey tier door",
    "GO": "go move walk travel jump shift slide head trace scan goes went",
    "DIRECTLY": "directly immediately just straight immediate direct",
    "REALLY": """
        really actually truly true indeed genuine correct right consistent deserve justify legit legitimate
        warrant accurate honest valid proper appropriate actual real mislead mistake wrong match agree
        coincide correspond trust trustworthy reliable faithful rightful earned deserving align fair believe
        misplace erroneous incorrect mistaken rightly merit credible unfair undeserved inconsistent contradict
        truth truthful
    """,
    "CHECK": "check confirm verify whether validate audit proofread doublecheck",
    "IGNORE": "ignore exclude except skip disregard besides omitting barring aside discard",
    "EACH": "each every",
    "ALL": "all everything entire whole overall anywhere full",
    "ANY": "any anything anyone anybody something someone",
    "BE": "r is are was were am isnt arent wasnt",
    "DO": "do does did has have had",
    "not": "not no non never without nothing none neither nor",
    "up": "up upward north upper upstairs northern northward skyward",
    "down": "down downward south downstairs southern southward",
    "left": "left leftward west lhs western lefthand westward",
    "right": "rightward east rhs eastern righthand eastward",
    "above": "above atop overhead",
    "below": "below beneath underneath underfoot",
    "which": "which wich whichever",
    "what": "what whats wat wht whatever wut",
    "who": "who whos whom whoever",
    "where": "where wheres locate location coordinate coords whereabouts wherever address pinpoint",
    "decimal": "decimal dp dec",
    "round": "round",
    "report": "populate publish submit disclose furnish",
    "next": "next",
    "nearest": "nearest closest",
    # Operations, markups and topics that no plan covers.
    "UNSUPPORTED": """
        median mode variance stdev stddev std deviation correlation correlate covariance regression ratio
        product multiply divide quotient squared sqrt logarithm exponent percentile quartile quantile
        geometric harmonic weighted normalize normalise standardize standardise range trend slope outlier
        significant significance predict forecast extrapolate interpolate estimate plot visualize visualise
        why summarize summarise translate convert export delete rename replace edit insert transpose invent
        wrote cite citation footnote italic italicize italicise strikethrough struck circled boxed starred
        asterisk dagger superscript subscript brown halve triple doubled odd prime duplicate poem joke weather
        recipe pareto future alphabetical meaningful interval tradeoff skewness kurtosis parenthesis
        parentheses cube factorial modulo histogram emoji
    """,
}
_HUES = {name: name for name in COLOR_NAMES} | {
    "grey": "gray",
    "silver": "gray",
    "violet": "purple",
    "lavender": "purple",
    "lilac": "purple",
    "mauve": "purple",
    "magenta": "pink",
    "rose": "pink",
    "amber": "orange",
    "peach": "orange",
    "gold": "yellow",
    "golden": "yellow",
    "cyan": "blue",
    "navy": "blue",
    "crimson": "red",
    "mint": "green",
    "lime": "green",
    "reddish": "red",
    "bluish": "blue",
    "purplish": "purple",
}
_CARDINALS = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen twenty"""
_TENS = "thirty forty fifty sixty seventy eighty ninety hundred"
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth"

# Grammar, which is never taken for a label unless it is written as one.
FUNCTION_WORDS = _words("""
    a all am an and any are as at be been but by can could did do does for from had has have he here how i if
    in into is it its may me my no nor not of on onto or over she should so than that the their them there
    these they this those to under up us was we were what when where which who whose will with within without
    would yes you your
""")
# Words that say nothing of the operation, or only as part of a phrase.
_PLAIN = """
    able about absolute accompany accord account achieve across advance advisor after afternoon again against
    ah alone along already alright also altogether among amongst amount anchor another answer anyhow anyway
    appear applicable applied apply appreciate approximately area arithmetic arrive asap asc ascending ask
    associated assume attain attention author available away back bar based basically basis because before
    begin behind being belong bet between beyond big bit black boast body boss both bother bottom bottommost
    bound breakdown bright bring btw budget build bunch calculate call came cannot cap caption care carefully
    carry case catch ceiling center centre certain charge cheers choice choose claim clearly climb clock close
    clue colleague collect combination combo come common compile complete compute concern condition consider
    consult contain content context copy corner corresponding counterpart counting course cover cross crossing
    crowd curious current cursor cut cutoff damage dark data dead decide decreasing define definite definition
    deliver denote deploy desc descend descending destination detail determine diagonal dip direction display
    displayed distinct document doing done double doubt draft draw drawn drop due earn easy edge either else
    email encounter end enough enter enumerate equal er erase etc evaluate even everybody everyone exact
    exactly examine example excess exhibit exist expect experiment explain extract extreme eye face fact fail
    faint fair fall false far fare feature fetch few fewest filter final find fine finger finish fit flank
    floor focus folks follow following form forth found fraction frequent frequently friend further fyi gap
    gather gave general get getting gimme give given glance going gone gonna good got gotta gotten grab
    grateful great guess guy half hand happen hard having held hello help hence hey hi high hint hit hmm hold
    horizontal however hue hundredth hurry idea identify idk im include inclusive increasing indicate
    individual info information inside inspect instance instead integer intend interest interested intersect
    intersection inventory issue itself ive job json judge junction keep kind kindly know land landmark last
    later least leave leftmost lemme let level lie light like limit list listing lit literal little live ll
    located log lone look lookup lot low made magnitude make manage many mate matter maybe meaning meant
    meanwhile meet meeting mention merely middle might mind minute modest moment morning most much multiple
    must myself narrow near need negative nice nobody normal notable note notebook notice now null numeric
    numerical numerically obtain obvious occupy occur off offer offset often oh ok okay once one ones only
    open opinion opposed opposite option ordinary origin original other others otherwise ought our out outcome
    output outright overview own owner pack page pair pale paper part particular past paste pdf people per
    percent percentage perform performance performer person photo pick plain please pls plz point positive
    post precede precise prefer presence present presentation pretty previous prior prize problem proceed
    produce professor provide pt pts pull purely purpose put qq qualify quantity query question quick quite
    quote rate rather raw re reach read reader readout rear receive recommend record refer reference reflect
    regard register regular relative relevant remain remaining remind remove reply report request respect
    respective respectively respond rest restrict resulting retrieve return review reviewer rightmost rise
    root roster rule run rundown said sake same sanity satisfy say scorer screen search sec second secure see
    seem seen select sense sequence set several shall share sheer short shortlist shot show shown shy side
    signal simple simply since single sink sit sitting soft sole solely some somebody somewhere sorry specific
    specify sport spread stack stand standard start state stay still stop strict strip stroke student stuff
    sub subtle such suggest supervisor supply suppose sure swap tabulate take taken talk tell tenth term terms
    thank thanks theirs themselves then therefore thesis thing think though threshold through throughout throw
    thus thx tia tie time times tldr today together told tomorrow tonight too top topmost tough toward track
    transcribe transcript transcription treat trouble try turn twice ty typical u uh um unique unit until upon
    upto ur use used usual vanilla various ve verdict version vertical very via view visible visual wait wanna
    want way weight well whereas while whilst white whole wise wish wonder word work write ya yeah yesterday
    yet yield yo
"""

CONCEPTS: dict[str, str] = (
    {word: word for word in (*FUNCTION_WORDS, *_PLAIN.split())}
    | {word: concept for concept, words in _CONCEPTS.items() for word in words.split()}
    | {word + ending: f"HUE:{hue}" for word, hue in _HUES.items() for ending in ("", "ish")}
    | {word: str(number) for number, word in enumerate(_CARDINALS.split())}
    | {word: str(10 * number) for number, word in enumerate(_TENS.split(), 3)}
    | {word: f"NTH:{number}" for number, word in enumerate(_ORDINALS.split(), 1)}
    # These mean one thing or another by their neighbours.
    | {word: word for word in ("one", "ones", "right", "means", "gaps", "tops", "without", "points", "times")}
    | {"couple": "2", "duo": "2", "trio": "3", "quartet": "4", "quintet": "5"}
    | {"headed": "called", "titled": "called", "named": "called"}
    | {"labeled": "called", "labelled": "called", "scored": "got", "scoring": "got", "leading": "BEST"}
)

# After a row's label, these name another row: `BERT large`.
VARIANTS = _words("base deep lite large medium mini nano pro small tiny huge xl turbo ultra")
# Everyday words that name a row in many tables.
ROW_NAMES = _words("baseline ours oracle human ensemble transformer")
# Likely labels that only look like a form of a word above.
NOT_INFLECTIONS = frozenset({"ours"})

SYMBOLS = {
    "↑": "up ARROW",
    "▲": "up ARROW",
    "⬆": "up ARROW",
    "↓": "down ARROW",
    "▼": "down ARROW",
    "⬇": "down ARROW",
    "≥": "> =",
    "≤": "< =",
    "⩾": "> =",
    "⩽": "< =",
    "∑": "SUM",
    "#": "NUMBER",
    "&": "and",
    "—": ",",
    "!": ".",
    "\n": ".",
}

# Spellings of one thing that labels and questions use by turns; the first stands for the rest.
_SYNONYMS = (
    "average avg mean",
    "ours our proposed",
    "parameters params param",
    "validation val valid dev",
    "maximum max",
    "minimum min",
    "number num no",
    "english en eng",
    "german de",
    "french fr",
    "spanish es",
    "chinese zh",
    "japanese ja",
    "russian ru",
    "czech cs",
    "turkish tr",
    "romanian ro",
    "italian it",
    "portuguese pt",
    "dutch nl",
    "finnish fi",
    "polish pl",
    "korean ko",
    "arabic ar",
    "hindi hi",
    "swahili sw",
    "vietnamese vi",
    "second seconds sec s",
    "time runtime",
    "versus vs",
    *("alpha α", "beta β", "gamma γ", "epsilon ε", "kappa κ", "lambda λ", "mu μ", "rho ρ", "tau τ"),
)
LABEL_SYNONYMS = {word: words.split()[0] for words in _SYNONYMS for word in words.split()}

# The columns that a word such as `fastest` may speak of.
TOPICS = {
    "SPEED": _words("fps latency ms runtime speed throughput time"),
    "COST": _words("cost flops gflops memory parameters params price size"),
}

# Which way is better, for a column whose header has no arrow.
LOWER_IS_BETTER = _words("""
    ade bpc bpd brier cer chamfer cost delay ece eer energy epe err error errors fde fid flops fpr gflops
    hausdorff hd kid latency loss lpips macs mae mape mem memory ms mse nll parameters params perplexity ppl
    price rank regret rmse runtime ter time wer
""")
HIGHER_IS_BETTER = _words("""
    acc accuracy ap ar auc auprc auroc bleu chrf cider comet dice em f fps hit hits iou kappa las map mcc
    meteor miou mota mrr ndcg pass pearson pq prec precision profit psnr rec recall return revenue reward
    rouge score sensitivity spearman specificity speed speedup spice ssim success throughput top uas win wins
""")
METRICS = LOWER_IS_BETTER | HIGHER_IS_BETTER
