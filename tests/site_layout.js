// Return what a reader could not read on this page, at the window's width.
async () => {
  await document.fonts.ready;
  await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
  const faults = [];
  const main = document.querySelector("main");
  const all = (selector) => [...main.querySelectorAll(selector)];
  const brief = (element) => element.innerText.replace(/\s+/g, " ").slice(0, 70);
  const hidden = (box) => box.scrollWidth - box.clientWidth;
  const isLaptop = innerWidth > 1000;

  const excess = document.documentElement.scrollWidth - innerWidth;
  if (excess > 0) faults.push(`the page is ${excess} px too wide`);
  for (const element of all(":not(pre) > code, .formula-inline .base, h1, img")) {
    if (element.getBoundingClientRect().right > innerWidth && !element.closest(".scrolls")) {
      faults.push(`cut off: ${brief(element)}`);
    }
  }

  for (const box of all("div, pre, .formula-block")) {
    if (hidden(box) <= 2 || getComputedStyle(box).overflowX === "visible") continue;
    const hasCue = getComputedStyle(box, "::before").content.includes("Scroll");
    if (!hasCue || box.tabIndex !== 0) faults.push(`cut with no cue: ${brief(box)}`);
    if (isLaptop && box.querySelector("table, .katex")) {
      faults.push(`${hidden(box)} px too wide for a laptop: ${brief(box)}`);
    }
  }

  for (const element of all(":not(pre) > code, h1")) {
    for (const node of element.childNodes) {
      for (const word of node.data?.matchAll(/\w+/g) ?? []) {
        const range = new Range();
        range.setStart(node, word.index);
        range.setEnd(node, word.index + word[0].length);
        const lines = new Set([...range.getClientRects()].map((box) => box.top));
        if (lines.size > 1) faults.push(`broken in mid-word: ${word[0]}`);
      }
    }
  }

  const isBlue = (box) => getComputedStyle(box).borderLeftColor === "rgb(0, 114, 178)";
  const saysBlue = all(".colophon").some((footer) => footer.innerText.includes("blue edge"));
  if (saysBlue !== all("div.sourceCode").some(isBlue)) faults.push("the footer is not true");
  return faults;
}
