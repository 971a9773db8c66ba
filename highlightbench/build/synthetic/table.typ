// Draws the boxes and runs of text that typeset.py has laid out. One point is one pixel.
// All content arrives as JSON, so no cell's text is ever read as markup.
#let job = json(bytes(sys.inputs.job))
#set page(width: job.width * 1pt, height: job.height * 1pt, margin: 0pt)
#set text(
  font: job.typeface, top-edge: "baseline", bottom-edge: "baseline",
  kerning: false, ligatures: false, overhang: false,
)
#let face(name, ..rest) = text(
  weight: if type(name) == int { name } else if name == "bold" { "bold" } else { "regular" },
  style: if name == "italic" { "italic" } else { "normal" },
  ..rest,
)

#for (left, top, right, bottom, fill) in job.boxes {
  place(dx: left * 1pt, dy: top * 1pt, rect(width: (right - left) * 1pt, height: (bottom - top) * 1pt, fill: rgb(fill)))
}
#for (x, baseline, name, size, fill, words) in job.runs {
  place(dx: x * 1pt, dy: baseline * 1pt, face(name, size: size * 1pt, fill: rgb(fill), words))
}

// Widths in ems, for the layout to ask about. The bars keep a space from being trimmed.
#if "measure" in job {
  context {
    let width(words) = measure(face(job.measure.face, size: 1pt, words)).width.pt()
    [#metadata(job.measure.characters.map(c => width("|" + c + "|") - width("||"))) <widths>]
  }
}
