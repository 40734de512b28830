// Quarto's search box asks `readSearchData` for an index. This one ranks by the kind of page,
// and comes as a script, which a page opened from disk may load. See tools/website/search.py.
(() => {
  const FILLERS = new Set("a an and can do does for how i in is it my of on the to what with".split(" "));
  const ENDING = /(?<=^\p{L}{3,})(?:ations?|ing|ed|es|e|(?<!s)s)$/u;

  // The forms of a word share a stem: save and saving, limits and limitations.
  const stem = (word) => word.replace(/(?<=^\p{L}{3,})ies$/u, "y").replace(ENDING, "");
  const split = (text) => text.toLowerCase().match(/\d+(?:\.\d+)*|[\p{L}\d]+/gu) ?? [];
  const words = (text) => split(text).filter((word) => !FILLERS.has(word)).map(stem);
  const spaced = (text) => ` ${words(text).join(" ")} `;
  const count = (text, term) => text.split(term).length - 1;

  // A word may be the start of a longer one. A number must be whole.
  const pattern = (word) => (/^\d/.test(word) ? ` ${word} ` : ` ${word}`);

  function score({ item, heading, title, text }, query) {
    if (!query.length) return 0;
    let total = 0;
    for (const term of query.map(pattern)) {
      const found =
        3 * heading.includes(term) + 0.5 * title.includes(term) + Math.min(count(text, term), 4) / 2;
      if (!found) return 0;
      total += found / query.length;
    }
    const phrase = query.join(" ");
    if (heading === ` ${phrase} `) total += 4;
    if (query.length > 1 && (heading + text).includes(pattern(phrase))) total += 2;
    return total * item.weight;
  }

  function makeIndex(items) {
    const entries = items.map((item) => ({
      item,
      heading: spaced(item.section || item.title),
      title: spaced(item.title),
      text: spaced(item.text),
    }));
    const search = (query, { limit }) =>
      entries
        .map((entry) => ({ item: entry.item, score: score(entry, words(query)) }))
        .filter((result) => result.score > 0)
        .sort((a, b) => b.score - a.score)
        .slice(0, limit);
    return { search };
  }

  let index;
  window.readSearchData = () =>
    (index ??= new Promise((resolve, reject) => {
      const script = document.createElement("script");
      script.src = window.offsetURL("search-index.js");
      script.onload = () => resolve(makeIndex(window.searchEntries));
      script.onerror = reject;
      document.head.append(script);
    }));
})();
