// A table beside some of its questions. dataset_script/make_card_pictures.py fills it in.
#set page(width: 800pt, height: auto, margin: 14pt, fill: white)
#set text(size: 14pt)
#set smartquote(enabled: false)
#show raw: set text(size: 10.5pt)

#let question(asked) = block(width: 100%, inset: (left: 9pt, y: 3pt), stroke: (left: 2pt + luma(200)))[
  #set par(spacing: 8pt, leading: 5pt)
  #text(fill: luma(100), raw(asked.subtask))

  #asked.text

  #text(fill: rgb("#0a6a3a"), weight: "bold", raw(asked.answer))
]

#grid(
  columns: (3fr, 2fr),
  gutter: 16pt,
  align: horizon,
  image("table.png", width: 100%),
  stack(spacing: 14pt, ..json(bytes(sys.inputs.content)).map(question)),
)
