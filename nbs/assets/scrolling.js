// A box that is too narrow for its contents says so, and the arrow keys can scroll it.
(() => {
  const boxes = document.querySelectorAll(".formula-block, .table-box, .cell-output, div.sourceCode");

  function mark(box) {
    const scrolls = box.scrollWidth > box.clientWidth + 2;
    box.classList.toggle("scrolls", scrolls);
    if (scrolls) box.tabIndex = 0;
    else box.removeAttribute("tabindex");
  }

  const markAll = () => boxes.forEach(mark);
  markAll();
  addEventListener("load", markAll);
  addEventListener("resize", markAll);
  document.fonts.addEventListener("loadingdone", markAll);
})();
