-- Mark what `tools.website finish` completes, so that Quarto leaves it alone.

-- A formula is typeset while building, and the page needs no script for it.
function Math(formula)
  local kind = formula.mathtype == "DisplayMath" and "formula-block" or "formula-inline"
  return pandoc.Span(pandoc.Str(formula.text), { class = "formula " .. kind })
end

-- A relative address starts from the page's source file, and may lead out of nbs/.
function Link(link)
  if not link.target:match("^%a[%w+.-]*:") then
    link.target = "repository:" .. link.target
  end
  return link
end

-- Let the browser size the columns by their contents.
function Table(table)
  for _, column in ipairs(table.colspecs) do
    column[2] = nil
  end
  return pandoc.Div(table, { class = "table-box" })
end
