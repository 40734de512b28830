-- Leave each formula as marked LaTeX for the build to typeset, so that Quarto adds no math script.
function Math(formula)
  if formula.mathtype == "DisplayMath" then
    return pandoc.Span(pandoc.Str("\\[" .. formula.text .. "\\]"), { class = "math display" })
  end
  return pandoc.Span(pandoc.Str("\\(" .. formula.text .. "\\)"), { class = "math inline" })
end

-- Let the browser size the columns by their contents, and let a wide table scroll.
function Table(table)
  for _, column in ipairs(table.colspecs) do
    column[2] = nil
  end
  return pandoc.Div(table, { class = "table-responsive" })
end

-- Of what precedes the first heading, Quarto's search takes only the first element and plain
-- paragraphs. So make all of it one element, with a hidden copy of the page's summary.
function Pandoc(document)
  local opening = pandoc.Div({})
  if document.meta.subtitle then
    opening.content:insert(pandoc.Div(pandoc.Plain(document.meta.subtitle), { hidden = "" }))
  end
  while #document.blocks > 0 and document.blocks[1].t ~= "Header" do
    opening.content:insert(document.blocks:remove(1))
  end
  document.blocks:insert(1, opening)
  return document
end
