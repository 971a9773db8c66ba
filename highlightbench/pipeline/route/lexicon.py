"""What English words mean to the router. Each word stands for a concept, written in capitals, or for itself."""

from ...table.colors import COLOR_NAMES

# Regular inflections (-s, -ed, -ing, -ly) of these words are found by `words.concept_of`.
_CONCEPTS = {
    "HIGHLIGHT": """highlight highlighter hilite hilight highlite hl shade background backdrop bg tint paint
        cellcolor rowcolor hled""",
    "FILL": "fill",
    "BOLD": "bold boldface boldfont embolden bolder bf textbf bld heavy heavier thick thicker",
    "UNDERLINE": "underline underscore ul uline",
    "COLOR": "color colour colorful colourful colorize colourise recolor recolour",
    "ARROW": "arrow arrowhead triangle",
    "MARKED": """mark markup marker emphasis emphasize emphasise flag styled styling formatted formatting
        annotated annotation decorated special""",
    "TEXT": "text font ink lettering letter type typeface digit numeral written printed print typeset character",
    "CELL": "cell box square slot spot field",
    "CELLS": "cells boxes squares slots spots fields",
    "NUMBER": "number num",
    "VALUE": "value val figure entry score result reading datum figure stat measurement",
    "VALUES": "values vals numbers nums figures entries scores results readings stats measurements",
    "ROW": """row line method model system approach algorithm algo variant technique architecture entrant
        competitor contender candidate configuration config setting setup item network player team""",
    "ROWS": """rows lines methods models systems approaches algorithms algos variants techniques architectures
        entrants competitors contenders candidates configurations configs settings setups items networks
        players teams performers scorers""",
    "COLUMN": "column col colum metric dataset benchmark task measure",
    "COLUMNS": "columns cols colums metrics datasets benchmarks tasks measures",
    "GROUP": "group section block category family subgroup",
    "HEADER": "header heading title head subheader",
    "LABEL": "label name stub",
    "TABLE": "table grid sheet spreadsheet image picture screenshot",
    "LARGEST": """largest highest biggest greatest maximum max maximal maximize maximise peak argmax longest
        tallest maxes""",
    "SMALLEST": "smallest lowest minimum min minimal minimize minimise tiniest argmin shortest",
    "BEST": """best winner win won wins strongest optimal optimum champion champ sota finest leader lead
        favorable favourable impressive preferable desirable competitive effective successful triumph victor prevail excel dominate""",
    "WORST": "worst weakest poorest loser",
    "BEST SPEED": "fastest quickest speediest",
    "WORST SPEED": "slowest",
    "BETTER SPEED": "faster quicker speedier",
    "WORSE SPEED": "slower",
    "SMALLEST COST": "cheapest lightest leanest",
    "LARGEST COST": "costliest priciest heaviest",
    "LESS COST": "cheaper lighter leaner",
    "MORE": "more greater higher larger bigger longer",
    "LESS": "less lesser lower smaller fewer shorter",
    ">": "gt",
    "<": "lt",
    "BETTER": """better stronger superior beat beaten outperform outscore outdo outrank ahead
        improve edges""",
    "WORSE": "worse weaker poorer inferior behind trail lag lose underperform",
    "EXCEED": "exceed surpass clear cross break crack",
    "SUM": "sum total add plus summation combine cumulative aggregate tot",
    "MEAN": "mean average avg ave",
    "COUNT": "count counts tally",
    "DIFFERENCE": "difference diff differ margin delta minus subtract apart distance advantage improvement gain separate discrepancy disparity deficit",
    "COMPARE": "compare comparison versus vs against",
    "RANK": "rank sort order leaderboard arrange",
    "MISSING": """missing blank empty dash hyphen unreported absent unavailable omitted omit lack na nan unfilled
        hole void vacant unlisted unrecorded unmeasured incomplete unknown forget forgot undefined unpopulated untested unspecified blanked""",
    "AROUND": "around surround neighbor neighbour neighborhood neighbourhood adjacent border touch adjoin beside nbr",
    "STEP": "step place position hop space notch",
    "GO": "go move walk travel jump shift slide head trace scan goes went",
    "DIRECTLY": "directly immediately just straight immediate direct",
    "REALLY": """really actually truly true indeed genuine correct right consistent deserve justify legit
        legitimate warrant accurate honest valid proper appropriate actual real mislead mistake wrong match agree
        coincide correspond trust trustworthy reliable faithful rightful earned deserving align""",
    "CHECK": "check confirm verify whether validate",
    "IGNORE": "ignore exclude except skip disregard besides omitting barring aside",
    "ALL": "all every each everything entire whole overall anywhere full",
    "ANY": "any anything anyone anybody something someone",
    "BE": "is are was were am isnt arent wasnt",
    "DO": "do does did has have had",
    "not": "not no non never without nothing none neither nor",
    "up": "up upward north upper upstairs northern",
    "down": "down downward south downstairs southern",
    "left": "left leftward west lhs western lefthand",
    "right": "rightward east rhs eastern righthand",
    "above": "above atop",
    "below": "below beneath underneath",
    "which": "which wich whichever",
    "what": "what whats wat wht whatever wut",
    "who": "who whos whom whoever",
    "where": "where wheres locate location coordinate coords whereabouts",
    "decimal": "decimal dp dec",
    "round": "round",
    "report": "populate publish",
    "next": "next",
    # Operations, markups and topics that no plan covers.
    "UNSUPPORTED": """median mode variance stdev stddev std deviation correlation correlate covariance regression
        ratio product multiply divide quotient squared sqrt root logarithm exponent percentile quartile quantile
        geometric harmonic weighted normalize normalise standardize standardise range trend slope outlier
        significant significance predict forecast extrapolate interpolate estimate plot chart graph draw visualize
        visualise why explain summarize summarise summary translate convert export delete remove rename replace edit
        insert transpose recommend invent wrote cite citation caption footnote italic italicize
        italicise strikethrough struck circled boxed starred asterisk dagger superscript subscript brown
        relative half halve triple doubled odd prime duplicate distinct closest frequent
        common typical poem joke weather recipe meaning define definition unit pareto future alphabetical""",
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
FUNCTION_WORDS = frozenset(
    """a an the of in on at to for from by with within without into onto under over as and or but nor than that this
    these those it its is are was were be been am do does did has have had i me my we us you your he she they them
    their there here so if not no yes which what who whose where when how s can could would will should may any all
    up""".split()
)
# Words that say nothing of the operation, or only as part of a phrase.
_PLAIN = """able about absolute accord achieve across actually advance after afternoon again ah alone along already
    alright also altogether among amongst amount another answer anyway appear applied apply appreciate approximately
    arithmetic ascending ask assume attain available away back based basically because before begin being belong between
    big bit body both bother bottom bottommost bright bring btw build calculate call came cannot care carefully carry case
    certain cheers choose claim clearly clock collect come compute concern consider contain content corner cover curious
    current dark data dead decide decimal decreasing denote descending detail determine diagonal direction display done double
    drawn drop earn easy edge either else end enough enumerate equal er etc evaluate even exact exactly example exist expect extract
    eye face fact fair fall false far fare feature fetch few final find fine finish flank focus follow form forth found
    further fyi gap gather gave get gimme give given glance good got gotta gotten grab great guess guy hand happen hard
    held hello help hey hi high hit hmm hold horizontal however identify idk im include inclusive increasing indicate
    info information inside inspect instead integer intend interest intersect intersection ive job json judge keep kind know land
    last later leave leftmost lemme let level lie light like list lit little live ll located log look lookup lot low made
    make manage many maybe mean meant meet mention merely might mind moment morning much must near need nice note notice now
    null numeric numerical obtain occupy occur off offer oh ok okay once one ones only opposite other otherwise our out output own pair pale
    paper part particular past pair per percent percentage perform performance performer pick plain please pls plz podium point post
    precede precise prefer presence present pretty previous prior produce provide pts pull purely put qq query
    question quick quite rather rate re reach read receive record refer reference regard register regular normal remain remind reply
    report request respect respective respond rest restrict retrieve return review right rightmost rise run runner runners said same
    sanity say scorer search second see seem seen select sense set share shot short show shown side signal simple simply since single sit
    sitting slide small so sole solely some somewhere sorry specific specify stack stand start state stay still strict stuff
    such suggest supply suppose sure take taken talk tell tenth hundredth term thank thanks then thing think though threshold
    through throughout thx tia tie time times together told too top topmost toward treat try turn ty uh um until upon ur use
    used u ve versus vertical very via view visible visual wait want wanna gonna way weight well whereas while whilst wish
    wonder word work write ya yeah yet yield yo cutoff bar limit minimum row excess upto version face mate folks spread budget original vanilla standard ordinary numerically raw literal usual general definite
    obvious honest deliver boast sport exhibit yield secure pull put fetch log match state tabulate enter print
    mind matter interested experiment comparison general total summary reference context purpose detail attention
    instance particular advance turn charge hurry moment course case terms sake person people reader reviewer colleague
    friend boss advisor supervisor professor student thesis draft slide presentation talk meeting note notebook email
    today tonight tomorrow yesterday option choice opinion idea problem issue trouble doubt clue hint visual eye screen
    page document pdf photo copy paste sec minute kindly whole wise respectively corresponding associated relevant
    respective resulting remaining following several various multiple few lone unique individual separate total
    somebody everyone everybody nobody others anyhow therefore thus hence otherwise instead meanwhile besides
    middle center centre edge top finger cursor arrive stop end outcome outright overall standout notable
    crossing coordinate combination combo located shown displayed hard tough tiny huge faint subtle soft
    having getting going doing been being shall might ought theirs itself themselves myself author sub fraction nearest counting filter narrow desc asc black accompany reflect itself fail beyond past most least fewest positive negative twice bottom"""

CONCEPTS: dict[str, str] = (
    {word: word for word in (*FUNCTION_WORDS, *_PLAIN.split())}
    | {word: concept for concept, words in _CONCEPTS.items() for word in words.split()}
    | {word + ending: f"HUE:{hue}" for word, hue in _HUES.items() for ending in ("", "ish")}
    | {word: str(number) for number, word in enumerate(_CARDINALS.split())}
    | {word: str(10 * number) for number, word in enumerate(_TENS.split(), 3)}
    | {word: f"NTH:{number}" for number, word in enumerate(_ORDINALS.split(), 1)}
    # These mean one thing or another by their neighbours.
    | {word: word for word in ("one", "ones", "right", "means", "gaps", "tops", "without", "points", "times")}
    | {"couple": "2", "trio": "3", "headed": "called", "titled": "called", "named": "called"}
    | {"labeled": "called", "labelled": "called", "scored": "got", "scoring": "got", "leading": "BEST"}
)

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
    "time runtime",
)
LABEL_SYNONYMS = {word: words.split()[0] for words in _SYNONYMS for word in words.split()}

# The columns that a word such as `fastest` may speak of.
TOPICS = {
    "SPEED": frozenset("latency time runtime speed fps throughput ms".split()),
    "COST": frozenset("cost price params parameters size memory flops gflops".split()),
}

# Which way is better, for a column whose header has no arrow.
LOWER_IS_BETTER = frozenset(
    """error errors err loss latency time runtime delay cost price perplexity ppl wer cer ter mse rmse mae mape nll
    fid kid lpips ece eer fpr epe ade fde regret memory mem params parameters flops gflops macs ms rank brier chamfer
    hausdorff hd bpc bpd energy""".split()
)
HIGHER_IS_BETTER = frozenset(
    """accuracy acc score f precision prec recall rec ap map ar auc auroc auprc iou miou dice bleu rouge meteor cider
    spice chrf comet psnr ssim em ndcg mrr hits hit top reward return success throughput fps speed speedup mcc pass win
    wins profit revenue sensitivity specificity spearman pearson uas las pq mota""".split()
)
