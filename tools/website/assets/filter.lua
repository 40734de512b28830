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
