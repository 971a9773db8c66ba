// One table under the seven variants. dataset_script/make_card_pictures.py fills it in.
#set page(width: 900pt, height: auto, margin: 10pt, fill: white)
#set text(size: 13pt)
#set smartquote(enabled: false)

#let asked = json(bytes(sys.inputs.content))
#let variant(name, meaning) = stack(spacing: 4pt, [*#name*: #meaning], image(name + ".png", width: 100%))

#grid(
  columns: (1fr,) * 4,
  column-gutter: 10pt,
  row-gutter: 14pt,
  variant("n", "no markup"),
  variant("Hc", "target highlighted"),
  variant("Uc", "target underlined"),
  variant("Bc", "target in bold"),
  align(horizon)[
    #asked.text

    The same answer on all seven:

    #text(fill: rgb("#0a6a3a"), weight: "bold", raw(asked.answer))
  ],
  variant("Hi", "distractor highlighted"),
  variant("Ui", "distractor underlined"),
  variant("Bi", "distractor in bold"),
)
