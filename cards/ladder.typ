// A piece of a table from each rung of the ladder. dataset_script/make_card_pictures.py fills it in.
#set page(width: auto, height: auto, margin: 10pt, fill: white)
#set text(size: 10.5pt, font: "DejaVu Sans")
#set smartquote(enabled: false)

#let muted = luma(90)
#let (width, height) = (126pt, 52pt)
#let chip(word) = box(fill: luma(236), inset: (x: 3pt, y: 2.5pt), radius: 2pt, text(size: 8pt, word))
#let rung(shown) = stack(
  spacing: 4pt,
  box(width: width, height: height, stroke: 0.5pt + luma(205), clip: true, align(center + horizon, {
    set par(leading: 2pt)
    if "steps" in shown { pad(2pt, shown.steps.map(chip).join(text(size: 8pt, fill: muted, " › "))) }
    else { image(shown.file, width: width, height: height, fit: "contain") }
  })),
  text(size: 8pt, fill: muted, shown.words),
)

#grid(
  columns: 7,
  column-gutter: 7pt,
  row-gutter: 8pt,
  align: (left + horizon, ..(center,) * 6),
  [],
  ..range(1, 7).map(level => text(fill: muted)[level #level]),
  ..json(bytes(sys.inputs.content)).map(dial => (pad(bottom: 10pt, strong(dial.name)), ..dial.rungs.map(rung))).flatten(),
)
